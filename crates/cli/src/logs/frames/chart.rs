//! Draws frames as bars, stacked by region.

use std::cmp::Reverse;

use anyhow::{Context, Result};
use itertools::{Itertools, chain};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::slowest::Findings;
use super::survey::Measure;
use crate::logs::model::Unit;
use crate::text::{Text, counted, grouped};

const WIDTH: u32 = 1100;
const LEGEND_WIDTH: u32 = 230;
const PLOT_HEIGHT: u32 = 340;
const LINE_HEIGHT: i32 = 18;
/// With more frames than this, each bar stands for several.
const MOST_BARS: u64 = 256;
/// How many of the slowest frames' culprits are sure of a colour.
const CULPRITS: usize = 3;
const LONGEST_NAME: usize = 28;
const FONT: &str = "sans-serif";

const COLOURS: [RGBColor; 9] = [
    RGBColor(0x3B, 0x75, 0xAF),
    RGBColor(0xEF, 0x8A, 0x36),
    RGBColor(0x51, 0x9E, 0x3E),
    RGBColor(0xD0, 0x4A, 0x45),
    RGBColor(0x8D, 0x69, 0xB8),
    RGBColor(0x58, 0xBB, 0xCC),
    RGBColor(0xE3, 0xC5, 0x45),
    RGBColor(0x84, 0x58, 0x4E),
    RGBColor(0xE0, 0x8F, 0xC4),
];
const OTHERS: RGBColor = RGBColor(0xA8, 0xA8, 0xA8);
const FAINT: RGBColor = RGBColor(0xE6, 0xE6, 0xE6);
const INK: RGBColor = RGBColor(0x30, 0x30, 0x30);

type Area<'s> = DrawingArea<SVGBackend<'s>, Shift>;

/// The costliest of some frames in a row, so that no spike is averaged away.
#[derive(Default)]
struct Bar {
    /// The number of the first of them, and that of the one that is drawn.
    first: u64,
    number: u64,
    total: Option<u64>,
    costs: Vec<(usize, u64)>,
    /// Whether frames are missing just before or among them.
    follows_gap: bool,
}

struct Panel<'f> {
    findings: &'f Findings<'f>,
    event: usize,
    bars: Vec<Bar>,
    /// The regions that have a colour, from the bottom of a bar up.
    coloured: Vec<usize>,
    /// The heading, and the lines under it.
    lines: Vec<String>,
}

pub fn draw(all: &[Findings<'_>], title: Option<&str>) -> Result<String> {
    let panels: Vec<_> = all
        .iter()
        .map(|findings| Panel::new(findings, title))
        .try_collect()?;
    let mut svg = String::new();
    {
        let size = (WIDTH, panels.iter().map(Panel::height).sum());
        let mut rest = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        rest.fill(&WHITE)?;
        for panel in &panels {
            let area;
            (area, rest) = rest.split_vertically(panel.height());
            panel.draw(&area)?;
        }
        rest.present()?;
    }
    Ok(svg)
}

impl<'f> Panel<'f> {
    fn new(findings: &'f Findings<'f>, title: Option<&str>) -> Result<Self> {
        let (track, history) = (findings.track, findings.track.history);
        let event = match findings.measure {
            Measure::Event(event) => Some(event),
            Measure::Time => track.main_event(),
        };
        let event =
            event.with_context(|| format!("no frame of {} has a count", track.table_name()))?;
        let each = track.whole_frames().div_ceil(MOST_BARS);
        let (mut bars, mut seen, mut next) = (Vec::<Bar>::new(), 0, None);
        track.for_each_whole(|frame| {
            if seen % each == 0 {
                let (first, none) = (frame.number, Bar::default());
                bars.push(Bar { first, ..none });
            }
            let bar = &mut bars[(seen / each) as usize];
            bar.follows_gap |= next.is_some_and(|next| next != frame.number);
            (seen, next) = (seen + 1, frame.number.checked_add(1));
            if let Some(column) = frame
                .column(event)
                .filter(|_| frame.total(event) > bar.total)
            {
                let costs = frame.costs(column);
                bar.costs = costs
                    .filter_map(|(at, own)| Some((at, own.value?)))
                    .collect();
                (bar.number, bar.total) = (frame.number, frame.total(event));
            }
            Ok(())
        })?;

        let (core, origin) = (track.boot.core_name(), track.boot.origin);
        let title = match title {
            Some(title) => Text::from(title).to_string(),
            None => format!("{core}{origin}: frames {}", track.table_name()),
        };
        let mut about = format!(
            "{} in each of {}, by region, without the regions within it",
            history.event(event),
            counted(track.whole_frames(), "frame")
        );
        if each > 1 {
            about += &format!(". Each bar is the costliest of {} in a row", grouped(each));
        }
        let marks = track.series(Measure::Event(event)).notes();
        let caveats = chain!(track.boot.caveats(), track.caveats(), marks);
        let caveats = caveats.map(|caveat| format!("! {caveat}"));
        let lines = chain!([title, about], track.notes(), caveats).collect();
        Ok(Self {
            findings,
            event,
            coloured: coloured(findings, &bars),
            bars,
            lines,
        })
    }

    fn head_height(&self) -> u32 {
        (self.lines.len() as u32 + 1) * LINE_HEIGHT as u32
    }

    fn height(&self) -> u32 {
        self.head_height() + PLOT_HEIGHT
    }

    fn draw(&self, area: &Area<'_>) -> Result<()> {
        let (head, body) = area.split_vertically(self.head_height());
        for (index, line) in (0..).zip(&self.lines) {
            let (size, top) = if index == 0 { (21, 8) } else { (15, 15) };
            head.draw_text(line, &text(size), (16, top + index * LINE_HEIGHT))?;
        }
        let (plot, legend) = body.split_horizontally(WIDTH - LEGEND_WIDTH);
        self.draw_bars(&plot)?;
        self.draw_legend(&legend)
    }

    fn draw_bars(&self, area: &Area<'_>) -> Result<()> {
        let stacks = Vec::from_iter(self.bars.iter().map(|bar| self.stack(bar)));
        let height = |stack: &[f64]| -> f64 { stack.iter().sum() };
        let top = 1.1 * stacks.iter().map(|stack| height(stack)).fold(1.0, f64::max);
        let end = self.bars.len() as f64;
        let mut chart = ChartBuilder::on(area)
            .margin(10)
            .x_label_area_size(40)
            .y_label_area_size(64)
            .build_cartesian_2d(0.0..end, 0.0..top)?;
        let unit = self.findings.track.history.unit(self.event);
        let number_at = |x: &f64| {
            let bar = self.bars.get(*x as usize).filter(|_| x.fract() == 0.0);
            bar.map_or(String::new(), |bar| bar.first.to_string())
        };
        (chart.configure_mesh())
            .disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(FAINT)
            .axis_style(INK)
            .label_style(text(15))
            .x_labels(13)
            .y_labels(7)
            .x_desc("frame")
            .x_label_formatter(&number_at)
            .y_label_formatter(&|value| short(*value, unit))
            .draw()?;

        for ((x, bar), stack) in (0..).map(f64::from).zip(&self.bars).zip(&stacks) {
            let piece = |low, high, colour: RGBColor| {
                let mut piece = Rectangle::new([(x, high), (x + 1.0, low)], colour.filled());
                piece.set_margin(0, 0, 0, u32::from(self.bars.len() <= 160));
                piece
            };
            let (mut low, plot) = (0.0, chart.plotting_area());
            for (layer, size) in stack.iter().enumerate().filter(|(_, size)| **size > 0.0) {
                plot.draw(&piece(low, low + size, self.colour(layer)))?;
                low += size;
            }
            if bar.total.is_none() {
                plot.draw(&piece(0.0, top, FAINT))?;
            }
            if bar.follows_gap {
                plot.draw(&PathElement::new([(x, 0.0), (x, top)], INK))?;
            }
        }
        let series = self.findings.track.series(Measure::Event(self.event));
        let median = series.percentile(50).unwrap_or(0) as f64;
        let line = PathElement::new([(0.0, median), (end, median)], INK.mix(0.7));
        chart.plotting_area().draw(&line)?;

        // The tallest bar is named, on the side where there is room.
        let tallest = self
            .bars
            .iter()
            .position_min_by_key(|bar| Reverse(bar.total));
        if let Some(index) = tallest {
            let (x, number) = (index as f64 + 0.5, self.bars[index].number);
            let slow = self
                .findings
                .slowest
                .iter()
                .find(|frame| frame.number == number);
            let culprit = slow.and_then(|frame| frame.culprit.as_ref());
            let history = self.findings.track.history;
            let culprit = culprit.map(|culprit| shortened(&culprit.name(history)));
            let label = chain!([format!("frame {number}")], culprit).join(": ");
            let side = if x < end / 2.0 {
                HPos::Left
            } else {
                HPos::Right
            };
            let style = text(15).pos(Pos::new(side, VPos::Bottom));
            let place = (x, height(&stacks[index]) + top / 100.0);
            (chart.plotting_area()).draw(&plotters::element::Text::new(label, place, style))?;
        }
        Ok(())
    }

    fn draw_legend(&self, area: &Area<'_>) -> Result<()> {
        let mut costs = self.bars.iter().flat_map(|bar| &bar.costs);
        let has_others = costs.any(|(at, cost)| *cost > 0 && !self.coloured.contains(at));
        let layers = self.coloured.iter().enumerate().rev();
        let has = |test: fn(&Bar) -> bool| self.bars.iter().any(test);
        // Each with its colour, and the width and the height of its key.
        let keys = chain!(
            has_others.then(|| ("(other regions)".into(), OTHERS, (12, 12))),
            layers.map(|(layer, at)| (self.name(*at), self.colour(layer), (12, 12))),
            [("median".into(), INK, (12, 1))],
            has(|bar| bar.total.is_none()).then(|| ("not counted".into(), FAINT, (12, 12))),
            has(|bar| bar.follows_gap).then(|| (
                format!("frames {}", self.findings.track.gaps()),
                INK,
                (1, 12)
            )),
        );
        for (index, (name, colour, (width, height))) in (1..).zip(keys) {
            let (left, top) = (10 - width / 2, index * 21 - height / 2);
            let corners = [(left, top), (left + width, top + height)];
            area.draw(&Rectangle::new(corners, colour.filled()))?;
            let style = text(15).pos(Pos::new(HPos::Left, VPos::Center));
            area.draw_text(&name, &style, (24, index * 21))?;
        }
        Ok(())
    }

    /// The bar's part of each coloured region, and then of all the others.
    fn stack(&self, bar: &Bar) -> Vec<f64> {
        let mut stack = vec![0.0; self.coloured.len() + 1];
        for (region, cost) in &bar.costs {
            let layer = self.coloured.iter().position(|other| other == region);
            stack[layer.unwrap_or(self.coloured.len())] += *cost as f64;
        }
        stack
    }

    fn colour(&self, layer: usize) -> RGBColor {
        COLOURS[..self.coloured.len()]
            .get(layer)
            .copied()
            .unwrap_or(OTHERS)
    }

    fn name(&self, region: usize) -> String {
        shortened(&self.findings.track.history.region_name(region))
    }
}

/// A name, or the end of a long one.
fn shortened(name: &Text) -> String {
    let name = name.to_string();
    match name.chars().count().checked_sub(LONGEST_NAME + 1) {
        Some(over) => chain!(['…'], name.chars().skip(over + 2)).collect(),
        None => name,
    }
}

/// The culprits of the slowest frames and the costliest regions, in the order of their first calls.
fn coloured(findings: &Findings<'_>, bars: &[Bar]) -> Vec<usize> {
    let mut sums = vec![0_u128; findings.track.history.regions.len()];
    for (region, cost) in bars.iter().flat_map(|bar| &bar.costs) {
        sums[*region] += u128::from(*cost);
    }
    let culprits = findings
        .slowest
        .iter()
        .filter_map(|frame| frame.culprit.as_ref());
    let culprits = culprits
        .filter_map(|culprit| culprit.region)
        .unique()
        .take(CULPRITS);
    let costliest = (0..sums.len()).sorted_by_key(|region| Reverse(sums[*region]));
    let regions = chain!(culprits, costliest).filter(|region| sums[*region] > 0);
    regions.unique().take(COLOURS.len()).sorted().collect()
}

fn text(size: u32) -> TextStyle<'static> {
    (FONT, size).into_font().color(&INK)
}

/// Such as `2.5M` or `2.5 ms`.
fn short(value: f64, unit: Unit) -> String {
    let (plain, steps): (_, &[_]) = match unit {
        Unit::Events => ("", &[(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")]),
        Unit::Nanoseconds => (" ns", &[(1e9, " s"), (1e6, " ms"), (1e3, " us")]),
    };
    let (step, suffix) = steps
        .iter()
        .find(|(step, _)| value >= *step)
        .unwrap_or(&(1.0, plain))
        .to_owned();
    format!("{}{suffix}", (value / step * 100.0).round() / 100.0)
}

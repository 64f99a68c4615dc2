//! Draws a page.

use itertools::{Itertools, chain};
use ratatui::Frame;
use ratatui::layout::{Alignment, Constraint, Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, Clear, Padding, Paragraph, Row, Sparkline, SparklineBar};
use ratatui::widgets::{Table, TableState, Wrap};

use super::controls::{Controls, Overlay, View};
use super::keys::KEYS;
use super::page::{Bar, Page};
use super::sheet::{Kind, Sheet};

/// The space between columns, and the least width to which names are cut for figures' sake.
const GAP: usize = 2;
const NARROWEST_NAME: usize = 22;
/// A narrower piece of a column of words would say nothing.
const NARROWEST_WORDS: usize = 6;
/// The tallest bar's value. The frames' own could overflow when they are scaled.
const FULL_BAR: u64 = 1000;

const HINTS: &str = "? keys  Space pause  s sort  Enter fold/open  ←→ frame  e event  q quit";

/// `scroll` keeps the first row shown from one drawing to the next.
pub fn draw(screen: &mut Frame<'_>, page: &Page, controls: &Controls, scroll: &mut TableState) {
    let area = screen.area();
    let strip = if page.bars.is_empty() {
        0
    } else {
        (area.height / 7).min(8)
    };
    let caveats = u16::from(!page.caveats.is_empty());
    let [title, summary, strip, tabs, body, rest, caveats, hints] = Layout::vertical([
        Constraint::Length(1),
        Constraint::Length(1),
        Constraint::Length(strip),
        Constraint::Length(1),
        Constraint::Fill(1),
        Constraint::Length(1),
        Constraint::Length(caveats),
        Constraint::Length(1),
    ])
    .areas(area);

    let (subjects, place) = &page.subjects;
    let state = chain!(
        (subjects.len() > 1).then(|| format!("{} of {}", place + 1, subjects.len())),
        [if controls.is_paused {
            "PAUSED".into()
        } else {
            page.state.clone()
        }],
    );
    screen.render_widget(Block::new().reversed(), title);
    draw_ends(
        screen,
        title,
        page.title.as_str().bold().into(),
        { state }.join("  ").into(),
    );
    screen.render_widget(Line::raw(&page.summary), summary);
    draw_strip(screen, strip, &page.bars, controls.frame);
    if !page.is_waiting() {
        draw_tabs(screen, tabs, controls.view, &page.sheet.caption);
        scroll.select(Some(controls.row(page)));
        draw_sheet(screen, [body, rest], &page.sheet, scroll);
    }
    if let Some(first) = page.caveats.first() {
        let more = match page.caveats.len() - 1 {
            0 => String::new(),
            more => format!("and {more} more: press !"),
        };
        draw_ends(
            screen,
            caveats,
            format!("! {first}").yellow().into(),
            more.yellow().into(),
        );
    }
    screen.render_widget(HINTS.dim(), hints);
    if let Some(overlay) = controls.overlay {
        draw_overlay(screen, overlay, page);
    }
}

fn cells(width: usize) -> u16 {
    width.try_into().unwrap_or(u16::MAX)
}

fn width_of(text: &str) -> usize {
    Span::raw(text).width()
}

/// Draws at both ends of a row. If they meet, the left gives way.
fn draw_ends(screen: &mut Frame<'_>, area: Rect, left: Line<'_>, right: Line<'_>) {
    let widths = [
        Constraint::Fill(1),
        Constraint::Length(cells(right.width())),
    ];
    let [left_area, right_area] = Layout::horizontal(widths).spacing(1).areas(area);
    screen.render_widget(left, left_area);
    screen.render_widget(right, right_area);
}

fn draw_tabs(screen: &mut Frame<'_>, area: Rect, shown: View, caption: &str) {
    let tabs = (1..).zip(View::ALL).map(|(key, (view, name))| {
        let tab = Span::raw(format!(" {key} {name} "));
        if view == shown {
            tab.black().on_cyan()
        } else {
            tab.cyan()
        }
    });
    let tabs = Line::from_iter(tabs);
    let room = usize::from(area.width).saturating_sub(tabs.width() + 1);
    draw_ends(screen, area, tabs, cut(caption, room, Kind::Words).into());
}

/// Where frames outnumber columns, a bar is the costliest of several, so a spike stays in sight.
fn draw_strip(screen: &mut Frame<'_>, area: Rect, frames: &[Bar], open: Option<u64>) {
    let (columns, Some(worst)) = (
        usize::from(area.width),
        frames.iter().map(|bar| bar.value).max(),
    ) else {
        return;
    };
    let columns = columns.min(frames.len());
    let bars = (0..columns).map(|column| {
        let group = &frames[column * frames.len() / columns..(column + 1) * frames.len() / columns];
        let value = group.iter().map(|bar| bar.value).max().unwrap_or(0);
        let colour = match group.iter().any(|bar| bar.is_slow) {
            _ if group.iter().any(|bar| Some(bar.frame) == open) => Color::Cyan,
            true => Color::Red,
            false => Color::Green,
        };
        let height = u128::from(value) * u128::from(FULL_BAR) / u128::from(worst.max(1));
        // However small beside the worst, a frame gets the lowest bar.
        let least = FULL_BAR.div_ceil(8 * u64::from(area.height.max(1)));
        SparklineBar::from((height as u64).max(least)).style(Style::new().fg(colour))
    });
    screen.render_widget(Sparkline::default().data(bars).max(FULL_BAR), area);
}

/// Shortens text to a width, with a sign where it was cut.
fn cut(text: &str, width: usize, kind: Kind) -> String {
    if width_of(text) <= width {
        return text.into();
    }
    let mut used = 1;
    let fits = |letter: &char| {
        used += width_of(letter.encode_utf8(&mut [0; 4]));
        used <= width
    };
    match kind {
        Kind::Path => {
            let end = Vec::from_iter(text.chars().rev().take_while(fits));
            chain!(['…'], end.into_iter().rev()).collect()
        }
        _ => chain!(text.chars().take_while(fits), ['…']).collect(),
    }
}

/// Breaks a heading that is wider than its figures into two rows, as evenly as its words allow.
fn broken(heading: &str, figures: usize) -> [&str; 2] {
    let breaks = heading.match_indices([' ', '-', '_']).map(|(at, _)| at + 1);
    let halves = breaks.map(|at| [heading[..at].trim_end(), &heading[at..]]);
    let best = halves.min_by_key(|halves| halves.map(width_of).into_iter().max());
    (best.filter(|_| width_of(heading) > figures)).unwrap_or(["", heading])
}

/// The widths of the columns that fit, from the left. A figure is shown whole or not at all.
fn fit(kinds: &[Kind], mut widths: Vec<usize>, room: usize) -> Vec<usize> {
    let name = (kinds.iter()).position(|kind| matches!(kind, Kind::Name | Kind::Path));
    let mut wanted = 0;
    if let Some(name) = name {
        wanted = widths[name];
        widths[name] = wanted.min(NARROWEST_NAME);
    }
    let (mut fitted, mut left) = (Vec::new(), room + GAP);
    for (kind, width) in kinds.iter().zip(widths) {
        let most = left.saturating_sub(GAP);
        if width > most && (*kind == Kind::Figure || most < NARROWEST_WORDS) {
            break;
        }
        fitted.push(width.min(most));
        left = most.saturating_sub(width);
    }
    if let Some(width) = name.and_then(|name| fitted.get_mut(name)) {
        *width = wanted.min(*width + left);
    }
    fitted
}

/// `rest` gets whatever of the cursor's row there was no room for.
fn draw_sheet(
    screen: &mut Frame<'_>,
    [area, rest]: [Rect; 2],
    sheet: &Sheet,
    scroll: &mut TableState,
) {
    let Some(chosen) = scroll.selected().and_then(|row| sheet.lines.get(row)) else {
        return;
    };
    let kinds = Vec::from_iter(sheet.columns.iter().map(|(_, kind)| *kind));
    let (mut headings, mut widths) = (Vec::new(), Vec::new());
    for (column, (heading, kind)) in sheet.columns.iter().enumerate() {
        let entries = sheet.lines.iter().map(|line| &line.entries[column].text);
        let widest = entries.map(|text| width_of(text)).max().unwrap_or(0);
        let halves = match kind {
            Kind::Figure => broken(heading, widest),
            _ => ["", heading.as_str()],
        };
        widths.push(halves.map(width_of).into_iter().fold(widest, usize::max));
        headings.push(halves);
    }
    let widths = fit(&kinds, widths, area.width.into());
    let aligned = |text: &str, column: usize| {
        let alignment = match kinds[column] {
            Kind::Figure => Alignment::Right,
            _ => Alignment::Left,
        };
        Line::raw(cut(text, widths[column], kinds[column])).alignment(alignment)
    };
    let is_tall = headings[..widths.len()]
        .iter()
        .any(|[upper, _]| !upper.is_empty());
    let header = (0..widths.len()).map(|column| {
        let halves = &headings[column][usize::from(!is_tall)..];
        let text = Text::from_iter(halves.iter().map(|half| aligned(half, column)));
        if sheet.sorted_by == Some(column) {
            text.cyan().underlined()
        } else {
            text
        }
    });
    let rows = sheet.lines.iter().map(|line| {
        Row::new((0..widths.len()).map(|column| aligned(&line.entries[column].text, column)))
    });
    let table = Table::new(rows, widths.iter().map(|width| cells(*width)))
        .header(Row::new(header).height(1 + u16::from(is_tall)).bold())
        .column_spacing(cells(GAP))
        .row_highlight_style(Style::new().reversed());
    // Rows that were scrolled away come back if folding has made room.
    let room = usize::from(area.height).saturating_sub(1 + usize::from(is_tall));
    *scroll.offset_mut() = scroll.offset().min(sheet.lines.len().saturating_sub(room));
    screen.render_stateful_widget(table, area, scroll);

    let entries = chosen.entries.iter().enumerate();
    let hidden = entries
        .filter(|(column, entry)| width_of(&entry.text) > *widths.get(*column).unwrap_or(&0));
    // Words come first, since marks matter more than further figures.
    let hidden = hidden.sorted_by_key(|(column, _)| kinds[*column] != Kind::Words);
    let mut hidden = hidden.map(|(column, entry)| {
        format!(
            "{}: {}",
            sheet.columns[column].0,
            entry.text.trim_start_matches([' ', '▸', '▾'])
        )
    });
    screen.render_widget(
        cut(&hidden.join("  "), rest.width.into(), Kind::Words).dim(),
        rest,
    );
}

fn draw_overlay(screen: &mut Frame<'_>, overlay: Overlay, page: &Page) {
    let (title, lines) = match overlay {
        Overlay::Keys => {
            let line =
                |(keys, action)| Line::from_iter([format!("{keys:16}").cyan(), Span::raw(action)]);
            (" keys ", KEYS.map(line).into())
        }
        Overlay::Caveats if page.caveats.is_empty() => (" caveats ", vec!["none".into()]),
        Overlay::Caveats => {
            let lines = page
                .caveats
                .iter()
                .map(|caveat| Line::raw(format!("! {caveat}")));
            (" caveats ", lines.collect())
        }
    };
    let area =
        (screen.area()).centered(Constraint::Max(74), Constraint::Max(cells(KEYS.len() + 2)));
    let block = Block::bordered()
        .title(title)
        .padding(Padding::horizontal(1));
    screen.render_widget(Clear, area);
    screen.render_widget(
        Paragraph::new(lines)
            .wrap(Wrap { trim: false })
            .block(block),
        area,
    );
}

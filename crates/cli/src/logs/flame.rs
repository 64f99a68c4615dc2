//! `tickmark flame`: draws a log's stacks as a flame graph.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use inferno::flamegraph::color::{
    BackgroundColor, Color, MultiPalette, Palette, PaletteMap, StrokeColor,
};
use inferno::flamegraph::{self, Options, TextTruncateDirection};

use super::dash::is_dash;
use super::files;
use super::folded::Role;
use super::input::Input;
use super::model::Boot;
use super::stacks::{self, Stacks};
use crate::text::{Text, joined, parse_percent};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The picture to write, or - for standard output
    #[arg(short, long, value_name = "FILE.svg")]
    output: PathBuf,
    /// The heading [default: the core, and what was measured]
    #[arg(long)]
    title: Option<String>,
    /// The picture's width in pixels [default: that of the browser's window]
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(u16).range(200..))]
    width: Option<u16>,
    /// Leave out the boxes that are narrower than this
    #[arg(long, value_name = "PERCENT", default_value = "0.1", value_parser = parse_percent)]
    min_width: f64,
    #[command(flatten)]
    stacks: stacks::Args,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    let (program, log) = args.input.read(&args.output)?;
    let boots = args.input.boots(&log)?;
    let symbols = program.symbols(&boots)?;
    let svg = draw(
        &Stacks::of(&boots, symbols.as_ref(), &args.stacks)?,
        &boots,
        args,
    )?;
    if is_dash(&args.output) {
        return Ok(out.write_all(&svg)?);
    }
    files::replace(&args.output, &svg)
}

/// The suffix that makes inferno's Java palette paint a frame green, orange or aqua.
fn colour_code(role: Role) -> &'static str {
    match role {
        Role::Region => "_[j]",
        Role::Function => "_[k]",
        Role::Inlined => "_[i]",
        Role::Other => "",
    }
}

fn draw(stacks: &Stacks, boots: &[&Boot], args: &Args) -> Result<Vec<u8>> {
    let total = stacks
        .folded
        .total()
        .context("the widths add up to over 64 bits")?;
    let mut cores = stacks.cores.clone();
    cores.dedup();
    if let [boot] = boots {
        cores[0] += &boot.origin.to_string();
    }
    let mut greys = PaletteMap::default();
    // The frame under all the others has no name.
    for name in stacks.folded.others().chain([""]) {
        greys.insert(name, Color::new(200, 200, 200));
    }
    let mut options = Options::default();
    options.title = match &args.title {
        Some(title) => Text::from(title.as_str()).to_string(),
        None => format!("{}: {}", joined(cores, ", "), stacks.measure),
    };
    options.subtitle = (!stacks.caveats.is_empty()).then(|| stacks.caveats.join("; "));
    options.count_name.clone_from(&stacks.unit);
    options.name_type = "Region or function:".into();
    options.image_width = args.width.map(usize::from);
    options.text_truncate_direction = TextTruncateDirection::Right;
    options.min_width = args.min_width;
    options.colors = Palette::Multi(MultiPalette::Java);
    options.bgcolors = Some(BackgroundColor::Grey);
    options.palette_map = Some(&mut greys);
    options.stroke_color = StrokeColor::Color(Color::new(255, 255, 255));
    // A name keeps its shade from one picture to the next.
    options.hash = true;
    // Sorting whole lines would put `a b` between `a` and `a;c`, and split `a` in two. As a chart,
    // the lines keep their order, reversed.
    options.flame_chart = true;
    // inferno would hold every box before it dropped the narrow ones. This is its own limit.
    let least = args.min_width / (100.0 / total as f64);
    let lines: Vec<_> = stacks.folded.lines(least, colour_code).rev().collect();
    let mut svg = Vec::new();
    flamegraph::from_lines(&mut options, lines.iter().map(String::as_str), &mut svg)?;
    Ok(svg)
}

//! `tickmark frames` and `tickmark trace`: a log's frames, one by one.

mod chart;
mod input;
mod json;
mod medians;
pub mod print;
mod series;
pub mod set_up;
mod slices;
pub mod slowest;
pub mod survey;
pub mod trace;
mod trace_file;
pub mod waits;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use self::input::Input;
use self::slowest::Findings;
use super::dash::{DASH, is_dash};
use super::files;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The event to rank frames by, or `time` [default: cycles, or time if frames lack them]
    #[arg(long)]
    event: Option<String>,
    /// Leave the regions of this name, and all within them, out of each frame. Can be repeated
    #[arg(long, value_name = "NAME")]
    wait: Vec<String>,
    /// How many of the slowest frames to show
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    top: usize,
    /// Also draw the frames as bars, stacked by region. With -, print only the picture
    #[arg(short, long, value_name = "FILE.svg")]
    output: Option<PathBuf>,
    /// The picture's heading [default: the core, and the table's label]
    #[arg(long, requires = "output")]
    title: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Table,
    /// For programs
    Json,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    let output = args.output.as_deref();
    files::check_output(DASH.as_ref(), [args.input.source.log.as_path()])?;
    let mut log = args.input.read(output.unwrap_or(DASH.as_ref()))?;
    let boots = log.chosen_mut(args.input.source.choice);
    let mut histories = Vec::from_iter(boots.flat_map(|boot| &mut boot.histories));
    // A log without frames has its own error.
    if !histories.is_empty() {
        waits::declare(&args.wait, &mut histories)?;
    }
    let tracks = args.input.tracks(&log, true)?;
    let find = |track| Findings::of(track, args.event.as_deref(), args.top);
    let findings: Vec<_> = tracks.iter().map(find).collect::<Result<_>>()?;
    if let Some(output) = output {
        let svg = chart::draw(&findings, args.title.as_deref())?;
        if is_dash(output) {
            return Ok(out.write_all(svg.as_bytes())?);
        }
        files::replace(output, svg.as_bytes())?;
    }
    match args.format {
        Format::Table => print::table(&findings, out)?,
        Format::Json => json::print(&findings, &log.overview, out)?,
    }
    Ok(())
}

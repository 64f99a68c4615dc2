//! `tickmark report`: shows a log's counts, regions and samples.

pub mod brief;
pub mod cells;
mod contents;
mod csv;
mod figures;
mod flat;
pub mod hot;
mod json;
mod table;

use std::io::Write;

use anyhow::{Result, ensure};

use self::contents::Report;
use self::flat::{Flat, Sort};
use self::hot::Sampled;
use super::dash::DASH;
use super::input::Input;
use super::model::Boot;
use super::stacks::{self, Stacks};

/// How many of the hottest functions, lines and addresses a table shows unasked.
const TOP_IN_TABLES: usize = 20;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// How many of the hottest functions, lines and names to show [default: 20 in a table, else all]
    #[arg(long, value_name = "COUNT")]
    top: Option<usize>,
    /// Show each profile by name and per frame, in place of its tree
    #[arg(long)]
    flat: bool,
    /// The order of the names
    #[arg(long, value_enum, default_value_t, requires = "flat")]
    sort: Sort,
    /// Add up the threads' profiles, and their samples
    #[arg(long)]
    sum_threads: bool,
    #[command(flatten)]
    stacks: stacks::Args,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Table,
    /// One row for each figure, for spreadsheets
    Csv,
    /// For programs
    Json,
    /// Stacks of threads, regions, then functions, for flame graph tools
    Folded,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    ensure!(
        args.format == Format::Folded || !args.stacks.is_given(),
        "--event, --sampling and --regions choose stacks, so they need --format folded"
    );
    ensure!(
        args.format != Format::Folded || !(args.flat || args.sum_threads),
        "--flat and --sum-threads make tables, so they cannot go with --format folded"
    );
    let (program, mut log) = args.input.read(DASH.as_ref())?;
    if args.sum_threads {
        log.chosen_mut(args.input.source.choice)
            .for_each(Boot::sum_threads);
    }
    let boots = args.input.boots(&log)?;
    let symbols = program.symbols(&boots)?;
    let reports = |default_top| -> Vec<_> {
        let top = args.top.unwrap_or(default_top);
        let reports = boots.iter().map(|&boot| {
            let sampled =
                |sampling| Sampled::new(boot, sampling, symbols.as_ref(), top, args.sum_threads);
            let samplings = boot.samplings.iter().map(sampled).collect();
            let flat = args.flat.then_some(Flat {
                sort: args.sort,
                top,
            });
            Report {
                boot,
                samplings,
                flat,
            }
        });
        reports.collect()
    };
    match args.format {
        Format::Table => table::print(&reports(TOP_IN_TABLES), out)?,
        Format::Csv => csv::print(&reports(usize::MAX), out)?,
        Format::Json => json::print(&reports(usize::MAX), &log.overview, out)?,
        Format::Folded => {
            let stacks = Stacks::of(&boots, symbols.as_ref(), &args.stacks)?;
            let mut lines = stacks.lines_with_caveats();
            lines.try_for_each(|line| writeln!(out, "{line}"))?;
        }
    }
    Ok(())
}

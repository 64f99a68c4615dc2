//! `tickmark top`: shows a running program.
//!
//! Threads bring bytes from the `sources`, and each of the `senders` has a reader. A `snapshot` of
//! their recent past makes a `page`, which is drawn on the `screen` or printed `plain`.

mod arrivals;
mod controls;
mod elf_file;
mod keys;
mod lists;
mod page;
mod plain;
mod regions;
mod screen;
mod senders;
mod sheet;
mod snapshot;
mod sockets;
mod sources;
mod terminal;
#[cfg(test)]
mod tests;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::RangedU64ValueParser;

use self::controls::Controls;
use self::elf_file::ElfFile;
use self::senders::Senders;
use super::dash::{DASH, is_dash};
use super::files;
use super::read::Detail;
use super::symbols;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: sources::Args,
    /// The speed of a serial device [default: 115200]
    #[arg(long, value_name = "RATE", conflicts_with_all = ["tcp", "udp", "connect"])]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    baud: Option<u32>,
    /// Keep the log in this file. A second sender's goes to FILE.2, and so on
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// How many of the latest frames to show and to average
    #[arg(long, value_name = "FRAMES", default_value_t = 300)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=100_000))]
    window: usize,
    /// The event to rank frames by, or `time` [default: cycles, or time if frames lack them]
    #[arg(long)]
    event: Option<String>,
    /// Leave the regions of this name, and all within them, out of each frame. Can be repeated
    #[arg(long, value_name = "NAME")]
    wait: Vec<String>,
    #[command(flatten)]
    symbols: symbols::Args,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    let log = args.source.log.as_deref();
    let inputs = || {
        log.into_iter()
            .chain(args.symbols.path().map(PathBuf::as_path))
    };
    files::check_output(DASH.as_ref(), inputs())?;
    if let Some(save) = &args.save {
        ensure!(
            !is_dash(save),
            "--save needs a file: the summary takes standard output"
        );
        files::check_output(save, inputs())?;
    }
    let has_screen = io::stdout().is_terminal();
    ensure!(
        !(has_screen && log.is_some_and(is_dash) && io::stdin().is_terminal()),
        "standard input is the keyboard: pipe a log in, or name a file, a device or a port"
    );
    let mut elf = ElfFile::open(&args.symbols)?;
    let detail = Detail::stacks_if(args.symbols.path().is_some());
    let arrivals = sources::open(&args.source, args.baud)?;
    let mut senders = Senders::new(args.window, detail, args.save.clone())?;
    let controls = Controls::new(args.event.clone(), args.wait.clone());
    match has_screen {
        true => terminal::run(&arrivals, &mut senders, &mut elf, controls),
        false => plain::run(&arrivals, &mut senders, &mut elf, controls, out),
    }
}

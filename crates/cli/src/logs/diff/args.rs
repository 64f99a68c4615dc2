//! The arguments of `tickmark diff`.

use std::path::PathBuf;

use anyhow::Result;

use crate::logs::read::Boots;
use crate::logs::symbols::{self, Program, parse_offset};
use crate::text::{Text, parse_percent};

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Exit status: 0 if nothing is over the limit, 1 if something is, and 2 if \
                        the logs cannot be read or compared."
)]
pub struct Args {
    /// The log from before the change, or - for standard input
    pub old: PathBuf,
    /// The log from after it, or -
    pub new: PathBuf,
    /// Fail if any figure rose by more than this, or cannot be compared
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent, allow_negative_numbers = true)]
    pub fail_above: Option<f64>,
    /// Compare only these events
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub event: Vec<String>,
    /// Let figures that cannot be compared pass, and logs that may undercount, lack frames or hide a reset; they are still listed
    #[arg(long, requires = "fail_above")]
    pub allow_incomparable: bool,
    /// The boot of OLD to use: a number from 1, or `last`, the last with results
    #[arg(long, value_name = "BOOT", default_value = "last", value_parser = parse_boot)]
    pub old_boot: Boots,
    /// The boot of NEW to use
    #[arg(long, value_name = "BOOT", default_value = "last", value_parser = parse_boot)]
    pub new_boot: Boots,
    /// Use only this core of OLD, where each writes a log of its own
    #[arg(long, value_name = "NUMBER")]
    pub old_cpu: Option<u64>,
    /// Use only this core of NEW
    #[arg(long, value_name = "NUMBER")]
    pub new_cpu: Option<u64>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    #[command(flatten)]
    pub sampled: SampleArgs,
}

impl Args {
    /// Whether any doubt keeps the comparison from passing.
    pub fn is_strict(&self) -> bool {
        self.fail_above.is_some() && !self.allow_incomparable
    }

    /// Whether this event is among those to compare.
    pub fn wants(&self, event: &Text) -> bool {
        let mut wanted = self.event.iter();
        self.event.is_empty() || wanted.any(|name| name.eq_ignore_ascii_case(event.raw()))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Table,
    /// One row for each pair of figures
    Csv,
    /// For programs
    Json,
}

fn parse_boot(text: &str) -> Result<Boots, &'static str> {
    let choice: Option<Boots> = text.parse().ok().filter(|boots| *boots != Boots::All);
    choice.ok_or("expected a number from 1, or `last`")
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Samples")]
#[group(id = "sampled")]
pub struct SampleArgs {
    /// Compare the samples by function, in place of the counts and regions
    #[arg(long, requires_all = ["old_elf", "new_elf"])]
    pub samples: bool,
    /// The program that wrote OLD, which also names the regions that are functions
    #[arg(long, value_name = "FILE", requires = "new_elf")]
    old_elf: Option<PathBuf>,
    /// The program that wrote NEW
    #[arg(long, value_name = "FILE", requires = "old_elf")]
    new_elf: Option<PathBuf>,
    /// How far the old program was moved [default: as the log shows, or else 0]
    #[arg(long, value_name = "OFFSET", requires = "old_elf")]
    #[arg(allow_hyphen_values = true, value_parser = parse_offset)]
    old_load_offset: Option<i64>,
    /// How far the new program was moved
    #[arg(long, value_name = "OFFSET", requires = "old_elf")]
    #[arg(allow_hyphen_values = true, value_parser = parse_offset)]
    new_load_offset: Option<i64>,
    /// Use the ELF files even if the logs show that they are other builds
    #[arg(long, requires = "old_elf")]
    force: bool,
}

impl SampleArgs {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.old_elf.iter().chain(&self.new_elf)
    }

    /// The old program and the new.
    pub fn open(&self) -> Result<[Program; 2]> {
        let open = |elf: &Option<PathBuf>, offset| {
            Program::open(&symbols::Args::new(elf.clone(), offset, self.force))
        };
        Ok([
            open(&self.old_elf, self.old_load_offset)?,
            open(&self.new_elf, self.new_load_offset)?,
        ])
    }
}

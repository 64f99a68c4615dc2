//! Reads a log as a stream.

mod builder;
mod choice;
mod fields;
mod histories;
mod joining;
mod kept;
mod lines;
mod live;
mod mixing;
mod naming;
mod numbering;
mod packed;
mod pending;
mod picking;
mod problems;
mod reader;
mod recent;
mod record;
mod sampled;
mod streams;
mod summing;
mod sums;
mod tally;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;

pub use self::choice::{Boots, Choice};
use self::joining::Joiner;
pub use self::live::Live;
use self::problems::Problems;
use self::reader::Reader;
use self::record::Found;
pub use self::sums::Sums;
pub use self::tally::Tally;
use super::files::is_dash;
use super::model::{Boot, Stretch};
use super::output::tell;
use super::text::{Text, counted, joined};

const CHUNK: usize = 64 << 10;

/// What a command needs beside the totals. Both kinds may take a temporary file.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Detail {
    #[default]
    None,
    Frames,
    Stacks,
}

impl Detail {
    pub fn stacks_if(are_needed: bool) -> Self {
        if are_needed { Self::Stacks } else { Self::None }
    }
}

pub struct Log {
    name: String,
    /// Those that have results and may be chosen, in order.
    boots: Vec<Boot>,
    /// The places that [`Boots::Last`] stands for, in order.
    last: Vec<u64>,
    pub boots_seen: u64,
    pub problems: Problems,
}

impl Log {
    /// Reads a file, or standard input for `-`, and warns of what it had to skip.
    pub fn read(path: &Path, choices: &[Choice], detail: Detail) -> Result<Self> {
        Self::read_with(path, Reader::new(choices, detail))
    }

    /// With `frames`, a boot that has a table of frames keeps only their sums and their samples.
    pub fn read_part(
        path: &Path,
        choice: Choice,
        detail: Detail,
        frames: Option<Stretch>,
    ) -> Result<Self> {
        let choices = [choice];
        let mut reader = Reader::new(&choices, detail);
        reader.frames = frames;
        Self::read_with(path, reader)
    }

    fn read_with(path: &Path, mut reader: Reader<'_>) -> Result<Self> {
        let name = match is_dash(path) {
            true => "standard input".into(),
            false => Text::of_path(path).to_string(),
        };
        let log = open(path).and_then(|(input, bar)| {
            let input = BufReader::with_capacity(CHUNK, bar.wrap_read(input));
            let outcome = reader.read(input);
            bar.finish_and_clear();
            outcome.and_then(|()| reader.finish(name.clone()))
        });
        log.with_context(|| format!("cannot read {name}"))
    }

    fn warn(&self) {
        for warning in self.problems.warnings() {
            tell("warning", format_args!("{}: {warning}", self.name));
        }
    }

    /// The boots that [`choose`](Self::choose) will give.
    pub fn chosen_mut(&mut self, choice: Choice) -> impl Iterator<Item = &mut Boot> {
        let last = &self.last;
        (self.boots.iter_mut()).filter(move |boot| choice.takes(boot, last))
    }

    /// The chosen boots, at least one. `option` is how the user can choose others.
    pub fn choose(&self, choice: Choice, option: &str) -> Result<Vec<&Boot>> {
        let (name, boots) = (&self.name, counted(self.boots_seen, "boot"));
        let is_chosen = |boot: &&Boot| choice.takes(boot, &self.last);
        let chosen: Vec<_> = self.boots.iter().filter(is_chosen).collect();
        let numbers = Vec::from_iter(chosen.iter().map(|boot| boot.number).dedup());
        let from = (choice.cpu).map_or_else(String::new, |cpu| format!(" from cpu {cpu}"));
        match (choice.boot, chosen.first()) {
            (Boots::Number(number), None) if number > self.boots_seen => {
                let has_cpus = self.boots.iter().any(|boot| boot.origin.cpu.is_some());
                let advice = match has_cpus {
                    true => ". The cores of a run are one boot: choose among them by cpu",
                    false => "",
                };
                bail!("{name} has {boots}, so there is no boot {number}{advice}")
            }
            (Boots::Number(number), None) => bail!("boot {number} of {name} has no results{from}"),
            (_, None) => bail!("{name} has records, but no counts, regions or samples{from}"),
            (Boots::Last, _) if self.boots_seen > numbers.len() as u64 => {
                let used = format!("boot {}, the last with results", joined(numbers, " and "));
                tell(
                    "note",
                    format!("{name} has {boots}; using {used} (see {option})"),
                );
            }
            _ => {}
        }
        for boot in chosen.iter().filter(|boot| !boot.has_ended) {
            let state = "has no end record: it was cut short, or is still running";
            tell("warning", format_args!("{name}: {} {state}", boot.name()));
        }
        Ok(chosen)
    }
}

/// Whether the input has a sound record.
pub fn has_records(input: impl BufRead) -> Result<bool> {
    let mut has_records = false;
    let mut joiner = Joiner::default();
    lines::for_each(input, |number, text| {
        joiner.line(number, text.unwrap_or(""), |_, found| {
            has_records |= matches!(found, Found::Sound(..));
            Ok(())
        })
    })?;
    Ok(has_records)
}

/// Opens the input, with a progress bar that shows only if standard error is a terminal.
fn open(path: &Path) -> Result<(Box<dyn Read>, ProgressBar)> {
    let (input, length): (Box<dyn Read>, u64) = if is_dash(path) {
        (Box::new(io::stdin().lock()), 0)
    } else {
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        (Box::new(file), length)
    };
    let template = match length {
        0 => "reading {spinner} {bytes}",
        _ => "reading {wide_bar} {bytes} of {total_bytes}, {eta} left",
    };
    let style = ProgressStyle::with_template(template)?;
    Ok((input, ProgressBar::new(length).with_style(style)))
}

//! A whole log, read from a file or a pipe, and the choice of boots from it.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use tickmark::report::log::{MARKER, VERSION};

use super::choice::{Boots, Choice, Detail};
use super::reader::{Overview, Reader};
use crate::logs::dash::{input_name, is_dash};
use crate::logs::model::{Boot, FrameRange};
use crate::logs::output::tell;
use crate::text::{counted, joined};

const CHUNK: usize = 64 << 10;
const IF_COMPRESSED: &str = "If it is compressed, pipe it in: `zcat FILE | tickmark report -`";

pub struct Log {
    name: String,
    /// Those that have results and may be chosen, in order.
    boots: Vec<Boot>,
    /// The places that [`Boots::Last`] stands for, in order.
    last: Vec<u64>,
    pub overview: Overview,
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
        frames: Option<FrameRange>,
    ) -> Result<Self> {
        let choices = [choice];
        let mut reader = Reader::new(&choices, detail);
        reader.frames = frames;
        Self::read_with(path, reader)
    }

    fn read_with(path: &Path, mut reader: Reader<'_>) -> Result<Self> {
        let name = input_name(path);
        let log = open(path).and_then(|(input, bar)| {
            let input = BufReader::with_capacity(CHUNK, bar.wrap_read(input));
            let outcome = reader.read(input);
            bar.finish_and_clear();
            outcome?;
            let (name, (boots, last, overview)) = (name.clone(), reader.finish());
            let log = Self {
                name,
                boots,
                last,
                overview,
            };
            log.checked()
        });
        log.with_context(|| format!("cannot read {name}"))
    }

    /// Warns of what was skipped, and refuses a file that has no records.
    fn checked(self) -> Result<Self> {
        let Overview {
            boots_in_file,
            problems,
        } = &self.overview;
        for warning in problems.warnings() {
            tell("warning", format_args!("{}: {warning}", self.name));
        }
        match (*boots_in_file, problems.damaged) {
            (0, 0) => bail!(
                "it has no records: no line holds `{MARKER}{VERSION}`. The device writes them with \
                 `report::log::Log`; its readable tables are not records. {IF_COMPRESSED}"
            ),
            (0, damaged) => bail!(
                "it has no records but {}. {IF_COMPRESSED}",
                counted(damaged, "damaged one")
            ),
            _ => Ok(self),
        }
    }

    /// The boots that [`choose`](Self::choose) will give.
    pub fn chosen_mut(&mut self, choice: Choice) -> impl Iterator<Item = &mut Boot> {
        let last = &self.last;
        (self.boots.iter_mut()).filter(move |boot| choice.takes(boot, last))
    }

    /// The chosen boots, at least one. `option` is how the user can choose others.
    pub fn choose(&self, choice: Choice, option: &str) -> Result<Vec<&Boot>> {
        let (name, boots) = (&self.name, counted(self.overview.boots_in_file, "boot"));
        let is_chosen = |boot: &&Boot| choice.takes(boot, &self.last);
        let chosen: Vec<_> = self.boots.iter().filter(is_chosen).collect();
        let numbers = Vec::from_iter(chosen.iter().map(|boot| boot.number).dedup());
        let from = (choice.cpu).map_or_else(String::new, |cpu| format!(" from cpu {cpu}"));
        match (choice.boot, chosen.first()) {
            (Boots::Number(number), None) if number > self.overview.boots_in_file => {
                let has_cpus = self.boots.iter().any(|boot| boot.origin.cpu.is_some());
                let advice = match has_cpus {
                    true => ". The cores of a run are one boot: choose among them by cpu",
                    false => "",
                };
                bail!("{name} has {boots}, so there is no boot {number}{advice}")
            }
            (Boots::Number(number), None) => bail!("boot {number} of {name} has no results{from}"),
            (_, None) => bail!("{name} has records, but no counts, regions or samples{from}"),
            (Boots::Last, _) if self.overview.boots_in_file > numbers.len() as u64 => {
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

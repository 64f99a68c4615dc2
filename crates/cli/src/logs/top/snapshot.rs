//! The recent past of every sender, at one moment. To pause is to keep one.

use anyhow::Result;

use super::senders::Senders;
use crate::logs::frames::set_up::SetUp;
use crate::logs::frames::survey::Track;
use crate::logs::frames::waits;
use crate::logs::model::{Boot, FrameRange, History, Origin, Table, Thread};
use crate::logs::output::quietly;
use crate::logs::read::{Sums, Tally};
use crate::logs::symbols::Program;
use crate::text::{Text, joined};

#[derive(Default)]
pub struct Snapshot {
    pub runs: Vec<Run>,
    /// What the source is doing.
    pub status: String,
    /// Whether any sender has sent a record.
    pub has_records: bool,
    /// Whether any was running before it was first heard.
    pub is_late: bool,
    pub has_ended: bool,
    pub faults: Vec<String>,
}

/// A sender's boot. Its tables are the sums of its histories, in their order, and then its profiles.
pub struct Run {
    pub sender: u64,
    pub link: String,
    pub state: &'static str,
    pub boot: Boot,
    pub warnings: Vec<String>,
}

/// What can be chosen for the screen: one table of a run, or a run that has only samples.
#[derive(Clone, Copy)]
pub struct Subject<'s> {
    pub run: &'s Run,
    pub history: Option<&'s History>,
    pub table: Option<&'s Table>,
}

/// Finds a subject again in a later snapshot, even after a reset.
#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    sender: u64,
    origin: Origin,
    table: Option<(Text, Thread)>,
}

impl Snapshot {
    pub fn of(senders: &Senders, program: &Program, waits: &[String]) -> Result<Self> {
        let mut snapshot = Self {
            status: senders.status.clone(),
            has_ended: senders.has_ended,
            ..Self::default()
        };
        for sender in &senders.all {
            snapshot.has_records |= sender.log.records() > 0;
            snapshot.faults.extend(sender.fault.clone());
            for mut boot in sender.log.boots() {
                snapshot.is_late |= boot.lacks_start();
                if !boot.has_results() {
                    continue;
                }
                boot.forget_start();
                // That it has no end yet is its state, and no caveat.
                let state = match std::mem::replace(&mut boot.has_ended, true) {
                    true => "ended",
                    false if sender.is_closed => "disconnected",
                    false => "running",
                };
                let name = || program.name_functions_of([&mut boot].into_iter());
                let ((), mut warnings) = with_warnings(program, name);
                warnings.extend(declare_waits(&mut boot, waits));
                add_sums(&mut boot)?;
                snapshot.runs.push(Run {
                    sender: sender.number,
                    link: sender.link.name.clone(),
                    state,
                    boot,
                    warnings,
                });
            }
        }
        Ok(snapshot)
    }

    pub fn subjects(&self) -> Vec<Subject<'_>> {
        let subjects = self.runs.iter().flat_map(|run| {
            (0..run.boot.tables.len().max(1)).map(move |place| Subject {
                run,
                history: run.boot.histories.get(place),
                table: run.boot.tables.get(place),
            })
        });
        subjects.collect()
    }

    pub fn has_several_senders(&self) -> bool {
        (self.runs.windows(2)).any(|pair| pair[0].sender != pair[1].sender)
    }
}

/// Uses the ELF file. A wrong one must not end the watch, so an error is only another warning.
pub fn with_warnings<T: Default>(
    program: &Program,
    work: impl FnOnce() -> Result<T>,
) -> (T, Vec<String>) {
    program.forget_warnings();
    let (outcome, mut warnings) = quietly(work);
    let value = outcome.unwrap_or_else(|error| {
        warnings.insert(0, format!("{error:#}"));
        T::default()
    });
    (value, warnings)
}

/// Warns of the names that no region has. It is no error, since one may yet come.
fn declare_waits(boot: &mut Boot, waits: &[String]) -> Option<String> {
    let mut histories = Vec::from_iter(&mut boot.histories);
    let errors = waits
        .chunks(1)
        .filter_map(|name| waits::declare(name, &mut histories).err());
    Some(joined(errors, ". ")).filter(|errors| !errors.is_empty())
}

fn add_sums(boot: &mut Boot) -> Result<()> {
    let tables =
        (boot.histories.iter()).map(|history| sum(&track(boot, history, FrameRange::ALL)?));
    let tables: Vec<_> = tables.collect::<Result<_>>()?;
    boot.tables.splice(..0, tables);
    boot.mark_undercounts();
    if boot.is_ambiguous {
        boot.mark_ambiguous();
    }
    Ok(())
}

/// Some of a table's frames, without the program's set-up.
pub fn track<'s>(boot: &'s Boot, history: &'s History, frames: FrameRange) -> Result<Track<'s>> {
    Track::survey(boot, history, frames, SetUp::of(history)?)
}

/// The profile of a track's frames.
pub fn sum(track: &Track<'_>) -> Result<Table> {
    let (history, mut tally, mut sums) = (track.history, Tally::default(), Sums::default());
    track.for_each(|frame| {
        tally.add(history, &frame);
        Ok(())
    })?;
    sums.add(history, &tally);
    let ran = sums.paths_that_ran();
    let mut table = sums.table(history.label.clone())?;
    table.rows.retain(|_, row| ran.contains(&row.path));
    (table.thread, table.tree, table.clock_hz) = (history.thread, history.tree, history.clock_hz);
    Ok(table)
}

impl<'s> Subject<'s> {
    pub fn key(&self) -> Key {
        Key {
            sender: self.run.sender,
            origin: self.run.boot.origin,
            table: self.table.map(|table| (table.label.clone(), self.thread())),
        }
    }

    pub fn thread(&self) -> Thread {
        (self.table.and_then(|table| table.thread)).unwrap_or_default()
    }

    pub fn track(&self, frames: FrameRange) -> Result<Option<Track<'s>>> {
        let track = |history| track(&self.run.boot, history, frames);
        self.history.map(track).transpose()
    }

    /// The label and any thread, such as `"mix" audio (thread 2)`.
    pub fn name(&self) -> String {
        let Some(table) = self.table else {
            return "samples".into();
        };
        match table.thread {
            Some(thread) => format!(
                "\"{}\" {}",
                table.label,
                self.run.boot.threads.title(thread)
            ),
            None => format!("\"{}\"", table.label),
        }
    }
}

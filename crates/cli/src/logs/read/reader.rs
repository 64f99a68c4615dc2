//! Sorts records into boots by origin and sequence number, and notices what is missing.

mod live;

use std::collections::{HashMap, VecDeque};
use std::io::BufRead;

use anyhow::{Result, bail};
use serde::Serialize;
use tickmark::report::log::VERSION;

use super::builder::Builder;
use super::choice::{Choice, Detail};
use super::interleaving::Interleaving;
use super::joining::Joiner;
use super::kept::KeptBoots;
use super::lines;
use super::numbering::Numbering;
use super::picking::Picker;
use super::problems::{Problem, Problems};
use super::record::{Found, Record};
use crate::logs::model::{Boot, FrameRange, Origin};

/// What `cargo xtask run` prints first for a board whose counters are the mock's.
const MODELLED: &str = "modelled: run in ";

/// How many records back a copy of a frame or of samples is recognised.
const REMEMBERED: usize = 4096;

/// What a file held, whichever boots were kept.
#[derive(Serialize)]
pub struct Overview {
    pub boots_in_file: u64,
    #[serde(flatten)]
    pub problems: Problems,
}

/// The records of one origin. They make one boot at a time.
#[derive(Default)]
struct Track {
    current: Option<Box<Builder>>,
    /// For a viewer, the boot that was closed last.
    closed: Option<Box<Builder>>,
    /// The number of the current boot, or else of the last.
    boot: u64,
    next_sequence: u64,
    last_record: String,
    /// The sequence numbers and checksums of the boot's latest frames, samples and repeats.
    streamed: VecDeque<(u64, u32)>,
    /// [`Reader::skipped`] as it was at the last record.
    skipped: u64,
    /// The sum of the boot's checksums, unless a record is missing.
    sum: Option<u32>,
    /// The sum of its sound records' checksums, less [`Reader::damaged_sum`] as it began.
    sound_sum: u32,
    interleaving: Interleaving,
}

impl Track {
    /// Notes a record, if it is of a kind that a run goes on writing.
    fn remember(&mut self, record: &Record<'_>, checksum: u32) {
        let is_streamed = match record.kind {
            "frame" | "frame-sum" | "frame-costs" | "frame-calls" | "frame-region"
            | "frame-losses" | "samples" | "running" => true,
            // At the start of a run these are alike after every reset.
            "clock" | "program" | "thread" | "frames" | "frame-event" | "sampling" => {
                !self.streamed.is_empty()
            }
            _ => false,
        };
        if is_streamed {
            if self.streamed.len() == REMEMBERED {
                self.streamed.pop_front();
            }
            self.streamed.push_back((record.sequence, checksum));
        }
    }

    /// Ends the current boot. If it broke off, `lost` more records were its own.
    fn close(&mut self, lost: u64) -> Option<Boot> {
        let next_sequence = std::mem::take(&mut self.next_sequence);
        self.streamed.clear();
        let mut builder = self.current.take()?;
        if !builder.boot.has_ended {
            builder.lose(lost);
            self.interleaving.break_off(self.boot, next_sequence);
        }
        if builder.is_live() {
            self.closed = Some(builder);
            return None;
        }
        Some(builder.finish())
    }
}

#[derive(Default)]
pub struct Reader<'c> {
    tracks: HashMap<Origin, Track>,
    kept: KeptBoots<'c>,
    problems: Problems,
    numbering: Numbering,
    logs_seen: u64,
    records_seen: u64,
    /// The number of damaged records so far, and what it was at the last sound record.
    skipped: u64,
    skipped_earlier: u64,
    /// The sum of the checksums that the damaged records state.
    damaged_sum: u32,
    is_modelled: bool,
    detail: Detail,
    /// The frames to narrow each boot's profiles and samples to.
    pub frames: Option<FrameRange>,
    /// For a viewer, how many of each table's latest frames to keep.
    window: Option<usize>,
}

impl<'c> Reader<'c> {
    /// Makes a reader that keeps only the boots that these choices can select.
    pub fn new(choices: &'c [Choice], detail: Detail) -> Self {
        let mut reader = Self {
            detail,
            ..Self::default()
        };
        reader.kept.choices = choices;
        reader
    }

    pub fn read(&mut self, input: impl BufRead) -> Result<()> {
        let mut joiner = Joiner::default();
        lines::for_each(input, |number, text| self.line(&mut joiner, number, text))?;
        joiner.give_up(|start, found| self.take(start, found))
    }

    /// Takes a line, which has no text if it is too long.
    pub fn line(&mut self, joiner: &mut Joiner, number: u64, text: Option<&str>) -> Result<()> {
        let Some(text) = text else {
            joiner.give_up(|start, found| self.take(start, found))?;
            self.problems.extend(number, Some(Problem::LongLine));
            return Ok(());
        };
        self.is_modelled |= text.contains(MODELLED);
        joiner.line(number, text, |start, found| self.take(start, found))
    }

    fn take(&mut self, number: u64, found: Found<'_>) -> Result<()> {
        let problem = match found {
            Found::Sound(text, checksum) => match self.record(number, text, checksum) {
                Ok(()) => return Ok(()),
                Err(fault) => Problem::Malformed(fault.to_string()),
            },
            Found::CutOff => Problem::CutOff,
            Found::Damaged(stated) => {
                self.damaged_sum = self.damaged_sum.wrapping_add(stated);
                Problem::Damaged
            }
            Found::OtherVersion(version) if version.parse() == Ok(0) => {
                Problem::Malformed("there is no version 0".into())
            }
            Found::OtherVersion(version) => bail!(
                "line {number}: the log has the newer format version {version}, and this \
                     tickmark reads version {VERSION}: update it"
            ),
        };
        self.skipped += 1;
        self.problems.extend(number, Some(problem));
        Ok(())
    }

    /// Gives a sound record to its boot. Fails only if its number, type or origin is malformed.
    fn record(&mut self, line: u64, text: &str, checksum: u32) -> Result<()> {
        let record = Record::parse(text)?;
        let (origin, sequence) = (record.origin()?, record.sequence);
        let track = self.tracks.entry(origin).or_insert_with(|| Track {
            skipped: self.skipped_earlier,
            ..Track::default()
        });
        let mut report = |problem: Option<Problem>| self.problems.extend(line, problem);
        let is_begin = record.kind == "begin";
        if !is_begin && text == track.last_record {
            // Two cores in step write the same lines.
            let expected = sequence.saturating_sub(1);
            let earlier = track.interleaving.jump(track.boot, expected, sequence);
            report(Some(
                earlier.map_or(Problem::Repeated, Problem::Interleaved),
            ));
            return Ok(());
        }
        // A link that sends a stretch again must not pass for a reset.
        if sequence < track.next_sequence
            && track.streamed.binary_search(&(sequence, checksum)).is_ok()
        {
            report(Some(Problem::Repeated));
            return Ok(());
        }
        text.clone_into(&mut track.last_record);
        let skipped = self.skipped - track.skipped;
        (track.skipped, self.skipped_earlier) = (self.skipped, self.skipped);
        self.records_seen += 1;

        if is_begin || sequence < track.next_sequence {
            // As many as `sequence` of the skipped records may belong to the next boot.
            self.kept
                .extend(track.close(skipped.saturating_sub(sequence)));
        }
        track.remember(&record, checksum);
        // Damaged records may be all that is missing.
        let is_late = track.current.is_none() && sequence > skipped;
        let builder = track.current.get_or_insert_with(|| {
            self.logs_seen += 1;
            (track.boot, track.sum) = (self.numbering.begin(origin), Some(0));
            track.sound_sum = self.damaged_sum.wrapping_neg();
            let mut builder = Box::<Builder>::default();
            builder.histories.keeps_frames = self.detail == Detail::Frames;
            builder.streams.keeps_stacks = self.detail == Detail::Stacks;
            builder.histories.summing.chosen = self.frames;
            builder.streams.picker = self.frames.map(Picker::new);
            if let Some(window) = self.window {
                builder.make_live(window);
            }
            let boot = &mut builder.boot;
            (boot.number, boot.place) = (track.boot, self.logs_seen);
            boot.first_record = self.records_seen;
            (boot.origin, boot.is_modelled) = (origin, self.is_modelled);
            builder
        });
        builder.boot.last_record = self.records_seen;

        let gap = sequence - track.next_sequence;
        match is_late {
            true => builder.join(sequence),
            false => builder.lose(gap),
        }
        builder.boot.may_hide_reset |= gap > 0 && track.next_sequence > 0 && origin.run.is_none();
        if gap > skipped {
            report(Some(match is_late {
                true => Problem::Start(sequence),
                false => Problem::Gap(gap - skipped),
            }));
            let expected = track.next_sequence + skipped;
            let earlier = track.interleaving.jump(track.boot, expected, sequence);
            report(earlier.map(Problem::Interleaved));
            // The run that was jumped from may go on later, too.
            if track.next_sequence > 0 && track.interleaving.includes(track.boot) {
                track
                    .interleaving
                    .break_off(track.boot, track.next_sequence);
            }
        }
        report(builder.add(&record));

        let sum = track.sum.filter(|_| gap == 0 && !is_late);
        track.sum = sum.map(|sum| sum.wrapping_add(checksum));
        let seen_sum = track.sound_sum.wrapping_add(self.damaged_sum);
        track.sound_sum = track.sound_sum.wrapping_add(checksum);
        track.next_sequence = sequence.saturating_add(1);
        if builder.boot.has_ended {
            let stated = record.optional_number("sum").ok().flatten();
            // Damaged records that kept their checksums can still show that it is all one run.
            builder.boot.may_hide_reset &= stated != Some(seen_sum.into());
            if sum.is_some() && stated.is_some() && stated != sum.map(u64::from) {
                builder.boot.is_ambiguous = true;
                report(Some(Problem::WrongSum));
            }
            self.kept.extend(track.close(0));
        }
        Ok(())
    }

    /// The boots that were kept, the places of those that `--boot last` chooses, and the overview.
    pub fn finish(mut self) -> (Vec<Boot>, Vec<u64>, Overview) {
        for track in self.tracks.values_mut() {
            let is_last = |builder: &Builder| builder.boot.last_record == self.records_seen;
            let lost = match track.current.as_deref().is_some_and(is_last) {
                true => self.skipped - track.skipped,
                false => 0,
            };
            self.kept.extend(track.close(lost));
        }
        let (mut boots, last) = self.kept.finish();
        for boot in &mut boots {
            if boot.is_ambiguous || self.tracks[&boot.origin].interleaving.includes(boot.number) {
                boot.mark_ambiguous();
            }
        }
        let overview = Overview {
            boots_in_file: self.numbering.boots,
            problems: self.problems,
        };
        (boots, last, overview)
    }
}

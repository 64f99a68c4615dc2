//! Follows the sequence numbers, to tell boots apart and to notice what is missing.

use anyhow::{Result, bail};
use tickmark::report::log::{MARKER, VERSION};

use super::builder::Builder;
use super::lines::Line;
use super::problems::{Problem, Problems};
use super::record::{self, Found, Record};
use super::{Choice, Log};
use crate::logs::model::Boot;
use crate::logs::text::counted;

/// What `cargo xtask run` prints first for a board whose counters are the mock's.
const MODELLED: &str = "modelled: run in ";

pub struct Reader<'c> {
    choices: &'c [Choice],
    log: Log,
    current: Option<Builder>,
    next_sequence: u64,
    last_record: String,
    /// Records since the last sound one that were reported as damaged.
    skipped: u64,
    is_modelled: bool,
}

impl<'c> Reader<'c> {
    /// It keeps only the boots that these choices may come to.
    pub fn new(name: String, choices: &'c [Choice]) -> Self {
        Self {
            choices,
            log: Log {
                name,
                boots: Vec::new(),
                boots_seen: 0,
                problems: Problems::default(),
            },
            current: None,
            next_sequence: 0,
            last_record: String::new(),
            skipped: 0,
            is_modelled: false,
        }
    }

    pub fn line(&mut self, Line { number, text }: Line<'_>) -> Result<()> {
        let Some(text) = text else {
            self.log.problems.add(number, Problem::LongLine);
            return Ok(());
        };
        let text: &str = std::str::from_utf8(text)?;
        self.is_modelled |= text.contains(MODELLED);
        for found in record::find(text) {
            match found {
                Found::Sound(text) => self.record(number, text),
                Found::CutOff => self.skip(number, Problem::CutOff),
                Found::Damaged => self.skip(number, Problem::Damaged),
                Found::OtherVersion(version) if version.parse() == Ok(0) => {
                    self.skip(number, Problem::Malformed("there is no version 0".into()));
                }
                Found::OtherVersion(version) => bail!(
                    "line {number}: the log has the newer format version {version}, and this \
                     tickmark reads version {VERSION}: update it"
                ),
            }
        }
        Ok(())
    }

    fn skip(&mut self, line: u64, problem: Problem) {
        self.skipped += 1;
        self.log.problems.add(line, problem);
    }

    fn record(&mut self, line: u64, text: &str) {
        let record: Record<'_> = match Record::parse(text) {
            Ok(record) => record,
            Err(fault) => return self.skip(line, Problem::Malformed(fault.to_string())),
        };
        let is_begin: bool = record.kind == "begin";
        if !is_begin && text == self.last_record {
            return self.log.problems.add(line, Problem::Repeated);
        }
        text.clone_into(&mut self.last_record);

        let has_ended: bool = self.current.as_ref().is_some_and(|it| it.boot.has_ended);
        if is_begin || has_ended || record.sequence < self.next_sequence {
            self.close_boot(record.sequence);
        }
        let builder: &mut Builder = self.current.get_or_insert_with(|| {
            self.log.boots_seen += 1;
            let mut builder: Builder = Builder::default();
            builder.boot.number = self.log.boots_seen;
            builder.boot.is_modelled = self.is_modelled;
            builder
        });
        let gap: u64 = record.sequence - self.next_sequence;
        builder.boot.lose(gap);
        if gap > self.skipped {
            self.log
                .problems
                .add(line, Problem::Gap(gap - self.skipped));
        }
        (self.next_sequence, self.skipped) = (record.sequence.saturating_add(1), 0);
        if let Some(problem) = builder.add(&record) {
            self.log.problems.add(line, problem);
        }
    }

    /// `next_starts_at` of the skipped records may belong to the next boot.
    fn close_boot(&mut self, next_starts_at: u64) {
        self.next_sequence = 0;
        let Some(mut boot): Option<Boot> = self.current.take().map(Builder::finish) else {
            return;
        };
        if !boot.has_ended {
            boot.lose(self.skipped.saturating_sub(next_starts_at));
        }
        let is_asked_for = |boot: &Boot| self.choices.iter().any(|it| it.names(boot.number));
        if boot.has_results() {
            self.log.boots.retain(is_asked_for);
        } else if !is_asked_for(&boot) {
            return;
        }
        self.log.boots.push(boot);
    }

    pub fn finish(mut self) -> Result<Log> {
        self.close_boot(0);
        match (self.log.boots_seen, self.log.problems.damaged) {
            (0, 0) => bail!(
                "it has no records: no line holds `{MARKER}{VERSION}`. The device writes them with \
                 `report::log::Log`; its readable tables are not records"
            ),
            (0, damaged) => {
                self.log.warn();
                bail!("it has no records but {}", counted(damaged, "damaged one"))
            }
            _ => Ok(self.log),
        }
    }
}

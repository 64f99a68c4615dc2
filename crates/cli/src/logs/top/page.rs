//! Works out all that is shown of one subject, as text that is safe to print.

use anyhow::Result;
use itertools::{Itertools, chain};

use super::controls::{Controls, View};
use super::sheet::Sheet;
use super::snapshot::{self, Key, Snapshot, Subject};
use super::{lists, regions};
use crate::logs::frames::slowest::Findings;
use crate::logs::frames::survey::{Measure, Track};
use crate::logs::model::{FrameRange, History, Region, Table};
use crate::logs::symbols::Program;
use crate::text::{Text, at, counted, grouped};

/// How many of the slowest frames to list.
const SLOWEST: usize = 20;

/// One frame of the strip.
#[derive(Clone, Copy, Debug)]
pub struct Bar {
    pub frame: u64,
    pub value: u64,
    /// Whether it went over its budget, or is a quarter over the median.
    pub is_slow: bool,
}

#[derive(Debug, Default)]
pub struct Page {
    pub title: String,
    pub state: String,
    /// The frames' percentiles, or one frame's figures.
    pub summary: String,
    pub bars: Vec<Bar>,
    pub sheet: Sheet,
    pub caveats: Vec<String>,
    /// What can be chosen, and the place there of what is shown.
    pub subjects: (Vec<Key>, usize),
    pub measures: (Vec<String>, usize),
}

impl Page {
    pub fn of(snapshot: &Snapshot, controls: &Controls, program: &Program) -> Result<Self> {
        let subjects = snapshot.subjects();
        let keys = Vec::from_iter(subjects.iter().map(Subject::key));
        let chosen = (keys.iter()).position(|key| Some(key) == controls.subject.as_ref());
        // Unasked, it follows the newest sender: a console that is reset may come back as another.
        let newest = subjects.last().map(|subject| subject.run.sender);
        let newest = (subjects.iter()).position(|subject| Some(subject.run.sender) == newest);
        let mut page = Self {
            caveats: snapshot.faults.clone(),
            ..Self::default()
        };
        match chosen.or(newest) {
            Some(place) => {
                page.subjects = (keys, place);
                page.fill(snapshot, subjects[place], controls, program)?;
            }
            None => page.wait(snapshot),
        }
        // Errors may quote anything.
        let caveats = page.caveats.drain(..).unique();
        page.caveats = Vec::from_iter(caveats.map(|caveat| Text::from(caveat).to_string()));
        Ok(page)
    }

    /// Whether there is nothing to show yet.
    pub fn is_waiting(&self) -> bool {
        self.subjects.0.is_empty()
    }

    fn wait(&mut self, snapshot: &Snapshot) {
        self.title = snapshot.status.clone();
        self.summary = match (snapshot.has_records, snapshot.has_ended) {
            (true, false) if snapshot.is_late => {
                "joined a running program: waiting for its names to be repeated"
            }
            (true, true) if snapshot.is_late => {
                "the start of the run is missing, and its names were not repeated"
            }
            (true, false) => "records have come: waiting for one that opens a table of frames",
            (false, false) => "waiting for the first record",
            (true, true) => "no record opened a table of frames, a profile or a sampling",
            (false, true) => "the input has no records",
        }
        .into();
    }

    fn fill(
        &mut self,
        snapshot: &Snapshot,
        subject: Subject<'_>,
        controls: &Controls,
        program: &Program,
    ) -> Result<()> {
        let (run, boot) = (subject.run, &subject.run.boot);
        self.title = format!(
            "{} on {}{}{}",
            subject.name(),
            boot.core_name(),
            boot.origin,
            at(boot.clock_hz)
        );
        if snapshot.has_several_senders() {
            self.title += &format!(", from {}", run.link);
        }
        if boot.number > 1 {
            self.title += &format!(", boot {}", boot.number);
        }
        self.state = run.state.into();

        let event = controls.event.as_deref();
        let track = subject.track(FrameRange::ALL)?;
        let measure = track.as_ref().and_then(|track| self.choose(track, event));
        let ranked = track.as_ref().zip(measure);
        let mut first = None;
        if let Some((track, measure)) = ranked {
            self.survey(track, measure)?;
            first = match measure {
                Measure::Event(event) => Some(event),
                Measure::Time => track.main_event(),
            }
            .map(|event| track.history.event(event));
        } else if let Some(table) = subject.table {
            first = self.choose_in(table, event);
        }

        let mut opened = None;
        if let Some(number) = controls.frame
            && let Some(track) = subject
                .track(FrameRange::new(number, number))?
                .filter(Track::has_frames)
        {
            let figure = |measure| {
                let value = track.series(measure).percentile(100)?;
                Some(format!(
                    "{} {}",
                    track.name(measure),
                    track.show(measure, value)
                ))
            };
            self.summary = format!(
                "frame {number}: {}",
                track.measures().filter_map(figure).join(", ")
            );
            opened = Some(snapshot::sum(&track)?);
        }

        let mut warnings = run.warnings.clone();
        self.sheet = match (controls.view, opened.as_ref().or(subject.table), ranked) {
            (View::Tree | View::Flat, Some(table), _) => {
                let mut sheet = match controls.view {
                    View::Tree => regions::by_path(table, first.as_ref()),
                    _ => regions::by_name(table, first.as_ref()),
                };
                sheet.caption = match (controls.frame.filter(|_| opened.is_some()), table.frames())
                {
                    (Some(number), _) => format!("frame {number} alone"),
                    (None, Some(frames @ 1..)) => format!("per frame, over {}", grouped(frames)),
                    (None, _) => "in all".into(),
                };
                sheet
            }
            (View::Tree | View::Flat, None, _) => Sheet::empty("no regions have come"),
            (View::Functions, ..) => {
                let (sheet, more) = lists::functions(boot, program);
                warnings.extend(more);
                sheet
            }
            (View::Threads, ..) => lists::threads(snapshot, event)?,
            (View::Slowest, _, Some((track, measure))) => {
                let findings = Findings::of(track, Some(track.name(measure).raw()), SLOWEST)?;
                warnings.extend(findings.caveats());
                lists::slowest(&findings)
            }
            (View::Slowest, ..) => Sheet::empty("no frames have come"),
        };
        if let Some(column) = controls.order().and_then(|name| self.sheet.find(name)) {
            self.sheet.sort(column);
        }
        if controls.view == View::Tree {
            self.sheet.nest(&controls.folded);
        }
        self.caveats.extend(chain!(
            boot.caveats(),
            subject.history.and_then(awaited),
            track.iter().flat_map(Track::caveats),
            subject.table.into_iter().flat_map(Table::caveats),
            track
                .iter()
                .filter_map(|track| track.waits.note(track.history)),
            warnings,
        ));
        Ok(())
    }

    /// The measure to rank frames by. If the table lacks the one that was asked for, says so.
    fn choose(&mut self, track: &Track<'_>, event: Option<&str>) -> Option<Measure> {
        let asked = track.choose(event);
        (self.caveats).extend(asked.as_ref().err().map(ToString::to_string));
        let measure = asked.or_else(|_| track.choose(None)).ok()?;
        let all = Vec::from_iter(track.measures().filter(|one| track.has_values(*one)));
        let names = all.iter().map(|one| track.name(*one).raw().to_owned());
        self.measures = (names.collect(), all.iter().position(|one| *one == measure)?);
        Some(measure)
    }

    /// The event to put first, where there are no frames to rank.
    fn choose_in(&mut self, table: &Table, event: Option<&str>) -> Option<Text> {
        self.summary = "the latest profile: this log has no table of frames to draw".into();
        let names = Vec::from_iter(table.events.keys().map(|name| name.raw().to_owned()));
        let is_asked = |name: &String| event.is_some_and(|event| event.eq_ignore_ascii_case(name));
        let place = names.iter().position(is_asked).unwrap_or(0);
        self.measures = (names, place);
        Some(table.events.get_index(place)?.0.clone())
    }

    fn survey(&mut self, track: &Track<'_>, measure: Measure) -> Result<()> {
        let percentile = |percent| track.series(measure).percentile(percent).unwrap_or(0);
        let median = percentile(50);
        track.for_each_whole(|frame| {
            let value = measure.of(&frame).unwrap_or(0);
            self.bars.push(Bar {
                frame: frame.number,
                value,
                is_slow: frame.is_over_budget || value.saturating_sub(median) > median / 4,
            });
            Ok(())
        })?;
        let (first, last) = track.span.unwrap_or_default();
        let [median, most, worst] = [50, 95, 100].map(|at| track.show(measure, percentile(at)));
        self.summary = format!(
            "frames {first}-{last}, {}: median {median}, 95th {most}, worst {worst}",
            track.name(measure)
        );
        if track.over_budget > 0 {
            self.summary += &format!("; {} over budget", counted(track.over_budget, "frame"));
        }
        let notes = track.series(measure).notes().into_iter();
        (self.caveats).extend(notes.map(|note| format!("{} {note}", track.name(measure))));
        Ok(())
    }
}

/// The caveat on a table that was joined late, while its names are still coming.
fn awaited(history: &History) -> Option<String> {
    let lacks_names =
        history.events.len() < history.width || history.regions.values().any(Region::is_stand_in);
    (history.missed.is_some() && lacks_names)
        .then(|| "waiting for more names to be repeated".into())
}

//! A table of frames. The frames themselves wait in a [`Spool`], so that any number can be read.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::{Context, Result};
use indexmap::IndexMap;
use itertools::chain;
use serde::Serialize;
use tickmark::Marks;
use tickmark::driver::TickRate;
use tickmark::report::MetricKind;

use super::frame::{Amount, Frame};
use super::pace::Pace;
use super::path::Path;
use super::spool::Spool;
use super::table::FOREIGN;
use super::threads::{Thread, Threads};
use super::unit::Unit;
use crate::text::{Text, applicable, counted, sum};

pub const CLOCK_CHANGED: &str = "the core's clock changed: times use the first one";

#[derive(Clone, Copy, Debug, Default)]
pub struct Region {
    pub path: Path,
    /// Its parent's place, or the root's if its record is lost.
    pub parent: usize,
    /// Whether the path is a stand-in, since the record of this region or one above it is lost.
    pub is_orphan: bool,
    /// Whether it only waits, so that neither it nor what it holds is a frame's work.
    pub is_wait: bool,
}

impl Region {
    /// Whether its own record is lost.
    pub fn is_stand_in(&self) -> bool {
        self.is_orphan && self.parent == History::ROOT
    }
}

/// The running totals of a `frame-losses` record.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Losses {
    pub overwritten: u64,
    pub frozen: u64,
    pub bypassed: u64,
    pub dropped_calls: u64,
    /// The whole program's figure. Absent unless the log gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub foreign: Option<u64>,
    /// Whether the link has had to part samples from their frames.
    #[serde(skip)]
    pub was_behind: bool,
}

impl Losses {
    pub fn frames(self) -> u64 {
        sum([self.overwritten, self.frozen, self.bypassed])
    }

    pub fn caveats(self, lost_in_log: u64) -> impl Iterator<Item = String> {
        let frames = |frames: u64, ending: &str| (frames > 0, counted(frames, "frame") + ending);
        let (dropped, foreign) = (self.dropped_calls, self.foreign.unwrap_or(0));
        let calls = counted(dropped, "call") + " dropped: their cost is in the regions around them";
        applicable([
            frames(self.overwritten, " overwritten: the ring was full"),
            frames(self.frozen, " not kept: the ring was frozen"),
            frames(self.bypassed, " not kept: not ended through the history"),
            frames(lost_in_log, " lost in the log"),
            (dropped > 0, calls),
            (foreign > 0, counted(foreign, "call") + FOREIGN),
        ])
    }
}

#[derive(Clone, Debug, Default)]
pub struct History {
    pub label: Text,
    pub thread: Option<Thread>,
    /// With the thread, whose ids its regions have.
    pub tree: u64,
    pub tick_rate: Option<TickRate>,
    /// The core's clock when the table was opened, and whether a frame came under another.
    pub clock_hz: Option<u64>,
    pub has_clock_changed: bool,
    /// The events' names by their indices, and how many the frames have.
    pub events: BTreeMap<usize, Text>,
    pub width: usize,
    pub cycles: Option<usize>,
    /// How to show the events that have a ratio.
    pub metrics: BTreeMap<usize, (MetricKind, Text)>,
    /// The events that are time.
    pub times: BTreeSet<usize>,
    /// For each event, the bits of the marks that it has in every frame that counted it.
    pub usual_marks: BTreeMap<usize, u16>,
    /// The regions by their ids. The root is first, but a parent may come after its children.
    pub regions: IndexMap<u64, Region>,
    pub losses: Losses,
    /// The frames that arrived, those of them that came in sums, and those that did not arrive.
    pub frames: u64,
    pub summed: u64,
    pub lost_in_log: u64,
    /// Present if it opened before the first record that was read: the frames that had gone by
    /// when its names came again.
    pub missed: Option<u64>,
    /// Whether its thread may sit frames out.
    pub may_skip: bool,
    pub pace: Pace,
    /// `None` for a command that only adds frames up.
    pub spool: Option<Rc<Spool<Frame>>>,
}

impl History {
    /// The place of the region that stands for the whole frame.
    pub const ROOT: usize = 0;

    /// Counts a frame, or a sum, as having arrived.
    pub fn count(&mut self, frame: &Frame) {
        self.frames += frame.count();
        self.summed += frame.several.map_or(0, |several| several.frames);
    }

    pub fn event(&self, index: usize) -> Text {
        let lost = || format!("(lost event {index})").into();
        self.events.get(&index).cloned().unwrap_or_else(lost)
    }

    pub fn unit(&self, event: usize) -> Unit {
        match self.times.contains(&event) {
            true => Unit::Nanoseconds,
            false => Unit::Events,
        }
    }

    /// The bits of an amount's marks that set it apart from the event's others. Preemption always
    /// does, since it differs from one frame to the next.
    pub fn unusual_marks(&self, event: usize, amount: Amount) -> u16 {
        let usual = self.usual_marks.get(&event).unwrap_or(&0);
        amount.marks & (!usual | Marks::PREEMPTED.bits())
    }

    /// The events that stand for how long things took, the best first.
    pub fn durations(&self) -> impl Iterator<Item = usize> {
        self.cycles.into_iter().chain(self.times.iter().copied())
    }

    /// The name of a region's self cost, such as `update/physics`.
    pub fn region_name(&self, place: usize) -> Text {
        let names = self.regions[place].path.names();
        match place {
            Self::ROOT => "(no region)".into(),
            _ => Vec::from_iter(names.iter().map(|name| name.raw()))
                .join("/")
                .into(),
        }
    }

    /// The label and any thread, such as `"mix" audio (thread 2)`.
    pub fn name(&self, threads: &Threads) -> String {
        let thread = self
            .thread
            .map(|thread| format!(" {}", threads.title(thread)));
        format!("\"{}\"{}", self.label, thread.unwrap_or_default())
    }

    /// This place, its parent's, and so on up to the root's, which it leaves out.
    pub fn lineage(&self, place: usize) -> impl Iterator<Item = usize> {
        let places = std::iter::successors(Some(place), |place| Some(self.regions[*place].parent));
        places.take_while(|place| *place != Self::ROOT)
    }

    pub fn seconds_per_tick(&self) -> Option<f64> {
        Some(match self.tick_rate? {
            TickRate::Cycles(cycles) => f64::from(cycles) / self.hz()?,
            TickRate::Hertz(hz) => 1.0 / hz as f64,
        })
    }

    pub fn cycles_per_tick(&self) -> Option<f64> {
        Some(match self.tick_rate? {
            TickRate::Cycles(cycles) => cycles.into(),
            TickRate::Hertz(hz) => self.hz().filter(|_| !self.has_clock_changed)? / hz as f64,
        })
    }

    pub fn hz(&self) -> Option<f64> {
        self.clock_hz.filter(|hz| *hz > 0).map(|hz| hz as f64)
    }

    /// Visits the whole frames and the sums, in the order of their numbers.
    pub fn for_each(&self, mut visit: impl FnMut(Frame) -> Result<()>) -> Result<()> {
        let spool = self.spool.as_ref().context("the frames were not kept")?;
        spool.iter().try_for_each(|frame| visit(frame?))
    }

    pub fn caveats(&self) -> Vec<String> {
        let clock = self.has_clock_changed.then(|| CLOCK_CHANGED.into());
        chain!(
            self.losses.caveats(self.lost_in_log),
            clock,
            self.pace.caveat()
        )
        .collect()
    }
}

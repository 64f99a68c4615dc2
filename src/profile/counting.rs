//! The profiler's use of its monitor: selecting each group of events, and judging its counts.

use super::history::Stopwatch;
use super::path::Flags;
use super::schedule::{Group, Schedule};
use crate::driver::{
    BASE, Caveats, Handler, LAP, Launch, Selection, Stretch, Watch, Words, WordsOf,
};
use crate::event::HighHalves;
use crate::sync::Word;
use crate::{Counter, CounterId, Counters, Error, Event, Pmu};

/// A claim is its core's number times this, plus a number of its profiler's.
pub(super) const CLAIMS: usize = 128;

/// A monitor, and the groups of events that take turns on it.
///
/// It works counter by counter, so that a sampler's counter and interrupt stay as they are.
#[repr(C)]
pub(super) struct Counting<P: Pmu, const GROUPS: usize> {
    pub(super) pmu: P,
    /// The group that has the counters.
    pub(super) turn: usize,
    /// The counters that run for it: its own and, on a core that loses overflow flags, the cycle
    /// counter to bound them.
    running: Counters,
    /// Whether they are known to have its events.
    pub(super) is_selected: bool,
    /// The monitor's caveats once they were selected.
    pub(super) caveats: Caveats,
    launch: Launch<P::Core>,
    watch: Watch<P::Core>,
    /// Why the frame's rows lack what came earlier in it, if they do.
    pub(super) lacking: Flags,
    /// The word that tells whose the counters are, and what it holds while they are this profiler's.
    pub(super) claim: Option<(&'static Word, usize)>,
    /// Present once a history has begun.
    pub(super) stopwatch: Option<Stopwatch<P>>,
    pub(super) schedule: Schedule<P::Core, GROUPS>,
}

impl<P: Pmu, const GROUPS: usize> Counting<P, GROUPS> {
    #[inline(always)]
    pub(super) fn new(pmu: P) -> Self {
        Self {
            turn: 0,
            running: Counters::empty(),
            is_selected: false,
            caveats: pmu.caveats(),
            launch: Launch::NONE,
            watch: Watch::IDLE,
            lacking: Flags::empty(),
            claim: None,
            stopwatch: None,
            schedule: Schedule::EMPTY,
            pmu,
        }
    }

    #[inline(always)]
    pub(super) fn group(&self) -> Option<&Group<P::Core>> {
        self.schedule.groups().get(self.turn)
    }

    /// The counters that run for a group.
    pub(super) fn running_for(&self, group: &Group<P::Core>) -> Counters {
        group.selection.running() & self.schedule.counters
    }

    /// The counters' values at the last look.
    #[inline(always)]
    pub(super) fn values(&self) -> &WordsOf<P> {
        self.watch.values()
    }

    /// Stops or starts the timing of the frame, if a history wants that.
    #[inline(always)]
    pub(super) fn time(&mut self, runs: bool) {
        if let Some(stopwatch) = &mut self.stopwatch {
            stopwatch.switch(&self.pmu, runs);
        }
    }

    /// Gives the counters to the group whose turn it is.
    #[inline(never)]
    pub(super) fn select(&mut self) -> Result<(), Error> {
        self.is_selected = false;
        let group = self.group().ok_or(Error::OutOfOrder)?;
        self.running = self.running_for(group);
        let interrupting = self.pmu.interrupting();
        // A sampler reloads its counter, which would pass for events.
        Error::Disturbed.unless(!self.running.intersects(interrupting))?;
        match self.select_each() {
            // Other code has left a mode filter or a control that all the counters share.
            Err(Error::Disturbed | Error::MixedModes)
                if interrupting.is_empty() && self.schedule.counters == self.pmu.counters() =>
            {
                self.pmu.select(&Selection::EMPTY)?;
                self.select_each()?;
            }
            outcome => outcome?,
        }
        self.is_selected = true;
        Ok(())
    }

    fn select_each(&mut self) -> Result<(), Error> {
        let group = (self.schedule.groups().get(self.turn)).ok_or(Error::OutOfOrder)?;
        let used = group.selection.counters();
        if self.running != used {
            self.pmu.counter(CounterId::CYCLES)?.select(Event::CYCLES)?;
        }
        for (event, counter) in self.schedule.events.as_slice().iter().zip(group.counters) {
            if let Some(id) = counter {
                self.pmu.counter(id)?.select(*event)?;
            }
        }
        self.pmu.resume()?;
        self.launch.words = self.pmu.prepare(&group.selection)?;
        (self.launch).allow_for(self.pmu.caveats(), &group.selection, self.running);
        self.launch.check(&mut self.pmu)
    }

    /// Fails with [`Error::Disturbed`] unless the counters are as they were selected.
    #[inline(always)]
    pub(super) fn check(&mut self) -> Result<(), Error> {
        Error::Disturbed.unless(self.pmu.caveats() == self.caveats)?;
        self.launch.check(&mut self.pmu)
    }

    /// Sets the counters to `values`, from which they count on.
    #[inline(always)]
    pub(super) fn load(&mut self, values: WordsOf<P>) -> Result<(), Error> {
        let outcome = self.watch.load(&mut self.pmu, self.running, values);
        self.is_selected &= outcome.is_ok();
        if let Some((word, own)) = self.claim {
            word.set(own);
        }
        outcome
    }

    /// Whether another profiler has loaded these counters since. They cannot show that, since both load
    /// the same values.
    #[inline(always)]
    pub(super) fn has_rival(&self) -> bool {
        (self.claim).is_some_and(|(word, own)| (1..CLAIMS).contains(&(word.get() ^ own)))
    }

    /// Reads the counters, and judges the counting since they were loaded.
    #[inline(always)]
    pub(super) fn look(&mut self) -> Result<Flags, Error> {
        if !self.is_selected {
            return Ok(Flags::UNSELECTED);
        }
        if self.pmu.caveats() != self.caveats {
            return Ok(Flags::DISTURBED);
        }
        let (launch, values) = (&self.launch, *self.watch.values());
        let stretch = self.watch.advance(
            &mut self.pmu,
            #[inline(always)]
            |pmu| launch.read(pmu, Counters::empty(), values),
        );
        match stretch {
            Ok(stretch) if self.watch.is_plain(&stretch, launch.plain_limit) => Ok(Flags::COUNTED),
            Ok(stretch) => Ok(self.judge(&stretch)),
            Err(Error::Disturbed) => Ok(Flags::DISTURBED),
            Err(error) => Err(error),
        }
    }

    #[inline(never)]
    fn judge(&self, stretch: &Stretch<P::Core>) -> Flags {
        let Some(Group { selection, .. }) = self.group() else {
            return Flags::UNSELECTED;
        };
        let evidence = self.watch.evidence::<P>(stretch, Handler::Absent);
        let high = HighHalves::of(&stretch.before, self.values());
        let found = evidence.judge_with(high.as_ref(), &selection.choices, self.caveats);
        // A sum has 32 bits, and began when the counters were at their base.
        let since_base = |id| u64::from(evidence.before.of(id).wrapping_sub(BASE));
        let overflowed = (selection.counters() - self.caveats.wide_on::<P::Core>())
            .filter(|id| since_base(id) + u64::from(evidence.steps(id)) >= LAP);
        match found.disturbed {
            true => Flags::DISTURBED,
            false => Flags::COUNTED | Flags::all_wrapped(found.wrapped | overflowed),
        }
    }

    /// Whether a counter of 32 bits is half a lap from its base, so that the sums had better be folded.
    pub(super) fn is_far_from_base(&self) -> bool {
        let is_far = |id| self.values().of(id).wrapping_sub(BASE) >= 1 << 31;
        let narrow = self.running - self.caveats.wide_on::<P::Core>();
        narrow.ids().any(is_far)
    }
}

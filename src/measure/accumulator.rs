//! Widens a monitor's counters to 64 bits.

use core::mem;

use super::sums::Sums;
use crate::driver::{BASE, Handler, Launch, Overflow, Selection, Watch, Words};
use crate::event::{AnyEvent, Coverage, Extra, Facts, HighHalves, Support, Width};
use crate::{Core, Count, Counter, CounterId, Counters, Error, Interrupts, Pmu};

/// Where flags get lost, the cycle counter interrupts this often: no event wraps in that time.
const GUARD_CYCLES: u32 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Unprepared,
    /// The words are ready for a launch.
    Prepared,
    /// A span runs, as it was launched.
    Launched,
    /// A span runs on counters that were selected already, or that may interrupt.
    Adopted,
}

/// Follows the counters of one selection, and adds up their steps.
///
/// Sums grow by wrapping subtraction, which is right whatever the flags do as long as polls come
/// often enough. Flags and clocks only serve to notice that they did not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(super) struct Accumulator<C: Core> {
    phase: Phase,
    /// The phase after a span that needed no judging.
    resting: Phase,
    handler: Handler,
    launch: Launch<C>,
    watch: Watch<C>,
    pub(super) sums: Sums,
    selection: Selection<C>,
    /// The counters that had their interrupt enabled as the span was adopted.
    interrupting: Counters,
    /// What the monitor told at the last look, and as the running span began.
    support: Extra<C>,
    earlier: Extra<C>,
}

impl<C: Core> Accumulator<C> {
    pub(super) const fn new(selection: Selection<C>) -> Self {
        Self {
            phase: Phase::Unprepared,
            resting: Phase::Unprepared,
            handler: Handler::Absent,
            launch: Launch::NONE,
            watch: Watch::IDLE,
            sums: Sums::ZERO,
            selection,
            interrupting: Counters::empty(),
            support: C::Words::NO_EXTRA,
            earlier: C::Words::NO_EXTRA,
        }
    }

    #[inline(always)]
    pub(super) const fn is_running(&self) -> bool {
        self.phase as u8 >= Phase::Launched as u8
    }

    /// The count of an event, from its counter if it had one.
    #[inline(always)]
    pub(super) fn count(&self, event: &AnyEvent, id: Option<CounterId>) -> Count {
        let core = Facts::of_member::<C>(event.member);
        match id.zip(self.support()) {
            Some((id, support)) => self.sums.count_with_support(core, event, id, support),
            None => self.sums.count(core, event, id),
        }
    }

    #[inline(always)]
    pub(super) fn support(&self) -> Option<&Support> {
        C::Words::kept(&self.support)
    }

    /// Forgets the sums. A running span keeps its coverage, which cannot be told apart.
    pub(super) fn clear(&mut self) {
        self.sums.clear();
        self.earlier = C::Words::NO_EXTRA;
        self.cover(Coverage::FULL);
    }

    /// Takes the coverage of the running span.
    #[inline(always)]
    fn cover(&mut self, coverage: Coverage) {
        if let Some((now, earlier)) = self.support().zip(C::Words::kept(&self.earlier)) {
            self.support = C::Words::keep(|| now.after(earlier, coverage));
        }
    }

    /// Asks which events exist. The coverage stays as it was.
    #[inline(always)]
    fn note_events(&mut self, pmu: &impl Pmu<Core = C>) {
        if let Some(now) = self.support() {
            let found = || Support::of(pmu, &self.selection).after(now, Coverage::FULL);
            self.support = C::Words::keep(found);
        }
    }

    #[inline(always)]
    fn note_support<P: Pmu<Core = C>>(&mut self, pmu: &P) {
        // A system knows which events exist only once it has tried to open them.
        if P::READS_BY_CALL {
            self.note_events(pmu);
        }
        self.cover(pmu.coverage());
    }

    /// Prepares for every later span, and not only for the next.
    pub(super) fn prepare_for_good(&mut self, pmu: &impl Pmu<Core = C>) -> Result<(), Error> {
        self.prepare(pmu).map(|()| self.resting = Phase::Prepared)
    }

    #[cold]
    #[inline(never)]
    fn prepare(&mut self, pmu: &impl Pmu<Core = C>) -> Result<(), Error> {
        self.require_running(false)?;
        self.launch.words = pmu.prepare(&self.selection)?;
        self.watch.aim_at(self.selection.running());
        self.phase = Phase::Prepared;
        self.note_caveats(pmu);
        Ok(())
    }

    fn note_caveats(&mut self, pmu: &impl Pmu<Core = C>) {
        self.note_events(pmu);
        let (caveats, selection) = (pmu.caveats(), &self.selection);
        self.sums.note(caveats);
        self.launch
            .allow_for(caveats, selection, selection.running());
    }

    /// Selects the events and begins a span.
    pub(super) fn start(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        if !self.is_prepared(pmu) {
            self.prepare(pmu)?;
        }
        self.start_prepared(pmu)
    }

    #[inline(always)]
    pub(super) fn is_prepared(&self, pmu: &impl Pmu<Core = C>) -> bool {
        self.phase == Phase::Prepared && pmu.caveats() == self.sums.caveats
    }

    #[inline(always)]
    pub(super) fn start_prepared<P: Pmu<Core = C>>(&mut self, pmu: &mut P) -> Result<(), Error> {
        self.earlier = self.support;
        self.watch.restart(pmu)?;
        pmu.launch(&self.selection, &mut self.launch.words, Some(BASE))?;
        // Selecting by a system call may mend what an earlier call broke.
        if P::READS_BY_CALL && pmu.caveats() != self.sums.caveats {
            self.note_caveats(pmu);
        }
        self.phase = Phase::Launched;
        Ok(())
    }

    /// Begins a span from whatever the counters hold.
    pub(super) fn attach(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        self.require_running(false)?;
        self.earlier = self.support;
        self.launch.words = pmu.prepare(&self.selection)?;
        self.watch.attach(pmu, self.selection.running())?;
        self.note_caveats(pmu);
        pmu.resume()?;
        self.adopt(pmu);
        Ok(())
    }

    fn adopt(&mut self, pmu: &impl Pmu<Core = C>) {
        (self.phase, self.interrupting) = (Phase::Adopted, pmu.interrupting());
    }

    pub(super) fn stop(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        if self.phase != Phase::Adopted {
            return self.advance_launched(pmu, true);
        }
        self.suspend(pmu)?;
        self.end_adopted(pmu)
    }

    pub(super) fn poll(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        match self.phase {
            Phase::Adopted => self.advance_carefully(pmu, false, self.handler),
            _ => self.advance_launched(pmu, false),
        }
    }

    /// Stops the monitor and adds all that it counted, within a span.
    pub(super) fn suspend(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        self.advance_carefully(pmu, true, self.handler)
    }

    /// Undoes `suspend`, however long ago that was.
    pub(super) fn proceed(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        self.watch.restamp(pmu)?;
        pmu.resume()
    }

    /// Adds what a launched span has counted since the last look, and `ends` it or not.
    fn advance_launched(&mut self, pmu: &mut impl Pmu<Core = C>, ends: bool) -> Result<(), Error> {
        match self.advance_plainly(pmu, ends) {
            Ok(true) => Ok(()),
            other => self.judge(pmu, other.map(drop), ends, Handler::Absent),
        }
    }

    /// Adds what a launched span has counted, if that needs no judging. With any other result, [`judge`](Self::judge) must follow.
    #[inline(always)]
    pub(super) fn advance_plainly(
        &mut self,
        pmu: &mut impl Pmu<Core = C>,
        ends: bool,
    ) -> Result<bool, Error> {
        if self.phase != Phase::Launched {
            return Error::OutOfOrder.unless(!ends).map(|()| true);
        }
        let is_plain = self.watch.quick_look(
            pmu,
            &self.launch,
            ends,
            #[inline(always)]
            |id, steps| self.sums.add(id, steps),
        )?;
        self.note_support(pmu);
        if is_plain && ends {
            self.phase = self.resting;
        }
        Ok(is_plain)
    }

    /// Adds what any span has counted since the last look, and leaves the span open.
    #[inline(never)]
    fn advance_carefully(
        &mut self,
        pmu: &mut impl Pmu<Core = C>,
        stops_monitor: bool,
        handler: Handler,
    ) -> Result<(), Error> {
        self.require_running(true)?;
        let interrupting = match self.phase {
            Phase::Adopted => self.interrupting,
            _ => Counters::empty(),
        };
        let mut confirmed = (self.launch.read(pmu, interrupting, Words::ZERO)).map(drop);
        if stops_monitor {
            confirmed = confirmed.and_then(|()| pmu.stop());
        }
        let outcome = self.judge(pmu, confirmed, false, handler);
        if !self.is_running() {
            self.end_adopted(pmu)?;
        }
        outcome
    }

    /// Adds what was counted, if the counters are `confirmed` to be ours. If they are not, the span
    /// ends whether it was to or not.
    #[cold]
    #[inline(never)]
    pub(super) fn judge(
        &mut self,
        pmu: &mut impl Pmu<Core = C>,
        confirmed: Result<(), Error>,
        ends: bool,
        handler: Handler,
    ) -> Result<(), Error> {
        let subtract = |id, steps| self.sums.subtract(id, steps);
        self.watch.take_back(self.launch.alive, ends, subtract);
        let outcome = confirmed.and_then(|()| {
            let before = *self.watch.values();
            let evidence = self.watch.look(pmu, handler)?;
            self.note_support(pmu);
            match HighHalves::of(&before, self.watch.values()) {
                Some(high) => {
                    (self.sums).absorb_with(&evidence, Some(&high), &self.selection.choices)
                }
                None => self.sums.absorb(&evidence, &self.selection.choices),
            }
        });
        let is_disturbed = matches!(outcome, Err(Error::Disturbed));
        self.sums.disturbed |= is_disturbed;
        if is_disturbed || (ends && outcome.is_ok()) {
            self.phase = Phase::Unprepared;
        }
        outcome
    }

    fn end_adopted(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        self.phase = Phase::Unprepared;
        match mem::replace(&mut self.handler, Handler::Absent) {
            Handler::Absent => Ok(()),
            // Of all that any monitor can do, this is what disables its interrupts.
            _ => pmu.select(&self.selection),
        }
    }

    fn require_running(&self, running: bool) -> Result<(), Error> {
        Error::OutOfOrder.unless(self.is_running() == running)
    }

    pub(super) fn enable_interrupts<P: Interrupts<Core = C>>(
        &mut self,
        pmu: &mut P,
    ) -> Result<(), Error> {
        self.require_running(true)?;
        self.poll(pmu)?;
        let live = self.selection.running();
        if let Err(refusal) = live.ids().try_for_each(|id| pmu.enable_interrupt(id)) {
            // Those before the refused one must not stay enabled.
            live.ids().try_for_each(|id| pmu.disable_interrupt(id)).ok();
            return Err(refusal);
        }
        self.handler = self.handler.max(Handler::Awaited);
        self.adopt(pmu);
        self.rearm(pmu)
    }

    pub(super) fn on_interrupt<P: Interrupts<Core = C>>(
        &mut self,
        pmu: &mut P,
    ) -> Result<bool, Error> {
        pmu.as_handler(|pmu| {
            let ours = self.is_running() && pmu.overflowed()?.intersects(self.selection.running());
            if ours {
                self.advance_carefully(pmu, false, Handler::Running)?;
                if self.handler == Handler::Awaited {
                    self.handler = Handler::Seen;
                }
                self.rearm(pmu)?;
            }
            Ok(ours)
        })
    }

    /// Reliable flags need no rewrite. Otherwise a count has to be rewritten, and the monitor
    /// stands still meanwhile so that nothing is counted between the read and the write.
    fn rearm<P: Interrupts<Core = C>>(&mut self, pmu: &mut P) -> Result<(), Error> {
        if P::OVERFLOW == Overflow::Flag && !self.selection.loses_flags() {
            return Ok(());
        }
        self.suspend(pmu)?;
        let live = self.selection.running();
        if P::OVERFLOW == Overflow::TopBit {
            pmu.clear_overflow(live)?;
        } else {
            let guard =
                P::OVERFLOW.preload(GUARD_CYCLES, self.sums.caveats.step(CounterId::CYCLES))?;
            let value = self.watch.values().of(CounterId::CYCLES).max(guard);
            pmu.counter(CounterId::CYCLES)?.write(value.into())?;
        }
        self.watch.attach(pmu, live)?;
        pmu.resume()
    }
}

//! Widens a monitor's counters to 64 bits.

use core::mem;

use crate::driver::{BASE, Caveats, Handler, LAP, Overflow, Selection, Watch, Words};
use crate::{Core, Count, Counter, CounterId, Counters, Error, Event, Interrupts, Marks, Pmu};

/// Where flags get lost, the cycle counter interrupts this often: no event wraps in that time.
const GUARD_CYCLES: u32 = 1 << 30;

/// A 64-bit sum for each counter of one selection.
///
/// Sums grow by wrapping subtraction, which is right whatever the flags do as long as polls come
/// often enough. Flags and clocks only serve to notice that they did not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Accumulator<C: Core> {
    selection: Selection<C>,
    /// Those of the latest span.
    caveats: Caveats,
    /// Those of every span in the sums.
    all_caveats: Caveats,
    sums: <C::Words as Words>::Wide,
    watch: Watch<C>,
    wrapped: Counters,
    disturbed: bool,
    running: bool,
    handler: Handler,
}

impl<C: Core> Accumulator<C> {
    pub(super) const fn new(selection: Selection<C>) -> Self {
        Self {
            selection,
            caveats: Caveats::NONE,
            all_caveats: Caveats::NONE,
            sums: C::Words::WIDE_ZERO,
            watch: Watch::IDLE,
            wrapped: Counters::empty(),
            disturbed: false,
            running: false,
            handler: Handler::Absent,
        }
    }

    pub(super) const fn is_running(&self) -> bool {
        self.running
    }

    pub(super) const fn caveats(&self) -> Caveats {
        self.caveats
    }

    pub(super) fn clear(&mut self) {
        self.sums = C::Words::WIDE_ZERO;
        (self.wrapped, self.disturbed) = (Counters::empty(), false);
        self.all_caveats = self.caveats;
    }

    pub(super) fn count(&self, event: Event<C>, id: CounterId) -> Count {
        let sum = self.sums.as_ref().get(C::Words::index(id));
        // Programs tell a total that is too low by the mark for a wrap, so it has that one too.
        let too_low = self.wrapped.has(id) || self.disturbed;
        let count = self
            .all_caveats
            .judge_total(event, id, sum.copied().unwrap_or(0), too_low);
        match self.disturbed {
            true => count.marked(Marks::DISTURBED),
            false => count,
        }
    }

    /// Selects the events and begins a span.
    pub(super) fn start<P: Pmu<Core = C>>(&mut self, pmu: &mut P) -> Result<(), Error> {
        self.require_running(false)?;
        pmu.select(&self.selection)?;
        self.watch
            .load(pmu, self.selection.running(), Words::splat(BASE))?;
        self.begin_span(pmu)
    }

    /// Begins a span from whatever the counters hold.
    pub(super) fn attach(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        self.require_running(false)?;
        self.watch.attach(pmu, self.selection.running())?;
        self.begin_span(pmu)
    }

    fn begin_span(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        self.caveats = pmu.caveats();
        self.all_caveats = self.all_caveats.union(self.caveats);
        pmu.resume()?;
        self.watch.adopt_settings(pmu, self.selection.running())?;
        self.running = true;
        Ok(())
    }

    pub(super) fn stop(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        self.require_running(true)?;
        self.suspend(pmu)?;
        self.end_span(pmu)
    }

    fn end_span(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        self.running = false;
        if mem::replace(&mut self.handler, Handler::Absent) != Handler::Absent {
            // Of all that any monitor can do, this is what disables its interrupts.
            pmu.select(&self.selection)?;
        }
        Ok(())
    }

    /// Passes `outcome` on, and ends the span if it says that the counters are no longer ours.
    fn heed(
        &mut self,
        pmu: &mut impl Pmu<Core = C>,
        outcome: Result<(), Error>,
    ) -> Result<(), Error> {
        if outcome == Err(Error::Disturbed) {
            self.disturbed = true;
            self.end_span(pmu)?;
        }
        outcome
    }

    /// Stops the monitor and adds all that it counted, within a span.
    pub(super) fn suspend(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        let outcome = (self.watch.check_settings(pmu))
            .and_then(|()| pmu.stop())
            .and_then(|()| self.take_in(pmu, self.handler));
        self.heed(pmu, outcome)
    }

    /// Undoes `suspend`, however long ago that was.
    pub(super) fn proceed(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        self.watch.restamp(pmu)?;
        pmu.resume()
    }

    fn require_running(&self, running: bool) -> Result<(), Error> {
        if self.running == running {
            Ok(())
        } else {
            Err(Error::OutOfOrder)
        }
    }

    pub(super) fn poll(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        self.poll_as(pmu, self.handler)
    }

    fn poll_as(&mut self, pmu: &mut impl Pmu<Core = C>, handler: Handler) -> Result<(), Error> {
        if !self.running {
            return Ok(());
        }
        let outcome = (self.watch.check_settings(pmu)).and_then(|()| self.take_in(pmu, handler));
        self.heed(pmu, outcome)
    }

    fn take_in(&mut self, pmu: &mut impl Pmu<Core = C>, handler: Handler) -> Result<(), Error> {
        let evidence = self.watch.look(pmu, handler)?;
        let found = evidence.judge(&self.selection, self.caveats);
        if found.disturbed {
            return Err(Error::Disturbed);
        }
        self.wrapped |= found.wrapped;
        for id in evidence.counters.ids() {
            let steps = u64::from(evidence.steps(id)) + u64::from(found.lapped.has(id)) * LAP;
            if let Some(sum) = self.sums.as_mut().get_mut(C::Words::index(id)) {
                *sum = sum.saturating_add(steps * self.caveats.step(id));
            }
        }
        Ok(())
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
        self.watch.adopt_settings(pmu, live)?;
        self.rearm(pmu)
    }

    pub(super) fn on_interrupt<P: Interrupts<Core = C>>(
        &mut self,
        pmu: &mut P,
    ) -> Result<bool, Error> {
        pmu.as_handler(|pmu| {
            let ours = self.running && pmu.overflowed()?.intersects(self.selection.running());
            if ours {
                self.poll_as(pmu, Handler::Running)?;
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
        if P::OVERFLOW == Overflow::Flag && !C::LAYOUT.loses_flags {
            return Ok(());
        }
        self.suspend(pmu)?;
        let live = self.selection.running();
        if P::OVERFLOW == Overflow::TopBit {
            pmu.clear_overflow(live)?;
        } else {
            let guard = P::OVERFLOW.preload(GUARD_CYCLES, self.caveats.step(CounterId::CYCLES))?;
            let value = self.watch.values().of(CounterId::CYCLES).max(guard);
            pmu.counter(CounterId::CYCLES)?.write(value.into())?;
        }
        self.watch.attach(pmu, live)?;
        pmu.resume()
    }
}

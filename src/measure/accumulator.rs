//! Widens a bank's counters to 64 bits.

use core::mem;

use crate::counter::MOST_COUNTERS;
use crate::driver::{Caveats, Overflow, Selection, Stamp, Words};
use crate::{Core, Count, CounterId, Counters, Error, Event, Interrupts, Pmu};

const LAP: u64 = 1 << 32;

/// Where flags get lost, the cycle counter interrupts this often: no event wraps in that time.
const GUARD_CYCLES: u32 = 1 << 30;

/// A counter below this has only just wrapped, so its interrupt may still be on its way.
const JUST_WRAPPED: u32 = 1 << 24;

/// A handler that finds a counter beyond this is so late that it may have missed a lap too.
const LATE_HANDLER: u32 = 1 << 30;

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
    /// The counters at the last poll.
    last: C::Words,
    /// From just before the last poll.
    stamp: Option<Stamp>,
    unsure: Counters,
    running: bool,
    interrupting: bool,
}

impl<C: Core> Accumulator<C> {
    pub(super) const fn new(selection: Selection<C>) -> Self {
        Self {
            selection,
            caveats: Caveats::NONE,
            all_caveats: Caveats::NONE,
            sums: C::Words::WIDE_ZERO,
            last: C::Words::ZERO,
            stamp: None,
            unsure: Counters::empty(),
            running: false,
            interrupting: false,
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
        self.unsure = Counters::empty();
        self.all_caveats = self.caveats;
    }

    pub(super) fn count(&self, event: Event<C>, id: CounterId) -> Count {
        let sum: u64 = self
            .sums
            .as_ref()
            .get(C::Words::index(id))
            .copied()
            .unwrap_or(0);
        self.all_caveats
            .judge_total(event, id, sum, self.unsure.has(id))
    }

    /// Selects the events and begins a span.
    pub(super) fn start(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        self.require_running(false)?;
        pmu.select(&self.selection)?;
        self.attach(pmu)
    }

    /// Begins a span from whatever the counters hold.
    pub(super) fn attach<P: Pmu<Core = C>>(&mut self, pmu: &mut P) -> Result<(), Error> {
        self.require_running(false)?;
        self.stamp = pmu.stamp();
        (self.last, _) = self.snapshot(pmu)?;
        self.caveats = pmu.caveats();
        self.all_caveats = self.all_caveats.union(self.caveats);
        pmu.resume()?;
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
        if mem::take(&mut self.interrupting) {
            // Of all that any monitor can do, this is what disables its interrupts.
            pmu.select(&self.selection)?;
        }
        Ok(())
    }

    /// Ends the span if other code has stopped the bank, as `measure` does, or changed the divider:
    /// what the counters hold is then not ours.
    fn check_undisturbed(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        let live: Counters = self.selection.running();
        let same_step: bool =
            pmu.caveats().step(CounterId::CYCLES) == self.caveats.step(CounterId::CYCLES);
        // A dead monitor may read as stopped whatever is done to it.
        let alive: Counters = live.filter(|id| !self.caveats.is_dead(id));
        if !self.running || (same_step && (alive.is_empty() || pmu.is_running(alive))) {
            return Ok(());
        }
        self.unsure |= live;
        self.end_span(pmu).and(Err(Error::Disturbed))
    }

    /// Stops the bank and takes in all that it counted, within a span.
    pub(super) fn suspend(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        self.check_undisturbed(pmu)?;
        pmu.stop()?;
        self.take_in(pmu, JUST_WRAPPED)
    }

    /// Undoes `suspend`, however long ago that was.
    pub(super) fn proceed(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        self.stamp = pmu.stamp();
        pmu.resume()
    }

    fn require_running(&self, running: bool) -> Result<(), Error> {
        if self.running == running {
            Ok(())
        } else {
            Err(Error::OutOfOrder)
        }
    }

    /// The counters' values and, cleared, the flags of exactly the wraps that came before them.
    fn snapshot<P: Pmu<Core = C>>(&self, pmu: &mut P) -> Result<(C::Words, Counters), Error> {
        let live: Counters = self.selection.running();
        let mut flags: Counters = Counters::empty();
        let mut words: C::Words = pmu.peek(live)?;
        // A new flag may be from after the read, so read again. Each counter can cause one retry.
        for _ in 0..MOST_COUNTERS {
            if P::OVERFLOW != Overflow::Flag {
                break;
            }
            let new: Counters = pmu.overflowed()? & live;
            if new.is_empty() {
                break;
            }
            pmu.clear_overflow(new)?;
            flags |= new;
            words = pmu.peek(live)?;
        }
        Ok((words, flags))
    }

    pub(super) fn poll(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        self.check_undisturbed(pmu)?;
        self.take_in(pmu, JUST_WRAPPED)
    }

    /// With interrupts on, a lap is trusted to be the only one if the counter is below `prompt`.
    fn take_in<P: Pmu<Core = C>>(&mut self, pmu: &mut P, prompt: u32) -> Result<(), Error> {
        if !self.running {
            return Ok(());
        }
        let before: Option<Stamp> = pmu.stamp();
        let (words, flags) = self.snapshot(pmu)?;
        let mut cycles: Option<u64> = pmu
            .stamp()
            .zip(self.stamp)
            .map(|(now, then)| now.cycles_since(then));

        let mut steps: C::Words = Words::ZERO;
        for id in self.selection.running().ids() {
            let (now, then) = (words.of(id), self.last.of(id));
            steps.set(id, now.wrapping_sub(then));
            let mut added: u64 = steps.of(id).into();
            // A flag that the subtraction does not explain is a whole lap, or more.
            if flags.has(id) && now >= then {
                added += LAP;
                if !(self.interrupting && now < prompt) {
                    self.unsure |= Counters::only(id);
                }
            }
            added *= self.caveats.step(id);
            if C::LAYOUT.loses_flags && id.is_cycles() && cycles.is_none() {
                cycles = Some(added);
            }
            if let Some(sum) = self.sums.as_mut().get_mut(C::Words::index(id)) {
                *sum = sum.saturating_add(added);
            }
        }
        // The cycle counter is no clock for itself.
        let exempt: Counters = if before.is_none() {
            Counters::CYCLES
        } else {
            Counters::empty()
        };
        // A top bit interrupts half a lap ahead, so there time says nothing.
        if !(self.interrupting && P::OVERFLOW == Overflow::TopBit) {
            if let Some(cycles) = cycles {
                self.unsure |= self.selection.could_have_wrapped(&steps, cycles) - exempt;
            }
        }
        (self.last, self.stamp) = (words, before);
        Ok(())
    }

    pub(super) fn enable_interrupts<P: Interrupts<Core = C>>(
        &mut self,
        pmu: &mut P,
    ) -> Result<(), Error> {
        self.require_running(true)?;
        self.poll(pmu)?;
        let live: Counters = self.selection.running();
        if let Err(refusal) = live.ids().try_for_each(|id| pmu.enable_interrupt(id)) {
            // Those before the refused one must not stay enabled.
            live.ids().try_for_each(|id| pmu.disable_interrupt(id)).ok();
            return Err(refusal);
        }
        self.interrupting = true;
        self.rearm(pmu)
    }

    pub(super) fn on_interrupt<P: Interrupts<Core = C>>(
        &mut self,
        pmu: &mut P,
    ) -> Result<bool, Error> {
        pmu.as_handler(|pmu| {
            let ours: bool = self.running && pmu.overflowed()?.intersects(self.selection.running());
            if ours {
                self.check_undisturbed(pmu)?;
                self.take_in(pmu, LATE_HANDLER)?;
                self.rearm(pmu)?;
            }
            Ok(ours)
        })
    }

    /// Sound flags need nothing. Otherwise a count has to be rewritten, and the bank stands still
    /// meanwhile so that nothing is counted between the read and the write.
    fn rearm<P: Interrupts<Core = C>>(&mut self, pmu: &mut P) -> Result<(), Error> {
        if P::OVERFLOW == Overflow::Flag && !C::LAYOUT.loses_flags {
            return Ok(());
        }
        self.suspend(pmu)?;
        let live: Counters = self.selection.running();
        if P::OVERFLOW == Overflow::TopBit {
            pmu.clear_overflow(live)?;
        } else {
            let guard: u32 =
                P::OVERFLOW.preload(GUARD_CYCLES, self.caveats.step(CounterId::CYCLES))?;
            let value: u32 = self.last.of(CounterId::CYCLES).max(guard);
            crate::Counter::write(&mut pmu.counter(CounterId::CYCLES)?, value.into())?;
        }
        self.last = pmu.peek(live)?;
        self.proceed(pmu)
    }
}

//! Follows running counters from one look to the next, and gathers the evidence to judge them by.

use core::mem;

use super::{Caveats, Evidence, Handler, Look, Overflow, Selection, Stamp, Words};
use crate::counter::{MOST_COUNTERS, for_each_counter};
use crate::event::{has_high_half, is_plain, plain_limit, widen};
use crate::{Core, Counter, CounterId, Counters, Error, Pmu};

/// What counters start from, so that zeroing one makes it fall. That shows until it has counted
/// this much again, which is more than the cycles of a frame. It is a small part of a lap, because
/// several laps look like one when they end below the starting value.
pub(crate) const BASE: u32 = 1 << 25;

/// Running counters, as they were at the last look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Watch<C: Core> {
    counters: Counters,
    values: C::Words,
    /// The monitor's clock, if it has one, just before the values were read.
    ticks: u64,
    /// Flags that a look cleared before it failed.
    flags: Counters,
    /// The steps that the last quick look saw, and whether they must be taken back.
    quick_steps: C::Words,
    is_in_doubt: bool,
}

/// The counting from one look to the next.
pub(crate) struct Stretch<C: Core> {
    /// The counters as it began.
    pub(crate) before: C::Words,
    flags: Counters,
    began: u64,
    end: Option<Stamp>,
}

/// What it takes to begin a span quickly, and to check it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Launch<C: Core> {
    /// From [`Driver::prepare`](super::Driver::prepare).
    pub(crate) words: C::Words,
    /// The counters whose settings mean something: a dead one's may read as anything.
    pub(crate) alive: Counters,
    pub(crate) plain_limit: u32,
}

impl<C: Core> Launch<C> {
    pub(crate) const NONE: Self = Self {
        words: Words::ZERO,
        alive: Counters::empty(),
        plain_limit: 0,
    };

    /// Notes what the monitor's caveats mean for a selection, of which these counters run.
    pub(crate) fn allow_for(
        &mut self,
        caveats: Caveats,
        selection: &Selection<C>,
        running: Counters,
    ) {
        self.alive = running - caveats.dead();
        self.plain_limit = plain_limit(running, &selection.choices, caveats);
    }

    /// Fails with [`Error::Disturbed`] unless the counters run as they were selected, with no interrupt.
    #[inline(never)]
    pub(crate) fn check(&self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        let none = Counters::empty();
        Error::Disturbed.unless(pmu.read_own(
            self.alive,
            &self.words,
            none,
            Look::Check,
            |_, _| (),
        )?)
    }

    /// Updates the counters' `values`, or fails with [`Error::Disturbed`] if they are no longer ours.
    #[inline(always)]
    pub(crate) fn read(
        &self,
        pmu: &mut impl Pmu<Core = C>,
        interrupting: Counters,
        mut values: C::Words,
    ) -> Result<C::Words, Error> {
        let is_ours = pmu.read_own(
            self.alive & C::LAYOUT.counters,
            &self.words,
            interrupting,
            Look::Poll,
            #[inline(always)]
            |id, value| values.set_wide(id, value),
        )?;
        Error::Disturbed.unless(is_ours).map(|()| values)
    }
}

impl<C: Core> Watch<C> {
    pub(crate) const IDLE: Self = Self {
        counters: Counters::empty(),
        values: Words::ZERO,
        ticks: 0,
        flags: Counters::empty(),
        quick_steps: Words::ZERO,
        is_in_doubt: false,
    };

    /// The counters' values at the last look.
    pub(crate) const fn values(&self) -> &C::Words {
        &self.values
    }

    /// Names the counters for the next [`restart`](Self::restart).
    pub(crate) fn aim_at(&mut self, counters: Counters) {
        (self.counters, self.flags) = (counters, Counters::empty());
    }

    /// Follows the counters from [`BASE`], which they are about to be given.
    #[inline(always)]
    pub(crate) fn restart(&mut self, pmu: &impl Pmu<Core = C>) -> Result<(), Error> {
        for_each_counter!(id in C::LAYOUT.counters => self.values.set(id, BASE));
        self.restamp(pmu)
    }

    /// A quick look, which gives `add` each counter's steps as it goes, and returns whether they
    /// [need no judging](is_plain). With any other result, [`take_back`](Self::take_back) must follow.
    #[inline(always)]
    pub(crate) fn quick_look<P: Pmu<Core = C>>(
        &mut self,
        pmu: &mut P,
        launch: &Launch<C>,
        then_stops: bool,
        mut add: impl FnMut(CounterId, u32),
    ) -> Result<bool, Error> {
        let counters = launch.alive & C::LAYOUT.counters;
        let stamp = if then_stops { None } else { pmu.stamp()? };
        let mut most = 0;
        let is_ours = pmu.read_own(
            counters,
            &launch.words,
            Counters::empty(),
            if then_stops { Look::Stop } else { Look::Poll },
            #[inline(always)]
            |id, whole| {
                let (before, value) = (self.values.of(id), whole as u32);
                let steps = value.wrapping_sub(before);
                most = most.max(steps);
                // A wide counter may have gone further than its low half can show.
                let has_leapt = has_high_half::<C::Words>(id)
                    && whole.wrapping_sub(self.values.wide_of(id)) >> 32 != 0;
                if has_leapt || (value < before && P::OVERFLOW != Overflow::TopBit) {
                    most = u32::MAX;
                }
                self.quick_steps.set(id, steps);
                add(id, steps);
                if !then_stops && has_high_half::<C::Words>(id) {
                    let whole = self.values.wide_of(id).wrapping_add(steps.into());
                    self.values.set_wide(id, whole);
                } else if !then_stops {
                    self.values.set(id, value);
                }
            },
        )?;
        let outcome = Error::Disturbed.unless(is_ours).and_then(
            #[inline(always)]
            |()| {
                if P::OVERFLOW == Overflow::Flag && pmu.overflowed()?.intersects(counters) {
                    return Ok(false);
                }
                let cycles = match pmu.stamp()? {
                    Some(now) => now.rough_cycles_since_tick(self.ticks),
                    None if counters.has(CounterId::CYCLES) => {
                        Some(self.quick_steps.of(CounterId::CYCLES))
                    }
                    None => Some(most),
                };
                Ok(cycles.is_some_and(|cycles| is_plain(most, cycles, launch.plain_limit)))
            },
        );
        match outcome {
            Ok(true) => self.note_time(stamp),
            _ => self.is_in_doubt = true,
        }
        outcome
    }

    /// Undoes a quick look that was not plain, and gives `subtract` what `add` was given.
    #[inline(always)]
    pub(crate) fn take_back(
        &mut self,
        counters: Counters,
        had_stopped: bool,
        mut subtract: impl FnMut(CounterId, u32),
    ) {
        let counters = if mem::take(&mut self.is_in_doubt) {
            counters
        } else {
            Counters::empty()
        };
        for id in counters.ids() {
            let steps = self.quick_steps.of(id);
            subtract(id, steps);
            if !had_stopped {
                let earlier = self.values.wide_of(id).wrapping_sub(steps.into());
                self.values.set_wide(id, earlier);
            }
        }
    }

    #[inline(always)]
    fn note_time(&mut self, stamp: Option<Stamp>) {
        if let Some(stamp) = stamp {
            self.ticks = stamp.ticks();
        }
    }

    /// Follows these counters from whatever they hold.
    pub(crate) fn attach(
        &mut self,
        pmu: &mut impl Pmu<Core = C>,
        counters: Counters,
    ) -> Result<(), Error> {
        self.counters = counters;
        self.restamp(pmu)?;
        let values = pmu.peek(counters)?;
        self.values = self.with_flags(pmu, values)?;
        self.flags = Counters::empty();
        Ok(())
    }

    /// Gives these counters `values`, and follows them from there.
    #[inline(always)]
    pub(crate) fn load<P: Pmu<Core = C>>(
        &mut self,
        pmu: &mut P,
        counters: Counters,
        values: C::Words,
    ) -> Result<(), Error> {
        (self.counters, self.values, self.flags) = (counters, values, Counters::empty());
        self.restamp(pmu)?;
        let counters = counters & C::LAYOUT.counters;
        for_each_counter!(id in counters => pmu.counter(id)?.write(values.wide_of(id))?);
        match P::OVERFLOW {
            Overflow::Flag => pmu.clear_overflow(counters),
            _ => Ok(()),
        }
    }

    /// Leaves out the time since the last look, through which the counters stood still.
    #[inline(always)]
    pub(crate) fn restamp(&mut self, pmu: &impl Pmu<Core = C>) -> Result<(), Error> {
        pmu.stamp().map(|stamp| self.note_time(stamp))
    }

    /// The evidence since the last look. After a failure, the next look still has all of it.
    pub(crate) fn look<P: Pmu<Core = C>>(
        &mut self,
        pmu: &mut P,
        handler: Handler,
    ) -> Result<Evidence, Error> {
        let counters = self.counters;
        let stretch = self.advance(pmu, |pmu| pmu.peek(counters))?;
        Ok(self.evidence::<P>(&stretch, handler))
    }

    /// Ends the stretch since the last look, at the values that `read` gives.
    #[inline(always)]
    pub(crate) fn advance<P: Pmu<Core = C>>(
        &mut self,
        pmu: &mut P,
        read: impl FnOnce(&mut P) -> Result<C::Words, Error>,
    ) -> Result<Stretch<C>, Error> {
        let stamp = pmu.stamp()?;
        let values = read(pmu)?;
        let after = self.with_flags(pmu, values)?;
        let end = pmu.stamp()?;
        let stretch = Stretch {
            before: mem::replace(&mut self.values, after),
            flags: mem::take(&mut self.flags),
            began: self.ticks,
            end,
        };
        self.note_time(stamp);
        Ok(stretch)
    }

    /// What the stretch that has just ended showed.
    #[inline(always)]
    pub(crate) fn evidence<P: Pmu>(&self, stretch: &Stretch<C>, handler: Handler) -> Evidence {
        Evidence {
            counters: self.counters,
            before: widen(stretch.before.as_ref()),
            after: widen(self.values.as_ref()),
            flags: (P::OVERFLOW == Overflow::Flag).then_some(stretch.flags),
            cycles: stretch.end.map(|end| end.cycles_since_tick(stretch.began)),
            handler,
        }
    }

    /// Whether that stretch [needs no judging](is_plain).
    #[inline(always)]
    pub(crate) fn is_plain(&self, stretch: &Stretch<C>, limit: u32) -> bool {
        let (before, mut most) = (&stretch.before, 0);
        for_each_counter!(id in self.counters & C::LAYOUT.counters => {
            let steps = self.values.wide_of(id).checked_sub(before.wide_of(id));
            most = most.max(steps.and_then(|steps| steps.try_into().ok()).unwrap_or(u32::MAX));
        });
        let cycles = match stretch.end {
            Some(end) => end.rough_cycles_since_tick(stretch.began),
            None if self.counters.has(CounterId::CYCLES) => {
                Some((self.values.of(CounterId::CYCLES)).wrapping_sub(before.of(CounterId::CYCLES)))
            }
            None => Some(most),
        };
        stretch.flags.is_empty() && cycles.is_some_and(|cycles| is_plain(most, cycles, limit))
    }

    /// Takes values that were just read, and returns values for which `flags` has exactly the earlier wraps.
    #[inline(always)]
    fn with_flags<P>(&mut self, pmu: &mut P, mut values: C::Words) -> Result<C::Words, Error>
    where
        P: Pmu<Core = C>,
    {
        if P::OVERFLOW != Overflow::Flag {
            return Ok(values);
        }
        // A new flag may be from after the read, so read again. Each counter can cause one retry.
        for _ in 0..MOST_COUNTERS {
            let new = pmu.overflowed()? & self.counters;
            if new.is_empty() {
                break;
            }
            pmu.clear_overflow(new)?;
            self.flags |= new;
            values = pmu.peek(self.counters)?;
        }
        Ok(values)
    }
}

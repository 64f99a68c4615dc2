//! Follows running counters from one look to the next, and gathers the evidence to judge them by.

use super::{Evidence, Handler, Overflow, Stamp, Words};
use crate::counter::{MOST_COUNTERS, for_each_counter};
use crate::{Core, Counter, Counters, Error, Pmu};

/// What counters start from, so that zeroing one makes it fall. That shows until it has counted
/// this much again, which is more than the cycles of a frame. It is a small part of a lap, because
/// several laps look like one when they end below the starting value.
pub(crate) const BASE: u32 = 1 << 25;

/// Running counters, as they were at the last look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Watch<C: Core> {
    counters: Counters,
    values: C::Words,
    settings: C::Words,
    /// From just before the values were read.
    stamp: Option<Stamp>,
    /// Flags that a look cleared before it failed.
    flags: Counters,
}

impl<C: Core> Watch<C> {
    pub(crate) const IDLE: Self = Self {
        counters: Counters::empty(),
        values: Words::ZERO,
        settings: Words::ZERO,
        stamp: None,
        flags: Counters::empty(),
    };

    /// The counters' values at the last look.
    pub(crate) const fn values(&self) -> &C::Words {
        &self.values
    }

    /// Follows these counters from whatever they hold.
    pub(crate) fn attach(
        &mut self,
        pmu: &mut impl Pmu<Core = C>,
        counters: Counters,
    ) -> Result<(), Error> {
        self.counters = counters;
        self.restamp(pmu)?;
        self.values = self.read(pmu)?;
        self.flags = Counters::empty();
        Ok(())
    }

    /// Gives these counters `values`, and follows them from there.
    pub(crate) fn load<P: Pmu<Core = C>>(
        &mut self,
        pmu: &mut P,
        counters: Counters,
        values: C::Words,
    ) -> Result<(), Error> {
        (self.counters, self.values, self.flags) = (counters, values, Counters::empty());
        self.restamp(pmu)?;
        for id in counters.ids() {
            pmu.counter(id)?.write(values.of(id).into())?;
        }
        if P::OVERFLOW == Overflow::Flag {
            pmu.clear_overflow(counters)?;
        }
        Ok(())
    }

    /// Leaves out the time since the last look, through which the counters stood still.
    pub(crate) fn restamp(&mut self, pmu: &impl Pmu<Core = C>) -> Result<(), Error> {
        self.stamp = pmu.try_stamp()?;
        Ok(())
    }

    /// Takes the present settings of these running counters for ours.
    pub(crate) fn adopt_settings(
        &mut self,
        pmu: &impl Pmu<Core = C>,
        counters: Counters,
    ) -> Result<(), Error> {
        self.counters = counters;
        self.settings = pmu.settings(counters)?;
        Ok(())
    }

    /// Fails with [`Error::Disturbed`] if the settings are no longer ours.
    pub(crate) fn check_settings(&self, pmu: &impl Pmu<Core = C>) -> Result<(), Error> {
        let now = pmu.settings(self.counters)?;
        // A dead counter's registers may read as anything.
        let (alive, mut difference) = (self.counters - pmu.caveats().dead(), 0);
        // This runs within the span, so it is straight-line code.
        for_each_counter!(id in alive & C::LAYOUT.counters => {
            difference |= now.of(id) ^ self.settings.of(id);
        });
        match difference != 0 {
            true => Err(Error::Disturbed),
            false => Ok(()),
        }
    }

    /// The evidence since the last look. After a failure, the next look still has all of it.
    pub(crate) fn look<P: Pmu<Core = C>>(
        &mut self,
        pmu: &mut P,
        handler: Handler,
    ) -> Result<Evidence<C>, Error> {
        let stamp = pmu.try_stamp()?;
        let after = self.read(pmu)?;
        let ends = pmu.try_stamp()?.zip(self.stamp);
        let evidence = Evidence {
            counters: self.counters,
            before: self.values,
            after,
            flags: (P::OVERFLOW == Overflow::Flag).then_some(self.flags),
            cycles: ends.map(|(now, then)| now.cycles_since(then)),
            handler,
        };
        (self.values, self.stamp, self.flags) = (after, stamp, Counters::empty());
        Ok(evidence)
    }

    /// Reads the counters, and moves the flags of exactly the wraps before that into `flags`.
    fn read<P: Pmu<Core = C>>(&mut self, pmu: &mut P) -> Result<C::Words, Error> {
        let mut values = pmu.peek(self.counters)?;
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

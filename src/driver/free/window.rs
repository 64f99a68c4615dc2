//! The windows of `measure` and `start`, on counters that run free.

use core::fmt;

use super::{FreeRunning, Unit, UnitWords, each_from_outermost};
use crate::driver::{BASE, Reading, Selection, Words, for_each_counter};
use crate::{Core, CounterId, Counters, Error};

/// What a [`FreeRunning`] monitor keeps of a window.
#[derive(Clone, Copy)]
pub struct FreeToken<U: Unit> {
    /// A copy, so that a stop need not load it from the monitor again.
    unit: U,
    /// The counts, once it has closed.
    closed: Option<UnitWords<U>>,
    is_disturbed: bool,
}

impl<U: Unit> fmt::Debug for FreeToken<U> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FreeToken").field(&self.closed).finish()
    }
}

impl<C: Core, U: Unit<Core = C>> FreeToken<U> {
    #[inline(always)]
    fn begin(pmu: &mut FreeRunning<U>, selection: &Selection<C>) -> Result<C::Words, Error> {
        let (unit, codes) = (pmu.unit, pmu.codes(selection)?);
        // C needs no such store. Without it, a read after a dropped window would give a kept value.
        pmu.is_stopped = false;
        unit.take_over();
        unit.start(selection.running(), &codes);
        Ok(codes)
    }

    #[inline(always)]
    pub(super) fn open(pmu: &mut FreeRunning<U>, selection: &Selection<C>) -> Result<Self, Error> {
        let unit = pmu.unit;
        Self::begin(pmu, selection)?;
        each_from_outermost(
            selection.running(),
            #[inline(always)]
            |id| unit.zero(id),
        );
        Ok(Self {
            unit,
            closed: None,
            is_disturbed: false,
        })
    }

    /// The cycle counter comes last, so that its window holds the others'.
    #[inline(always)]
    fn read(unit: U, selection: &Selection<C>) -> C::Words {
        let mut values = C::Words::ZERO;
        for_each_counter!(id in selection.running() => values.set_wide(id, unit.read(id)));
        values
    }

    #[inline(always)]
    pub(super) fn close(&mut self, selection: &Selection<C>) {
        self.closed = Some(Self::read(self.unit, selection));
        self.unit.rest(selection.running());
    }

    #[inline(always)]
    pub(super) fn reopen(&mut self, pmu: &FreeRunning<U>, selection: &Selection<C>) {
        if let Some(values) = self.closed.take() {
            self.is_disturbed |= Self::lacks_cycles(pmu, selection);
            let codes = FreeRunning::<U>::codes_of(selection);
            pmu.load(selection.running(), &codes, &values);
        }
    }

    /// Whether other code, such as a debugger, has switched the cycle counter off. No stop of ours does.
    #[inline(always)]
    fn lacks_cycles(pmu: &FreeRunning<U>, selection: &Selection<C>) -> bool {
        let cycles = selection.running() & (Counters::CYCLES - pmu.caveats.dead());
        pmu.unit.enabled(cycles) != cycles
    }

    #[inline(always)]
    pub(super) fn collect(&self, pmu: &FreeRunning<U>, selection: &Selection<C>) -> Reading<C> {
        let mut values = match self.closed {
            Some(values) => values,
            None => Self::read(pmu.unit, selection),
        };
        let mut wrapped = Counters::empty();
        for_each_counter!(id in selection.running() => {
            values.set_wide(id, pmu.trusted(id, values.wide_of(id)));
            if FreeRunning::<U>::is_short(id) {
                let cycles = values.of(CounterId::CYCLES);
                let most = cycles.saturating_mul(selection.most_per_cycle(id).into());
                let lap = 1 << C::LAYOUT.bits_of(id);
                wrapped.set(Counters::only(id), most >= values.of(id).saturating_add(lap));
            }
        });
        let is_disturbed = self.is_disturbed || Self::lacks_cycles(pmu, selection);
        Reading::new(values, wrapped).changed_by(is_disturbed.into())
    }

    /// The counters start from [`BASE`], so that one which other code zeroes ends below that.
    #[inline(always)]
    pub(super) fn enclose<R>(
        pmu: &mut FreeRunning<U>,
        selection: &Selection<C>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, Self), Error> {
        let (codes, running) = (Self::begin(pmu, selection)?, selection.running());
        // The assembly sets all the fixed counters, and all the others or none.
        let written = match FreeRunning::<U>::FIXED.contains(running) {
            true => FreeRunning::<U>::FIXED,
            false => pmu.present(),
        };
        let owed = pmu.borrow(written, BASE);
        let (result, mut counts) = pmu.unit.enclose(running, BASE, work);
        let alive = running - pmu.caveats.dead();
        let mut is_disturbed = !pmu.are_selected(alive, &codes);
        for_each_counter!(id in running => {
            if !FreeRunning::<U>::is_short(id) {
                let mut value = u64::from(counts.of(id));
                if pmu.caveats.wide_on::<C>().has(id) {
                    // It has run on since, so its high half then follows from the whole of it now.
                    let now = pmu.unit.read(id);
                    value = now.wrapping_sub((now as u32).wrapping_sub(value as u32).into());
                }
                is_disturbed |= value < BASE.into() && alive.has(id);
                counts.set_wide(id, value.wrapping_sub(BASE.into()));
            }
        });
        // An outer window cannot see that a short counter was zeroed, but it sees this.
        pmu.unit.rest(written);
        pmu.repay(owed, written);
        let token = Self {
            unit: pmu.unit,
            closed: Some(counts),
            is_disturbed,
        };
        Ok((result, token))
    }
}

//! Saves and restores the Cortex monitor.

use super::Monitor;
use super::access::{Common, Reaches, write_counter};
use super::regs::ENABLE;
use crate::driver::{MOST_COUNTERS, Words, raise_flags};
use crate::{Core, Counters, Error, Pmu};

/// A Cortex monitor as a plain value, from [`Pmu::save`]. `V` holds the counters' values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State<V> {
    /// PMCR's enable and controls.
    settings: u32,
    enabled: Counters,
    /// `None` if saved from user mode, which cannot read them.
    interrupts: Option<Counters>,
    flags: Counters,
    pointer: u32,
    types: [u32; MOST_COUNTERS],
    values: V,
}

impl<V: Words> State<V> {
    /// Stops the monitor, and takes its state.
    pub(super) fn of<C: Core, A: Reaches<C, Values = V>, const TUNABLE: bool>(
        pmu: &mut Monitor<C, A, TUNABLE>,
    ) -> Result<Self, Error> {
        pmu.require_access()?;
        let access = pmu.access;
        let settings = pmu.controls() | access.read(Common::Pmcr) & ENABLE;
        pmu.stop()?;
        let mut state = Self {
            settings,
            enabled: pmu.read_set(Common::Pmcntenset),
            interrupts: (pmu.is_privileged()).then(|| pmu.read_set(Common::Pmintenset)),
            flags: pmu.read_set(Common::Pmovsclr),
            pointer: access.pointer(),
            types: Words::ZERO,
            values: Words::ZERO,
        };
        for id in pmu.counters().ids() {
            if pmu.has_type(id) {
                access.point_at(id);
                state.types.set(id, access.read_type(id));
            }
            state.values.set_wide(id, pmu.value(id));
        }
        Ok(state)
    }

    pub(super) fn put_into<C: Core, A: Reaches<C, Values = V>, const TUNABLE: bool>(
        &self,
        pmu: &mut Monitor<C, A, TUNABLE>,
    ) -> Result<(), Error> {
        pmu.require_access()?;
        let (access, controls) = (pmu.access, self.settings & !ENABLE);
        Error::ConflictingControls.unless(TUNABLE || controls == 0)?;
        match A::IS_64_BIT {
            true => pmu.clear_all(),
            false => raise_flags(pmu, self.flags & pmu.counters())?,
        }
        pmu.controls = controls;
        for id in pmu.counters().ids() {
            write_counter(access, id, self.values.wide_of(id));
            pmu.write_type(id, self.types.of(id).into());
        }
        access.set_flags(self.flags);
        access.set_pointer(self.pointer);
        access.write(Common::Pmcntenclr, !self.enabled.bits());
        pmu.write_set(Common::Pmcntenset, self.enabled);
        if let Some(interrupts) = self.interrupts.filter(|_| pmu.is_privileged()) {
            pmu.write_set(Common::Pmintenset, interrupts);
        }
        pmu.switch(self.settings & ENABLE);
        Ok(())
    }
}

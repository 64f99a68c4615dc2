//! The ARMv7 monitor: its constructors and its own controls.

use core::marker::PhantomData;

use super::regs::{self, DIVIDER, ENABLE, EXPORT, STOP_WHERE_PROHIBITED, USER_ACCESS};
use super::{Armv7Core, Coprocessor, Native, Register};
use crate::arm::regs::{ARMV8_CODE_BITS, WIDE_CODE};
use crate::driver::regs::with_bits;
use crate::driver::{Caveats, ThisCore, count_counters};
use crate::event::IdPattern;
use crate::{CounterId, Counters, Error, Pmu};

/// The monitor of an ARMv7 core `C`, behind coprocessor `B`.
///
/// ```
/// use tickmark::armv7::{self, CortexA7, cortex_a7::*};
/// use tickmark::{Modes, Pmu, mock, plan};
///
/// let cpu = mock::Cpu::<CortexA7>::new();
/// let mut pmu = armv7::Monitor::new(&cpu)?;
///
/// let plan = plan![SW_INCR, L1D_CACHE_REFILL.in_modes(Modes::USER)];
/// let running = pmu.start(&plan)?;
/// running.software_increment(plan.selection().counters())?;
/// assert_eq!(running.read::<0>(), 1);
/// assert_eq!(running.stop().counts()?.get(SW_INCR).exact(), Some(1));
/// # Ok::<(), tickmark::Error>(())
/// ```
#[derive(Debug)]
pub struct Monitor<C, B = Native, const TUNABLE: bool = false> {
    pub(super) cp15: B,
    pub(super) caveats: Caveats,
    /// PMCR's D, X and DP bits.
    pub(super) controls: u32,
    /// As discovered. Only a generic core consults this and the next.
    pub(super) counters: Counters,
    has_filters: bool,
    /// The width of the event field, for a core whose layout promises more than 8 bits.
    pub(super) code_bits: u8,
    /// Whether it was opened for user mode, which the CPSR cannot be trusted to show.
    in_user_mode: bool,
    core: PhantomData<(C, ThisCore)>,
}

impl<C: Armv7Core, B: Coprocessor> Monitor<C, B> {
    /// Checks the core and its number of counters, then probes them and leaves them stopped.
    ///
    /// # Errors
    /// [`Error::Unprivileged`], [`Error::WrongCore`], [`Error::NoCounters`] or
    /// [`Error::TooFewCounters`]. Where a hypervisor hides counters, open the core as the generic
    /// [`Armv7`](super::Armv7), which counts cycles even with no event counter.
    pub fn new(cp15: B) -> Result<Self, Error> {
        if !cp15.is_privileged() {
            return Err(Error::Unprivileged);
        }
        let id = cp15.read(Register::Midr);
        let is_generic = C::IDS.is_empty();
        if !(IdPattern::any_match(C::IDS, id) || is_generic && regs::has_monitor(id)) {
            return Err(Error::WrongCore(id));
        }
        Self::probed(cp15, regs::has_filters(id), false)
    }

    /// As [`new`](Self::new), but takes the core on trust: user mode cannot read its ID.
    ///
    /// # Errors
    /// [`Error::AccessClosed`], [`Error::NoCounters`] or [`Error::TooFewCounters`].
    pub fn user_mode(cp15: B) -> Result<Self, Error> {
        require_user_access(cp15)?;
        Self::probed(cp15, false, true)
    }

    fn probed(cp15: B, has_filters: bool, in_user_mode: bool) -> Result<Self, Error> {
        let found = regs::event_counters(cp15.read(Register::Pmcr));
        let mut monitor = Self {
            cp15,
            caveats: Caveats::NONE,
            controls: 0,
            counters: count_counters::<C>(found)?,
            has_filters,
            code_bits: 8,
            in_user_mode,
            core: PhantomData,
        };
        monitor.caveats = Caveats::probe(&mut monitor)?;
        if C::LAYOUT.code_bits.iter().any(|bits| *bits > 8) && found > 0 {
            point_at(cp15, CounterId::new(0));
            let holds = |code: u16| {
                cp15.write(Register::Pmxevtyper, code.into());
                cp15.read(Register::Pmxevtyper) as u16 == code
            };
            // Ten bits have no code that must read back. At worst, long codes are refused.
            if holds(WIDE_CODE) {
                monitor.code_bits = 16;
            } else if holds(1 << (ARMV8_CODE_BITS - 1)) {
                monitor.code_bits = ARMV8_CODE_BITS;
            }
        }
        Ok(monitor)
    }

    /// Unlocks the divider and export, at the cost of a load in each start.
    pub fn tunable(self) -> Monitor<C, B, true> {
        Monitor {
            cp15: self.cp15,
            caveats: self.caveats,
            controls: 0,
            counters: self.counters,
            has_filters: self.has_filters,
            code_bits: self.code_bits,
            in_user_mode: self.in_user_mode,
            core: PhantomData,
        }
    }
}

impl<C: Armv7Core, B: Coprocessor> Monitor<C, B, true> {
    /// Makes the cycle counter tick once in 64 cycles. Its counts are scaled back to cycles and
    /// marked approximate. Change it between measurements.
    pub fn set_divider(&mut self, divided: bool) {
        self.set_control(DIVIDER, divided);
    }

    /// Exports events to the trace unit.
    pub fn set_export(&mut self, export: bool) {
        self.set_control(EXPORT, export);
    }

    /// Stops the cycle counter wherever the event counters may not count, as in the Secure state.
    pub fn set_stop_where_prohibited(&mut self, stop: bool) {
        self.set_control(STOP_WHERE_PROHIBITED, stop);
    }

    fn set_control(&mut self, bit: u32, set: bool) {
        self.controls = with_bits(self.controls, bit, set);
        let enabled = self.cp15.read(Register::Pmcr) & ENABLE;
        self.cp15.switch(self.controls | enabled);
    }
}

impl<C: Armv7Core, B: Coprocessor, const TUNABLE: bool> Monitor<C, B, TUNABLE> {
    /// Reads event counter `N`: select, `isb`, read. A generic core takes only counter 0, which
    /// reads 0 if a hypervisor hides it.
    #[inline(always)]
    pub fn read<const N: u8>(&self) -> u32 {
        const {
            let exists = C::LAYOUT.guaranteed.has(CounterId::new(N));
            assert!(exists && N < 31, "this core has no such event counter");
        };
        match self.counters().has(CounterId::new(N)) {
            true => read_counter(self.cp15, CounterId::new(N)),
            false => 0,
        }
    }

    /// Reads the cycle counter, in one instruction.
    #[inline(always)]
    pub fn read_cycles(&self) -> u32 {
        self.cp15.read(Register::Pmccntr)
    }

    /// Adds one to those of these counters that run and count the software increment event.
    ///
    /// # Errors
    /// [`Error::NoSuchCounter`], or [`Error::CannotCount`] for the cycle counter.
    #[inline]
    pub fn software_increment(&self, counters: Counters) -> Result<(), Error> {
        self.counters().require_all(counters)?;
        if counters.contains(Counters::CYCLES) {
            return Err(Error::CannotCount(CounterId::CYCLES));
        }
        self.cp15.write(Register::Pmswinc, counters.bits());
        Ok(())
    }

    /// Opens the monitor to user mode, or closes it again.
    ///
    /// # Errors
    /// [`Error::Unprivileged`].
    pub fn set_user_access(&mut self, open: bool) -> Result<(), Error> {
        self.require_privilege()?;
        self.cp15
            .write(Register::Pmuserenr, with_bits(0, USER_ACCESS, open));
        self.cp15.barrier();
        Ok(())
    }

    /// The coprocessor, for the typed registers in [`regs`].
    pub fn coprocessor(&self) -> B {
        self.cp15
    }

    pub(super) fn is_privileged(&self) -> bool {
        !self.in_user_mode && self.cp15.is_privileged()
    }

    /// The test of access for the calls that every window or frame makes.
    #[inline(always)]
    pub(super) fn require_access_if_hosted(&self) -> Result<(), Error> {
        match B::HAS_KERNEL {
            true => self.require_access(),
            false => Ok(()),
        }
    }

    /// A kernel may close the monitor to user mode at any time, and the next access would trap.
    #[inline(always)]
    pub(super) fn require_access(&self) -> Result<(), Error> {
        match self.in_user_mode {
            true => require_user_access(self.cp15),
            false => Ok(()),
        }
    }

    pub(super) fn require_privilege(&self) -> Result<(), Error> {
        self.is_privileged()
            .then_some(())
            .ok_or(Error::Unprivileged)
    }

    #[inline(always)]
    pub(super) fn controls(&self) -> u32 {
        if TUNABLE { self.controls } else { 0 }
    }

    /// A generic core offers no filters, but must still set those that the hardware has.
    #[inline(always)]
    pub(super) fn has_filters(&self) -> bool {
        !C::LAYOUT.modes.is_empty() || (C::IDS.is_empty() && self.has_filters)
    }
}

#[inline(always)]
fn require_user_access(cp15: impl Coprocessor) -> Result<(), Error> {
    Error::AccessClosed.unless(cp15.read(Register::Pmuserenr) & USER_ACCESS != 0)
}

/// Puts a counter behind PMXEVTYPER and PMXEVCNTR.
#[inline(always)]
pub(super) fn point_at(cp15: impl Coprocessor, id: CounterId) {
    cp15.write(Register::Pmselr, id.number().into());
    cp15.barrier();
}

#[inline(always)]
pub(super) fn read_counter(cp15: impl Coprocessor, id: CounterId) -> u32 {
    if id.is_cycles() {
        return cp15.read(Register::Pmccntr);
    }
    point_at(cp15, id);
    cp15.read(Register::Pmxevcntr)
}

#[inline(always)]
pub(super) fn write_event_counter(cp15: impl Coprocessor, id: CounterId, value: u32) {
    point_at(cp15, id);
    cp15.write(Register::Pmxevcntr, value);
}

/// Unless the counter `may_run`, it is disabled for the write.
#[inline(always)]
pub(super) fn write_cycles(cp15: impl Coprocessor, value: u32, may_run: bool) {
    if may_run {
        return cp15.write(Register::Pmccntr, value);
    }
    let enabled = cp15.read(Register::Pmcntenset) & Counters::CYCLES.bits();
    cp15.write(Register::Pmcntenclr, enabled);
    cp15.barrier();
    cp15.write(Register::Pmccntr, value);
    cp15.barrier();
    cp15.write(Register::Pmcntenset, enabled);
}

#[inline(always)]
pub(super) fn write_counter<C: Armv7Core>(cp15: impl Coprocessor, id: CounterId, value: u32) {
    match id.is_cycles() {
        true => write_cycles(cp15, value, C::WRITES_RUNNING_CYCLES),
        false => write_event_counter(cp15, id, value),
    }
}

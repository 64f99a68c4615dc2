//! The ARMv7 monitor: its constructors and its own controls.

use super::regs::{self, PMCR};
use super::{Armv7Core, Coprocessor, Cp15, Native, Register};
use crate::arm::regs::{ARMV8_CODE_BITS, WIDE_CODE};
use crate::cortex::{self, Found};
use crate::driver::Caveats;
use crate::driver::regs::mask;
use crate::event::{Facts, Member};
use crate::{Counters, Error};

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
pub type Monitor<C, B = Native, const TUNABLE: bool = false> = cortex::Monitor<C, Cp15<B>, TUNABLE>;

impl<C: Armv7Core, B: Coprocessor> Monitor<C, B> {
    /// Checks the core and its number of counters, then probes them and leaves them stopped.
    ///
    /// # Errors
    /// [`Error::Unprivileged`], [`Error::WrongCore`], [`Error::NoCounters`] or
    /// [`Error::TooFewCounters`]. Where a hypervisor hides counters, open the core as the generic
    /// [`Armv7`](super::Armv7), which counts cycles even with no event counter.
    #[inline]
    pub fn new(cp15: B) -> Result<Self, Error> {
        Self::new_as(cp15, 0)
    }

    /// Opens a core that has [members](crate::Core::MEMBERS) as the one with this number.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn new_as(cp15: B, member: u8) -> Result<Self, Error> {
        if !cp15.is_privileged() {
            return Err(Error::Unprivileged);
        }
        let id = cp15.read(Register::Midr);
        if !(Member::admits::<C>(member, id)
            && (regs::has_monitor(id) || !Facts::of_member::<C>(member).is_generic))
        {
            return Err(Error::WrongCore(id));
        }
        Self::probed(cp15, member, regs::has_filters(id), false)
    }

    /// Opens the monitor from user mode, which cannot read the ID and so takes the core on trust.
    ///
    /// # Errors
    /// [`Error::AccessClosed`], [`Error::NoCounters`] or [`Error::TooFewCounters`].
    #[inline]
    pub fn user_mode(cp15: B) -> Result<Self, Error> {
        Self::user_mode_as(cp15, 0)
    }

    /// Opens the [member](crate::Core::MEMBERS) with this number from user mode.
    ///
    /// # Errors
    /// As for [`user_mode`](Self::user_mode).
    pub fn user_mode_as(cp15: B, member: u8) -> Result<Self, Error> {
        Self::probed(cp15, member, false, true)
    }

    fn probed(cp15: B, member: u8, has_filters: bool, in_user_mode: bool) -> Result<Self, Error> {
        let layout = &Facts::of_member::<C>(member).layout;
        let found = Found {
            member,
            has_filters: has_filters || !layout.modes.is_empty(),
            ..Found::default()
        };
        let mut monitor = Self::unprobed(Cp15(cp15), found, in_user_mode)?;
        monitor.caveats = Caveats::probe(&mut monitor)?;
        if C::LAYOUT.code_bits.iter().any(|bits| *bits > 8) && monitor.present() != Counters::CYCLES
        {
            // Ten bits have no code that must read back. At worst, long codes are refused.
            if monitor.holds_code(WIDE_CODE) {
                monitor.found.code_bits = 16;
            } else if monitor.holds_code(1 << (ARMV8_CODE_BITS - 1)) {
                monitor.found.code_bits = ARMV8_CODE_BITS;
            }
        }
        Ok(monitor)
    }

    /// Unlocks the divider and export, at the cost of a load in each start.
    pub fn tunable(self) -> Monitor<C, B, true> {
        self.into_tunable()
    }
}

impl<C: Armv7Core, B: Coprocessor> Monitor<C, B, true> {
    /// Makes the cycle counter tick once in 64 cycles. Its counts are scaled back to cycles and
    /// marked approximate. Change it between measurements.
    pub fn set_divider(&mut self, divided: bool) {
        self.set_control(mask!(PMCR::D), divided);
    }

    /// Exports events to the trace unit.
    pub fn set_export(&mut self, export: bool) {
        self.set_control(mask!(PMCR::X), export);
    }

    /// Stops the cycle counter wherever the event counters may not count, as in the Secure state.
    pub fn set_stop_where_prohibited(&mut self, stop: bool) {
        self.set_control(mask!(PMCR::DP), stop);
    }
}

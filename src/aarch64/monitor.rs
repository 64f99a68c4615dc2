//! The AArch64 monitor: its constructors and its own controls.

use tock_registers::interfaces::{ReadWriteable, Readable};

use super::regs::{self, CURRENT_EL, ID_AA64DFR0, MDCR_EL2, PMCR};
use super::{Aarch64Core, Coprocessor, Native, Register, SystemRegisters};
use crate::arm::regs::{ARMV8_CODE_BITS, WIDE_CODE};
use crate::cortex::regs::{LONG_CYCLES, LONG_EVENTS};
use crate::cortex::{self, Found};
use crate::driver::Caveats;
use crate::event::Member;
use crate::{Counters, Error};

/// The monitor of an AArch64 core `C`, behind coprocessor `B`.
///
/// It counts at EL0, EL1 and EL2. [`Modes::KERNEL`](crate::Modes::KERNEL) is every level above EL0.
///
/// ```
/// use tickmark::aarch64::{self, CortexA72, cortex_a72::*};
/// use tickmark::{Pmu, mock, plan};
///
/// let cpu = mock::Cpu::<CortexA72>::new();
/// let mut pmu = aarch64::Monitor::new(&cpu)?;
///
/// let plan = plan![CPU_CYCLES, L1D_CACHE_REFILL];
/// let ((), counts) = pmu.measure(&plan, || cpu.emit(CPU_CYCLES, 10_000_000_000))?;
/// assert_eq!(counts.get(CPU_CYCLES).exact(), Some(10_000_000_000));
/// # Ok::<(), tickmark::Error>(())
/// ```
pub type Monitor<C, B = Native> = cortex::Monitor<C, SystemRegisters<B>>;

impl<C: Aarch64Core, B: Coprocessor> Monitor<C, B> {
    /// At EL1 or above, checks the core, its monitor and its number of counters, then probes them
    /// and leaves them stopped.
    ///
    /// # Errors
    /// [`Error::Unprivileged`] where the target is an application's, [`Error::WrongCore`],
    /// [`Error::NoCounters`] or [`Error::TooFewCounters`]. Where a hypervisor hides counters, open
    /// the core as the generic [`Aarch64`](super::Aarch64), which counts cycles even with no event
    /// counter.
    #[inline]
    pub fn new(cpu: B) -> Result<Self, Error> {
        Self::new_as(cpu, 0)
    }

    /// Opens a core that has [members](crate::Core::MEMBERS) as the one with this number.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn new_as(cpu: B, member: u8) -> Result<Self, Error> {
        use ID_AA64DFR0::PMUVer::Value as Version;

        Error::Unprivileged.unless(cpu.is_privileged())?;
        let id = cpu.read(Register::Midr) as u32;
        Error::WrongCore(id).unless(Member::admits::<C>(member, id))?;
        // Without PMUv3, even a read of PMCR is undefined.
        let version = regs::IdAa64dfr0(cpu).read(ID_AA64DFR0::PMUVer);
        Error::NoCounters.unless((Version::V3 as u64..Version::Other as u64).contains(&version))?;
        let found = Found {
            member,
            id,
            has_long_events: version >= Version::V3p5 as u64,
            code_bits: if version >= Version::V3p1 as u64 {
                16
            } else {
                0
            },
            ..Found::default()
        };
        Self::unprobed(SystemRegisters(cpu), found, false)?.probed()
    }

    /// Opens the monitor from EL0, which cannot read the ID and so takes the core on trust.
    ///
    /// # Errors
    /// [`Error::AccessClosed`], [`Error::NoCounters`] or [`Error::TooFewCounters`].
    #[inline]
    pub fn user_mode(cpu: B) -> Result<Self, Error> {
        Self::user_mode_as(cpu, 0)
    }

    /// Opens the [member](crate::Core::MEMBERS) with this number from user mode.
    ///
    /// # Errors
    /// As for [`user_mode`](Self::user_mode).
    pub fn user_mode_as(cpu: B, member: u8) -> Result<Self, Error> {
        let found = Found {
            member,
            ..Found::default()
        };
        let mut monitor = Self::unprobed(SystemRegisters(cpu), found, true)?;
        // EL0 cannot read the version, but can see which bits stick.
        let is_open = monitor.facts().layout.code_bits[0] > ARMV8_CODE_BITS
            || (Self::MAY_HAVE_LONG_EVENTS && C::MEMBERS.is_empty());
        if is_open && monitor.present().contains(Counters::C0) {
            cpu.switch((LONG_CYCLES | LONG_EVENTS).into());
            monitor.found.has_long_events = regs::Pmcr(cpu).is_set(PMCR::LP);
            if monitor.holds_code(WIDE_CODE) {
                monitor.found.code_bits = 16;
            }
        }
        monitor.probed()
    }

    fn probed(mut self) -> Result<Self, Error> {
        if C::IDS.is_empty() {
            let cpu = self.coprocessor();
            let (first, second) = (cpu.read(Register::Pmceid0), cpu.read(Register::Pmceid1));
            self.found.common_events =
                [first, first >> 32, second, second >> 32].map(|half| half as u32);
        }
        self.caveats = Caveats::probe(&mut self)?;
        Ok(self)
    }

    /// At EL2, before dropping to EL1: gives that level every counter, and traps none of its
    /// accesses. Those controls are unknown after reset.
    ///
    /// # Errors
    /// [`Error::Unprivileged`] at any other level.
    pub fn open_to_el1(&mut self) -> Result<(), Error> {
        let cpu = self.coprocessor();
        let is_at_el2 = self.is_privileged() && regs::CurrentEl(cpu).read(CURRENT_EL::EL) == 2;
        Error::Unprivileged.unless(is_at_el2)?;
        let all = MDCR_EL2::HPMN.val(regs::Pmcr(cpu).read(PMCR::N));
        regs::MdcrEl2(cpu).modify(all + MDCR_EL2::TPM::CLEAR + MDCR_EL2::TPMCR::CLEAR);
        cpu.barrier();
        // Counters that were kept for EL2 did not follow PMCR.E, and were found dead.
        self.caveats = Caveats::probe(self)?;
        Ok(())
    }
}

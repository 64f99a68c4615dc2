//! The AArch64 monitor: its constructors and its own controls.

use core::marker::PhantomData;

use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};

use super::regs::{self, CURRENT_EL, ID_AA64DFR0, MDCR_EL2, PMCR, PMUSERENR};
use super::regs::{LONG_CYCLES, LONG_EVENTS};
use super::{Aarch64Core, Coprocessor, EventCounter, Native, Register};
use crate::arm::regs::{ARMV8_CODE_BITS, WIDE_CODE};
use crate::driver::{Caveats, ThisCore, count_counters};
use crate::event::{IdPattern, has_high_half};
use crate::{CounterId, Counters, Error, Pmu};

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
#[derive(Debug)]
pub struct Monitor<C, B = Native> {
    pub(super) cpu: B,
    pub(super) caveats: Caveats,
    /// As discovered. Only a generic core consults this and the next three.
    pub(super) counters: Counters,
    /// PMCEID0 and PMCEID1.
    pub(super) common_events: [u64; 2],
    pub(super) code_bits: u8,
    /// MIDR, or 0 at EL0, which cannot read it.
    pub(super) id: u32,
    has_long_events: bool,
    in_user_mode: bool,
    core: PhantomData<(C, ThisCore)>,
}

impl<C: Aarch64Core, B: Coprocessor> Monitor<C, B> {
    /// At EL1 or above, checks the core, its monitor and its number of counters, then probes them
    /// and leaves them stopped.
    ///
    /// # Errors
    /// [`Error::Unprivileged`] where the target is an application's, [`Error::WrongCore`],
    /// [`Error::NoCounters`] or [`Error::TooFewCounters`]. Where a hypervisor hides counters, open
    /// the core as the generic [`Aarch64`](super::Aarch64), which counts cycles even with no event
    /// counter.
    pub fn new(cpu: B) -> Result<Self, Error> {
        use ID_AA64DFR0::PMUVer::Value as Version;

        Error::Unprivileged.unless(cpu.is_privileged())?;
        let id = cpu.read(Register::Midr) as u32;
        Error::WrongCore(id).unless(C::IDS.is_empty() || IdPattern::any_match(C::IDS, id))?;
        // Without PMUv3, even a read of PMCR is undefined.
        let version = regs::IdAa64dfr0(cpu).read(ID_AA64DFR0::PMUVer);
        Error::NoCounters.unless((Version::V3 as u64..Version::Other as u64).contains(&version))?;
        let mut monitor = Self::unprobed(cpu, false)?;
        monitor.id = id;
        monitor.has_long_events = version >= Version::V3p5 as u64;
        if version >= Version::V3p1 as u64 {
            monitor.code_bits = 16;
        }
        monitor.probed()
    }

    /// As [`new`](Self::new) for EL0, which has to take the core on trust.
    ///
    /// # Errors
    /// [`Error::AccessClosed`], [`Error::NoCounters`] or [`Error::TooFewCounters`].
    pub fn user_mode(cpu: B) -> Result<Self, Error> {
        require_user_access(cpu)?;
        let mut monitor = Self::unprobed(cpu, true)?;
        // EL0 cannot read the version, but can see which bits stick.
        let is_open = Self::MAY_HAVE_LONG_EVENTS || C::LAYOUT.code_bits[0] > ARMV8_CODE_BITS;
        if is_open && monitor.counters.contains(Counters::C0) {
            cpu.switch(LONG_CYCLES | LONG_EVENTS);
            monitor.has_long_events = regs::Pmcr(cpu).is_set(PMCR::LP);
            let first = regs::Pmevtyper(cpu, EventCounter::C0);
            first.set(WIDE_CODE.into());
            if first.get() as u16 == WIDE_CODE {
                monitor.code_bits = 16;
            }
        }
        monitor.probed()
    }

    const MAY_HAVE_LONG_EVENTS: bool = has_high_half::<C::Words>(CounterId::new(0));

    fn unprobed(cpu: B, in_user_mode: bool) -> Result<Self, Error> {
        let counters = count_counters::<C>(regs::Pmcr(cpu).read(PMCR::N) as u8)?;
        Ok(Self {
            cpu,
            caveats: Caveats::NONE,
            counters,
            common_events: match C::IDS.is_empty() {
                true => [cpu.read(Register::Pmceid0), cpu.read(Register::Pmceid1)],
                false => [0; 2],
            },
            code_bits: ARMV8_CODE_BITS,
            id: 0,
            has_long_events: false,
            in_user_mode,
            core: PhantomData,
        })
    }

    fn probed(mut self) -> Result<Self, Error> {
        self.caveats = Caveats::probe(&mut self)?;
        Ok(self)
    }

    /// Reads event counter `N`, in one instruction. A generic core takes only counter 0, which
    /// reads 0 if a hypervisor hides it.
    #[inline(always)]
    pub fn read<const N: u8>(&self) -> u64 {
        const {
            let exists = C::LAYOUT.guaranteed.has(CounterId::new(N));
            assert!(exists && N < 31, "this core has no such event counter");
        };
        match self.counters().has(CounterId::new(N)) {
            true => self.cpu.read(Register::value_of(CounterId::new(N))),
            false => 0,
        }
    }

    /// Reads the cycle counter, in one instruction.
    #[inline(always)]
    pub fn read_cycles(&self) -> u64 {
        self.cpu.read(Register::Pmccntr)
    }

    /// Adds one to those of these counters that run and count the software increment event.
    ///
    /// # Errors
    /// [`Error::NoSuchCounter`], or [`Error::CannotCount`] for the cycle counter.
    #[inline]
    pub fn software_increment(&self, counters: Counters) -> Result<(), Error> {
        self.counters().require_all(counters)?;
        Error::CannotCount(CounterId::CYCLES).unless(!counters.contains(Counters::CYCLES))?;
        self.write_set(Register::Pmswinc, counters);
        Ok(())
    }

    /// Opens the monitor to EL0, or closes it again.
    ///
    /// # Errors
    /// [`Error::Unprivileged`].
    pub fn set_user_access(&mut self, open: bool) -> Result<(), Error> {
        Error::Unprivileged.unless(self.is_privileged())?;
        regs::Pmuserenr(self.cpu).write(PMUSERENR::EN.val(open.into()));
        self.cpu.barrier();
        Ok(())
    }

    /// At EL2, before dropping to EL1: gives that level every counter, and traps none of its
    /// accesses. Those controls are unknown after reset.
    ///
    /// # Errors
    /// [`Error::Unprivileged`] at any other level.
    pub fn open_to_el1(&mut self) -> Result<(), Error> {
        let is_at_el2 = self.is_privileged() && regs::CurrentEl(self.cpu).read(CURRENT_EL::EL) == 2;
        Error::Unprivileged.unless(is_at_el2)?;
        let all = MDCR_EL2::HPMN.val(regs::Pmcr(self.cpu).read(PMCR::N));
        regs::MdcrEl2(self.cpu).modify(all + MDCR_EL2::TPM::CLEAR + MDCR_EL2::TPMCR::CLEAR);
        self.cpu.barrier();
        // Counters that were kept for EL2 did not follow PMCR.E, and were found dead.
        self.caveats = Caveats::probe(self)?;
        Ok(())
    }

    /// The coprocessor, for the typed registers in [`regs`].
    pub fn coprocessor(&self) -> B {
        self.cpu
    }

    /// False at EL0.
    #[inline(always)]
    pub(super) fn is_privileged(&self) -> bool {
        !self.in_user_mode && self.cpu.is_privileged()
    }

    /// The test of access for the calls that every window or frame makes.
    #[inline(always)]
    pub(super) fn require_access_if_hosted(&self) -> Result<(), Error> {
        match B::HAS_KERNEL {
            true => self.require_access(),
            false => Ok(()),
        }
    }

    /// A kernel may close the monitor to EL0 at any time, and the next access would trap.
    #[inline(always)]
    pub(super) fn require_access(&self) -> Result<(), Error> {
        match self.in_user_mode {
            true => require_user_access(self.cpu),
            false => Ok(()),
        }
    }

    /// The counters that hold 64 bits.
    #[inline(always)]
    pub(super) fn wide(&self) -> Counters {
        match Self::MAY_HAVE_LONG_EVENTS && self.has_long_events {
            true => Counters::all(),
            false => Counters::CYCLES,
        }
    }

    /// PMCR while stopped. Each flag rises where its counter wraps, and not at 32 bits.
    #[inline(always)]
    pub(super) fn stop_word(&self) -> u64 {
        match self.wide().contains(Counters::C0) {
            true => LONG_CYCLES | LONG_EVENTS,
            false => LONG_CYCLES,
        }
    }

    /// Reads a register that has a bit for each counter.
    #[inline(always)]
    pub(super) fn read_set(&self, register: Register) -> Counters {
        Counters::from_bits_retain(self.cpu.read(register) as u32)
    }

    #[inline(always)]
    pub(super) fn write_set(&self, register: Register, counters: Counters) {
        self.cpu.write(register, counters.bits().into());
    }
}

#[inline(always)]
fn require_user_access(cpu: impl Coprocessor) -> Result<(), Error> {
    Error::AccessClosed.unless(regs::Pmuserenr(cpu).is_set(PMUSERENR::EN))
}

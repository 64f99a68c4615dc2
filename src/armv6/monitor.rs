//! The ARM11 monitor: its constructors and its own controls.

use core::marker::PhantomData;

use super::regs::{self, DIVIDER, ENABLE, EXPORT, FLAGS, ZERO_COUNTERS};
use super::{Arm11Core, Coprocessor, Native, Register};
use crate::driver::regs::with_bits;
use crate::driver::{Caveats, ThisCore, Words, for_each_counter};
use crate::event::Member;
use crate::{CounterId, Counters, Error, Feature};

/// The monitor of an ARM11 core `C`, behind coprocessor `B`.
///
/// ```
/// use tickmark::armv6::{self, Arm1176, arm1176::*};
/// use tickmark::{Pmu, mock, plan};
///
/// let cpu = mock::Cpu::<Arm1176>::new();
/// let mut pmu = armv6::Monitor::new(&cpu)?;
///
/// let plan = plan![CPU_CYCLES, DCACHE_MISS];
/// let ((), counts) = pmu.measure(&plan, || cpu.emit(DCACHE_MISS, 7))?;
/// assert_eq!(counts.get(DCACHE_MISS).exact(), Some(7));
/// # Ok::<(), tickmark::Error>(())
/// ```
#[derive(Debug)]
pub struct Monitor<C, B = Native, const TUNABLE: bool = false> {
    pub(super) cp15: B,
    pub(super) caveats: Caveats,
    /// PMCR's divider and export bits.
    pub(super) controls: u32,
    /// Whether it was opened for user mode, which the CPSR cannot be trusted to show.
    in_user_mode: bool,
    pub(super) member: u8,
    core: PhantomData<(C, ThisCore)>,
}

impl<C: Arm11Core, B: Coprocessor> Monitor<C, B> {
    /// Checks the core, then probes the counters and leaves them stopped.
    ///
    /// # Errors
    /// [`Error::Unprivileged`] or [`Error::WrongCore`].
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
        if !Member::admits::<C>(member, id) {
            return Err(Error::WrongCore(id));
        }
        Self::probed(cp15, member, false)
    }

    /// Opens the monitor from user mode, which cannot read the ID and so takes the core on trust.
    ///
    /// # Errors
    /// [`Error::AccessClosed`] on a core that has no user access.
    #[inline]
    pub fn user_mode(cp15: B) -> Result<Self, Error> {
        Self::user_mode_as(cp15, 0)
    }

    /// Opens the [member](crate::Core::MEMBERS) with this number from user mode.
    ///
    /// # Errors
    /// As for [`user_mode`](Self::user_mode).
    pub fn user_mode_as(cp15: B, member: u8) -> Result<Self, Error> {
        if !C::has_user_access(member) {
            return Err(Error::AccessClosed);
        }
        Self::probed(cp15, member, true)
    }

    fn probed(cp15: B, member: u8, in_user_mode: bool) -> Result<Self, Error> {
        let mut monitor = Self {
            cp15,
            caveats: Caveats::NONE,
            controls: 0,
            in_user_mode,
            member,
            core: PhantomData,
        };
        monitor.caveats = Caveats::probe(&mut monitor)?;
        Ok(monitor)
    }

    /// Unlocks the divider and export, at the cost of a load in each start.
    pub fn tunable(self) -> Monitor<C, B, true> {
        Monitor {
            cp15: self.cp15,
            caveats: self.caveats,
            controls: 0,
            in_user_mode: self.in_user_mode,
            member: self.member,
            core: PhantomData,
        }
    }
}

impl<C: Arm11Core, B: Coprocessor> Monitor<C, B, true> {
    /// Makes the cycle counter tick once in 64 cycles. Its counts are scaled back to cycles and
    /// marked approximate. Change it between measurements.
    pub fn set_divider(&mut self, divided: bool) {
        self.set_control(DIVIDER, divided);
    }

    /// Exports events to the trace unit.
    ///
    /// # Errors
    /// [`Error::Lacks`] on the MPCore.
    pub fn set_export(&mut self, export: bool) -> Result<(), Error> {
        if export && !C::HAS_EXPORT {
            return Err(Error::Lacks(Feature::Export));
        }
        self.set_control(EXPORT, export);
        Ok(())
    }

    fn set_control(&mut self, bit: u32, set: bool) {
        self.controls = with_bits(self.controls, bit, set);
        update::<C>(self.cp15, |pmcr| with_bits(pmcr, bit, set));
    }
}

impl<C: Arm11Core, B: Coprocessor, const TUNABLE: bool> Monitor<C, B, TUNABLE> {
    /// Reads event counter `N`, in one instruction.
    #[inline(always)]
    pub fn read<const N: u8>(&self) -> u32 {
        const { assert!(N < 2, "an ARM11 has event counters 0 and 1") };
        self.cp15.read(register_of(CounterId::new(N)))
    }

    /// Reads the cycle counter, in one instruction.
    #[inline(always)]
    pub fn read_cycles(&self) -> u32 {
        self.cp15.read(Register::Ccnt)
    }

    /// The coprocessor, for the typed registers in [`regs`].
    pub fn coprocessor(&self) -> B {
        self.cp15
    }

    pub(super) fn require_privilege(&self) -> Result<(), Error> {
        match self.in_user_mode || !self.cp15.is_privileged() {
            true => Err(Error::Unprivileged),
            false => Ok(()),
        }
    }

    #[inline(always)]
    pub(super) fn controls(&self) -> u32 {
        if TUNABLE { self.controls } else { 0 }
    }
}

#[inline(always)]
pub(super) const fn register_of(id: CounterId) -> Register {
    match id.number() {
        0 => Register::Pmn0,
        1 => Register::Pmn1,
        _ => Register::Ccnt,
    }
}

#[inline(always)]
pub(super) fn read_counters(cp15: impl Coprocessor, counters: Counters) -> [u32; 3] {
    let mut words = [0; 3];
    let counters = counters & (Counters::first(2) | Counters::CYCLES);
    for_each_counter!(id in counters => words.set(id, cp15.read(register_of(id))));
    words
}

pub(super) fn write_counters(cp15: impl Coprocessor, [first, second, cycles]: [u32; 3]) {
    cp15.write(Register::Pmn0, first);
    cp15.write(Register::Pmn1, second);
    cp15.write(Register::Ccnt, cycles);
}

/// Changes PMCR's settings, without clearing a flag or resetting a counter.
#[inline]
pub(super) fn update<C: Arm11Core>(cp15: impl Coprocessor, change: impl FnOnce(u32) -> u32) {
    let settings = regs::settings::<C>(cp15.read(Register::Pmcr));
    cp15.write(Register::Pmcr, change(settings));
}

/// Clears those of `flags` that are set in `pmcr`, a value just read.
#[inline(always)]
pub(super) fn acknowledge<C: Arm11Core>(cp15: impl Coprocessor, pmcr: u32, flags: u32) {
    let word = regs::settings::<C>(pmcr) | (pmcr & flags);
    if word & ENABLE != 0 {
        cp15.write(Register::Pmcr, word);
    } else if word & FLAGS != 0 {
        acknowledge_stopped(cp15, word);
    }
}

/// An asserted interrupt clears only while the monitor runs. So it runs for a moment, from zero
/// lest anything overflow, and gets its values back.
#[cold]
#[inline(never)]
fn acknowledge_stopped(cp15: impl Coprocessor, word: u32) {
    let values = read_counters(cp15, Counters::all());
    cp15.write(Register::Pmcr, word | ZERO_COUNTERS | ENABLE);
    cp15.write(Register::Pmcr, word);
    write_counters(cp15, values);
}

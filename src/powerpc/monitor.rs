//! The PowerPC monitor: its constructor and its own controls.

use core::marker::PhantomData;

use super::pmu::stopped;
use super::regs::{self, FREEZE, OTHERS_INTERRUPT, SKIP_MARKED, SKIP_UNMARKED, TRIGGER};
use super::{Coprocessor, Espresso, Mirrors, Mmcrs, Native, PowerPcCore, Register};
use crate::driver::regs::with_bits;
use crate::driver::{Caveats, ThisCore};
use crate::event::IdPattern;
use crate::{Core, CounterId, Counters, Error, Event};

/// The monitor of a 750-family core `C`, behind the registers `B`.
///
/// It has no overflow flag, so the time base tells whether a counter had the time to wrap.
///
/// ```
/// use tickmark::powerpc::{self, Gekko, gekko::*};
/// use tickmark::{Pmu, mock, plan};
///
/// let cpu = mock::Cpu::<Gekko>::new();
/// let mut pmu = powerpc::Monitor::new(&cpu)?.tunable();
/// pmu.set_threshold(20)?;
///
/// let plan = plan![CPU_CYCLES, SLOW_L1_MISSES];
/// let ((), counts) = pmu.measure(&plan, || cpu.emit(CPU_CYCLES, 486))?;
/// assert_eq!(counts.get(CPU_CYCLES).exact(), Some(486));
/// # Ok::<(), tickmark::Error>(())
/// ```
#[derive(Debug)]
pub struct Monitor<C, B = Native, const TUNABLE: bool = false> {
    pub(super) sprs: B,
    pub(super) caveats: Caveats,
    pub(super) cycles_per_tick: u32,
    pub(super) interrupts_allowed: bool,
    pub(super) shadow: ShadowMmcrs,
    core: PhantomData<(C, ThisCore)>,
}

/// What the driver remembers because the registers cannot hold it. It is never all of MMCR0, since
/// the hardware and handlers change ENINT.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct ShadowMmcrs {
    /// The selectors, which a stop clears, and their mode filter.
    pub(super) selectors: Mmcrs,
    /// MMCR0's tunable bits, which outlast a `select`.
    pub(super) controls: u32,
    /// The counters that may interrupt, of which three share one bit.
    pub(super) interrupting: Counters,
}

/// The time base bit whose rising edges are an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TimeBaseBit {
    /// Once in 2 ticks.
    #[default]
    Bit0,
    /// Once in 512 ticks.
    Bit8,
    /// Once in 8,192 ticks.
    Bit12,
    /// Once in 131,072 ticks.
    Bit16,
}

/// Which code to count, by the MSR's PM bit, with which a system marks a process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MarkFilter {
    /// All code.
    #[default]
    Any,
    /// Only while PM is 1.
    Marked,
    /// Only while PM is 0.
    Unmarked,
}

impl<C: PowerPcCore, B: Coprocessor> Monitor<C, B> {
    /// Checks that the core is a `C` or a successor, then probes the counters and leaves them
    /// stopped. It empties the instruction cache once. User mode has [`Mirrors`] instead.
    ///
    /// # Errors
    /// [`Error::WrongCore`].
    pub fn new(sprs: B) -> Result<Self, Error> {
        let id = sprs.read(Register::Pvr);
        if !IdPattern::any_match(C::IDS, id) && !IdPattern::any_match(C::SUCCESSORS, id) {
            return Err(Error::WrongCore(id));
        }
        let mut cycles_per_tick = C::CYCLES_PER_TICK;
        if IdPattern::any_match(Espresso::IDS, id) {
            cycles_per_tick = cycles_per_tick.max(Espresso::CYCLES_PER_TICK);
        }
        let mut monitor = Self {
            sprs,
            caveats: Caveats::NONE,
            cycles_per_tick,
            interrupts_allowed: false,
            shadow: ShadowMmcrs::default(),
            core: PhantomData,
        };
        // Dolphin's JIT counts only in code that it compiled while an MMCR was not 0. From the stop
        // on, MMCR0 never is, and an empty cache has all code compiled again.
        let stop = stopped(0);
        sprs.close(stop);
        sprs.refetch_code();
        // It also counts a block of code only as that ends, and so misses a window that lies in one.
        let cycles = regs::with_event(
            Mmcrs::default(),
            CounterId::new(0),
            Event::<C>::CYCLES.code(),
        );
        sprs.write(Register::Pmc1, 0);
        sprs.open(cycles, stop);
        sprs.spin(1);
        sprs.close(stop);
        let misses_short_windows = sprs.read(Register::Pmc1) == 0;
        monitor.caveats = Caveats::probe(&mut monitor)?.with_unsure_zeros(misses_short_windows);
        Ok(monitor)
    }

    /// Unlocks the threshold, trigger and other controls, at the cost of a load in each start.
    pub fn tunable(self) -> Monitor<C, B, true> {
        Monitor {
            sprs: self.sprs,
            caveats: self.caveats,
            cycles_per_tick: self.cycles_per_tick,
            interrupts_allowed: self.interrupts_allowed,
            shadow: self.shadow,
            core: PhantomData,
        }
    }
}

impl<C: PowerPcCore, B: Coprocessor> Monitor<C, B, true> {
    /// Sets the latency beyond which `SLOW_L1_MISSES` counts a miss.
    ///
    /// # Errors
    /// [`Error::ValueTooWide`] above 63.
    pub fn set_threshold(&mut self, threshold: u8) -> Result<(), Error> {
        let bits = regs::threshold(threshold).ok_or(Error::ValueTooWide(6))?;
        self.set_control(regs::THRESHOLD, bits);
        Ok(())
    }

    /// Chooses the bit for `TBL_RISING_TRANSITIONS` and the time base interrupt.
    pub fn set_time_base_bit(&mut self, bit: TimeBaseBit) {
        self.set_control(regs::TIME_BASE_BIT, regs::time_base_bit(bit as u32));
    }

    /// Counts only marked, or only unmarked, code.
    pub fn set_mark_filter(&mut self, filter: MarkFilter) {
        let bits = match filter {
            MarkFilter::Any => 0,
            MarkFilter::Marked => SKIP_UNMARKED,
            MarkFilter::Unmarked => SKIP_MARKED,
        };
        self.set_control(SKIP_MARKED | SKIP_UNMARKED, bits);
    }

    /// Makes counters 1 to 3 wait until counter 0 overflows.
    ///
    /// # Errors
    /// [`Error::ConflictingControls`] while the counters freeze on an interrupt.
    pub fn set_trigger(&mut self, trigger: bool) -> Result<(), Error> {
        self.set_unless(TRIGGER, trigger, FREEZE)
    }

    /// Freezes the counters once an interrupt is signalled, until it is enabled again.
    ///
    /// # Errors
    /// [`Error::ConflictingControls`] with the trigger, or an interrupt from counters 1 to 3.
    pub fn set_freeze_on_interrupt(&mut self, freeze: bool) -> Result<(), Error> {
        self.set_unless(FREEZE, freeze, TRIGGER | OTHERS_INTERRUPT)
    }

    fn set_unless(&mut self, bit: u32, set: bool, conflicts: u32) -> Result<(), Error> {
        if set && (self.sprs.read(Register::Mmcr0) | self.controls()) & conflicts != 0 {
            return Err(Error::ConflictingControls);
        }
        self.set_control(bit, with_bits(0, bit, set));
        Ok(())
    }

    fn set_control(&mut self, field: u32, bits: u32) {
        self.shadow.controls = self.shadow.controls & !field | bits;
        update(self.sprs, |mmcr0| mmcr0 & !field | bits);
    }
}

impl<C: PowerPcCore, B: Coprocessor, const TUNABLE: bool> Monitor<C, B, TUNABLE> {
    /// Reads counter `N`, in one instruction. PMC1 is 0.
    #[inline(always)]
    pub fn read<const N: u8>(&self) -> u32 {
        const { assert!(N < 4, "the 750 family has counters 0 to 3") };
        self.sprs.read(regs::counter(CounterId::new(N)))
    }

    /// The time base.
    #[inline]
    pub fn time_base(&self) -> u64 {
        Mirrors::new(self.sprs).time_base()
    }

    /// The address of the last instruction completed before the interrupt.
    #[inline]
    pub fn sampled_address(&self) -> u32 {
        self.sprs.read(Register::Sia)
    }

    /// States the board's core clock over its time base clock, rounded up. With too high a ratio,
    /// long windows are marked as possibly wrapped for nothing; with too low, a wrap goes unseen.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] for 0.
    pub fn set_cycles_per_tick(&mut self, cycles: u32) -> Result<(), Error> {
        if cycles == 0 {
            return Err(Error::OutOfRange);
        }
        self.cycles_per_tick = cycles;
        Ok(())
    }

    /// The registers, for the typed ones in [`regs`].
    pub fn coprocessor(&self) -> B {
        self.sprs
    }

    #[inline(always)]
    pub(super) fn controls(&self) -> u32 {
        if TUNABLE { self.shadow.controls } else { 0 }
    }
}

/// Changes MMCR0, from its value in the hardware.
#[inline]
pub(super) fn update(sprs: impl Coprocessor, change: impl FnOnce(u32) -> u32) {
    let mmcr0 = change(sprs.read(Register::Mmcr0));
    sprs.barrier();
    sprs.write(Register::Mmcr0, mmcr0);
    sprs.barrier();
}

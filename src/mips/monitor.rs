//! The MIPS32 monitor: its constructor and its own controls.

use core::marker::PhantomData;

use super::pairs::may_have_threads;
use super::regs::{self, EVENT, THREAD_FILTER, TRACE_DISABLE};
use super::{Coprocessor, MipsCore, Native, Pair, Register};
use crate::driver::regs::with_bits;
use crate::driver::{Caveats, ThisCore, count_counters};
use crate::event::{Facts, Member};
use crate::{CounterId, Counters, Error, Feature, Pmu};

/// The monitor of a MIPS32 core `C`, behind coprocessor `B`.
///
/// Its counters have no common enable, so they start and stop a few instructions apart. They have
/// no overflow flag either: Count tells whether one had the time to wrap, until Count itself comes
/// round after 2³³ cycles.
///
/// ```
/// use tickmark::mips::{self, Mips74k, mips_74k::*};
/// use tickmark::{Pmu, mock, plan};
///
/// let cpu = mock::Cpu::<Mips74k>::new();
/// let mut pmu = mips::Monitor::new(&cpu)?;
///
/// // One code is two events: 6 is accesses on even counters and misses on odd ones.
/// let plan = plan![ICACHE_ACCESSES, ICACHE_MISSES];
/// let ((), counts) = pmu.measure(&plan, || cpu.emit(ICACHE_MISSES, 3))?;
/// assert_eq!(counts.get(ICACHE_ACCESSES).exact(), Some(0));
/// assert_eq!(counts.get(ICACHE_MISSES).exact(), Some(3));
/// # Ok::<(), tickmark::Error>(())
/// ```
#[derive(Debug)]
pub struct Monitor<C, B = Native, const TUNABLE: bool = false> {
    pub(super) cp0: B,
    pub(super) caveats: Caveats,
    pub(super) found: Discovery,
    pub(super) shadow: ShadowPairs,
    core: PhantomData<(C, ThisCore)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Discovery {
    pub(super) member: u8,
    pub(super) counters: Counters,
    /// The width of the event field.
    pub(super) code_bits: u8,
    /// Whether this VPE's counters are pairs 2 and 3.
    pub(super) upper: bool,
    /// Whether the core is multithreaded, which a generic core's type cannot say.
    has_threads: bool,
}

/// What the driver remembers because the registers cannot hold it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct ShadowPairs {
    pub(super) running: bool,
    /// Each counter's mode bits, which a stop clears.
    pub(super) modes: [u32; 4],
    /// Each counter's value at the stop, since it may count on regardless.
    pub(super) values: [u32; 4],
    /// PerfCtl's thread filter and trace bit, which outlast a `select`.
    pub(super) controls: u32,
}

/// Whose events a multithreaded core counts. Events of the whole core, such as cycles, ignore it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ThreadFilter {
    /// Those of every VPE.
    All,
    /// Those of one VPE. A new monitor counts for the caller's.
    Vpe(u8),
    /// Those of one thread context.
    Tc(u8),
}

impl<C: MipsCore, B: Coprocessor> Monitor<C, B> {
    /// Checks the core and discovers its counters, then probes them and leaves them stopped.
    ///
    /// User mode needs no variant: with Status.CU0 it can read the ID too, and without it nothing.
    ///
    /// # Errors
    /// [`Error::WrongCore`], [`Error::NoCounters`], [`Error::TooFewCounters`] or
    /// [`Error::ErrorLevel`].
    #[inline]
    pub fn new(cp0: B) -> Result<Self, Error> {
        Self::new_as(cp0, 0)
    }

    /// Opens a core that has [members](crate::Core::MEMBERS) as the one with this number.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn new_as(cp0: B, member: u8) -> Result<Self, Error> {
        // The ID comes first: on cores before MIPS32 the other registers give false positives.
        let id = cp0.read(Register::PrId);
        let is_generic = C::IDS.is_empty();
        if !Member::admits::<C>(member, id) || (is_generic && id & regs::COMPANY == 0) {
            return Err(Error::WrongCore(id));
        }
        let mut pairs = count_pairs(cp0);
        let (mut upper, mut controls) = (false, 0);
        let has_threads = C::MULTITHREADED || (is_generic && shows_threads(cp0));
        if has_threads {
            let vpe = regs::current_vpe(cp0.read(Register::TcBind));
            controls = regs::thread_filter(ThreadFilter::Vpe(vpe)).unwrap_or(0);
            let is_shared = || cp0.read(Register::Config7) & regs::COUNTERS_PER_THREAD == 0;
            upper = vpe == 1 && is_shared();
            if upper {
                pairs = pairs.saturating_sub(2);
            } else if is_shared() {
                // The upper two are the other VPE's.
                pairs = pairs.min(2);
            }
        }
        let counters = count_counters::<C>(member, pairs)?;
        if cp0.read(Register::Status) & regs::ERROR_LEVEL != 0 {
            return Err(Error::ErrorLevel);
        }
        let core = Facts::of_member::<C>(member);
        let code_bits = if core.is_generic || core.layout.code_bits[0] > 7 {
            measure_event_field(cp0, if upper { Pair::P2 } else { Pair::P0 })
        } else {
            core.layout.code_bits[0]
        };
        let mut monitor = Self {
            cp0,
            caveats: Caveats::NONE,
            found: Discovery {
                member,
                counters,
                code_bits,
                upper,
                has_threads,
            },
            shadow: ShadowPairs {
                controls,
                ..ShadowPairs::default()
            },
            core: PhantomData,
        };
        monitor.caveats = Caveats::probe(&mut monitor)?;
        Ok(monitor)
    }

    /// Unlocks the thread filter and the trace bit, at the cost of a load in each start.
    pub fn tunable(self) -> Monitor<C, B, true> {
        Monitor {
            cp0: self.cp0,
            caveats: self.caveats,
            found: self.found,
            shadow: self.shadow,
            core: PhantomData,
        }
    }
}

fn count_pairs(cp0: impl Coprocessor) -> u8 {
    if cp0.read(Register::Config1) & regs::HAS_COUNTERS == 0 {
        return 0;
    }
    let followed = |pair: &Pair| -> bool { cp0.read(Register::PerfCtl(*pair)) & regs::MORE != 0 };
    1 + [Pair::P0, Pair::P1, Pair::P2]
        .into_iter()
        .take_while(followed)
        .count() as u8
}

fn shows_threads(cp0: impl Coprocessor) -> bool {
    let leads_on = |register| cp0.read(register) & regs::MORE_CONFIGS != 0;
    leads_on(Register::Config1)
        && leads_on(Register::Config2)
        && cp0.read(Register::Config3) & regs::HAS_THREADS != 0
}

/// Whether a core's plans may hold codes that are wider than its event field.
#[inline(always)]
pub(super) const fn measures_event_field<C: MipsCore>() -> bool {
    C::IDS.is_empty() || C::LAYOUT.code_bits[0] > 7
}

/// How many bits of the event field hold a value.
fn measure_event_field(cp0: impl Coprocessor, pair: Pair) -> u8 {
    cp0.write(Register::PerfCtl(pair), EVENT);
    cp0.barrier();
    (cp0.read(Register::PerfCtl(pair)) & EVENT).count_ones() as u8
}

impl<C: MipsCore, B: Coprocessor> Monitor<C, B, true> {
    /// Counts the events of these threads only.
    ///
    /// # Errors
    /// [`Error::Lacks`] on a core with one thread, or [`Error::ValueTooWide`] for a VPE above 15.
    pub fn set_thread_filter(&mut self, filter: ThreadFilter) -> Result<(), Error> {
        if !self.has_threads() {
            return Err(Error::Lacks(Feature::ThreadFilter));
        }
        let bits = regs::thread_filter(filter).ok_or(Error::ValueTooWide(4))?;
        self.set_control(THREAD_FILTER, bits);
        Ok(())
    }

    /// Keeps the counters out of the trace.
    pub fn set_trace_disable(&mut self, disable: bool) {
        self.set_control(TRACE_DISABLE, with_bits(0, TRACE_DISABLE, disable));
    }

    fn set_control(&mut self, field: u32, bits: u32) {
        self.shadow.controls = self.shadow.controls & !field | bits;
        for id in self.counters().ids() {
            update(self.cp0, self.pair(id), |control| control & !field | bits);
        }
    }
}

impl<C: MipsCore, B: Coprocessor, const TUNABLE: bool> Monitor<C, B, TUNABLE> {
    /// Reads counter `N`, in one instruction; a multithreaded core adds a branch for its VPE. A
    /// generic core is sure only of counter 0.
    ///
    /// This is the live register, which on a 24K may move even when stopped.
    #[inline(always)]
    pub fn read<const N: u8>(&self) -> u32 {
        const {
            let exists = C::LAYOUT.guaranteed.has(CounterId::new(N));
            assert!(exists, "this core has no such counter");
        };
        self.cp0
            .read(Register::PerfCnt(self.pair(CounterId::new(N))))
    }

    /// The coprocessor, for the typed registers in [`regs`].
    pub fn coprocessor(&self) -> B {
        self.cp0
    }

    #[inline(always)]
    fn has_threads(&self) -> bool {
        C::MULTITHREADED || (C::IDS.is_empty() && self.found.has_threads)
    }

    #[inline(always)]
    pub(super) fn controls(&self) -> u32 {
        if TUNABLE || may_have_threads::<C>() {
            self.shadow.controls
        } else {
            0
        }
    }
}

/// Changes a pair's control word, from its value in the hardware.
#[inline]
pub(super) fn update(cp0: impl Coprocessor, pair: Pair, change: impl FnOnce(u32) -> u32) {
    let control = cp0.read(Register::PerfCtl(pair)) & !regs::READ_ONLY;
    cp0.write(Register::PerfCtl(pair), change(control));
    cp0.barrier();
}

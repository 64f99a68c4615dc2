//! The ARM11 driver.

use core::marker::PhantomData;

use super::regs::{self, DIVIDER, ENABLE, EXPORT, FLAGS, ZERO_COUNTERS};
use super::{Arm11Core, Coprocessor, Native, Register};
use crate::counter::for_each_counter;
use crate::driver::regs::with_bits;
use crate::driver::{
    Caveats, CounterHandle, Overflow, PerCounter, Reading, Selection, ThisCore, Words, raise_flags,
};
use crate::event::IdPattern;
use crate::{CounterId, Counters, Error, Feature, Pmu};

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
    pub(super) bus: B,
    caveats: Caveats,
    /// PMCR's divider and export bits.
    controls: u32,
    /// User mode cannot learn this from the CPSR.
    in_user_mode: bool,
    core: PhantomData<(C, ThisCore)>,
}

/// An ARM11 monitor as a plain value, from [`Pmu::save`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    settings: u32,
    flags: Counters,
    words: [u32; 3],
}

impl<C: Arm11Core, B: Coprocessor> Monitor<C, B> {
    /// Checks the core, then probes the counters and leaves them stopped.
    ///
    /// # Errors
    /// [`Error::Unprivileged`] or [`Error::WrongCore`].
    pub fn new(bus: B) -> Result<Self, Error> {
        if !bus.is_privileged() {
            return Err(Error::Unprivileged);
        }
        let id: u32 = bus.read(Register::Midr);
        if !IdPattern::any_match(C::IDS, id) {
            return Err(Error::WrongCore(id));
        }
        Self::probed(bus, false)
    }

    /// As [`new`](Self::new), but takes the core on trust: user mode cannot read its ID.
    ///
    /// # Errors
    /// [`Error::AccessClosed`] on a core that has no user access.
    pub fn user_mode(bus: B) -> Result<Self, Error> {
        if !C::HAS_USER_ACCESS {
            return Err(Error::AccessClosed);
        }
        Self::probed(bus, true)
    }

    fn probed(bus: B, in_user_mode: bool) -> Result<Self, Error> {
        let mut monitor: Self = Self {
            bus,
            caveats: Caveats::NONE,
            controls: 0,
            in_user_mode,
            core: PhantomData,
        };
        monitor.caveats = Caveats::probe(&mut monitor)?;
        Ok(monitor)
    }

    /// Unlocks the divider and export. Each start then loads them, which others need not pay for.
    pub fn tunable(self) -> Monitor<C, B, true> {
        Monitor {
            bus: self.bus,
            caveats: self.caveats,
            controls: 0,
            in_user_mode: self.in_user_mode,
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
        update::<C>(self.bus, |pmcr| with_bits(pmcr, bit, set));
    }
}

impl<C: Arm11Core, B: Coprocessor, const TUNABLE: bool> Monitor<C, B, TUNABLE> {
    /// Reads event counter `N`, in one instruction.
    #[inline(always)]
    pub fn read<const N: u8>(&self) -> u32 {
        const { assert!(N < 2, "an ARM11 has event counters 0 and 1") };
        self.bus.read(register_of(CounterId::new(N)))
    }

    /// Reads the cycle counter, in one instruction.
    #[inline(always)]
    pub fn read_cycles(&self) -> u32 {
        self.bus.read(Register::Ccnt)
    }

    /// The coprocessor, for the typed registers in [`regs`].
    pub fn coprocessor(&self) -> B {
        self.bus
    }

    pub(super) fn require_privilege(&self) -> Result<(), Error> {
        match self.in_user_mode || !self.bus.is_privileged() {
            true => Err(Error::Unprivileged),
            false => Ok(()),
        }
    }

    /// The word that selects, zeroes, clears the flags and starts.
    #[inline(always)]
    fn start_word(&self, selection: &Selection<C>) -> Result<u32, Error> {
        selection.require_bits(|_| 8)?;
        Ok(regs::start_word(selection) | self.controls())
    }

    #[inline(always)]
    fn controls(&self) -> u32 {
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
fn read_counters(bus: impl Coprocessor, counters: Counters) -> [u32; 3] {
    let mut words: [u32; 3] = Words::ZERO;
    let counters: Counters = counters & (Counters::first(2) | Counters::CYCLES);
    for_each_counter!(id in counters => words.set(id, bus.read(register_of(id))));
    words
}

fn write_counters(bus: impl Coprocessor, [first, second, cycles]: [u32; 3]) {
    bus.write(Register::Pmn0, first);
    bus.write(Register::Pmn1, second);
    bus.write(Register::Ccnt, cycles);
}

/// Changes PMCR's settings, without clearing a flag or resetting a counter.
#[inline]
pub(super) fn update<C: Arm11Core>(bus: impl Coprocessor, change: impl FnOnce(u32) -> u32) {
    let settings: u32 = regs::settings::<C>(bus.read(Register::Pmcr));
    bus.write(Register::Pmcr, change(settings));
}

/// Clears those of `flags` that are set in `pmcr`, a value just read.
#[inline(always)]
pub(super) fn acknowledge<C: Arm11Core>(bus: impl Coprocessor, pmcr: u32, flags: u32) {
    let word: u32 = regs::settings::<C>(pmcr) | (pmcr & flags);
    if word & ENABLE != 0 {
        bus.write(Register::Pmcr, word);
    } else if word & FLAGS != 0 {
        acknowledge_stopped(bus, word);
    }
}

/// An asserted interrupt clears only while the monitor runs. So it runs for a moment, from zero
/// lest anything overflow, and gets its values back.
#[cold]
#[inline(never)]
fn acknowledge_stopped(bus: impl Coprocessor, word: u32) {
    let values: [u32; 3] = read_counters(bus, Counters::all());
    bus.write(Register::Pmcr, word | ZERO_COUNTERS | ENABLE);
    bus.write(Register::Pmcr, word);
    write_counters(bus, values);
}

impl<C: Arm11Core, B: Coprocessor, const TUNABLE: bool> Pmu for Monitor<C, B, TUNABLE> {
    type Core = C;
    type Counter<'a>
        = CounterHandle<'a, Self>
    where
        Self: 'a;
    type State = State;
    /// The word that stops, but for the bits in which `enclose` found PMCR changed.
    type Token = u32;

    const OVERFLOW: Overflow = Overflow::Flag;

    #[inline(always)]
    fn counters(&self) -> Counters {
        C::LAYOUT.counters
    }

    #[inline(always)]
    fn caveats(&self) -> Caveats {
        self.caveats.with_divider(self.controls() & DIVIDER != 0)
    }

    #[inline]
    fn counter(&mut self, id: CounterId) -> Result<Self::Counter<'_>, Error> {
        CounterHandle::new(self, id)
    }

    fn select(&mut self, selection: &Selection<C>) -> Result<(), Error> {
        let word = self.start_word(selection)?;
        self.clear_overflow(self.counters())?;
        self.bus.write(Register::Pmcr, word & !ENABLE);
        Ok(())
    }

    #[inline]
    fn resume(&mut self) -> Result<(), Error> {
        update::<C>(self.bus, |pmcr| pmcr | ENABLE);
        Ok(())
    }

    #[inline]
    fn stop(&mut self) -> Result<(), Error> {
        update::<C>(self.bus, |pmcr| pmcr & !ENABLE);
        Ok(())
    }

    #[inline(always)]
    fn peek(&self, counters: Counters) -> Result<[u32; 3], Error> {
        self.counters().require_all(counters)?;
        Ok(read_counters(self.bus, counters))
    }

    #[inline]
    fn overflowed(&self) -> Result<Counters, Error> {
        Ok(regs::flagged(self.bus.read(Register::Pmcr)) & self.counters())
    }

    fn clear_overflow(&mut self, counters: Counters) -> Result<(), Error> {
        self.counters().require_all(counters)?;
        let pmcr: u32 = self.bus.read(Register::Pmcr);
        acknowledge::<C>(self.bus, pmcr, regs::flags_of(counters));
        Ok(())
    }

    fn interrupting(&self) -> Counters {
        let pmcr: u32 = self.bus.read(Register::Pmcr);
        self.counters()
            .filter(|id| pmcr & regs::interrupts_of(Counters::only(id)) != 0)
    }

    fn is_running(&self, _: Counters) -> bool {
        self.bus.read(Register::Pmcr) & ENABLE != 0
    }

    #[inline]
    fn settings(&self, counters: Counters) -> Result<[u32; 3], Error> {
        let (pmcr, mut words) = (self.bus.read(Register::Pmcr), [0; 3]);
        for_each_counter!(id in counters & self.counters() => {
            words.set(id, pmcr & regs::bearing_on(id));
        });
        Ok(words)
    }

    fn is_counting(&self, selection: &Selection<C>) -> bool {
        let ours = regs::start_word(selection) | self.controls();
        let difference = self.bus.read(Register::Pmcr) ^ ours;
        (selection.counters().ids()).all(|id| difference & regs::bearing_on(id) == 0)
    }

    fn save(&mut self) -> Result<State, Error> {
        let settings: u32 = regs::settings::<C>(self.bus.read(Register::Pmcr));
        self.bus.write(Register::Pmcr, settings & !ENABLE);
        Ok(State {
            settings,
            flags: self.overflowed()?,
            words: self.peek(self.counters())?,
        })
    }

    fn restore(&mut self, state: &State) -> Result<(), Error> {
        let controls: u32 = state.settings & (DIVIDER | EXPORT);
        if !TUNABLE && controls != 0 {
            return Err(Error::ConflictingControls);
        }
        self.controls = controls;
        raise_flags(self, state.flags)?;
        write_counters(self.bus, state.words);
        self.bus.write(Register::Pmcr, state.settings);
        Ok(())
    }

    #[inline]
    fn spin(&self, turns: u32) {
        self.bus.spin(turns);
    }

    #[inline(always)]
    fn open(&mut self, selection: &Selection<C>) -> Result<u32, Error> {
        Ok(self.bus.open(self.start_word(selection)?, self.controls()))
    }

    #[inline(always)]
    fn close(&mut self, _: &Selection<C>, stop: &mut u32) {
        self.bus.write(Register::Pmcr, *stop);
    }

    #[inline(always)]
    fn reopen(&mut self, selection: &Selection<C>, stop: &mut u32) {
        let resume: u32 = regs::events(selection) | self.controls() | ENABLE;
        *stop = self.bus.open(resume, *stop);
    }

    #[inline(always)]
    fn collect(&mut self, selection: &Selection<C>, token: &u32) -> Result<Reading<C>, Error> {
        // The flags come last, so that they cover a wrap up to the moment of each read.
        let words = read_counters(self.bus, selection.counters());
        let flags = regs::flagged(self.bus.read(Register::Pmcr));
        Ok(Reading::new(words, flags).changed_by(token ^ self.controls()))
    }

    #[inline(always)]
    fn enclose<R>(
        &mut self,
        selection: &Selection<C>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, u32), Error> {
        let (start, stop) = (self.start_word(selection)?, self.controls());
        let (result, pmcr) = self.bus.enclose_and_read(start, stop, work);
        Ok((result, stop ^ ((pmcr ^ start) & regs::BEARING_ON_ANY)))
    }
}

impl<C: Arm11Core, B: Coprocessor, const TUNABLE: bool> PerCounter for Monitor<C, B, TUNABLE> {
    fn select_one(&mut self, id: CounterId, selection: &Selection<C>) -> Result<(), Error> {
        selection.require_bits(|_| 8)?;
        if let Some(code) = selection.code(id) {
            update::<C>(self.bus, |pmcr| regs::with_event(pmcr, id, code));
        }
        Ok(())
    }

    #[inline]
    fn write_one(&mut self, id: CounterId, value: u32) -> Result<(), Error> {
        self.bus.write(register_of(id), value);
        Ok(())
    }
}

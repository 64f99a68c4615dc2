//! Samples that hold a thread and a stack.

use core::fmt;

use super::id::IN_LOG;
use super::sample_ring::Entry;
use super::sampler::to_address;
use super::{NoAlarm, RegionId, Registers, Sample, Sampler, Slot, Stack};
use crate::sync::Volatile;
use crate::{Alarm, CounterId, Error, Event, Interrupts};

/// What a handler knows of the code that it interrupted, for a [`StackSampler`].
#[derive(Clone, Copy, Debug)]
pub struct Interrupted<'a> {
    registers: Registers<usize>,
    stack: Option<Stack<'a>>,
    region: RegionId<'a>,
    /// `None` to use the region's thread.
    thread: Option<u32>,
    /// Whether the code has 64 bits.
    is_wide: bool,
}

impl<'a> Interrupted<'a> {
    /// Describes interrupted code by its registers, and the stack in which to find its callers.
    #[inline(always)]
    pub fn new<W: TryInto<usize>>(registers: Registers<W>, stack: Stack<'a>) -> Self {
        let Registers { pc, lr, sp, fp } = registers;
        let [pc, lr, sp, fp] = [
            to_address(pc),
            to_address(lr),
            to_address(sp),
            to_address(fp),
        ];
        Self {
            registers: Registers { pc, lr, sp, fp },
            stack: Some(stack),
            region: RegionId::NONE,
            thread: None,
            is_wide: size_of::<W>() > 4,
        }
    }

    /// Describes interrupted code by its address alone.
    #[inline(always)]
    pub fn at(pc: impl TryInto<usize>) -> Self {
        let (pc, lr, sp, fp) = (to_address(pc), 0, 0, 0);
        Self {
            stack: None,
            ..Self::new(Registers { pc, lr, sp, fp }, Stack::NONE)
        }
    }

    /// Sets the region that a profiler has open. If the sample is of another thread than the
    /// profiler's, it has no region, and this one is marked preempted.
    #[must_use]
    #[inline(always)]
    pub const fn in_region(self, region: RegionId<'a>) -> Self {
        Self { region, ..self }
    }

    /// Sets the thread, which is otherwise the region's: 0 for the one that installed the sampler, and
    /// any other number for each other. [`Threads`](super::Threads) must know it by the same number.
    #[must_use]
    #[inline(always)]
    pub const fn on_thread(self, thread: u32) -> Self {
        let thread = Some(thread);
        Self { thread, ..self }
    }
}

/// A [`StackSampler`] with `N` slots, which a counter of the monitor `P` drives.
pub type OverflowStackSampler<P, const N: usize> =
    StackSampler<[Slot; N], <P as Interrupts>::Alarm>;

/// A [`StackSampler`] with `N` slots, which a timer drives through [`StackSampler::record`].
pub type TimerStackSampler<const N: usize> = StackSampler<[Slot; N]>;

/// A [`Sampler`] whose samples also hold a thread and, if the handler gives one, a stack.
///
/// A sample takes one slot, or two if it is not of its region's thread. With a stack it takes three,
/// and half a slot for each frame. It is kept whole or counted as lost. [`Log::stacks`](crate::report::log::Log::stacks) drains it.
///
/// ```
/// use tickmark::profile::{Interrupted, Registers, Stack, StackSampler, TimerStackSampler, Walk};
/// use tickmark::{powerpc::Gekko, report::log::Log};
///
/// static SAMPLER: TimerStackSampler<256> = StackSampler::new();
/// // SAFETY: only this thread uses the sampler.
/// unsafe { SAMPLER.install() };
///
/// // In a timer's handler, where the stack would be `unsafe { Stack::new(bottom..top) }`.
/// let stack = Stack::of_words(0x1000, &[0x1008, 0, 0, 0x8204]).with_walk(Walk::BackChain);
/// let registers = Registers { pc: 0x8120, lr: 0x8204, sp: 0x1000, fp: 0 };
/// SAMPLER.record(&Interrupted::new(registers, stack).on_thread(2));
///
/// let mut log = Log::<Gekko, _>::begin(String::new())?;
/// let mut table = log.timer_sampling(1000)?;
/// log.stacks(&mut table, &SAMPLER)?;
/// assert!(log.end()?.contains(" samples "));
/// # Ok::<(), core::fmt::Error>(())
/// ```
#[repr(C)]
pub struct StackSampler<S, A: Alarm = NoAlarm> {
    /// Whether thread 0 is writing the log.
    is_logging: Volatile<bool>,
    plain: Sampler<S, A>,
}

// SAFETY: until `install` it is only read, and `install`'s caller confines it to one core.
#[allow(unsafe_code)]
unsafe impl<S, A: Alarm> Sync for StackSampler<S, A> {}

impl<const N: usize, A: Alarm> StackSampler<[Slot; N], A> {
    /// A sampler with `N` slots.
    pub const fn new() -> Self {
        Self::around(Sampler::new())
    }
}

impl<const N: usize, A: Alarm> Default for StackSampler<[Slot; N], A> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a, A: Alarm> StackSampler<&'a [Slot], A> {
    /// A sampler that keeps its samples in these slots.
    pub fn with_slots(slots: &'a mut [Slot]) -> Self {
        Self::around(Sampler::with_slots(slots))
    }
}

impl<S: AsRef<[Slot]>, A: Alarm> StackSampler<S, A> {
    const fn around(plain: Sampler<S, A>) -> Self {
        let is_logging = Volatile::new(false);
        Self { is_logging, plain }
    }

    /// Lets the sampler take samples. Until then it ignores them.
    ///
    /// # Safety
    /// The conditions of [`Sampler::install`] apply. This thread is thread 0, and the handlers may
    /// interrupt any other on this core too.
    #[allow(unsafe_code)]
    pub unsafe fn install(&self) {
        // SAFETY: the caller confines the sampler to this core, and its handlers do not nest.
        unsafe { self.plain.install() }
    }

    /// Makes a counter interrupt every `period` events, as [`Sampler::start`] does.
    ///
    /// # Errors
    /// As for [`Sampler::start`].
    pub fn start<P: Interrupts<Alarm = A>>(
        &self,
        pmu: &mut P,
        event: Event<P::Core>,
        period: u32,
    ) -> Result<CounterId, Error> {
        self.plain.start(pmu, event, period)
    }

    /// Stops the counter from interrupting. The samples stay.
    pub fn stop(&self) {
        self.plain.stop();
    }

    /// Handles a counter's overflow interrupt: acknowledges it, loads the next period and records a
    /// sample.
    ///
    /// Returns false, having done nothing, if the interrupt is spurious or another device's.
    #[inline(always)]
    pub fn on_overflow(&self, interrupted: &Interrupted<'_>) -> bool {
        let is_ours = self.acknowledge();
        if is_ours {
            self.push(interrupted);
        }
        is_ours
    }

    /// Acknowledges an overflow and loads the next period, but records nothing.
    ///
    /// It takes the place of [`on_overflow`](Self::on_overflow) in a handler that has work to do to
    /// find the thread or its stack. If it returns true, call [`record`](Self::record).
    #[inline(always)]
    pub fn acknowledge(&self) -> bool {
        self.plain.acknowledge()
    }

    /// Records a sample without touching the monitor, as in a timer's handler.
    #[inline(always)]
    pub fn record(&self, interrupted: &Interrupted<'_>) {
        if self.plain.installed.get() {
            self.push(interrupted);
        }
    }

    /// Takes out samples, oldest first and at most a ringful, without their threads and stacks.
    pub fn drain(&self) -> impl Iterator<Item = Sample> {
        // Each step starts from the tail, which another drain may have moved.
        let slots = self.plain.slots.as_ref().iter();
        slots.map_while(|_| self.plain.take_entry())
    }

    /// How many samples have found too little room since sampling started.
    pub fn lost(&self) -> u32 {
        self.plain.lost()
    }

    /// How many samples are there to drain.
    pub fn waiting(&self) -> usize {
        self.entries().count()
    }

    /// The waiting samples, which stay in the ring.
    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry<'_>> + Clone {
        self.plain.entries()
    }

    /// Runs `logging`, and meanwhile ignores thread 0's samples. They would soon fill the ring, since
    /// a stack takes longer to write than a period lasts.
    pub(crate) fn without_own<R>(&self, logging: impl FnOnce() -> R) -> R {
        let set = |is_logging| {
            if self.plain.installed.get() {
                self.is_logging.set(is_logging);
            }
        };
        set(true);
        let result = logging();
        set(false);
        result
    }

    /// Frees the oldest `count` samples.
    pub(crate) fn discard(&self, count: usize) {
        self.drain().take(count).for_each(drop);
    }

    #[inline(always)]
    fn push(&self, interrupted: &Interrupted<'_>) {
        let &Interrupted {
            registers,
            stack,
            mut region,
            thread,
            is_wide,
        } = interrupted;
        let thread = thread.unwrap_or(region.thread());
        let is_other = thread != region.thread();
        if is_other {
            region = region.preempted();
        }
        if region.word & IN_LOG != 0 || (thread == 0 && self.is_logging.get()) {
            return;
        }
        if stack.is_none() && !is_other {
            return self.plain.push(registers.pc, region);
        }
        let is_wide = usize::BITS > 32 && is_wide;
        self.plain.push_long(
            registers.pc,
            is_wide,
            #[inline(always)]
            |writer| {
                writer.put(region.word)?;
                writer.put(thread as usize)?;
                match stack {
                    Some(stack) if is_wide => Some(Some(stack.wide().walk(&registers, writer)?)),
                    Some(stack) => Some(Some(stack.narrow().walk(&registers, writer)?)),
                    None => Some(None),
                }
            },
        );
    }
}

impl<S, A: Alarm> fmt::Debug for StackSampler<S, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StackSampler").field(&self.plain).finish()
    }
}

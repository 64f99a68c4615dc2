//! A handle's sampler, with stacks or without.

use core::fmt;

use tickmark::capture::Drain;
use tickmark::profile::{RegionId, Sample, Sampler, Slot, StackSampler, Walk};
use tickmark::report::log::{Log, Sampling};
use tickmark::{CounterId, Error, Event, Interrupts, Pmu};

use crate::api::CInterrupted;
use crate::backend::Backend;
use crate::writer::Writer;

pub(crate) type SamplerOf<B> = Sampler<&'static [Slot], <B as Backend>::Alarm>;
pub(crate) type StackSamplerOf<B> = StackSampler<&'static [Slot], <B as Backend>::Alarm>;
type LogOf<B> = Log<<B as Pmu>::Core, Writer>;

/// In C's layout, the two samplers lie in the same place.
#[repr(C)]
pub(crate) enum Ring<B: Backend> {
    Plain(SamplerOf<B>),
    Stacks(StackSamplerOf<B>, Stacks<B>),
}

/// How stacks are sampled. The functions are pointers, so that only a program with stacks links them.
pub(crate) struct Stacks<B: Backend> {
    pub(crate) walk: Walk,
    pub(crate) depth: u16,
    pub(crate) record: unsafe fn(&Self, &StackSamplerOf<B>, &CInterrupted, RegionId<'_>),
    pub(crate) log: fn(&mut LogOf<B>, &mut Sampling, &StackSamplerOf<B>) -> fmt::Result,
    pub(crate) take: fn(&StackSamplerOf<B>) -> Option<Sample>,
    pub(crate) waiting: fn(&StackSamplerOf<B>) -> usize,
}

impl<B: Backend> Clone for Stacks<B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B: Backend> Copy for Stacks<B> {}

/// Evaluates `body` with whichever sampler the ring has.
macro_rules! either {
    ($ring:expr, |$sampler:ident| $body:expr) => {
        match $ring {
            Ring::Plain($sampler) => $body,
            Ring::Stacks($sampler, _) => $body,
        }
    };
}

impl<B: Backend> Ring<B> {
    /// # Safety
    /// As for [`Sampler::install`].
    pub(crate) unsafe fn new(slots: &'static mut [Slot], stacks: Option<Stacks<B>>) -> Self {
        let ring = match stacks {
            Some(stacks) => Self::Stacks(StackSampler::with_slots(slots), stacks),
            None => Self::Plain(Sampler::with_slots(slots)),
        };
        // SAFETY: the caller uses the sampler only on this core.
        either!(&ring, |sampler| unsafe { sampler.install() });
        ring
    }

    pub(crate) fn stacks(&self) -> Option<Stacks<B>> {
        match self {
            Self::Plain(_) => None,
            Self::Stacks(_, stacks) => Some(*stacks),
        }
    }

    #[allow(dead_code, reason = "a console's application takes no interrupt")]
    pub(crate) fn start(
        &self,
        pmu: &mut B,
        event: Event<B::Core>,
        period: u32,
    ) -> Result<CounterId, Error>
    where
        B: Interrupts<Alarm = <B as Backend>::Alarm>,
    {
        either!(self, |sampler| sampler.start(pmu, event, period))
    }

    pub(crate) fn stop(&self) {
        either!(self, |sampler| sampler.stop());
    }

    pub(crate) fn lost(&self) -> u32 {
        either!(self, |sampler| sampler.lost())
    }

    /// Acknowledges the overflow and loads the next period, if the interrupt is this sampler's.
    #[inline(always)]
    pub(crate) fn acknowledge(&self) -> bool {
        either!(self, |sampler| sampler.acknowledge())
    }

    pub(crate) fn waiting(&self) -> usize {
        match self {
            Self::Plain(sampler) => sampler.waiting(),
            Self::Stacks(sampler, stacks) => (stacks.waiting)(sampler),
        }
    }

    /// Takes out the oldest sample.
    pub(crate) fn take(&self) -> Option<Sample> {
        match self {
            Self::Plain(sampler) => sampler.drain().next(),
            Self::Stacks(sampler, stacks) => (stacks.take)(sampler),
        }
    }

    /// Records an address of the handle's own thread.
    #[inline(always)]
    pub(crate) fn record(&self, address: usize, region: RegionId<'_>) {
        match self {
            Self::Plain(sampler) => sampler.record(address, region),
            // SAFETY: it has no stack to read.
            Self::Stacks(..) => unsafe { self.record_from(&CInterrupted::at(address), region) },
        }
    }

    /// `region` is that of the handle's own thread.
    ///
    /// # Safety
    /// The stack must be readable.
    #[inline(never)]
    pub(crate) unsafe fn record_from(&self, from: &CInterrupted, region: RegionId<'_>) {
        match self {
            Self::Plain(sampler) if from.is_in(region) => sampler.record(from.pc, region),
            Self::Plain(sampler) => sampler.record(from.pc, region.preempted()),
            // SAFETY: the caller vouches for the registers, and for the bounds of the stacks.
            Self::Stacks(sampler, stacks) => unsafe {
                (stacks.record)(stacks, sampler, from, region)
            },
        }
    }
}

impl<B: Backend> Drain<B::Core, Writer> for Ring<B> {
    fn drain_into(&self, log: &mut LogOf<B>, table: &mut Sampling) -> fmt::Result {
        match self {
            Self::Plain(sampler) => log.samples(table, sampler),
            Self::Stacks(sampler, stacks) => (stacks.log)(log, table, sampler),
        }
    }
}

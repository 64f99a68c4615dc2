//! Sampling, by overflow or by timer.

use core::ffi::c_char;
use core::iter;
use core::mem::MaybeUninit;

use tickmark::profile::{self, RegionId, StackSampler};
use tickmark::{Error, Event};

use crate::backend::{Backend, SamplerOf};
use crate::failure::{Outcome, require};
use crate::pointers::{fill, place, places, text};
use crate::session::{Call, Session, Source};
use crate::status::*;
use crate::types::*;

/// Gives the sampler an empty ring, which the library keeps until it gets another or is closed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_sampling_buffer(
    tm: *mut Handle,
    slots: *mut Slot,
    count: u32,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        locked!(tm, |call| {
            require(!call.state.is_sampling, Error::OutOfOrder)?;
            call.set_ring(places(slots, count)?)
        })
    }
}

/// PowerPC: accepts the risk of the overflow interrupt. Elsewhere it changes nothing.
///
/// On some 750s that interrupt can corrupt SRR0 if it meets the decrementer's, which libogc uses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_allow_interrupts(tm: *mut Handle) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        locked!(tm, |call| call
            .monitor()
            .map(|(monitor, _)| monitor.accept_erratum()))
    }
}

/// Makes a counter interrupt every `period` events, from 1 to 2^31.
///
/// Route that interrupt to `tickmark_sample_overflow`. To have regions too, begin them after this.
/// The 3DS, the Vita, the Switch and the Wii U have no such interrupt.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_sampling_start(
    tm: *mut Handle,
    event: *const c_char,
    period: u32,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { locked!(tm, |call| call.sample_overflows(text(event)?, period)) }
}

/// Starts taking the samples that a timer gives to `tickmark_sample`, `hz` times a second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_sampling_start_timer(tm: *mut Handle, hz: u32) -> Status {
    // SAFETY: the header's contract.
    unsafe { locked!(tm, |call| call.sample_timer(hz)) }
}

/// Stops either kind of sampling. The samples stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_sampling_stop(tm: *mut Handle) -> Status {
    // SAFETY: the header's contract.
    unsafe { locked!(tm, |call| call.stop_sampling()) }
}

/// For the overflow handler: acknowledges the counter, loads the next period and records `address`.
///
/// Returns 1, or 0 if the interrupt is spurious or another device's. It may interrupt any call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_sample_overflow(tm: *mut Handle, address: u32) -> u32 {
    // SAFETY: the header's contract.
    unsafe { sample_overflow(tm, address as usize) }
}

/// `tickmark_sample_overflow` for an address as wide as a pointer. In AArch64 firmware and on
/// the Switch, a macro turns calls of that into calls of this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_sample_overflow_wide(tm: *mut Handle, address: usize) -> u32 {
    // SAFETY: the header's contract.
    unsafe { sample_overflow(tm, address) }
}

#[inline(always)]
unsafe fn sample_overflow(tm: *mut Handle, address: usize) -> u32 {
    // SAFETY: the header's contract.
    u32::from(unsafe {
        unlocked!(tm, |session| {
            let sampler = session.sampler.get().map(StackSampler::as_plain);
            sampler.is_some_and(|sampler| sampler.on_overflow_wide(address, session.region()))
        }, else false)
    })
}

/// For a timer's handler: records `address` while timer sampling runs. It may interrupt any call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_sample(tm: *mut Handle, address: u32) {
    // SAFETY: the header's contract.
    unsafe { sample(tm, address as usize) }
}

/// `tickmark_sample` for an address as wide as a pointer. In AArch64 firmware and on the Switch, a
/// macro turns calls of that into calls of this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_sample_wide(tm: *mut Handle, address: usize) {
    // SAFETY: the header's contract.
    unsafe { sample(tm, address) }
}

#[inline(always)]
unsafe fn sample(tm: *mut Handle, address: usize) {
    // SAFETY: the header's contract.
    unsafe {
        unlocked!(tm, |session| {
            if let (Some(()), Some(sampler)) = (session.timer.get(), session.sampler.get()) {
                sampler.as_plain().record_wide(address, session.region());
            }
        }, else ())
    }
}

/// Takes up to `capacity` samples out of the ring, oldest first, and stores how many in `taken`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_sampling_drain(
    tm: *mut Handle,
    samples: *mut Sample,
    capacity: u32,
    taken: *mut u32,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { drain(tm, samples, capacity, taken) }
}

/// `tickmark_sampling_drain` for addresses as wide as a pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_sampling_drain_wide(
    tm: *mut Handle,
    samples: *mut WideSample,
    capacity: u32,
    taken: *mut u32,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { drain(tm, samples, capacity, taken) }
}

#[inline(always)]
unsafe fn drain<T: From<profile::Sample>>(
    tm: *mut Handle,
    samples: *mut T,
    capacity: u32,
    taken: *mut u32,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        locked!(tm, |call| {
            place(taken)?.write(call.drain::<T>(places(samples, capacity)?)?);
            Ok(())
        })
    }
}

/// Stores how many samples have found the ring full since sampling started.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_sampling_lost(tm: *mut Handle, lost: *mut u32) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        locked!(tm, |call| {
            place(lost)?.write(call.sampler()?.lost());
            Ok(())
        })
    }
}

impl<B: Backend> Session<B> {
    #[inline(always)]
    pub(super) fn region(&self) -> RegionId {
        self.profiler.current()
    }
}

/// The `unsafe` functions here replace the sampler, so they must interrupt no sample handler.
impl<B: Backend> Call<B> {
    pub(super) unsafe fn set_ring(
        &mut self,
        slots: &'static mut [MaybeUninit<profile::Slot>],
    ) -> Outcome {
        require(!slots.is_empty(), Error::StorageTooSmall(1))?;
        self.session.sampler.withdraw();
        self.session.stacks.withdraw();
        self.state.slots = Some(fill(slots, || profile::Slot::EMPTY).into());
        self.state.source = None;
        // SAFETY: the caller's promise.
        unsafe { self.renew_sampler() }.map(|_| ())
    }

    /// Makes a sampler that has lost nothing yet.
    unsafe fn renew_sampler(&mut self) -> Outcome<&'static SamplerOf<B>> {
        let mut slots = self.state.slots.ok_or(TICKMARK_ERROR_NO_BUFFER)?;
        self.session.sampler.withdraw();
        // SAFETY: the caller's promise, so the last sampler is done with the slots. The header
        // confines a handle to one thread and its handlers.
        unsafe {
            let sampler = StackSampler::with_slots(slots.as_mut());
            sampler.install();
            Ok(self.session.sampler.publish(sampler).as_plain())
        }
    }

    /// The sampler, if it is stopped and empty. Old samples would be logged under the new event.
    fn stopped_sampler(&self) -> Outcome<&'static SamplerOf<B>> {
        let sampler = self.sampler()?;
        require(!self.state.is_sampling, Error::OutOfOrder)?;
        require(sampler.waiting() == 0, TICKMARK_ERROR_SAMPLES_WAITING).map(|()| sampler)
    }

    fn sample_overflows(&mut self, event: &str, period: u32) -> Outcome {
        let event = Event::parse(event)?;
        let sampler = self.stopped_sampler()?;
        let counter = self.share()?.start_sampler(sampler, event, period)?;
        self.note_start(Source::Overflow {
            event,
            period,
            counter,
        });
        Ok(())
    }

    unsafe fn sample_timer(&mut self, hz: u32) -> Outcome {
        require(hz != 0, Error::OutOfRange)?;
        self.stopped_sampler()?;
        // SAFETY: the caller's promise.
        unsafe {
            self.renew_sampler()?;
            self.session.timer.publish(());
        }
        self.note_start(Source::Timer { hz });
        Ok(())
    }

    fn note_start(&mut self, source: Source<B::Core>) {
        self.state.source = Some(source);
        self.state.is_sampling = true;
        self.state.table = None;
    }

    fn stop_sampling(&mut self) -> Outcome {
        require(self.state.is_sampling, Error::OutOfOrder)?;
        self.sampler()?.stop();
        self.session.timer.withdraw();
        self.state.is_sampling = false;
        self.stop_if_idle()
    }

    fn drain<T: From<profile::Sample>>(&self, places: &mut [MaybeUninit<T>]) -> Outcome<u32> {
        Ok(
            match self.session.stacks.get().zip(self.session.sampler.get()) {
                Some((stacks, sampler)) => {
                    drain_into(iter::from_fn(|| (stacks.take)(sampler)), places)
                }
                None => drain_into(self.sampler()?.drain(), places),
            },
        )
    }
}

/// Fills as many places as there are samples, and says how many.
fn drain_into<T: From<profile::Sample>>(
    samples: impl Iterator<Item = profile::Sample>,
    places: &mut [MaybeUninit<T>],
) -> u32 {
    let mut taken = 0u32;
    for (place, sample) in places.iter_mut().zip(samples) {
        place.write(sample.into());
        taken = taken.wrapping_add(1);
    }
    taken
}

//! The latest calls, in a ring that the exit probe fills.

use core::cell::Cell;
use core::fmt;

use super::Profiler;
use super::path::Path;
use crate::driver::Words;
use crate::sync::set_word;
use crate::{Core, CounterId, Error, Pmu};

/// One slot for a call, and the one that the ring keeps for itself.
const LEAST_SLOTS: usize = 2;

/// Storage for one traced call: its region, and the counters at its entry and at its exit.
///
/// One record holds both ends, so a loss takes whole calls and the rest still nest.
pub struct CallSlot<C: Core> {
    pub(super) id: Cell<usize>,
    pub(super) entry: Cell<C::Words>,
    pub(super) exit: Cell<C::Words>,
}

impl<C: Core> CallSlot<C> {
    /// An unused slot, to fill an array with.
    #[allow(clippy::declare_interior_mutable_const)]
    pub const EMPTY: Self = Self {
        id: Cell::new(0),
        entry: Cell::new(Words::ZERO),
        exit: Cell::new(Words::ZERO),
    };

    #[inline(always)]
    pub(super) fn record(&self, id: CounterId, entry: u64, exit: u64) {
        set_word(&self.entry, id, entry);
        set_word(&self.exit, id, exit);
    }
}

impl<C: Core> fmt::Debug for CallSlot<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CallSlot").finish_non_exhaustive()
    }
}

impl<'a, P: Pmu, const GROUPS: usize> Profiler<'a, P, GROUPS> {
    /// Makes every region record its entry and exit too, for `tickmark trace`, and measures what that
    /// adds to the probes. The latest calls are kept in all but one of `slots`, and reach a log with
    /// the frames of a [`history`](Self::history).
    ///
    /// ```
    /// use tickmark::profile::{CallSlot, Node, Profiler, history_words};
    /// use tickmark::{Event, armv6::Arm1176, mock::Cpu, region, report::log::Log};
    ///
    /// let cpu = Cpu::<Arm1176>::new();
    /// let (mut nodes, mut slots) = (Node::array::<8>(), [CallSlot::EMPTY; 64]);
    /// let profiler = Profiler::new(cpu.monitor()?, &mut nodes, &[Event::CYCLES])?;
    /// profiler.trace(&mut slots)?;
    /// let mut storage = [0; history_words(6, 1, 4)];
    /// let mut history = profiler.history(&mut storage)?;
    ///
    /// cpu.emit(Event::CYCLES, 100);
    /// {
    ///     region!(profiler, "update");
    ///     cpu.emit(Event::CYCLES, 500);
    /// }
    /// history.frame()?;
    ///
    /// let mut log = Log::begin(String::new())?;
    /// let mut table = log.history("game", &history)?;
    /// log.frames(&mut table, &mut history)?;
    /// assert!(log.end()?.contains(" frame-calls "));
    /// # Ok::<(), tickmark::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::StorageTooSmall`] for fewer than two slots. [`Error::OutOfOrder`] the second time, or
    /// once a region has been opened. Otherwise as for [`frame`](Self::frame).
    pub fn trace(&self, slots: &'a mut [CallSlot<P::Core>]) -> Result<(), Error> {
        if !P::IS_ON {
            return Ok(());
        }
        Error::StorageTooSmall(LEAST_SLOTS).unless(slots.len() >= LEAST_SLOTS)?;
        let has_paths = self.hold()?.tree().newest.get() > 0;
        Error::OutOfOrder.unless(!has_paths && !self.trace.is_on())?;
        // Tracing adds the same to every route. Adding comes first, so that no cost falls below
        // zero.
        self.trace.start(slots);
        let outcome = self.recalibrate(u32::saturating_add);
        self.trace.stop();
        outcome.and_then(|()| self.recalibrate(u32::saturating_sub))?;
        self.trace.start(slots);
        Ok(())
    }

    /// Whether the profiler records each call, as it does after [`trace`](Self::trace).
    pub fn is_tracing(&self) -> bool {
        self.trace.is_on()
    }
}

/// A ring in which each call takes the place of the oldest. Calls are numbered modulo 2³².
pub(super) struct Trace<'a, C: Core> {
    slots: Cell<Option<&'a [CallSlot<C>]>>,
    /// Where the next call goes. The ring's length stands for 0.
    next: Cell<usize>,
    /// 1, or 0 to keep the calls that are there. The probe then writes one slot over and over, and
    /// so still costs what was measured.
    step: Cell<usize>,
    /// The number of the call in the first slot, and of the first call in this frame.
    lap: Cell<u32>,
    first_in_frame: Cell<u32>,
}

impl<'a, C: Core> Trace<'a, C> {
    pub(super) const fn new() -> Self {
        Self {
            slots: Cell::new(None),
            next: Cell::new(0),
            step: Cell::new(0),
            lap: Cell::new(0),
            first_in_frame: Cell::new(0),
        }
    }

    fn start(&self, slots: &'a [CallSlot<C>]) {
        self.slots.set(Some(slots));
        self.set_recording(true);
        self.begin_frame();
    }

    pub(super) fn stop(&self) {
        self.slots.set(None);
        self.lap.set(self.written());
        self.next.set(0);
    }

    #[inline(always)]
    pub(super) fn is_on(&self) -> bool {
        self.slots.get().is_some()
    }

    pub(super) fn set_recording(&self, is_recording: bool) {
        self.step.set(is_recording.into());
    }

    /// Takes a slot for the open call of `path`.
    #[inline(always)]
    pub(super) fn slot_for(&self, path: &Path<'_, C::Words>) -> Option<&'a CallSlot<C>> {
        let (slots, mut index) = (self.slots.get()?, self.next.get());
        let slot = match slots.get(index) {
            Some(slot) => slot,
            None => {
                self.lap.set(self.written());
                index = 0;
                slots.first()?
            }
        };
        self.next.set(index + self.step.get());
        slot.id.set(path.id.get());
        Some(slot)
    }

    /// Undoes [`slot_for`](Self::slot_for).
    pub(super) fn take_back(&self) {
        self.next
            .set(self.next.get().saturating_sub(self.step.get()));
    }

    /// The number that the next call will have.
    #[inline(always)]
    pub(super) fn written(&self) -> u32 {
        self.lap.get().wrapping_add(self.next.get() as u32)
    }

    #[inline(always)]
    pub(super) fn begin_frame(&self) {
        self.first_in_frame.set(self.written());
    }

    /// The number of this frame's first call, and how many it has so far.
    #[inline(always)]
    pub(super) fn in_frame(&self) -> (u32, u32) {
        let first = self.first_in_frame.get();
        (first, self.written().wrapping_sub(first))
    }

    /// How many calls it holds, if it is on: one slot is for those that are not recorded.
    pub(super) fn room(&self) -> Option<usize> {
        self.slots.get().map(|slots| slots.len().saturating_sub(1))
    }

    /// Those of the `count` calls from number `first` on that have not been overwritten.
    pub(super) fn calls(
        &self,
        first: u32,
        count: u32,
    ) -> impl ExactSizeIterator<Item = Option<&'a CallSlot<C>>> + use<'a, C> {
        let (slots, next) = (self.slots.get().unwrap_or_default(), self.next.get());
        let oldest = self.written().wrapping_sub(first) as usize;
        let newer = oldest.saturating_sub(count as usize);
        (newer..oldest.min(self.room().unwrap_or(0)))
            .rev()
            .map(move |newer| {
                let wrapped = || (next + slots.len()).wrapping_sub(newer + 1);
                slots.get(next.checked_sub(newer + 1).unwrap_or_else(wrapped))
            })
    }
}

//! Writes each frame's rows, and decides which frames the ring keeps.

#![allow(unsafe_code)]

use core::ops::Range;

use super::context::FrameContext;
use super::frame::Frame;
use super::layout::{Header, RowHead, frame_words};
use super::ring::Ring;
use super::stopwatch::Stopwatch;
use crate::counter::for_each_counter;
use crate::driver::{TickRate, WordsOf};
use crate::event::Width;
use crate::profile::hold::Hold;
use crate::profile::path::Flags;
use crate::profile::{Clock, Profiler};
use crate::sync::word_of;
use crate::{Count, CounterId, Error, Marks, Pmu};

/// How many frames a [`History`](super::History) has not kept, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct MissedFrames {
    /// Frames that a later one overwrote, or whose profiler was started again.
    pub overwritten: u64,
    /// Frames that ended while the ring was frozen.
    pub frozen: u64,
    /// Frames that were ended by [`Profiler::frame`], and not through the history.
    pub bypassed: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub(super) limit: Limit,
    /// The frames to keep after one that goes over.
    pub(super) after: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Limit {
    /// The position of an event, and the most that it may count.
    Count(usize, u64),
    Ticks(u64),
}

/// The frame that went over the budget.
#[derive(Clone, Copy)]
struct Spike {
    number: u64,
    first_call: u32,
    /// The frames still to keep. At 0 the ring is frozen.
    left: u32,
}

/// The state of a [`History`](super::History) whose profiler is switched on.
pub(super) struct FrameStore<'h, 'a, P: Pmu, const GROUPS: usize> {
    pub(super) profiler: &'h Profiler<'a, P, GROUPS>,
    /// The address of the storage, which no other history has while this one exists.
    identity: usize,
    pub(super) ring: Ring<'h>,
    pub(super) budget: Option<Budget>,
    spike: Option<Spike>,
    /// The number of the history's first frame, and how many it has seen.
    first: u64,
    seen: u64,
    /// Whether its thread may skip frames.
    pub(super) may_skip: bool,
    overwritten: u64,
    frozen: u64,
    /// The calls that the profiler had dropped as it began.
    dropped_before: u64,
    pub(super) rate: Option<TickRate>,
    pub(super) context: FrameContext<'h, 'a, P::Core>,
}

impl<'a, P: Pmu, const GROUPS: usize> Profiler<'a, P, GROUPS> {
    /// Begins the first frame of a history in `storage`, and takes the profiler from any earlier one.
    #[inline(never)]
    pub(super) fn begin_first_frame(
        &self,
        storage: &[u64],
    ) -> Result<Hold<'_, 'a, P, GROUPS>, Error> {
        let mut hold = self.pause()?;
        let least = Ring::words_for(1, hold.largest_frame());
        Error::StorageTooSmall(least).unless(storage.len() >= least)?;
        hold.stopwatch = Some(Stopwatch::new(storage.as_ptr().addr()));
        self.trace.set_recording(true);
        hold.restart_frame().map(|()| hold)
    }
}

impl<'h, 'a, P: Pmu, const GROUPS: usize> FrameStore<'h, 'a, P, GROUPS> {
    /// For a profiler that has [begun its first frame](Profiler::begin_first_frame) in `storage`.
    #[inline(always)]
    pub(super) fn new(hold: &Hold<'h, 'a, P, GROUPS>, storage: &'h mut [u64]) -> Self {
        let profiler = hold.profiler;
        Self {
            profiler,
            identity: storage.as_ptr().addr(),
            ring: Ring::new(storage, hold.largest_frame()),
            budget: None,
            spike: None,
            first: profiler.frames.get(),
            seen: 0,
            may_skip: false,
            overwritten: 0,
            frozen: 0,
            dropped_before: profiler.dropped.get(),
            rate: hold.pmu.tick_rate(),
            context: FrameContext {
                nodes: hold.tree().nodes,
                root: hold.tree().root().id(),
                newest: hold.tree().newest.get(),
                columns: hold.all_columns(),
                access: &profiler.access,
                trace: &profiler.trace,
                events: hold.schedule.events,
            },
        }
    }

    pub(super) fn use_clock(&mut self, clock: Clock) -> Result<(), Error> {
        Error::OutOfRange.unless(clock.hz != 0)?;
        let has_ticks = matches!(
            self.budget,
            Some(Budget {
                limit: Limit::Ticks(_),
                ..
            })
        );
        Error::OutOfOrder.unless(!has_ticks && self.profiler.frames.get() == self.first)?;
        let mut hold = self.hold()?;
        hold.pause()?;
        if let Some(stopwatch) = &mut hold.stopwatch {
            stopwatch.use_clock(clock);
        }
        self.rate = Some(TickRate::Hertz(clock.hz));
        Ok(())
    }

    pub(super) fn skip_to(&mut self, number: u64) -> Result<(), Error> {
        let skipped = number.checked_sub(self.profiler.frames.get());
        let (skipped, mut hold) = (skipped.ok_or(Error::OutOfOrder)?, self.hold()?);
        hold.pause()?;
        self.profiler.frames.set(number);
        (self.first, self.may_skip) = (self.first + skipped, true);
        hold.restart_frame()
    }

    #[inline(never)]
    pub(super) fn end_frame(&mut self) -> Result<(), Error> {
        self.hold()?.end_frame(|hold, flags| {
            self.write(hold, flags);
            self.keep();
        })
    }

    #[inline(always)]
    pub(super) fn last(&self) -> Option<Frame<'_, 'a, P::Core>> {
        Frame::new(
            &self.context,
            self.ring.latest().filter(|_| self.context.is_current())?,
        )
    }

    pub(super) fn is_frozen(&self) -> bool {
        self.spike.is_some_and(|spike| spike.left == 0)
    }

    pub(super) fn waiting(&self) -> usize {
        if self.context.is_current() {
            self.ring.len
        } else {
            0
        }
    }

    pub(super) fn oldest(&self) -> Option<Frame<'_, 'a, P::Core>> {
        let words = self.ring.oldest().filter(|_| self.context.is_current());
        Frame::new(&self.context, words?)
    }

    pub(super) fn pop(&mut self) -> Option<Frame<'_, 'a, P::Core>> {
        match self.waiting() {
            0 => return None,
            1 => self.set_spike(None),
            _ => {}
        }
        Frame::new(&self.context, self.ring.pop()?)
    }

    pub(super) fn missed(&self) -> MissedFrames {
        let ended = self.profiler.frames.get().saturating_sub(self.first);
        MissedFrames {
            overwritten: self.overwritten + (self.ring.len - self.waiting()) as u64,
            frozen: self.frozen,
            bypassed: ended.saturating_sub(self.seen),
        }
    }

    /// The calls that the profiler has dropped in this history.
    pub(super) fn dropped(&self) -> u64 {
        self.profiler
            .dropped
            .get()
            .saturating_sub(self.dropped_before)
    }

    #[inline(always)]
    pub(super) fn hold(&self) -> Result<Hold<'h, 'a, P, GROUPS>, Error> {
        let hold = self.profiler.hold()?;
        let is_ours =
            (hold.stopwatch.as_ref()).is_some_and(|stopwatch| stopwatch.owner == self.identity);
        Error::OutOfOrder
            .unless(is_ours && self.context.is_current())
            .map(|()| hold)
    }

    /// Folds the frame that is ending, and makes it the last.
    #[inline(never)]
    pub(super) fn write(&mut self, hold: &Hold<'_, 'a, P, GROUPS>, flags: Flags) {
        let (profiler, tree) = (self.profiler, hold.tree());
        self.seen += 1;
        self.context.newest = tree.newest.get();
        self.ring.write(|frame| {
            let Some((header, rows)) = Header::split_mut(frame) else {
                return 0;
            };
            *header = hold.header(flags);
            let (used, Range { start, end }) = (profiler.used(), rows.as_mut_ptr_range());
            let width = hold.columns().map_or(0, |columns| columns.all().len()) + 1;
            let (mut next, last) = (start, end.wrapping_sub(width));
            hold.fold_each(
                flags,
                #[inline(always)]
                |path, calls, flags| {
                    if next <= last {
                        // SAFETY: there is room for a head, and a word for each counter in use.
                        let mut put = |word: u64| unsafe {
                            next.write(word);
                            next = next.add(1);
                        };
                        put(RowHead::new(path.id(), flags, calls).0);
                        for_each_counter!(id in used => put(word_of(&path.sum, id)));
                    }
                },
            );
            Header::WORDS + (next.addr() - start.addr()) / size_of::<u64>()
        });
    }

    /// Offers the last frame to the ring.
    #[inline(always)]
    fn keep(&mut self) {
        let spike = self.spike.map(|spike| spike.number);
        let is_kept = !self.is_frozen()
            && self.ring.push(|oldest| {
                let may_go = spike.is_none()
                    || Header::split(oldest).map(|(header, _)| header.number) != spike;
                self.overwritten += u64::from(may_go);
                may_go
            });
        if !is_kept {
            self.frozen += 1;
            self.set_spike(self.spike.map(|spike| Spike { left: 0, ..spike }));
        }
        if let Some(budget) = self.budget {
            self.watch(budget, is_kept);
        }
    }

    /// Compares the last frame with the budget, and counts down to freezing.
    #[inline(never)]
    fn watch(&mut self, Budget { limit, after }: Budget, is_kept: bool) {
        let is_over = self.last().is_some_and(|frame| match limit {
            Limit::Count(position, most) => frame.exceeds(position, most),
            Limit::Ticks(most) => frame.ticks().is_some_and(|ticks| ticks > most),
        });
        let Some((header, _)) = self.ring.latest_mut().and_then(Header::split_mut) else {
            return;
        };
        header.over_budget = is_over.into();
        let Header {
            number,
            first_call,
            traced,
            ..
        } = *header;
        let mut spike = match self.spike {
            Some(spike) if is_kept => Spike {
                left: spike.left - 1,
                ..spike
            },
            None if is_kept && is_over => Spike {
                number,
                first_call,
                left: after,
            },
            _ => return,
        };
        // Another frame like this one would overwrite the spike's calls.
        let trace = &self.profiler.trace;
        let needed = u64::from(trace.written().wrapping_sub(spike.first_call)) + u64::from(traced);
        if trace.room().is_some_and(|room| needed > room as u64) {
            spike.left = 0;
        }
        self.set_spike(Some(spike));
    }

    fn set_spike(&mut self, spike: Option<Spike>) {
        self.spike = spike;
        self.profiler.trace.set_recording(!self.is_frozen());
    }
}

impl<P: Pmu, const GROUPS: usize> Hold<'_, '_, P, GROUPS> {
    /// The words of a frame in which every path runs.
    #[inline(always)]
    pub(super) fn largest_frame(&self) -> usize {
        let widths = self.all_columns().iter().map(|columns| columns.all().len());
        frame_words(self.tree().room() + 1, widths.max().unwrap_or(0))
    }

    /// The header of the frame that is ending, whose last part had these flags.
    #[inline(always)]
    fn header(&self, flags: Flags) -> Header {
        let (profiler, tree) = (self.profiler, self.tree());
        let time = self.stopwatch.as_ref().and_then(Stopwatch::frame);
        let (start, ticks) = time.unwrap_or((0, Header::UNTIMED));
        let (mut flags, (first_call, traced)) = (flags | self.lacking, profiler.trace.in_frame());
        // Calls cannot be placed in a frame whose counters jumped.
        let traced = if flags == Flags::COUNTED { traced } else { 0 };
        if profiler.lacks_calibration.get() {
            flags |= Flags::INEXACT;
        }
        let marks = match WordsOf::<P>::IS_WIDE {
            true => self.pmu.coverage().mark(Count::new(0)).marks(),
            false => Marks::empty(),
        };
        Header {
            number: profiler.frames.get(),
            start,
            ticks,
            first_call,
            traced,
            open: tree.open(self.innermost()).count() as u32 - 1,
            flags: flags.bits(),
            marks: marks.bits(),
            turn: self.turn as u16,
            shift: self.caveats.shift(CounterId::CYCLES) as u16,
            over_budget: 0,
        }
    }
}

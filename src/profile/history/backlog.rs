//! Frames that the ring has no room for: the slowest is kept whole, and the rest are added up.
//!
//! A sum has the form of a frame, under the number of its first. Whatever has the lowest number goes
//! to the ring first, so the numbers there still rise.

use super::History;
use super::context::FrameContext;
use super::frame::Frame;
use super::layout::{Header, RowHead, frame_words};
use super::ring::Ring;
use crate::driver::TickRate;
use crate::profile::Profiler;
use crate::profile::hold::Hold;
use crate::profile::path::Flags;
use crate::{Core, Error, Event, Pmu};

/// A slot for the slowest frame, and one for each group's sum.
#[derive(Debug, Default)]
pub(crate) struct Backlog<'h> {
    words: &'h mut [u64],
    /// The words of a slot: the length of what is in it, and room for the largest frame.
    slot: usize,
    /// What the slowest frame's [work](Frame::work) was.
    slowest: u64,
}

/// Which frames a sum covers.
#[derive(Clone, Copy)]
pub(crate) struct Summed {
    pub(crate) frames: u32,
    /// The number of its last frame less that of its first.
    pub(crate) span: u32,
}

impl<'h> Backlog<'h> {
    /// The words that a backlog takes, together with the smallest ring.
    pub(crate) const fn words_for(paths: usize, events: usize, groups: usize) -> usize {
        let largest = frame_words(paths.saturating_add(1), events);
        Ring::words_for(groups.saturating_add(2), largest)
    }

    /// Begins a history in `storage`, and keeps a part of that for its backlog.
    #[inline(always)]
    pub(crate) fn begin<'a, P: Pmu, const GROUPS: usize>(
        &mut self,
        profiler: &'h Profiler<'a, P, GROUPS>,
        storage: &'h mut [u64],
    ) -> Result<History<'h, 'a, P, GROUPS>, Error> {
        if !P::IS_ON {
            return Ok(History::OFF);
        }
        let (largest, groups) = {
            let hold = profiler.hold()?;
            (hold.largest_frame(), hold.all_columns().len())
        };
        let least = Ring::words_for(groups + 2, largest);
        Error::StorageTooSmall(least).unless(storage.len() >= least)?;
        let parts = storage.split_at_mut_checked((groups + 1) * (largest + 1));
        let (words, ring) = parts.unwrap_or_default();
        words.fill(0);
        (self.words, self.slot) = (words, largest + 1);
        profiler.history(ring)
    }

    /// The slot whose frame or sum has the lowest number.
    fn oldest(&mut self) -> Option<&mut [u64]> {
        let (mut oldest, mut lowest, mut rest) = (None, u64::MAX, &mut *self.words);
        while let Some((slot, later)) = rest.split_at_mut_checked(self.slot.max(1)) {
            match Header::split(contents(slot)) {
                Some((header, _)) if header.number < lowest => {
                    (lowest, oldest) = (header.number, Some(slot));
                }
                _ => {}
            }
            rest = later;
        }
        oldest
    }

    /// Moves as much as fits to the ring, and says whether that was all.
    fn move_to(&mut self, ring: &mut Ring<'_>) -> bool {
        while let Some(slot) = self.oldest() {
            ring.write(|room| copy(contents(slot), room));
            if !ring.push(|_| false) {
                return false;
            }
            store(&[], slot);
        }
        true
    }

    #[inline(never)]
    fn add<C: Core>(&mut self, context: &FrameContext<'_, '_, C>, frame: &[u64], work: u64) {
        let Some((slowest, sums)) = self.words.split_at_mut_checked(self.slot) else {
            return;
        };
        let is_slowest = contents(slowest).is_empty() || work > self.slowest;
        let lesser = if is_slowest { contents(slowest) } else { frame };
        let turn = Header::split(lesser).map(|(header, _)| usize::from(header.turn));
        if let Some(sum) =
            turn.and_then(|turn| sums.get_mut(turn * self.slot..)?.get_mut(..self.slot))
        {
            match contents(sum).is_empty() {
                true => store(lesser, sum),
                false => _ = add_to_sum(context, lesser, sum),
            }
        }
        if is_slowest {
            store(frame, slowest);
            self.slowest = work;
        }
    }
}

fn contents(slot: &[u64]) -> &[u64] {
    let parts = slot.split_first();
    (parts.and_then(|(length, room)| room.get(..*length as usize))).unwrap_or_default()
}

fn store(frame: &[u64], slot: &mut [u64]) {
    if let [length, room @ ..] = slot {
        *length = copy(frame, room) as u64;
    }
}

fn copy(words: &[u64], room: &mut [u64]) -> usize {
    room.iter_mut()
        .zip(words)
        .for_each(|(place, word)| *place = *word);
    words.len()
}

/// Adds a frame to the frame or the sum in a slot, which is of the same group.
fn add_to_sum<C: Core>(
    context: &FrameContext<'_, '_, C>,
    frame: &[u64],
    slot: &mut [u64],
) -> Option<()> {
    let sum = Frame::new(context, contents(slot))?;
    let (width, span) = (sum.width(), sum.summed().map_or(0, |summed| summed.span));
    sum.index_rows();
    // The paths now point at the rows of no frame that anyone will read.
    context.nodes.root().row.set(0);

    let (length, room) = slot.split_first_mut()?;
    let ((header, sums), (more, mut rows)) = (Header::split_mut(room)?, Header::split(frame)?);
    header.add(span, more);
    // The root's row stays the last.
    let mut root = (*length as usize).checked_sub(Header::WORDS + width)?;
    while let Some((row @ [head, steps @ ..], rest)) = rows.split_at_checked(width) {
        let number = RowHead(*head).number();
        let place = match number {
            0 => root,
            _ => context.path(number)?.row.get() as usize * width,
        };
        match sums.get_mut(place..root + width) {
            Some([known, totals @ ..]) if RowHead(*known).number() == number => {
                *known = RowHead(*known).plus(RowHead(*head)).0;
                for (total, steps) in totals.iter_mut().zip(steps) {
                    *total = total.wrapping_add(*steps);
                }
            }
            _ => {
                let (last, spare) = sums.get_mut(root..)?.split_at_mut_checked(width)?;
                copy(last, spare);
                root += copy(row, last);
                *length += width as u64;
            }
        }
        rows = rest;
    }
    Some(())
}

impl Header {
    /// Adds a frame's header to that of a sum whose last frame came `span` after its first.
    fn add(&mut self, span: u32, frame: &Self) {
        let last = frame.number.max(self.number.wrapping_add(span.into()));
        if frame.number < self.number {
            (self.number, self.start) = (frame.number, frame.start);
        }
        (self.first_call, self.traced) = (last.wrapping_sub(self.number) as u32, 0);
        // `UNTIMED` is the largest value, so one untimed frame makes the sum untimed.
        self.ticks = self.ticks.saturating_add(frame.ticks);
        self.flags |= frame.flags;
        self.marks |= frame.marks;
        if self.shift != frame.shift {
            self.flags |= Flags::DISTURBED.bits();
        }
    }
}

impl<C: Core> Frame<'_, '_, C> {
    /// Which frames it covers, if it is a sum.
    pub(crate) fn summed(&self) -> Option<Summed> {
        let (frames, span) = (
            RowHead(*self.root_row().first()?).calls(),
            self.header.first_call,
        );
        (frames > 1).then_some(Summed { frames, span })
    }

    /// How slow it was: its cycles or time outside its waits. Without those, it goes by its ticks, or
    /// by its first event where they are unknown or have waits in them.
    fn work(&self, rate: Option<TickRate>) -> u64 {
        let time = Event::CYCLES_OR_TIME.position_in(self.events());
        let lacks_ticks = self.ticks().is_none() || self.waits().next().is_some();
        let position = time.or(lacks_ticks.then_some(0));
        let cycles_per_tick = match rate {
            Some(TickRate::Cycles(cycles)) => cycles,
            _ => 1,
        };
        (position.and_then(|position| self.outside_waits(position))).unwrap_or(
            self.ticks()
                .unwrap_or(0)
                .wrapping_mul(cycles_per_tick.into()),
        )
    }
}

/// Exclusive access to a profiler that has ended one frame and not begun the next.
pub(crate) struct BetweenFrames<'h, 'a, P: Pmu, const GROUPS: usize>(Hold<'h, 'a, P, GROUPS>);

impl<P: Pmu, const GROUPS: usize> BetweenFrames<'_, '_, P, GROUPS> {
    /// Runs `logging`, which is charged to nothing and leaves no samples, and begins the next frame.
    #[inline(always)]
    pub(crate) fn run_until_next_frame(mut self, logging: impl FnOnce()) -> Result<(), Error> {
        let access = &self.0.profiler.access;
        // After a writer's panic, the counters will not have been set back.
        access.lost_counts.set(1);
        access.without_samples(logging);
        access.lost_counts.set(0);
        self.0.begin_next_frame()
    }
}

impl<'h, 'a, P: Pmu, const GROUPS: usize> History<'h, 'a, P, GROUPS> {
    /// Ends a frame, which goes to the backlog if the ring is full. `None` if it is switched off.
    #[inline(always)]
    pub(crate) fn close_frame(
        &mut self,
        backlog: &mut Backlog<'_>,
    ) -> Result<Option<BetweenFrames<'h, 'a, P, GROUPS>>, Error> {
        let Some(store) = &mut self.store else {
            return Ok(None);
        };
        let mut hold = store.hold()?;
        hold.close_frame(|hold, flags| {
            // This comes first, since an overlay reads what was written last.
            let has_room = backlog.move_to(&mut store.ring);
            store.write(hold, flags);
            if !(has_room && store.ring.push(|_| false)) {
                let work = store.last().map_or(0, |frame| frame.work(store.rate));
                backlog.add(
                    &store.context,
                    store.ring.latest().unwrap_or_default(),
                    work,
                );
            }
        })?;
        Ok(Some(BetweenFrames(hold)))
    }

    /// Moves what fits of the backlog to the ring, after which [`last`](Self::last) is stale.
    pub(crate) fn catch_up(&mut self, backlog: &mut Backlog<'_>) {
        if let Some(store) = &mut self.store {
            backlog.move_to(&mut store.ring);
        }
    }

    /// Ends a frame that is not kept, only to see how long it lasted.
    pub(crate) fn skip_frame(&mut self) -> Result<(), Error> {
        let store = self.store.as_mut().ok_or(Error::NotInstalled)?;
        (store.hold()?).end_frame(|hold, flags| store.write(hold, flags))
    }

    /// Whether one more frame should be ended before the history is dropped: true if a call has
    /// ended since the last frame, or no frame has ended yet.
    pub fn has_unkept_work(&self) -> bool {
        let hold = self.store.as_ref().and_then(|store| store.hold().ok());
        let has_calls = hold.is_some_and(|hold| hold.tree().run().any(|path| path.calls() > 0));
        has_calls || self.last().is_none()
    }
}

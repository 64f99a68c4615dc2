//! Ends frames, and decides which of them the ring keeps.

use core::{iter, mem};

use super::frame::{Frame, Legend};
use super::layout::{Header, frame_words};
use super::ledger::{Ledger, frames_of};
use super::ring::Ring;
use crate::driver::TickRate;
use crate::profile::profiler::Hold;
use crate::profile::schedule::MOST_EVENTS;
use crate::profile::state::State;
use crate::profile::stopwatch::Stopwatch;
use crate::profile::trace::CallRing;
use crate::profile::{Clock, Profiler};
use crate::{Error, Event, Pmu};

/// How many frames a [`History`](super::History) has let go, and why.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct MissedFrames {
    /// Those whose place a later frame took.
    pub overwritten: u64,
    /// Those that ended while the ring was frozen.
    pub frozen: u64,
    /// Those that [`Profiler::frame`] ended, each run of them with the frame after it.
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
    /// Of the event at this position.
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

/// How a history's storage is divided: the sums of a path, and then words.
pub(super) struct Sizes {
    sums: usize,
    ledger: usize,
    frame: usize,
    /// With a ring that holds one frame.
    pub(super) least: usize,
}

impl Sizes {
    pub(super) fn of<P: Pmu, const GROUPS: usize>(state: &State<'_, P, GROUPS>) -> Self {
        let groups = state.rota.schedule.groups().iter();
        let widths = groups.map(|group| group.selection.counters().ids().count());
        let (sums, widest) = (widths.clone().sum(), widths.max().unwrap_or(0));
        let ledger = Ledger::words(state.tree.room(), sums);
        let frame = frame_words(state.tree.room() + 1, widest);
        Self {
            sums,
            ledger,
            frame,
            least: ledger + 2 * frame + 1,
        }
    }
}

pub(super) struct Keeper<'h, 'a, P: Pmu, const GROUPS: usize> {
    pub(super) profiler: &'h Profiler<'a, P, GROUPS>,
    pub(super) legend: Legend<'h, 'a, P::Core>,
    pub(super) rate: Option<TickRate>,
    ledger: Ledger<'h>,
    /// Room for the largest frame, and how much of it the last one takes.
    last: &'h mut [u64],
    last_words: usize,
    ring: Ring<'h>,
    pub(super) budget: Option<Budget>,
    spike: Option<Spike>,
    /// The number of the frame that is running, and of its first call.
    number: u64,
    first_call: u32,
    /// Whether the tracer has a part of a call that may come again, since a frame failed to end.
    has_stray_calls: bool,
    pub(super) missed: MissedFrames,
    /// The calls that were dropped in this history, and the profiler's own count of them.
    pub(super) dropped: u64,
    drops_before: u64,
}

impl<'h, 'a, P: Pmu, const GROUPS: usize> Keeper<'h, 'a, P, GROUPS> {
    /// One that has yet to be [attached](Self::attach).
    #[inline(always)]
    pub(super) fn new(
        profiler: &'h Profiler<'a, P, GROUPS>,
        calls: Option<CallRing<'h, P::Core>>,
        storage: &'h mut [u64],
    ) -> Result<Self, Error> {
        let hold = profiler.hold()?;
        let Sizes {
            sums,
            ledger,
            frame,
            least,
        } = Sizes::of(&hold);
        let too_small = Error::StorageTooSmall(least);
        let (ledger, rest) = storage.split_at_mut_checked(ledger).ok_or(too_small)?;
        let rest = rest.split_at_mut_checked(frame);
        let (last, ring) = rest.filter(|it| it.1.len() > frame).ok_or(too_small)?;
        Ok(Self {
            profiler,
            legend: Legend {
                nodes: hold.tree.nodes,
                newest: hold.tree.newest(),
                calls,
                listed: hold.rota.schedule.events().len(),
                events: [Event::NONE; MOST_EVENTS],
            },
            rate: hold.rota.pmu.tick_rate(),
            ledger: Ledger::new(ledger, sums),
            last,
            last_words: 0,
            ring: Ring::new(ring),
            budget: None,
            spike: None,
            number: frames_of(&hold),
            first_call: calls.map_or(0, CallRing::written),
            has_stray_calls: false,
            missed: MissedFrames::default(),
            dropped: 0,
            drops_before: drops_of(&hold),
        })
    }

    /// Begins the first frame, and takes the profiler from any earlier history.
    #[inline(never)]
    pub(super) fn attach(&mut self) -> Result<(), Error> {
        let mut hold = self.profiler.rest()?;
        let events = hold.rota.schedule.events();
        iter::zip(&mut self.legend.events, events).for_each(|(to, it)| *to = *it);
        self.ledger.restart(&hold);
        self.set_spike(None);
        hold.stopwatch = Some(Stopwatch::new(self.identity()));
        self.profiler.wake(hold)
    }

    pub(super) fn use_clock(&mut self, clock: Clock) -> Result<(), Error> {
        if clock.hz == 0 {
            return Err(Error::OutOfRange);
        }
        let has_ticks = matches!(self.budget.map(|it| it.limit), Some(Limit::Ticks(_)));
        if has_ticks || self.last_words != 0 || self.missed.bypassed != 0 {
            return Err(Error::OutOfOrder);
        }
        drop(self.hold()?);
        let mut hold = self.profiler.rest()?;
        if let Some(stopwatch) = &mut hold.stopwatch {
            stopwatch.use_clock(clock);
        }
        self.rate = Some(TickRate::Hertz(clock.hz));
        self.profiler.wake(hold)
    }

    #[inline(never)]
    pub(super) fn end_frame(&mut self) -> Result<(), Error> {
        let mut hold = self.hold()?;
        let innermost = hold.key;
        hold.time(false);
        self.trace_open_calls(&hold);
        let mut outcome = hold.pause(innermost, true);
        if outcome.is_ok() {
            self.record(&mut hold);
            let next = hold.rota.next_turn();
            outcome = hold.resume(innermost, next);
        } else {
            self.has_stray_calls |= !innermost.is(hold.tree.root);
        }
        hold.time(true);
        outcome
    }

    #[inline]
    pub(super) fn last(&self) -> Option<Frame<'_, 'a, P::Core>> {
        Frame::new(&self.legend, self.last.get(..self.last_words)?)
    }

    pub(super) fn is_frozen(&self) -> bool {
        self.spike.is_some_and(|spike| spike.left == 0)
    }

    pub(super) fn waiting(&self) -> usize {
        self.ring.len
    }

    pub(super) fn pop(&mut self) -> Option<Frame<'_, 'a, P::Core>> {
        if self.ring.len == 1 {
            self.set_spike(None);
        }
        Frame::new(&self.legend, self.ring.pop()?)
    }

    /// No two histories that exist at once have the same.
    fn identity(&self) -> usize {
        self.last.as_ptr().addr()
    }

    fn hold(&self) -> Result<Hold<'h, 'a, P, GROUPS>, Error> {
        let hold = self.profiler.hold()?;
        match &hold.stopwatch {
            Some(stopwatch) if stopwatch.owner == self.identity() => Ok(hold),
            _ => Err(Error::OutOfOrder),
        }
    }

    /// Gives the tracer this frame's part of each call that is still open.
    #[inline(never)]
    fn trace_open_calls(&self, hold: &Hold<'_, 'a, P, GROUPS>) {
        let Some(calls) = self.legend.calls.filter(|_| !hold.key.is(hold.tree.root)) else {
            return;
        };
        // Calls that cannot be read are counted as missing from the trace.
        if let Ok(now) = hold.rota.pmu.peek(hold.rota.used) {
            let open = hold.tree.open(hold.key).filter(|it| !it.is(hold.tree.root));
            open.for_each(|path| calls.push(path, hold.rota.used, &now));
        }
    }

    /// Makes the frame that has just ended the last, and offers it to the ring.
    #[inline(never)]
    fn record(&mut self, state: &mut State<'a, P, GROUPS>) {
        let was_reset = state.stopwatch.as_ref().is_some_and(|it| it.was_reset);
        let time = state.stopwatch.as_mut().and_then(Stopwatch::end_frame);
        if was_reset {
            self.ledger.clear();
            self.drops_before = 0;
        }
        let (drops, frames) = (drops_of(state), frames_of(state));
        let dropped = drops.saturating_sub(mem::replace(&mut self.drops_before, drops));
        self.dropped = self.dropped.saturating_add(dropped);
        let ended = frames.wrapping_sub(mem::replace(&mut self.ledger.frames, frames));
        let number = self.number;
        self.legend.newest = state.tree.newest();
        self.number = number.wrapping_add(ended);
        let written = self.legend.calls.map_or(0, CallRing::written);
        let first_call = mem::replace(&mut self.first_call, written);
        let has_stray_calls = mem::take(&mut self.has_stray_calls);
        if ended != 1 {
            self.missed.bypassed = self.missed.bypassed.saturating_add(ended);
            self.ledger.restart(state);
            return;
        }

        let settled = self.ledger.settle(state, self.last);
        let can_place_calls = settled.is_smooth && !was_reset && !has_stray_calls;
        let mut header = Header {
            number,
            columns: settled.columns,
            is_over_budget: false,
            time,
            first_call,
            traced: written.wrapping_sub(first_call) * u32::from(can_place_calls),
            pieces: settled.pieces,
        };
        self.last_words = settled.words;
        self.set_header(header);
        if self.is_over_budget() {
            header.is_over_budget = true;
            self.set_header(header);
        }
        self.keep(&header);
    }

    fn set_header(&mut self, header: Header) {
        if let Some(place) = self.last.first_chunk_mut() {
            *place = header.to_words();
        }
    }

    #[inline(never)]
    fn is_over_budget(&self) -> bool {
        let exceeds = |limit| {
            let frame = self.last()?;
            Some(match limit {
                Limit::Count(position, most) => {
                    frame.region(0)?.total_at(position)?.value()? > most
                }
                Limit::Ticks(most) => frame.ticks()? > most,
            })
        };
        self.budget.and_then(|budget| exceeds(budget.limit)) == Some(true)
    }

    fn keep(&mut self, header: &Header) {
        if self.is_frozen() || !self.make_room_and_push() {
            self.missed.frozen = self.missed.frozen.saturating_add(1);
            self.set_spike(self.spike.map(|spike| Spike { left: 0, ..spike }));
            return;
        }
        let mut spike = match (self.spike, self.budget) {
            (Some(spike), _) => Spike {
                left: spike.left - 1,
                ..spike
            },
            (None, Some(budget)) if header.is_over_budget => Spike {
                number: header.number,
                first_call: header.first_call,
                left: budget.after,
            },
            _ => return,
        };
        // Another frame like this one would overwrite the spike's calls.
        let since = u64::from(self.first_call.wrapping_sub(spike.first_call));
        if (self.legend.calls).is_some_and(|it| since + u64::from(header.traced) > it.room() as u64)
        {
            spike.left = 0;
        }
        self.set_spike(Some(spike));
    }

    /// Returns false if the last frame could only take the place of the spike.
    fn make_room_and_push(&mut self) -> bool {
        let frame = self.last.get(..self.last_words).unwrap_or_default();
        while !self.ring.push(frame) {
            let oldest = self.ring.oldest().and_then(<[u64]>::first_chunk);
            let oldest = oldest.map(|words| Header::from_words(words).number);
            if oldest.is_none() || oldest == self.spike.map(|spike| spike.number) {
                return false;
            }
            self.ring.pop();
            self.missed.overwritten = self.missed.overwritten.saturating_add(1);
        }
        true
    }

    fn set_spike(&mut self, spike: Option<Spike>) {
        self.spike = spike;
        if let Some(calls) = self.legend.calls {
            calls.set_recording(!self.is_frozen());
        }
    }
}

fn drops_of<P: Pmu, const GROUPS: usize>(state: &State<'_, P, GROUPS>) -> u64 {
    let drops = state.tree.drops;
    (drops.table_full.saturating_add(drops.too_deep)).saturating_add(drops.unread)
}

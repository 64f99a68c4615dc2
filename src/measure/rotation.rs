//! Counts more events than there are counters, by giving each frame another group.

use core::fmt;

use super::turns::{Turns, next_turn, shared_modes};
use super::{Accumulator, Passes};
use crate::driver::Selection;
use crate::{Core, Count, CounterId, Error, Event, Marks, PlanError, Pmu, Tally};

/// Counts a different group of up to `N` events in each frame, and scales each count up to the
/// whole time. Time is cycles, or the caller's clock `K`.
///
/// The estimate is good if frames are alike. If the time does not advance, frames stand in for it.
/// While a frame runs, use the monitor for nothing else.
///
/// ```
/// use tickmark::armv6::{self, Arm1176, arm1176::*};
/// use tickmark::{Marks, measure::Rotation, mock};
///
/// let cpu = mock::Cpu::<Arm1176>::new();
/// let mut pmu = armv6::Monitor::new(&cpu)?;
///
/// let events = [CPU_CYCLES, DCACHE_MISS, ICACHE_MISS, DTLB_MISS, ITLB_MISS];
/// let mut rotation = Rotation::<_, 5>::by_cycles(&pmu, &events)?;
/// for _ in 0..10 {
///     rotation.next_frame(&mut pmu)?;
///     cpu.emit(CPU_CYCLES, 1000);
///     cpu.emit(DCACHE_MISS, 7);
/// }
/// let tally = rotation.stop(&mut pmu)?;
/// assert_eq!(tally.get(CPU_CYCLES).exact(), Some(10_000));
/// assert_eq!(tally.get(DCACHE_MISS).to_string(), "70 (scaled, 50% covered)");
/// # Ok::<(), tickmark::Error>(())
/// ```
#[derive(Clone)]
pub struct Rotation<C: Core, const N: usize, K = fn() -> u64> {
    passes: Passes<C, N>,
    time: Time<C, K>,
    /// The pass that the running frame counts, or the next frame will.
    pass: usize,
    frame: Accumulator<C>,
    shares: [Share; N],
    whole: Length,
}

#[derive(Clone)]
enum Time<C, K> {
    Cycles(CounterId, Event<C>),
    Clock { read: K, frame_began: u64 },
}

#[derive(Clone, Copy, Default)]
struct Length {
    time: u64,
    frames: u64,
    /// The marks of the time.
    marks: Marks,
}

impl Length {
    fn add_frame(&mut self, time: Count) {
        self.time = self.time.saturating_add(time.value().unwrap_or(0));
        self.frames = self.frames.saturating_add(1);
        self.marks |= time.marks() & Marks::POSSIBLY_WRAPPED;
    }
}

/// One event's count, and the frames in which it had a counter.
#[derive(Clone, Copy, Default)]
struct Share {
    count: Option<Count>,
    covered: Length,
}

impl<C: Core, const N: usize> Rotation<C, N> {
    /// Scales by cycles. That is free on ARM; on PowerPC and MIPS it takes a counter from every
    /// group, which [`by_clock`](Self::by_clock) does not.
    ///
    /// # Errors
    /// As for [`Passes::on`], and if no counter can be spared.
    pub fn by_cycles(pmu: &impl Pmu<Core = C>, events: &[Event<C>]) -> Result<Self, PlanError<C>> {
        let modes = shared_modes(events).map_err(|[first, other]| {
            (PlanError::new(Error::MixedModes).naming(first)).naming(other)
        })?;
        let cycles = Event::CYCLES_OR_TIME.in_modes(modes);
        let mut best: Result<Self, PlanError<C>> = Err(PlanError::new(Error::NoCounters));
        for id in (cycles.counters() & pmu.counters()).ids() {
            match (
                Passes::around(Some((id, cycles)), pmu.counters(), events),
                &best,
            ) {
                (Ok(passes), Ok(other)) if passes.count() > other.passes.count() => {}
                (Ok(passes), _) => best = Ok(Self::new(passes, Time::Cycles(id, cycles))),
                (Err(error), Err(_)) => best = Err(error),
                (Err(_), Ok(_)) => {}
            }
        }
        best
    }
}

impl<C: Core, const N: usize, K: FnMut() -> u64> Rotation<C, N, K> {
    /// Scales by `clock`, which may tick in any unit but must not run backwards or wrap.
    ///
    /// # Errors
    /// As for [`Passes::on`].
    pub fn by_clock(
        pmu: &impl Pmu<Core = C>,
        events: &[Event<C>],
        clock: K,
    ) -> Result<Self, PlanError<C>> {
        let time = Time::Clock {
            read: clock,
            frame_began: 0,
        };
        Ok(Self::new(Passes::on(pmu.counters(), events)?, time))
    }

    fn new(passes: Passes<C, N>, time: Time<C, K>) -> Self {
        Self {
            passes,
            time,
            pass: 0,
            frame: Accumulator::new(Selection::EMPTY),
            shares: [Share::default(); N],
            whole: Length::default(),
        }
    }

    /// How many frames it takes for every event to have had its turn.
    pub fn groups(&self) -> usize {
        self.passes.count().max(1)
    }

    /// Ends the running frame, if there is one, and begins the next with the next group.
    ///
    /// # Errors
    /// If the monitor lacks a counter, or a console's system call fails. [`Error::Disturbed`] if
    /// other code stopped the monitor: that frame is left out, and the next call begins another.
    pub fn next_frame(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        self.end_frame(pmu)?;
        let mut selection = *self.passes.plan(self.pass).selection();
        match &mut self.time {
            Time::Cycles(id, cycles) => selection.set(*id, *cycles),
            Time::Clock { read, frame_began } => *frame_began = read(),
        }
        self.frame = Accumulator::new(selection);
        self.frame.start(pmu)
    }

    /// Ends the running frame, if there is one, and returns the estimates. More frames may follow.
    ///
    /// # Errors
    /// As for [`next_frame`](Self::next_frame).
    pub fn stop(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<Tally<C, N>, Error> {
        self.end_frame(pmu)?;
        Ok(self.tally())
    }

    fn end_frame(&mut self, pmu: &mut impl Pmu<Core = C>) -> Result<(), Error> {
        if !self.frame.is_running() {
            return Ok(());
        }
        self.frame.stop(pmu)?;
        let time = match &mut self.time {
            Time::Cycles(id, cycles) => self.frame.count(&cycles.cast(), Some(*id)),
            Time::Clock { read, frame_began } => Count::new(read().saturating_sub(*frame_began)),
        };
        self.whole.add_frame(time);
        for (position, event, id) in self.passes.members(self.pass) {
            if let Some(share) = self.shares.get_mut(position) {
                let count = self.frame.count(&event.cast(), Some(id));
                share.count = Some(share.count.map_or(count, |earlier| earlier.plus(count)));
                share.covered.add_frame(time);
            }
        }
        self.pass = next_turn(self.pass, self.groups());
        Ok(())
    }

    /// The estimates over the frames that have ended.
    pub fn tally(&self) -> Tally<C, N> {
        self.passes.tally(|position| {
            let Share { count, covered } = *self.shares.get(position)?;
            let (count, whole) = (count?, self.whole);
            let scale = |count, covered, whole| Turns { covered, whole }.scale(count);
            Some(if covered.frames == whole.frames {
                count
            } else if 0 < covered.time && covered.time < whole.time {
                scale(count.marked(whole.marks), covered.time, whole.time)
            } else {
                scale(count, covered.frames, whole.frames)
            })
        })
    }
}

impl<C: Core, const N: usize, K> fmt::Debug for Rotation<C, N, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rotation")
            .field("passes", &self.passes)
            .field("frames", &self.whole.frames)
            .finish_non_exhaustive()
    }
}

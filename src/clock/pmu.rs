//! The clock as a [`Pmu`].

use core::hint::black_box;

use super::cores::{COUNTER, COUNTERS};
use super::timer::NANOSECONDS_PER_SECOND;
use super::{AnyClock, Monitor, Source, State};
use crate::driver::{
    self, Caveats, Driver, Look, Overflow, PerCounter, Reading, Selection, Site, Stamp, TickRate,
    WideWords, Words,
};
use crate::{CounterId, Counters, Error, Pmu};

impl<S: Source> Monitor<S> {
    fn words(&self) -> WideWords<1> {
        let mut words = WideWords::ZERO;
        words.set_wide(COUNTER, self.nanoseconds.get());
        words
    }

    /// One copy of this serves every closure, which makes the overhead a constant.
    #[inline(never)]
    fn bracket(&mut self, work: &mut dyn FnMut(), token: &mut u32) {
        let work = black_box(work);
        self.reopen(&Selection::EMPTY, token);
        work();
        self.close(&Selection::EMPTY, token);
    }
}

impl<S: Source> Pmu for Monitor<S> {
    type Core = AnyClock;
    type State = State;

    driver::counter_handle!();

    fn counters(&self) -> Counters {
        COUNTERS
    }

    fn caveats(&self) -> Caveats {
        let caveats = Caveats::NONE.with_wide(COUNTERS);
        caveats.with_unknown_wraps(self.dial.can_lap)
    }

    #[inline]
    fn resume(&mut self) -> Result<(), Error> {
        if !self.is_running {
            self.is_running = true;
            self.count_from_now();
        }
        Ok(())
    }

    /// It stops even if it fails, with [`Error::Disturbed`] for a reading that makes no sense.
    #[inline]
    fn stop(&mut self) -> Result<(), Error> {
        let outcome = self.finish();
        self.is_running = false;
        outcome
    }

    fn overflowed(&self) -> Result<Counters, Error> {
        Ok(Counters::empty())
    }

    fn save(&mut self) -> Result<State, Error> {
        let state = self.state();
        // Another monitor may restore what is shared, and it could not start this one again.
        self.is_running &= self.shared.is_some();
        Ok(state)
    }

    fn restore(&mut self, state: &State) -> Result<(), Error> {
        self.set_state(state);
        Ok(())
    }
}

impl<S: Source> Driver<AnyClock> for Monitor<S> {
    /// The clock's faults before the window. Any more mark its count.
    type Token = u32;

    const OVERFLOW: Overflow = Overflow::Unknown;

    /// The clock's faults so far. Totals and regions take any more as a disturbance.
    fn prepare(&self, _: &Selection<AnyClock>) -> Result<WideWords<1>, Error> {
        Ok(Words::splat(self.faults.get()))
    }

    #[inline(always)]
    fn launch(
        &mut self,
        _: &Selection<AnyClock>,
        faults: &mut WideWords<1>,
        start: Option<u32>,
    ) -> Result<(), Error> {
        self.is_running = false;
        self.load(start.unwrap_or(0).into());
        if start.is_some() {
            self.resume()?;
        }
        *faults = Words::splat(self.faults.get());
        Ok(())
    }

    #[inline(always)]
    fn read_own(
        &mut self,
        counters: Counters,
        faults: &WideWords<1>,
        _: Counters,
        look: Look,
        take: impl FnMut(CounterId, u64),
    ) -> Result<bool, Error> {
        // A look begins here, and only its own reading needs confirming.
        self.was_peeked.set(false);
        let found = match look {
            Look::Check => self.faults.get(),
            _ => self.checked_faults(),
        };
        Error::Disturbed.unless(found == faults.of(COUNTER) && self.is_running)?;
        if look == Look::Stop {
            self.stop()?;
        }
        if look != Look::Check {
            driver::take_each(counters, &self.peek(counters)?, take);
        }
        Ok(true)
    }

    #[inline]
    fn peek(&self, counters: Counters) -> Result<WideWords<1>, Error> {
        COUNTERS.require_all(counters)?;
        self.advance()?;
        self.was_peeked.set(true);
        Ok(self.words())
    }

    fn clear_overflow(&mut self, counters: Counters) -> Result<(), Error> {
        COUNTERS.require_all(counters)
    }

    fn spin(&self, turns: u32) {
        for turn in 0..turns {
            black_box(turn);
        }
    }

    /// It follows a poll's or a frame's reading, and shows one that was a lap high.
    fn stamp(&self) -> Result<Option<Stamp>, Error> {
        if S::IS_STEADY {
            // The count has 64 bits, so it needs no second clock to bound it.
            return Ok(None);
        }
        if self.was_peeked.take() {
            self.advance()?;
        }
        Ok(self.frame_ticks().map(|now| Stamp::new(now, 64, 1)))
    }

    fn tick_rate(&self) -> Option<TickRate> {
        (!self.dial.can_lap).then_some(TickRate::Hertz(NANOSECONDS_PER_SECOND))
    }

    /// A clock that can lap may do so while the profiler is paused, so it cannot place frames.
    fn frame_ticks(&self) -> Option<u64> {
        let first = self.tick_rate().and_then(|_| self.wall_position())?;
        // One reading may be a lap high.
        let position = match S::IS_STEADY {
            true => first,
            false => first.min(self.wall_position()?),
        };
        Some(self.dial.nanoseconds(position, &mut 0))
    }

    fn is_private(&self) -> bool {
        self.shared.is_none()
    }

    fn site(&self) -> Site {
        Site::Clock
    }

    #[inline]
    fn open(&mut self, selection: &Selection<AnyClock>) -> Result<u32, Error> {
        self.select(selection)?;
        let token = self.faults.get();
        self.resume().map(|()| token)
    }

    #[inline]
    fn close(&mut self, _: &Selection<AnyClock>, _: &mut u32) {
        // `collect` finds any fault.
        self.stop().ok();
    }

    #[inline]
    fn reopen(&mut self, _: &Selection<AnyClock>, _: &mut u32) {
        self.resume().ok();
    }

    fn collect(
        &mut self,
        _: &Selection<AnyClock>,
        token: &u32,
    ) -> Result<Reading<AnyClock>, Error> {
        self.advance().ok();
        let reading = Reading::new(self.words(), Counters::empty());
        Ok(reading.changed_by(self.checked_faults() ^ token))
    }

    fn enclose<R>(
        &mut self,
        selection: &Selection<AnyClock>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, u32), Error> {
        self.select(selection)?;
        let (mut work, mut result, mut token) = (Some(work), None, self.faults.get());
        self.bracket(&mut || result = work.take().map(|work| work()), &mut token);
        Ok((result.ok_or(Error::OutOfOrder)?, token))
    }
}

impl<S: Source> PerCounter for Monitor<S> {
    /// There is one event, which the counter always has.
    fn select_one(&mut self, _: CounterId, _: &Selection<AnyClock>) -> Result<(), Error> {
        Ok(())
    }

    fn write_one(&mut self, id: CounterId, value: u32) -> Result<(), Error> {
        self.write_wide(id, value.into())
    }

    fn write_wide(&mut self, _: CounterId, value: u64) -> Result<(), Error> {
        self.load(value);
        Ok(())
    }
}

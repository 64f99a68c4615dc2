//! The clock's monitor, on clocks that the tests wind by hand, and the monitor that is nothing.

#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

mod counting;
mod faults;
mod foreign;
mod laps;
mod locked;
mod nothing;
mod regions;
mod reports;
#[path = "../support/spelled_out.rs"]
mod spelled_out;
mod steady;
mod threads;

use std::cell::Cell;

use tickmark::clock::{Monitor, Source, TIME, Timer};
use tickmark::profile::Profiler;
use tickmark::{Count, Pmu};

/// A clock that ticks once at each reading, and otherwise as a test says.
struct Fake {
    timer: Timer,
    /// The readings in a lap, and whether they count down.
    lap: i128,
    is_falling: bool,
    now: Cell<i128>,
    per_reading: Cell<i128>,
}

type Clock = &'static Fake;

impl Fake {
    fn new(timer: Timer, lap: i128, is_falling: bool) -> Clock {
        Box::leak(Box::new(Self {
            timer,
            lap,
            is_falling,
            // Near the end of a lap, so that every test crosses one.
            now: Cell::new(lap - 500),
            per_reading: Cell::new(1),
        }))
    }

    fn rising(hz: u64, bits: u32) -> Clock {
        Self::new(Timer::rising(hz, bits), 1 << bits, false)
    }

    /// A PSP's.
    fn microseconds() -> Clock {
        let clock = Self::rising(1_000_000, 64);
        clock.now.set(0);
        clock
    }

    fn systick(hz: u64, top: u64) -> Clock {
        Self::new(Timer::falling(hz, 24).with_top(top), (top + 1).into(), true)
    }

    fn monitor(&'static self) -> Monitor<Clock> {
        Monitor::new(self, self.timer).unwrap()
    }

    fn pass(&self, ticks: i128) {
        self.now.set(self.now.get() + ticks);
    }
}

impl Source for Clock {
    fn ticks(&self) -> u64 {
        self.pass(self.per_reading.get());
        let sign = if self.is_falling { -1 } else { 1 };
        (sign * self.now.get()).rem_euclid(self.lap) as u64
    }
}

/// The total time of the region at this path.
fn total<P: Pmu<Core = tickmark::clock::AnyClock>>(
    profiler: &Profiler<'_, P>,
    path: &[&str],
) -> Count {
    let profile = profiler.profile().unwrap();
    profile.find(path).unwrap().cost(TIME).total
}

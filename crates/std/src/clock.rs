//! The quickest clock that the machine has.

use std::sync::LazyLock;
use std::time::Instant;

use tickmark::clock::{Source, Timer};

/// One for all threads and captures, so that their frames line up.
static CLOCK: LazyLock<Clock> = LazyLock::new(|| match counter::rate() {
    Some(hz) => Clock::Counter {
        origin: counter::read(),
        hz,
    },
    None => Clock::System(Instant::now()),
});

/// Far more ticks than two processors' readings differ by, so that none comes before the origin.
const LEAD: u64 = 1 << 24;

#[derive(Clone, Copy, Debug)]
pub enum Clock {
    Counter { origin: u64, hz: u64 },
    System(Instant),
}

impl Clock {
    /// The program's clock. The first call takes two milliseconds.
    pub fn get() -> Self {
        *CLOCK
    }

    pub fn hz(self) -> u64 {
        match self {
            Self::Counter { hz, .. } => hz,
            Self::System(_) => 1_000_000_000,
        }
    }

    pub fn timer(self) -> Timer {
        Timer::rising(self.hz(), u64::BITS)
    }
}

impl Source for Clock {
    const IS_STEADY: bool = true;

    #[inline(always)]
    fn ticks(&self) -> u64 {
        #[inline(never)]
        fn since(origin: &Instant) -> u64 {
            origin.elapsed().as_nanos() as u64
        }
        match self {
            Self::Counter { origin, .. } => {
                counter::read().wrapping_sub(*origin).wrapping_add(LEAD)
            }
            Self::System(origin) => since(origin),
        }
    }
}

/// The time-stamp counter. The crates that read it spin for up to 200 ms first, to find its rate.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod counter {
    use std::arch::x86_64::{__cpuid, _rdtsc};
    use std::time::{Duration, Instant};
    use std::{fs, thread};

    /// Each end is known to some tens of nanoseconds, so this gives the rate to 1 part in 20,000.
    const INTERVAL: Duration = Duration::from_millis(2);
    const CLOCK_SOURCES: &str =
        "/sys/devices/system/clocksource/clocksource0/available_clocksource";

    #[inline(always)]
    pub fn read() -> u64 {
        // SAFETY: every x86-64 has the instruction, and it changes nothing.
        unsafe { _rdtsc() }
    }

    /// The counter's ticks in a second: `None` unless it keeps one rate, and all processors agree
    /// on it.
    pub fn rate() -> Option<u64> {
        // Linux takes it off the list if it finds that they disagree.
        let is_distrusted = fs::read_to_string(CLOCK_SOURCES)
            .is_ok_and(|names| !names.split_whitespace().any(|name| name == "tsc"));
        if !is_invariant() || is_distrusted {
            return None;
        }
        let (first, began) = both_clocks()?;
        thread::sleep(INTERVAL);
        let (last, ended) = both_clocks()?;
        let ticks = u128::from(last.checked_sub(first)?);
        let hz = (ticks * 1_000_000_000).checked_div((ended - began).as_nanos())?;
        u64::try_from(hz).ok().filter(|hz| *hz > 0)
    }

    #[allow(unused_unsafe, reason = "later compilers take `__cpuid` as safe")]
    fn is_invariant() -> bool {
        const HIGHEST_LEAF: u32 = 0x8000_0000;
        const POWER_MANAGEMENT: u32 = 0x8000_0007;
        const INVARIANT: u32 = 1 << 8;
        // SAFETY: every x86-64 has the instruction, and it changes nothing.
        let leaf = |number| unsafe { __cpuid(number) };
        leaf(HIGHEST_LEAF).eax >= POWER_MANAGEMENT && leaf(POWER_MANAGEMENT).edx & INVARIANT != 0
    }

    /// The counter and the system's clock at one moment, from the try that was least held up.
    fn both_clocks() -> Option<(u64, Instant)> {
        let tries = (0..16).map(|_| (Instant::now(), read(), Instant::now()));
        let (before, ticks, after) = tries.min_by_key(|(before, _, after)| *after - *before)?;
        Some((ticks, before + (after - before) / 2))
    }
}

/// Elsewhere the system's clock is little slower than the counter behind it.
#[cfg(not(target_arch = "x86_64"))]
mod counter {
    pub fn read() -> u64 {
        0
    }

    pub fn rate() -> Option<u64> {
        None
    }
}

//! Turns what the kernel reports of an event into a value that never falls.

/// What the kernel reports of an event, since it was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sample {
    pub count: u64,
    /// The nanoseconds for which the thread ran with the event on.
    pub enabled: u64,
    /// Those of them for which it had a counter.
    pub running: u64,
}

impl Sample {
    /// The sample of an event that is open on two kinds of core. The other was on for less time, or
    /// the same.
    pub const fn joined(self, other: Self) -> Self {
        Self {
            count: self.count.wrapping_add(other.count),
            enabled: other.enabled,
            running: self.running.wrapping_add(other.running),
        }
    }

    const fn since(self, earlier: Self) -> Self {
        Self {
            count: self.count.wrapping_sub(earlier.count),
            enabled: self.enabled.saturating_sub(earlier.enabled),
            running: self.running.saturating_sub(earlier.running),
        }
    }

    /// The time without a counter.
    pub const fn missed(self) -> u64 {
        self.enabled.saturating_sub(self.running)
    }
}

/// One counter's value: what was counted, and an estimate for the time that was missed.
///
/// To scale the whole count at each read, as perf does, would let the value fall. So each missed
/// stretch is made up once, at the mean rate so far. For a single read, the two agree.
#[derive(Clone, Copy, Debug, Default)]
pub struct Meter {
    pub value: u64,
    start: Sample,
    last: Sample,
    /// The missed time that the value allows for.
    made_up: u64,
    /// The part of an event that rounding has left out.
    fraction: f64,
}

impl Meter {
    /// For an event that has just been opened.
    pub fn holding(value: u64) -> Self {
        Self {
            value,
            ..Self::default()
        }
    }

    /// Begins again from zero, with the same open event.
    pub fn restart(&mut self) {
        *self = Self {
            start: self.last,
            last: self.last,
            ..Self::default()
        };
    }

    /// All that was reported since the start.
    pub const fn window(&self) -> Sample {
        self.last.since(self.start)
    }

    #[inline]
    pub fn advance(&mut self, now: Sample) {
        self.value = self.value.wrapping_add(now.since(self.last).count);
        self.last = now;
        if self.window().missed() > self.made_up {
            self.make_up();
        }
    }

    #[cold]
    fn make_up(&mut self) {
        let window = self.window();
        // A short span of a total may get no turn at all, and then the earlier ones give the rate.
        let Some(seen) = [window, self.last]
            .into_iter()
            .find(|sample| sample.running > 0)
        else {
            return;
        };
        let time = window.missed() - self.made_up;
        let events = self.fraction + seen.count as f64 * time as f64 / seen.running as f64;
        self.value = self.value.wrapping_add(events as u64);
        (self.made_up, self.fraction) = (window.missed(), events.fract());
    }
}

//! A number, and how far it can be trusted.

bitflags::bitflags! {
    /// The reasons why a count may not be exact.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Marks: u16 {
        /// Estimated from part of the time: see [`Count::coverage`].
        const SCALED = 1 << 0;
        /// The event, or the divided cycle counter, is known to be inaccurate.
        const APPROXIMATE = 1 << 1;
        /// The counter wrapped, or had the time to: the true count may be higher.
        const POSSIBLY_WRAPPED = 1 << 2;
        /// The counter or the event does not count on this machine. There is no value.
        const NOT_COUNTING = 1 << 3;
        /// The event never had a counter. There is no value.
        const NOT_SCHEDULED = 1 << 4;
        /// The core lacks the preset. There is no value.
        const UNSUPPORTED = 1 << 5;
        /// The system gives no way to see a wrap. That is no known fault, so the count is exact.
        const WRAP_UNKNOWN = 1 << 6;
        /// Other code stopped, zeroed or reprogrammed the counter. What it counted then is left
        /// out, so the true count is higher. If that was all of it, there is no value either, and
        /// [`NOT_COUNTING`](Self::NOT_COUNTING) is set too.
        const DISTURBED = 1 << 7;
        /// Another thread or a handler is known to have run within the region, and what it did is
        /// in the count. The true count is lower.
        const PREEMPTED = 1 << 8;
    }
}

impl Marks {
    const NO_VALUE: Self = Self::NOT_COUNTING
        .union(Self::NOT_SCHEDULED)
        .union(Self::UNSUPPORTED);

    /// The marks for the sum of two counts of one event: those of either, but not "not counting" if
    /// the event moved in one.
    pub(crate) fn merged(self, other: Self) -> Self {
        ((self | other) - Self::NOT_COUNTING) | (self & other)
    }
}

/// How often an event happened, and how far that can be trusted.
///
/// ```
/// use tickmark::{Count, Marks};
///
/// let count = Count::new(500).scaled(1, 4);
/// assert_eq!((count.value(), count.exact(), count.raw()), (Some(2000), None, 500));
/// assert_eq!(count.coverage(), Count::FULL_COVERAGE / 4);
/// assert_eq!(count.marked(Marks::NOT_COUNTING).value(), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count {
    value: u64,
    raw: u64,
    marks: Marks,
    coverage: u16,
}

impl Count {
    /// The [`coverage`](Self::coverage) of an event that was counted all the time.
    pub const FULL_COVERAGE: u16 = 10_000;

    pub(crate) const NOT_SCHEDULED: Self = Self::new(0).marked(Marks::NOT_SCHEDULED);

    /// The count of an event that had no counter.
    pub(crate) const fn absent<C: Copy>(event: super::Event<C>) -> Self {
        match event.is_supported() {
            true => Self::NOT_SCHEDULED,
            false => Self::new(0).marked(Marks::UNSUPPORTED),
        }
    }

    /// An exact count.
    pub const fn new(value: u64) -> Self {
        Self::from_parts(value, value, Marks::empty(), Self::FULL_COVERAGE)
    }

    /// Rebuilds a count from its parts, as when reading a log.
    pub const fn from_parts(value: u64, raw: u64, marks: Marks, coverage: u16) -> Self {
        Self {
            value,
            raw,
            marks,
            coverage,
        }
    }

    /// The best figure there is, or `None` if nothing was counted. Mind its [`marks`](Self::marks).
    pub const fn value(self) -> Option<u64> {
        if self.marks.intersects(Marks::NO_VALUE) {
            None
        } else {
            Some(self.value)
        }
    }

    /// The value, only if no fault is known.
    pub const fn exact(self) -> Option<u64> {
        if self.is_exact() {
            Some(self.value)
        } else {
            None
        }
    }

    /// Whether no fault is known.
    pub const fn is_exact(self) -> bool {
        self.marks.difference(Marks::WRAP_UNKNOWN).is_empty()
    }

    /// What was counted, before calibration or scaling.
    pub const fn raw(self) -> u64 {
        self.raw
    }

    /// The reasons why it may not be exact.
    pub const fn marks(self) -> Marks {
        self.marks
    }

    /// The share of the time for which it was counted, in hundredths of a percent.
    pub const fn coverage(self) -> u16 {
        self.coverage
    }

    /// This count with these marks added.
    #[must_use]
    pub const fn marked(mut self, marks: Marks) -> Self {
        self.marks = self.marks.union(marks);
        self
    }

    /// The count less `overhead`, and never below zero.
    #[must_use]
    pub const fn less(mut self, overhead: u64) -> Self {
        self.value = self.value.saturating_sub(overhead);
        self
    }

    /// The sum of two counts of one event, with the lesser coverage.
    pub(crate) fn plus(self, other: Self) -> Self {
        let (value, raw) = (
            self.value.saturating_add(other.value),
            self.raw.saturating_add(other.raw),
        );
        Self::from_parts(
            value,
            raw,
            self.marks.merged(other.marks),
            self.coverage.min(other.coverage),
        )
    }

    /// The estimate for a time of `whole`, from a count over `covered` of it.
    #[must_use]
    pub fn scaled(self, covered: u64, whole: u64) -> Self {
        if covered >= whole {
            return self;
        }
        let Some(value) = mul_div(self.value, whole, covered) else {
            return Self::from_parts(0, self.raw, self.marks | Marks::NOT_SCHEDULED, 0);
        };
        // Rounding must not make a partial coverage look full.
        let coverage = mul_div(covered, self.coverage.into(), whole).unwrap_or(0);
        let coverage = (coverage as u16).min(Self::FULL_COVERAGE - 1);
        Self::from_parts(value, self.raw, self.marks | Marks::SCALED, coverage)
    }
}

/// `value * times / over`, rounded to the nearest and saturating; `None` over zero.
pub(crate) fn mul_div(value: u64, times: u64, over: u64) -> Option<u64> {
    let product = u128::from(value) * u128::from(times) + u128::from(over / 2);
    let (mut high, mut low) = ((product >> 64) as u64, product as u64);
    if high == 0 {
        return low.checked_div(over);
    }
    if high >= over {
        return (over != 0).then_some(u64::MAX);
    }
    // Long division, since that of `u128` takes 400 bytes of stack.
    for _ in 0..u64::BITS {
        let carry = high >> 63 == 1;
        (high, low) = (high << 1 | low >> 63, low << 1);
        if carry || high >= over {
            (high, low) = (high.wrapping_sub(over), low | 1);
        }
    }
    Some(low)
}

#[cfg(test)]
mod tests {
    #[test]
    fn mul_div_agrees_with_wide_division() {
        let edges = || {
            (0..64)
                .step_by(3)
                .flat_map(|bit| [1 << bit, u64::MAX >> bit, 0x9E37_79B9_7F4A_7C15 >> bit])
                .chain([0])
        };
        for (value, times) in edges().flat_map(|a| edges().map(move |b| (a, b))) {
            for over in edges() {
                let wide = u128::from(value) * u128::from(times) + u128::from(over / 2);
                let wanted = (wide.checked_div(over.into()))
                    .map(|quotient| quotient.try_into().unwrap_or(u64::MAX));
                assert_eq!(super::mul_div(value, times, over), wanted);
            }
        }
    }
}

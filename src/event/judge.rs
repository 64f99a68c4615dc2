//! The one place that decides whether a counter wrapped, or other code disturbed it.

use super::{Caveats, Choices, Words, high_of};
use crate::counter::{MOST_COUNTERS, for_each_counter};
use crate::{CounterId, Counters};

/// The events in one turn of a 32-bit counter.
pub(crate) const LAP: u64 = 1 << 32;

/// More events than any program waits for.
const CENTURIES: u64 = 1 << 63;

/// A counter below this has only just overflowed, so its interrupt may still be on its way.
const JUST_OVERFLOWED: u32 = 1 << 26;
/// A handler that finds a counter beyond this is so late that it may have missed a lap too.
const LONG_OVERFLOWED: u32 = 1 << 30;

/// A clock that shows fewer cycles than this may be standing still.
const TOO_SHORT_TO_TELL: u64 = 1024;
/// Even a clock that stands still rules out this many events.
const NEARLY_A_LAP: u32 = u32::MAX - (1 << 27);
/// An event's rate is partly an estimate, so it may beat the clock by this much.
const RATE_MARGIN: u64 = 1 << 30;

/// In twice this many cycles, no event of [`PLAIN_RATE`] or less can take a lap.
const PLAIN_CYCLES: u32 = 1 << 28;
const PLAIN_RATE: u8 = 8;

/// The `limit` of [`is_plain`] for these counters, with these events and caveats.
pub(crate) fn plain_limit(counters: Counters, choices: &Choices, caveats: Caveats) -> u32 {
    match choices.highest_rate() <= PLAIN_RATE && !caveats.affected().intersects(counters) {
        true => PLAIN_CYCLES,
        false => 0,
    }
}

/// A short cut for the usual case: true only if [`Evidence::judge`] would find no lap, wrap or
/// disturbance. It is for counters that raised no flag, and did not fall where there are flags. The
/// busiest took `most` steps, while a clock or the cycle counter showed `cycles`, or up to twice that.
#[inline(always)]
pub(crate) fn is_plain(most: u32, cycles: u32, limit: u32) -> bool {
    cycles < limit && most / 2 <= cycles
}

/// A word for each counter of any core.
type Values = [u32; MOST_COUNTERS];

/// A core's [`Words`], whose last stands for the cycle counter too.
pub(crate) fn widen(words: &[u32]) -> Values {
    let last = words.last().copied().unwrap_or(0);
    let mut values = [last; MOST_COUNTERS];
    values
        .iter_mut()
        .zip(words)
        .for_each(|(value, word)| *value = *word);
    values
}

/// The high halves of the values at the two ends of some [`Evidence`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct HighHalves {
    before: Values,
    after: Values,
}

impl HighHalves {
    /// `None` for words that have none.
    #[inline(always)]
    pub(crate) fn of<W: Words>(before: &W, after: &W) -> Option<Self> {
        let halves = |words: &W| {
            let mut halves = Values::ZERO;
            for_each_counter!(id in Counters::all() => halves.set(id, high_of(words, id)));
            halves
        };
        W::IS_WIDE.then(|| Self {
            before: halves(before),
            after: halves(after),
        })
    }
}

/// How far the overflow interrupt vouches that no lap went unseen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Handler {
    /// The interrupt is not enabled.
    Absent,
    /// It is enabled, but no handler has run yet, so it may not be wired.
    Awaited,
    /// A handler has run before.
    Seen,
    /// The handler is running now.
    Running,
}

/// What a monitor showed at the two ends of a stretch of counting.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Evidence {
    /// The counters that ran.
    pub counters: Counters,
    /// Their values at the start.
    pub before: Values,
    /// Their values at the end.
    pub after: Values,
    /// Those whose overflow flag rose in between: `None` on a monitor without flags.
    pub flags: Option<Counters>,
    /// The most cycles that can have passed: `None` on a monitor without a clock.
    pub cycles: Option<u64>,
    /// How far the overflow interrupt can be relied on.
    pub handler: Handler,
}

/// What [`Evidence::judge`] found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Judgement {
    /// The counters that took a whole lap more than the difference of their values.
    pub lapped: Counters,
    /// Those that may have taken a lap unseen.
    pub wrapped: Counters,
    /// Those that had no way to show a lap.
    pub unchecked: Counters,
    /// Whether counting alone cannot explain the values. Code that writes one counter mostly
    /// writes the others too, so then none can be trusted.
    pub disturbed: bool,
}

impl Evidence {
    /// For `counters` that ran from zero to `after`, with no flags, clock or interrupt.
    #[inline]
    pub fn from_zero(counters: Counters, after: &[u32]) -> Self {
        Self {
            counters,
            before: Words::ZERO,
            after: widen(after),
            flags: None,
            cycles: None,
            handler: Handler::Absent,
        }
    }

    /// The steps that a counter took, laps aside.
    #[inline(always)]
    pub fn steps(&self, id: CounterId) -> u32 {
        self.after.of(id).wrapping_sub(self.before.of(id))
    }

    /// Weighs the evidence, for counters that had the events of `choices`.
    #[inline(never)]
    pub(crate) fn judge(&self, choices: &Choices, caveats: Caveats) -> Judgement {
        self.judge_narrow(choices, caveats, None)
    }

    /// [`judge`](Self::judge), for values that may have high halves.
    #[inline(always)]
    pub(crate) fn judge_with(
        &self,
        high: Option<&HighHalves>,
        choices: &Choices,
        caveats: Caveats,
    ) -> Judgement {
        match high {
            Some(high) => self.judge_wide(high, choices, caveats),
            None => self.judge(choices, caveats),
        }
    }

    /// The steps that a counter of 64 bits took: `None` if it fell, or rose by more than counting can.
    pub(crate) fn wide_steps(&self, high: &HighHalves, id: CounterId) -> Option<u64> {
        let join =
            |high: &Values, low: &Values| u64::from(high.of(id)) << 32 | u64::from(low.of(id));
        (join(&high.after, &self.after).checked_sub(join(&high.before, &self.before)))
            .filter(|steps| *steps < CENTURIES)
    }

    /// A counter of 64 bits takes centuries to wrap, so only other code makes it fall or overflow.
    #[inline(never)]
    fn judge_wide(&self, high: &HighHalves, choices: &Choices, caveats: Caveats) -> Judgement {
        let wide = caveats.wide() & (self.counters - caveats.dead());
        let counted =
            (self.wide_steps(high, CounterId::CYCLES)).filter(|_| wide.contains(Counters::CYCLES));
        let narrow = Self {
            counters: self.counters - wide,
            ..*self
        };
        let mut found = narrow.judge_narrow(choices, caveats, counted);
        // A system's estimates, which come with no flags, need not keep to any rate.
        let clock = counted.filter(|cycles| *cycles >= TOO_SHORT_TO_TELL && self.flags.is_some());
        let most = |id| match clock {
            Some(cycles) if choices.modes(CounterId::CYCLES).contains(choices.modes(id)) => {
                (cycles.saturating_mul(choices.most_per_cycle(id).into()))
                    .saturating_add(RATE_MARGIN)
            }
            _ => u64::MAX,
        };
        found.disturbed |= self.flags.is_some_and(|flags| flags.intersects(wide))
            || (wide.ids()).any(|id| {
                self.wide_steps(high, id)
                    .is_none_or(|steps| steps > most(id))
            });
        found
    }

    /// `counted` is what a cycle counter of 64 bits, which is not among the counters, showed.
    #[inline(always)]
    fn judge_narrow(&self, choices: &Choices, caveats: Caveats, counted: Option<u64>) -> Judgement {
        let mut found = Judgement::default();
        let alive = self.counters - caveats.dead();
        let flagged = self.flags.unwrap_or_default() & alive;
        let with_flag = match self.flags {
            Some(_) if choices.loses_flags => alive & Counters::CYCLES,
            Some(_) => alive,
            None => Counters::empty(),
        };
        for id in (flagged | with_flag).ids() {
            if !flagged.has(id) {
                found.disturbed |= self.fell(id);
                continue;
            }
            found.lapped.set(Counters::only(id), !self.fell(id));
            found
                .wrapped
                .set(Counters::only(id), !self.is_only_wrap(id));
        }

        let (cycles, timed) = match self.cycles {
            Some(cycles) => (cycles, alive),
            None => {
                let Some(cycles) = counted.or_else(|| self.counted_cycles(alive, &found, caveats))
                else {
                    found.unchecked = alive - with_flag;
                    return found;
                };
                if !with_flag.contains(Counters::CYCLES) {
                    found.unchecked = alive - with_flag;
                }
                let modes = choices.modes(CounterId::CYCLES);
                let events = alive - Counters::CYCLES;
                (
                    cycles,
                    events.filter(|id| modes.contains(choices.modes(id))),
                )
            }
        };
        let mut had_time = Counters::empty();
        for id in timed.ids() {
            let steps = self.steps(id);
            let most = cycles.saturating_mul(choices.most_per_cycle(id).into());
            let may_hide_lap = self.cycles.is_some()
                || !with_flag.has(id)
                || (flagged.has(id) && self.handler == Handler::Absent);
            if may_hide_lap && most >= LAP + u64::from(steps) {
                had_time |= Counters::only(id);
            }
            let unexplained_fall = self.fell(id) && !flagged.has(id);
            found.disturbed |= if cycles < TOO_SHORT_TO_TELL {
                unexplained_fall && steps > NEARLY_A_LAP
            } else if unexplained_fall || choices.counts_cycles(id) {
                u64::from(steps / 2) > most
            } else {
                u64::from(steps).saturating_sub(RATE_MARGIN) > most
            };
        }
        if !self.top_bits_vouch(choices, had_time) {
            found.wrapped |= had_time;
        }
        found
    }

    #[inline(always)]
    fn fell(&self, id: CounterId) -> bool {
        self.after.of(id) < self.before.of(id)
    }

    /// Whether a counter whose flag rose is known to have wrapped just once.
    fn is_only_wrap(&self, id: CounterId) -> bool {
        match self.handler {
            // The caller has promised to look at least once a lap.
            Handler::Absent => self.fell(id),
            Handler::Awaited => self.fell(id) && self.after.of(id) < JUST_OVERFLOWED,
            Handler::Seen => self.after.of(id) < JUST_OVERFLOWED,
            Handler::Running => self.after.of(id) < LONG_OVERFLOWED,
        }
    }

    /// The dedicated cycle counter, as the clock of a monitor that has no other.
    fn counted_cycles(&self, alive: Counters, found: &Judgement, caveats: Caveats) -> Option<u64> {
        let id = CounterId::CYCLES;
        alive.has(id).then(|| {
            if found.wrapped.has(id) {
                return u64::MAX;
            }
            let steps = u64::from(self.steps(id)) + u64::from(found.lapped.has(id)) * LAP;
            (steps + 1) * caveats.step(id) - 1
        })
    }

    /// A top bit interrupts half a lap ahead, so while handlers come in time no lap is lost.
    fn top_bits_vouch(&self, choices: &Choices, had_time: Counters) -> bool {
        let is_overdue = |id| {
            self.after.of(id) >= (1 << 31) + LONG_OVERFLOWED
                || (had_time.has(id) && choices.counts_cycles(id))
        };
        self.flags.is_none()
            && self.handler >= Handler::Seen
            && !self.counters.ids().any(is_overdue)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::armv7::CortexA9;
    use crate::powerpc::Gekko;
    use crate::{Core, Event, Plan};

    fn plain_cases<C: Core>(has_clock: bool) -> usize {
        let plan = Plan::<C, 2>::new(&[Event::CYCLES, Event::INSTRUCTIONS]).unwrap();
        let selection = plan.selection();
        let limit = plain_limit(selection.running(), &selection.choices, Caveats::NONE);
        let edges = || (0..32).flat_map(|bit| [1u32 << bit, (2u64 << bit).wrapping_sub(1) as u32]);
        let mut plain = 0;
        for (cycles, instructions) in edges().flat_map(|a| edges().map(move |b| (a, b))) {
            for clock in edges().step_by(if has_clock { 1 } else { 64 }) {
                let mut evidence = Evidence::from_zero(selection.running(), &[0]);
                for ((_, id), steps) in plan.iter().zip([cycles, instructions]) {
                    evidence.after.set(id.unwrap(), steps);
                }
                evidence.cycles = has_clock.then_some(clock.into());
                evidence.flags = (!has_clock).then_some(Counters::empty());
                let shown = if has_clock { clock.div_ceil(2) } else { cycles };
                if is_plain(cycles.max(instructions), shown, limit) {
                    assert_eq!(
                        evidence.judge(&selection.choices, Caveats::NONE),
                        Judgement::default()
                    );
                    plain += 1;
                }
            }
        }
        plain
    }

    #[test]
    fn the_short_cut_agrees_with_the_judge() {
        assert!(plain_cases::<Gekko>(true) > 1000);
        assert!(plain_cases::<CortexA9>(false) > 1000);
    }
}

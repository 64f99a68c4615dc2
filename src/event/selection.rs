//! What each counter is to count.

use core::marker::PhantomData;

use super::{AnyEvent, Caveats, Code, Evidence, Facts, TypedCode, shown_code};
use crate::counter::{MOST_COUNTERS, for_each_counter};
use crate::{Core, CounterId, Counters, Error, Event, Modes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Choice {
    code: Code,
    modes: Modes,
    per_cycle: u8,
}

/// A [`Selection`] without its core's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Choices {
    each: [Choice; MOST_COUNTERS],
    counters: Counters,
    /// Those of them that count cycles.
    clocks: Counters,
    /// The modes of the latest choice, which on a core with one filter are those of all.
    modes: Modes,
    /// As in the layout of its events' core.
    pub(super) loses_flags: bool,
}

impl Choices {
    pub(crate) const fn empty(loses_flags: bool) -> Self {
        Self {
            each: [Choice {
                code: 0,
                modes: Modes::DEFAULT,
                per_cycle: 1,
            }; MOST_COUNTERS],
            counters: Counters::empty(),
            clocks: Counters::CYCLES,
            modes: Modes::DEFAULT,
            loses_flags,
        }
    }

    pub(crate) const fn set(&mut self, core: &Facts, id: CounterId, event: &AnyEvent) {
        self.each[id.index()] = Choice {
            code: event.code() as Code,
            modes: event.modes(),
            per_cycle: event.most_per_cycle(),
        };
        self.counters = self.counters.union(Counters::only(id));
        self.clocks = match event.counts_same_as(core.probed[0]) {
            true => self.clocks.union(Counters::only(id)),
            false => self.clocks.difference(Counters::only(id)),
        };
        self.modes = event.modes();
        self.loses_flags = core.layout.loses_flags;
    }

    #[inline(always)]
    pub(super) const fn modes(&self, id: CounterId) -> Modes {
        self.each[id.index()].modes
    }

    #[inline(always)]
    pub(super) const fn most_per_cycle(&self, id: CounterId) -> u8 {
        self.each[id.index()].per_cycle
    }

    /// The most that any counter adds in one cycle.
    pub(super) fn highest_rate(&self) -> u8 {
        self.each
            .iter()
            .fold(0, |most, choice| most.max(choice.per_cycle))
    }

    /// Whether a counter counts every cycle.
    pub(super) const fn counts_cycles(&self, id: CounterId) -> bool {
        self.clocks.has(id)
    }
}

/// What each counter is to count: a [`Plan`](crate::Plan) as the hardware sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selection<C> {
    pub(crate) choices: Choices,
    core: PhantomData<C>,
}

impl<C: Core> Selection<C> {
    /// No event on any counter.
    pub const EMPTY: Self = Self::of(Choices::empty(
        C::LAYOUT.loses_flags && C::MEMBERS.is_empty(),
    ));

    pub(crate) const fn of(choices: Choices) -> Self {
        Self {
            choices,
            core: PhantomData,
        }
    }

    /// One event on one counter.
    ///
    /// # Errors
    /// If that counter cannot count the event, or not in its modes.
    pub fn single(id: CounterId, event: Event<C>) -> Result<Self, Error> {
        event.on(id)?.check_modes(&event.facts().layout)?;
        let mut selection = Self::EMPTY;
        selection.set(id, event);
        Ok(selection)
    }

    pub(crate) const fn set(&mut self, id: CounterId, event: Event<C>) {
        self.choices.set(event.facts(), id, &event.cast());
    }

    /// The counters that have an event.
    #[inline(always)]
    pub const fn counters(&self) -> Counters {
        self.choices.counters.intersection(C::LAYOUT.counters)
    }

    /// Whether its core [loses overflow flags](super::Layout::loses_flags).
    #[inline(always)]
    pub(crate) const fn loses_flags(&self) -> bool {
        C::LAYOUT.loses_flags && (C::MEMBERS.is_empty() || self.choices.loses_flags)
    }

    /// The counters that must run: on a core that loses flags, the cycle counter too.
    #[inline(always)]
    pub const fn running(&self) -> Counters {
        if self.loses_flags() {
            self.counters().union(Counters::CYCLES)
        } else {
            self.counters()
        }
    }

    /// A counter's event code, if it has one.
    #[inline(always)]
    pub const fn code(&self, id: CounterId) -> Option<u64> {
        if self.choices.counters.has(id) {
            Some(self.choices.each[id.index()].code as u64)
        } else {
            None
        }
    }

    /// A counter's event, as far as its code and modes go.
    #[inline(always)]
    pub(super) const fn event(&self, id: CounterId) -> Event<C> {
        let code = self.choices.each[id.index()].code;
        Event::coded(code, Counters::only(id)).in_modes(self.modes(id))
    }

    /// The modes that a counter counts in.
    #[inline(always)]
    pub const fn modes(&self, id: CounterId) -> Modes {
        if C::LAYOUT.shares_modes {
            self.choices.modes
        } else {
            self.choices.modes(id)
        }
    }

    /// The most that a counter adds in one cycle.
    pub const fn most_per_cycle(&self, id: CounterId) -> u8 {
        self.choices.most_per_cycle(id)
    }

    /// The counters that had the time to add 2³² more than the `counted` they show, given an upper
    /// bound on the `cycles` gone by.
    pub fn could_have_wrapped(&self, counted: &C::Words, cycles: u64) -> Counters {
        let mut evidence = Evidence::from_zero(self.counters(), counted.as_ref());
        evidence.cycles = Some(cycles);
        evidence.judge(&self.choices, Caveats::NONE).wrapped
    }

    /// Fails if an event's code is wider than the field that `bits` gives for its counter.
    ///
    /// A core's layout has checked the codes already, so this compiles to nothing unless the
    /// layout promises wider fields.
    #[inline(always)]
    pub fn require_bits(&self, bits: impl Fn(CounterId) -> u8) -> Result<(), Error> {
        for_each_counter!(id in self.counters() - Counters::CYCLES => {
            let (code, bits) = (self.choices.each[id.index()].code as TypedCode, bits(id));
            if bits < C::LAYOUT.code_bits_of(id) && code.checked_shr(bits.into()).unwrap_or(0) != 0 {
                let code = shown_code(code);
                return Err(Error::CodeTooWide { code, bits });
            }
        });
        Ok(())
    }

    /// The last of a monitor's event `counters` that has no event here.
    #[inline(always)]
    pub fn spare(&self, counters: Counters) -> Option<CounterId> {
        let free = counters - self.choices.counters - Counters::CYCLES;
        Some(CounterId::new(free.bits().checked_ilog2()? as u8))
    }
}

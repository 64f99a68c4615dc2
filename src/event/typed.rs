//! An event of one core.

use core::fmt;
use core::marker::PhantomData;

use super::{
    Code, Core, Facts, HOLDS_SELECTORS, Layout, Member, Modes, Preset, TypedCode, full_code,
    shown_code,
};
use crate::{CounterId, Counters, Error};

/// Something that core `C` can count, and the modes to count it in.
///
/// Each core's module has its events as constants. The portable presets are constants of this
/// type, such as [`Event::CYCLES`].
///
/// ```
/// use tickmark::mips::{Mips74k, mips_74k};
/// use tickmark::{CounterId, Event, Modes};
///
/// let misses = mips_74k::DCACHE_MISSES.in_modes(Modes::USER);
/// assert_eq!(misses.to_string(), "DCACHE_MISSES:u");
///
/// let raw = Event::<Mips74k>::raw_on(CounterId::new(1), 0x18)?;
/// assert_eq!(raw.name(), Some("DCACHE_MISSES"));
/// # Ok::<(), tickmark::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Event<C> {
    counters: Counters,
    code: Code,
    modes: Modes,
    per_cycle: u8,
    approximate: bool,
    /// Whether the core's table vouches for it: a raw code may name no event.
    listed: bool,
    preset: Option<Preset>,
    /// Whose event it is, if `C` has [members](Core::MEMBERS).
    pub(crate) member: u8,
    core: PhantomData<C>,
}

impl<C: Copy> Event<C> {
    /// An event that no counter has, to fill an array with.
    pub(crate) const NONE: Self = Self::listed(0, Counters::empty());

    /// A row of an [`event_table!`](crate::event_table), which vouches for the code.
    #[doc(hidden)]
    pub const fn listed(code: u64, counters: Counters) -> Self {
        // Only firmware for another family has too little room, and there nothing can count it.
        match code <= Code::MAX as u64 {
            true => Self::coded(code as Code, counters),
            false => Self::coded(code as Code, Counters::empty()),
        }
    }

    /// The same, for a code that is known to fit.
    pub(crate) const fn coded(code: Code, counters: Counters) -> Self {
        Self {
            counters,
            code,
            modes: Modes::DEFAULT,
            // The table of a core that takes more than two instructions in a cycle says so.
            per_cycle: 2,
            approximate: false,
            listed: true,
            preset: None,
            member: 0,
            core: PhantomData,
        }
    }

    /// Declares that the event adds at most `most` in one cycle, instead of 2.
    #[must_use]
    pub const fn per_cycle(mut self, most: u8) -> Self {
        self.per_cycle = if most == 0 { 1 } else { most };
        self
    }

    /// Declares that the event's counts are known to be inaccurate, so that they are marked.
    #[must_use]
    pub const fn approximate(mut self) -> Self {
        self.approximate = true;
        self
    }

    /// Declares that the core may not count the event at all, so that a zero is not believed.
    #[must_use]
    pub const fn doubtful(mut self) -> Self {
        self.listed = false;
        self
    }

    /// This event in these modes only. A plan refuses modes that the core cannot filter.
    #[must_use]
    pub const fn in_modes(mut self, modes: Modes) -> Self {
        self.modes = modes;
        self
    }

    /// The code that goes in the event field.
    pub const fn code(self) -> u64 {
        self.code as u64
    }

    /// The counters that can count it: none for a preset that the core lacks.
    pub const fn counters(self) -> Counters {
        self.counters
    }

    /// The modes that it counts in.
    pub const fn modes(self) -> Modes {
        self.modes
    }

    /// The most that it adds in one cycle.
    pub const fn most_per_cycle(self) -> u8 {
        self.per_cycle
    }

    /// Whether its counts are known to be inaccurate.
    pub const fn is_approximate(self) -> bool {
        self.approximate
    }

    pub(crate) const fn is_listed(self) -> bool {
        self.listed
    }

    /// False for a preset that the core lacks.
    pub const fn is_supported(self) -> bool {
        !self.counters.is_empty()
    }

    /// The preset that it came from, if any.
    pub const fn preset(self) -> Option<Preset> {
        self.preset
    }

    /// Whether both count the same thing, whatever their modes, names and choice of counter.
    pub const fn counts_same_as(self, other: Self) -> bool {
        self.code == other.code && self.counters.intersects(other.counters)
    }

    /// This event under another core's type, or [none](super::AnyEvent).
    #[inline(always)]
    pub(crate) const fn cast<D>(self) -> Event<D> {
        Event {
            counters: self.counters,
            code: self.code,
            modes: self.modes,
            per_cycle: self.per_cycle,
            approximate: self.approximate,
            listed: self.listed,
            preset: self.preset,
            member: self.member,
            core: PhantomData,
        }
    }

    /// This event, as one of this member of core `D`.
    #[inline(always)]
    pub(crate) const fn of_member<D>(mut self, number: u8) -> Event<D> {
        self.member = number;
        self.cast()
    }

    /// An event that may be in no table, on one event counter or on any.
    pub(crate) const fn unlisted(
        layout: &Layout,
        counter: Option<CounterId>,
        code: TypedCode,
    ) -> Result<Self, Error> {
        let (bits, counters) = match counter {
            None if layout.has_fixed_first() => (
                layout.code_bits[1],
                layout.event_counters().difference(Counters::C0),
            ),
            None => (layout.code_bits[0], layout.event_counters()),
            Some(id) if !layout.counters.has(id) => return Err(Error::NoSuchCounter(id)),
            Some(id) if id.is_cycles() => return Err(Error::CannotCount(id)),
            Some(id) if id.number() == 0 && layout.has_fixed_first() && !layout.codes_differ => {
                return Err(Error::CannotCount(id));
            }
            Some(id) => (layout.code_bits_of(id), Counters::only(id)),
        };
        let bits = match HOLDS_SELECTORS && bits as u32 > Code::BITS {
            true => Code::BITS as u8,
            false => bits,
        };
        if code > Code::MAX as TypedCode || TypedCode::BITS - code.leading_zeros() > bits as u32 {
            let code = shown_code(code);
            return Err(Error::CodeTooWide { code, bits });
        }
        Ok(Self::coded(code as Code, counters).doubtful())
    }

    /// With what a table's row says of it.
    #[inline(always)]
    pub(super) const fn with_row_facts(
        mut self,
        per_cycle: u8,
        approximate: bool,
        doubtful: bool,
    ) -> Self {
        (self.per_cycle, self.approximate, self.listed) = (per_cycle, approximate, !doubtful);
        self
    }

    /// Takes the marks of a table's row, if that is this event's.
    pub(crate) const fn learn_from(&mut self, row: Self) {
        if row.counts_same_as(*self) {
            (self.per_cycle, self.approximate) = (row.per_cycle, row.approximate);
            self.listed = row.listed;
        }
    }

    /// [`on`](Self::on), for a core with this layout.
    pub(crate) const fn pinned(mut self, layout: &Layout, id: CounterId) -> Result<Self, Error> {
        if !layout.counters.has(id) {
            return Err(Error::NoSuchCounter(id));
        }
        if !self.counters.has(id) {
            return Err(Error::CannotCount(id));
        }
        self.counters = Counters::only(id);
        Ok(self)
    }

    /// Fails unless a core with this layout can count in its modes.
    pub(crate) const fn check_modes(self, layout: &Layout) -> Result<(), Error> {
        if self.modes.is_empty() {
            Err(Error::NoMode)
        } else if self.modes.bits() == Modes::DEFAULT.bits() || layout.modes.contains(self.modes) {
            Ok(())
        } else {
            Err(Error::NoModeFilter(self.modes))
        }
    }

    pub(crate) const fn labelled(mut self, preset: Preset) -> Self {
        self.preset = Some(preset);
        self
    }

    /// Whether one counter can serve both.
    const fn is_twin_of(self, other: Self) -> bool {
        self.code == other.code
            && self.counters.bits() == other.counters.bits()
            && self.modes.bits() == other.modes.bits()
    }

    /// The first position in `list` whose counter can serve this event too.
    pub(crate) const fn first_twin_in(self, list: &[Self]) -> usize {
        let mut position = 0;
        while position < list.len() && !list[position].is_twin_of(self) {
            position += 1;
        }
        position
    }

    /// Where `list` has this event: the very same if it is there, else one that counts the same.
    pub(crate) fn position_in(self, list: &[Self]) -> Option<usize> {
        let exact = list
            .iter()
            .position(|listed| listed.is_twin_of(self) && listed.preset == self.preset);
        exact.or_else(|| {
            list.iter()
                .position(|listed| listed.counts_same_as(self) && listed.modes == self.modes)
        })
    }
}

impl<C: Core> Event<C> {
    /// How long things take, on any monitor: cycles, or on a [clock](crate::clock) nanoseconds.
    pub const CYCLES_OR_TIME: Self = match C::TIME {
        Some(time) => time,
        None => Self::CYCLES,
    };

    /// Whether its counts are nanoseconds, as a [clock](crate::clock)'s and Linux's `task-clock` are.
    #[inline(always)]
    pub const fn is_time(self) -> bool {
        let (task, cpu) = (Self::TASK_CLOCK, Self::CPU_CLOCK);
        // Constants first, so that a core without such events links nothing for them.
        (const { C::TIME.is_some() } && self.counts_same_as(Self::CYCLES_OR_TIME))
            || (const { Self::TASK_CLOCK.is_supported() } && self.counts_same_as(task))
            || (const { Self::CPU_CLOCK.is_supported() } && self.counts_same_as(cpu))
    }

    /// An event by its code, on any event counter.
    ///
    /// # Errors
    /// [`Error::CodeTooWide`], or [`Error::CounterNeeded`] on MIPS and PowerPC, where a code
    /// needs [`raw_on`](Self::raw_on).
    pub const fn raw(code: u64) -> Result<Self, Error> {
        if C::LAYOUT.codes_differ {
            return Err(Error::CounterNeeded);
        }
        Self::by_code(None, code)
    }

    /// An event by its code on one event counter.
    ///
    /// # Errors
    /// [`Error::NoSuchCounter`], [`Error::CodeTooWide`], or [`Error::CannotCount`] for the cycle
    /// counter and `minstret`, which take no code.
    pub const fn raw_on(counter: CounterId, code: u64) -> Result<Self, Error> {
        Self::by_code(Some(counter), code)
    }

    const fn by_code(counter: Option<CounterId>, code: u64) -> Result<Self, Error> {
        let code = match code > full_code(TypedCode::MAX) {
            true => TypedCode::MAX,
            false => code as TypedCode,
        };
        let mut outcome = Self::unlisted(&C::LAYOUT, counter, code);
        let mut rows = C::ALL;
        while let (Ok(event), [row, rest @ ..]) = (&mut outcome, rows) {
            event.learn_from(*row);
            rows = rest;
        }
        outcome
    }

    /// This event, pinned to one counter.
    ///
    /// # Errors
    /// [`Error::NoSuchCounter`] or [`Error::CannotCount`].
    pub const fn on(self, counter: CounterId) -> Result<Self, Error> {
        self.pinned(&self.facts().layout, counter)
    }

    /// The name of its preset or its row in the core's table. Calling this links the names.
    pub const fn name(self) -> Option<&'static str> {
        if let Some(preset) = self.preset {
            return Some(preset.name());
        }
        let mut rows = match Member::at::<C>(self.member) {
            Some(member) => member.rows,
            None => C::NAMES,
        };
        while let [row, rest @ ..] = rows {
            if row.code == self.code && row.counters().intersects(self.counters) {
                return Some(row.name);
            }
            rows = rest;
        }
        None
    }

    /// Whether this counts what the core's `preset` does, under whichever name.
    #[inline(always)]
    pub const fn is(self, preset: Preset) -> bool {
        self.counts_same_as(self.beside(preset))
    }

    /// The event behind a preset, on this event's core.
    #[inline(always)]
    pub(crate) const fn beside(self, preset: Preset) -> Self {
        match Member::at::<C>(self.member) {
            Some(member) => member.preset(preset).of_member(self.member),
            None => C::PRESETS.get(preset),
        }
    }

    /// The denominator of the mispredict rate, on this event's core.
    #[inline(always)]
    pub(crate) const fn predictions(self) -> Self {
        match Member::at::<C>(self.member) {
            Some(member) => member.predictions.of_member(self.member),
            None => C::PRESETS.predictions(),
        }
    }

    /// What is known of this event's core.
    #[inline(always)]
    pub(crate) const fn facts(self) -> &'static Facts {
        Facts::of_member::<C>(self.member)
    }
}

/// As an event string: the name or `r` and the code, then any modes but the default.
impl<C: Core> fmt::Display for Event<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.write_str(name)?,
            None if C::LAYOUT.codes_differ => {
                let counter = self.counters.bits().trailing_zeros();
                write!(f, "r{:x}:counter={counter}", self.code)?;
            }
            None => write!(f, "r{:x}", self.code)?,
        }
        if self.modes == Modes::DEFAULT {
            return Ok(());
        }
        write!(f, "{}", self.modes)
    }
}

impl<C: Core> fmt::Debug for Event<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{self}", Member::name_of::<C>(self.member))
    }
}

//! Event tables: one for each core gives its constants, names and descriptions.

use super::{AnyEvent, Code, Event};
use crate::Counters;

/// A core's events, as [`event_table!`](crate::event_table) writes them.
///
/// The lists are separate so that firmware links no more text than it prints.
pub trait EventTable: Sized + 'static {
    /// The events alone.
    const ALL: &'static [Event<Self>];
    /// The names alone.
    const NAMES: &'static [EventName];
    /// The events under their other names.
    #[doc(hidden)]
    const ALIASES: &'static [EventName] = &[];
    /// Everything about each event.
    const EVENTS: &'static [EventInfo];
}

/// An event's name, and what identifies the event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventName {
    pub(crate) name: &'static str,
    pub(super) code: Code,
    /// The most in a cycle, in seven bits, then whether it is doubtful.
    per_cycle: u8,
    /// The counters with the cycle counter's bit first, then whether it is approximate. Firmware
    /// links every row, and this keeps one to three words.
    flags: u8,
}

impl EventName {
    const APPROXIMATE: u8 = 1 << 7;
    const DOUBTFUL: u8 = 1 << 7;

    #[doc(hidden)]
    pub const fn new<C: Copy>(name: &'static str, event: Event<C>) -> Self {
        let counters = event.counters().intersection(Counters::all());
        assert!(
            event.most_per_cycle() < Self::DOUBTFUL,
            "no core counts that fast"
        );
        Self {
            name,
            code: event.code() as Code,
            per_cycle: event.most_per_cycle() | (!event.is_listed() as u8 * Self::DOUBTFUL),
            flags: counters.bits().rotate_left(1) as u8
                | (event.is_approximate() as u8 * Self::APPROXIMATE),
        }
    }

    pub(super) const fn counters(&self) -> Counters {
        Counters::from_bits_retain(((self.flags & !Self::APPROXIMATE) as u32).rotate_right(1))
    }

    pub(crate) const fn event(&self) -> AnyEvent {
        let approximate = self.flags & Self::APPROXIMATE != 0;
        let (per_cycle, doubtful) = (
            self.per_cycle & !Self::DOUBTFUL,
            self.per_cycle >= Self::DOUBTFUL,
        );
        Event::coded(self.code, self.counters()).with_row_facts(per_cycle, approximate, doubtful)
    }
}

/// A row of a core's event table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EventInfo {
    /// The name.
    pub name: &'static str,
    /// Its names in other tools.
    pub aliases: &'static [&'static str],
    /// What it counts.
    pub description: &'static str,
    /// The code that goes in the event field.
    pub code: u64,
    /// The counters that can count it.
    pub counters: Counters,
    /// The most that it adds in one cycle.
    pub most_per_cycle: u8,
    /// Whether its counts are known to be inaccurate.
    pub approximate: bool,
    /// Whether the core may not count it at all.
    pub doubtful: bool,
}

impl EventInfo {
    #[doc(hidden)]
    pub const fn new<C: Copy>(
        name: &'static str,
        aliases: &'static [&'static str],
        description: &'static str,
        event: Event<C>,
    ) -> Self {
        Self {
            name,
            aliases,
            description: description.trim_ascii(),
            code: event.code(),
            counters: event.counters(),
            most_per_cycle: event.most_per_cycle(),
            approximate: event.is_approximate(),
            doubtful: !event.is_listed(),
        }
    }

    /// The typed event of a row that came from `C`'s own table.
    pub(crate) const fn event<C: Copy>(&self) -> Event<C> {
        Event::listed(self.code, self.counters).with_row_facts(
            self.most_per_cycle,
            self.approximate,
            self.doubtful,
        )
    }
}

/// Declares a core's events as constants, and implements [`EventTable`] with them.
///
/// A row is `NAME = code, counters;`. After the name may come `as "TEXT"` for a name that is no
/// identifier, and `| ALIAS`es. After the counters may come `per_cycle(n)`, `approximate()` and
/// `doubtful()`.
///
/// ```
/// use tickmark::{Counters, event::EventTable};
///
/// #[derive(Clone, Copy)]
/// pub struct MyCore;
///
/// tickmark::event_table! {
///     MyCore;
///     /// Processor cycles.
///     CYCLES | CLOCKS = 0x11, Counters::first(2), per_cycle(1);
///     /// Instructions, speculative ones included.
///     ISSUED = 0x68, Counters::first(2), approximate();
/// }
///
/// assert_eq!(ISSUED.code(), 0x68);
/// assert_eq!(MyCore::EVENTS[0].aliases, ["CLOCKS"]);
/// ```
#[macro_export]
macro_rules! event_table {
    (@name $constant:ident) => { stringify!($constant) };
    (@name $constant:ident $text:literal) => { $text };
    (
        $core:ty;
        $(
            $(#[doc = $doc:expr])+
            $constant:ident $(as $text:literal)? $(| $alias:ident)* = $code:expr, $counters:expr
                $(, $property:ident($($argument:expr)?))*;
        )*
    ) => {
        $(
            $(#[doc = $doc])+
            pub const $constant: $crate::Event<$core> =
                $crate::Event::listed($code, $counters)$(.$property($($argument)?))*;
        )*

        impl $crate::event::EventTable for $core {
            const ALL: &'static [$crate::Event<Self>] = &[$($constant),*];
            const NAMES: &'static [$crate::event::EventName] = &[$(
                $crate::event::EventName::new($crate::event_table!(@name $constant $($text)?), $constant),
            )*];
            const ALIASES: &'static [$crate::event::EventName] = &[$($(
                $crate::event::EventName::new(stringify!($alias), $constant),
            )*)*];
            const EVENTS: &'static [$crate::event::EventInfo] = &[$(
                $crate::event::EventInfo::new(
                    $crate::event_table!(@name $constant $($text)?),
                    &[$(stringify!($alias)),*],
                    concat!($($doc),+),
                    $constant,
                ),
            )*];
        }
    };
}

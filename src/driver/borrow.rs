//! One core's events under another's type.

/// In an `impl EventTable`, gives a core the events and names of another.
///
/// That is for a backend which reaches a known core with other words or another layout than the
/// core's own. [`Event::lent_to`](crate::Event::lent_to) converts the lender's constants.
///
/// ```
/// use tickmark::armv7::{CortexA7, cortex_a7::INST_RETIRED};
/// use tickmark::{driver, event::EventTable};
///
/// #[derive(Clone, Copy)]
/// struct Hosted;
///
/// impl EventTable for Hosted {
///     driver::borrow_table!(CortexA7);
/// }
///
/// let event = INST_RETIRED.lent_to::<Hosted>();
/// assert!(Hosted::ALL.iter().any(|listed| listed.counts_same_as(event)));
/// assert_eq!(Hosted::EVENTS, CortexA7::EVENTS);
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __borrow_table {
    ($lender:ty) => {
        const ALL: &'static [$crate::Event<Self>] =
            $crate::Event::all_lent_to(<$lender as $crate::event::EventTable>::ALL);
        const NAMES: &'static [$crate::event::EventName] =
            <$lender as $crate::event::EventTable>::NAMES;
        const ALIASES: &'static [$crate::event::EventName] =
            <$lender as $crate::event::EventTable>::ALIASES;
        const EVENTS: &'static [$crate::event::EventInfo] =
            <$lender as $crate::event::EventTable>::EVENTS;
    };
}

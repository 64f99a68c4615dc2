//! Lends a monitor to something that would otherwise keep it, such as a profiler.

use super::{Driver, Look, Pmu, Site, WordsOf};
use crate::event::{Caveats, Coverage, Overflow, Reading, Selection, Stamp, TickRate};
use crate::{CounterId, Counters, Error, Event};

/// Forwards methods to `**self`.
macro_rules! forward {
    ($(fn $method:ident($self:ident: $receiver:ty $(, $name:ident: $type:ty)*) $(-> $result:ty)?;)*) => {$(
        #[inline(always)]
        fn $method($self: $receiver $(, $name: $type)*) $(-> $result)? {
            (**$self).$method($($name),*)
        }
    )*};
}

impl<P: Pmu> Pmu for &mut P {
    type Core = P::Core;
    type Counter<'a>
        = P::Counter<'a>
    where
        Self: 'a;
    type State = P::State;

    forward! {
        fn counters(self: &Self) -> Counters;
        fn caveats(self: &Self) -> Caveats;
        fn has_event(self: &Self, event: Event<P::Core>) -> Option<bool>;
        fn coverage(self: &Self) -> Coverage;
        fn counter(self: &mut Self, id: CounterId) -> Result<P::Counter<'_>, Error>;
        fn select(self: &mut Self, selection: &Selection<P::Core>) -> Result<(), Error>;
        fn resume(self: &mut Self) -> Result<(), Error>;
        fn stop(self: &mut Self) -> Result<(), Error>;
        fn reset(self: &mut Self) -> Result<(), Error>;
        fn overflowed(self: &Self) -> Result<Counters, Error>;
        fn save(self: &mut Self) -> Result<P::State, Error>;
        fn restore(self: &mut Self, state: &P::State) -> Result<(), Error>;
    }
}

#[warn(clippy::missing_trait_methods)]
impl<P: Pmu> Driver<P::Core> for &mut P {
    type Token = P::Token;

    const OVERFLOW: Overflow = P::OVERFLOW;
    const READS_BY_CALL: bool = P::READS_BY_CALL;
    const IS_ON: bool = P::IS_ON;

    forward! {
        fn prepare(self: &Self, selection: &Selection<P::Core>) -> Result<WordsOf<P>, Error>;
        fn launch(
            self: &mut Self,
            selection: &Selection<P::Core>,
            words: &mut WordsOf<P>,
            start: Option<u32>
        ) -> Result<(), Error>;
        fn read_own(
            self: &mut Self,
            counters: Counters,
            words: &WordsOf<P>,
            interrupting: Counters,
            look: Look,
            take: impl FnMut(CounterId, u64)
        ) -> Result<bool, Error>;
        fn peek(self: &Self, counters: Counters) -> Result<WordsOf<P>, Error>;
        fn peek_launched(self: &Self, counters: Counters) -> Result<WordsOf<P>, Error>;
        fn clear_overflow(self: &mut Self, counters: Counters) -> Result<(), Error>;
        fn spin(self: &Self, turns: u32);
        fn stamp(self: &Self) -> Result<Option<Stamp>, Error>;
        fn tick_rate(self: &Self) -> Option<TickRate>;
        fn frame_ticks(self: &Self) -> Option<u64>;
        fn clock_hz(self: &Self) -> Option<u64>;
        fn interrupting(self: &Self) -> Counters;
        fn miscounts(self: &Self, event: Event<P::Core>) -> bool;
        fn is_private(self: &Self) -> bool;
        fn member(self: &Self) -> u8;
        fn site(self: &Self) -> Site;
        fn open(self: &mut Self, selection: &Selection<P::Core>) -> Result<P::Token, Error>;
        fn close(self: &mut Self, selection: &Selection<P::Core>, token: &mut P::Token);
        fn reopen(self: &mut Self, selection: &Selection<P::Core>, token: &mut P::Token);
        fn collect(self: &mut Self, selection: &Selection<P::Core>, token: &P::Token)
            -> Result<Reading<P::Core>, Error>;
    }

    #[inline(always)]
    fn enclose<R>(
        &mut self,
        selection: &Selection<P::Core>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, P::Token), Error> {
        (**self).enclose(selection, work)
    }
}

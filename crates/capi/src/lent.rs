//! Lends the handle's monitor to a profiler, which would otherwise keep it for good.

use tickmark::driver::{Caveats, Overflow, Reading, Selection, Stamp, WordsOf};
use tickmark::{CounterId, Counters, Error, Pmu};

pub(crate) struct Lent<P: 'static>(pub(crate) &'static mut P);

macro_rules! forward {
    ($(fn $method:ident($self:ident: $receiver:ty $(, $name:ident: $type:ty)*) -> $result:ty;)*) => {$(
        #[inline(always)]
        fn $method($self: $receiver $(, $name: $type)*) -> $result {
            $self.0.$method($($name),*)
        }
    )*};
}

impl<P: Pmu> Pmu for Lent<P> {
    type Core = P::Core;
    type Counter<'a> = P::Counter<'a>;
    type State = P::State;
    type Token = P::Token;

    const OVERFLOW: Overflow = P::OVERFLOW;

    forward! {
        fn counters(self: &Self) -> Counters;
        fn caveats(self: &Self) -> Caveats;
        fn counter(self: &mut Self, id: CounterId) -> Result<P::Counter<'_>, Error>;
        fn select(self: &mut Self, events: &Selection<P::Core>) -> Result<(), Error>;
        fn resume(self: &mut Self) -> Result<(), Error>;
        fn stop(self: &mut Self) -> Result<(), Error>;
        fn reset(self: &mut Self) -> Result<(), Error>;
        fn peek(self: &Self, counters: Counters) -> Result<WordsOf<P>, Error>;
        fn overflowed(self: &Self) -> Result<Counters, Error>;
        fn clear_overflow(self: &mut Self, counters: Counters) -> Result<(), Error>;
        fn save(self: &mut Self) -> Result<P::State, Error>;
        fn restore(self: &mut Self, state: &P::State) -> Result<(), Error>;
        fn stamp(self: &Self) -> Option<Stamp>;
        fn spin(self: &Self, turns: u32) -> ();
        fn open(self: &mut Self, events: &Selection<P::Core>) -> Result<P::Token, Error>;
        fn close(self: &mut Self, events: &Selection<P::Core>, token: &mut P::Token) -> ();
        fn reopen(self: &mut Self, events: &Selection<P::Core>, token: &mut P::Token) -> ();
        fn collect(self: &mut Self, events: &Selection<P::Core>, token: &P::Token)
            -> Result<Reading<P::Core>, Error>;
    }

    fn enclose<R>(
        &mut self,
        events: &Selection<P::Core>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, P::Token), Error> {
        self.0.enclose(events, work)
    }
}

//! Which pair of registers serves each counter. A second VPE may have pairs 2 and 3 as its 0 and 1.

use super::{Coprocessor, MipsCore, Monitor, Pair, Register};
use crate::{CounterId, Counters};

/// Some counters, and whether they lie in the upper pairs.
pub(super) type Pairs = (Counters, bool);

#[inline(always)]
pub(super) const fn may_have_threads<C: MipsCore>() -> bool {
    C::MULTITHREADED || C::IDS.is_empty()
}

#[inline(always)]
pub(super) fn pair_of(id: CounterId, is_upper: bool) -> Pair {
    match id.number() {
        0 if is_upper => Pair::P2,
        1 if is_upper => Pair::P3,
        number => Pair::ALL[usize::from(number) % 4],
    }
}

/// Runs the body for each counter of some [`Pairs`]. A pair is part of the instruction, so
/// the VPE is tested once and not at each access.
macro_rules! for_each_pair {
    (($id:ident, $pair:ident) in $pairs:expr => $body:expr) => {
        match $pairs {
            (counters, true) => for_each_counter!($id in counters & Counters::first(2) => {
                let $pair = super::pairs::pair_of($id, true);
                $body
            }),
            (counters, false) => for_each_counter!($id in counters => {
                let $pair = super::pairs::pair_of($id, false);
                $body
            }),
        }
    };
}
pub(super) use for_each_pair;

/// Calls `act` with all of a monitor's pairs, as constants, so that no test comes between the starts
/// or stops of two counters.
#[inline(always)]
pub(super) fn with_known(pairs: Pairs, mut act: impl FnMut(Pairs)) {
    match pairs {
        (counters, true) => act((counters, true)),
        (counters, _) if counters.contains(Counters::C3) => act((Counters::first(4), false)),
        (counters, _) if counters.contains(Counters::C2) => act((Counters::first(3), false)),
        (counters, _) if counters.contains(Counters::C1) => act((Counters::first(2), false)),
        _ => act((Counters::C0, false)),
    }
}

impl<C: MipsCore, B: Coprocessor, const TUNABLE: bool> Monitor<C, B, TUNABLE> {
    #[inline(always)]
    pub(super) fn is_upper(&self) -> bool {
        may_have_threads::<C>() && self.found.upper
    }

    #[inline(always)]
    pub(super) fn pairs(&self, counters: Counters) -> Pairs {
        (counters & C::LAYOUT.counters, self.is_upper())
    }

    #[inline(always)]
    pub(super) fn pair(&self, id: CounterId) -> Pair {
        pair_of(id, self.is_upper())
    }

    #[inline(always)]
    pub(super) fn control(&self, id: CounterId) -> Register {
        Register::PerfCtl(self.pair(id))
    }

    #[inline(always)]
    pub(super) fn count(&self, id: CounterId) -> Register {
        Register::PerfCnt(self.pair(id))
    }
}

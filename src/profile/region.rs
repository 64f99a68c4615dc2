//! An open region's guard, and its ticket.

use super::{Name, Profiler};
use crate::Pmu;

/// Identifies an open call, from [`Profiler::enter`] to [`Profiler::exit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "the region stays open until this is given to `exit`"]
pub struct Ticket(pub(super) u32);

impl Ticket {
    /// For a probe that opened nothing.
    pub(super) const IGNORED: Self = Self(1);

    /// The ticket as a number for C code to keep. It is never 0.
    #[inline(always)]
    pub const fn to_raw(self) -> usize {
        self.0 as usize
    }

    /// The ticket with this number. Any number is safe to give to `exit`.
    #[inline(always)]
    pub const fn from_raw(number: usize) -> Self {
        if number == 0 || number > u32::MAX as usize {
            return Self::IGNORED;
        }
        Self(number as u32)
    }
}

/// An open region, which ends when this is dropped. [`region!`](crate::region) makes one.
#[derive(Debug)]
#[must_use = "the region ends as soon as this is dropped"]
pub struct Region<'p, 'a, P: Pmu, const GROUPS: usize = 1, const ON: bool = true> {
    profiler: &'p Profiler<'a, P, GROUPS>,
    ticket: Ticket,
}

impl<'p, 'a, P: Pmu, const GROUPS: usize, const ON: bool> Region<'p, 'a, P, GROUPS, ON> {
    #[inline(always)]
    pub(super) fn enter(profiler: &'p Profiler<'a, P, GROUPS>, name: &'static str) -> Self {
        let ticket = if ON && P::IS_ON {
            profiler.enter(Name::new(name))
        } else {
            Ticket::IGNORED
        };
        Self { profiler, ticket }
    }
}

impl<P: Pmu, const GROUPS: usize, const ON: bool> Drop for Region<'_, '_, P, GROUPS, ON> {
    #[inline(always)]
    fn drop(&mut self) {
        if ON && P::IS_ON {
            self.profiler.exit(self.ticket);
        }
    }
}

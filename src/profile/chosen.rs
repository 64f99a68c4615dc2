//! Regions that name no profiler.

use super::RoutedRegion;
#[cfg(not(feature = "global"))]
use super::{Route, Ticket};

/// The route of `region!("name")`: to the profiler that the application chose, or else no code.
#[derive(Clone, Copy, Debug)]
pub struct Chosen;

impl Chosen {
    /// Opens a region, which lasts until the guard is dropped.
    #[inline(always)]
    pub fn region(self, name: &'static str) -> RoutedRegion<'static, Self> {
        RoutedRegion::enter(&Self, name)
    }
}

#[cfg(not(feature = "global"))]
impl Route for Chosen {
    #[inline(always)]
    fn enter(&self, _name: &'static str) -> Ticket {
        Ticket::IGNORED
    }

    #[inline(always)]
    fn exit(&self, _ticket: Ticket) {}
}

/// Declares a profiler that is switched off, so that a program needs no `cfg` around its
/// `global_profiler!`. For any other, and for the full manual of this macro, turn `global` on.
///
/// ```compile_fail,E0080
/// use tickmark::{clock::Monitor, profile::StaticProfiler};
///
/// tickmark::global_profiler! { static PROFILER: StaticProfiler<Monitor, 64>; }
/// ```
#[cfg(not(feature = "global"))]
#[macro_export]
macro_rules! global_profiler {
    ($(#[$meta:meta])* $visibility:vis static $name:ident: $type:ty;) => {
        $(#[$meta])*
        $visibility static $name: $type = {
            ::core::assert!(!<$type>::IS_ON, "this profiler needs tickmark's `global` feature");
            <$type>::new()
        };
    };
}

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

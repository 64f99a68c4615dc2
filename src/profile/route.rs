//! The way from a region to a profiler that the region does not name.

use core::marker::PhantomData;

use super::{Name, Profiler, StaticProfiler, Ticket};
use crate::{Error, Pmu};

/// Something that passes regions on to a profiler.
pub trait Route {
    /// As [`Profiler::enter`].
    fn enter(&self, name: &'static str) -> Ticket;

    /// As [`Profiler::exit`].
    fn exit(&self, ticket: Ticket);
}

/// A region that was opened through a [`Route`]. It ends when this is dropped, on the same thread.
#[derive(Debug)]
#[must_use = "the region ends as soon as this is dropped"]
pub struct RoutedRegion<'r, R: Route> {
    route: &'r R,
    ticket: Ticket,
    thread: PhantomData<*const ()>,
}

impl<'r, R: Route> RoutedRegion<'r, R> {
    #[inline(always)]
    pub(super) fn enter(route: &'r R, name: &'static str) -> Self {
        Self {
            route,
            ticket: route.enter(name),
            thread: PhantomData,
        }
    }
}

impl<R: Route> Drop for RoutedRegion<'_, R> {
    #[inline(always)]
    fn drop(&mut self) {
        self.route.exit(self.ticket);
    }
}

impl<P: Pmu, const GROUPS: usize> Route for Profiler<'_, P, GROUPS> {
    #[inline(always)]
    fn enter(&self, name: &'static str) -> Ticket {
        Profiler::enter(self, Name::new(name))
    }

    #[inline(always)]
    fn exit(&self, ticket: Ticket) {
        Profiler::exit(self, ticket);
    }
}

impl<P: Pmu, const PATHS: usize, const ON: bool, const GROUPS: usize> Route
    for StaticProfiler<P, PATHS, ON, GROUPS>
{
    #[inline(always)]
    fn enter(&self, name: &'static str) -> Ticket {
        match Self::IS_ON {
            true => Route::enter(&self.profiler, name),
            false => Ticket::IGNORED,
        }
    }

    #[inline(always)]
    fn exit(&self, ticket: Ticket) {
        if Self::IS_ON {
            self.profiler.exit(ticket);
        }
    }
}

impl<P: Pmu, const GROUPS: usize> Profiler<'_, P, GROUPS> {
    /// Measures the probes as they are reached through `route`, which must lead here.
    pub(super) fn calibrate_route(&self, route: &impl Route) -> Result<(), Error> {
        // A static, so that it has one address.
        static OUTER: &str = "outer";
        let nested = || {
            let outer = route.enter(OUTER);
            route.exit(route.enter("inner"));
            route.exit(outer);
        };
        self.calibrate_wrappers(|| route.exit(route.enter(OUTER)), nested)
    }
}

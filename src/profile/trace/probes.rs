//! What both tracers have in common: their regions' guard, and their calibration.

use crate::profile::probe::HAS_TAIL_CALLS;
use crate::profile::{Name, Profiler, Ticket};
use crate::{Error, Pmu};

// Statics, so that each has one address.
static OUTER: Name = Name::new("outer");
static INNER: Name = Name::new("inner");

/// The probes of either tracer. It is not exported, so no other type can have them.
pub trait Probes {
    const ON: bool;

    fn enter_probe(&self, name: Name) -> Ticket;

    fn exit_quickly(ticket: Ticket, tracer: &Self) -> Option<()>;

    fn exit_generally(ticket: Ticket, tracer: &Self);
}

/// As [`Profiler::exit`], in the same shape.
#[inline(always)]
pub(super) fn exit<T: Probes>(ticket: Ticket, tracer: &T) {
    #[inline(never)]
    fn probe<T: Probes>(ticket: Ticket, tracer: &T) {
        if T::exit_quickly(ticket, tracer).is_none() {
            T::exit_generally(ticket, tracer);
        }
    }
    #[inline(never)]
    fn leaf<T: Probes>(ticket: Ticket, tracer: &T) -> Option<()> {
        T::exit_quickly(ticket, tracer)
    }
    if HAS_TAIL_CALLS {
        probe(ticket, tracer);
    } else if leaf(ticket, tracer).is_none() {
        T::exit_generally(ticket, tracer);
    }
}

/// An open region of a tracer, which ends when this is dropped.
#[derive(Debug)]
#[must_use = "the region ends as soon as this is dropped"]
pub struct TracedRegion<'t, T: Probes> {
    tracer: &'t T,
    ticket: Ticket,
}

impl<'t, T: Probes> TracedRegion<'t, T> {
    #[inline(always)]
    pub(super) fn enter(tracer: &'t T, name: Name) -> Self {
        let ticket = match T::ON {
            true => tracer.enter_probe(name),
            false => Ticket::IGNORED,
        };
        Self { tracer, ticket }
    }
}

impl<T: Probes> Drop for TracedRegion<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        if T::ON {
            exit(self.ticket, self.tracer);
        }
    }
}

pub(super) fn calibrate<P: Pmu, const GROUPS: usize>(
    profiler: &Profiler<'_, P, GROUPS>,
    tracer: &impl Probes,
) -> Result<(), Error> {
    let region = |name| TracedRegion::enter(tracer, name);
    profiler.calibrate_wrappers(
        || drop(region(OUTER)),
        || {
            let _outer = region(OUTER);
            drop(region(INNER));
        },
    )
}

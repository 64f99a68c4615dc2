//! The samples that a capture sends beside its frames.

use core::fmt::{self, Write};

use crate::profile::{Sampler, Slot, StackSampler};
use crate::report::log::{Log, Sampling, Source};
use crate::{Alarm, Core};

/// A sampler of any kind, as a capture drains it into a log.
pub trait Drain<C: Core, W> {
    /// Moves the samples that are waiting into their table.
    ///
    /// # Errors
    /// If the log takes no more. The rest stay in the ring.
    fn drain_into(&self, log: &mut Log<C, W>, table: &mut Sampling) -> fmt::Result;
}

impl<C: Core, W: Write, S: AsRef<[Slot]>, A: Alarm> Drain<C, W> for Sampler<S, A> {
    fn drain_into(&self, log: &mut Log<C, W>, table: &mut Sampling) -> fmt::Result {
        log.samples(table, self)
    }
}

impl<C: Core, W: Write, S: AsRef<[Slot]>, A: Alarm> Drain<C, W> for StackSampler<S, A> {
    fn drain_into(&self, log: &mut Log<C, W>, table: &mut Sampling) -> fmt::Result {
        log.stacks(table, self)
    }
}

/// The samples that a [`Link`](super::Link) sends: their sampler, their source and their table.
pub struct Samples<'s, C: Core, W> {
    /// The sampler that holds them.
    pub sampler: &'s dyn Drain<C, W>,
    /// The interrupt that takes them.
    pub source: Source<C>,
    /// Their table in the log. The link opens one if this is `None`.
    pub table: &'s mut Option<Sampling>,
}

impl<C: Core, W: Write> Samples<'_, C, W> {
    pub(super) fn send(&mut self, log: &mut Log<C, W>) -> fmt::Result {
        let table = match self.table {
            Some(table) => table,
            None => self.table.insert(log.open_sampling(self.source)?),
        };
        self.sampler.drain_into(log, table)
    }

    /// Repeats the record that opened their table, if one has.
    pub(super) fn remind(&self, log: &mut Log<C, W>) -> fmt::Result {
        (self.table.as_ref()).map_or(Ok(()), |table| log.write_source(self.source, Some(table)))
    }
}

impl<C: Core, W> fmt::Debug for Samples<'_, C, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Samples")
            .field("source", &self.source)
            .finish_non_exhaustive()
    }
}

//! The records of a sampler: its table, and its addresses.

use core::fmt::{self, Write};

use super::Log;
use super::wire::Record;
use crate::profile::{RegionId, Sampler, Slot};
use crate::{Alarm, Core, Event};

pub(super) const SAMPLES_PER_RECORD: usize = 32;

/// An open table of samples in a [`Log`].
#[derive(Debug)]
pub struct Sampling {
    table: u64,
    pub(super) written: u64,
    /// The `lost` of the table's last record, if it has one.
    lost: Option<u32>,
}

/// The interrupt that takes samples.
#[derive(Clone, Copy, Debug)]
pub enum Source<C: Core> {
    /// A counter's overflow.
    Overflow {
        /// The event that the counter counts.
        event: Event<C>,
        /// How many events come between two samples.
        period: u32,
    },
    /// A timer's interrupt.
    Timer {
        /// The samples in a second.
        hz: u32,
    },
}

impl Sampling {
    const fn new(table: u64) -> Self {
        Self {
            table,
            written: 0,
            lost: None,
        }
    }
}

impl<C: Core, W: Write> Log<C, W> {
    /// Opens a table for samples that are taken every `period` events.
    pub fn sampling(&mut self, event: Event<C>, period: u32) -> Result<Sampling, fmt::Error> {
        self.open_sampling(Source::Overflow { event, period })
    }

    /// Opens a table for samples that a timer takes `hz` times a second.
    pub fn timer_sampling(&mut self, hz: u32) -> Result<Sampling, fmt::Error> {
        self.open_sampling(Source::Timer { hz })
    }

    /// Opens a table for samples, whose [`Source`] is chosen at run time.
    #[inline(always)]
    pub fn open_sampling(&mut self, source: Source<C>) -> Result<Sampling, fmt::Error> {
        let table = Sampling::new(self.run.sequence);
        self.write_source(source, None).map(|()| table)
    }

    /// Writes the record that opens a table of samples, or repeats that of `table`.
    #[inline(always)]
    pub(crate) fn write_source(
        &mut self,
        source: Source<C>,
        table: Option<&Sampling>,
    ) -> fmt::Result {
        let mut record = self.opening("sampling", table.map(|table| table.table))?;
        match source {
            Source::Overflow { event, period } => {
                record.text("event", &event)?;
                record.number("period", period.into())?;
            }
            Source::Timer { hz } => record.number("hz", hz.into())?,
        }
        record.finish()
    }

    /// Drains the samples that are waiting into their table. Call it as often as the ring needs.
    ///
    /// Samples that arrive meanwhile show only this call, and are left out. To keep it out of the
    /// regions too, call it within [`Profiler::uncounted`](crate::profile::Profiler::uncounted).
    ///
    /// ```
    /// use tickmark::profile::{RegionId, Sampler, TimerSampler};
    /// use tickmark::{armv6::Arm1176, report::log::Log};
    ///
    /// static SAMPLER: TimerSampler<64> = Sampler::new();
    /// // SAFETY: only this thread uses the sampler.
    /// unsafe { SAMPLER.install() };
    ///
    /// let mut log = Log::<Arm1176, _>::begin(String::new())?;
    /// let mut table = log.timer_sampling(1000)?;
    /// SAMPLER.record(0x8120, RegionId::NONE); // in the timer's handler
    /// log.samples(&mut table, &SAMPLER)?;
    /// assert_eq!(SAMPLER.waiting(), 0);
    /// assert!(log.end()?.contains(" samples of=1 before=0 lost=0 "));
    /// # Ok::<(), core::fmt::Error>(())
    /// ```
    pub fn samples<S: AsRef<[Slot]>, A: Alarm>(
        &mut self,
        sampling: &mut Sampling,
        sampler: &Sampler<S, A>,
    ) -> fmt::Result {
        let mut left = sampler.waiting();
        if left == 0 && !self.has_new_losses(sampling, sampler.lost()) {
            return Ok(());
        }
        loop {
            // A record's samples are of one thread and one tree.
            let (first, before) = (sampler.oldest_region(), sampling.written);
            let batch = (0..left.min(SAMPLES_PER_RECORD))
                .map_while(|_| sampler.take_if(|region| region.is_beside(first)));
            let mut record = self.open_samples(sampling, sampler.lost(), first.thread(), first)?;
            record.samples(batch, &mut sampling.written)?;
            record.finish()?;
            left = left.saturating_sub((sampling.written.wrapping_sub(before) as usize).max(1));
            // Samples may be lost faster than a slow line takes records.
            if left == 0 {
                sampler.drain().for_each(drop);
                return Ok(());
            }
        }
    }

    /// Whether a table needs a record for this count of lost samples alone.
    #[inline(always)]
    pub(super) fn has_new_losses(&self, sampling: &Sampling, lost: u32) -> bool {
        // After an earlier table's losses, even a count of 0 is written: it shows a fresh sampler.
        sampling.lost.or((!self.has_lost_samples).then_some(0)) != Some(lost)
    }

    /// Writes a `samples` record as far as its first sample.
    #[inline(always)]
    pub(super) fn open_samples(
        &mut self,
        sampling: &mut Sampling,
        lost: u32,
        thread: u32,
        region: RegionId<'_>,
    ) -> Result<Record<'_>, fmt::Error> {
        self.has_lost_samples |= lost > 0;
        let tree = self.tree(region);
        let mut record = self.row("samples", sampling.table)?;
        sampling.lost = Some(lost);
        record.number("before", sampling.written)?;
        record.number("lost", lost.into())?;
        record.unless_zero("thread", thread.into())?;
        record.unless_zero("tree", tree)?;
        // A reader that knows no packed samples then complains, and does not take them for none.
        record.write_str(" at=p")?;
        record.begin_packed().map(|()| record)
    }
}

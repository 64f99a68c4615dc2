//! The records of samples that have threads and stacks.

use core::fmt::{self, Write};

use super::wire::Record;
use super::writer::SAMPLES_PER_RECORD;
use super::{Log, Sampling};
use crate::profile::{Ending, Entry, RegionId, Slot, StackSampler, Walk};
use crate::{Alarm, Core};

/// The most 32-bit words of stacks in a record, unless one sample has more. It keeps lines short.
const WORDS_PER_RECORD: usize = 48;
/// What a sample's address, region and thread take of those, at most.
const WORDS_PER_SAMPLE: usize = 4;

impl<C: Core, W: Write> Log<C, W> {
    /// Names a thread, by the number that its samples have. Another name for the number starts another
    /// thread, so write the old one's samples first.
    pub fn thread(&mut self, thread: u32, name: &str) -> fmt::Result {
        let mut record = self.record("thread")?;
        record.number("id", thread.into())?;
        record.bytes("name", name.as_bytes())?;
        record.finish()
    }

    /// Drains samples with their threads and stacks, as [`samples`](Self::samples) does plain ones.
    ///
    /// Thread 0's samples that arrive meanwhile would show only this call, and are left out. Those
    /// of other threads wait for the next call.
    pub fn stacks<S: AsRef<[Slot]>, A: Alarm>(
        &mut self,
        sampling: &mut Sampling,
        sampler: &StackSampler<S, A>,
    ) -> fmt::Result {
        let waiting = sampler.waiting();
        if waiting == 0 && !self.has_news(sampling, sampler.lost()) {
            return Ok(());
        }
        sampler.without_own(|| self.oldest_stacks(sampling, sampler, waiting))
    }

    /// Writes the oldest `left` samples, in one record at least.
    fn oldest_stacks<S: AsRef<[Slot]>, A: Alarm>(
        &mut self,
        sampling: &mut Sampling,
        sampler: &StackSampler<S, A>,
        mut left: usize,
    ) -> fmt::Result {
        loop {
            let entries = sampler.entries().take(left.min(SAMPLES_PER_RECORD));
            let (batch, region) = batch(entries.clone());
            left = left.saturating_sub(batch.max(1));
            let record = self.open_samples(sampling, sampler.lost(), 0, region)?;
            let outcome = write_lists(record, entries.take(batch));
            // If the record was cut off, the next one's `before` shows these as lost with it.
            sampling.written = sampling.written.saturating_add(batch as u64);
            sampler.discard(batch);
            if outcome.is_err() || left == 0 {
                return outcome;
            }
        }
    }
}

/// How many of these go into the next record, and a region of the one tree that it may refer to.
fn batch<'r>(entries: impl Iterator<Item = Entry<'r>>) -> (usize, RegionId<'static>) {
    let (mut words, mut named) = (0, RegionId::NONE);
    let fitting = entries.enumerate().take_while(|(position, entry)| {
        let region = entry.sample.region;
        words += WORDS_PER_SAMPLE + (entry.stack().len() << u8::from(entry.is_wide()));
        if named == RegionId::NONE && region != RegionId::NONE {
            named = region;
        }
        let is_alike = region == RegionId::NONE || region.tree() == named.tree();
        *position == 0 || (words <= WORDS_PER_RECORD && is_alike)
    });
    (fitting.count(), named)
}

fn write_lists<'r>(
    mut record: Record<'_>,
    entries: impl Iterator<Item = Entry<'r>> + Clone,
) -> fmt::Result {
    let listed = || entries.clone().enumerate();
    for (position, Entry { sample, .. }) in listed() {
        record.write(|pen| pen.sample(position == 0, sample.address, sample.region.number()))?;
    }
    if entries.clone().any(|entry| entry.thread() != 0) {
        for (position, entry) in listed() {
            record.item("threads", position)?;
            record.decimal(entry.thread().into())?;
        }
    }
    if entries.clone().any(|entry| entry.walked().is_some()) {
        for (position, entry) in listed() {
            record.item("stacks", position)?;
            record.stack(&entry)?;
        }
    }
    record.finish()
}

impl Record<'_> {
    fn stack(&mut self, entry: &Entry<'_>) -> fmt::Result {
        let Some((walk, ending)) = entry.walked() else {
            return self.write_str("-");
        };
        // Other letters, so that a reader that takes every word for 32 bits knows none of them.
        self.write_str(match walk {
            Walk::LinkRegister if entry.is_wide() => "L",
            Walk::FramePointers if entry.is_wide() => "F",
            Walk::Copy if entry.is_wide() => "C",
            Walk::LinkRegister => "l",
            Walk::BackChain => "b",
            Walk::FramePointers => "f",
            Walk::Copy => "c",
        })?;
        self.write_str(match ending {
            Ending::Whole => "w",
            Ending::Deep => "d",
            Ending::Broken => "x",
        })?;
        entry.stack().try_for_each(|word| {
            self.write(|pen| {
                pen.push(b':');
                pen.hexadecimal(word);
            })
        })
    }

    /// Starts the item at this position of a list.
    pub(super) fn item(&mut self, key: &str, position: usize) -> fmt::Result {
        match position {
            0 => self.key(key),
            _ => self.write_str(","),
        }
    }
}

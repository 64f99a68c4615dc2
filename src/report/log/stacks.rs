//! The records of samples that have threads and stacks.

use core::fmt::{self, Write};

use super::samples::SAMPLES_PER_RECORD;
use super::wire::Record;
use super::{Log, Sampling};
use crate::profile::{Ending, Entry, RegionId, Slot, StackSampler, Walk};
use crate::{Alarm, Core};

/// The flags for what follows a sample's address.
const HAS_THREAD: u32 = 1;
const HAS_STACK: u32 = 2;
const NUMBERS_BEFORE_WORDS: usize = 6;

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
        if waiting == 0 && !self.has_new_losses(sampling, sampler.lost()) {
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
            let mut regions = entries.clone().map(|entry| entry.sample.region);
            let named = regions
                .find(|region| *region != RegionId::NONE)
                .unwrap_or(RegionId::NONE);
            let record = self.open_samples(sampling, sampler.lost(), 0, named)?;
            let mut batch = 0;
            let outcome = write_samples(record, entries, named, &mut batch);
            left = left.saturating_sub(batch.max(1));
            // If the record was cut off, the next one's `before` shows these as lost with it.
            sampling.written = sampling.written.saturating_add(batch as u64);
            sampler.discard(batch);
            if outcome.is_err() || left == 0 {
                return outcome;
            }
        }
    }
}

/// Fills a record with samples whose regions are of the tree of `named`, and counts them.
fn write_samples<'r>(
    mut record: Record<'_>,
    entries: impl Iterator<Item = Entry<'r>>,
    named: RegionId<'_>,
    count: &mut usize,
) -> fmt::Result {
    let (mut last_address, mut last_stack) = (0, None);
    for entry in entries {
        let region = entry.sample.region;
        let shared = last_stack
            .as_ref()
            .map_or(0, |last| shared_words(&entry, last));
        let numbers = NUMBERS_BEFORE_WORDS + entry.stack().len() - shared;
        let fits = *count == 0 || record.has_room_for(numbers);
        if !fits || (region != RegionId::NONE && region.tree() != named.tree()) {
            break;
        }
        *count += 1;
        let (thread, walked) = (entry.thread(), entry.walked());
        let follows = u32::from(thread != 0) * HAS_THREAD + u32::from(walked.is_some()) * HAS_STACK;
        record.write(|cursor| {
            cursor.sample(entry.sample, follows, &mut last_address);
            if thread != 0 {
                cursor.packed(thread.into());
            }
        })?;
        if let Some(walked) = walked {
            record.stack(&entry, walked, shared)?;
            last_stack = Some(entry);
        }
    }
    record.finish()
}

#[inline(always)]
fn shared_words(entry: &Entry<'_>, last: &Entry<'_>) -> usize {
    let pairs = entry.stack().rev().zip(last.stack().rev());
    pairs.take_while(|(own, other)| own == other).count()
}

impl Record<'_> {
    /// A stack, less its `shared` outer words.
    #[inline(always)]
    fn stack(
        &mut self,
        entry: &Entry<'_>,
        (walk, ending): (Walk, Ending),
        shared: usize,
    ) -> fmt::Result {
        // A return address mostly starts as the sample's does. A copy holds anything.
        let (kind, base) = match walk {
            Walk::LinkRegister => (0, entry.sample.address),
            Walk::BackChain => (1, entry.sample.address),
            Walk::FramePointers => (2, entry.sample.address),
            Walk::Copy => (3, 0),
        };
        let end = match ending {
            Ending::Whole => 0,
            Ending::Deep => 8,
            Ending::Broken => 16,
        };
        let own = entry.stack().len() - shared;
        self.write(|cursor| {
            cursor.packed(kind + 4 * u64::from(entry.is_wide()) + end);
            cursor.packed(own as u64);
            cursor.packed(shared as u64);
        })?;
        self.pack_each(entry.stack().take(own).map(|word| (word ^ base) as u64))
    }
}

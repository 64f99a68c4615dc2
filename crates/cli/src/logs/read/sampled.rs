//! Parses the records that hold addresses: samples with their stacks, and the program.

use anyhow::{Context, Result, ensure};
use itertools::izip;

use super::packed::Numbers;
use super::record::Record;
use crate::logs::model::{Build, Cut, Part, Sample, Stack, Thread, Threads, Walk};

/// The most code that a device fingerprints.
const LARGEST_PROGRAM: u64 = 128 << 20;
/// The most words in the stacks of one record. What they share could otherwise fill the memory.
const MOST_WORDS: usize = 1 << 21;

fn hex(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits, 16).ok()
}

/// The items of a list, which must each be `what`.
fn list<T>(
    record: &Record<'_>,
    key: &str,
    what: &str,
    item: impl Fn(&str) -> Option<T>,
) -> Result<Vec<T>> {
    let items: Option<Vec<_>> = record.list(key)?.map(item).collect();
    items.with_context(|| format!("`{key}` is no list of {what}"))
}

pub fn samples(record: &Record<'_>, known: &Threads) -> Result<Vec<(Sample, Option<Stack>)>> {
    let thread = known.current(record.optional_number("thread")?.unwrap_or(0));
    let tree = record.tree()?;
    if let Some(numbers) = Numbers::of(record)? {
        return packed_samples(numbers, thread, tree, known);
    }
    let mut samples = list(record, "at", "samples", |item| {
        let (address, region) = item.split_once(':').unwrap_or((item, "0"));
        let sample = Sample {
            address: hex(address)?,
            region: region.parse().ok()?,
            thread,
            tree,
            has_stack: false,
        };
        Some((sample, None))
    })?;
    let threads = list(record, "threads", "numbers", |item| {
        Some(known.current(item.parse().ok()?))
    })?;
    let stacks = list(record, "stacks", "stacks", |item| match item {
        "-" => Some(None),
        _ => stack(item).map(Some),
    })?;
    for (key, len) in [("threads", threads.len()), ("stacks", stacks.len())] {
        let is_parallel = len == 0 || len == samples.len();
        ensure!(is_parallel, "`{key}` and `at` differ in length");
    }
    (samples.iter_mut().zip(threads)).for_each(|((sample, _), thread)| sample.thread = thread);
    for ((sample, slot), stack) in samples.iter_mut().zip(stacks) {
        (sample.has_stack, *slot) = (stack.is_some(), stack);
    }
    Ok(samples)
}

fn packed_samples(
    mut numbers: Numbers,
    usual: Thread,
    tree: u64,
    known: &Threads,
) -> Result<Vec<(Sample, Option<Stack>)>> {
    let (mut samples, mut address, mut words, mut all_words) = (Vec::new(), 0, Vec::new(), 0);
    while let Some((head, difference)) = numbers.pair_if(!numbers.is_empty())? {
        address ^= difference;
        let thread = (head & 1 != 0).then(|| numbers.next()).transpose()?;
        let stack = (head & 2 != 0).then(|| packed_stack(&mut numbers, address, &mut words));
        let stack = stack.transpose()?;
        all_words += stack.as_ref().map_or(0, |stack| stack.words.len());
        ensure!(
            all_words <= MOST_WORDS,
            "its stacks have over {MOST_WORDS} words"
        );
        let sample = Sample {
            address,
            region: head >> 2,
            thread: thread.map_or(usual, |number| known.current(number)),
            tree,
            has_stack: stack.is_some(),
        };
        samples.push((sample, stack));
    }
    Ok(samples)
}

/// `words` are those of the record's last stack, and become this one's.
fn packed_stack(numbers: &mut Numbers, address: u64, words: &mut Vec<u64>) -> Result<Stack> {
    let (kind, own, shared) = (numbers.next()?, numbers.next()?, numbers.next()?);
    let walk = ["l", "b", "f", "c", "L", "b", "F", "C"][kind as usize % 8];
    let ending = ["w", "d"].get((kind / 8) as usize).unwrap_or(&"x");
    let base = if kind % 4 == 3 { 0 } else { address };
    let own: Result<Vec<_>> = (0..own).map(|_| Ok(numbers.next()? ^ base)).collect();
    let dropped = (words.len() as u64).checked_sub(shared);
    words.splice(
        ..dropped.context("a stack shares more than the last has")? as usize,
        own?,
    );
    stack_of(walk, ending, words.iter().copied().map(Some)).context("a stack is too short")
}

fn stack(item: &str) -> Option<Stack> {
    let (kind, words) = item.split_once(':')?;
    let (walk, ending) = kind.split_at_checked(1)?;
    stack_of(walk, ending, words.split(':').map(hex))
}

fn stack_of(
    walk: &str,
    ending: &str,
    mut words: impl Iterator<Item = Option<u64>>,
) -> Option<Stack> {
    let mut word = || words.next().flatten();
    Some(Stack {
        link: word()?,
        walk: match walk {
            "l" | "L" => Walk::LinkRegister,
            "b" => Walk::BackChain,
            "f" | "F" => Walk::FramePointers { height: word()? },
            "c" | "C" => Walk::Copy {
                sp: word()?,
                fp: word()?,
            },
            _ => Walk::Unknown,
        },
        is_wide: matches!(walk, "L" | "F" | "C"),
        cut: match ending {
            "w" => None,
            "d" => Some(Cut::Deep),
            _ => Some(Cut::Broken),
        },
        words: words.collect::<Option<_>>()?,
    })
}

pub fn build(record: &Record<'_>) -> Result<Build> {
    let address = |key: &str| -> Result<u64> {
        let address = record.optional(key)?.and_then(hex);
        address.with_context(|| format!("`{key}` is no address"))
    };
    let prints = |key| {
        list(record, key, "fingerprints", |digits| {
            hex(digits)?.try_into().ok()
        })
    };
    let (calls, code, fixed) = (prints("calls")?, prints("code")?, prints("fixed")?);
    let (start, size) = (address("start")?, record.number("size")?);
    ensure!(size <= LARGEST_PROGRAM, "`size` is over 128 MiB");
    let part = record.number("part")?.max(1);
    ensure!(
        calls.len() == code.len() && calls.len() as u64 == size.div_ceil(part),
        "its fingerprints do not cover `size`"
    );
    let parts = izip!(0.., calls, code).map(|(position, calls, code)| Part {
        start: start.wrapping_add(position * part),
        size: part.min(size - position * part),
        calls,
        code,
        fixed: fixed.get(position as usize).copied(),
    });
    let id = record.optional("id")?.map(|digits| {
        let byte = |at: usize| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
        let bytes: Option<_> = (0..digits.len()).step_by(2).map(byte).collect();
        bytes.context("`id` is not bytes in hex")
    });
    Ok(Build {
        anchor: address("anchor")?,
        data: (record.optional("data")?.map(|_| address("data"))).transpose()?,
        id: id.transpose()?,
        parts: parts.collect(),
    })
}

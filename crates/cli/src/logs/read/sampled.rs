//! Parses the records that hold addresses: samples with their stacks, and the program.

use anyhow::{Context, Result, ensure};
use itertools::izip;

use super::record::Record;
use crate::logs::model::{Build, Cut, Part, Sample, Stack, Threads, Walk};

/// The most code that a device fingerprints.
const LARGEST_PROGRAM: u64 = 128 << 20;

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

fn stack(item: &str) -> Option<Stack> {
    let (kind, words) = item.split_once(':')?;
    let (walk, ending) = kind.split_at_checked(1)?;
    let mut words = words.split(':').map(hex);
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
    let prints = |key| list(record, key, "fingerprints", |it| hex(it)?.try_into().ok());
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

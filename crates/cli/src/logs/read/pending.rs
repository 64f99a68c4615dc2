//! Parses the records of one frame, packed or spelled out.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::naming::{MOST_EVENTS, place_of};
use super::packed::Numbers;
use super::record::Record;
use crate::logs::model::{Amount, Clash, Frame, History, SummedFrames};

/// A frame whose records are arriving.
#[derive(Default)]
pub struct Pending {
    pub frame: Frame,
    /// The sequence number of its `frame` record, and the table's frames before it.
    pub sequence: u64,
    pub before: u64,
    /// How many regions and calls it should have.
    regions: u64,
    pub calls: u64,
    /// The regions by id, each with its calls and where its costs start in `own`, which is in order
    /// of arrival.
    starts: BTreeMap<u64, (u64, usize)>,
    own: Vec<Amount>,
}

impl Pending {
    /// From a `frame` or `frame-sum` record. Any regions that it has too stay in `packed`.
    pub fn new(record: &Record<'_>, packed: Option<&mut Numbers>) -> Result<Self> {
        let pending = match (record.kind, packed) {
            ("frame-sum", packed) => Self::packed_sum(packed.context("it lacks `p`")?)?,
            (_, Some(numbers)) => Self::packed(numbers)?,
            (_, None) => Self::spelled_out(record)?,
        };
        let frame = &pending.frame;
        ensure!(
            frame.totals.len() <= MOST_EVENTS,
            "it has over {MOST_EVENTS} events"
        );
        ensure!(
            frame.raw.len() == frame.events().count(),
            "`raw` does not match `total`"
        );
        Ok(Self {
            sequence: record.sequence,
            ..pending
        })
    }

    fn packed_sum(numbers: &mut Numbers) -> Result<Self> {
        let (frames, reach) = (numbers.next()?, numbers.next()?);
        let mut pending = Self::packed(numbers)?;
        let last = pending.frame.number.checked_add(reach);
        let last = last.filter(|_| frames >= 2 && frames - 1 <= reach);
        let last = last.context("its frames do not fit its numbers")?;
        pending.frame.several = Some(SummedFrames { frames, last });
        Ok(pending)
    }

    fn packed(numbers: &mut Numbers) -> Result<Self> {
        let (number, unwritten, shape) = (numbers.next()?, numbers.next()?, numbers.next()?);
        let mut frame = Frame {
            number,
            time: numbers.pair_if(shape & 1 != 0)?,
            is_over_budget: shape & 2 != 0,
            ..Frame::default()
        };
        for _ in 0..shape / 8 {
            let total = numbers.amount(0)?;
            if let Some(value) = total.value {
                frame.raw.push(value.wrapping_add(numbers.next()?));
            }
            frame.totals.push(total);
        }
        let regions = numbers.next()?;
        let calls;
        (calls, frame.untraced) = numbers.pair_if(shape & 4 != 0)?.unwrap_or_default();
        Ok(Self {
            frame,
            before: number.wrapping_sub(unwritten),
            regions,
            calls,
            ..Self::default()
        })
    }

    fn spelled_out(record: &Record<'_>) -> Result<Self> {
        let (number, before) = (record.number("number")?, record.number("before")?);
        let totals: Option<Vec<_>> = record.list("total")?.map(amount).collect();
        let raw: Result<Vec<_>, _> = record.list("raw")?.map(str::parse).collect();
        let start = record.optional_number("start")?;
        let frame = Frame {
            number,
            time: start.zip(record.optional_number("ticks")?),
            is_over_budget: record
                .optional_number("over")?
                .is_some_and(|over| over != 0),
            totals: totals.context("`total` is no list of counts")?,
            raw: raw.ok().context("`raw` is no list of numbers")?,
            untraced: record.optional_number("untraced")?.unwrap_or(0),
            ..Frame::default()
        };
        Ok(Self {
            frame,
            before,
            regions: record.number("regions")?,
            calls: record.optional_number("calls")?.unwrap_or(0),
            ..Self::default()
        })
    }

    /// Whether it has all its regions.
    pub fn is_whole(&self) -> bool {
        self.starts.len() as u64 == self.regions
    }

    /// Whether both have the same `frame` record.
    pub fn is_like(&self, other: &Self) -> bool {
        let (a, b) = (&self.frame, &other.frame);
        (a.number, a.several, a.time, &a.totals, &a.raw, self.regions)
            == (
                b.number,
                b.several,
                b.time,
                &b.totals,
                &b.raw,
                other.regions,
            )
    }

    /// Adds a record's regions or calls.
    pub fn add(
        &mut self,
        history: &mut History,
        record: &Record<'_>,
        packed: Option<Numbers>,
    ) -> Result<()> {
        let is_full = record.kind == "frame-calls" && self.frame.calls.len() as u64 > self.calls;
        ensure!(!is_full, "its frame has more calls than it declared");
        match (record.kind, packed) {
            ("frame-calls", Some(numbers)) => self.add_packed_calls(history, numbers),
            (_, Some(numbers)) => self.add_packed_costs(history, numbers),
            ("frame-calls", None) => record
                .list("at")?
                .try_for_each(|item| self.add_call(history, item)),
            ("frame-costs", None) => record
                .list("at")?
                .try_for_each(|item| self.add_cost(history, item)),
            _ => Ok(()),
        }
    }

    fn add_packed_costs(&mut self, history: &mut History, mut numbers: Numbers) -> Result<()> {
        while let Some(region) = numbers.pair_if(!numbers.is_empty())? {
            let start = self.own.len();
            for event in self.frame.events() {
                self.own
                    .push(numbers.amount(self.frame.totals[event].marks)?);
            }
            self.add_region(history, region, start)?;
        }
        Ok(())
    }

    fn add_cost(&mut self, history: &mut History, item: &str) -> Result<()> {
        let (start, bad) = (self.own.len(), "`at` is no list of costs");
        let mut parts = item.split(':');
        let mut number = || parts.next()?.parse::<u64>().ok();
        let region = number().zip(number()).context(bad)?;
        for part in parts {
            self.own.push(amount(part).context(bad)?);
        }
        ensure!(self.own.len() - start == self.frame.raw.len(), bad);
        self.add_region(history, region, start)
    }

    /// With the last region, the frame gets its costs by id, so that no output depends on the order
    /// that they came in.
    fn add_region(
        &mut self,
        history: &mut History,
        (id, calls): (u64, u64),
        start: usize,
    ) -> Result<()> {
        let is_new = self.starts.insert(id, (calls, start)).is_none();
        ensure!(is_new, Clash("its region is a repeat"));
        if self.is_whole() {
            let frame = &mut self.frame;
            for (id, (calls, start)) in &self.starts {
                frame.region_calls.push(*calls);
                frame.regions.push(place_of(history, *id));
                frame.own.extend(&self.own[*start..][..frame.raw.len()]);
            }
        }
        Ok(())
    }

    fn add_packed_calls(&mut self, history: &mut History, mut numbers: Numbers) -> Result<()> {
        let frame = &mut self.frame;
        let mut exits = vec![0_u64; frame.raw.len()];
        while !numbers.is_empty() {
            frame.calls.push(place_of(history, numbers.next()?));
            for exit in &mut exits {
                *exit = exit.wrapping_add(numbers.next()?);
                let within = numbers.next()?;
                let before = exit
                    .checked_sub(within)
                    .context("a call begins before its frame")?;
                frame.extents.push((before, within));
            }
        }
        Ok(())
    }

    fn add_call(&mut self, history: &mut History, item: &str) -> Result<()> {
        let numbers: Result<Vec<u64>, _> = item.split(':').map(str::parse).collect();
        let frame = &mut self.frame;
        match numbers.as_deref() {
            Ok([id, extents @ ..]) if extents.len() == 2 * frame.raw.len() => {
                frame.calls.push(place_of(history, *id));
                (frame.extents).extend(extents.iter().copied().tuples::<(_, _)>());
                Ok(())
            }
            _ => bail!("`at` is no list of calls"),
        }
    }
}

/// Parses `VALUE`, `VALUE~MARKS` or `~MARKS`.
fn amount(text: &str) -> Option<Amount> {
    let (digits, marks) = match text.split_once('~') {
        Some((digits, marks)) => (digits, marks.parse().ok()?),
        None => (text, 0),
    };
    let value = match digits {
        "" if marks != 0 => None,
        _ => Some(digits.parse().ok()?),
    };
    Some(Amount { value, marks })
}

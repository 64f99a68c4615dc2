//! The program's set-up, which is in frame 0 since that begins when the profiler does.

use anyhow::Result;

use crate::logs::model::{Frame, History, Span};
use crate::text::joined;

/// The part of frame 0's "(no region)" that is over its median in the other frames. The rest stays,
/// or a program that works mostly outside regions would hide a spike there.
pub struct SetUp {
    /// The events that it has any of, and how many.
    pub costs: Vec<(usize, u64)>,
    /// Frame 0's time without it, if that can be told.
    time: Option<(u64, u64)>,
    /// Whether frame 0 had a time, and now has none.
    pub hides_time: bool,
}

impl SetUp {
    pub fn of(history: &History) -> Result<Option<Self>> {
        let (mut first, mut others) = (None, vec![Vec::new(); history.width]);
        history.for_each(|frame| {
            match frame.range().last {
                0 => first = Some(frame),
                _ => {
                    uncovered(&frame).for_each(|(event, cost)| others[event].push(frame.mean(cost)))
                }
            }
            Ok(())
        })?;
        let Some(first) = first else {
            return Ok(None);
        };
        let costs = uncovered(&first)
            .map(|(event, cost)| (event, cost.saturating_sub(median(&mut others[event]))));
        let costs = Vec::from_iter(costs);
        let time = time_without(history, &first, &costs);
        let costs = Vec::from_iter(costs.into_iter().filter(|(_, cost)| *cost > 0));
        Ok((!costs.is_empty()).then_some(Self {
            costs,
            time,
            hides_time: first.time.is_some() && time.is_none(),
        }))
    }

    /// Whether this region's cost in this frame may be set-up.
    pub fn is_within(frame: &Frame, region: usize) -> bool {
        frame.range().last == 0 && region == History::ROOT
    }

    /// Leaves any frame but 0 as it is.
    pub fn take_from(&self, frame: &mut Frame) {
        let mut regions = frame.regions.iter();
        let Some(row) = regions.position(|region| Self::is_within(frame, *region)) else {
            return;
        };
        for &(event, cost) in &self.costs {
            let Some(column) = frame.column(event) else {
                continue;
            };
            let own = &mut frame.own[row * frame.raw.len() + column];
            for amount in [own, &mut frame.totals[event]] {
                amount.value = amount.value.map(|value| value.saturating_sub(cost));
            }
            frame.raw[column] = frame.raw[column].saturating_sub(cost);
        }
        frame.time = self.time;
    }

    pub fn note(&self, history: &History) -> String {
        let costs = self.costs.iter().map(|&(event, cost)| {
            let cost = history.unit(event).show(cost);
            format!("{cost} {}", history.event(event))
        });
        let time = match self.hides_time {
            true => ". Its time without that is not known",
            false => "",
        };
        format!(
            "frame 0 leaves out set-up, which is (no region) over its median: {}{time}",
            joined(costs, ", ")
        )
    }
}

/// Each event that the frame counted, with how many of it no region covered.
fn uncovered(frame: &Frame) -> impl Iterator<Item = (usize, u64)> {
    frame.events().enumerate().map(|(column, event)| {
        let mut costs = frame.costs(column);
        let root = costs.find(|(region, _)| *region == History::ROOT);
        (event, root.and_then(|(_, own)| own.value).unwrap_or(0))
    })
}

/// Of two middle values it is the lower, and of none it is 0.
fn median(values: &mut [u64]) -> u64 {
    match values.len() {
        0 => 0,
        len => *values.select_nth_unstable((len - 1) / 2).1,
    }
}

/// Regions have no times, so this takes an event that accounts for the whole of the frame's.
fn time_without(history: &History, frame: &Frame, costs: &[(usize, u64)]) -> Option<(u64, u64)> {
    let is_short = Span::of(frame, history.cycles).is_some_and(|span| history.pace.is_short(span));
    let (start, ticks) = frame.time.filter(|_| !is_short)?;
    let spent = costs.iter().find_map(|&(event, cost)| {
        let per_tick = match history.unit(event) {
            unit if unit.is_time() => history.seconds_per_tick()? * 1e9,
            _ if history.cycles == Some(event) => history.cycles_per_tick()?,
            _ => return None,
        };
        Some((cost as f64 / per_tick).round() as u64)
    })?;
    Some((start, ticks.saturating_sub(spent)))
}

//! The slowest frames, and what grew in each.

use std::cmp::Reverse;

use anyhow::Result;
use itertools::chain;

use super::medians::Medians;
use super::set_up::SetUp;
use super::survey::{Measure, Track};
use crate::logs::model::{Amount, Frame, History, Span};
use crate::text::{Text, counted};

/// An event has grown with the region if it is over its median by one part in this many.
const NOTICEABLE: u64 = 20;

/// A region's self cost of one event, in a frame where that is over its median.
#[derive(Clone, Copy)]
pub struct Growth {
    pub event: usize,
    pub own: Amount,
    pub median: u64,
    pub by: u64,
}

/// What grew most in a frame.
pub struct Culprit {
    /// `None` if the cost has an unusual mark, so that the growth may not be its region's doing.
    pub region: Option<usize>,
    pub growth: Growth,
    /// The other events that grew in it.
    pub others: Vec<Growth>,
}

impl Culprit {
    /// The region, or else the marks that keep it from blame, such as `(preempted)`.
    pub fn name(&self, history: &History) -> Text {
        let Growth { event, own, .. } = self.growth;
        let marks = history.unusual_marks(event, own);
        match self.region {
            Some(region) => history.region_name(region),
            None => Amount { marks, ..own }.notes().into(),
        }
    }
}

pub struct SlowFrame {
    pub number: u64,
    pub value: u64,
    /// What its waits had of the measure, which `value` leaves out.
    pub waited: Option<u64>,
    pub ticks: Option<u64>,
    pub totals: Vec<Amount>,
    pub is_over_budget: bool,
    /// The share of its time that its cycles make up, if they fall well short.
    pub busy: Option<f64>,
    pub culprit: Option<Culprit>,
}

pub struct Findings<'t> {
    pub track: &'t Track<'t>,
    pub measure: Measure,
    /// The slowest first, and of equals the earliest.
    pub slowest: Vec<SlowFrame>,
}

impl<'t> Findings<'t> {
    pub fn of(track: &'t Track<'t>, event: Option<&str>, top: usize) -> Result<Self> {
        let (measure, medians) = (track.choose(event)?, Medians::of(track)?);
        let values = &track.series(measure).whole;
        let slow = &values[values.len().saturating_sub(top)..];
        // Only some of the frames that tie with the last place get in.
        let least = slow.first().copied();
        let mut ties = slow.iter().filter(|value| Some(**value) == least).count();
        let mut slowest = Vec::new();
        track.for_each_whole(|frame| {
            match measure.of(&frame).zip(least) {
                Some((value, least)) if value > least || (value == least && ties > 0) => {
                    ties -= usize::from(value == least);
                    let span = match &frame.waited {
                        Some(waited) => waited.span,
                        None => Span::of(&frame, track.history.cycles),
                    };
                    slowest.push(SlowFrame {
                        number: frame.number,
                        value,
                        waited: measure.of_waits(&frame),
                        ticks: frame.ticks(),
                        is_over_budget: frame.is_over_budget,
                        busy: span.and_then(|span| track.history.pace.unusual_share(span)),
                        culprit: culprit(&frame, track, measure, &medians),
                        totals: frame.totals,
                    });
                }
                _ => {}
            }
            Ok(())
        })?;
        slowest.sort_by_key(|frame| Reverse(frame.value));
        Ok(Self {
            track,
            measure,
            slowest,
        })
    }

    pub fn median(&self) -> u64 {
        self.track.series(self.measure).percentile(50).unwrap_or(0)
    }

    /// The caveats on the table and on its ranking.
    pub fn caveats(&self) -> Vec<String> {
        let (track, name) = (self.track, self.track.name(self.measure));
        // The note on the set-up speaks for frame 0.
        let hides_time = track
            .set_up
            .as_ref()
            .is_some_and(|set_up| set_up.hides_time);
        let explained = u64::from(hides_time && self.measure == Measure::Time);
        let unranked = track.frames - explained - track.series(self.measure).frames();
        let frames = counted(unranked, "frame");
        let unranked = (unranked > 0).then(|| format!("{frames} not ranked: no figure for {name}"));
        chain!(track.caveats(), unranked).collect()
    }
}

/// Judges by the measure. Regions have no times, so for that it takes cycles or what else there is.
fn culprit(
    frame: &Frame,
    track: &Track<'_>,
    measure: Measure,
    medians: &Medians<'_>,
) -> Option<Culprit> {
    let event = match measure {
        Measure::Event(event) => event,
        Measure::Time => {
            let mut events = chain!(track.history.durations(), frame.events());
            events.find(|event| frame.total(*event).is_some())?
        }
    };
    let growths = |event: usize| {
        let costs = frame
            .column(event)
            .into_iter()
            .flat_map(|column| frame.costs(column));
        let costs = costs.filter(|(region, _)| !SetUp::is_within(frame, *region));
        costs.filter_map(move |(region, own)| {
            let median = medians.get(region, event, own);
            let by = own.value?.checked_sub(median).filter(|by| *by > 0)?;
            let growth = Growth {
                event,
                own,
                median,
                by,
            };
            Some((region, growth))
        })
    };
    let (region, growth) = growths(event).min_by_key(|(_, growth)| Reverse(growth.by))?;
    let is_sound = |growth: &Growth| track.history.unusual_marks(growth.event, growth.own) == 0;
    let others = frame
        .events()
        .filter(|other| *other != event && is_sound(&growth));
    let others =
        others.filter_map(|other| Some(growths(other).find(|(grown, _)| *grown == region)?.1));
    Some(Culprit {
        region: is_sound(&growth).then_some(region),
        growth,
        others: others
            .filter(|other| is_sound(other) && other.by >= other.median / NOTICEABLE)
            .collect(),
    })
}

//! The JSON of boots, tables of frames and events, which several commands print.

use serde::Serialize;

use super::model::{Boot, History, Losses, Origin, Unit};
use crate::text::Text;

/// A boot, without its tables and samples.
#[derive(Serialize)]
pub struct BootSummary<'b> {
    boot: u64,
    core: &'b Option<Text>,
    arch: &'b Option<Text>,
    clock_hz: Option<u64>,
    modelled: bool,
    ended: bool,
    lost_records: u64,
    caveats: Vec<String>,
    #[serde(flatten)]
    origin: Option<Origin>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    ambiguous: bool,
}

impl<'b> BootSummary<'b> {
    pub fn of(boot: &'b Boot) -> Self {
        Self {
            boot: boot.number,
            core: &boot.core,
            arch: &boot.arch,
            clock_hz: boot.clock_hz,
            modelled: boot.is_modelled,
            ended: boot.has_ended,
            lost_records: boot.lost_records,
            caveats: boot.caveats(),
            origin: (boot.origin != Origin::default()).then_some(boot.origin),
            ambiguous: boot.is_ambiguous,
        }
    }
}

/// A table of frames, without the frames.
#[derive(Serialize)]
pub struct HistorySummary<'h> {
    pub label: &'h Text,
    pub thread: Option<u64>,
    pub frames: u64,
    pub frames_in_sums: u64,
    pub lost_in_log: u64,
    pub lost_on_device: Losses,
    pub caveats: Vec<String>,
}

impl<'h> HistorySummary<'h> {
    pub fn of(history: &'h History) -> Self {
        Self {
            label: &history.label,
            thread: history.thread.map(|thread| thread.number),
            frames: history.frames,
            frames_in_sums: history.summed,
            lost_in_log: history.lost_in_log,
            lost_on_device: history.losses,
            caveats: history.caveats(),
        }
    }
}

/// Some figures, after the name of their event and its unit if it has one.
#[derive(Serialize)]
pub struct OfEvent<T> {
    event: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<&'static str>,
    #[serde(flatten)]
    figures: T,
}

impl<T> OfEvent<T> {
    pub fn new(event: Text, unit: Unit, figures: T) -> Self {
        Self {
            event,
            unit: unit.name(),
            figures,
        }
    }
}

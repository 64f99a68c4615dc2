//! How a table's cycles compare with the time that its frames took.

use std::collections::BTreeMap;

use super::frame::{Frame, Span};
use crate::text::counted;

/// Cycles do not account for a frame's time below this share of it.
const SHORT: f64 = 0.8;

/// Below this share, sleep is no longer the likely cause. A real Wii has shown 53%, and a game
/// under Dolphin's JIT 3%.
const FAR_SHORT: f64 = 0.25;

/// The low bits of an `f32` that a histogram drops, which leaves it right to 1%.
const COARSENESS: u32 = 16;

/// The sum of a table's spans. It is judged only at the end, since the core's clock may come late.
#[derive(Clone, Debug, Default)]
pub struct Pace {
    cycles: f64,
    ticks: f64,
    frames: u64,
    /// How many frames have each rate.
    rates: BTreeMap<u32, u64>,
    /// Whether it has only frame 0, which may hold set-up and so counts only while it is alone.
    is_provisional: bool,
    /// The cycles in a tick, and those of the core's other threads, which ran in the same time.
    pub per_tick: Option<f64>,
    pub of_others: f64,
}

impl Pace {
    pub fn add(&mut self, frame: &Frame, span: Span) {
        if self.is_provisional {
            *self = Self::default();
        }
        self.is_provisional = frame.range().last == 0;
        self.cycles += span.cycles;
        self.ticks += span.ticks;
        self.frames += frame.count();
        let rate = (span.rate() as f32).to_bits() >> COARSENESS;
        *self.rates.entry(rate).or_default() += frame.count();
    }

    fn share(&self) -> Option<f64> {
        Some(self.cycles / (self.ticks * self.per_tick?))
    }

    /// It takes most frames as well as the sum, so that neither one long wait nor an idle menu does.
    fn falls_far_short(&self) -> bool {
        self.per_tick.is_some_and(|per_tick| {
            let least = FAR_SHORT * per_tick;
            let below = self.rates.range(..(least as f32).to_bits() >> COARSENESS);
            below.map(|(_, frames)| frames).sum::<u64>() > self.frames / 2
                && self.cycles + self.of_others < least * self.ticks
        })
    }

    /// Whether a frame's cycles fail to account for its time.
    pub fn is_short(&self, span: Span) -> bool {
        (self.per_tick).is_some_and(|per_tick| span.rate() < SHORT * per_tick)
    }

    /// The share of a frame's time that its cycles make up, if that is worth a remark. A steady
    /// share of sleep is not.
    pub fn unusual_share(&self, span: Span) -> Option<f64> {
        let usual = match self.falls_far_short() {
            true => 1.0,
            false => self.share()?.min(1.0),
        };
        let per_tick = self.per_tick?;
        (span.rate() < SHORT * usual * per_tick).then(|| span.cycles / (span.ticks * per_tick))
    }

    pub fn caveat(&self) -> Option<String> {
        let share = self.share().filter(|_| self.falls_far_short())?;
        Some(format!(
            "cycles are only {:.0}% of the elapsed time in {}: unless the core slept or ran other \
             threads, the counts cannot be trusted. An emulator's JIT may undercount",
            100.0 * share,
            counted(self.frames, "frame")
        ))
    }
}

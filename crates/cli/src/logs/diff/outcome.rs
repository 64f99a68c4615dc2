//! Whether a comparison passes, and the line that sums it up.

use serde::Serialize;

use super::args::Args;
use crate::logs::model::{Boot, Table};
use crate::text::{applicable, grouped};

/// The status for an error, and for figures that cannot be compared. 1 is for a regression.
pub const TROUBLE: u8 = 2;

/// The result of a whole comparison. Its number is the exit status.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
#[repr(u8)]
pub enum Outcome {
    Pass = 0,
    Fail = 1,
    Inconclusive = TROUBLE,
}

/// How many figures are over the limit, not comparable, and within it.
pub struct Counts {
    pub over: u64,
    pub unknown: u64,
    pub within: u64,
}

/// What a whole comparison comes to.
#[derive(Serialize)]
pub struct Conclusion {
    pub outcome: Outcome,
    /// The last line, such as `FAIL: 12 figures compared, 1 up by more than 5%, 2 added`.
    pub summary: String,
    limit_percent: Option<f64>,
}

impl Conclusion {
    /// `parts` are the start of the summary.
    pub fn new(args: &Args, boots: &[&Boot], counts: Counts, parts: Vec<String>) -> Self {
        let doubts = doubts(args, boots);
        let is_ambiguous = boots.iter().any(|boot| boot.is_ambiguous);
        let is_in_doubt = counts.unknown > 0 || !doubts.is_empty();
        let outcome = if counts.over > 0 {
            Outcome::Fail
        } else if counts.within == 0 || is_ambiguous || (args.is_strict() && is_in_doubt) {
            Outcome::Inconclusive
        } else {
            Outcome::Pass
        };
        let summary = [parts, doubts].concat().join(", ");
        Self {
            outcome,
            summary: match (outcome, args.fail_above) {
                // Nothing was at stake.
                (Outcome::Pass, None) => summary,
                _ => format!("{}: {summary}", format!("{outcome:?}").to_uppercase()),
            },
            limit_percent: args.fail_above,
        }
    }
}

/// The part of a summary that says how many figures are over the limit, if there is one.
pub fn over_limit(args: &Args, over: u64) -> Option<String> {
    (args.fail_above).map(|limit| format!("{} up by more than {limit}%", grouped(over)))
}

/// What keeps a gate from passing, whatever the figures are. Its summary ends with these.
fn doubts(args: &Args, boots: &[&Boot]) -> Vec<String> {
    let any =
        |test: fn(&Boot) -> bool| args.fail_above.is_some() && boots.iter().copied().any(test);
    let lacks_frames = |boot: &Boot| boot.tables.iter().any(Table::lacks_frames);
    let doubts = applicable([
        (
            any(Boot::may_undercount),
            "the counters may have missed events",
        ),
        (
            any(lacks_frames) && !args.sampled.samples,
            "frames are missing from a sum",
        ),
        (
            any(|boot| boot.may_hide_reset),
            "lost lines may hide a reset",
        ),
    ]);
    doubts.map(String::from).collect()
}

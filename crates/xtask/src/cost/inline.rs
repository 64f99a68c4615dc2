//! What the header that needs no archive costs, beside hand-written C with the same checks.

use anyhow::{Context, Result, ensure};

use super::count::{Cost, Trace};
use super::family::Family;
use super::row::Row;
use crate::call::{Executed, Kind};
use crate::inline::write_header;
use crate::paths;

/// How many instructions the header may cost beyond its twin.
pub const ALLOWANCE: u64 = 6;
const LIST: &str = "cycles,instructions";
const EVENTS: usize = 2;

pub fn rows(family: &Family) -> Result<[Row; 2]> {
    let folder = paths::output(format!("cost/{}-inline", family.name))?;
    write_header(&folder, "frame", family.board.core(), LIST)?;
    let include = format!("-I{}", folder.display());
    let trace = |level: &str| {
        let elf = family.build_c("inline", &[level, &include, "-Wl,--entry=cost_mark"])?;
        // With registers that read 0, a stop would take its window for a spoilt one, and end early.
        Trace::new(&elf, "cost_", Some(family.board))
    };
    let (fast, small) = (trace("-O2")?, trace("-Os")?);
    let twin = costs(family, &fast, "cost_by_hand")?;
    let fast = costs(family, &fast, "cost_header")?;
    let small = costs(family, &small, "cost_header")?;
    let row = |at: usize, operation: &str| {
        Row::new(
            family.name,
            operation,
            fast[at].worse(small[at]),
            Some(twin[at]),
        )
    };
    Ok([row(0, "c-inline"), row(1, "c-inline-window")])
}

/// The whole of a function, and what it runs between the first write that starts a counter and the
/// last that stops one.
fn costs(family: &Family, trace: &Trace, function: &str) -> Result<[Cost; 2]> {
    let executed = trace.of(function)?;
    let mark = executed.iter().position(|one| one.word == family.mark);
    let mark = mark.with_context(|| format!("{function} did not reach its mark"))?;
    let is_write = |at: &usize| executed[*at].kind == Kind::Write;
    let further = family.switches.min(EVENTS) - 1;
    let first = (0..mark).rev().filter(is_write).nth(further);
    let last = (mark..executed.len()).filter(is_write).nth(further);
    let (first, last) = first.zip(last).context("the window has too few writes")?;

    let inside = &executed[first + 1..last];
    let is_allowed =
        |one: &Executed| one.word == family.mark || matches!(one.kind, Kind::Write | Kind::Barrier);
    ensure!(
        inside.iter().all(is_allowed),
        "{}: the window of {function} holds more than barriers and switches",
        family.name
    );
    Ok([
        Cost::of(executed).less(Cost::of(trace.of("cost_mark")?)),
        Cost::of(inside).less(Cost::of(&executed[mark..=mark])),
    ])
}

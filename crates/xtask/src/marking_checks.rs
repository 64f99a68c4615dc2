//! Runs the `threads`, `cores` and `c-functions` examples through the `tickmark` command.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::board::Board;
use crate::profile_checks::{parse_folded, report};
use crate::{examples, firmware};

/// Each board, and the events that it counts in a turn of the tasks' loop.
const PREEMPTED: [(Board, u64); 5] = [
    (Board::VirtA7, 4),
    (Board::VirtA15, 4),
    (Board::VirtA53, 4),
    (Board::VirtA72, 4),
    (Board::Gamecube, 2),
];
/// The stack of each task in `threads`, and its turns.
const TASKS: [(&str, u64); 2] = [
    ("main (thread 0);update", 1_000_000),
    ("audio (thread 1);mix", 600_000),
];

pub fn check_threads() -> Result<()> {
    for (board, per_turn) in PREEMPTED {
        let log = examples::run(board, "threads")?;
        let folded = report(&log, &["--format", "folded"])?;
        for (stack, turns) in TASKS {
            let (counted, alone) = (weight(&folded, stack)?, turns * per_turn);
            eprintln!("threads on {board}: {stack} has {counted}, for a loop of {alone}");
            let is_near = counted.abs_diff(alone) * 50 <= alone;
            ensure!(is_near, "on {board}, {stack} is over 2% off:\n{folded}");
        }
        ensure!(
            folded.contains("calls left out") && !folded.contains("schedule"),
            "on {board}, the handler's regions are not left out:\n{folded}"
        );
    }
    Ok(())
}

/// Each core's samples bear the name of its own region. QEMU's cores share one count of
/// instructions, so the regions' figures say nothing.
pub fn check_cores() -> Result<()> {
    for board in [
        Board::VirtA7,
        Board::VirtA15,
        Board::VirtA53,
        Board::VirtA72,
    ] {
        let folded = report(&examples::run(board, "cores")?, &["--format", "folded"])?;
        let stacks = parse_folded(&folded)?;
        for (core, region) in [("cpu 0", ";update"), ("cpu 1", ";mix")] {
            let samples = |ending: &str| -> u64 {
                let is_wanted = |stack: &str| stack.contains(core) && stack.ends_with(ending);
                let wanted = stacks.iter().filter(|(stack, _)| is_wanted(stack));
                wanted.map(|(_, samples)| samples).sum()
            };
            let (named, all) = (samples(region), samples(""));
            eprintln!("cores on {board}: {named} of {all} samples of {core} end in {region}");
            ensure!(
                named >= 100 && named * 100 >= all * 95 && !folded.contains('['),
                "on {board}, the samples of {core} are too few, unnamed or in doubt:\n{folded}"
            );
        }
    }
    Ok(())
}

/// Checks this build of `c-functions`.
pub fn check_functions(board: Board, elf: &Path) -> Result<()> {
    let (log, elf) = (firmware::boot(board, elf)?, elf.to_string_lossy());
    let folded = report(&log, &["--format", "folded", "--elf", &elf])?;
    let heavy = weight(&folded, "frame;heavy;leaf;spin")?;
    let light = weight(&folded, "frame;light;leaf;spin")?;
    ensure!(
        heavy.abs_diff(3 * light) * 50 <= heavy,
        "on {board}, heavy and light are not 3:1:\n{folded}"
    );
    // Whatever is left of the hooks shows in a function that does nothing.
    let calls = 10;
    let left = weight(&folded, "frame;empty").unwrap_or(0) / calls;
    let hooks = log
        .split_whitespace()
        .find_map(|field| field.strip_prefix("inside="));
    let hooks: u64 = hooks.context("the log has no probe record")?.parse()?;
    eprintln!(
        "c-functions on {board}: {heavy}:{light} cycles; {left} are left of the hooks' {hooks}"
    );
    ensure!(
        left * 4 <= hooks,
        "the hooks are not calibrated out:\n{folded}"
    );
    Ok(())
}

fn weight(folded: &str, ending: &str) -> Result<u64> {
    let mut stacks = parse_folded(folded)?.into_iter();
    let found = stacks.find(|(stack, _)| stack.ends_with(ending));
    Ok(found
        .with_context(|| format!("there is no {ending}:\n{folded}"))?
        .1)
}

//! The CI jobs of the Linux boards.

use anyhow::{Context, Result, ensure};

use crate::emulator::Emulator;
use crate::guest::Guest;
use crate::process::{self, args};
use crate::{examples, firmware, profile_checks};

/// Runs the examples through the Linux monitor.
pub fn check(guest: &Guest) -> Result<()> {
    let board = guest.board;
    process::run(
        firmware::cargo(board.target(), board, "clippy")?.args(args!(
            "--lib --example=linux --example=one_loop -- -Dwarnings"
        )),
    )?;
    let stat = examples::run(board, "stat")?;
    for event in ["cycles:u", "instructions:u"] {
        // `stat` passes where nothing counts too.
        ensure!(
            figures(&stat, event).len() == 2,
            "a table has no count of {event}:\n{stat}"
        );
    }
    let exact = examples::run(board, "exact")?;
    ensure!(figures(&exact, "instructions:u") == [1000, 1, 0], "{exact}");
    profile_checks::check_tree(board).context("profile")?;
    examples::run(board, "linux")?;
    // QEMU takes the counters out of its own tree only.
    match guest.missing_node {
        Some(_) => Ok(()),
        None => check_without_counters(guest),
    }
}

fn check_without_counters(guest: &Guest) -> Result<()> {
    let (program, cpu) = (
        examples::build(guest.board, "stat")?,
        format!("{},pmu=off", guest.cpu),
    );
    let output = Emulator::Qemu
        .run_with(guest.board, &program, Some(&cpu))?
        .output;
    let is_named = output.starts_with("error: this virtual machine has no counters");
    ensure!(is_named, "with no counters, `stat` printed:\n{output}");
    Ok(())
}

/// Holds our own driver to Linux's: one loop must take the same instructions under each.
pub fn compare_drivers(guest: &Guest) -> Result<()> {
    let (board, bare_metal) = (guest.board, guest.bare_metal);
    let theirs = examples::run(board, "one_loop")?;
    let ours = examples::run(bare_metal, "one_loop")?;
    ensure!(
        ours.contains(" instructions\n"),
        "there are no figures:\n{ours}"
    );
    ensure!(
        theirs == ours,
        "{board} counted\n{theirs}but {bare_metal} counted\n{ours}"
    );
    for line in ours.lines().filter(|line| line.ends_with("instructions")) {
        eprintln!("{board} and {bare_metal} agree on {line}");
    }
    Ok(())
}

/// The counts of an event in the tables of `output`.
fn figures(output: &str, event: &str) -> Vec<u64> {
    let figure = |line: &str| {
        let mut words = line.split_whitespace();
        let figure = words.next()?.replace(',', "").parse().ok()?;
        (words.next() == Some(event)).then_some(figure)
    };
    output.lines().filter_map(figure).collect()
}

//! The CI jobs of the Linux boards.

use anyhow::{Context, Result, ensure};

use super::Guest;
use crate::emulator::Emulator;
use crate::process::{self, args};
use crate::{firmware, profile_checks};

impl Guest {
    /// Runs the examples through the Linux monitor.
    pub fn check(&self) -> Result<()> {
        let board = self.board;
        process::run(
            firmware::cargo(board.target(), board, "clippy")?.args(args!(
                "--lib --example=linux --example=one_loop -- -Dwarnings"
            )),
        )?;
        let stat = firmware::run(board, "stat")?;
        for event in ["cycles:u", "instructions:u"] {
            // `stat` passes where nothing counts too.
            ensure!(
                figures(&stat, event).len() == 2,
                "a table has no count of {event}:\n{stat}"
            );
        }
        let exact = firmware::run(board, "exact")?;
        ensure!(figures(&exact, "instructions:u") == [1000, 1, 0], "{exact}");
        profile_checks::check_tree(board).context("profile")?;
        firmware::run(board, "linux")?;
        // QEMU takes the counters out of its own tree only.
        match self.missing_node {
            Some(_) => Ok(()),
            None => self.check_without_counters(),
        }
    }

    fn check_without_counters(&self) -> Result<()> {
        let (program, cpu) = (
            firmware::build(self.board, "stat")?,
            format!("{},pmu=off", self.cpu),
        );
        let output = Emulator::Qemu
            .run_with(self.board, &program, Some(&cpu))?
            .output;
        let is_named = output.starts_with("error: this virtual machine has no counters");
        ensure!(is_named, "with no counters, `stat` printed:\n{output}");
        Ok(())
    }

    /// Holds our own driver to Linux's: one loop must take the same instructions under each.
    pub fn compare_drivers(&self) -> Result<()> {
        let (board, bare_metal) = (self.board, self.bare_metal);
        let theirs = firmware::run(board, "one_loop")?;
        let ours = firmware::run(bare_metal, "one_loop")?;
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

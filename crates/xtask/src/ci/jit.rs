//! Runs examples on Dolphin's JIT. Each runs its work once before it opens the monitor.

use anyhow::{Context, Result};

use crate::board::Board;
use crate::emulator::Emulator;
use crate::{examples, frame_checks, stack_checks};

pub fn check() -> Result<()> {
    [Board::Gamecube, Board::Wii]
        .into_iter()
        .try_for_each(|board| {
            let run = |example: &'static str| {
                let elf = examples::build(board, example)?;
                let output = Emulator::DolphinJit.run(board, &elf)?.passed();
                anyhow::Ok((output.context(example)?, elf))
            };
            run("warm")?;
            frame_checks::check_spike(&run("spike")?.0, true).context("spike")?;
            let (log, elf) = run("callers")?;
            stack_checks::check_log(&format!("callers on {board}'s JIT"), &log, &elf, true)
        })
}

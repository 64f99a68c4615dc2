//! Runs an ELF on a board's emulator.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use crate::board::Board;
use crate::process::{self, args};
use crate::{model_runner, qemu, tools};

const TIME_LIMIT: Duration = Duration::from_secs(90);
const PASS: &str = "verdict: pass";
/// Ends the prefix of each line that firmware prints under Dolphin.
const DOLPHIN_PREFIX: &str = "N[OSREPORT]: ";

/// Dolphin's number for this machine's JIT.
const JIT: u8 = if cfg!(target_arch = "aarch64") { 4 } else { 1 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emulator {
    Qemu,
    /// Dolphin's interpreter, which counts exactly.
    Dolphin,
    /// Dolphin's default, which counts a block of code at a time.
    DolphinJit,
    /// Unicorn, with the counters served by tickmark's mock.
    Model,
}

impl Emulator {
    /// The emulator on which this board's counters count.
    pub fn of(board: Board) -> Self {
        match board {
            Board::Gamecube | Board::Wii => Self::Dolphin,
            Board::Pi1 | Board::Mpcore | Board::Malta74k => Self::Model,
            Board::N3ds | Board::Vita | Board::Wiiu => Self::Model,
            _ => Self::Qemu,
        }
    }

    /// Runs an image to its end, or to the time limit.
    pub fn run(self, board: Board, elf: &Path) -> Result<Run> {
        self.run_with(board, elf, None)
    }

    /// As [`run`](Self::run). `cpu` is QEMU's name for a processor to put in place of the board's.
    pub fn run_with(self, board: Board, elf: &Path, cpu: Option<&str>) -> Result<Run> {
        ensure!(
            cpu.is_none() || self == Self::Qemu,
            "only QEMU takes another processor"
        );
        let scratch = tempfile::tempdir()?;
        let mut command = match self {
            Self::Qemu => qemu::command(board, elf, cpu, scratch.path())?,
            Self::Dolphin => dolphin(elf, scratch.path(), 0)?,
            Self::DolphinJit => dolphin(elf, scratch.path(), JIT)?,
            Self::Model => model(board, elf)?,
        };
        let finished = process::run_within(&mut command, TIME_LIMIT)?;
        let (output, log) = match self {
            Self::Dolphin | Self::DolphinJit => split_dolphin_log(&finished.stderr),
            _ => (finished.stdout.replace("\r\n", "\n"), finished.stderr),
        };
        let fault = match finished.status {
            Some(status) if status.success() => None,
            Some(status) => Some(format!("the emulator ended with {status}\n{log}")),
            None => Some(format!("no end after {TIME_LIMIT:?}\n{log}")),
        };
        Ok(Run { output, fault })
    }
}

/// One run of an image.
pub struct Run {
    /// What the firmware printed, after a line that marks a modelled run.
    pub output: String,
    fault: Option<String>,
}

impl Run {
    /// Fails unless the emulator ended by itself, and the last line is `verdict: pass`.
    pub fn verdict(&self) -> Result<()> {
        if let Some(fault) = &self.fault {
            bail!("{}", fault.trim_end());
        }
        let last = self.output.lines().last().unwrap_or_default();
        ensure!(last == PASS, "the last line is {last:?}, not {PASS:?}");
        Ok(())
    }

    /// The output of a run that passed. A failure's message holds the output too.
    pub fn passed(self) -> Result<String> {
        match self.verdict() {
            Ok(()) => Ok(self.output),
            Err(error) => bail!("{error}\n{}", self.output.trim_end()),
        }
    }
}

fn model(board: Board, elf: &Path) -> Result<Command> {
    let mut command = model_runner::command()?;
    command.args(["run", &board.to_string()]).arg(elf);
    Ok(command)
}

fn dolphin(elf: &Path, user_directory: &Path, engine: u8) -> Result<Command> {
    let mut command = tools::command("dolphin-emu-nogui")?;
    command.args(args!("-p headless -v Null -u {user_directory}"));
    for setting in [
        &format!("Dolphin.Core.CPUCore={engine}"),
        "Dolphin.Core.CPUThread=False",
        "Dolphin.Core.EmulationSpeed=0",
        "Dolphin.DSP.Backend=No Audio Output",
        "Dolphin.Analytics.Enabled=False",
        "Logger.Logs.OSREPORT=True",
    ] {
        command.args(["-C", setting]);
    }
    command.arg("-e").arg(elf);
    Ok(command)
}

/// Separates the firmware's lines from Dolphin's own.
fn split_dolphin_log(log: &str) -> (String, String) {
    let (mut firmware, mut dolphin) = (String::new(), String::new());
    for line in log.lines() {
        match line.split_once(DOLPHIN_PREFIX) {
            Some((_, text)) => firmware.extend([text.trim_end_matches('\r'), "\n"]),
            None => dolphin.extend([line, "\n"]),
        }
    }
    (firmware, dolphin)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(output: &str, fault: Option<&str>) -> Run {
        Run {
            output: output.into(),
            fault: fault.map(String::from),
        }
    }

    #[test]
    fn only_a_clean_run_that_ends_in_a_pass_passes() {
        assert!(run("1  cycles\nverdict: pass\n", None).verdict().is_ok());
        for output in ["", "verdict: fail\n", "verdict: pass\npanic\n"] {
            assert!(run(output, None).verdict().is_err(), "{output:?}");
        }
        assert!(run("verdict: pass\n", Some("no end")).verdict().is_err());
    }

    #[test]
    fn dolphins_own_lines_are_set_aside() {
        let log = "00:01 Boot.cpp:9 N[BOOT]: hello\n00:02 IPL.cpp:3 N[OSREPORT]:   7  cycles\r\n";
        let (firmware, dolphin) = split_dolphin_log(log);
        assert_eq!(firmware, "  7  cycles\n");
        assert_eq!(dolphin, "00:01 Boot.cpp:9 N[BOOT]: hello\n");
    }
}

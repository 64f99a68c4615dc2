//! Runs an ELF on a board's emulator.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use tempfile::TempDir;

use crate::board::Board;
use crate::process::{self, Finished};
use crate::{model_runner, tools};

const TIME_LIMIT: Duration = Duration::from_secs(90);
const PASS: &str = "verdict: pass";
/// Ends the prefix of each line that firmware prints under Dolphin.
const DOLPHIN_PREFIX: &str = "N[OSREPORT]: ";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emulator {
    Qemu,
    Dolphin,
    /// Unicorn, with the counters served by tickmark's mock.
    Model,
}

impl Emulator {
    /// The one on which this board counts.
    pub fn of(board: Board) -> Self {
        match board {
            Board::VirtA7 => Self::Qemu,
            Board::Gamecube | Board::Wii => Self::Dolphin,
            _ => Self::Model,
        }
    }

    /// Runs an image to its end, or to the time limit.
    pub fn run(self, board: Board, elf: &Path) -> Result<Run> {
        let scratch: TempDir = tempfile::tempdir()?;
        let mut command: Command = match self {
            Self::Qemu => qemu(board)?,
            Self::Dolphin => dolphin(scratch.path())?,
            Self::Model => model(board)?,
        };
        let finished: Finished = process::run_within(command.arg(elf), TIME_LIMIT)?;
        let (output, log): (String, String) = match self {
            Self::Dolphin => split_dolphin_log(&finished.stderr),
            _ => (finished.stdout.replace("\r\n", "\n"), finished.stderr),
        };
        let fault: Option<String> = match finished.status {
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
        let last: &str = self.output.lines().last().unwrap_or_default();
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

fn qemu(board: Board) -> Result<Command> {
    const SEMIHOSTING: &str = "-semihosting-config enable=on,target=native";
    let (program, machine): (&str, String) = match board {
        Board::VirtA7 => (
            "qemu-system-arm",
            format!("-M virt -cpu cortex-a7 -icount shift=0 {SEMIHOSTING}"),
        ),
        Board::Pi1 => ("qemu-system-arm", "-M raspi0".into()),
        Board::Mpcore => (
            "qemu-system-arm",
            format!("-M realview-eb-mpcore -audiodev none,id=mute {SEMIHOSTING}"),
        ),
        Board::Malta74k => ("qemu-system-mipsel", "-M malta -cpu 74Kf -vga none".into()),
        _ => bail!("QEMU has no machine for {board}"),
    };
    let mut command: Command = tools::command(program)?;
    command
        .args(machine.split(' '))
        .args("-display none -monitor none -nic none -serial stdio -no-reboot -kernel".split(' '));
    Ok(command)
}

fn dolphin(user_directory: &Path) -> Result<Command> {
    let mut command: Command = tools::command("dolphin-emu-nogui")?;
    command
        .args(["-p", "headless", "-v", "Null", "-u"])
        .arg(user_directory);
    for setting in [
        // Only the interpreter counts every event exactly.
        "Dolphin.Core.CPUCore=0",
        "Dolphin.Core.CPUThread=False",
        "Dolphin.Core.EmulationSpeed=0",
        "Dolphin.DSP.Backend=No Audio Output",
        "Dolphin.Analytics.Enabled=False",
        "Logger.Logs.OSREPORT=True",
    ] {
        command.args(["-C", setting]);
    }
    command.arg("-e");
    Ok(command)
}

fn model(board: Board) -> Result<Command> {
    let mut command: Command = model_runner::command()?;
    command.args(["run", &board.to_string()]);
    Ok(command)
}

/// Parts the firmware's lines from Dolphin's own.
fn split_dolphin_log(log: &str) -> (String, String) {
    let (mut firmware, mut dolphin): (String, String) = Default::default();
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

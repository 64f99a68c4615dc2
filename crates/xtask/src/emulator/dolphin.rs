//! Dolphin's command line, and the firmware's lines in its log.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::process::args;
use crate::tools;

/// Dolphin's numbers for its interpreter, and for this machine's JIT.
pub const INTERPRETER: u8 = 0;
pub const JIT: u8 = if cfg!(target_arch = "aarch64") { 4 } else { 1 };

/// Ends the prefix of each line that firmware prints.
const PREFIX: &str = "N[OSREPORT]: ";

/// A command that boots `elf`, with the log on its standard error.
pub fn command(elf: &Path, user_directory: &Path, engine: u8) -> Result<Command> {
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
pub fn split_log(log: &str) -> (String, String) {
    let (mut firmware, mut dolphin) = (String::new(), String::new());
    for line in log.lines() {
        match line.split_once(PREFIX) {
            Some((_, text)) => firmware.extend([text.trim_end_matches('\r'), "\n"]),
            None => dolphin.extend([line, "\n"]),
        }
    }
    (firmware, dolphin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dolphins_own_lines_are_set_aside() {
        let log = "00:01 Boot.cpp:9 N[BOOT]: hello\n00:02 IPL.cpp:3 N[OSREPORT]:   7  cycles\r\n";
        let (firmware, dolphin) = split_log(log);
        assert_eq!(firmware, "  7  cycles\n");
        assert_eq!(dolphin, "00:01 Boot.cpp:9 N[BOOT]: hello\n");
    }
}

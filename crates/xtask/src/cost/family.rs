//! Builds the operations and their C twins for one family.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::board::Board;
use crate::ci::images;
use crate::cross;
use crate::toolchain::Toolchain;
use crate::{paths, process, tools};

const PACKAGE: &str = "crates/xtask/operations";

/// As Cargo's configuration spells them.
pub const OPT_LEVELS: [&str; 2] = ["3", "\"s\""];

pub struct Family {
    pub name: &'static str,
    pub board: Board,
    gcc: &'static str,
    gcc_flags: &'static [&'static str],
    /// The encoding of the instruction that parts a start from its stop.
    pub mark: u32,
    /// How many register writes start the three counters, and as many stop them.
    pub switches: usize,
}

pub const FAMILIES: [Family; 4] = [
    Family {
        name: "armv6",
        board: Board::Pi1,
        gcc: "arm-none-eabi-gcc",
        gcc_flags: &["-mcpu=arm1176jzf-s", "-marm"],
        mark: 0xE1A0_9009,
        switches: 1,
    },
    Family {
        name: "armv7",
        board: Board::VirtA7,
        gcc: "arm-none-eabi-gcc",
        gcc_flags: &["-mcpu=cortex-a7", "-marm"],
        mark: 0xE1A0_9009,
        switches: 1,
    },
    Family {
        name: "powerpc",
        board: Board::Gamecube,
        gcc: "powerpc-linux-gnu-gcc",
        gcc_flags: &["-mcpu=750"],
        mark: 0x6129_0000,
        switches: 2,
    },
    Family {
        name: "mips",
        board: Board::Malta74k,
        gcc: "mipsel-linux-gnu-gcc",
        gcc_flags: &["-march=74kc", "-mno-abicalls"],
        mark: 0x3529_0000,
        switches: 3,
    },
];

impl Family {
    fn cargo(&self, subcommand: &str) -> Result<Command> {
        let mut command: Command = self.board.target().cargo(subcommand)?;
        command.args(["--quiet", &format!("--manifest-path={PACKAGE}/Cargo.toml")]);
        Ok(command)
    }

    pub fn lint(&self) -> Result<()> {
        let mut format: Command = Toolchain::current().cargo("fmt");
        process::run(format.args(["--check", &format!("--manifest-path={PACKAGE}/Cargo.toml")]))?;
        process::run(self.cargo("clippy")?.args(["--", "-Dwarnings"]))
    }

    /// Builds a program and the library at this level, without LTO.
    pub fn build(&self, program: &str, opt_level: &str) -> Result<PathBuf> {
        let mut command: Command = self.cargo("rustc")?;
        for package in ["operations", "tickmark"] {
            command.arg(format!(
                "--config=profile.release.package.{package}.opt-level={opt_level}"
            ));
        }
        command.args([cross::REPORT_PROGRAMS, "--bin", program, "--"]);
        command.args(images::LINK_FLAGS);
        // Identical functions must keep their own addresses and names.
        command.arg("-Zmerge-functions=disabled");
        let kept: PathBuf = self.output(&format!("{program}-{}", opt_level.trim_matches('"')))?;
        fs::copy(cross::build_program(&mut command)?, &kept)?;
        Ok(kept)
    }

    pub fn build_twins(&self) -> Result<PathBuf> {
        let elf: PathBuf = self.output("c")?;
        let mut gcc: Command = tools::command(self.gcc)?;
        gcc.args(self.gcc_flags)
            .args([
                "-O2",
                "-Wall",
                "-Wextra",
                "-Werror",
                "-ffreestanding",
                "-fno-pic",
            ])
            .args([
                "-fno-stack-protector",
                "-nostdlib",
                "-static",
                "-Wl,--entry=cost_empty",
            ])
            .arg(paths::root().join(format!("{PACKAGE}/c/{}.c", self.name)))
            .arg("-o")
            .arg(&elf);
        process::run(&mut gcc)?;
        Ok(elf)
    }

    fn output(&self, name: &str) -> Result<PathBuf> {
        Ok(paths::output("cost")?.join(format!("{}-{name}.elf", self.name)))
    }
}

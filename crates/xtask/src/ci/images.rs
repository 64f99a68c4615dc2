//! Builds the programs of `crates/xtask/images`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::cross::{self, Target};

pub const MANIFEST: &str = "crates/xtask/images/Cargo.toml";

pub fn cargo(target: Target, subcommand: &str) -> Result<Command> {
    let mut command: Command = target.cargo(subcommand)?;
    command.args(["--quiet", "--manifest-path", MANIFEST]);
    Ok(command)
}

/// Links one of them at a fixed address, and returns its ELF.
pub fn build(target: Target, name: &str) -> Result<PathBuf> {
    let mut command: Command = cargo(target, "rustc")?;
    command.args([
        cross::REPORT_PROGRAMS,
        "--bin",
        name,
        "--",
        "-Crelocation-model=static",
    ]);
    // MIPS and the PSP have other names for it.
    command.arg("-Clink-arg=--entry=_start");
    cross::build_program(&mut command)
}

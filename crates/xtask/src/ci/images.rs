//! Builds the programs of `crates/xtask/images`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::cross::{self, Target};

pub const MANIFEST: &str = "crates/xtask/images/Cargo.toml";

/// For any program that uses `images::entry!`. MIPS and the PSP have other names for the entry.
pub const LINK_FLAGS: [&str; 2] = ["-Crelocation-model=static", "-Clink-arg=--entry=_start"];

pub fn cargo(target: Target, subcommand: &str) -> Result<Command> {
    let mut command: Command = target.cargo(subcommand)?;
    command.args(["--quiet", "--manifest-path", MANIFEST]);
    Ok(command)
}

/// Links one of them at a fixed address, and returns its ELF.
pub fn build(target: Target, name: &str) -> Result<PathBuf> {
    let mut command: Command = cargo(target, "rustc")?;
    command
        .args([cross::REPORT_PROGRAMS, "--bin", name, "--"])
        .args(LINK_FLAGS);
    cross::build_program(&mut command)
}

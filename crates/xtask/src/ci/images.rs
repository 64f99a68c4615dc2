//! Builds the programs of `crates/xtask/images`.

use std::path::PathBuf;

use anyhow::Result;

use crate::cross::{self, REPORT_PROGRAMS, Target};
use crate::process::args;

pub const MANIFEST: &str = "crates/xtask/images/Cargo.toml";

/// For any program that uses `images::entry!`. MIPS and the PSP have other names for the entry.
pub const LINK_FLAGS: [&str; 2] = ["-Crelocation-model=static", "-Clink-arg=--entry=_start"];

/// As the firmware has the library, so that the two share one build of it on each target.
pub const AS_FIRMWARE: &str = "--features=tickmark/global";

/// Links one of them at a fixed address, and returns its ELF.
pub fn build(target: Target, name: &str) -> Result<PathBuf> {
    let mut cargo = target.cargo_on(MANIFEST, "rustc")?;
    cross::build_program(cargo.args(args!(
        "{REPORT_PROGRAMS} {AS_FIRMWARE} --bin {name} -- {LINK_FLAGS...}"
    )))
}

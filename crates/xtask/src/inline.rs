//! Has `tickmark plan` write the header that needs no archive.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Result, anyhow};

use crate::cross::{self, REPORT_PROGRAMS};
use crate::process::{self, args};
use crate::toolchain::Toolchain;

/// The warnings that the header promises to be free of.
pub const WARNINGS: [&str; 7] = [
    "-Wall",
    "-Wextra",
    "-pedantic",
    "-Wconversion",
    "-Wshadow",
    "-Wundef",
    "-Werror",
];

/// Writes `NAME.h` into a folder.
pub fn write_header(folder: &Path, name: &str, core: &str, list: &str) -> Result<()> {
    let mut plan = Command::new(command()?);
    plan.args(args!("plan --core {core} {list} --format c --name {name}"));
    Ok(fs::write(
        folder.join(format!("{name}.h")),
        process::output(&mut plan)?,
    )?)
}

/// The `tickmark` command, built once.
fn command() -> Result<PathBuf> {
    static BUILT: Mutex<Option<PathBuf>> = Mutex::new(None);
    let mut built = BUILT.lock().map_err(|_| anyhow!("another job panicked"))?;
    if let Some(program) = &*built {
        return Ok(program.clone());
    }
    let mut cargo = Toolchain::current().cargo("build");
    cargo.args(["--quiet", "--package=tickmark-cli", REPORT_PROGRAMS]);
    Ok(built.insert(cross::build_program(&mut cargo)?).clone())
}

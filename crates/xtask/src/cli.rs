//! The `tickmark` command, for the checks that run it.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Result, anyhow};

use crate::cross::{self, REPORT_PROGRAMS};
use crate::paths;
use crate::toolchain::Toolchain;

/// Builds it the first time.
pub fn command() -> Result<Command> {
    static BUILT: Mutex<Option<PathBuf>> = Mutex::new(None);
    let mut built = BUILT.lock().map_err(|_| anyhow!("another job panicked"))?;
    if let Some(program) = &*built {
        return Ok(Command::new(program));
    }
    Ok(Command::new(built.insert(build()?)))
}

/// Builds it in the usual directory, so that its dependencies are compiled once.
fn build() -> Result<PathBuf> {
    let mut cargo = Toolchain::current().cargo("build");
    cargo.args(["--quiet", "--package=tickmark-cli", REPORT_PROGRAMS]);
    cargo.env("CARGO_TARGET_DIR", paths::output("")?);
    cross::build_program(&mut cargo)
}

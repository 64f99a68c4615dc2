//! Builds the Unicorn runner, this package's second program, when a task first needs it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::board::Board;
use crate::call::Call;
use crate::process::args;
use crate::toolchain::Toolchain;
use crate::{paths, process, tools};

/// A command for the runner: `src/model/main.rs` says what it takes. `TICKMARK_MODEL` names one
/// that is built already, which spares a second checkout the compiling of Unicorn.
pub fn command() -> Result<Command> {
    if let Some(program) = env::var_os("TICKMARK_MODEL") {
        return Ok(Command::new(program));
    }
    tools::command("cmake")?;
    // Its hook runs for every instruction, and this halves the time of a run.
    let optimised = "--config=profile.dev.package.xtask.opt-level=1";
    process::run(cargo("build")?.args(["--quiet", optimised]))
        .with_context(|| format!("if libclang is missing, {}", tools::RUN_SETUP))?;
    Ok(Command::new(build_directory()?.join("debug/model")))
}

/// Calls each function whose name starts with `prefix`, and lists what it executes.
/// With a board, that board's mock serves the registers.
pub fn trace(elf: &Path, prefix: &str, board: Option<Board>) -> Result<Vec<Call>> {
    let board = board.map(|board| format!("--board={board}"));
    let json = process::output(command()?.args(args!("trace {prefix} {board...} {elf}")))?;
    Ok(serde_json::from_str(&json)?)
}

/// `cargo SUBCOMMAND` on the runner.
pub fn cargo(subcommand: &str) -> Result<Command> {
    let mut command = Toolchain::current().cargo(subcommand);
    command
        .args(["--package=xtask", "--features=model", "--bin=model"])
        .env("CARGO_TARGET_DIR", build_directory()?)
        // With debug info, `build` and `clippy` would each compile a Unicorn of their own.
        .env("CARGO_PROFILE_DEV_DEBUG", "false");
    Ok(command)
}

/// Its own, so that the long first build holds no lock that others need.
fn build_directory() -> Result<PathBuf> {
    paths::output("model")
}

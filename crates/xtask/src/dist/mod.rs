//! Builds the C library and its header for each platform.

use anyhow::{Result, bail};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result<()> {
    check()
}

pub fn check() -> Result<()> {
    bail!("`dist` is not written yet")
}

/// Builds a C example, such as `c-stat`, and returns its ELF.
pub fn build_example(board: crate::board::Board, name: &str) -> Result<std::path::PathBuf> {
    bail!("`{name}` is not written yet for {board}")
}

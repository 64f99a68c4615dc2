//! Counts the instructions that parsing an event string takes.

use anyhow::{Result, bail};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result<()> {
    check()
}

pub fn check() -> Result<()> {
    bail!("`parse-cost` is not written yet")
}

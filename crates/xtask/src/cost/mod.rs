//! Counts each operation's instructions and bytes beside hand-written C.

use anyhow::{Result, bail};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result<()> {
    check()
}

pub fn check() -> Result<()> {
    bail!("`cost` is not written yet")
}

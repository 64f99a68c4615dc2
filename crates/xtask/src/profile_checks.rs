//! Runs the `profile` and `sample` examples through the `tickmark` command.

use anyhow::{Result, bail};

pub fn check() -> Result<()> {
    bail!("the profile checks are not written yet")
}

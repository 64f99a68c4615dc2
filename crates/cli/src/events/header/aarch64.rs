//! The header for an AArch64 core.

use anyhow::{Result, bail};
use tickmark::Core;

use super::Setup;
use super::code::Parts;

pub fn parts<C: Core>(_: &Setup) -> Result<Parts> {
    bail!("there is no header for {} yet", C::NAME)
}

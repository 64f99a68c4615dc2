//! Turns an ELF into the bytes that a Pi's boot code loads.

use std::path::Path;

use anyhow::Result;

use crate::{process, tools};

pub fn write(elf: &Path, image: &Path) -> Result<()> {
    let mut objcopy = tools::command("llvm-objcopy-19")?;
    process::run(objcopy.args(["-O", "binary"]).args([elf, image]))
}

//! Has `tickmark plan` write the header that needs no archive.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::cli;
use crate::process::{self, args};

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
    let mut plan = cli::command()?;
    plan.args(args!("plan --core {core} {list} --format c --name {name}"));
    Ok(fs::write(
        folder.join(format!("{name}.h")),
        process::output(&mut plan)?,
    )?)
}

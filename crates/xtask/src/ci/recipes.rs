//! Type-checks the Vita recipe against vitasdk-sys, and runs aarch32-rt's, as the manual gives them.
//!
//! The other SDKs' crates cannot be compiled without their C toolchains, so `manual` has stand-ins.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::DENY_WARNINGS;
use crate::board::Board;
use crate::cross::{self, REPORT_PROGRAMS, Target};
use crate::page::Example;
use crate::process::args;
use crate::{paths, process, stack_checks};

pub const MANIFEST: &str = "crates/xtask/recipes/Cargo.toml";
pub const AARCH32_MANIFEST: &str = "crates/xtask/aarch32/Cargo.toml";

pub const VITA: Example = Example::new("docs/consoles.md", "vitasdk_sys::");
pub const AARCH32: Example = Example::new("docs/sampling.md", "aarch32_rt::");

pub fn check() -> Result<()> {
    let recipe = recipe(VITA, MANIFEST, "vitasdk-sys")?;
    let mut clippy = Target::VITA.cargo_on(MANIFEST, "clippy")?;
    // With `DOCS_RS`, vitasdk-sys does not look for the SDK.
    clippy.env("RECIPE", recipe).env("DOCS_RS", "1");
    process::run(clippy.args(DENY_WARNINGS))
}

pub fn check_aarch32() -> Result<()> {
    let recipe = recipe(AARCH32, AARCH32_MANIFEST, "aarch32-rt")?;
    let memory = paths::root().join(AARCH32_MANIFEST).with_file_name("");
    let mut cargo = Target::ARMV7.cargo_on(AARCH32_MANIFEST, "rustc")?;
    cargo.env("RECIPE", recipe).args(args!(
        "{REPORT_PROGRAMS} -- -Dwarnings -L {memory} -Clink-arg=-Tlink.x"
    ));
    let elf = cross::build_program(&mut cargo)?;
    stack_checks::check_run("aarch32-rt", Board::VirtA7, &elf, true)
}

/// Writes an example to a file, once its page's dependency is known to be ours.
fn recipe(example: Example, manifest: &str, dependency: &str) -> Result<PathBuf> {
    let page = example.page;
    let (text, ours) = (paths::read(page)?, paths::read(manifest)?);
    let line = (text.lines()).find(|line| line.starts_with(&format!("{dependency} =")));
    ensure!(
        line.is_some_and(|line| ours.contains(line)),
        "{page} and {manifest} differ on {dependency}"
    );
    let file = paths::output("recipes")?.join(format!("{dependency}.rs"));
    fs::write(&file, example.block()?.code)?;
    Ok(file)
}

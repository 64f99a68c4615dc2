//! Type-checks the Vita recipe against vitasdk-sys, and runs aarch32-rt's, as the manual gives them.
//!
//! The other SDKs' crates cannot be compiled without their C toolchains.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::DENY_WARNINGS;
use crate::board::Board;
use crate::cross::{self, REPORT_PROGRAMS, Target};
use crate::process::args;
use crate::{paths, process, stack_checks};

pub const MANIFEST: &str = "crates/xtask/recipes/Cargo.toml";
pub const AARCH32_MANIFEST: &str = "crates/xtask/aarch32/Cargo.toml";

pub fn check() -> Result<()> {
    let recipe = recipe("docs/consoles.md", MANIFEST, "vitasdk-sys")?;
    let mut clippy = Target::VITA.cargo_on(MANIFEST, "clippy")?;
    // With `DOCS_RS`, vitasdk-sys does not look for the SDK.
    clippy.env("RECIPE", recipe).env("DOCS_RS", "1");
    process::run(clippy.args(DENY_WARNINGS))
}

pub fn check_aarch32() -> Result<()> {
    let recipe = recipe("docs/sampling.md", AARCH32_MANIFEST, "aarch32-rt")?;
    let memory = paths::root().join(AARCH32_MANIFEST).with_file_name("");
    let mut cargo = Target::ARMV7.cargo_on(AARCH32_MANIFEST, "rustc")?;
    cargo.env("RECIPE", recipe).args(args!(
        "{REPORT_PROGRAMS} -- -Dwarnings -L {memory} -Clink-arg=-Tlink.x"
    ));
    let elf = cross::build_program(&mut cargo)?;
    stack_checks::check_run("aarch32-rt", Board::VirtA7, &elf, true)
}

/// Writes the page's code that uses this dependency to a file.
fn recipe(page: &str, manifest: &str, dependency: &str) -> Result<PathBuf> {
    let (text, ours) = (paths::read(page)?, paths::read(manifest)?);
    let line = (text.lines()).find(|line| line.starts_with(&format!("{dependency} =")));
    ensure!(
        line.is_some_and(|line| ours.contains(line)),
        "{page} and {manifest} differ on {dependency}"
    );
    let name = dependency.replace('-', "_");
    let code = (text.split("```rust\n").skip(1))
        .filter_map(|rest| rest.split("```").next())
        .find(|code| code.contains(&format!("{name}::")))
        .with_context(|| format!("{page} has no recipe for {dependency}"))?;
    let file = paths::output("recipes")?.join(format!("{name}.rs"));
    fs::write(&file, code)?;
    Ok(file)
}

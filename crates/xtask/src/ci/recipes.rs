//! Type-checks the Vita recipe, as the manual gives it, against vitasdk-sys.
//!
//! The other SDKs' crates cannot be compiled without their C toolchains.

use std::fs;

use anyhow::{Context, Result, ensure};

use super::DENY_WARNINGS;
use crate::cross::Target;
use crate::{paths, process};

pub const MANIFEST: &str = "crates/xtask/recipes/Cargo.toml";

pub fn check() -> Result<()> {
    let page = paths::read("docs/consoles.md")?;
    let manifest = paths::read(MANIFEST)?;
    let dependency = page.lines().find(|line| line.starts_with("vitasdk-sys ="));
    ensure!(
        dependency.is_some_and(|line| manifest.contains(line)),
        "the page and {MANIFEST} differ on vitasdk-sys"
    );
    let code = (page.split("```rust\n").skip(1))
        .filter_map(|rest| rest.split("```").next())
        .find(|code| code.contains("vitasdk_sys::"))
        .context("the page has no Vita recipe")?;
    let recipe = paths::output("recipes")?.join("vita.rs");
    fs::write(&recipe, code)?;

    let mut clippy = Target::VITA.cargo_on(MANIFEST, "clippy")?;
    // With `DOCS_RS`, vitasdk-sys does not look for the SDK.
    clippy.env("RECIPE", recipe).env("DOCS_RS", "1");
    process::run(clippy.args(DENY_WARNINGS))
}

//! `tickmark-std` beyond its own tests: through the command, on other systems, and in its benchmark.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::DENY_WARNINGS;
use crate::process::args;
use crate::profile_checks::{report, tickmark};
use crate::toolchain::Toolchain;
use crate::{paths, process};

const RIVALS_MANIFEST: &str = "crates/xtask/rivals/Cargo.toml";

/// One has the time-stamp counter, and the other does not.
const SYSTEMS: [&str; 2] = ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"];
const FRAMES: u64 = 20;

/// The commands read the example's log, with each thread under its name.
pub fn check_capture() -> Result<()> {
    let (mut cargo, frames) = (Toolchain::current().cargo("run"), FRAMES.to_string());
    let log = process::output(cargo.args(args!(
        "--quiet --package=tickmark-std --example=game {frames}"
    )))?;
    let json: Value = serde_json::from_str(&report(&log, &["--format", "json"])?)?;
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let calls = |thread: &str, name: &str| -> u64 {
        let profiles = list(&json["boots"][0]["profiles"]).into_iter();
        let regions = profiles
            .filter(|profile| profile["label"] == thread)
            .flat_map(|profile| list(&profile["regions"]));
        let named = regions.filter(|region| {
            list(&region["path"])
                .last()
                .is_some_and(|last| last == name)
        });
        named.filter_map(|region| region["calls"].as_u64()).sum()
    };
    let found = [
        calls("main", "physics"),
        calls("unnamed", "animate"),
        calls("audio", "mix").min(1),
    ];
    ensure!(
        found == [FRAMES, FRAMES, 1],
        "the calls are {found:?} in\n{json}"
    );
    let frames = tickmark("frames", &log, &[])?;
    let waits = frames
        .lines()
        .find(|line| line.contains("waits are left out"));
    waits
        .filter(|line| line.contains("vsync"))
        .map(drop)
        .with_context(|| format!("no wait in\n{frames}"))
}

/// Type-checks it for Windows and macOS. Nothing here can link or run those.
pub fn check_systems() -> Result<()> {
    let toolchain = Toolchain::current();
    let mut clippy = toolchain.cargo("clippy");
    clippy.args(args!(
        "--quiet --package=tickmark-std -Zbuild-std=std -Zbuild-std-features="
    ));
    clippy.args(SYSTEMS.map(|target| format!("--target={target}")));
    clippy.env("RUSTC_BOOTSTRAP", "1");
    clippy.env("__CARGO_TESTS_ONLY_SRC_ROOT", toolchain.library_source()?);
    clippy.env("CARGO_TARGET_DIR", paths::output("pc/systems")?);
    process::run(clippy.args(DENY_WARNINGS))
}

/// Lints the benchmark, which also has `tickmark-std` without its layer. Its times decide nothing.
pub fn check_rivals() -> Result<()> {
    let mut clippy = Toolchain::current().cargo("clippy");
    clippy.args(args!("--quiet --locked --manifest-path {RIVALS_MANIFEST}"));
    clippy.env("CARGO_TARGET_DIR", paths::output("pc/rivals")?);
    process::run(clippy.args(DENY_WARNINGS))
}

//! Builds the programs of `docs/linux-and-pcs.md` as it gives them, the switch in each of its arms.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSymbol};
use serde_json::Value;

use super::{DENY_WARNINGS, linking};
use crate::cross::{self, REPORT_PROGRAMS, Target};
use crate::page::{Example, Language, Page};
use crate::process::args;
use crate::profile_checks::{parse_folded, report, tickmark};
use crate::toolchain::Toolchain;
use crate::{paths, process, tools};

pub const MANIFEST: &str = "crates/xtask/switch/Cargo.toml";
const PAGE: &str = "docs/linux-and-pcs.md";
pub const FIRST: Example = Example::new(PAGE, "fn main");
pub const SWITCH: Example = Example::new(PAGE, "cfg_if!");

/// The instructions in `physics`: ten frames of the loop in `cortex_m.rs`.
const INSTRUCTIONS: u64 = 10 * 1_000_000;
/// QEMU takes 2 to this power of nanoseconds for each, so that SysTick comes round in the run.
const ICOUNT_SHIFT: u32 = 7;
/// Call sites differ from the one that was calibrated by a few instructions a call.
const SLACK_INSTRUCTIONS: u64 = 10 * 20;

pub fn check() -> Result<()> {
    let recipes = write_recipes()?;
    let cross = |target: Target, subcommand: &str, features: &str| -> Result<Command> {
        let mut cargo = target.cargo_on(MANIFEST, subcommand)?;
        cargo.env("RECIPES", &recipes);
        cargo.args(args!("--bin=switch --features={features}"));
        Ok(cargo)
    };
    process::run(cross(Target::N3DS, "clippy", "profile")?.args(DENY_WARNINGS))?;

    let script = paths::root().join(MANIFEST).with_file_name("link.x");
    let link = |features: &str| {
        cross::build_program(cross(Target::CORTEX_M0, "rustc", features)?.args(args!(
            "{REPORT_PROGRAMS} -- -Dwarnings -Clink-arg=-T{script}"
        )))
    };
    let left = profiling_in(&link("")?)?;
    ensure!(left.is_empty(), "the monitor that is nothing left {left:?}");
    let elf = link("profile")?;
    let found = profiling_in(&elf)?;
    ensure!(found.len() == 5, "the search is blind: it found {found:?}");
    linking::check_no_panics(&elf, "switch")?;
    check_on_systick(&elf)?;

    let host = |subcommand: &str, program: &str, features: &str| {
        let mut cargo = Toolchain::current().cargo(subcommand);
        cargo.env("RECIPES", &recipes);
        cargo.env("CARGO_TARGET_DIR", paths::output("switch")?);
        process::output(cargo.args(args!(
            "--quiet --manifest-path {MANIFEST} --bin={program} --features={features}"
        )))
    };
    check_is_timed(&host("run", "switch", "profile")?).context("on this computer's clock")?;
    // This computer may have no counters to run it on. A build reuses the library just compiled.
    host("build", "switch", "counters")?;
    let table = host("run", "first", "profile")?;
    let is_timed = |row: &str| row.ends_with(" physics") && row.contains("s ");
    ensure!(table.lines().any(is_timed), "no time for physics:\n{table}");
    Ok(())
}

/// `cargo run --example profile | tickmark report -`, and the other commands on the same log.
pub fn check_example() -> Result<()> {
    let mut cargo = Toolchain::current().cargo("run");
    let log = process::output(cargo.args(["--quiet", "--example", "profile"]))?;
    check_is_timed(&log)?;
    let folded = report(&log, &["--format", "folded"])?;
    let paths = Vec::from_iter(parse_folded(&folded)?.into_iter().map(|stack| stack.0));
    for path in ["update;physics", "update;physics;collide", "draw"] {
        ensure!(paths.contains(&path), "no {path} in\n{folded}");
    }
    for shown in [
        report(&log, &[])?,
        tickmark("frames", &log, &[])?,
        tickmark("trace", &log, &["-o", "-"])?,
    ] {
        let is_sound = !shown.contains("cycles") && !shown.contains("  ! ");
        ensure!(is_sound && shown.contains("time"), "not in time:\n{shown}");
    }
    Ok(())
}

/// Writes the page's two programs to a folder, once its dependencies are known to be ours.
fn write_recipes() -> Result<PathBuf> {
    let (page, manifest) = (Page::read(PAGE)?, paths::read(MANIFEST)?);
    let features = &page.find(Language::Other, "[features]")?.code;
    for line in features
        .lines()
        .filter(|line| !line.starts_with("tickmark"))
    {
        ensure!(manifest.contains(line), "{MANIFEST} lacks `{line}`");
    }
    let folder = paths::output("recipes")?;
    for (file, example) in [("first.rs", FIRST), ("switch.rs", SWITCH)] {
        fs::write(folder.join(file), example.block()?.code)?;
    }
    Ok(folder)
}

/// Which of the profilers' statics an image has, and whether regions add code to a function.
fn profiling_in(elf: &Path) -> Result<Vec<&'static str>> {
    let bytes = fs::read(elf)?;
    let file = object::File::parse(&*bytes)?;
    let size = |name: &str| Some(file.symbol_by_name(name)?.size()).filter(|size| *size > 0);
    let (with, without) = (size("with_regions").zip(size("without_regions")))
        .context("the image lacks the functions to compare")?;
    let has = |part: &&str| {
        file.symbols()
            .any(|symbol| symbol.name().is_ok_and(|name| name.contains(part)))
    };
    let statics = ["PROFILER", "TRACER", "CALL_SLOTS", "THREADS"]
        .into_iter()
        .filter(has);
    Ok(Vec::from_iter(
        statics.chain((with != without).then_some("code for regions")),
    ))
}

/// On QEMU's SysTick, a loop of known length takes the time that QEMU gives its instructions.
fn check_on_systick(elf: &Path) -> Result<()> {
    let (mut qemu, shift) = (tools::command("qemu-system-arm")?, ICOUNT_SHIFT.to_string());
    qemu.args(args!(
        "-M mps2-an385 -display none -monitor none -serial none -nic none -icount shift={shift},sleep=off
         -chardev stdio,id=console -semihosting-config target=native,chardev=console -kernel {elf}"
    ));
    let run = process::run_within(&mut qemu, Duration::from_secs(120))?;
    let has_passed = run.status.is_some_and(|status| status.success());
    ensure!(
        has_passed,
        "it failed on QEMU:\n{}{}",
        run.stdout,
        run.stderr
    );
    let time = check_is_timed(&run.stdout)?;
    let wanted = INSTRUCTIONS << ICOUNT_SHIFT;
    eprintln!("switch: physics took {time} ns on QEMU's SysTick, for a loop of {wanted} ns");
    ensure!(
        time.abs_diff(wanted) <= SLACK_INSTRUCTIONS << ICOUNT_SHIFT,
        "physics took {time} ns, not {wanted}"
    );
    Ok(())
}

/// The nanoseconds of `physics`, which the report must show as time. Any other event is unsupported.
fn check_is_timed(log: &str) -> Result<u64> {
    let table = report(log, &[])?;
    let is_timed = |row: &str| {
        let words = Vec::from_iter(row.split_whitespace());
        words.contains(&"physics") && matches!(words[..], [_, _, "ns" | "us" | "ms" | "s", ..])
    };
    ensure!(table.lines().any(is_timed), "no time for physics:\n{table}");

    let json: Value = serde_json::from_str(&report(log, &["--format", "json"])?)?;
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let regions = list(&json["boots"][0]["profiles"][0]["regions"]);
    let is_physics = |row: &&Value| {
        list(&row["path"])
            .last()
            .is_some_and(|name| name == "physics")
    };
    let events = list(&regions.iter().find(is_physics).context("no physics")?["events"]);
    let (time, others) = events.split_last().context("no events")?;
    let are_unsupported = others.iter().all(|cost| cost["marks"][0] == "unsupported");
    ensure!(
        time["unit"] == "ns" && are_unsupported,
        "wrong events:\n{table}"
    );
    (time["value"]
        .as_u64()
        .filter(|nanoseconds| *nanoseconds > 0))
    .with_context(|| format!("no time:\n{table}"))
}

//! Counts the instructions that parsing an event string takes.

use std::env::{self, consts::ARCH};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::toolchain::Toolchain;
use crate::{paths, process, tools};

const BENCHMARK: &str = "mips_74k::DCACHE_MISSES:k:u";
const ANSWER: &str = "mips_74k::DCACHE_MISSES:k=1:u=1:s=0:e=0 0x30a";
/// In x86-64 instructions: a tenth of what libpfm4 takes.
const BUDGET: u64 = 1_000;

#[derive(clap::Args)]
pub struct Args {
    /// Event strings to count, instead of checking the benchmark against its budget
    strings: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    let program: PathBuf = build()?;
    if args.strings.is_empty() {
        println!("{:>6}  {BENCHMARK}", benchmark(&program)?);
    }
    for text in &args.strings {
        println!("{:>6}  {text}", count(&program, text)?.0);
    }
    Ok(())
}

pub fn check() -> Result<()> {
    let instructions: u64 = benchmark(&build()?)?;
    eprintln!("{BENCHMARK} takes {instructions} instructions, of {BUDGET} allowed");
    Ok(())
}

fn benchmark(program: &Path) -> Result<u64> {
    ensure!(ARCH == "x86_64", "the budget is for x86-64, not {ARCH}");
    let (instructions, answer): (u64, String) = count(program, BENCHMARK)?;
    ensure!(answer.trim() == ANSWER, "{BENCHMARK} came out as {answer}");
    ensure!(
        instructions <= BUDGET,
        "{BENCHMARK} takes {instructions} instructions, over the budget of {BUDGET}"
    );
    Ok(instructions)
}

/// Cargo would build the tests' dependencies for an example, which takes minutes. So it builds
/// the library alone, and rustc the example.
fn build() -> Result<PathBuf> {
    let directory: PathBuf = paths::output("parse-cost")?;
    process::run(
        Toolchain::current()
            .cargo("build")
            .args(["--release", "--package=tickmark", "--lib", "--target-dir"])
            .arg(&directory),
    )?;
    let (built, program): (PathBuf, PathBuf) =
        (directory.join("release"), directory.join("parse_cost"));
    process::run(
        Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
            .current_dir(paths::root())
            .args(["--edition=2024", "-Copt-level=3", "examples/parse_cost.rs"])
            .arg(format!(
                "--extern=tickmark={}/libtickmark.rlib",
                built.display()
            ))
            .arg(format!("-Ldependency={}/deps", built.display()))
            .arg("-o")
            .arg(&program),
    )?;
    Ok(program)
}

/// The instructions of one call and of all that it calls, and what the program printed.
fn count(program: &Path, text: &str) -> Result<(u64, String)> {
    let profile: PathBuf = paths::output("parse-cost")?.join("callgrind.out");
    let answer: String = process::output(
        tools::command("valgrind")?
            .args(["--tool=callgrind", "--quiet"])
            .arg("--toggle-collect=parse_cost::parse_and_encode*")
            .arg(format!("--callgrind-out-file={}", profile.display()))
            .arg(program)
            .arg(text),
    )?;
    let instructions: u64 = fs::read_to_string(&profile)?
        .lines()
        .find_map(|line| line.strip_prefix("totals:")?.trim().parse().ok())
        .context("callgrind wrote no total")?;
    // A renamed or inlined function would otherwise pass any budget.
    ensure!(
        instructions > 0,
        "callgrind never saw the measured function"
    );
    Ok((instructions, answer))
}

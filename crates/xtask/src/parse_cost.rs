//! Counts the instructions that parsing an event string takes.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::process::args;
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
    let program = build()?;
    if args.strings.is_empty() {
        println!("{:>6}  {BENCHMARK}", benchmark(&program)?);
    }
    for text in &args.strings {
        println!("{:>6}  {text}", count(&program, text)?.0);
    }
    Ok(())
}

pub fn check() -> Result<()> {
    let instructions = benchmark(&build()?)?;
    eprintln!("{BENCHMARK} takes {instructions} instructions, of {BUDGET} allowed");
    Ok(())
}

fn benchmark(program: &Path) -> Result<u64> {
    ensure!(ARCH == "x86_64", "the budget is for x86-64, not {ARCH}");
    let (instructions, answer) = count(program, BENCHMARK)?;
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
    let (toolchain, directory) = (Toolchain::current(), paths::output("parse-cost")?);
    let mut cargo = toolchain.cargo("build");
    process::run(cargo.args(args!(
        "--release --package=tickmark --lib --target-dir {directory}"
    )))?;
    let (built, program) = (directory.join("release"), directory.join("parse_cost"));
    let mut rustc = toolchain.rustc();
    rustc.args(args!(
        "--edition=2024 -Copt-level=3 examples/parse_cost.rs -o {program}"
    ));
    rustc.args(args!(
        "--extern=tickmark={built}/libtickmark.rlib -Ldependency={built}/deps"
    ));
    process::run(rustc.current_dir(paths::root())).map(|()| program)
}

/// The instructions of one call and of all that it calls, and what the program printed.
fn count(program: &Path, text: &str) -> Result<(u64, String)> {
    let profile = paths::output("parse-cost")?.join("callgrind.out");
    let mut valgrind = tools::command("valgrind")?;
    valgrind.args(args!(
        "--tool=callgrind --quiet --callgrind-out-file={profile}"
    ));
    valgrind.arg("--toggle-collect=parse_cost::parse_and_encode*");
    let answer = process::output(valgrind.arg(program).arg(text))?;
    let instructions: u64 = fs::read_to_string(&profile)?
        .lines()
        .find_map(|line| line.strip_prefix("totals:")?.trim().parse().ok())
        .context("callgrind wrote no total")?;
    // A renamed or inlined function would otherwise pass any budget.
    ensure!(instructions > 0, "callgrind never saw the function");
    Ok((instructions, answer))
}

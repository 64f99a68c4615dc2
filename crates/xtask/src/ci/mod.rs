//! Every cross check, as named jobs that run side by side. A failure does not stop the others.

mod boards;
mod defmt;
mod encodings;
mod floats;
pub(crate) mod images;
mod layers;
mod linking;
mod oldest;
mod recipes;
mod target_list;

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::board::Board;
use crate::cross::Target;
use crate::toolchain::Toolchain;
use crate::{cost, dist, firmware, model_runner, parse_cost, process, profile_checks, release};

const DENY_WARNINGS: [&str; 2] = ["--", "-Dwarnings"];

#[derive(clap::Args)]
pub struct Args {
    /// Run only the jobs whose names hold one of these words
    only: Vec<String>,
}

struct Job {
    name: String,
    run: Box<dyn Fn() -> Result<()> + Send>,
}

fn job(name: impl Into<String>, run: impl Fn() -> Result<()> + Send + 'static) -> Job {
    Job {
        name: name.into(),
        run: Box::new(run),
    }
}

/// Neighbours use different build directories, so that neither waits for the other's lock.
fn jobs() -> Vec<Job> {
    let mut jobs: Vec<Job> = vec![job("runner", check_runner), job("format", check_format)];
    jobs.extend(
        Target::ALL.map(|target| job(format!("library {target}"), move || library(target))),
    );
    jobs.push(job("layers", layers::check));
    jobs.push(job("oldest rust", oldest::check));
    jobs.push(job("target list", target_list::check));
    jobs.extend(floats::GROUPS.map(|group| job(group.name(), move || group.check())));
    jobs.extend(Target::ALL.map(|target| {
        job(format!("encodings {target}"), move || {
            encodings::check(target)
        })
    }));
    jobs.extend(Target::ALL.map(|target| {
        job(format!("linking {target}"), move || {
            linking::check_measure_only(target)
        })
    }));
    jobs.push(job("linking everything", linking::check_everything));
    for board in Board::all() {
        jobs.push(job(format!("board {board}"), move || check_board(board)));
        if board == Board::Pi1 {
            jobs.push(job("board pi1 in thumb-1", move || {
                boards::check(board, Target::THUMBV6)
            }));
        }
    }
    jobs.extend([
        job("profile", profile_checks::check),
        job("defmt", defmt::check),
        job("recipes", recipes::check),
        job("dist", dist::check),
        job("cost", cost::check),
        job("parse-cost", parse_cost::check),
    ]);
    jobs.extend(
        release::PARTS
            .map(|(name, part)| job(format!("release {name}"), move || release::check(part))),
    );
    jobs
}

pub fn run(args: &Args) -> Result<()> {
    let mut jobs: Vec<Job> = jobs();
    if !args.only.is_empty() {
        jobs.retain(|job| args.only.iter().any(|word| job.name.contains(word)));
        ensure!(
            !jobs.is_empty(),
            "no job's name holds any of {:?}",
            args.only
        );
    }
    // Say once, and at once, that `setup` has yet to be run.
    if jobs.iter().any(|job| job.name != "layers") {
        Toolchain::current().library_source()?;
    }
    let (total, started) = (jobs.len(), Instant::now());
    let failed = jobs.into_iter().par_bridge().filter(|job| !passes(job));
    let failed: Vec<_> = failed.map(|job| job.name).collect();
    ensure!(failed.is_empty(), "these failed: {}", failed.join(", "));
    eprintln!(
        "all {total} jobs passed in {} s",
        started.elapsed().as_secs()
    );
    Ok(())
}

fn passes(job: &Job) -> bool {
    let started: Instant = Instant::now();
    let outcome: Result<()> = (job.run)();
    let seconds: u64 = started.elapsed().as_secs();
    match &outcome {
        Ok(()) => eprintln!("ok      {} ({seconds} s)", job.name),
        Err(error) => eprintln!("FAILED  {} ({seconds} s): {error:#}", job.name),
    }
    outcome.is_ok()
}

fn check_runner() -> Result<()> {
    model_runner::command()?;
    process::run(
        model_runner::cargo("clippy")?
            .arg("--quiet")
            .args(DENY_WARNINGS),
    )?;
    process::run(model_runner::cargo("test")?.arg("--quiet"))
}

/// The packages outside the workspace.
fn check_format() -> Result<()> {
    for manifest in [
        firmware::MANIFEST,
        images::MANIFEST,
        defmt::MANIFEST,
        recipes::MANIFEST,
    ] {
        let mut command: Command = Toolchain::current().cargo("fmt");
        process::run(command.args(["--check", "--manifest-path", manifest]))?;
    }
    Ok(())
}

/// Lints the library and the images. `encodings` then compiles and links all its assembly.
fn library(target: Target) -> Result<()> {
    let mut command: Command = target.cargo("clippy")?;
    process::run(
        command
            .args(["--quiet", "--package=tickmark"])
            .args(DENY_WARNINGS),
    )?;
    process::run(images::cargo(target, "clippy")?.args(DENY_WARNINGS))
}

fn check_board(board: Board) -> Result<()> {
    let cargo = |subcommand: &str| firmware::cargo(board.target(), board, subcommand);
    process::run(
        cargo("clippy")?
            .args(["--lib", "--examples"])
            .args(DENY_WARNINGS),
    )?;
    process::run(cargo("build")?.arg("--examples"))?;
    boards::check(board, board.target())?;
    boards::check_on_qemu(board).context("selftest on QEMU")
}

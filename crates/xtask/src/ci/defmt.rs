//! Runs a program that sends every defmt form, and decodes its frames as a probe's tools would.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use defmt_decoder::Table;

use super::{DENY_WARNINGS, images};
use crate::cross::{self, REPORT_PROGRAMS, Target};
use crate::process::args;
use crate::{paths, process, profile_checks, tools};

const MANIFEST: &str = "crates/xtask/defmt/Cargo.toml";
const WITH_DISPLAY: &str = "--features=display";

pub fn check() -> Result<()> {
    let mut clippy = Target::ARMV7.cargo_on(MANIFEST, "clippy")?;
    process::run(clippy.arg(WITH_DISPLAY).args(DENY_WARNINGS))?;
    ensure!(
        !links_formatting(&build(&[])?)?,
        "a deferred form links core::fmt"
    );
    let elf = build(&[WITH_DISPLAY])?;
    ensure!(links_formatting(&elf)?, "the search for core::fmt is blind");

    let mut untried = BTreeSet::new();
    for file in paths::files(&paths::root().join("src"), "rs")? {
        untried.extend(forms(&fs::read_to_string(file)?));
    }
    ensure!(
        untried.len() > 20,
        "only {untried:?} were found to have a form"
    );
    let frames = decode(&elf)?;
    let mut parts = frames.split(|frame| frame == "records");
    let (frames, records) = parts.next().zip(parts.next()).context("no log was sent")?;
    check_records(records)?;
    let (cases, rest) = frames.as_chunks();
    ensure!(rest.is_empty(), "a case lacks a frame");
    for [path, decoded, expected] in cases {
        ensure!(
            decoded == expected,
            "{path} gives {decoded:?}, not {expected:?}"
        );
        let without_generics = path.split('<').next().unwrap_or_default();
        untried.remove(without_generics.rsplit("::").next().unwrap_or_default());
    }
    ensure!(untried.is_empty(), "{MANIFEST} sends no {untried:?}");
    Ok(())
}

/// The command reads the log as a probe's tool prints it, and counts the record that did not fit.
fn check_records(frames: &[String]) -> Result<()> {
    let line = |frame| format!("0.001234 {frame}\n└─ tickmark::report::log @ over_defmt.rs:1\n");
    let shown = profile_checks::report(&String::from_iter(frames.iter().map(line)), &[])?;
    for words in [
        "counts \"{braces} and spaces\"",
        "1,234,567",
        "2 samples,",
        "! 1 record lost",
        "! 1 sample lost",
    ] {
        ensure!(shown.contains(words), "the report lacks {words}:\n{shown}");
    }
    Ok(())
}

fn build(features: &[&str]) -> Result<PathBuf> {
    let mut cargo = Target::ARMV7.cargo_on(MANIFEST, "rustc")?;
    let script = paths::root().join(MANIFEST).with_file_name("link.x");
    cargo.args(args!(
        "{REPORT_PROGRAMS} {features...} -- -Clink-arg=-T{script} -Clink-arg=-Tdefmt.x"
    ));
    cross::build_program(cargo.args(images::LINK_FLAGS))
}

/// Whether the program has the function that all formatting goes through.
fn links_formatting(elf: &Path) -> Result<bool> {
    let names = process::output(tools::command("llvm-nm-19")?.arg("-C").arg(elf))?;
    Ok(names.contains("core::fmt::write"))
}

fn decode(elf: &Path) -> Result<Vec<String>> {
    let table = Table::parse(&fs::read(elf)?)?.context("the program has no defmt table")?;
    // A panic is an endless loop.
    let qemu = tools::command("qemu-arm")?.get_program().to_owned();
    let run = Command::new("timeout")
        .args(args!("60 {qemu} {elf}"))
        .output()?;
    let status = run.status;
    ensure!(status.success(), "the program ended with {status}");
    let (mut bytes, mut frames) = (&run.stdout[..], Vec::new());
    while !bytes.is_empty() {
        let (frame, used) = table
            .decode(bytes)
            .with_context(|| format!("after {:?}", frames.last()))?;
        frames.push(frame.display_message().to_string());
        bytes = &bytes[used..];
    }
    Ok(frames)
}

/// The name of each public type in `source` that derives or implements `Format`.
fn forms(source: &str) -> Vec<String> {
    let derived = (source.split("derive(defmt::Format)").skip(1))
        .filter_map(|rest| Some(rest.split_once("pub ")?.1.split_once(' ')?.1));
    let written = source.split("Format for ").skip(1);
    let tables = (source.split("\nas_displayed! {").skip(1))
        .flat_map(|rest| rest.lines().take_while(|line| *line != "}"))
        .filter_map(|line| line.split_once("] ").map(|split| split.1));
    let words = derived
        .chain(written)
        .chain(tables)
        .filter_map(|text| text.split(|letter: char| !letter.is_alphanumeric()).next());
    Vec::from_iter(words.filter(|word| !word.is_empty()).map(String::from))
}

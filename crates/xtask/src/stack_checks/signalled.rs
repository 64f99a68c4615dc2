//! AArch64's stacks from each instruction of short functions, as gcc and LLVM compile them.
//!
//! The program is position-independent and runs under `qemu-user`, so a real loader moves it above
//! 4 GB. QEMU translates one instruction at a time, so a signal may come before any.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tickmark::report::log::unpack;

use super::{check_calls, folded};
use crate::cross::Target;
use crate::process::{Finished, args};
use crate::{paths, process, tools};

const MANIFEST: &str = "crates/xtask/signalled/Cargo.toml";

const POINTERS: &str = "-Cforce-frame-pointers=yes";
/// The flags for rustc and for gcc, whether the work is Rust's, and whether the stack is copied.
const BUILDS: [(&[&str], &[&str], bool, bool); 9] = [
    (&[], &["-O0"], false, false),
    (&[], &["-O2"], false, false),
    (&[], &["-O2", "-mbranch-protection=standard"], false, false),
    (&[], &["-Os", "-mbranch-protection=standard"], false, true),
    (&[], &["-O2", "-fomit-frame-pointer"], false, true),
    (&[], &["-O2"], true, true),
    (&[POINTERS], &["-O2"], true, false),
    (&[POINTERS], &["-O2"], true, true),
    (
        &[POINTERS, "-Cforce-unwind-tables=yes"],
        &["-O2"],
        true,
        false,
    ),
];
/// The fewest different instructions that a run must sample.
const LEAST_PLACES: usize = 40;

pub fn check() -> Result<()> {
    process::run(
        Target::AARCH64
            .cargo_on(MANIFEST, "clippy")?
            .args(["--", "-Dwarnings"]),
    )?;
    let scratch = tempfile::tempdir()?;
    let elf = scratch.path().join("signalled");
    let mut earlier = None;
    for (rustc, gcc, in_rust, copies) in BUILDS {
        let flags = if in_rust { rustc } else { gcc }.join(" ");
        let compiler = if in_rust { "LLVM" } else { "gcc" };
        let walk = if copies { "copied" } else { "followed" };
        let name = format!("stacks of {compiler} {flags}, {walk}");
        link(rustc, gcc, in_rust, copies, &elf)?;
        let log = run(&elf).context(name.clone())?;
        let places = places(&log)?;
        ensure!(
            places.len() >= LEAST_PLACES && places.first() > Some(&u32::MAX.into()),
            "{name}: the samples are at too few addresses, or below 4 GB: {places:x?}"
        );
        let (_, in_leaf) = check_calls(&name, &folded(&log, &elf, &[])?, true)?;
        ensure!(in_leaf > 0, "{name}: no sample is in leaf");
        let undescribed = folded(&log, &without_frames(&elf)?, &[])?;
        check_calls(&format!("{name}, undescribed"), &undescribed, true)?;
        eprintln!("{name}: right at {} instructions", places.len());
        // The choice of walk is a constant in the code.
        if let Some((_, earlier)) = earlier
            .replace((copies, log))
            .filter(|earlier| earlier.0 != copies)
        {
            let refusal = folded(&earlier, &elf, &[])
                .err()
                .map(|error| error.to_string());
            let is_refused = refusal.is_some_and(|message| message.contains("it is not the build"));
            ensure!(is_refused, "{name}: it passes for the build before it");
        }
    }
    Ok(())
}

fn link(rustc: &[&str], gcc: &[&str], in_rust: bool, copies: bool, elf: &Path) -> Result<()> {
    let target = Target::AARCH64;
    process::run(target.cargo_on(MANIFEST, "rustc")?.arg("--").args(rustc))?;
    let archive = target.artifacts()?.join("libsignalled.a");
    let source = paths::root().join(MANIFEST).with_file_name("main.c");
    let (in_rust, copies) = (in_rust.to_string(), copies.to_string());
    let mut compiler = tools::command("aarch64-linux-gnu-gcc")?;
    compiler.args(args!(
        "-g -Wall -Werror {gcc...} -DIN_RUST={in_rust} -DCOPIES={copies}"
    ));
    // This target's constants hold addresses, which the loader must be let to change.
    compiler.args(args!(
        "-fPIE -pie -Wl,-z,notext {source} {archive} -o {elf}"
    ));
    process::output(&mut compiler).map(drop)
}

/// A copy in which the command finds no call-frame information.
fn without_frames(elf: &Path) -> Result<PathBuf> {
    let copy = elf.with_extension("undescribed");
    let mut objcopy = tools::command("aarch64-linux-gnu-objcopy")?;
    objcopy.args(args!(
        "--rename-section .eh_frame=.unused --remove-section .debug_frame {elf} {copy}"
    ));
    process::output(&mut objcopy).map(|_| copy)
}

fn run(elf: &Path) -> Result<String> {
    let mut qemu = tools::command("qemu-aarch64")?;
    // The switch has another name from QEMU 8.1. The default core signs pointers too slowly.
    qemu.envs([("QEMU_SINGLESTEP", "1"), ("QEMU_ONE_INSN_PER_TB", "1")]);
    qemu.args(args!(
        "-cpu max,pauth-impdef=on -L /usr/aarch64-linux-gnu {elf}"
    ));
    let finished = process::run_within(&mut qemu, Duration::from_secs(120))?;
    let Finished {
        stdout,
        stderr,
        status,
    } = finished;
    ensure!(
        status.is_some_and(|status| status.success()),
        "it ended with {status:?}: {stderr}"
    );
    Ok(stdout)
}

/// The addresses of a log's samples.
fn places(log: &str) -> Result<BTreeSet<u64>> {
    let mut places = BTreeSet::new();
    for packed in log
        .split_whitespace()
        .filter_map(|field| field.strip_prefix("p="))
    {
        let (mut numbers, mut address) = (unpack(packed.as_bytes()).flatten(), 0);
        while let Some(head) = numbers.next() {
            let mut next = || numbers.next().context("a sample is cut short");
            address ^= next()?;
            places.insert(address);
            ensure!(head % 4 == 2, "a sample has a thread, or no stack");
            let [_kind, words, _shared] = [next()?, next()?, next()?];
            (0..words).try_for_each(|_| next().map(drop))?;
        }
    }
    Ok(places)
}

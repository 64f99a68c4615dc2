//! Links the Vita's archive against stub archives like those of the two libperf modules.
//!
//! As in vitasdk, each call is a member of its own, and unused sections may or may not be dropped.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::archive::ARCHIVE;
use super::example::WARNINGS;
use super::platform::Platform;
use crate::process::args;
use crate::{process, tools};

/// All of ScePerf. The older module lacks the last two, which are the time base.
pub const CALLS: [&str; 9] = [
    "scePerfArmPmonGetCounterValue",
    "scePerfArmPmonReset",
    "scePerfArmPmonSelectEvent",
    "scePerfArmPmonSetCounterValue",
    "scePerfArmPmonSoftwareIncrement",
    "scePerfArmPmonStart",
    "scePerfArmPmonStop",
    "scePerfGetTimebaseFrequency",
    "scePerfGetTimebaseValue",
];

const PROGRAM: &str = r#"
#include "tickmark.h"
static tickmark_handle tm;
void _start(void) {
  tickmark_open_vita(&tm, 1, 0, CPU_MHZ);
  tickmark_close(&tm);
}
"#;

pub fn check(library: &Path, scratch: &Path) -> Result<()> {
    let (counter_calls, time_base_calls) = CALLS.split_at(CALLS.len() - 2);
    let older = stubs(&scratch.join("older.a"), counter_calls)?;
    let newer = stubs(&scratch.join("newer.a"), &CALLS)?;
    let (source, elf) = (scratch.join("open.c"), scratch.join("open.elf"));
    fs::write(&source, PROGRAM)?;

    for flags in [&["-O0"][..], &["-O2", "-Wl,--gc-sections"]] {
        // Gives the symbols that the linked program defines.
        let link = |cpu_mhz: &str, stubs: &Path| {
            let mut gcc = Platform::Vita.compiler("gcc")?;
            gcc.args(args!("-ffreestanding -nostdlib {WARNINGS...} {flags...}"));
            gcc.args(args!("-DCPU_MHZ={cpu_mhz} -I {library} {source} -o {elf}"));
            process::output(gcc.args(args!("{library}/{ARCHIVE} {stubs}")))?;
            process::output(tools::command("llvm-nm-19")?.args(args!("--defined-only {elf}")))
        };
        link("0", &older)?;
        let (untimed, timed) = (link("0", &newer)?, link("444", &newer)?);
        let refusal = link("444", &older).map_or_else(|error| error.to_string(), |_| String::new());
        for call in time_base_calls {
            ensure!(!untimed.contains(call), "{call} is imported unasked");
            ensure!(timed.contains(call), "a clock rate does not import {call}");
            ensure!(
                refusal.contains(call),
                "the older stubs and a clock rate give {refusal:?}"
            );
        }
    }
    Ok(())
}

fn stubs(archive: &Path, calls: &[&str]) -> Result<PathBuf> {
    for call in calls {
        let source = archive.with_file_name(format!("{call}.c"));
        let object = source.with_extension("o");
        fs::write(&source, format!("void {call}(void) {{}}\n"))?;
        let mut gcc = Platform::Vita.compiler("gcc")?;
        process::run(gcc.args(args!("-c {source} -o {object}")))?;
        process::run(tools::command("llvm-ar-19")?.args(args!("crs {archive} {object}")))?;
    }
    Ok(archive.to_owned())
}

//! What the calls of a C program cost, through the archive that `dist` builds.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use object::SectionKind::{Data, ReadOnlyData, ReadOnlyDataWithRel, ReadOnlyString, Text};
use object::{Object, ObjectSection};

use super::count::Cost;
use super::family::Family;
use crate::dist::{self, ARCHIVE, Header, Platform};
use crate::process::{self, args};
use crate::{model_runner, paths};

/// As in `archive.c`.
const SIBLINGS: u64 = 20;
const MANY_SIBLINGS: u64 = 100;
const SAMPLES: u64 = 160;
/// The bytes that any C call may take.
const MOST_STACK: u32 = 1536;

pub fn costs(family: &Family) -> Result<[(&'static str, Cost); 14]> {
    let platform = Platform::of(family.board);
    let library = dist::build(platform, None, &Header::generate()?)?;
    let steps = link(family, &library, "archive", "-Wl,--entry=step00_empty")?;
    let calls = model_runner::trace(&steps, "step", platform.board())?;
    let call = |name: &str| {
        let found = calls
            .iter()
            .find(|it| it.name.get("step00_".len()..) == Some(name));
        found.with_context(|| format!("{name} was not traced"))
    };
    let reading = call("span_reads")?;
    // A refused call would be cheap, and no measurement.
    for call in calls.iter().filter(|it| it.name != reading.name) {
        let (name, status) = (&call.name, call.result as i32);
        ensure!(status == 0, "{platform}: {name} gave {status}");
    }
    ensure!(
        reading.result as i32 > 0,
        "{platform}: the span has no exact count"
    );

    let empty = Cost::of(&call("empty")?.executed);
    let each = |name: &str, times: u64| -> Result<Cost> {
        let cost = Cost::of(&call(name)?.executed);
        Ok(Cost {
            instructions: (cost.instructions - empty.instructions).div_ceil(times),
            bytes: cost.bytes - empty.bytes,
        })
    };
    let only = |instructions, bytes| Cost {
        instructions,
        bytes,
    };
    let stack = calls.iter().map(|it| it.stack).max().unwrap_or(0);
    let small = link(
        family,
        &library,
        "archive_small",
        "-Wl,--gc-sections,--entry=count",
    )?;
    let [function, global] = marking_costs(family, &library)?;
    Ok([
        ("c-span", each("span", 1)?),
        ("c-window", only(reading.result.into(), 0)),
        ("c-read", each("read", 1)?),
        ("c-region", each("region", 1)?),
        ("c-of-20", each("siblings", SIBLINGS)?),
        ("c-of-100", each("many_siblings", MANY_SIBLINGS)?),
        ("c-global", global),
        ("c-function", function),
        ("c-overlay", each("region_read", 1)?),
        ("c-traced", each("traced", 1)?),
        ("c-last-frame", each("history_read", 1)?),
        ("c-log", each("log_samples", SAMPLES)?),
        ("c-stack", only(0, stack.into())),
        ("c-firmware", only(0, code_and_data(&small)?)),
    ])
}

/// A function's two hooks, and a region that names no handle.
fn marking_costs(family: &Family, library: &Path) -> Result<[Cost; 2]> {
    let steps = link(family, library, "marking", "-Wl,--entry=step0_empty")?;
    let calls = model_runner::trace(&steps, "step", Platform::of(family.board).board())?;
    let failed = calls.iter().find(|it| it.result != 0);
    ensure!(failed.is_none(), "{:?} failed", failed.map(|it| &it.name));
    let stack = calls.iter().map(|it| it.stack).max().unwrap_or(0);
    ensure!(
        stack <= MOST_STACK,
        "marking.c takes {stack} bytes of stack"
    );
    let [empty, _, _, function, _, global, _] = &calls[..] else {
        bail!("marking.c has other steps");
    };
    let empty = Cost::of(&empty.executed);
    Ok([function, global]
        .map(|it| Cost::of(&it.executed))
        .map(|cost| Cost {
            instructions: cost.instructions - empty.instructions,
            bytes: cost.bytes - empty.bytes,
        }))
}

fn link(family: &Family, library: &Path, program: &str, linking: &str) -> Result<PathBuf> {
    let (root, elf) = (paths::root(), family.output(program)?);
    let platform = Platform::of(family.board);
    let mut gcc = platform.tool("gcc")?;
    gcc.args((program == "marking").then(|| library.join("tickmark_functions.c")));
    gcc.args(platform.abis()[0].split_whitespace()).args(args!(
        "-std=c99 -O2 -Wall -Wextra -Werror -ffreestanding -fno-pic -fno-stack-protector -nostdlib
        -static -no-pie {linking} -I {library} {root}/crates/xtask/operations/c/{program}.c
        {library}/{ARCHIVE} -o {elf}"
    ));
    process::output(&mut gcc).map(|_| elf)
}

fn code_and_data(elf: &Path) -> Result<u64> {
    let bytes = fs::read(elf)?;
    let file = object::File::parse(&*bytes)?;
    let kinds = [
        Text,
        Data,
        ReadOnlyData,
        ReadOnlyDataWithRel,
        ReadOnlyString,
    ];
    let sections = file.sections().filter(|it| kinds.contains(&it.kind()));
    Ok(sections.map(|section| section.size()).sum())
}

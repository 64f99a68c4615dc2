//! What the calls of a C program cost, through the archive that `dist` builds.

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use object::SectionKind::{Data, ReadOnlyData, ReadOnlyDataWithRel, ReadOnlyString, Text};
use object::{Object, ObjectSection};

use super::count::{Cost, SIBLINGS};
use super::row::Row;
use crate::dist::{self, ARCHIVE, Header, Platform};
use crate::process::{self, args};
use crate::{model_runner, paths};

/// As in `archive.c`.
const EVERY_FOURTH_OF_1000: u64 = 250;
const SAMPLES: u64 = 160;

/// What each region may leave in its parent. Calibration knows neither the caller's loop, nor how its
/// compiler passes the arguments.
const RESIDUE: RangeInclusive<f64> = -4.0..=4.0;

/// The archives for a console's applications. Each call to its system counts as one instruction.
pub const CONSOLES: [Platform; 4] = [
    Platform::N3ds,
    Platform::Vita,
    Platform::Wiiu,
    Platform::Switch,
];

pub fn rows(family: &str, platform: Platform) -> Result<Vec<Row>> {
    let row = |(operation, cost)| Row::new(family, operation, cost, None);
    Ok(costs(platform)?.map(row).into())
}

fn costs(platform: Platform) -> Result<[(&'static str, Cost); 22]> {
    let library = dist::build(platform, None, &Header::generate()?)?;
    let steps = link(platform, &library, "archive", "-Wl,--entry=step00_empty")?;
    let calls = model_runner::trace(&steps, "step", platform.board())?;
    let call = |name: &str| {
        let found = calls
            .iter()
            .find(|call| call.name.get("step00_".len()..) == Some(name));
        found.with_context(|| format!("{name} was not traced"))
    };
    let (reading, residue) = (call("span_reads")?, call("residue")?);
    // A refused call would be cheap, and no measurement.
    for call in calls
        .iter()
        .filter(|call| ![&reading.name, &residue.name].contains(&&call.name))
    {
        let (name, status) = (&call.name, call.result as i32);
        ensure!(status == 0, "{platform}: {name} gave {status}");
    }
    ensure!(
        reading.result as i32 > 0,
        "{platform}: the span has no count"
    );

    let residue = f64::from(residue.result as i32) / SIBLINGS as f64;
    ensure!(
        RESIDUE.contains(&residue),
        "{platform}: each region leaves {residue} instructions in its parent"
    );

    let empty = Cost::of(&call("empty")?.executed);
    let each = |name: &str, times: u64| -> Result<Cost> {
        let cost = Cost::of(&call(name)?.executed);
        ensure!(
            cost.instructions > 0,
            "{platform}: {name} ran too long to be listed"
        );
        Ok(Cost {
            instructions: (cost.instructions - empty.instructions).div_ceil(times),
            bytes: cost.bytes - empty.bytes,
        })
    };
    let only = |instructions, bytes| Cost {
        instructions,
        bytes,
    };
    let stack = calls.iter().map(|call| call.stack).max().unwrap_or(0);
    let firmware = |program: &str, entry: &str| -> Result<Cost> {
        let linking = format!("-Wl,--gc-sections,--entry={entry},--require-defined={entry}");
        let elf = link(platform, &library, program, &linking)?;
        Ok(only(0, code_and_data(&elf)?))
    };
    let ([function, global], marking_stack) = marking_costs(platform, &library)?;
    let ([game, traced, stack_sample], game_stack) =
        game_costs(platform, &library, each("region", 1)?)?;
    Ok([
        ("c-span", each("span", 1)?),
        ("c-window", only(reading.result.into(), 0)),
        ("c-read", each("read", 1)?),
        ("c-region", each("region", 1)?),
        ("c-of-20", each("siblings", SIBLINGS)?),
        ("c-of-1000", each("many_siblings", EVERY_FOURTH_OF_1000)?),
        ("c-global", global),
        ("c-function", function),
        ("c-overlay", each("region_read", 1)?),
        ("c-traced", each("traced", 1)?),
        ("c-last-frame", each("history_read", 1)?),
        ("c-overlay-parent", each("parent_read", 1)?),
        ("c-frame", each("ten_frame", 1)?),
        ("c-frame-kept", each("ten_kept", 1)?),
        ("c-frame-of-400", each("ten_after_others", 1)?),
        ("c-log", each("log_samples", SAMPLES)?),
        ("c-log-frame", game),
        ("c-log-call", traced),
        ("c-log-stack", stack_sample),
        (
            "c-stack",
            only(0, stack.max(marking_stack).max(game_stack).into()),
        ),
        ("c-firmware", firmware("archive_small", "count")?),
        ("c-capture-firmware", firmware("capture_small", "capture")?),
    ])
}

/// A function's two hooks, and a region that names no handle; then the most stack in any step.
fn marking_costs(platform: Platform, library: &Path) -> Result<([Cost; 2], u32)> {
    let steps = link(platform, library, "marking", "-Wl,--entry=step0_empty")?;
    let calls = model_runner::trace(&steps, "step", platform.board())?;
    let failed = calls.iter().find(|call| call.result != 0);
    ensure!(
        failed.is_none(),
        "{:?} failed",
        failed.map(|call| &call.name)
    );
    let stack = calls.iter().map(|call| call.stack).max().unwrap_or(0);
    let [empty, _, _, function, _, global, _] = &calls[..] else {
        bail!("marking.c has other steps");
    };
    let empty = Cost::of(&empty.executed);
    let costs = [function, global]
        .map(|call| Cost::of(&call.executed))
        .map(|cost| Cost {
            instructions: cost.instructions - empty.instructions,
            bytes: cost.bytes - empty.bytes,
        });
    Ok((costs, stack))
}

/// A game's frame, a traced call and a sample with a stack, each with the bytes that it adds to the log;
/// then the most stack in any step.
fn game_costs(platform: Platform, library: &Path, region: Cost) -> Result<([Cost; 3], u32)> {
    const CALLS: u64 = 190;
    const STACKS: u64 = 64;
    let steps = link(platform, library, "game", "-Wl,--entry=step0_begin")?;
    let calls = model_runner::trace(&steps, "step", platform.board())?;
    for call in &calls {
        let result = call.result as i32;
        let is_sound = if call.name.ends_with("bytes") {
            result > 0
        } else {
            result == 0
        };
        ensure!(is_sound, "{platform}: {} gave {result}", call.name);
    }
    let [_, frame, frame_bytes, _, traced, traced_bytes, _, stacks] = &calls[..] else {
        bail!("game.c has other steps");
    };
    let [frame, traced, logging] =
        [frame, traced, stacks].map(|call| Cost::of(&call.executed).instructions);
    ensure!(
        frame.min(traced).min(logging) > 0,
        "{platform}: a step of game.c ran too long to be listed"
    );
    let more_bytes = traced_bytes.result - frame_bytes.result;
    let figures = [
        (frame, frame_bytes.result.into()),
        (
            region.instructions + (traced - frame).div_ceil(CALLS),
            u64::from(more_bytes).div_ceil(CALLS),
        ),
        (
            logging.div_ceil(STACKS),
            u64::from(stacks.result).div_ceil(STACKS),
        ),
    ];
    let costs = figures.map(|(instructions, bytes)| Cost {
        instructions,
        bytes,
    });
    Ok((
        costs,
        calls.iter().map(|call| call.stack).max().unwrap_or(0),
    ))
}

fn link(platform: Platform, library: &Path, program: &str, linking: &str) -> Result<PathBuf> {
    let elf = paths::output("cost")?.join(format!("{platform}-{program}.elf"));
    let (root, name) = (paths::root(), platform.to_string());
    // These hold the stand-ins for the imports.
    let imports = matches!(platform, Platform::Vita | Platform::Wiiu)
        .then(|| root.join(format!("crates/capi/examples/boards/{platform}.c")));
    let mut gcc = platform.compiler("gcc")?;
    gcc.args((program == "marking").then(|| library.join("tickmark_functions.c")));
    gcc.args(args!(
        "-std=c99 -O2 -Wall -Wextra -Werror -ffreestanding -fno-pic -fno-stack-protector -nostdlib
        -static -no-pie {linking} -DPLATFORM_{name} -I {library} {imports...}
        {root}/crates/xtask/operations/c/{program}.c {library}/{ARCHIVE} -o {elf}"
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
    let sections = file
        .sections()
        .filter(|section| kinds.contains(&section.kind()));
    Ok(sections.map(|section| section.size()).sum())
}

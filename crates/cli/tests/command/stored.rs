//! The logs in `tests/data`, which every later release must read whole.
//!
//! `release-COMMIT.log` is what the library wrote at that commit, and is never edited.

use std::path::{Path, PathBuf};

use object::Architecture::{Aarch64, Arm};

use super::compiled::Rule::{Cfa, Saved};
use super::compiled::{program, report_with};
use super::*;

/// A command, and words that it must print.
type Figure = (&'static str, &'static str);

const NO_FRAMES: &str = "no table of frames";
/// Every kind of record: 64-bit stacks on core 1, a clock's counts on core 2, and the rest on core 0.
const EVERY_RECORD: &str = "release-f7c5973.log";

#[rustfmt::skip]
const STORED: [(&str, &[Figure]); 3] = [
    ("v1.log", &[
        ("report", "4,110 L1-dcache-load-misses 5.12 per 1000 instructions (scaled, 50% covered)"),
        ("report", "2,210 2,254 9,120 cycles"),
        ("report", "120 3,000,000 49.2% 3,000,000 41,000 physics"),
        ("flame -o -", "physics (3 samples, 30.00%)"),
        ("frames", NO_FRAMES),
        ("trace -o -", NO_FRAMES),
        ("diff log", "4,200,000 4,200,000 0 0 cycles frame/update"),
    ]),
    // The `profile` example on QEMU, with the tables that it prints around its records.
    ("release-3de32de.log", &[
        ("report", "80 97,199 18.4% 97,199 1,215 sprite"),
        ("flame -o -", "physics (160,239 cycles, 30.30%)"),
        ("frames", NO_FRAMES),
        ("trace -o -", NO_FRAMES),
        ("diff log", "38,519 38,519 0 0 cycles update/think/think"),
    ]),
    (EVERY_RECORD, &[
        ("report", "cortex_a53_64 (cpu 1, run 7)"),
        ("report", "3 100.0% 0xffff80000000030c"),
        ("report", "2.500 ms time <unsupported> cycles"),
        ("report", "1,200,000 cycles 1.714 ms 600,000 instructions 0.50 per cycle"),
        ("report", "2,000 2,200 2,400 cycles"),
        ("report", "\"level 1\" audio (thread 1), 4 frames ! 4 calls left out"),
        ("report", "4 2,000 100.0% 2,000 500 mix"),
        ("report", "4 32,000 80.0% 32,000 8,000 0x00008300"),
        ("report", "8 samples, every 10,000 cycles ! 1 sample lost on the device"),
        ("report", "8 samples, from a timer at 997 Hz"),
        ("report", "4 50.0% main (thread 0) 4 50.0% audio (thread 1)"),
        ("flame -o -", "0xffff80000000030c (3 samples"),
        ("flame -o -", "update (8 samples"),
        ("flame -o -", ">cortex_a53_64, arm1176: samples<"),
        ("flame -o -", "widths do not compare: (cpu 1) has samples from a timer"),
        ("report --format folded", "(cpu 0);update 4"),
        ("flame -o - --cpu 1", "0xffff80000000030c (3 samples"),
        ("flame -o - --cpu 0", "update (8 samples, 88.89%)"),
        ("flame -o - --cpu 0 --regions", "0x00008300 (32,000 cycles"),
        ("frames", "7 frames from 0 to 8, 1 over budget ! 2 frames not kept: the ring was frozen"),
        ("frames", "3 86,000 +74,000 0.123 ms update/physics +74,000 cycles"),
        ("trace -o -", r#""B","name":"physics","pid":3,"tid":1,"ts":54.285"#),
        ("trace -o -", r#""E","name":"physics","pid":3,"tid":1,"ts":168.57"#),
        ("diff log", "40,000 40,000 0 0 cycles update"),
        ("diff log", "23 figures compared"),
        ("report", "profile \"level 2\", summed from 7 frames ! 2 frames not kept"),
    ]),
];

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data")
}

fn read(name: &str) -> String {
    fs::read_to_string(folder().join(name)).unwrap()
}

#[test]
fn each_stored_log_has_figures_for_every_command() {
    for entry in fs::read_dir(folder()).unwrap() {
        let file = entry.unwrap().file_name();
        let stored = STORED.iter().find(|(name, _)| file == *name);
        let (_, figures) = stored.unwrap_or_else(|| panic!("{file:?} has no figures"));
        for command in ["report", "flame", "frames", "trace", "diff"] {
            let is_run = figures.iter().any(|(line, _)| line.starts_with(command));
            assert!(is_run, "{file:?} has no figure for `{command}`");
        }
    }
}

#[test]
fn each_command_gives_the_known_figures_and_no_warning() {
    for (name, figures) in STORED {
        let log = read(name);
        for &(line, words) in figures {
            let ran = run(&format!("{line} log"), &[("log", log.as_bytes())]);
            assert!(!ran.err.contains("warning"), "{name}, {line}: {}", ran.err);
            match words {
                NO_FRAMES => ran.refused(words),
                _ => ran.shows(words),
            }
        }
    }
}

#[test]
fn no_record_is_lost_or_skipped() {
    for (name, _) in STORED {
        let log = read(name);
        let json = json_report(&log);
        assert_eq!(json["problems"], json!([]), "{name}");
        let boots = json["boots"].as_array().unwrap();
        assert_eq!(boots.len(), log.matches(" 0 begin ").count(), "{name}");
        for boot in boots {
            let found = json!([boot["ended"], boot["lost_records"], boot["caveats"]]);
            assert_eq!(found, json!([true, 0, []]), "{name}");
        }
    }
}

/// Only a program gives the words of a stack a meaning.
#[test]
fn stacks_of_both_widths_give_their_callers() {
    let log = read(EVERY_RECORD);

    // stp x29, x30, [sp, #-16]!; mov x29, sp; bl; nop
    let code = &[0xA9BF_7BFD, 0x9100_03FD, 0x9400_0000, 0xD503_201F];
    let rules = Some(&[(1, Cfa(31, 16)), (1, Saved(29, -16)), (1, Saved(30, -8))][..]);
    let functions = ["main", "outer", "inner"].map(|name| (name, &code[..], rules));
    let options = "--format folded --cpu 1 --load-offset 0xffff800000000000";
    report_with(&program(Aarch64, &functions), &log, options).shows("main;outer;inner 2");

    // bl; nop
    let code = &[0xEB00_0000, 0xE1A0_0000];
    let rules = Some(&[(0, Cfa(11, 8)), (0, Saved(11, -8)), (0, Saved(14, -4))][..]);
    let functions = ["main", "outer", "inner"].map(|name| (name, &code[..], rules));
    let elf = program(Arm, &functions);
    let options = "--format folded --cpu 0 --sampling 2 --load-offset 0x8000";
    // The log's `program` record tells that this is another build.
    report_with(&elf, &log, options).refused("not the build that wrote boot 1 (cpu 0");
    report_with(&elf, &log, &format!("{options} --force")).shows("main;outer;inner");
}

//! Names that come again, logs that lack their start, and what a program declares of its regions.

use super::elf::{Detail, program};
use super::frame_records::{found, on};
use super::slow_links::{NAMES, log_of, pressed, records, singly};
use super::*;

const START: &str = "the start of the run is missing";

/// Frames and samples, with a repeat after each of the frames from the fourth record on.
fn game(has_repeats: bool) -> Vec<String> {
    let repeats = chain!(
        ["running core=arm1176 arch=arm", "clock hz=1000000"],
        ["thread id=0 name=main", "sampling of=10 hz=60"],
        ["frames of=2 label=game tick-cycles=1"],
        NAMES[1..].iter().copied(),
    );
    let mut repeats = repeats.map(String::from).filter(|_| has_repeats);
    let mut all = vec!["sampling hz=60".into(), "thread id=0 name=main".into()];
    for (before, frame) in records(&pressed()).into_iter().enumerate() {
        all.extend([
            frame,
            format!("samples of=10 before={before} lost=0 at=80:3"),
        ]);
        all.extend((before >= 3).then(|| repeats.next()).flatten());
    }
    all
}

fn tail(log: &str, skipped: usize) -> String {
    log.split_inclusive('\n').skip(skipped).collect()
}

#[test]
fn repeats_change_nothing_in_a_whole_log() {
    let [plain, repeated] = [false, true].map(|has_repeats| log_of(&game(has_repeats)));
    assert_eq!(every_output(&plain), every_output(&repeated));
    for line in ["report log --frames 3-7", "frames log", "trace log -o -"] {
        assert_eq!(on(&plain, line), on(&repeated, line));
    }
    diff(&plain, &repeated, "--fail-above 0").exits(0);
}

#[test]
fn a_stretch_with_repeats_that_comes_twice_is_no_reset() {
    let log = log_of(&game(true));
    let lines = Vec::from_iter(log.split_inclusive('\n'));
    let twice = [&lines[..60], &lines[15..]].concat().concat();
    report(twice, "").prints(report(&log, "").ok());
}

#[test]
fn a_repeat_that_differs_is_another_runs() {
    for (record, fault) in [
        ("running core=gekko arch=arm", "the run has another core"),
        ("running core=arm1176", "the run has another core"),
        (
            "frames of=2 label=other tick-cycles=1",
            "its table was described",
        ),
        (
            "frames of=2 label=game tick-cycles=2",
            "its table was described",
        ),
        ("sampling of=10 hz=61", "its table was described"),
        ("sampling of=2 hz=60", "of another type"),
        ("frames of=10 label=game", "of another type"),
        (
            "frame-event of=2 index=1 name=stores",
            "its event was described",
        ),
        (
            "frame-region of=2 id=4 parent=0 name=paint",
            "its region was described",
        ),
        (
            "frame-region of=2 id=4 parent=1 name=draw",
            "its region was described",
        ),
        (
            "frame-region of=2 id=4 parent=0 name=draw wait=1",
            "its region was described",
        ),
    ] {
        let ran = report(log_of(&[game(false), vec![record.into()]].concat()), "");
        ran.warns(fault);
        ran.shows("! ambiguous");
    }
}

#[test]
fn a_repeat_mends_a_lost_name_with_all_below_it() {
    let log = log_of(&game(true));
    let results = |log: &str| {
        let mut boot = json_report(log)["boots"][0].take();
        let slowest = found(log, "--top 1")["slowest"][0]["path"].take();
        let regions = boot["profiles"][0]["regions"].as_array().unwrap().iter();
        let regions = regions.map(|region| (region["path"].to_string(), region["events"].clone()));
        let regions = serde_json::Map::from_iter(regions);
        json!([boot["core"], regions, slowest, boot["samplings"].take()])
    };
    for lost in [&[1][..], &[5], &[7], &[8], &[7, 9], &[5, 6, 7, 8, 9, 10]] {
        let damaged = without(&log, lost);
        assert_eq!(results(&damaged), results(&log), "{lost:?}");
        let top = on(&damaged, "top -").ok();
        has(&top, "update/physics/solve +8,600 cycles");
        assert!(!top.contains("(lost"), "{top}");
    }
    report(without(&log, &[4]), "").shows("self cycles metric 40 37,780");
    // What came between the lost opening record and its repeat is gone.
    report(without(&log, &[3]), "").shows("summed from 32 frames ! 8 frames lost in the log");
}

#[test]
fn a_mended_region_cannot_be_within_its_own_child() {
    let names = ["id=8 parent=9 name=a", "id=9 parent=8 name=b"];
    let names = names.map(|fields| format!("frame-region of=2 {fields}"));
    let ran = report(log_of(&[&names[..], &records(&singly(0..1))].concat()), "");
    ran.warns("its region is within itself");
    ran.shows("(lost region 9)");
}

#[test]
fn a_tail_says_once_that_its_start_is_missing() {
    let log = log_of(&game(true));
    let tail = tail(&log, 14);
    let ran = report(&tail, "");
    assert_eq!(ran.err.lines().count(), 1, "{}", ran.err);
    ran.warns(&format!("line 1: {START}: 14 records"));
    let table = ran.ok();
    has(
        &table,
        &format!("arm1176 at 1 MHz ! {START} profile \"game\", summed from 32 frames calls"),
    );
    has(&table, "16 100.0% 16 solve");
    assert_eq!(table.matches('!').count(), 1, "{table}");
    on(&tail, "frames log").shows("25 9,340 +8,609 9.340 ms update/physics/solve");
    diff(&log, &tail, "--fail-above 50").ends(2, "frames are missing from a sum");
    let files = [("old", log.as_bytes()), ("new", tail.as_bytes())];
    let elf = program(
        object::Architecture::Arm,
        object::Endianness::Little,
        Detail::Debug,
    );
    let line = "diff old new --samples --old-elf elf --new-elf elf --fail-above 50";
    run(line, &[files[0], files[1], ("elf", &elf)]).ends(2, "not comparable: its start is missing");

    // Losses after the start still count.
    let ran = report(without(&tail, &[tail.lines().count() - 4]), "");
    ran.shows("! 1 record lost or damaged profile \"game\", summed from 31 frames ! 1 frame lost");
}

#[test]
fn a_late_viewer_is_told_of_no_loss_and_of_the_names_to_come() {
    let log = log_of(&game(true));
    let top = on(&tail(&log, 14), "top -").ok();
    has(
        &top,
        "\"game\" on arm1176 at 1 MHz: ended ! 19 frames came only as sums",
    );
    assert_eq!(top.matches('!').count(), 1, "{top}");

    let early = &log[..log.rfind("frame-region of=2 id=2").unwrap()];
    let early = &early[..early.rfind('\n').unwrap() + 1];
    on(&tail(early, 14), "top -").shows("! waiting for more names");
    on(&tail(&log, 60), "top -").warns("its names were not repeated");
}

#[test]
fn a_declared_wait_needs_no_option() {
    let frames = records(&pressed());
    let head = chain!(["clock hz=1000000"], NAMES);
    let head = head.map(|record| record.replace("name=physics", "name=physics wait=1"));
    let declared = boot(&Vec::from_iter(chain!(head, frames.clone())));
    for line in [
        "frames log",
        "frames log --format json",
        "frames log -o -",
        "top -",
    ] {
        let named = on(&log_of(&frames), &format!("{line} --wait physics")).ok();
        assert!(!named.contains("solve"));
        let out = on(&declared, line).ok();
        // `top` prints again each second, so only its last summary is sure.
        assert_eq!(
            out.rsplit("\n\"game\"").next(),
            named.rsplit("\n\"game\"").next()
        );
    }
    on(&declared, "trace log -o -").shows("\"cycles in waits\":\"9,200\"");
    report(&declared, "").prints(report(log_of(&frames), "").ok());
}

#[test]
fn foreign_calls_are_a_caveat() {
    let mut records = records(&singly(0..3));
    records.push(
        "frame-losses of=2 overwritten=0 frozen=0 bypassed=0 dropped-calls=0 foreign=7".into(),
    );
    let (log, caveat) = (
        log_of(&records),
        "7 calls left out: from another thread or a handler",
    );
    for line in [
        "report log",
        "report log --format csv",
        "report log --frames 1",
        "frames log",
        "trace log -o -",
        "top -",
    ] {
        on(&log, line).shows(caveat);
    }
    assert_eq!(
        found(&log, "")["histories"][0]["lost_on_device"]["foreign"],
        7
    );
}

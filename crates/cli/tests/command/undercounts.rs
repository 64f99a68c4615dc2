//! Cycles that fall far short of the time, and children above their parents.

use super::frame_records::{found, history, on};
use super::frames::table;
use super::*;

const MARK: &str = "possibly-undercounted";

/// Frames of 1,000 ticks, or 10,000 cycles, of which these were counted.
fn counted(cycles: &[u64]) -> String {
    let frame = |cycles: &u64| format!("{cycles} 1000 0:1:0,1:1:{cycles}");
    let frames = Vec::from_iter(cycles.iter().map(frame));
    history(1, &Vec::from_iter(frames.iter().map(String::as_str)))
}

#[track_caller]
fn is_clean(log: &str) {
    for output in [report(log, ""), diff(log, log, "--fail-above 0")].map(Ran::ok) {
        assert!(!output.contains('!') && !output.contains(MARK), "{output}");
    }
    assert_eq!(found(log, "")["histories"][0]["caveats"], json!([]));
}

#[test]
fn every_command_says_that_cycles_fall_far_short() {
    let log = counted(&[300; 4]);
    let caveat = "cycles are only 3% of the elapsed time in 4 frames: unless the core slept";
    let others = ["frames log", "frames log -o -", "diff log log"].map(|line| on(&log, line).ok());
    for output in chain!(every_output(&log), others) {
        has(&output, caveat);
    }
    let region = &json_report(&log)["boots"][0]["profiles"][0]["regions"][1];
    assert_eq!(region["events"][0]["marks"], json!([MARK]));
    assert_eq!(found(&log, "")["slowest"][0]["cycles_fall_short"], true);

    let sound = counted(&[9900; 4]);
    for (old, new) in [(&sound, &log), (&log, &sound), (&log, &log)] {
        diff(old, new, "--fail-above 5").ends(2, "the counters may have missed events");
    }
    let gate = "--fail-above 5 --allow-incomparable";
    diff(&log, &log, gate).shows("PASS");
    diff(&log, &counted(&[400; 4]), gate).ends(1, "+33.33%");
}

#[test]
fn a_written_profile_is_judged_by_its_frames_even_under_a_late_clock() {
    let mut records = Vec::from(
        [
            "frames label=p tick-hz=100",
            "frame-event of=1 index=0 name=cycles preset=cycles",
            "frame of=1 number=0 before=0 start=0 ticks=100 total=20 raw=30 regions=0",
            "clock hz=1000",
        ]
        .map(String::from),
    );
    records.extend(profile(5, 1, &[("a", 20)]));
    report(boot(&records), "").shows("profile \"p\", 1 frame ! cycles are only 3%");
}

/// Monsterray's Wii64 counted 23,295,950,457 cycles in 60.23 s on a real Wii.
#[test]
fn a_wii_that_sleeps_half_the_time_keeps_its_exact_counts() {
    let (cycles, ticks) = (23_295_950_457_u64 / 120, 60_230_u64 * 60_750 / 120);
    let frames = (0..120).flat_map(|at| {
        [
            format!(
                "frame of=2 number={at} before={at} start={} ticks={ticks} total={cycles},~32 \
                 raw={cycles} regions=1",
                at * ticks
            ),
            format!("frame-costs of=2 frame={at} at=1:1:{cycles}"),
        ]
    });
    let frames = Vec::from_iter(frames);
    let log = table(
        " tick-cycles=12",
        &Vec::from_iter(frames.iter().map(String::as_str)),
    );
    is_clean(&log);
    let all = &json_report(&log)["boots"][0]["profiles"][0]["regions"][0]["events"][0];
    assert_eq!(
        json!([all["value"], all["marks"]]),
        json!([120 * cycles, []])
    );
    assert!(!on(&log, "frames log").ok().contains("of its time"));
}

#[test]
fn idle_frames_and_one_long_wait_are_no_fault() {
    is_clean(&counted(&[500, 500, 500, 9900, 9900]));
    let log = history(1, &["100 10 1:1:100", "100 10 1:1:100", "200 9000 1:1:200"]);
    is_clean(&log);
    let log = counted(&[9900, 9900, 9900, 4000]);
    on(&log, "frames log").shows("(cycles are 40% of its time)");
}

#[test]
fn neither_the_probes_cycles_nor_those_that_a_mark_owns_up_to_are_missing() {
    for (total, raw) in [("10", 990), ("10~128", 10)] {
        let frame = format!("frame of=2 number=0 before=0 start=0 ticks=100 total={total},~8");
        let log = table(" tick-hz=100", &[&format!("{frame} raw={raw} regions=0")]);
        assert_eq!(found(&log, "")["histories"][0]["caveats"], json!([]));
    }
}

#[test]
fn the_cycles_of_other_threads_account_for_the_time() {
    let log = |others: u64| {
        let mut records = profile(1, 1, &[("a", others)]);
        records.extend(
            [
                "frames label=mix tick-cycles=10 thread=2",
                "frame-event of=7 index=0 name=cycles preset=cycles",
                "frame of=7 number=0 before=0 start=0 ticks=100 total=20 raw=20 regions=1",
                "frame-costs of=7 frame=0 at=0:1:20",
            ]
            .map(String::from),
        );
        boot(&records)
    };
    is_clean(&log(900));
    report(log(30), "").shows("cycles are only 2%");
}

/// A profile of a million cycles, in which `b` has this many more than the region around it.
fn outgrown(excess: u64) -> String {
    let child = 500_000 + excess;
    let mut records = profile(1, 10, &[("a", 500_000), ("rest", 500_000)]);
    records[5] = records[5].replace("self=500000", "self=0");
    records.extend([
        "region of=1 id=3 parent=1 name=b calls=10".into(),
        format!("cost of=1 region=3 event=cycles value={child} self={child} worst=1"),
    ]);
    boot(&records)
}

#[test]
fn children_above_their_parent_are_never_exact() {
    let marks = |excess| {
        let regions = &json_report(outgrown(excess))["boots"][0]["profiles"][0]["regions"];
        json!([1, 2].map(|at| &regions[at]["events"][0]["marks"]))
    };
    assert_eq!(marks(0), json!([[], []]));
    // The probes' correction may be a little off.
    assert_eq!(marks(30), json!([["approximate"], []]));
    diff(&outgrown(30), &outgrown(30), "--fail-above 5").shows("1 compared from estimates");

    assert_eq!(marks(90_000), json!([[MARK], [MARK]]));
    let log = outgrown(90_000);
    for output in every_output(&log) {
        has(
            &output,
            "children have more cycles than their parent in 1 region",
        );
    }
    diff(&log, &log, "--fail-above 5").ends(2, "its counter may have missed events");
}

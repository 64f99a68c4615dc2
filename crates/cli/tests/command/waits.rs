//! `frames --wait`: what only waits is no part of a frame's cost.

use super::frame_records::{found, history, on};
use super::*;

/// `a` works, and `b` waits for the next multiple of 1,000 cycles.
const USUAL: &str = "1000 100 0:1:10,1:1:600,2:1:390";
const HEAVY: &str = "1000 100 0:1:10,1:1:900,2:1:90";
const LATE: &str = "2000 200 0:1:10,1:1:1050,2:1:940";

fn paced() -> String {
    history(1, &[USUAL, USUAL, LATE, USUAL, HEAVY])
}

/// Each listed frame's number, value, waiting and culprit.
fn ranking(log: &str, options: &str) -> Value {
    let found = found(log, options);
    let frames = found["slowest"].as_array().unwrap().iter();
    let keys = ["frame", "value", "waited", "region"];
    Value::from_iter(frames.map(|frame| json!(keys.map(|key| &frame[key]))))
}

#[test]
fn frames_rank_by_their_work_and_no_wait_is_blamed() {
    assert_eq!(
        ranking(&paced(), "--top 2"),
        json!([[3, 2000, null, "b"], [1, 1000, null, null]])
    );
    assert_eq!(
        ranking(&paced(), "--top 3 --wait b"),
        json!([[3, 1060, 940, "a"], [5, 910, 90, "a"], [1, 610, 390, null]])
    );
    let table = &found(&paced(), "--wait b")["histories"][0];
    assert_eq!(table["waits"], json!(["b"]));
    assert_eq!(table["percentiles"][1]["median"], 610);
    let text = on(&paced(), "frames log --wait b").ok();
    has(&text, "waits are left out: b");
    has(&text, "3 1,060 +450 940 1060.000 ms a +450 cycles (x1.75)");
}

#[test]
fn the_chart_has_no_waits() {
    let legend = |svg: &str| svg.lines().any(|line| line == "b");
    assert!(legend(&on(&paced(), "frames log -o -").ok()));
    let svg = on(&paced(), "frames log -o - --wait b").ok();
    assert!(!legend(&svg));
    has(&svg, "frame 3: a");
    has(&svg, "waits are left out: b");
}

#[test]
fn a_wait_takes_what_is_inside_it_and_waits_add_up() {
    let log = history(1, &["1000 100 0:1:10,1:1:90,2:1:200,3:1:700"]);
    for (options, work) in [
        ("--wait a", 210),
        ("--wait c", 300),
        ("--wait a --wait c", 210),
        ("--wait b --wait c", 100),
    ] {
        assert_eq!(found(&log, options)["slowest"][0]["value"], work);
    }
}

#[test]
fn time_is_the_works_even_if_the_core_sleeps_through_a_wait() {
    let asleep = [
        "615 100 1:1:610,2:1:5",
        "915 100 1:1:910,2:1:5",
        "1065 200 1:1:1060,2:1:5",
    ];
    let asleep = history(1, &[asleep[0], asleep[0], asleep[2], asleep[0], asleep[1]]);
    for log in [paced(), asleep] {
        assert_eq!(
            ranking(&log, "--wait b --event time --top 2"),
            json!([[3, 106, 94, "a"], [5, 91, 9, "a"]])
        );
    }
}

#[test]
fn a_frame_whose_cycles_cannot_tell_has_no_time() {
    let log = history(1, &[USUAL, "~16 300 1:1,2:1", "500 70 1:1:500"]);
    let ran = on(&log, "frames log --wait b --event time");
    ran.shows("1 frame not ranked: no figure for time");
    // No wait ran in frame 3, so it keeps what the clock said.
    let slowest = ranking(&log, "--wait b --event time --top 1");
    assert_eq!(slowest, json!([[3, 70, null, null]]));
}

#[test]
fn an_event_that_is_time_measures_the_waits_of_every_path() {
    let log = boot(&[
        "frames label=t tick-hz=1000000000",
        "frame-event of=1 index=0 name=time unit=ns",
        "frame-region of=1 id=1 parent=0 name=draw",
        "frame-region of=1 id=2 parent=1 name=idle",
        "frame-region of=1 id=3 parent=0 name=idle",
        "frame of=1 number=1 before=0 start=0 ticks=1020 total=1000 raw=1010 regions=3",
        "frame-costs of=1 frame=1 at=1:1:300,2:1:200,3:1:500",
    ]);
    assert_eq!(ranking(&log, "--wait idle"), json!([[1, 300, 700, null]]));
    assert_eq!(
        ranking(&log, "--wait idle --event elapsed"),
        json!([[1, 320, 700, null]])
    );
}

#[test]
fn preemption_leaves_with_the_wait_that_had_it() {
    let marks = |costs: &str| {
        let log = history(1, &[&format!("1000~256 100 {costs}")]);
        found(&log, "--wait b")["slowest"][0]["totals"][0]["marks"].clone()
    };
    assert_eq!(marks("1:1:600,2:1:400~256"), json!([]));
    assert_eq!(marks("1:1:600~256,2:1:400~256"), json!(["preempted"]));
}

#[test]
fn an_unknown_name_is_refused_with_the_nearest() {
    let refuses =
        |name, words| on(&paced(), &format!("frames log --wait b --wait {name}")).refused(words);
    refuses("C", "no region is named `C`; the nearest are: c, a, b");
    refuses("a/c", "the nearest are: c, a, b");
    on(&cycles("value=1"), "frames log --wait b").refused("no table of frames");
}

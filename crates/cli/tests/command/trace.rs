//! `tickmark trace`.

use super::frames::{lacking, spike, table};
use super::*;

fn trace(log: &str, options: &str) -> Ran {
    run(
        &format!("trace log -o - {options}"),
        &[("log", log.as_bytes())],
    )
}

/// Each slice's stack, start and end, in the order that they end. They must nest on each track.
fn slices(trace: &Value) -> Vec<String> {
    let (mut open, mut slices, mut now) = (Vec::<(&str, f64)>::new(), Vec::new(), 0.0);
    for event in trace["traceEvents"].as_array().unwrap() {
        let (name, time) = (
            event["name"].as_str().unwrap(),
            event["ts"].as_f64().unwrap(),
        );
        assert!(time >= now || event["ph"] == "M", "{event}");
        now = time;
        if event["ph"] == "B" {
            open.push((name, time));
        } else if event["ph"] == "E" {
            let stack = Vec::from_iter(open.iter().map(|(name, _)| *name)).join(";");
            let (opened, start) = open.pop().unwrap();
            assert_eq!(opened, name);
            assert!(time > start, "speedscope would not close {stack}");
            slices.push(format!("{stack} {start} {time}"));
        }
    }
    assert_eq!(open, []);
    slices
}

#[test]
fn calls_nest_in_their_frames_at_their_times() {
    let trace = trace(&spike(9), "--frames 7-8").json();
    let expected = [
        "frame 7;update;physics 1200 7200",
        "frame 7;update 0 7200",
        "frame 7;draw 7200 31200",
        "frame 7 0 31200",
        "frame 8;update;physics 32400 33600",
    ];
    assert_eq!(slices(&trace)[..5], expected);
    let events = trace["traceEvents"].as_array().unwrap();
    let counter = |key: &str| -> Vec<u64> {
        let misses = events
            .iter()
            .filter(|event| event["name"] == "L1-dcache-load-misses");
        misses
            .filter_map(|event| event["args"][key].as_u64())
            .collect()
    };
    assert_eq!(counter("per frame"), [600, 120]);
    assert_eq!(counter("so far")[..5], [0, 0, 0, 600, 600]);
}

#[test]
fn calls_of_no_length_keep_their_order() {
    let log = table(
        "",
        &[
            "frame-region of=2 id=3 parent=2 name=c",
            "frame of=2 number=0 before=0 total=9,~8 raw=9 regions=0 calls=4 untraced=0",
            "frame-calls of=2 frame=0 at=1:2:0,3:2:0,2:2:5,1:7:0",
        ],
    );
    let expected = [
        "frame 0;a 2000 2000.001",
        "frame 0;b;c 2000.001 2000.002",
        "frame 0;b 2000.001 7000",
    ];
    assert_eq!(slices(&trace(&log, "").json())[..3], expected);
}

#[test]
fn sums_and_frames_of_no_length_last_a_nanosecond() {
    let log = table(
        " tick-cycles=1",
        &[
            "frame-region of=2 id=3 parent=1 name=c",
            "frame of=2 number=0 before=0 start=0 ticks=5 total=5,~8 raw=5 regions=3",
            "frame-costs of=2 frame=0 at=1:1:0,3:1:0,2:1:5",
            "frame of=2 number=1 before=1 start=5 ticks=0 total=0,~8 raw=0 regions=0",
            "frame of=2 number=2 before=2 start=5 ticks=2 total=2,~8 raw=2 regions=0",
        ],
    );
    let expected = [
        "frame 0 (regions summed);a;c 0 0.001",
        "frame 0 (regions summed);a 0 0.001",
        "frame 0 (regions summed);b 0.001 5000",
        "frame 0 (regions summed) 0 5000",
        "frame 1 5000 5000.001",
        "frame 2 5000.001 7000.001",
    ];
    assert_eq!(slices(&trace(&log, "").json()), expected);
}

#[test]
fn no_slice_begins_just_as_its_namesake_ends() {
    let log = table(
        "",
        &[
            "frame-region of=2 id=3 parent=1 name=b",
            "frame of=2 number=0 before=0 total=9,~8 raw=9 regions=0 calls=3 untraced=0",
            "frame-calls of=2 frame=0 at=3:1:3,1:0:4,2:4:5",
        ],
    );
    let expected = [
        "frame 0;a;b 1000 4000",
        "frame 0;a 0 4000",
        "frame 0;b 4000.001 9000",
    ];
    assert_eq!(slices(&trace(&log, "").json())[..3], expected);
}

#[test]
fn what_is_missing_is_named() {
    let log = lacking(&lacking(&spike(3), "frame-calls"), " frame of=2 p=1");
    let ran = trace(&log, "");
    ran.warns("3 calls missing from the trace");
    let trace = ran.json();
    assert_eq!(
        slices(&trace)[0],
        "frame 0 (regions summed);update;physics 0 1200"
    );
    assert_eq!(slices(&trace)[7], "frame 2 52800 79200");
    has(&trace.to_string(), "1 frame missing");
}

#[test]
fn each_thread_has_a_track_on_one_clock() {
    let log = table(
        " tick-cycles=1 thread=1",
        &[
            "frames label=audio tick-cycles=1 thread=2",
            "frame-event of=7 index=0 name=cycles preset=cycles",
            "frame of=7 number=0 before=0 start=503 ticks=2 total=2 raw=2 regions=0",
            "frame of=2 number=0 before=0 start=500 ticks=9 total=9,~8 raw=9 regions=0",
        ],
    );
    let trace = trace(&log, "").json();
    assert_eq!(slices(&trace), ["frame 0 0 9000", "frame 0 3000 5000"]);
    let events = trace["traceEvents"].as_array().unwrap().iter();
    let names = events.filter(|event| event["name"] == "thread_name");
    let names = Vec::from_iter(names.map(|event| json!([event["tid"], event["args"]["name"]])));
    assert_eq!(
        names,
        [json!([1, "t (thread 1)"]), json!([2, "audio (thread 2)"])]
    );
}

#[test]
fn a_log_without_a_clock_says_what_its_times_are() {
    trace(&lacking(&spike(1), " clock "), "").warns("cycles are shown as nanoseconds");
    run("trace log -o log", &[("log", spike(1).as_bytes())]).refused("would be overwritten");
}

//! Logs from a clock, as the library writes them.

use std::cell::Cell;

use tickmark::clock::{Monitor, Timer};
use tickmark::profile::{CallSlot, Node, Profiler, history_words};
use tickmark::report::log::Log;
use tickmark::{Event, Pmu, plan, region};

use super::*;

const MICROSECONDS: Timer = Timer::rising(1_000_000, 64);

/// The log of a program that was written for a console. In each frame, `physics` takes so many ticks.
fn log_of(timer: Timer, frames: &[u64]) -> String {
    let now = Cell::new(0);
    let pass = |ticks| now.replace(now.get() + ticks);
    let mut pmu = Monitor::new(|| pass(1), timer).unwrap();
    let mut log = Log::begin(String::new()).unwrap();
    log.clock(700_000_000).unwrap();
    let plan = plan![Event::CYCLES_OR_TIME];
    let (_, counts) = pmu.measure(&plan, || pass(frames[0] - 1)).unwrap();
    log.counts("load", &counts.tally()).unwrap();

    let (mut nodes, mut slots) = (Node::array::<4>(), [CallSlot::EMPTY; 4]);
    let profiler = Profiler::new(pmu, &mut nodes, &[Event::CYCLES, Event::INSTRUCTIONS]).unwrap();
    profiler.trace(&mut slots).unwrap();
    let mut storage = [0; history_words(2, 2, 1)];
    let mut history = profiler.history(&mut storage).unwrap();
    let mut table = log.history("game", &history).unwrap();
    for ticks in frames {
        {
            region!(profiler, "physics");
            pass(*ticks);
        }
        history.frame().unwrap();
        log.frames(&mut table, &mut history).unwrap();
    }
    log.profile("game", &profiler.profile().unwrap()).unwrap();
    log.end().unwrap()
}

fn spiky(timer: Timer) -> String {
    log_of(timer, &[2000, 2000, 6_000_000, 2000])
}

fn on_spiky(line: &str) -> Ran {
    run(line, &[("log", spiky(MICROSECONDS).as_bytes())])
}

#[test]
fn a_report_shows_time_and_no_clock_rate() {
    let table = on_spiky("report log").ok();
    assert!(table.starts_with("clock\n"), "{table}");
    has(&table, "count event 2.000 ms time");
    has(&table, "calls total cycles 4 <unsupported> (all)");
    has(&table, "4 6.006 s 100.0% 6.006 s 6.000 s physics");
}

#[test]
fn json_and_csv_name_the_unit() {
    let json = on_spiky("report log --format json").json();
    let time = &json["boots"][0]["profiles"][0]["regions"][1]["events"][2];
    assert_eq!(
        [
            &time["event"],
            &time["unit"],
            &time["value"],
            &time["seconds"]
        ],
        [
            &json!("time"),
            &json!("ns"),
            &json!(6_006_000_000_u64),
            &json!(6.006)
        ]
    );
    let rows = csv_rows(&on_spiky("report log --format csv").ok());
    assert_eq!(
        ["event", "unit", "value", "seconds"].map(|column| &rows[0][column]),
        ["time", "ns", "2000000", "0.002"]
    );
    assert_eq!(
        ["event", "unit", "marks"].map(|column| &rows[1][column]),
        ["cycles", "", "unsupported"]
    );
    assert!(!report(V1, "--format csv").ok().contains(",unit"));
}

#[test]
fn logs_of_different_rates_compare_by_time() {
    let old = log_of(MICROSECONDS, &[20_000; 2]);
    let faster = |ticks| log_of(Timer::rising(8_000_000, 32), &[ticks; 3]);
    diff(&old, &faster(160_000), "--fail-above 1").shows("20.000 ms 20.000 ms 0 0 time physics");
    let slower = diff(&old, &faster(176_000), "--fail-above 1");
    slower.ends(
        1,
        "20.000 ms 22.000 ms +10.00% +10.00% time physics OVER THE LIMIT",
    );
    let rows = csv_rows(&diff(&old, &faster(176_000), "--format csv").ok());
    assert_eq!(
        ["unit", "old", "new"].map(|column| &rows[0][column]),
        ["ns", "20000000", "22000000"]
    );
}

#[test]
fn frames_are_ranked_and_drawn_by_time() {
    for timer in [MICROSECONDS, Timer::rising(1_000_000, 32)] {
        let log = spiky(timer);
        let frames =
            |options: &str| run(&format!("frames log {options}"), &[("log", log.as_bytes())]);
        for options in ["", "--event time"] {
            let table = frames(options).ok();
            has(&table, "slowest by time");
            has(&table, "2 6.000 s +5.998 s");
            has(&table, "physics +5.998 s time (x3000.00)");
        }
        let grew = &frames("--format json").json()["slowest"][0]["events"][0];
        assert_eq!(
            (&grew["unit"], &grew["growth"]),
            (&json!("ns"), &json!(5_998_000_000_u64))
        );
        let picture = frames("-o -").ok();
        has(&picture, "time in each of 4 frames");
        has(&picture, "> 4 s </text>");
    }
    on_spiky("frames log --event elapsed").shows("slowest by elapsed");
}

#[test]
fn a_trace_is_in_real_time() {
    let ran = on_spiky("trace log -o -");
    assert_eq!(ran.err, "");
    let json = ran.json();
    let events = json["traceEvents"].as_array().unwrap();
    let edges = events.iter().filter(|event| event["name"] == "physics");
    let times = Vec::from_iter(edges.map(|edge| edge["ts"].as_f64().unwrap()));
    // A trace leaves the probes in.
    assert_eq!(times[5] - times[4], 6_000_001.0);
    let figures = events
        .iter()
        .rfind(|event| event["name"] == "figures")
        .unwrap();
    assert!(figures["args"]["time"].as_str().unwrap().ends_with(" ms"));
}

#[test]
fn a_flame_graph_is_in_nanoseconds() {
    on_spiky("report log --format folded").shows("physics 6006000000");
    let picture = on_spiky("flame log -o -").ok();
    has(&picture, "clock: time by region");
    has(&picture, "physics (6,006,000,000 ns,");
}

//! Packed records: frames that take several lines, and numbers that make no sense.

use tickmark::Event;
use tickmark::armv6::Arm1176;
use tickmark::mock::Cpu;
use tickmark::profile::{CallSlot, Node, Profiler, history_words};
use tickmark::report::log::Log;

use super::frame_records::{found, on};
use super::frames::{lacking, table};
use super::*;

/// Two frames in which each of 300 regions runs once, for 1,000 cycles times its number.
fn crowded() -> String {
    let cpu = Cpu::<Arm1176>::new();
    let (mut nodes, mut calls) = (Node::array::<302>(), [CallSlot::EMPTY; 400]);
    let profiler = Profiler::new(cpu.monitor().unwrap(), &mut nodes, &[Event::CYCLES]).unwrap();
    profiler.trace(&mut calls).unwrap();
    let mut storage = [0; history_words(300, 1, 1)];
    let mut history = profiler.history(&mut storage).unwrap();
    let mut log = Log::begin(String::new()).unwrap();
    let mut frames = log.history("crowd", &history).unwrap();
    for _ in 0..2 {
        for number in 1..=300 {
            let _region = profiler.region(format!("{number:03}").leak());
            cpu.emit(Event::CYCLES, 1000 * number);
        }
        history.frame().unwrap();
        log.frames(&mut frames, &mut history).unwrap();
    }
    log.end().unwrap()
}

#[test]
fn a_frame_goes_on_in_further_lines_and_is_lost_with_any_of_them() {
    let log = crowded();
    assert!(log.lines().all(|line| line.len() < 768));
    let folded = on(&log, "report log --format folded").ok();
    let costs = folded
        .lines()
        .map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap());
    assert_eq!(
        Vec::from_iter(costs),
        Vec::from_iter((1..=300).map(|number| 2000 * number))
    );

    let trace = on(&log, "trace log -o -").json();
    let begins = trace["traceEvents"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|event| event["ph"] == "B");
    assert_eq!(begins.count(), 2 * 301);

    let damaged = found(&lacking(&log, " frame-costs "), "");
    assert_eq!(damaged["histories"][0]["lost_in_log"], 1);
}

#[test]
fn malformed_numbers_are_named_and_cost_only_their_record() {
    for (record, fault) in [
        ("frame of=2 p=10~", "`p` is not packed numbers"),
        ("frame of=2 p=10G6", "`p` ends too soon"),
        ("frame of=2 p=10G00", "impossible marks"),
        ("frame-calls of=2 p=0112", "begins before its frame"),
    ] {
        let log = table("", &["frame of=2 p=00G600G1016", record]);
        on(&log, "frames log").warns(fault);
    }
    let log = boot(&[
        "sampling hz=1",
        "samples of=1 before=0 lost=0 p=25101",
        "samples of=1 before=1 lost=0 p=05",
    ]);
    on(&log, "report log").warns("shares more than the last has");
}

//! Tables of frames, written record by record.

use itertools::Itertools;

use super::*;

/// A table of cycles, with the regions `a`, `b` and `a/c`, and a tick for every 10 cycles.
///
/// Each frame is its total, its ticks, and the lists of its `frame-costs` records, with spaces
/// between them. The first has the number `first`.
pub fn history(first: usize, frames: &[&str]) -> String {
    let head = [
        "clock hz=1000",
        "frames label=t tick-cycles=10",
        "frame-event of=2 index=0 name=cycles preset=cycles",
        "frame-region of=2 id=1 parent=0 name=a",
        "frame-region of=2 id=2 parent=0 name=b",
        "frame-region of=2 id=3 parent=1 name=c",
    ];
    let mut records = Vec::from(head.map(String::from));
    for (before, frame) in frames.iter().enumerate() {
        let mut words = frame.split(' ');
        let (total, ticks) = words.next_tuple().unwrap();
        let (number, raw) = (first + before, total.split('~').next().unwrap());
        let regions = words.clone().flat_map(|list| list.split(',')).count();
        records.push(format!(
            "frame of=2 number={number} before={before} start={number}000 ticks={ticks} \
             total={total} raw={raw} regions={regions}"
        ));
        records.extend(words.map(|list| format!("frame-costs of=2 frame={number} at={list}")));
    }
    boot(&records)
}

pub fn on(log: &str, line: &str) -> Ran {
    run(line, &[("log", log.as_bytes())])
}

/// The JSON of `tickmark frames`.
pub fn found(log: &str, options: &str) -> Value {
    on(log, &format!("frames log --format json {options}")).json()
}

#[test]
fn the_order_of_a_frames_costs_changes_no_output() {
    // Several regions tie for the most growth, and the records of 7 and 8 are lost.
    let usual = "30 3 0:1:10,1:1:10,2:1:10";
    let log = |costs: &str| history(1, &[usual, &format!("270 27 {costs}"), usual]);
    let sorted = log("0:1:10,1:1:60,2:1:60 3:1:50,7:1:50,8:1:40");
    on(&sorted, "frames log").shows("a +50 cycles (x6.00)");
    for costs in [
        "8:1:40,7:1:50,3:1:50 2:1:60,1:1:60,0:1:10",
        "2:1:60 8:1:40,0:1:10,3:1:50,1:1:60,7:1:50",
    ] {
        for line in [
            "frames log",
            "frames log --format json",
            "frames log -o -",
            "trace log -o -",
        ] {
            assert_eq!(on(&log(costs), line), on(&sorted, line), "{line}");
        }
    }
}

#[test]
fn a_region_comes_once_in_a_frame() {
    let log = history(1, &["30 3 2:1:10,1:1:10 2:1:10", "10 1 1:1:10"]);
    let ran = on(&log, "frames log");
    ran.warns("its region is a repeat");
    ran.shows("1 frame lost");
}

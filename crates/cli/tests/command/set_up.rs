//! Frame 0 holds the program's set-up, which must not pass for a slow frame.

use super::frame_records::{found, history, on};
use super::*;

const USUAL: &str = "1100 110 0:1:1000,1:1:100";
const SLOW: &str = "1200 120 0:1:1000,1:1:200";
const WITH_SET_UP: &str = "100100 10010 0:1:100000,1:1:100";
const NOTE: &str = "frame 0 leaves out set-up, which is (no region) over its median: 99,000 cycles";

fn starting_with(frame: &str) -> String {
    history(0, &[frame, USUAL, SLOW, USUAL])
}

#[test]
fn the_set_up_neither_ranks_frame_0_nor_sets_a_percentile() {
    let log = starting_with(WITH_SET_UP);
    on(&log, "frames log --top 2").prints(format!(
        r#"arm1176 at 0.001 MHz

frames "t", 4 frames from 0 to 3
  {NOTE}
       median         95th         99th        worst  event
  1100.000 ms  1200.000 ms  1200.000 ms  1200.000 ms  time
        1,100        1,200        1,200        1,200  cycles

slowest by cycles
  frame  cycles  over median         time  grew most  by
      2   1,200         +100  1200.000 ms  a          +100 cycles (x2.00)
      0   1,100           +0  1100.000 ms
"#
    ));
    let picture = on(&log, "frames log -o -").ok();
    has(&picture, NOTE);
    has(&picture, "frame 2: a");

    let table = &found(&log, "")["histories"][0];
    assert_eq!(table["frames"], 4);
    assert_eq!(table["caveats"], json!([]));
    let events = json!([{"event": "cycles", "value": 99_000}]);
    assert_eq!(table["set_up"], json!({"note": NOTE, "events": events}));
}

#[test]
fn a_spike_within_a_region_of_frame_0_is_found() {
    // It is smaller than what no region covers in any frame.
    let log = starting_with("100400 10040 0:1:100000,1:1:400");
    for (options, value) in [("", 1400), ("--event time", 140)] {
        let slowest = &found(&log, options)["slowest"][0];
        assert_eq!([&slowest["frame"], &slowest["value"]], [0, value]);
        assert_eq!(slowest["region"], "a");
    }
}

#[test]
fn a_set_up_that_slept_leaves_frame_0_no_time() {
    let log = starting_with("100100 90000 0:1:100000,1:1:100");
    on(&log, "frames log").shows(&format!("{NOTE}. Its time without that is not known"));
    let by_time = found(&log, "--event time");
    let table = &by_time["histories"][0];
    assert_eq!(by_time["slowest"][0]["frame"], 2);
    assert_eq!(table["percentiles"][0]["worst"], 120);
    assert_eq!(table["caveats"], json!([]));
}

#[test]
fn what_stays_of_frame_0_outside_regions_is_never_blamed() {
    let log = history(0, &[WITH_SET_UP, "110 11 0:1:10,1:1:100", USUAL, USUAL]);
    let slowest = &found(&log, "--frames 0-1")["slowest"][0];
    assert_eq!([&slowest["frame"], &slowest["value"]], [0, 1100]);
    assert_eq!(slowest["region"], Value::Null);
}

#[test]
fn a_lone_frame_0_has_only_its_regions() {
    let log = history(0, &[WITH_SET_UP]);
    assert_eq!(found(&log, "")["slowest"][0]["value"], 100);
}

#[test]
fn no_other_frame_and_no_trace_leaves_anything_out() {
    let later = found(&history(1, &[WITH_SET_UP, USUAL, USUAL]), "");
    assert_eq!(later["slowest"][0]["region"], "(no region)");
    assert_eq!(later["histories"][0]["set_up"], Value::Null);
    let log = starting_with(WITH_SET_UP);
    let rest = found(&log, "--frames 1-");
    assert_eq!(rest["histories"][0]["set_up"], Value::Null);
    on(&log, "trace log -o -").shows("\"cycles\":\"100,100\"");
}

//! `tickmark frames`.

use tickmark::powerpc::Gekko;
use tickmark::profile::{CallSlot, Node, Profiler, history_words};
use tickmark::report::log::Log;
use tickmark::{Event, mock::Cpu, region};

use super::*;

/// The library's own log of a game whose physics takes these cycles, and a tenth as many misses.
/// It is drained after each `batch` frames, from a ring for at least 20.
pub fn game(physics: impl IntoIterator<Item = u64>, batch: usize) -> String {
    let cpu = Cpu::<Gekko>::new();
    let events = [
        Event::CYCLES,
        Event::L1_DCACHE_LOAD_MISSES,
        Event::INSTRUCTIONS,
    ];
    let (mut nodes, mut slots) = (Node::array::<5>(), [CallSlot::EMPTY; 100]);
    let profiler = Profiler::new(cpu.monitor().unwrap(), &mut nodes, &events).unwrap();
    profiler.trace(&mut slots).unwrap();
    let mut storage = [0; history_words(3, 3, 20)];
    let mut history = profiler.history(&mut storage).unwrap();
    let mut log = Log::begin(String::new()).unwrap();
    log.clock(1_000_000).unwrap();
    let mut table = log.history("game", &history).unwrap();
    for (cycles, ended) in physics.into_iter().zip(1..) {
        {
            region!(profiler, "update");
            cpu.emit(Event::CYCLES, 1200);
            region!(profiler, "physics");
            cpu.emit(Event::CYCLES, cycles);
            cpu.emit(events[1], cycles / 10);
            cpu.emit(events[2], 800);
        }
        {
            region!(profiler, "draw");
            cpu.emit(Event::CYCLES, 24_000);
        }
        history.frame().unwrap();
        if ended % batch == 0 {
            log.frames(&mut table, &mut history).unwrap();
        }
    }
    log.frames(&mut table, &mut history).unwrap();
    log.end().unwrap()
}

pub fn spike(frames: u64) -> String {
    game(
        (0..frames).map(|frame| if frame == 7 { 6000 } else { 1200 }),
        4,
    )
}

/// A table of cycles and branches, with the regions `a` and `b`, and then these records.
pub fn table(opening: &str, records: &[&str]) -> String {
    let head = [
        "clock hz=1000",
        &format!("frames label=t{opening}"),
        "frame-event of=2 index=0 name=cycles preset=cycles",
        "frame-event of=2 index=1 name=branches",
        "frame-region of=2 id=1 parent=0 name=a",
        "frame-region of=2 id=2 parent=0 name=b",
    ];
    boot(&[&head, records].concat())
}

/// The log less the first line that has this text.
pub fn lacking(log: &str, text: &str) -> String {
    without(
        log,
        &[1 + log.lines().position(|line| line.contains(text)).unwrap()],
    )
}

fn frames(log: &str, options: &str) -> Ran {
    run(&format!("frames log {options}"), &[("log", log.as_bytes())])
}

fn found(log: &str, options: &str) -> Value {
    frames(log, &format!("--format json {options}")).json()
}

#[test]
fn the_slowest_frame_names_its_region_and_the_events_that_grew() {
    frames(&spike(20), "--top 2").prints(
        r#"gekko at 1 MHz

frames "game", 20 frames from 0 to 19
     median       95th       99th      worst  event
  26.400 ms  26.400 ms  31.200 ms  31.200 ms  time
     26,400     26,400     31,200     31,200  cycles
        120        120        600        600  L1-dcache-load-misses
        800        800        800        800  instructions

slowest by cycles
  frame  cycles  over median       time  grew most       by                     with it
      7  31,200       +4,800  31.200 ms  update/physics  +4,800 cycles (x5.00)  +480 L1-dcache-load-misses (x5.00)
      0  26,400           +0  26.400 ms
"#,
    );
    let slowest = &found(&spike(20), "")["slowest"];
    assert_eq!(
        (&slowest[0]["frame"], &slowest[0]["region"]),
        (&json!(7), &json!("update/physics"))
    );
    assert_eq!(slowest[0]["path"], json!(["update", "physics"]));
    assert_eq!(slowest[0]["events"][1]["growth"], 480);
    assert_eq!(
        (
            slowest[1]["region"].is_null(),
            slowest.as_array().unwrap().len()
        ),
        (true, 10)
    );
}

#[test]
fn percentiles_are_by_rank() {
    let log = game((1..=200).rev().map(|step| step * 12), 10);
    let cycles = &found(&log, "")["histories"][0]["percentiles"][1];
    let figures = ["median", "p95", "p99", "worst"].map(|key| cycles[key].as_u64().unwrap());
    assert_eq!(figures, [100, 190, 198, 200].map(|step| 25_200 + step * 12));
    let some = found(&log, "--frames 150- --event l1-dcache-load-misses");
    assert_eq!(
        (&some["slowest"][0]["frame"], &some["slowest"][0]["value"]),
        (&json!(150), &json!(60))
    );
}

#[test]
fn a_full_ring_is_counted_by_every_command() {
    let log = game([1200; 100], 100);
    let history = &found(&log, "")["histories"][0];
    let lost = history["lost_on_device"]["overwritten"].as_u64().unwrap();
    assert_eq!(
        (&history["first"], &history["frames"]),
        (&json!(lost), &json!(100 - lost))
    );
    let caveat = format!("{lost} frames overwritten: the ring was full");
    for output in [frames(&log, ""), frames(&log, "-o -"), report(&log, "")] {
        output.shows(&caveat);
    }
    assert_eq!(
        json_report(&log)["boots"][0]["histories"][0]["caveats"][0],
        caveat
    );
}

#[test]
fn no_lost_line_changes_a_figure() {
    let log = spike(9);
    for (number, line) in (1..)
        .zip(log.lines())
        .filter(|(_, line)| line.contains(" of="))
    {
        let found = found(&without(&log, &[number]), "");
        let (history, slowest) = (&found["histories"][0], &found["slowest"][0]);
        let is_lost = line.contains(" frame of") || line.contains(" frame-costs");
        assert_eq!(history["lost_in_log"], u64::from(is_lost), "{line}");
        assert_eq!(history["frames"], 9 - u64::from(is_lost), "{line}");
        if is_lost && line.contains(" frame of=2 p=7") {
            assert_eq!(slowest["value"], 26_400);
        } else {
            assert_eq!(slowest["frame"], 7, "{line}");
            assert!(
                slowest["region"].as_str().unwrap().ends_with("physics")
                    || line.contains("physics")
            );
        }
    }
    frames(&lacking(&log, "name=physics"), "").shows("(lost region 2) +4,800");
    frames(&lacking(&log, " frame of=2 p=3"), "").shows("1 frame lost in the log");
}

#[test]
fn frames_without_cycles_are_ranked_by_time_or_set_aside() {
    let records = [
        "frame of=2 number=0 before=0 start=0 ticks=10 total=100,~16 raw=100 regions=1",
        "frame-costs of=2 frame=0 at=1:1:100",
        "frame of=2 number=1 before=1 start=10 ticks=10 total=~16,5 raw=5 regions=1",
        "frame-costs of=2 frame=1 at=1:1:5",
        "frame of=2 number=2 before=2 start=20 ticks=90 total=~16,45~2 raw=45 regions=2",
        "frame-costs of=2 frame=2 at=1:1:5,2:1:40~2",
    ];
    let log = table(" tick-cycles=10 thread=3", &records);
    frames(&log, "")
        .shows("2 900.000 ms +800.000 ms (approximate) +40 branches (new) (approximate)");
    frames(&log, "").shows("\"t\" (thread 3)");
    frames(&log, "").shows("cycles <not scheduled> in 2 frames");
    frames(&log, "--event cycles").shows("! 2 frames not ranked: no figure for cycles");
}

#[test]
fn a_bad_record_loses_its_frame_and_no_more() {
    for (record, fault) in [
        ("frame-costs of=2 frame=0 at=1:1", "no list of costs"),
        ("frame-costs of=2 frame=0 at=1:1:x", "no list of costs"),
        (
            "frame-costs of=2 frame=0 at=1:1:5,1:1:5",
            "its region is a repeat",
        ),
        ("frame-calls of=2 frame=0 at=1:2", "no list of calls"),
        (
            "frame of=2 number=0 before=1 total= raw= regions=0",
            "does not follow",
        ),
        (
            "frame of=2 number=1 before=1 total=1,2 raw=1 regions=0",
            "does not match",
        ),
    ] {
        let most = u64::MAX;
        let last = format!("frame of=2 number={most} before=1 total={most},~8 raw=9 regions=1");
        let cost = format!("frame-costs of=2 frame={most} at=2:1:{most}");
        let first = "frame of=2 number=0 before=0 total=5,~8 raw=5 regions=1";
        let log = table("", &[first, record, &last, &cost]);
        let ran = frames(&log, "");
        ran.warns(fault);
        ran.shows("1 frame lost");
        frames(&log, "-o -").shows("</svg>");
        run("trace log -o -", &[("log", log.as_bytes())]).json();
    }
}

#[test]
fn the_picture_keeps_a_spike_among_many_frames_and_names_stay_text() {
    let log = game(
        (0..3000).map(|frame| if frame == 1234 { 6000 } else { 1200 }),
        10,
    );
    let svg = frames(&log, "-o - --title <b>&").ok();
    for words in [
        "frame 1234: update/physics",
        "costliest of 12 in a row",
        "&lt;b&gt;&amp;",
    ] {
        has(&svg, words);
    }
    assert!(svg.matches("<rect").count() < 800);
    let mut reader = quick_xml::Reader::from_str(&svg);
    while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
}

#[test]
fn the_picture_has_every_table_of_a_boot() {
    let records = (0..40).flat_map(|thread| {
        let of = 1 + 3 * thread;
        [
            format!("frames label=t thread={thread}"),
            format!("frame-event of={of} index=0 name=cycles preset=cycles"),
            format!("frame of={of} number=0 before=0 total=5 raw=5 regions=0"),
        ]
    });
    let svg = frames(&boot(&Vec::from_iter(records)), "-o -").ok();
    for thread in 0..40 {
        has(&svg, &format!("(thread {thread})"));
    }
}

#[test]
fn refusals_name_their_cause() {
    let log = spike(3);
    frames(V1, "").refused("no table of frames");
    frames(&table("", &[]), "").refused("has no whole frame");
    frames(&log, "--frames 5-9").refused("--frames chooses none of the 3 frames");
    frames(&log, "--frames 9-5").refused("expected frames such as");
    frames(&log, "--event nope").refused("there are: time, cycles,");
    frames(&log, "-o log").refused("would be overwritten");
    into_closed_pipe("frames log", &[("log", log.as_bytes())]).exits(0);
}

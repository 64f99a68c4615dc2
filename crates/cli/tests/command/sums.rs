//! Frames that no profile covers are summed into one.

use tickmark::armv6::Arm1176;
use tickmark::profile::{Node, Profiler, history_words};
use tickmark::report::log::Log;
use tickmark::{Event, mock::Cpu, region};

use super::frame_records::history;
use super::frames::{game, lacking, spike, table};
use super::*;

/// The log up to the first line that has this text.
fn crashed<'l>(log: &'l str, text: &str) -> &'l str {
    &log[..log[..log.find(text).unwrap()].rfind('\n').unwrap() + 1]
}

fn profiles(log: &str) -> Vec<Value> {
    let json = json_report(log);
    json["boots"][0]["profiles"].as_array().unwrap().clone()
}

/// The library's log of twelve uneven frames, with a profile after so many of them.
fn profiled(events: &[Event<Arm1176>], snapshot: u64, label: &str) -> String {
    let cpu = Cpu::<Arm1176>::new();
    let mut nodes = [Node::EMPTY; 8];
    let profiler = Profiler::<_, 2>::new(cpu.monitor().unwrap(), &mut nodes, events).unwrap();
    let mut storage = [0; history_words(8, 4, 4)];
    let mut history = profiler.history(&mut storage).unwrap();
    let mut log = Log::begin(String::new()).unwrap();
    let mut table = log.history("game", &history).unwrap();
    for frame in 1..=12 {
        let work = |size: u64| events.iter().for_each(|event| cpu.emit(*event, size));
        work(7);
        {
            region!(profiler, "update");
            work(100 * frame);
            for _ in 0..frame % 3 {
                region!(profiler, "think");
                work(30 + frame);
            }
        }
        if frame > 4 {
            region!(profiler, "draw");
            work(500);
        }
        if frame > 6 {
            region!(profiler, "update");
            region!(profiler, "late");
            work(11);
        }
        history.frame().unwrap();
        log.frames(&mut table, &mut history).unwrap();
        if frame == snapshot {
            log.profile(label, &profiler.profile().unwrap()).unwrap();
        }
    }
    log.end().unwrap()
}

/// Each region's path and calls, and what frames can tell of its figures.
fn figures(profile: &Value) -> Vec<Value> {
    let of_region = |region: &Value| {
        let events = region["events"].as_array().unwrap().iter();
        let keys = [
            "event",
            "value",
            "self",
            "marks",
            "coverage",
            "metric_value",
        ];
        let events = events.map(|event| json!(keys.map(|key| &event[key])));
        json!([region["path"], region["calls"], Value::from_iter(events)])
    };
    Vec::from_iter(profile["regions"].as_array().unwrap().iter().map(of_region))
}

#[test]
fn the_sum_is_the_profile_that_the_device_would_have_written() {
    let (branches, misses) = (Event::BRANCHES, Event::BRANCH_MISSES);
    for (events, is_scaled) in [
        (&[Event::CYCLES, Event::INSTRUCTIONS][..], false),
        (
            &[Event::CYCLES, Event::INSTRUCTIONS, branches, misses],
            true,
        ),
        (&[Event::INSTRUCTIONS, branches, misses], true),
    ] {
        let log = profiled(events, 12, "game");
        let [written, summed] = [&log, crashed(&log, " profile ")].map(profiles);
        assert_eq!((written.len(), summed.len()), (1, 1));
        assert!(written[0]["summed"].is_null() && summed[0]["summed"].is_object());
        assert_eq!(figures(&summed[0]), figures(&written[0]));
        assert_eq!(summed[0].to_string().contains("scaled"), is_scaled);
    }
}

#[test]
fn report_flame_and_diff_use_the_sum() {
    let log = spike(10);
    report(&log, "").shows(
        "profile \"game\", summed from 10 frames calls total share self cycles metric \
         10 268,800 100.0% 0 (all) 268.800 ms 10 28,800 10.7% 12,000 update 28.800 ms \
         10 16,800 6.2% 16,800 physics",
    );
    folded(&log).prints("draw 240000\nupdate 12000\nupdate;physics 16800\n");
    flame(&log, "").shows("physics (16,800 cycles");
    let steady = game([1200; 30], 4);
    diff(&steady, &log, "--fail-above 5").ends(1, "1,200.00 1,680.00 +40.00%");
    // A crash cuts frame 20 off, just after its number.
    let cut = &steady[..steady.find(" frame of=2 p=K").unwrap() + 20];
    diff(&steady, cut, "--fail-above 0").shows("PASS: 12 figures compared");
}

#[test]
fn a_snapshot_gives_way_to_the_frames_only_after_a_crash() {
    let kinds = |log: &str| {
        let kind = |profile: &Value| json!([profile["frames"], profile["summed"].is_object()]);
        Value::from_iter(profiles(log).iter().map(kind))
    };
    let early = profiled(&[Event::CYCLES], 5, "game");
    assert_eq!(kinds(&early), json!([[5, false]]));
    assert_eq!(kinds(crashed(&early, " end ")), json!([[12, true]]));
    let last = profiled(&[Event::CYCLES], 12, "game");
    assert_eq!(kinds(crashed(&last, " end ")), json!([[12, false]]));
    let half = crashed(&last, "name=draw calls");
    assert_eq!(kinds(half), json!([[12, true]]));
    // Under another label it still has the same frames.
    assert_eq!(
        kinds(&profiled(&[Event::CYCLES], 12, "all")),
        json!([[12, false]])
    );
    let menu = profiled(&[Event::CYCLES], 5, "menu");
    assert_eq!(kinds(&menu), json!([[5, false], [12, true]]));
}

#[test]
fn a_snapshot_that_has_more_than_the_frames_says_what_it_lacks() {
    let mut records = profile(1, 50, &[("a", 5)]);
    records.push("frames label=p".into());
    records.push("frame of=7 number=59 before=0 total=5 raw=5 regions=0".into());
    let whole = boot(&records);
    let log = crashed(&whole, " end ");
    report(log, "").shows("\"p\", 50 frames ! 10 later frames not included");
    diff(log, log, "--fail-above 5").ends(2, "the run went on after its last snapshot");
}

#[test]
fn marks_carry_to_the_regions_around() {
    let log = history(
        0,
        &[
            "30 3 0:1:0,1:1:10,2:1:10,3:1:10",
            "30~256 3 0:1:0,1:1:10,2:1:10,3:1:10~256",
            "30 3 0:1:0,1:1:10,2:1:10~4,3:1:10",
        ],
    );
    let regions = profiles(&log)[0]["regions"].clone();
    let marks = [0, 1, 2, 3].map(|at| {
        let figures = &regions[at]["events"][0];
        json!([figures["value"], figures["marks"], figures["self_marks"]])
    });
    let expected = json!([
        [90, ["possibly-wrapped", "preempted"], []],
        [60, ["preempted"], []],
        [30, ["preempted"], null],
        [30, ["possibly-wrapped"], null],
    ]);
    assert_eq!(json!(marks), expected);
    diff(&log, &log, "--fail-above 5").exits(2);
}

#[test]
fn a_frame_without_a_count_is_never_taken_for_an_exact_zero() {
    let sum = |totals: [&str; 2]| {
        let frames = (0..).zip(totals).flat_map(|(at, total)| {
            let (raw, own) = match total.starts_with('~') {
                true => (String::new(), String::new()),
                false => (",6".into(), format!(":{total}")),
            };
            [
                format!("frame of=2 number={at} before={at} total=5,{total} raw=5{raw} regions=1"),
                format!("frame-costs of=2 frame={at} at=1:1:5{own}"),
            ]
        });
        let frames = Vec::from_iter(frames);
        let log = table("", &Vec::from_iter(frames.iter().map(String::as_str)));
        let figures = &profiles(&log)[0]["regions"][1]["events"][1];
        json!([figures["value"], figures["marks"]])
    };
    for (totals, expected) in [
        (["6", "~136"], json!([6, ["disturbed"]])),
        (["6", "~16"], json!([12, ["scaled"]])),
        (["6", "~8"], json!([12, ["scaled"]])),
        // The counter had not moved yet.
        (["~8", "6"], json!([6, []])),
        (["~8", "~8"], json!([null, ["not-counting"]])),
        (["~32", "~32"], json!([null, ["unsupported"]])),
        (["~16", "~16"], json!([null, ["not-scheduled"]])),
        (["6", "6~32768"], json!([12, ["unknown"]])),
    ] {
        assert_eq!(sum(totals), expected, "{totals:?}");
    }
}

#[test]
fn frames_that_a_thread_sat_out_are_not_missing() {
    let frame = |number, before| {
        format!("frame of=2 number={number} before={before} total=5,~8 raw=5 regions=1")
    };
    let costs = |number| format!("frame-costs of=2 frame={number} at=0:1:5");
    let records = [&*frame(0, 0), &costs(0), &frame(4, 1), &costs(4)];
    let log = table(" skips=1", &records);
    assert_eq!(profiles(&log)[0]["summed"]["missing_frames"], 0);
    assert!(!report(&log, "--frames 0-4").ok().contains("missing"));
}

#[test]
fn missing_frames_are_said_everywhere_and_pass_no_gate() {
    let whole = game([1200; 100], 4);
    let frame = |number, before| {
        format!("frame of=2 number={number} before={before} total=5,~8 raw=5 regions=1")
    };
    let costs = |number| format!("frame-costs of=2 frame={number} at=0:1:5");
    let jumped = table("", &[&frame(0, 0), &costs(0), &frame(4, 1), &costs(4)]);
    for (log, caveat) in [
        (
            game([1200; 100], 100),
            "frames overwritten: the ring was full",
        ),
        (
            lacking(&whole, " frame of=2 p=3"),
            "1 frame lost in the log",
        ),
        (jumped, "3 frames missing"),
    ] {
        for output in every_output(&log) {
            has(&output, caveat);
        }
        assert_eq!(profiles(&log)[0]["complete"], false);
        diff(&log, &log, "--fail-above 5").ends(2, "frames are missing from a sum");
        diff(&log, &log, "--fail-above 5 --allow-incomparable").shows("PASS");
    }
}

#[test]
fn a_frame_that_is_logged_twice_counts_once() {
    let log = spike(10);
    let lines = Vec::from_iter(log.split_inclusive('\n'));
    let again = [&lines[..20], &lines[11..]].concat().concat();
    let ran = folded(again);
    ran.warns("skipped a copy");
    ran.prints(folded(&log).ok());

    let frame = |of, number, before| {
        [
            format!("frame of={of} number={number} before={before} total=5 raw=5 regions=1"),
            format!("frame-costs of={of} frame={number} at=0:1:5"),
        ]
    };
    let open = |of, tree| {
        [
            format!("frames label=t tree={tree}"),
            format!("frame-event of={of} index=0 name=cycles"),
        ]
    };
    let resent = [open(1, 0), frame(1, 0, 0), frame(1, 0, 1), frame(1, 1, 2)];
    folded(boot(&resent.concat())).prints("(no region) 10\n");
    let reopened = |tree| {
        let tables = [
            open(1, 0),
            frame(1, 0, 0),
            open(5, tree),
            frame(5, 0, 0),
            frame(5, 1, 1),
        ];
        folded(boot(&tables.concat()))
    };
    reopened(0).prints("[1 frame logged again, and counted once];(no region) 10\n");
    // Another tree's frames begin again from 0.
    reopened(1).prints("(no region) 15\n");
}

#[test]
fn each_boot_core_and_thread_has_its_own_sum() {
    let core = |run: u32, cpu: u32| {
        let mut records = vec!["begin core=gekko".to_owned()];
        for thread in [1, 2] {
            let (of, cycles) = (records.len(), 100 * run + 10 * cpu + thread);
            records.extend([
                format!("frames label=t thread={thread}"),
                format!("frame-event of={of} index=0 name=cycles"),
                format!("frame of={of} number=0 before=0 total={cycles} raw={cycles} regions=1"),
                format!("frame-costs of={of} frame=0 at=0:1:{cycles}"),
            ]);
        }
        let seal = |(at, record)| sealed(&format!("@tm1 {at} {record} cpu={cpu} run={run}"));
        String::from_iter(records.iter().enumerate().map(seal))
    };
    let log = [core(1, 0), core(1, 1), core(2, 0), core(2, 1)].concat();
    for (options, expected) in [
        ("--boot 1", ["101", "102", "111", "112"]),
        ("", ["201", "202", "211", "212"]),
    ] {
        let rows = csv_rows(&report(&log, &format!("--format csv {options}")).ok());
        assert_eq!(
            Vec::from_iter(rows.iter().map(|row| &row["value"])),
            expected
        );
    }
}

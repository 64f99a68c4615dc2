//! What `report` shows of a sound log.

use tickmark::armv6::{Arm1176, Monitor};
use tickmark::mock::Cpu;
use tickmark::profile::{Node, Profiler};
use tickmark::report::log::Log;
use tickmark::{Count, Event, Marks, Tally, region};

use super::*;

#[test]
fn the_stored_log_reads_as_the_manual_shows() {
    let manual = include_str!("../../../../docs/command.md");
    let shown = manual
        .split("$ tickmark report tests/data/v1.log\n")
        .nth(1)
        .unwrap();
    let table = report(V1, "").ok();
    for passage in shown.split("```").next().unwrap().split("...\n") {
        assert!(table.contains(passage), "no\n{passage}\nin\n{table}");
    }
    has(
        &table,
        "120 1,400,000 45.9% 1,400,000 19,000 physics 0.47 per cycle (scaled, 50% covered)",
    );
    has(&table, "sampling 2: 2 samples, from a timer at 1,000 Hz");
}

#[test]
fn json_has_the_figures_and_their_marks() {
    let json = json_report(V1);
    let boot = &json["boots"][0];
    assert_eq!(
        boot["counts"][0]["events"][2],
        json!({
            "event": "L1-dcache-load-misses", "value": 4110, "raw": 2055, "marks": ["scaled"],
            "coverage": 50.0, "metric": "per-1000-instructions", "metric_value": 5.12,
            "metric_marks": ["scaled"],
        })
    );
    assert_eq!(boot["counts"][0]["events"][0]["seconds"], 0.001720444);
    assert_eq!(boot["counts"][0]["events"][3]["value"], json!(null));
    assert_eq!(
        boot["benchmarks"][0]["max"][0]["marks"],
        json!(["approximate", "possibly-wrapped"])
    );
    let profile = &boot["profiles"][0];
    assert_eq!(profile["drops"]["table_full"], 3);
    assert_eq!(profile["probes"][0]["whole"], 110);
    assert_eq!(
        profile["regions"][4]["path"],
        json!(["frame", "draw \"café\", 100%"])
    );
    assert_eq!(profile["regions"][2]["events"][0]["self"], 1_200_000);
    assert_eq!(boot["samplings"][0]["lost_on_device"], 2);
    assert_eq!(
        boot["samplings"][0]["regions"][2],
        json!({"path": ["frame", "update"], "samples": 6, "self": 3, "share": 75.0})
    );
}

#[test]
fn each_csv_row_carries_its_marks_and_caveats() {
    let rows = csv_rows(&report(V1, "--format csv").ok());
    let cells = |kind: &str, at: usize, columns: &str| {
        let row = rows
            .iter()
            .filter(|row| row["kind"] == kind)
            .nth(at)
            .unwrap();
        let cells: Vec<_> = columns.split(' ').map(|column| &*row[column]).collect();
        cells.join("|")
    };
    assert_eq!(
        cells("counts", 3, "event value marks"),
        "branch-misses||not-counting"
    );
    assert_eq!(
        cells("benchmark", 2, "stat value marks"),
        "max|9120|approximate possibly-wrapped"
    );
    assert_eq!(
        cells(
            "profile",
            7,
            "region calls value self marks coverage caveats"
        ),
        "frame/update/physics|120|1400000|1400000|scaled|50.0|3 calls dropped: the table is full"
    );
    assert_eq!(
        cells("address", 0, "address samples caveats"),
        "0x00008120|2|2 samples lost on the device"
    );
}

#[test]
fn a_modelled_run_says_so_in_every_format() {
    let log = format!("{MODELLED}{V1}");
    for format in ["table", "csv", "json", "folded"] {
        let options = format!("--format {format}");
        report(&log, &options).shows("modelled: not hardware figures");
        assert!(!report(V1, &options).ok().contains("not hardware"));
    }
    flame(&log, "").shows(">modelled: not hardware figures<");
    diff(&log, &log, "").shows("! old: modelled");
}

#[test]
fn top_shortens_the_lists() {
    let json = report(V1, "--format json --top 2").json();
    assert_eq!(
        json["boots"][0]["samplings"][0]["addresses"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn what_the_library_writes_comes_back() {
    let cpu = Cpu::<Arm1176>::new();
    let mut nodes = [Node::EMPTY; 4];
    let pmu = Monitor::<Arm1176, _>::new(&cpu).unwrap();
    let profiler: Profiler<_> = Profiler::new(pmu, &mut nodes, &[Event::CYCLES]).unwrap();
    for cycles in [3000, 1000] {
        region!(profiler, "update");
        cpu.emit(Event::CYCLES, 500);
        region!(profiler, "a=b, *@tm1");
        cpu.emit(Event::CYCLES, cycles);
        region!(profiler, "no room");
    }
    profiler.frame().unwrap();
    let tally = Tally::<Arm1176, 2>::new([
        (
            Event::CYCLES,
            Count::new(800).marked(Marks::POSSIBLY_WRAPPED),
        ),
        (Event::INSTRUCTIONS, Count::new(200)),
    ]);
    let mut log = Log::begin(String::new()).unwrap();
    log.counts("idle", &tally).unwrap();
    log.profile("level", &profiler.profile().unwrap()).unwrap();

    let ran = report(log.end().unwrap(), "");
    assert_eq!(ran.err, "");
    has(
        &ran.out,
        "200 instructions 0.25 per cycle ratio (possibly wrapped)",
    );
    has(
        &ran.out,
        "1 frame ! 2 calls dropped: the table is full calls",
    );
    has(
        &ran.out,
        "2 5,000 100.0% 1,000 3,500 update 2 4,000 80.0% 4,000 3,000 a=b, *@tm1",
    );
}

#[test]
fn the_tree_shows_even_where_nothing_counts() {
    let mut records = profile(1, 4, &[("update", 7)]);
    for record in &mut records {
        if let Some((head, _)) = record.split_once("value") {
            *record = format!("{head}marks=not-counting");
        }
    }
    report(boot(&records), "").shows("4 <not counting> update");
    flame(boot(&records), "").refused("no regions with figures");
}

#[test]
fn a_disturbed_count_says_so_in_every_format() {
    let mut records = profile(1, 1, &[("a", 7), ("b", 7777)]);
    records[3] = "cost of=1 region=0 event=cycles marks=not-counting,disturbed".into();
    records[7] += " marks=disturbed";
    for output in every_output(&boot(&records)) {
        has(&output, "disturbed");
    }
    let table = report(boot(&records), "").ok();
    has(
        &table,
        "1 <disturbed> (all) 1 7 7 1 a 1 7,777 7,777 1 b (disturbed)",
    );
}

#[test]
fn regions_a_thousand_deep_keep_their_paths_and_samples() {
    let mut records = profile(1, 1, &[]);
    records.extend((1..=1000).flat_map(|id| {
        [
            format!("region of=1 id={id} parent={} name=r calls=1", id - 1),
            format!(
                "cost of=1 region={id} event=cycles value=1 self={} worst=1",
                id / 1000
            ),
        ]
    }));
    records.push("sampling hz=1".into());
    records.push("samples of=2005 before=0 lost=0 at=0:1000,0:1000,0:999".into());
    let stack = |depth| vec!["r"; depth].join(";");
    folded(boot(&records)).prints(format!("{} 1\n{} 2\n", stack(999), stack(1000)));
    report(boot(&records), "").shows("3 100.0% 0 r 3 100.0% 1 r 2 66.7% 2 r");
}

#[test]
fn a_closed_pipe_is_no_error_in_any_format() {
    let log = V1.repeat(20);
    for format in ["table", "csv", "json", "folded"] {
        let line = format!("report log --boot all --format {format}");
        into_closed_pipe(&line, &[("log", log.as_bytes())]).exits(0);
    }
}

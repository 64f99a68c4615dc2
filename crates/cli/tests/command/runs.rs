//! Several cores or resets in one file come apart, or are called ambiguous.

use tickmark::armv7::CortexA7;
use tickmark::report::log::{Log, Origin};
use tickmark::{Count, Event, Tally};

use super::*;

const AMBIGUOUS: &str = "ambiguous: records of different runs are mixed";

/// The five records that the library writes for one count.
fn written(origin: Option<Origin>, label: &str, cycles: u64) -> String {
    let log = match origin {
        Some(origin) => Log::begin_from(String::new(), origin),
        None => Log::begin(String::new()),
    };
    let mut log = log.unwrap();
    let tally = Tally::<CortexA7, 1>::new([(Event::CYCLES, Count::new(cycles))]);
    log.counts(label, &tally).unwrap();
    log.end().unwrap()
}

fn on(cpu: u32, run: u32, label: &str, cycles: u64) -> String {
    written(Some(Origin::cpu(cpu).with_run(run)), label, cycles)
}

/// Each bit of `turns`, from the lowest, says which log gives the next line.
fn interleaved(logs: [&str; 2], turns: u32) -> String {
    let mut lines = logs.map(|log| log.split_inclusive('\n'));
    let taken = (0..32).filter_map(|bit| lines[(turns >> bit & 1) as usize].next());
    let taken: String = taken.collect();
    taken + &lines.into_iter().flatten().collect::<String>()
}

/// Every way to interleave two logs of five lines.
fn all_turns() -> impl Iterator<Item = u32> {
    (0..1 << 10).filter(|turns: &u32| turns.count_ones() == 5)
}

fn two_cores(run: u32, physics: u64, turns: u32) -> String {
    interleaved(
        [&on(0, run, "audio", 100), &on(1, run, "physics", physics)],
        turns,
    )
}

fn boots(log: &str, options: &str) -> Vec<Value> {
    let json = report(log, &format!("--format json {options}")).json();
    json["boots"].as_array().unwrap().clone()
}

#[test]
fn cores_that_name_themselves_come_apart_in_any_order() {
    let log: String = all_turns()
        .map(|turns| two_cores(turns, 9000, turns))
        .collect();
    let boots = boots(&log, "--boot all");
    assert_eq!(boots.len(), 2 * 252);
    for boot in boots {
        let table = &boot["counts"][0];
        let found = json!([boot["cpu"], table["label"], table["events"][0]["value"]]);
        assert!(found == json!([0, "audio", 100]) || found == json!([1, "physics", 9000]));
        assert_eq!(boot["caveats"], json!([]));
    }
}

#[test]
fn the_last_boot_of_every_core_is_shown() {
    let log = two_cores(6, 1, 0b1010101010) + &two_cores(7, 9000, 0b1111100000);
    let ran = report(&log, "");
    ran.warns("has 2 boots; using boot 2, the last");
    ran.shows(
        "cortex_a7 (cpu 0, run 7) counts \"audio\" count event 100 cycles \
         cortex_a7 (cpu 1, run 7) counts \"physics\" count event 9,000 cycles",
    );
    let rows = csv_rows(&report(&log, "--format csv").ok());
    assert_eq!((&*rows[1]["cpu"], &*rows[1]["value"]), ("1", "9000"));
}

#[test]
fn the_cores_of_one_run_are_one_boot() {
    let cores = |run| String::from_iter((0..4).map(|cpu| on(cpu, run, "a", 100 + u64::from(cpu))));
    let ran = report(cores(7), "");
    assert_eq!(ran.err, "");
    assert!(!ran.ok().contains("boot"));
    assert_eq!(json_report(cores(7))["boots_in_file"], 1);
    report(cores(7), "--boot 2").refused("has 1 boot, so there is no boot 2. The cores of a run");

    let places = |log: &str, options| {
        let place = |boot: &Value| json!([boot["boot"], boot["cpu"]]);
        Value::from_iter(boots(log, options).iter().map(place))
    };
    // A core that begins again was reset, even if `run` stays the same.
    for log in [cores(7) + &cores(8), cores(7) + &cores(7)] {
        let first = json!([[1, 0], [1, 1], [1, 2], [1, 3]]);
        assert_eq!(places(&log, "--boot 1"), first);
        assert_eq!(places(&log, "--cpu 2"), json!([[2, 2]]));
        assert_eq!(places(&log, "--boot all --cpu 3"), json!([[1, 3], [2, 3]]));
        report(&log, "--boot all").shows("103 cycles boot 2: cortex_a7 (cpu 0");
        report(&log, "--cpu 9").refused("no counts, regions or samples from cpu 9");
        diff(&log, &log, "--old-boot 1").shows("4 figures compared");
        diff(&log, &log, "--old-cpu 0 --new-cpu 3").shows("100 103 +3.00%");
    }
}

/// A core's log of one region.
fn profiled(cpu: u32, cycles: u64) -> String {
    let records = ["begin core=gekko".into()]
        .into_iter()
        .chain(profile(1, 1, &[("a", cycles)]));
    let lines = records.chain(["end".into()]).enumerate();
    String::from_iter(
        lines.map(|(at, record)| sealed(&format!("@tm1 {at} {record} cpu={cpu} run=1"))),
    )
}

#[test]
fn stacks_of_two_cores_stand_side_by_side() {
    let log = interleaved([&profiled(0, 5), &profiled(1, 7)], 0xAAAA);
    folded(log).prints("(cpu 0);a 5\n(cpu 1);a 7\n");
}

#[test]
fn a_core_with_nothing_to_stack_is_left_out() {
    let idle = |cpu| on(cpu, 1, "only counts", 100);
    let log = idle(0) + &profiled(1, 7) + &profiled(2, 0);
    let ran = folded(&log);
    ran.warns("leaving out (cpu 0): there are no samples, and no regions");
    ran.warns("leaving out (cpu 2): there is nothing to stack");
    ran.prints("(cpu 1);a 7\n");
    flame(&log, "").shows("a (7 cycles, 100.00%)");

    let cut_short = without(&idle(0), &[idle(0).lines().count()]) + &profiled(1, 7);
    folded(cut_short).prints("[(cpu 0): no end record];(cpu 1);a 7\n");

    let log = idle(0) + &idle(1);
    folded(&log).refused("(cpu 0): there are no samples");
    flame(&log, "").refused("(cpu 1): there are no samples");
}

#[test]
fn a_gate_sees_a_regression_on_either_core() {
    let old = two_cores(1, 1000, 0b0101010101);
    for turns in [0b1010101010, 0b0000011111, 0b1111100000] {
        let ran = diff(&old, &two_cores(2, 9000, turns), "--fail-above 5");
        ran.ends(
            1,
            "1,000 9,000 +800.00% cycles OVER THE LIMIT FAIL: 2 figures compared",
        );
    }
    let json = diff(&old, &two_cores(2, 1001, 0), "--fail-above 5 --format json").json();
    assert_eq!(json["changes"][1]["cpu"], 1);
    assert_eq!(json["cpus"][1]["new"]["run"], 2);

    diff(&old, &on(0, 2, "audio", 100), "").refused("cannot pair the logs by cpu");
    let ran = diff(
        &old,
        &(old.clone() + &on(0, 2, "audio", 100)),
        "--fail-above 5",
    );
    ran.ends(2, "NOT COMPARABLE: it is not from the last run");
}

#[test]
fn runs_that_overlap_on_one_core_come_apart_too() {
    let log = interleaved(
        [&on(0, 1, "audio", 100), &written(None, "physics", 9000)],
        0b1010101010,
    );
    report(&log, "").shows("100 cycles boot 2: cortex_a7 counts \"physics\" count event 9,000");
    let log = interleaved([&on(0, 1, "a", 100), &on(0, 2, "b", 9000)], 0b1010101010);
    report(&log, "").shows("100 cycles boot 2: cortex_a7 (cpu 0, run 2)");
    diff(&log, &log, "").refused("cannot pair the logs by cpu");
}

/// The first run's start, and the second's remainder, with no gap in the sequence numbers.
fn spliced(first: &str, second: &str) -> String {
    without(first, &[4, 5]) + &without(second, &[1, 2, 3])
}

#[test]
fn a_reset_with_lost_lines_comes_apart_by_its_run() {
    let log = spliced(&on(0, 1, "audio", 100), &on(0, 2, "physics", 9000));
    let ran = report(log, "--boot all");
    ran.warns("line 4: the start of the run is missing: 3 records");
    ran.shows("<lost> cycles");
}

#[test]
fn a_reset_with_lost_lines_shows_in_the_sum_of_a_default_log() {
    let sound = written(None, "audio", 100);
    let log = spliced(&sound, &written(None, "physics", 100));
    let ran = report(&log, "");
    ran.warns("line 5: the records before this `end` are not all from its run");
    ran.shows("100 cycles (ambiguous)");
    diff(&sound, &log, "--fail-above 5").exits(2);
}

#[test]
fn no_interleaving_of_nameless_cores_gives_a_wrong_count_unmarked() {
    let sums = [written(None, "audio", 100), written(None, "physics", 9000)];
    let older = [("audio", 100), ("physics", 9000)].map(|(label, value)| {
        boot(&[
            format!("counts label={label}"),
            "event of=1 name=cycles".into(),
            format!("count of=1 event=cycles value={value}"),
        ])
    });
    for [audio, physics] in [sums, older] {
        for turns in all_turns() {
            let boots = boots(&interleaved([&audio, &physics], turns), "");
            let is_in_turn = turns == 0b11111 || turns == 0b11111 << 5;
            assert_eq!(boots[0]["ambiguous"] != true, is_in_turn, "{turns:#b}");
        }
    }
}

#[test]
fn an_ambiguous_log_says_so_everywhere_and_passes_no_gate() {
    let [audio, physics] = [100, 9000].map(|cycles| boot(&profile(1, 1, &[("a", cycles)])));
    let log = interleaved([&audio, &physics], 0b111_000);
    report(&log, "").warns("so runs are interleaved");
    for output in every_output(&log) {
        has(&output, AMBIGUOUS);
    }
    let table = &boots(&log, "")[0]["profiles"][0];
    assert_eq!(table["complete"], false);
    assert_eq!(
        table["regions"][1]["events"][0]["marks"],
        json!(["ambiguous"])
    );
    for (old, new) in [(&audio, &log), (&log, &audio), (&log, &log)] {
        for options in [
            "--format table",
            "--format csv",
            "--format json",
            "--allow-incomparable",
        ] {
            let ran = diff(old, new, &format!("--fail-above 5 {options}"));
            ran.ends(2, AMBIGUOUS);
        }
    }
    assert!(!report(log + &audio, "").ok().contains("ambiguous"));
}

#[test]
fn a_record_that_contradicts_its_table_is_another_runs() {
    let count = "count of=1 event=x value=1";
    report(boot(&["counts label=a", count, count]), "").shows(AMBIGUOUS);
}

#[test]
fn a_clock_applies_from_there_on() {
    let timed = |clocks: [u64; 2]| {
        let table = |of: usize| {
            [
                format!("counts label=t{of}"),
                format!("event of={of} name=cycles preset=cycles"),
                format!("count of={of} event=cycles value=6000000"),
                format!("clock hz={}", clocks[of / 4 % 2]),
            ]
        };
        boot(&[table(1), table(5), table(9)].concat())
    };
    let log = timed([2_000_000, 6_000_000]);
    let boot = &boots(&log, "")[0];
    let seconds = [0, 1, 2].map(|at| &boot["counts"][at]["events"][0]["seconds"]);
    assert_eq!(seconds, [3.0, 3.0, 1.0]);
    assert_eq!(
        json!([boot["clock_hz"], boot["counts"][2]["clock_hz"]]),
        json!([null, 6_000_000])
    );
    report(&log, "").shows("counts \"t9\" at 6 MHz count event metric 6,000,000 cycles 1.000 s");
    diff(&timed([2_000_000; 2]), &log, "")
        .shows("\"t9\" ! the clock went from 2,000,000 to 6,000,000 Hz");
}

#[test]
fn a_profile_under_two_clocks_says_so() {
    let snapshot = |of, hz| [vec![format!("clock hz={hz}")], profile(of, 1, &[("a", 1)])].concat();
    let shown = |hz| report(boot(&[snapshot(2, 1), snapshot(9, hz)].concat()), "").ok();
    has(&shown(2), "! the clock has changed");
    assert!(!shown(1).contains('!'));
}

#[test]
fn lost_samples_count_once_over_several_tables() {
    let tables = |losses: [(&str, u64); 3]| {
        let records = [1, 3, 5]
            .into_iter()
            .zip(losses)
            .map(|(of, (source, lost))| {
                [
                    format!("sampling {source}"),
                    format!("samples of={of} before=0 lost={lost} at=80"),
                ]
            });
        boot(&Vec::from_iter(records.flatten()))
    };
    let (timer, event) = ("hz=1", "event=cycles period=9");
    for (losses, lost, possibly) in [
        ([(timer, 6), (timer, 6), (timer, 6)], 6, Some(12)),
        ([(event, 2), (event, 5), (event, 6)], 6, Some(7)),
        ([(event, 6), (event, 0), (event, 6)], 12, None),
        (
            [(event, 6), ("event=cycles period=7", 6), (event, 6)],
            12,
            None,
        ),
    ] {
        let sampling = &boots(&tables(losses), "")[0]["samplings"][0];
        assert_eq!(sampling["lost_on_device"], lost);
        assert_eq!(sampling["possibly_lost"], json!(possibly));
    }
    let log = tables([(timer, 6); 3]);
    report(&log, "").shows("! 6 samples lost on the device ! up to 12 more samples lost if");
    folded(&log).shows("started again];[lost samples] 6");
}

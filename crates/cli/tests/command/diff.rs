//! `diff` passes, fails, or says that it cannot tell.

use super::*;

const GATE: &str = "--fail-above 10";

fn gate(old: &str, new: &str) -> Ran {
    diff(old, new, GATE)
}

fn regions(frames: u64, regions: &[(&str, u64)]) -> String {
    boot(&profile(1, frames, regions))
}

/// Beside a count that never changes, so that something can always be compared.
fn beside_steady(fields: &str) -> String {
    boot(&[
        "counts label=a",
        "count of=1 event=steady value=5",
        &format!("count of=1 event=cycles {fields}"),
    ])
}

#[test]
fn only_a_rise_above_the_limit_fails() {
    for (old, new, status, words) in [
        (
            1000,
            1100,
            0,
            "PASS: 1 figure compared, 0 up by more than 10%",
        ),
        (
            1000,
            1101,
            1,
            "1,000 1,101 +10.10% cycles OVER THE LIMIT FAIL",
        ),
        (1000, 10, 0, "-99.00%"),
        (0, 1, 1, "from 0"),
        (0, 0, 0, "PASS"),
    ] {
        let [old, new] = [old, new].map(|value| cycles(&format!("value={value}")));
        gate(&old, &new).ends(status, words);
    }
    let old = cycles("value=1000");
    diff(&old, &cycles("value=9000"), "").shows("+800.00%");
    diff(&old, &cycles("value=1001"), "--fail-above 0.1%").exits(0);
    diff(&old, &cycles("value=1001"), "--fail-above 0").exits(1);
    for bad in ["-1", "NaN", "inf", "ten"] {
        diff(&old, &old, &format!("--fail-above {bad}")).refused("expected a percentage");
    }
}

#[test]
fn regions_pair_by_path_and_not_by_id() {
    let old = regions(1, &[("a", 100), ("b", 1000), ("gone", 50)]);
    let new = regions(1, &[("b", 1000), ("fresh", 30), ("a", 120)]);
    gate(&old, &new).ends(
        1,
        "100 120 +20.00% +20.00% cycles a OVER THE LIMIT 1,000 1,000 0 0 cycles b",
    );
    gate(&old, &new).ends(1, "50 - cycles gone removed - 30 cycles fresh added");
}

#[test]
fn runs_of_different_lengths_compare_per_frame() {
    let old = regions(3, &[("a", 1000)]);
    gate(&old, &regions(6, &[("a", 2000)])).ends(
        0,
        "per frame old new change self event region 333.33 333.33 0",
    );
    gate(&old, &regions(2, &[("a", 1000)])).ends(1, "+50.00%");
    gate(&old, &regions(0, &[("a", 1000)])).ends(2, "one run has no frames");
}

#[test]
fn a_benchmark_is_judged_by_its_median() {
    let benchmark = |[min, median, max]: [u64; 3]| {
        boot(&[
            "benchmark label=b repeats=3",
            &format!("count of=1 event=cycles stat=min value={min}"),
            &format!("count of=1 event=cycles stat=median value={median}"),
            &format!("count of=1 event=cycles stat=max value={max}"),
        ])
    };
    let old = benchmark([1, 10, 20]);
    gate(&old, &benchmark([9, 10, 900])).ends(0, "1 figure compared");
    gate(&old, &benchmark([1, 12, 20])).ends(1, "+20.00%");
}

#[test]
fn estimates_are_compared_and_say_so() {
    let scaled = cycles("value=1000 marks=scaled coverage=2500");
    gate(&cycles("value=1000"), &scaled).ends(0, "new (scaled, 25% covered)");
    gate(&scaled, &cycles("value=2000")).ends(1, "1 compared from estimates");
}

#[test]
fn figures_that_cannot_be_compared_never_pass_unasked() {
    let [sound, high, wrapped, dead, odd] = [
        "value=100",
        "value=900",
        "value=100 marks=possibly-wrapped",
        "marks=not-counting",
        "value=100 marks=jittery",
    ]
    .map(beside_steady);
    let (short, cut) = (without(&sound, &[4]), without(&sound, &[4, 5]));
    let (stored, damaged) = (V1.to_owned(), V1.replace("803002", "803003"));
    let cases = [
        (&sound, &wrapped, "a counter may have wrapped"),
        (&wrapped, &high, "a counter may have wrapped"),
        (&sound, &dead, "only one run counted it"),
        (&sound, &odd, "it has an unknown mark"),
        (&sound, &short, "absent from a log that is incomplete"),
        (&sound, &cut, "absent from a log that is incomplete"),
        (&stored, &damaged, "its record is lost"),
    ];
    for (old, new, reason) in cases {
        gate(old, new).ends(2, &format!("NOT COMPARABLE: {reason}"));
        gate(old, new).ends(2, "INCONCLUSIVE");
        diff(old, new, &format!("{GATE} --allow-incomparable")).shows("1 not comparable");
        diff(old, new, "").shows("1 not comparable");
    }
    gate(&sound, &beside_steady("value=900 marks=possibly-wrapped")).ends(1, "OVER THE LIMIT");
    let unsupported = beside_steady("marks=unsupported");
    gate(&unsupported, &unsupported).ends(0, "1 without a count");
}

#[test]
fn a_profile_in_doubt_is_not_compared() {
    let old = regions(1, &[("a", 100), ("b", 1)]);
    let dropping = |drop: &str| {
        let mut records = profile(1, 1, &[("a", 100)]);
        records[0] = records[0].replace(&format!("{drop}=0"), &format!("{drop}=4"));
        boot(&records)
    };
    gate(&old, &dropping("table-full")).ends(
        2,
        "b NOT COMPARABLE: absent from a profile that dropped calls",
    );
    gate(&old, &dropping("unread")).ends(2, "a NOT COMPARABLE: calls were unread or misnested");

    let twice = boot(&[profile(1, 1, &[("a", 100)]), profile(7, 2, &[("a", 900)])].concat());
    for lost in [8, 13] {
        gate(&old, &without(&twice, &[lost])).ends(2, "a later snapshot is incomplete");
    }
}

#[test]
fn tables_with_one_label_pair_in_order_unless_one_is_lost() {
    let log = boot(&[
        "counts label=a",
        "count of=1 event=x value=1",
        "counts label=a",
        "count of=3 event=x value=50",
    ]);
    gate(&log, &log).ends(0, "2 figures compared");
    gate(&log, &without(&log, &[2])).ends(2, "a table with the same label may be lost");
}

#[test]
fn comparing_nothing_is_no_pass() {
    let dead = cycles("marks=not-counting");
    gate(&dead, &dead).ends(2, "INCONCLUSIVE: 0 figures compared");
    gate(&cycles("value=1"), &regions(1, &[("a", 1)])).ends(2, "2 added, 1 removed");
    diff(&dead, &dead, &format!("{GATE} --allow-incomparable")).exits(2);
}

#[test]
fn unlike_runs_are_refused() {
    let gekko = boot_of("core=gekko", &["counts label=a"]);
    let ran = diff(V1, &gekko, "");
    assert_eq!(ran.status, 2);
    ran.refused("different cores: the old log is from arm1176, and the new from gekko");
    diff(V1, &without(V1, &[1]), "").refused("the new log has lost its `begin` record");
    diff(&format!("{MODELLED}{V1}"), V1, "").refused("only the old log is modelled");
    diff(V1, "", "").refused("cannot read new: it has no records");
}

#[test]
fn events_and_boots_can_be_chosen() {
    let (old, new) = (beside_steady("value=1"), beside_steady("value=9"));
    diff(&old, &new, &format!("{GATE} --event steady")).shows("1 figure compared");
    diff(&old, &new, "--event steady,cycle").refused("neither log has counts of `cycle`");
    let both = old + &new;
    run("diff - - --old-boot 1", &[("log", both.as_bytes())]).shows("1 9 +800.00%");
    run("diff - -", &[("log", both.as_bytes())]).shows("the same boot of the same log");
}

#[test]
fn json_and_csv_carry_verdicts_and_marks() {
    let (old, new) = (
        cycles("value=200"),
        cycles("value=100 marks=scaled coverage=5000"),
    );
    let json = diff(&old, &new, &format!("{GATE} --format json")).json();
    assert_eq!(json["outcome"], "pass");
    let change = &json["changes"][0];
    assert_eq!(
        (&change["change_percent"], &change["new_marks"]),
        (&json!(-50.0), &json!(["scaled"]))
    );
    let rows = csv_rows(&diff(&old, &new, "--format csv").ok());
    assert_eq!(
        ["change_percent", "new_marks", "verdict"].map(|column| &*rows[0][column]),
        ["-50.0", "scaled", "compared"]
    );
}

#[test]
fn a_closed_pipe_does_not_hide_a_failure() {
    let (old, new) = (cycles("value=1"), cycles("value=9"));
    let files = [("old", old.as_bytes()), ("new", new.as_bytes())];
    into_closed_pipe("diff old new --fail-above 1", &files).exits(1);
}

#[test]
fn a_disturbed_count_never_passes() {
    let (sound, absent) = (
        beside_steady("value=5"),
        boot(&["counts label=a", "count of=1 event=steady value=5"]),
    );
    let disturbed = "other code disturbed the counter";
    for (fields, reason) in [
        ("value=5 marks=disturbed", disturbed),
        ("marks=not-counting,disturbed", disturbed),
        ("marks=asleep", "it has an unknown mark"),
    ] {
        let marked = beside_steady(fields);
        for other in [&sound, &marked, &absent] {
            gate(other, &marked).ends(2, &format!("NOT COMPARABLE: {reason}"));
            gate(&marked, other).ends(2, reason);
        }
    }
}

/// A boot whose count is steady, and whose line 5 is no part of any figure.
fn with_spare_line(origin: &str) -> String {
    let records = [
        "begin core=arm1176",
        "counts label=a",
        "event of=1 name=cycles",
        "count of=1 event=cycles value=5",
        "thread id=0 name=main",
    ];
    let texts = (0..)
        .zip(records)
        .map(|(at, record)| format!("@tm1 {at} {record}{origin}"));
    let texts = Vec::from_iter(texts);
    let checksums = texts
        .iter()
        .map(|text| checksum(format!("{text} ").as_bytes()));
    let end = format!(
        "@tm1 5 end sum={}{origin}",
        checksums.fold(0, u32::wrapping_add)
    );
    chain!(&texts, [&end]).map(|text| sealed(text)).collect()
}

#[test]
fn lost_lines_that_may_hide_a_reset_do_not_pass() {
    let doubt = "1 figure compared, 0 up by more than 10%, lost lines may hide a reset";
    let whole = with_spare_line("");
    for holed in [without(&whole, &[5]), whole.replace("main *", "\n")] {
        gate(&whole, &holed).ends(2, &format!("INCONCLUSIVE: {doubt}"));
        gate(&holed, &whole).ends(2, doubt);
        diff(&whole, &holed, &format!("{GATE} --allow-incomparable")).shows(doubt);
        diff(&whole, &holed, "").exits(0);
        gate(&cycles("value=1"), &holed).ends(1, "FAIL");
    }
}

#[test]
fn a_run_number_or_the_sum_rules_out_a_reset() {
    let numbered = with_spare_line(" cpu=0 run=7");
    gate(&numbered, &without(&numbered, &[5])).shows("PASS");
    let whole = with_spare_line("");
    let damaged = whole.replace("main", "mein");
    gate(&whole, &damaged.repeat(2)).shows("PASS");
}

//! Damage is reported by line, and never misread.

use super::*;

#[test]
fn a_damaged_record_is_reported_and_its_figure_shown_as_lost() {
    let log = V1.replace("803002", "903002");
    let ran = report(&log, "");
    assert_eq!(
        ran.err,
        "warning: log: line 10: skipped a damaged record: its checksum fails\n\
         warning: log: 1 damaged or cut-off record in all\n"
    );
    has(&ran.out, "! 1 record lost or damaged");
    has(
        &ran.out,
        "<lost> instructions 4,110 L1-dcache-load-misses (scaled",
    );

    let json = json_report(&log);
    assert_eq!(json["damaged_records"], 1);
    assert_eq!(
        (&json["problems"][0]["line"], &json["problems"][0]["kind"]),
        (&json!(10), &json!("damaged"))
    );
    let counts = &json["boots"][0]["counts"][0];
    assert_eq!(counts["complete"], false);
    assert_eq!(
        (&counts["events"][1]["value"], &counts["events"][1]["marks"]),
        (&json!(null), &json!(["lost"]))
    );
}

#[test]
fn no_cut_or_changed_byte_yields_a_figure() {
    let log = cycles("value=1234");
    let line = log.lines().nth(3).unwrap();
    let cuts = (0..line.len()).map(|at| line[..at].to_owned());
    let changes = (0..line.len()).map(|at| {
        let mut bytes = line.as_bytes().to_vec();
        bytes[at] ^= 1;
        String::from_utf8(bytes).unwrap()
    });
    let boots: Vec<_> = cuts
        .chain(changes)
        .map(|bad| log.replace(line, &bad))
        .collect();
    let json = report(boots.concat(), "--boot all --format json").json();
    assert_eq!(json["boots"].as_array().unwrap().len(), boots.len());
    for boot in json["boots"].as_array().unwrap() {
        assert_eq!(boot["counts"][0]["events"][0]["marks"], json!(["lost"]));
        assert_eq!(boot["lost_records"], 1);
    }
}

#[test]
fn the_loss_of_any_line_shows() {
    for number in 1..=V1.lines().count() {
        let ran = report(without(V1, &[number]), "");
        if number == V1.lines().count() {
            ran.shows("! no end record");
        } else if number == 1 {
            ran.shows("! the start of the run is missing");
        } else {
            ran.warns(&format!("line {number}: 1 record lost before this one"));
            ran.shows("lost or damaged");
        }
    }
}

#[test]
fn records_of_a_lost_table_join_no_other() {
    let ran = report(without(V1, &[14]), "");
    assert_eq!(ran.err.matches("the lost record 13 opened").count(), 1);
    assert!(!ran.out.contains("2,254"));
    has(&ran.out, "! 5 records lost");
}

#[test]
fn a_lost_region_leaves_a_stand_in_and_names_no_sample_wrongly() {
    let log = without(V1, &[32]);
    report(&log, "").shows("<lost> 4,200,000 68.9% 1,200,000 95,000 (lost region 2)");
    folded(&log).shows(";(region 2) 3");
}

#[test]
fn a_lost_line_of_samples_is_counted_in_samples() {
    report(without(V1, &[20]), "").shows("3 samples, every 10,000 cycles ! 2 samples lost on the device ! 5 samples lost with their records");
}

#[test]
fn a_later_profile_replaces_an_earlier_one_only_if_it_is_whole() {
    let log = boot(
        &[
            profile(1, 1, &[("a", 10), ("b", 5)]),
            profile(9, 2, &[("a", 30), ("b", 9)]),
        ]
        .concat(),
    );
    let table = report(&log, "").ok();
    has(&table, "profile \"p\", 2 frames calls");
    assert_eq!(table.matches("profile").count(), 1);

    // Cut between two regions, only the totals show that one is missing.
    for lost in [&[16, 17, 18][..], &[13], &[10]] {
        report(without(&log, lost), "").shows("profile \"p\", 1 frame ! not the last snapshot");
    }
}

#[test]
fn a_line_that_came_twice_counts_once() {
    let line = V1.lines().nth(19).unwrap();
    let ran = report(V1.replace(line, &format!("{line}\n{line}")), "");
    ran.warns("line 21: skipped a copy");
    ran.prints(report(V1, "").ok());
}

#[test]
fn a_sound_record_that_breaks_the_format_is_skipped_whole() {
    for (fields, fault) in [
        ("value=18446744073709551616", "`value` is no number"),
        ("value=1 value=2", "it has `value` twice"),
        ("value=1 coverage=10001", "`coverage` is over 10000"),
        ("marks=scaled", "it has no `value`, and no mark says why"),
    ] {
        let ran = report(cycles(fields), "");
        ran.warns(&format!("line 4: skipped a malformed record: {fault}"));
        ran.shows("<lost> cycles");
    }
    for (record, fault) in [
        ("counts label=%G0", "`label` has a bad escape"),
        ("samples of=1 before=0 lost=0 at=10,zz", "`at` is no list"),
        ("samples of=2 before=0 lost=0 at=10", "of another type"),
        (
            "region of=2 id=1 parent=1 name=a calls=1",
            "its region is a repeat",
        ),
        (
            "cost of=2 region=0 event=cycles value=1 self=1 worst=1",
            "its count is a repeat",
        ),
    ] {
        let records = [
            vec!["sampling hz=1".into()],
            profile(2, 1, &[]),
            vec![record.into()],
        ]
        .concat();
        let ran = report(boot(&records), "");
        ran.warns(fault);
        ran.shows("sampling 1: 0 samples");
    }
}

#[test]
fn additions_to_the_format_are_ignored_but_an_unknown_mark_shows() {
    let log = boot(&[
        "counts label=a colour=red",
        "weather sky=blue",
        "event of=1 name=x preset=new metric=new per=x",
        "count of=1 event=x value=5 marks=jittery",
        "count of=1 event=y marks=asleep",
    ]);
    let ran = report(log, "");
    assert_eq!(ran.err, "");
    ran.shows("5 x (jittery) <asleep> y");
}

#[test]
fn a_file_that_is_no_use_says_why() {
    report("", "").refused("cannot read log: it has no records");
    report(b"\x1f\x8b\x08", "").refused("compressed, pipe it in: `zcat FILE | tickmark report -`");
    report("  1,204,311  cycles\n", "").refused("it has no records");
    report("@tm1 0 begin *00000000\n", "").refused("it has no records but 1 damaged one");
    report(boot(&["clock hz=1"]), "").refused("no counts, regions or samples");
    report(format!("\n{}", sealed("@tm2 anything")), "")
        .refused("line 2: the log has the newer format version 2");
    run("report gone", &[("log", b"")]).refused("cannot read gone");
}

#[test]
fn a_damaged_version_is_not_taken_for_a_newer_one() {
    let ran = report(V1.replace("@tm1 9 ", "@tm3 9 "), "");
    ran.warns("line 10: skipped a damaged record");
    ran.shows("1,204,311 cycles");
}

#[test]
fn a_flood_of_damage_is_counted_but_not_all_listed() {
    let ran = report(format!("{}{V1}", "@tm1 7 cut\n".repeat(5000)), "");
    ran.warns("and 4,900 more problems warning: log: 5,000 damaged or cut-off records in all");
    assert_eq!(ran.err.lines().count(), 102);
}

#[test]
fn the_largest_numbers_overflow_nothing() {
    let most = u64::MAX;
    let mut records = profile(1, most, &[("a", most)]);
    records.extend([
        "region of=1 id=2 parent=0 name=b calls=1".into(),
        format!("cost of=1 region=2 event=cycles value={most} self={most} worst={most}"),
        "clock hz=1".into(),
        format!("sampling event=cycles period={most}"),
        format!("samples of=10 before={most} lost={most} at={most:x}:{most}"),
    ]);
    let log = boot(&records);
    for format in ["table", "csv", "json", "folded"] {
        let out = report(&log, &format!("--format {format}")).ok();
        has(&out.replace(',', ""), &most.to_string());
    }
    flame(&log, "--regions").refused("over 64 bits");
    let other = boot(&profile(1, most - 1, &[("a", most)]));
    diff(&log, &other, "").shows("1.00 1.00 +0.00%");
}

#[test]
fn an_event_that_loses_all_its_records_leaves_its_table_incomplete() {
    let is_complete = |lost: &[usize], kind: &str| {
        let json = json_report(without(V1, lost));
        json["boots"][0][kind][0]["complete"] == true
    };
    assert!(!is_complete(&[4, 9], "counts"));
    assert!(!is_complete(&[8, 13], "counts"));
    assert!(!is_complete(&[15, 16, 17, 18], "benchmarks"));
    assert!(!is_complete(&[23, 25, 28, 31, 34, 37, 40], "profiles"));
    assert!(!is_complete(&Vec::from_iter(4..=44), "counts"));
    // Losses on either side of a table are not its own.
    assert!(is_complete(&[2, 14], "counts"));
    assert!(is_complete(&[20, 41], "profiles"));
}

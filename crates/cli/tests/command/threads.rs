//! Samples that name their threads.

use super::*;

fn threaded() -> String {
    let mut records = profile(1, 1, &[("update", 1)]);
    records.extend([
        "sampling hz=1".into(),
        "samples of=7 before=0 lost=0 at=10:1,20,20:1,20,30 threads=0,2,2,2,9".into(),
        "thread id=2 name=audio;%1B".into(),
    ]);
    boot(&records)
}

#[test]
fn each_thread_has_its_own_stacks_and_none_has_the_owners_regions() {
    folded(threaded()).prints(
        "(thread 0);update 1\n(thread 9) 1\naudio:\\x1b (thread 2) 2\naudio:\\x1b (thread 2);(region 1) 1\n",
    );
}

#[test]
fn each_format_separates_the_threads() {
    let table = report(threaded(), "").ok();
    has(
        &table,
        "samples share thread 3 60.0% audio;\\x1b (thread 2) 1 20.0% (thread 0)",
    );
    has(
        &table,
        "sampling 1, (thread 0) samples share self region 1 20.0% 0 (all) 1 20.0% 1 update",
    );

    let json = json_report(threaded());
    let sampling = &json["boots"][0]["samplings"][0];
    assert_eq!(
        (&sampling["samples"], &sampling["regions"][0]["samples"]),
        (&json!(5), &json!(1))
    );
    let audio = &sampling["threads"][0];
    assert_eq!(
        (&audio["thread"], &audio["name"]),
        (&json!(2), &json!("audio;\u{1b}"))
    );
    assert_eq!(audio["addresses"][0]["samples"], 3);

    let rows = csv_rows(&report(threaded(), "--format csv").ok());
    let addresses = rows.iter().filter(|row| row["kind"] == "address");
    assert_eq!(
        Vec::from_iter(addresses.map(|row| &row["thread"])),
        ["2", "0", "9"]
    );
}

#[test]
fn a_list_of_threads_must_match_its_samples() {
    let log = boot(&[
        "sampling hz=1",
        "samples of=1 before=0 lost=0 at=10,20 threads=1",
    ]);
    report(log, "").warns("`threads` and `at` differ in length");
}

#[test]
fn a_table_of_frames_has_its_threads_name() {
    let frame = "frame of=2 number=0 before=0 total=5,~8 raw=5 regions=0";
    let log = frames::table(" thread=2", &[frame, "thread id=2 name=audio%1B"]);
    let ran = |line: &str| run(line, &[("log", log.as_bytes())]);
    let name = r#""t" audio\x1b (thread 2)"#;
    ran("frames log").shows(name);
    ran("report log").shows(name);
    ran("frames log -o -").shows(r"audio\x1b (thread 2)");
    ran("frames log --frames 9").refused(name);
    let json = ran("frames log --format json").json();
    for list in ["histories", "slowest"] {
        assert_eq!(json[list][0]["thread_name"], "audio\u{1b}");
    }
}

#[test]
fn a_reused_number_keeps_each_threads_name() {
    let log = boot(&[
        "sampling hz=1",
        "samples of=1 before=0 lost=0 at=10 thread=7",
        "thread id=7 name=loader",
        "samples of=1 before=1 lost=0 at=10 threads=7",
        "thread id=7 name=audio",
        "samples of=1 before=2 lost=0 at=10 threads=7",
        "thread id=7 name=loader",
        "samples of=1 before=3 lost=0 at=10 thread=7",
    ]);
    folded(&log).prints("audio (thread 7);0x10 1\nloader (thread 7);0x10 3\n");
    report(&log, "").shows("3 75.0% loader (thread 7) 1 25.0% audio (thread 7)");
    let threads = &json_report(&log)["boots"][0]["samplings"][0]["threads"];
    let found = [0, 1].map(|at| json!([threads[at]["thread"], threads[at]["name"]]));
    assert_eq!(found, [json!([7, "loader"]), json!([7, "audio"])]);
    let rows = csv_rows(&report(&log, "--format csv").ok());
    let rows = rows.iter().filter(|row| row["kind"] == "thread");
    let found = rows.map(|row| (&*row["thread_name"], &*row["samples"]));
    assert_eq!(Vec::from_iter(found), [("loader", "3"), ("audio", "1")]);
}

#[test]
fn a_reused_number_keeps_each_threads_profile_and_regions() {
    let mut records = vec!["sampling hz=1".to_owned()];
    for (before, (name, region)) in [("loader", "read"), ("audio", "mix")].iter().enumerate() {
        records.push(format!("thread id=7 name={name}"));
        records.push(format!(
            "samples of=1 before={before} lost=0 at=10:1 thread=7"
        ));
        let mut profile = profile(records.len() + 1, 1, &[(region, 5)]);
        profile[0] += " thread=7";
        records.extend(profile);
    }
    let log = boot(&records);
    folded(&log).prints("audio (thread 7);mix 1\nloader (thread 7);read 1\n");
    report(&log, "--format folded --regions")
        .prints("audio (thread 7);mix 5\nloader (thread 7);read 5\n");
}

#[test]
fn a_renamed_thread_keeps_its_regions() {
    let mut records = profile(1, 1, &[("update", 1)]);
    records[0] += " thread=7";
    records.extend(
        [
            "thread id=7 name=new",
            "thread id=7 name=game",
            "sampling hz=1",
            "samples of=9 before=0 lost=0 at=10:1 thread=7",
        ]
        .map(String::from),
    );
    folded(boot(&records)).prints("game (thread 7);update 1\n");
}

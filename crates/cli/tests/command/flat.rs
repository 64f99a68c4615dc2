//! `report --flat` and `--sum-threads`: sums by name, and over threads.

use super::*;

/// A region's parent, name, calls, total and self cost, and any more fields of its cost.
type Region<'a> = (usize, &'a str, u64, u64, u64, &'a str);

/// Adds a profile, whose `head` has its label, any thread and its frames. The root is first.
fn add_profile(records: &mut Vec<String>, head: &str, event: &str, regions: &[Region<'_>]) {
    let of = records.len() + 1;
    records.extend([
        format!("profile {head} table-full=0 too-deep=0 unread=0 misnested=0"),
        format!("event of={of} name={event} preset={event}"),
    ]);
    for (id, (parent, name, calls, total, own, more)) in regions.iter().enumerate() {
        let parent = match id {
            0 => String::new(),
            _ => format!(" parent={parent}"),
        };
        records.extend([
            format!("region of={of} id={id}{parent} name={name} calls={calls}"),
            format!(
                "cost of={of} region={id} event={event} value={total} self={own} worst={own}{more}"
            ),
        ]);
    }
}

/// `walk` recurses through `visit`, and `copy` is on two paths. `more` goes on the inner `copy`.
fn recursive(more: &str) -> String {
    let mut records = vec!["clock hz=1000000".into()];
    let regions = [
        (0, "", 4, 4000, 200, ""),
        (0, "walk", 4, 3000, 400, ""),
        (1, "visit", 8, 2600, 200, ""),
        (2, "walk", 9, 2400, 1000, ""),
        (3, "copy", 40, 1400, 1400, more),
        (0, "copy", 2, 800, 800, ""),
    ];
    add_profile(&mut records, "label=p frames=4", "cycles", &regions);
    boot(&records)
}

fn first_profile(log: &str, options: &str) -> Value {
    report(log, &format!("--format json {options}")).json()["boots"][0]["profiles"][0].take()
}

#[test]
fn names_are_sorted_and_per_frame_and_a_recursion_counts_once() {
    report(recursive(""), "--flat").shows(
        "calls total share self share paths cycles per frame metric \
         1 1,000 100.0% 50 5.0% 1 (all) 1.000 ms \
         10.50 550 55.0% 550 55.0% 2 copy 550.000 us \
         3.25 750 75.0% 350 35.0% 2 walk 750.000 us \
         2 650 65.0% 50 5.0% 1 visit 650.000 us",
    );
    report(recursive(""), "--flat --top 1").shows("copy 550.000 us and 2 more names");
    for (sort, order) in [
        ("total", ["walk", "visit", "copy"]),
        ("calls", ["copy", "walk", "visit"]),
        ("name", ["copy", "visit", "walk"]),
    ] {
        let profile = first_profile(&recursive(""), &format!("--flat --sort {sort}"));
        assert_eq!([1, 2, 3].map(|at| &profile["names"][at]["name"]), order);
    }
}

#[test]
fn json_and_csv_have_the_sums_and_the_means() {
    let walk = &first_profile(&recursive(""), "--flat")["names"][2];
    assert_eq!([&walk["paths"], &walk["calls"]], [2, 13]);
    let figures = &walk["events"][0];
    assert_eq!(
        ["value", "self", "worst"].map(|key| &figures[key]),
        [3000, 1400, 1000]
    );
    assert_eq!(
        [&figures["per_frame"], &walk["calls_per_frame"]],
        [750.0, 3.25]
    );

    let rows = csv_rows(&report(recursive(""), "--flat --format csv").ok());
    let keys = ["kind", "region", "value", "self_per_frame", "paths"];
    assert_eq!(
        keys.map(|key| &rows[2][key]),
        ["name", "walk", "3000", "350.0", "2"]
    );
}

#[test]
fn a_program_without_frames_has_its_sums() {
    let mut records = Vec::new();
    let regions = [(0, "", 0, 9, 2, ""), (0, "a", 3, 7, 7, "")];
    add_profile(&mut records, "label=p frames=0", "cycles", &regions);
    report(boot(&records), "--flat").shows("paths cycles 0 9 100.0% 2 22.2% 1 (all) 3 7");
    let profile = first_profile(&boot(&records), "--flat");
    assert_eq!(profile["names"][1]["events"][0]["per_frame"], Value::Null);
}

#[test]
fn a_name_has_the_marks_of_every_path() {
    let copy = |log: &str| {
        let profile = first_profile(log, "--flat --sort name");
        let keys = ["value", "marks", "self_marks", "coverage"];
        json!(keys.map(|key| &profile["names"][1]["events"][0][key]))
    };
    assert_eq!(
        copy(&recursive(" marks=scaled,novel coverage=5000")),
        json!([2200, ["scaled", "novel"], null, 50.0])
    );
    assert_eq!(
        copy(&recursive(" marks=preempted self-marks=")),
        json!([2200, ["preempted"], [], 100.0])
    );
    // Line 14 is the inner one's cost.
    let lost = without(&recursive(""), &[14]);
    assert_eq!(copy(&lost), json!([800, ["partial"], null, 100.0]));
    report(&lost, "--flat").shows("(partial)");
}

fn threads(audio: &str, event: &str) -> Vec<String> {
    let mut records = vec!["thread id=1 name=audio".into()];
    let main = [(0, "", 4, 100, 10, ""), (0, "job", 4, 90, 90, "")];
    add_profile(&mut records, "label=p thread=0 frames=4", "cycles", &main);
    let other = [
        (0, "", 2, 60, 0, ""),
        (0, "mix", 2, 20, 20, ""),
        (0, "job", 3, 40, 40, " marks=approximate"),
    ];
    add_profile(
        &mut records,
        &format!("label={audio} thread=1 frames=2"),
        event,
        &other,
    );
    records
}

#[test]
fn threads_add_up_by_path_with_their_marks() {
    let log = boot(&threads("p", "cycles"));
    report(&log, "--sum-threads").shows(
        "profile \"p\" (2 threads), 4 frames calls total share self worst cycles notes \
         4 160 100.0% 10 10 (all) 7 130 81.2% 130 90 job (approximate) 2 20 12.5% 20 20 mix",
    );
    let profile = first_profile(&log, "--sum-threads --flat");
    assert_eq!(
        json!([profile["threads"], profile["complete"]]),
        json!([2, true])
    );
    assert_eq!(profile["names"][1]["events"][0]["per_frame"], 32.5);
    let rows = csv_rows(&report(&log, "--sum-threads --format csv").ok());
    let keys = ["threads", "value", "marks"];
    assert_eq!(keys.map(|key| &rows[1][key]), ["2", "130", "approximate"]);
}

#[test]
fn labels_part_the_sums_only_if_a_thread_has_several() {
    let mut records = threads("q", "cycles");
    report(boot(&records), "--sum-threads").shows("profile \"p + q\" (2 threads)");
    add_profile(
        &mut records,
        "label=q thread=0 frames=9",
        "cycles",
        &[(0, "", 9, 5, 5, "")],
    );
    let text = report(boot(&records), "--sum-threads").ok();
    has(&text, "profile \"p\" (1 thread), 4 frames");
    has(&text, "profile \"q\" (2 threads), 9 frames");
}

#[test]
fn a_sum_owns_up_to_what_a_thread_lacks() {
    let text = report(boot(&threads("p", "instructions")), "--sum-threads").ok();
    has(&text, "7 90 90.0% 90 job (partial)");
    has(&text, "2 <not scheduled> mix");

    let log = without(&boot(&threads("p", "cycles")), &[14]);
    report(&log, "--sum-threads").shows("! audio (thread 1): incomplete: records are missing");
    assert_eq!(first_profile(&log, "--sum-threads")["complete"], false);
}

#[test]
fn the_samples_of_all_threads_make_one_list() {
    let mut records = threads("p", "cycles");
    let of = records.len() + 1;
    records.extend([
        "sampling hz=1".into(),
        format!("samples of={of} before=0 lost=0 at=10:1,10:2,20:1 threads=0,1,1"),
    ]);
    report(boot(&records), "--sum-threads")
        .shows("region 3 100.0% 0 (all) 2 66.7% 2 job 1 33.3% 1 mix samples share address");
}

#[test]
fn options_that_would_do_nothing_are_refused() {
    report(recursive(""), "--sort total").refused("--flat");
    for option in ["--flat", "--sum-threads"] {
        report(recursive(""), &format!("{option} --format folded")).refused("make tables");
    }
}

//! Figures that hold another thread's work are marked in every output, and never blamed.

use super::frame_records::{found, history, on};
use super::*;

/// A profile of `update` and `update/physics`, whose costs end in these fields.
fn nested([update, physics]: [u64; 2], outer: &str, inner: &str) -> String {
    let total = update + physics;
    let cost = |id: u64, value: u64, own: u64, marks: &str| {
        let figures = format!("value={value} self={own} worst={value}");
        format!("cost of=1 region={id} event=cycles {figures}{marks}")
    };
    boot(&[
        "profile label=p frames=1 table-full=0 too-deep=0 unread=0 misnested=0",
        "event of=1 name=cycles preset=cycles",
        "region of=1 id=0 name= calls=1",
        &cost(0, total + 10, 0, outer),
        "region of=1 id=1 parent=0 name=update calls=1",
        &cost(1, total, update, outer),
        "region of=1 id=2 parent=1 name=physics calls=1",
        &cost(2, physics, physics, inner),
        "region of=1 id=3 parent=0 name=draw calls=1",
        &cost(3, 10, 10, ""),
    ])
}

/// Another thread ran in `update/physics`.
fn preempted() -> String {
    let outer = " marks=preempted self-marks=";
    nested([110, 880], outer, " marks=preempted")
}

fn slowest(log: &str, options: &str) -> Value {
    found(log, options)["slowest"][0].take()
}

#[test]
fn every_report_tells_the_marks_of_a_total_from_those_of_its_self_cost() {
    for output in every_output(&preempted()) {
        has(&output, "preempted");
    }
    report(preempted(), "")
        .shows("110 990 update total (preempted) 1 880 88.0% 880 880 physics (preempted)");

    let json = json_report(preempted());
    let figures = |region: usize| &json["boots"][0]["profiles"][0]["regions"][region]["events"][0];
    assert_eq!(figures(1)["marks"], json!(["preempted"]));
    assert_eq!(figures(1)["self_marks"], json!([]));
    assert_eq!(figures(2).get("self_marks"), None);

    let rows = csv_rows(&report(preempted(), "--format csv").ok());
    let column = |name: &str| Vec::from_iter(rows.iter().map(|row| row[name].as_str()));
    assert_eq!(column("marks"), ["preempted", "preempted", "preempted", ""]);
    assert_eq!(column("self_marks"), ["", "", "preempted", ""]);
    assert!(!report(V1, "--format csv").ok().contains("self_marks"));
}

#[test]
fn a_self_cost_may_have_marks_that_its_total_lacks() {
    let marked = nested([100, 100], "", " marks=approximate self-marks=novel");
    report(&marked, "").shows("physics total (approximate) self (novel)");
    folded(&marked).shows("[approximate, novel];update;physics 100");
    diff(&marked, &marked, "").shows("100 100 0 cycles update/physics");
}

#[test]
fn a_preempted_figure_is_not_comparable() {
    let sound = nested([100, 100], "", "");
    for (old, new) in [(&sound, &preempted()), (&preempted(), &sound)] {
        diff(old, new, "--fail-above 5").ends(
            2,
            "INCONCLUSIVE: 1 figure compared, 0 up by more than 5%, 3 not comparable",
        );
        diff(old, new, "--fail-above 5 --allow-incomparable").ends(0, "PASS");
    }
    let reason = "NOT COMPARABLE: another thread ran within it";
    diff(&sound, &preempted(), "").shows(&format!(
        "200 990 +10.00% cycles update {reason} new total (preempted) \
         100 880 cycles update/physics {reason} new (preempted)"
    ));
    let json = diff(&sound, &preempted(), "--format json").json();
    let percents = |change: usize| {
        ["change_percent", "self_change_percent"].map(|key| json["changes"][change][key].as_f64())
    };
    assert_eq!([1, 2].map(percents), [[None, Some(10.0)], [None, None]]);
}

#[test]
fn neither_a_preempted_region_nor_the_runner_up_is_blamed() {
    let usual = "200 20 1:1:100,2:1:100";
    let log = history(1, &[usual, "750~256 75 1:1:600~256,2:1:150", usual]);
    on(&log, "frames log").shows("750.000 ms (preempted) +500 cycles (x6.00)");
    on(&log, "frames log -o -").shows("frame 2: (preempted)");
    on(&log, "trace log -o -").shows("750 (preempted)");
    let frame = slowest(&log, "");
    assert_eq!(frame["region"], "(preempted)");
    assert_eq!(frame["path"], Value::Null);
    assert_eq!(frame["events"][0]["marks"], json!(["preempted"]));
}

#[test]
fn a_wait_that_is_always_preempted_hides_no_spike() {
    let usual = "1000~256 100 1:1:100,2:1:900~256";
    let spike = "1300~256 130 1:1:400,2:1:900~256";
    let log = history(1, &[usual, spike, usual]);
    assert_eq!(slowest(&log, "")["region"], "a");
    let longer = "1300~256 130 1:1:100,2:1:1200~256";
    let log = history(1, &[usual, longer, usual]);
    assert_eq!(slowest(&log, "")["region"], "(preempted)");
}

#[test]
fn a_sound_cost_is_held_against_the_sound_ones() {
    let (usual, marked) = ("100 10 1:1:100", "500~256 50 1:1:500~256");
    let frames = [usual, marked, marked, "600 60 1:1:600", marked, usual];
    let grew = &slowest(&history(1, &frames), "")["events"][0];
    assert_eq!([&grew["median"], &grew["growth"]], [100, 500]);
}

#[test]
fn only_a_mark_that_every_frame_has_lets_a_region_be_blamed() {
    let usual = "100~2 10 1:1:100~2";
    let log = |spike: &str| history(1, &[usual, spike, usual]);
    assert_eq!(slowest(&log("600~2 60 1:1:600~2"), "")["region"], "a");
    let disturbed = log("600~130 60 1:1:600~130");
    assert_eq!(slowest(&disturbed, "")["region"], "(disturbed)");
    // The frames that are not chosen still show which marks are usual.
    let frames = [usual, "100~130 10 1:1:100~130", "600~130 60 1:1:600~130"];
    let chosen = slowest(&history(1, &frames), "--frames 2-3");
    assert_eq!(chosen["region"], "(disturbed)");
}

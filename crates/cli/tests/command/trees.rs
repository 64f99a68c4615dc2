//! Which thread and which tree a sample's region id belongs to.

use super::*;

/// A profile that opens at `of` with these fields, and has one region. It takes six records.
fn naming(of: usize, fields: &str, name: &str) -> Vec<String> {
    let mut records = profile(of, 1, &[(name, 1)]);
    records[0] += &format!(" {fields}");
    records
}

/// A boot with these tables, and then a `samples` record with each of these sets of fields.
fn sampled(tables: &[impl ToString], samples: &[&str]) -> String {
    let mut records = Vec::from_iter(tables.iter().map(ToString::to_string));
    records.push("sampling hz=1".into());
    let (of, mut before) = (records.len(), 0);
    for fields in samples {
        records.push(format!("samples of={of} before={before} lost=0 {fields}"));
        let at = fields.split(' ').find(|field| field.starts_with("at="));
        before += at.unwrap().split(',').count();
    }
    boot(&records)
}

#[test]
fn a_sample_is_named_by_its_own_threads_profile() {
    let tables = [naming(1, "thread=0", "draw"), naming(7, "thread=2", "mix")];
    let samples = [
        "at=10:1",
        "thread=2 at=10:1,10:1",
        "thread=3 at=10:1",
        "thread=3 at=10:1,10:1 threads=2,0",
    ];
    let log = sampled(&tables.concat(), &samples);
    folded(&log).prints("(thread 0);draw 2\n(thread 2);mix 3\n(thread 3);(region 1) 1\n");
    let busiest = &json_report(&log)["boots"][0]["samplings"][0]["threads"][0];
    assert_eq!(busiest["thread"], 2);
    assert_eq!(busiest["regions"][1]["path"], json!(["mix"]));
}

#[test]
fn a_table_of_frames_names_what_no_profile_does() {
    let frames = [
        "frames label=f",
        "frame-region of=7 id=1 parent=0 name=other",
        "frame-region of=7 id=2 parent=0 name=update",
        "frame-region of=7 id=4 parent=3 name=adrift",
        "frames label=f thread=2 tree=5",
        "frame-region of=11 id=1 parent=0 name=mix",
    ];
    let tables = [naming(1, "tree=0", "draw"), frames.map(String::from).into()];
    let samples = [
        "at=10:1,10:2,10:3,10:4",
        "thread=2 tree=5 at=10:1",
        "thread=2 at=10:1",
    ];
    folded(sampled(&tables.concat(), &samples)).prints(
        "(thread 0);(region 3) 1\n(thread 0);(region 4) 1\n(thread 0);draw 1\n\
         (thread 0);update 1\n(thread 2);(region 1) 1\n(thread 2);mix 1\n",
    );
}

#[test]
fn a_replaced_profile_still_names_its_trees_samples() {
    let most = format!("tree={}", u64::MAX);
    let tables = [
        naming(1, &most, "menu"),
        naming(7, "tree=0", "level"),
        naming(13, "tree=4", "credits"),
    ];
    let samples = [
        &format!("{most} at=10:1"),
        "at=10:1,10:1",
        "tree=4 at=10:1,10:1,10:1",
    ];
    let log = sampled(&tables.concat(), &samples);
    folded(&log).prints("credits 3\nlevel 2\nmenu 1\n");
    report(&log, "--format folded --regions").prints("credits 1\n");
}

#[test]
fn each_tree_has_its_own_placeholders() {
    let tables = [
        "frames label=a tree=9",
        "frame-region of=1 id=1 parent=0 name=one",
        "frames label=b tree=9",
        "frame-region of=3 id=1 parent=0 name=another",
    ];
    let samples = [
        "at=10:1,10",
        "tree=7 at=10:1,10",
        "tree=8 at=10:1",
        "tree=9 at=10:1",
    ];
    folded(sampled(&tables, &samples)).prints(
        "(ambiguous region 1 of tree 9) 1\n(no region) 2\n(region 1 of tree 7) 1\n\
         (region 1 of tree 8) 1\n(region 1) 1\n",
    );
}

#[test]
fn a_thread_and_a_tree_are_numbers() {
    for key in ["thread", "tree"] {
        let log = sampled(&["clock hz=1"], &[&format!("{key}=x at=10")]);
        report(log, "").warns(&format!("`{key}` is no number"));
    }
}

#[test]
fn a_profile_with_no_thread_shows_the_calls_left_out() {
    let log = boot(&naming(1, "foreign=3", "draw"));
    for output in every_output(&log) {
        has(&output, "3 calls left out: from another thread");
    }
    let profile = &json_report(&log)["boots"][0]["profiles"][0];
    assert_eq!(profile["drops"]["foreign"], 3);
}

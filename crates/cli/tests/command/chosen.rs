//! `report --frames` and `flame --frames`: the sums and the samples of some frames.

use super::frame_records::{history, on};
use super::*;

/// Each step is a frame's number, or `s` and an address for a sample. Frame N has 10^N cycles in
/// `a`, and frame 1 also runs `b`.
fn run_of(steps: &str) -> String {
    let head = [
        "frames label=p",
        "frame-event of=1 index=0 name=cycles preset=cycles",
        "frame-region of=1 id=1 parent=0 name=a",
        "frame-region of=1 id=2 parent=0 name=b",
        "sampling hz=1",
    ];
    let mut records = Vec::from(head.map(String::from));
    let (mut frames, mut samples) = (0, 0);
    for step in steps.split(' ') {
        if let Some(address) = step.strip_prefix('s') {
            // The device loses one sample in each record.
            let lost = samples + 1;
            records.push(format!(
                "samples of=5 before={samples} lost={lost} at={address}:1"
            ));
            samples += 1;
            continue;
        }
        let total = 10_u64.pow(step.parse().unwrap());
        let (regions, more) = if step == "1" { (2, ",2:1:0") } else { (1, "") };
        records.extend([
            format!("frame of=1 number={step} before={frames} total={total} raw={total} regions={regions}"),
            format!("frame-costs of=1 frame={step} at=1:1:{total}{more}"),
        ]);
        frames += 1;
    }
    records.extend(profile(records.len() + 1, frames, &[("a", 7)]));
    boot(&records)
}

fn chosen(log: &str, frames: &str) -> Value {
    report(log, &format!("--format json --frames {frames}")).json()["boots"][0].take()
}

fn addresses(log: &str, frames: &str) -> Vec<u64> {
    let boot = chosen(log, frames);
    let entries = boot["samplings"][0]["addresses"].as_array().unwrap().iter();
    let parse = |entry: &Value| entry["address"].as_str().unwrap()[2..].parse().unwrap();
    entries.map(parse).collect()
}

#[test]
fn the_chosen_frames_take_the_place_of_the_devices_profile() {
    let log = run_of("0 1 2 3 4");
    let profiles = &chosen(&log, "2-3")["profiles"];
    assert_eq!(profiles.as_array().unwrap().len(), 1);
    assert_eq!(
        profiles[0]["summed"]["chosen"],
        json!({"first": 2, "last": 3})
    );
    assert_eq!(profiles[0]["complete"], true);
    // `b` ran in none of them.
    report(&log, "--frames 2-3").shows(
        "summed from 2 frames (frames 2 to 3) calls total share self cycles \
         2 1,100 100.0% 0 (all) 2 1,100 100.0% 1,100 a frames",
    );
    let rows = csv_rows(&report(&log, "--frames 3- --format csv").ok());
    assert_eq!(rows[1]["value"], "11000");
    report(&log, "--frames 4 --format folded --regions").prints("a 10000\n");
}

#[test]
fn samples_go_with_their_frames_in_either_order() {
    for steps in ["0 s10 1 s11 2 s12 s13 3 s14", "s10 0 s11 1 s12 s13 2 s14 3"] {
        let log = run_of(steps);
        assert_eq!(addresses(&log, "0"), [10]);
        assert_eq!(addresses(&log, "1-2"), [11, 12, 13]);
        assert_eq!(addresses(&log, "3-"), [14]);
        assert_eq!(chosen(&log, "2")["samplings"][0]["lost_on_device"], 2);
        assert!(!report(&log, "--frames 2").ok().contains("more finely"));
        flame(&log, "--frames 2").shows("a (2 samples");
    }
}

#[test]
fn frames_that_were_drained_together_share_their_samples_and_say_so() {
    let caveat = "the samples are those of frames 2 to 3";
    for steps in ["0 1 s10 2 3 s11 4 s12", "s10 0 1 s11 2 3 s12 4"] {
        let log = run_of(steps);
        assert_eq!(addresses(&log, "3"), [11]);
        for format in ["table", "csv", "json", "folded"] {
            report(&log, &format!("--frames 3 --format {format}")).shows(caveat);
        }
        assert!(!report(&log, "--frames 2-3").ok().contains(caveat));
    }
}

#[test]
fn frames_after_the_last_samples_have_none() {
    let log = run_of("0 s10 1 2");
    assert_eq!(chosen(&log, "2")["samplings"][0]["samples"], 0);
    report(&log, "--frames 2 --format folded").prints("a 100\n");
}

#[test]
fn only_the_chosen_frames_holes_and_marks_count() {
    let log = run_of("0 1 4 5");
    report(&log, "--frames 3-5").shows("! 1 frame missing");
    assert_eq!(chosen(&log, "3-5")["profiles"][0]["complete"], false);
    assert_eq!(chosen(&log, "4-5")["profiles"][0]["complete"], true);

    let log = history(1, &["10 1 1:1:10", "10~2 1 1:1:10~2"]);
    let marks =
        |frames| chosen(&log, frames)["profiles"][0]["regions"][1]["events"][0]["marks"].take();
    assert_eq!(
        [marks("1"), marks("1-2")],
        [json!([]), json!(["approximate"])]
    );
}

#[test]
fn a_choice_of_nothing_is_refused() {
    on(&run_of("0 1"), "report log --frames 2-").refused("chooses none of the 2 frames in boot 1");
    report(cycles("value=1"), "--frames 1").refused("--frames needs a table of frames");
    report(run_of("0 1"), "--frames 1-0").refused("expected frames such as");
}

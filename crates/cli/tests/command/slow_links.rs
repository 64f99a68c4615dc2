//! Frames that came as sums, in records that are built here from the format's description.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::frame_records::{found, on};
use super::*;

const SUMS: &str = "came only as sums on a slow link: whole ones lean to the slowest";

/// The records that open table 2, and name its events and regions.
pub const NAMES: [&str; 8] = [
    "frames label=game tick-cycles=1",
    "frame-event of=2 index=0 name=cycles preset=cycles",
    "frame-event of=2 index=1 name=loads",
    "frame-event of=2 index=2 name=stores",
    "frame-region of=2 id=1 parent=0 name=update",
    "frame-region of=2 id=2 parent=1 name=physics",
    "frame-region of=2 id=3 parent=2 name=solve",
    "frame-region of=2 id=4 parent=0 name=draw",
];

fn packed(numbers: &[u64]) -> String {
    let low = b"!#$&'()+-./:;<>?[]^_`{|}stuvwxyz";
    let last = Vec::from_iter(chain!('0'..='9', 'A'..='Z', 'a'..='r'));
    let mut text = String::new();
    for &(mut number) in numbers {
        while number >= last.len() as u64 {
            text.push(char::from(low[number as usize % 32]));
            number /= 32;
        }
        text.push(last[number as usize]);
    }
    text
}

/// Each region's calls and cycles. `draw` runs in two frames of three, and frame 25 is slow.
fn work(frame: u64) -> Vec<(u64, u64, u64)> {
    let solve = if frame == 25 { 9000 } else { 400 };
    let mut regions = vec![(0, 1, 10), (1, 1, 100), (2, 2, 200), (3, 5, solve)];
    regions.extend((!frame.is_multiple_of(3)).then_some((4, 1, 30)));
    regions
}

/// A record for each list of frames. Even frames count loads, and odd ones stores.
pub fn records(parts: &[Vec<u64>]) -> Vec<String> {
    let mut before = 0;
    let record = |frames: &Vec<u64>| {
        let mut regions = BTreeMap::<u64, (u64, u64)>::new();
        for (id, calls, cycles) in frames.iter().flat_map(|frame| work(*frame)) {
            let sums = regions.entry(id).or_default();
            *sums = (sums.0 + calls, sums.1 + cycles);
        }
        let (first, count) = (frames[0], frames.len() as u64);
        let cycles: u64 = regions.values().map(|(_, cycles)| cycles).sum();
        let mut numbers = vec![count, frames[frames.len() - 1] - first];
        numbers.extend([first, first.wrapping_sub(before), 3 * 8 + 1]);
        numbers.extend([first * 10_000, cycles, cycles + 1, 0]);
        let mut events = [[cycles / 10 + 1, 0], [0, 2 * 16]];
        events.rotate_left(first as usize % 2);
        numbers.extend(chain!(events.concat(), [regions.len() as u64]));
        for (id, (calls, cycles)) in regions {
            numbers.extend([id, calls, cycles + 1, cycles / 10 + 1]);
        }
        before += count;
        match count {
            1 => format!("frame of=2 p={}", packed(&numbers[2..])),
            _ => format!("frame-sum of=2 p={}", packed(&numbers)),
        }
    };
    parts.iter().map(record).collect()
}

pub fn log_of(records: &[String]) -> String {
    let head = chain!(["clock hz=1000000"], NAMES).map(String::from);
    boot(&Vec::from_iter(chain!(head, records.iter().cloned())))
}

pub fn singly(frames: std::ops::Range<u64>) -> Vec<Vec<u64>> {
    frames.map(|frame| vec![frame]).collect()
}

/// Frames 0 to 39. From 10 to 29 only the slowest is whole, and each group of events has a sum.
pub fn pressed() -> Vec<Vec<u64>> {
    let group = |first| Vec::from_iter((first..30).step_by(2).filter(|frame| *frame != 25));
    let middle = vec![group(10), group(11), vec![25]];
    [singly(0..10), middle, singly(30..40)].concat()
}

fn logs() -> [String; 2] {
    [singly(0..40), pressed()].map(|parts| log_of(&records(&parts)))
}

#[test]
fn totals_are_those_of_whole_frames_in_every_format() {
    let [whole, summed] = logs();
    assert_eq!(report(&summed, "").err, "");
    report(&summed, "")
        .shows("summed from 40 frames calls total share self cycles metric 40 37,780");
    report(&summed, "").shows("(scaled, ");
    for (whole, summed) in every_output(&whole).iter().zip(every_output(&summed)) {
        let summed = summed.replace("\"frames_in_sums\": 19", "\"frames_in_sums\": 0");
        assert_eq!(
            *whole,
            summed.replace("\"frames_in_sums\":19", "\"frames_in_sums\":0")
        );
    }
    diff(&whole, &summed, "--fail-above 0").exits(0);
    diff(&summed, &whole, "--fail-above 0").exits(0);
}

#[test]
fn a_lost_sum_loses_all_its_frames_and_a_second_copy_adds_none() {
    let [_, summed] = logs();
    report(without(&summed, &[21]), "")
        .shows("summed from 30 frames ! 10 frames lost in the log calls");
    let mut twice = records(&pressed());
    twice.insert(11, twice[11].clone());
    report(log_of(&twice), "").prints(report(&summed, "").ok());
}

#[test]
fn frames_and_trace_show_the_whole_ones_and_count_the_rest() {
    let [_, summed] = logs();
    let table = on(&summed, "frames log --top 1").ok();
    has(
        &table,
        &format!("40 frames from 0 to 39 ! 19 frames {SUMS}"),
    );
    has(&table, "update/physics/solve +8,600 cycles");
    assert_eq!(table.matches('!').count(), 1);
    let found = found(&summed, "--top 99");
    assert_eq!(found["slowest"].as_array().unwrap().len(), 21);
    assert_eq!(found["histories"][0]["lost_in_log"], 0);
    assert_eq!(found["histories"][0]["frames_in_sums"], 19);
    on(&summed, "frames log -o -").shows("in each of 21 frames");

    let ran = on(&summed, "trace log -o -");
    ran.warns(&format!("19 frames {SUMS}"));
    let trace = ran.ok();
    has(&trace, "15 frames in sums");
    assert!(!trace.contains("missing") && !trace.contains("frame 10"));
}

#[test]
fn medians_and_means_do_not_lean_to_the_whole_frames() {
    let log = log_of(&records(&pressed()[10..13]));
    on(&log, "frames log").shows("25 9,340 +8,609 9.340 ms update/physics/solve +8,600 cycles");
    let top = on(&log, "top -").ok();
    has(
        &top,
        &format!("! 19 frames {SUMS} frames 10-29, cycles: median 731,"),
    );
    // (19 × 400 + 9,000) / 20
    has(&top, "5 830 830");
    assert!(!top.contains("lost"));
    on(&logs()[1], "top - --window 15").shows("frames 11-39");
}

#[test]
fn chosen_frames_take_a_sum_whole_or_say_that_they_lack_it() {
    let [whole, summed] = logs();
    report(&summed, "--frames 5-29").prints(report(&whole, "--frames 5-29").ok());
    report(&summed, "--frames 5-26").shows(
        "summed from 6 frames (frames 5 to 25) ! 16 frames missing: the link was slow, and sums \
         cannot be parted. They reach over frames 5 to 29",
    );
    let json = report(&summed, "--frames 5-28 --format json").json();
    assert_eq!(json["boots"][0]["profiles"][0]["complete"], false);
    report(&summed, "--frames 12").refused("19 came only as sums, which cannot be parted");
    on(&summed, "frames log --frames 5-12").shows("are left out: they lie in frames 10 to 29");
    on(&summed, "frames log --frames 12").refused("chooses no whole frame");
}

#[test]
fn chosen_samples_are_in_doubt_once_the_link_was_slow() {
    let doubt = "the samples may be of other frames";
    let logs = [
        (singly(0..40), 0, false),
        (singly(0..40), 1, true),
        (pressed(), 0, true),
    ];
    for (parts, behind, is_slow) in logs {
        let mut records = records(&parts);
        records.insert(0, "sampling hz=1".into());
        records.push("samples of=10 before=0 lost=0 at=80".into());
        let none = "overwritten=0 frozen=0 bypassed=0 dropped-calls=0";
        records.push(format!("frame-losses of=2 {none} behind={behind}"));
        let log = log_of(&records);
        for options in ["--frames 39", "--frames 39 --format folded"] {
            assert_eq!(report(&log, options).ok().contains(doubt), is_slow);
        }
        assert!(!report(&log, "").ok().contains(doubt));
    }
}

#[test]
fn a_sum_that_cannot_be_is_malformed_and_a_huge_one_overflows_nothing() {
    let most = u64::MAX;
    let log = |head: [u64; 4]| {
        let numbers = [&head[..], &[8, 6, 0, 0]].concat();
        log_of(&[format!("frame-sum of=2 p={}", packed(&numbers))])
    };
    for head in [[1, 5, 0, 0], [3, 1, 0, 0], [2, 2, most - 1, 0]] {
        report(log(head), "").warns("its frames do not fit its numbers");
    }
    report(log_of(&["frame-sum of=2".into()]), "").warns("it lacks `p`");
    for (line, words) in ["report log", "top -"]
        .iter()
        .zip_eq(["summed from 18,446,", SUMS])
    {
        on(&log([most, most, 0, 0]), line).shows(words);
    }
}

//! Profiles of several threads, and regions that are functions.

use object::Architecture::Arm;
use tickmark::armv7::CortexA7;
use tickmark::profile::{CallSlot, Name, Node, Profiler, history_words};
use tickmark::report::log::Log;
use tickmark::{Event, mock::Cpu};

use super::compiled::{program, report_with};
use super::*;

/// A profile whose regions each hold the next, and the last takes all of `cycles`.
fn nested(of: usize, fields: &str, names: &[String], cycles: u64) -> Vec<String> {
    let drops = "table-full=0 too-deep=0 unread=0 misnested=0";
    let mut records = vec![
        format!("profile label=game frames=1 {drops}{fields}"),
        format!("event of={of} name=cycles preset=cycles"),
    ];
    let parents = names
        .iter()
        .zip(0..)
        .map(|(name, id)| format!("parent={id} {name}"));
    for (id, place) in ["name=".to_owned()].into_iter().chain(parents).enumerate() {
        let own = if id == names.len() { cycles } else { 0 };
        let figures = format!("value={cycles} self={own} worst={cycles}");
        records.push(format!("region of={of} id={id} {place} calls=1"));
        records.push(format!("cost of={of} region={id} event=cycles {figures}"));
    }
    records
}

/// Both profiles have one label, and the threads come in this order.
fn threads(order: [(u32, u64); 2]) -> String {
    let profile = |at, (thread, cycles)| {
        let fields = format!(" thread={thread} foreign=0");
        nested(at, &fields, &["name=work".into()], cycles)
    };
    let name = vec!["thread id=1 name=audio".into()];
    boot(&[profile(1, order[0]), profile(7, order[1]), name].concat())
}

#[test]
fn threads_are_shown_apart() {
    let log = || threads([(0, 70), (1, 500)]);
    folded(log()).prints("(thread 0);work 70\naudio (thread 1);work 500\n");
    report(log(), "").shows("profile \"game\" audio (thread 1)");
    let rows = csv_rows(&report(log(), "--format csv").ok());
    let audio = rows.iter().find(|row| row["self"] == "500").unwrap();
    assert_eq!([&audio["thread"], &audio["thread_name"]], ["1", "audio"]);
}

#[test]
fn a_diff_pairs_threads_by_number() {
    let (old, new) = (threads([(0, 70), (1, 500)]), threads([(1, 1000), (0, 70)]));
    let files = [("old", old.as_bytes()), ("new", new.as_bytes())];
    let rows = csv_rows(&run("diff old new --format csv", &files).ok());
    let work = rows.iter().filter(|row| row["region"] == "work");
    let changes = work.map(|row| [&row["thread"], &row["old"], &row["new"]]);
    assert_eq!(
        Vec::from_iter(changes),
        [["0", "70", "70"], ["1", "500", "1000"]]
    );
}

fn function(address: u64) -> String {
    format!("name={address:#010x} function={address}")
}

fn calls(addresses: [u64; 2], cycles: u64) -> String {
    boot(&nested(1, "", &addresses.map(function), cycles))
}

fn elf(names: [&str; 2]) -> Vec<u8> {
    program(Arm, &names.map(|name| (name, &[0, 0][..], None)))
}

const NAMES: [&str; 2] = ["heavy", "_ZN4game4leafEi"];

#[test]
fn functions_are_named_whatever_their_thumb_bit_and_offset() {
    let moved = calls([0x8100_0101, 0x8100_0200], 9);
    let options = "--format folded --load-offset 0x81000000";
    report_with(&elf(NAMES), &moved, options).shows("heavy;game::leaf(int) 9");
    folded(moved).shows("0x81000101;0x81000200 9");
}

#[test]
fn an_address_that_starts_no_function_is_kept() {
    let ran = report_with(&elf(NAMES), &calls([0x104, 0x9000], 9), "--format folded");
    ran.warns("it lacks 2 profiled functions");
    ran.shows("0x00000104;0x00009000 9");
}

#[test]
fn a_diff_follows_functions_that_have_moved() {
    let (old, new) = (calls([0x100, 0x200], 50), calls([0x200, 0x100], 75));
    let elves = [elf(NAMES), elf([NAMES[1], NAMES[0]])];
    let files = [
        ("old", old.as_bytes()),
        ("new", new.as_bytes()),
        ("a", &elves[0]),
        ("b", &elves[1]),
    ];
    let ran = run("diff old new --old-elf a --new-elf b --format csv", &files);
    let rows = csv_rows(&ran.ok());
    let leaf = rows
        .iter()
        .find(|row| row["region"] == "heavy/game::leaf(int)");
    assert_eq!(
        leaf.map(|row| [&*row["old"], &*row["new"]]),
        Some(["50", "75"])
    );
}

/// The library's own log of three frames in which one function calls another, slow in the last.
fn frames_of_calls([outer, inner]: [usize; 2]) -> String {
    let cpu = Cpu::<CortexA7>::new();
    let (mut nodes, mut slots) = (Node::array::<4>(), [CallSlot::EMPTY; 16]);
    let profiler = Profiler::new(cpu.monitor().unwrap(), &mut nodes, &[Event::CYCLES]).unwrap();
    profiler.trace(&mut slots).unwrap();
    let mut storage = [0; history_words(2, 1, 3)];
    let mut history = profiler.history(&mut storage).unwrap();
    let mut log = Log::begin(String::new()).unwrap();
    let mut table = log.history("game", &history).unwrap();
    for cycles in [1000, 1000, 9000] {
        let [outer, inner] =
            [outer, inner].map(|function| profiler.enter(Name::from_function(function)));
        cpu.emit(Event::CYCLES, cycles);
        profiler.exit(inner);
        profiler.exit(outer);
        history.frame().unwrap();
    }
    log.frames(&mut table, &mut history).unwrap();
    log.end().unwrap()
}

/// Runs a command on such a log, of Thumb functions that were loaded 0x8000 higher than linked.
fn on_frames(command: &str) -> Value {
    let log = frames_of_calls([0x8101, 0x8201]);
    run(command, &[("log", log.as_bytes()), ("elf", &elf(NAMES))]).json()
}

#[test]
fn frames_names_the_function_that_grew() {
    let path = |options: &str| {
        on_frames(&format!("frames log --format json {options}"))["slowest"][0]["path"].clone()
    };
    assert_eq!(
        path("--elf elf --load-offset 0x8000"),
        json!(["heavy", "game::leaf(int)"])
    );
    assert_eq!(path(""), json!(["0x00008101", "0x00008201"]));
}

#[test]
fn a_trace_names_each_call() {
    let calls = |options: &str| {
        let trace = on_frames(&format!("trace log -o - --frames 2-2 {options}"));
        let events = trace["traceEvents"].as_array().unwrap().iter();
        Value::from_iter(
            events
                .filter(|event| event["ph"] == "B")
                .map(|event| event["name"].clone()),
        )
    };
    assert_eq!(
        calls("--elf elf --load-offset 0x8000"),
        json!(["frame 2", "heavy", "game::leaf(int)"])
    );
    assert_eq!(calls(""), json!(["frame 2", "0x00008101", "0x00008201"]));
}

//! Profiles of several threads, and regions that are functions.

use object::Architecture::Arm;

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

//! Runs the command as a user does. This file has the fixtures and checks that the tests share.

mod callers;
mod captures;
mod chosen;
mod compiled;
mod damage;
mod diff;
mod elf;
mod events;
mod files;
mod flat;
mod frame_records;
mod frames;
mod header;
mod identity;
mod loaded;
mod marking;
mod names;
mod packed;
mod preempted;
mod repeats;
mod report;
mod runs;
mod sampled_diff;
mod set_up;
mod slow_links;
mod stacks;
mod stored;
mod sums;
mod symbols;
mod terminals;
mod threads;
mod time;
mod top;
mod trace;
mod trees;
mod undercounts;
mod waits;
mod wide;

use std::fs::{self, File};
use std::process::Command;

use itertools::chain;
use serde_json::{Value, json};
use tempfile::TempDir;
use tickmark::report::log::checksum;

const V1: &str = include_str!("../../../../tests/data/v1.log");
const MODELLED: &str = "modelled: run in Unicorn, counted by tickmark's mock\n";

fn sealed(text: &str) -> String {
    let text = format!("{text} ");
    format!("{text}*{:08x}\n", checksum(text.as_bytes()))
}

/// A whole boot of an ARM1176, whose first record here is number 1.
fn boot(records: &[impl AsRef<str>]) -> String {
    boot_of("core=arm1176 arch=arm", records)
}

fn boot_of(core: &str, records: &[impl AsRef<str>]) -> String {
    let begin = format!("begin {core}");
    let records = chain!([&*begin], records.iter().map(AsRef::as_ref), ["end"]);
    let seal = |(at, record)| sealed(&format!("@tm1 {at} {record}"));
    records.enumerate().map(seal).collect()
}

/// A boot with one count of cycles.
fn cycles(fields: &str) -> String {
    let count = format!("count of=1 event=cycles {fields}");
    boot(&["counts label=a", "event of=1 name=cycles", &count])
}

/// The records of a profile that opens at `of`, whose regions are all outermost.
fn profile(of: usize, frames: u64, regions: &[(&str, u64)]) -> Vec<String> {
    let total: u64 = regions.iter().map(|(_, cycles)| cycles).sum();
    let mut records = vec![
        format!("profile label=p frames={frames} table-full=0 too-deep=0 unread=0 misnested=0"),
        format!("event of={of} name=cycles preset=cycles"),
        format!("region of={of} id=0 name= calls={frames}"),
        format!("cost of={of} region=0 event=cycles value={total} self=0 worst=1"),
    ];
    for (id, (name, value)) in (1..).zip(regions) {
        let name: String = name.bytes().map(|byte| format!("%{byte:02X}")).collect();
        records.extend([
            format!("region of={of} id={id} parent=0 name={name} calls={frames}"),
            format!("cost of={of} region={id} event=cycles value={value} self={value} worst=1"),
        ]);
    }
    records
}

/// The log less the lines with these numbers.
fn without(log: &str, numbers: &[usize]) -> String {
    let lines = (1..).zip(log.split_inclusive('\n'));
    lines
        .filter(|(at, _)| !numbers.contains(at))
        .map(|(_, line)| line)
        .collect()
}

#[derive(Debug, PartialEq)]
struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Ran {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().unwrap(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    fn ok(self) -> String {
        self.exits(0);
        self.out
    }

    #[track_caller]
    fn exits(&self, status: i32) {
        assert_eq!(self.status, status, "{}{}", self.out, self.err);
    }

    /// It succeeds, and its output is exactly this.
    #[track_caller]
    fn prints(self, text: impl AsRef<str>) {
        assert_eq!(self.ok(), text.as_ref());
    }

    /// It succeeds, and its output has these words.
    #[track_caller]
    fn shows(self, words: &str) {
        self.ends(0, words);
    }

    #[track_caller]
    fn ends(self, status: i32, words: &str) {
        has(&self.out, words);
        self.exits(status);
    }

    #[track_caller]
    fn warns(&self, words: &str) {
        has(&self.err, words);
    }

    #[track_caller]
    fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    #[track_caller]
    fn refused(self, words: &str) {
        assert!(self.status != 0 && self.out.is_empty(), "{self:?}");
        has(&self.err, words);
    }
}

/// The command in a directory of these files. The first is its standard input too.
fn command(line: &str, files: &[(&str, &[u8])]) -> (Command, TempDir) {
    let directory = TempDir::new().unwrap();
    for (name, bytes) in files {
        fs::write(directory.path().join(name), bytes).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_tickmark"));
    command
        .args(line.split_whitespace())
        .current_dir(&directory);
    if let Some((first, _)) = files.first() {
        command.stdin(File::open(directory.path().join(first)).unwrap());
    }
    (command, directory)
}

fn run(line: &str, files: &[(&str, &[u8])]) -> Ran {
    let (mut command, _directory) = command(line, files);
    Ran::of(&mut command)
}

/// Runs the command with a reader that has left.
fn into_closed_pipe(line: &str, files: &[(&str, &[u8])]) -> Ran {
    let (mut command, _directory) = command(line, files);
    let (_, writer) = std::io::pipe().unwrap();
    Ran::of(command.stdout(writer))
}

fn report(log: impl AsRef<[u8]>, options: &str) -> Ran {
    run(&format!("report log {options}"), &[("log", log.as_ref())])
}

fn json_report(log: impl AsRef<[u8]>) -> Value {
    report(log, "--format json").json()
}

fn folded(log: impl AsRef<[u8]>) -> Ran {
    report(log, "--format folded")
}

fn flame(log: impl AsRef<[u8]>, options: &str) -> Ran {
    run(
        &format!("flame log -o - {options}"),
        &[("log", log.as_ref())],
    )
}

fn diff(old: &str, new: &str, options: &str) -> Ran {
    let files = [("old", old.as_bytes()), ("new", new.as_bytes())];
    run(&format!("diff old new {options}"), &files)
}

/// Every form of a log's results that can hold a caveat.
fn every_output(log: &str) -> Vec<String> {
    let formats = ["table", "csv", "json", "folded"];
    let reports = formats.map(|format| report(log, &format!("--format {format}")));
    reports
        .into_iter()
        .chain([flame(log, "")])
        .map(Ran::ok)
        .collect()
}

/// Runs of white space count as one space.
#[track_caller]
fn has(text: &str, words: &str) {
    let squeezed = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(squeezed.contains(words), "no `{words}` in\n{text}");
}

fn csv_rows(text: &str) -> Vec<std::collections::HashMap<String, String>> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

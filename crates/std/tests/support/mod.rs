//! A writer that the tests control, and a reader of what it was given.

#![allow(dead_code, reason = "each test program uses a part")]

#[path = "../../../../tests/support/spelled_out.rs"]
mod spelled_out;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use tickmark::report::log::checksum;
use tickmark_std::Options;

/// A program has one capture at a time, so the tests take turns.
pub fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The log of `game`, which is timed by the clock whatever the machine.
pub fn captured(game: impl FnOnce(&tickmark_std::Capture)) -> Log {
    captured_with(Options::new().time_only(), game)
}

pub fn captured_with(options: Options, game: impl FnOnce(&tickmark_std::Capture)) -> Log {
    let (_turn, sink) = (turn(), Sink::default());
    let capture = options.to_writer(sink.clone()).unwrap();
    game(&capture);
    capture.end().unwrap();
    sink.log()
}

/// Calls `step` until it gives true.
#[track_caller]
pub fn until(mut step: impl FnMut() -> bool) {
    let rest = || thread::sleep(Duration::from_millis(1));
    assert!(
        (0..120_000).any(|_| step() || (rest(), false).1),
        "it never came"
    );
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mood {
    #[default]
    Taking,
    Blocking,
    Failing(io::ErrorKind),
}

#[derive(Clone, Default)]
pub struct Sink(Arc<Mutex<(Mood, Vec<u8>)>>);

impl Sink {
    pub fn set(&self, mood: Mood) {
        self.0.lock().unwrap().0 = mood;
    }

    pub fn text(&self) -> String {
        String::from_utf8(self.0.lock().unwrap().1.clone()).unwrap()
    }

    pub fn log(&self) -> Log {
        Log::read(&self.text())
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        until(|| self.0.lock().unwrap().0 != Mood::Blocking);
        match &mut *self.0.lock().unwrap() {
            (Mood::Failing(kind), _) => Err(io::Error::new(*kind, "out of paper")),
            (_, taken) => taken.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Log {
    pub tables: Vec<Table>,
}

#[derive(Debug, Default)]
pub struct Table {
    pub thread: u64,
    pub name: String,
    pub frames: Vec<Frame>,
    pub dropped: u64,
    pub waits: Vec<String>,
    paths: BTreeMap<u64, String>,
}

#[derive(Debug, Default)]
pub struct Frame {
    pub number: u64,
    /// More than 1 for a sum.
    pub count: u64,
    pub nanoseconds: Option<u64>,
    /// By path, such as `update/physics`.
    pub rows: BTreeMap<String, Row>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    pub calls: u64,
    /// The self cost of the first event, and its marks.
    pub own: u64,
    pub marks: u64,
}

impl Log {
    /// Asserts that the log is whole: no line is damaged or missing, no frame is lost, and it ends.
    pub fn read(text: &str) -> Self {
        for (sequence, line) in text.lines().enumerate() {
            let (record, sum) = line.split_once('*').unwrap();
            assert_eq!(
                sum,
                format!("{:08x}", checksum(record.as_bytes())),
                "{line}"
            );
            assert!(line.starts_with(&format!("@tm1 {sequence} ")), "{line}");
        }
        assert!(text.lines().last().unwrap().contains(" end "));

        let (mut names, mut tables) = (BTreeMap::new(), BTreeMap::<u64, (u64, Table)>::new());
        for line in spelled_out::spelled_out(text).lines() {
            let words = Vec::from_iter(line.split(' '));
            let fields = BTreeMap::from_iter(words.iter().filter_map(|word| word.split_once('=')));
            let number = |key| fields.get(key).map(|value| value.parse::<u64>().unwrap());
            let table = number("of").map(|of| tables.get_mut(&of).unwrap());
            match (words[2], table) {
                ("thread", _) => {
                    _ = names.insert(number("id").unwrap(), fields["name"].replace("%20", " "))
                }
                ("frames", None) => {
                    let thread = number("thread").unwrap();
                    let table = Table {
                        thread,
                        name: names[&thread].clone(),
                        paths: [(0, String::new())].into(),
                        ..Table::default()
                    };
                    tables.insert(
                        words[1].parse().unwrap(),
                        (number("tick-hz").unwrap(), table),
                    );
                }
                ("frame-region", Some((_, table))) => {
                    let path = format!(
                        "{}/{}",
                        table.paths[&number("parent").unwrap()],
                        fields["name"]
                    );
                    let path = path.trim_start_matches('/').to_owned();
                    table.waits.extend(number("wait").map(|_| path.clone()));
                    table.paths.insert(number("id").unwrap(), path);
                }
                ("frame-losses", Some((_, table))) => {
                    assert_eq!(
                        ["overwritten", "frozen", "bypassed"].map(number),
                        [Some(0); 3]
                    );
                    table.dropped = number("dropped-calls").unwrap();
                }
                ("frame" | "frame-sum", Some((hz, table))) => {
                    assert!(
                        table.frames.last().map(|last| last.number) < number("number"),
                        "{line}"
                    );
                    let in_nanoseconds =
                        |ticks| (u128::from(ticks) * 1_000_000_000 / u128::from(*hz)) as u64;
                    table.frames.push(Frame {
                        number: number("number").unwrap(),
                        count: number("frames").unwrap_or(1),
                        nanoseconds: number("ticks").map(in_nanoseconds),
                        rows: BTreeMap::new(),
                    });
                }
                ("frame-costs", Some((_, table))) => {
                    for item in fields["at"].split_terminator(',') {
                        let parts = Vec::from_iter(item.split(':'));
                        let amount = parts.get(2).unwrap_or(&"");
                        let (own, marks) = amount.split_once('~').unwrap_or((amount, ""));
                        let [id, calls, own, marks] =
                            [parts[0], parts[1], own, marks].map(|text| text.parse().unwrap_or(0));
                        let rows = &mut table.frames.last_mut().unwrap().rows;
                        rows.insert(table.paths[&id].clone(), Row { calls, own, marks });
                    }
                }
                _ => {}
            }
        }
        let tables = Vec::from_iter(tables.into_values().map(|(_, table)| table));
        Self { tables }
    }

    #[track_caller]
    pub fn thread(&self, name: &str) -> &Table {
        let mut named = self.tables.iter().filter(|table| table.name == name);
        let table = named.next().unwrap();
        assert!(named.next().is_none());
        table
    }

    /// A path's rows in all threads and frames, added up.
    pub fn total(&self, path: &str) -> Row {
        let frames = self.tables.iter().flat_map(|table| &table.frames);
        (frames.filter_map(|frame| frame.rows.get(path))).fold(Row::default(), |sum, row| Row {
            calls: sum.calls + row.calls,
            own: sum.own + row.own,
            marks: sum.marks | row.marks,
        })
    }
}

impl Table {
    /// The number of each frame in which a path was open, and the calls of it that ended there.
    pub fn calls(&self, path: &str) -> Vec<(u64, u64)> {
        Vec::from_iter(
            (self.frames.iter())
                .filter_map(|frame| Some((frame.number, frame.rows.get(path)?.calls))),
        )
    }

    pub fn frame_count(&self) -> u64 {
        self.frames.iter().map(|frame| frame.count).sum()
    }
}

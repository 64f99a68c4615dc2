//! The library's capture on the mock, through a serial line of 115,200 baud.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt;

use tickmark::armv6::{Arm1176, Monitor};
use tickmark::capture::Capture;
use tickmark::{Event, mock::Cpu, region, wait};

use super::frame_records::{found, on};
use super::*;

const HZ: u64 = 700_000_000;
const BYTES_PER_SECOND: u64 = 11_520;
const BUFFER: u64 = 1024;
const SPIKE: u64 = 333;

const SYSTEMS: [&str; 8] = [
    "ai", "audio", "draw", "input", "net", "physics", "script", "ui",
];
const STEPS: [&str; 4] = ["gather", "sort", "solve", "apply"];
const EVENTS: [Event<Arm1176>; 2] = [Event::CYCLES, Event::INSTRUCTIONS];

type Mock = &'static Cpu<'static, Arm1176>;
type Game = Capture<Monitor<Arm1176, Mock>, &'static Wire, 40, 4, 2>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Pace {
    Free,
    /// The capture knows the rate, and the writer takes everything.
    Told,
    /// The writer refuses a line that its buffer has no room for.
    Refused,
    /// Its buffer does not drain until the end.
    Stuck,
}

#[derive(Default)]
struct Wire {
    /// Each with the frame that sent it.
    lines: RefCell<Vec<(u64, String)>>,
    frame: Cell<u64>,
    /// The free bytes of its buffer, unless it takes everything.
    room: Cell<Option<u64>>,
}

impl fmt::Write for &Wire {
    fn write_str(&mut self, line: &str) -> fmt::Result {
        if let Some(room) = self.room.get() {
            self.room
                .set(Some(room.checked_sub(line.len() as u64).ok_or(fmt::Error)?));
        }
        self.lines
            .borrow_mut()
            .push((self.frame.get(), line.into()));
        Ok(())
    }
}

/// Captures frames at 60 Hz, and gives the log's lines.
fn captured(
    pace: Pace,
    events: &[Event<Arm1176>],
    frames: u64,
    mut run_frame: impl FnMut(&Game, Mock, u64),
) -> Vec<(u64, String)> {
    let cpu: Mock = Box::leak(Box::new(Cpu::new()));
    let (game, wire): (&Game, &Wire) = (Box::leak(Box::default()), Box::leak(Box::default()));
    wire.room
        .set(matches!(pace, Pace::Refused | Pace::Stuck).then_some(BUFFER));
    #[allow(unsafe_code)]
    // SAFETY: only this thread uses it, and a test's code can be read.
    unsafe { game.begin(cpu.monitor().unwrap(), events, wire) }.unwrap();
    game.set_clock(HZ).unwrap();
    if pace == Pace::Told {
        game.limit(BYTES_PER_SECOND as u32).unwrap();
    }
    for frame in 0..frames {
        run_frame(game, cpu, frame);
        let drained = |room: u64| BUFFER.min(room + BYTES_PER_SECOND / 60);
        if pace == Pace::Refused {
            wire.room.set(wire.room.get().map(drained));
        }
        wire.frame.set(frame);
        assert!(game.frame().is_ok() || pace == Pace::Stuck);
    }
    wire.frame.set(frames);
    wire.room.set(None);
    game.end().unwrap();
    wire.lines.take()
}

/// The calls and the cycles of each path's own work.
type Spent = BTreeMap<Vec<&'static str>, (u64, u64)>;

/// 40 paths, of which 30 run in each frame, in 190 calls that take about a 60th of a second.
fn played(pace: Pace, frames: u64) -> (Vec<(u64, String)>, Spent) {
    let mut spent = Spent::new();
    let lines = captured(pace, &EVENTS, frames, |game, cpu, frame| {
        let mut work = |path: &[&'static str], cycles: u64| {
            cpu.emit(Event::CYCLES, cycles);
            cpu.emit(Event::INSTRUCTIONS, cycles / 2);
            let (calls, all) = spent.entry(path.into()).or_default();
            (*calls, *all) = (*calls + 1, *all + cycles);
        };
        // The last four take turns in pairs.
        let systems = chain!(&SYSTEMS[..4], &SYSTEMS[4 + frame as usize % 2 * 2..][..2]);
        for (place, &system) in systems.enumerate() {
            let _system = game.region(system);
            work(&[system], 1000);
            for step in STEPS {
                for call in 0..if place < 4 { 8 } else { 7 } {
                    let _step = game.region(step);
                    let is_spike = (frame, system, step, call) == (SPIKE, "draw", "sort", 0);
                    let extra = if is_spike { 3_000_000 } else { 0 };
                    work(&[system, step], 63_000 + 2 * (frame * 37 % 300) + extra);
                }
            }
        }
    });
    (lines, spent)
}

fn text<'l>(lines: impl IntoIterator<Item = &'l (u64, String)>) -> String {
    lines.into_iter().map(|(_, line)| &**line).collect()
}

fn regions(boot: &Value) -> &[Value] {
    &boot["profiles"][0]["regions"].as_array().unwrap()[1..]
}

#[test]
fn a_serial_line_loses_no_total_and_shows_the_spike() {
    let free = text(&played(Pace::Free, 400).0);
    for pace in [Pace::Told, Pace::Refused] {
        let (lines, spent) = played(pace, 400);
        let calls: u64 = spent.values().map(|(calls, _)| calls).sum();
        assert_eq!((spent.len(), calls), (40, 400 * 190));
        let in_time = text(lines.iter().filter(|(frame, _)| *frame < 400));
        assert!(
            in_time.len() as u64 <= 400 * BYTES_PER_SECOND / 60 + BUFFER,
            "{pace:?}"
        );

        let log = text(&lines);
        let ran = report(&log, "");
        assert!(ran.err.is_empty() && !ran.out.contains('!'), "{ran:?}");
        ran.prints(report(&free, "").ok());
        let boot = &json_report(&log)["boots"][0];
        assert_eq!(regions(boot).len(), 40);
        for (path, (calls, cycles)) in &spent {
            let region = regions(boot)
                .iter()
                .find(|region| region["path"] == json!(path));
            let (region, events) = region.map(|region| (region, &region["events"])).unwrap();
            let figures = json!([
                region["calls"],
                events[0]["self"],
                events[1]["self"],
                events[0]["marks"]
            ]);
            assert_eq!(figures, json!([calls, cycles, cycles / 2, []]), "{path:?}");
        }
        diff(&free, &log, "--fail-above 0").exits(0);

        let found = found(&log, "");
        assert!(found["histories"][0]["frames_in_sums"].as_u64() > Some(100));
        assert_eq!(found["slowest"][0]["frame"], SPIKE);
        assert_eq!(found["slowest"][0]["region"], "draw/sort");
        // The viewer sees it while the game still runs.
        let top = on(&in_time, "top -").ok();
        has(&top, "came only as sums");
        let slowest = top.lines().last().unwrap().trim_start();
        assert!(
            slowest.starts_with("333 ") && slowest.contains("draw/sort"),
            "{top}"
        );
        assert!(!top.contains("lost"), "{top}");
    }
}

#[test]
fn a_viewer_that_joins_at_any_line_has_all_names_within_300_frames() {
    for pace in [Pace::Free, Pace::Told, Pace::Refused] {
        let lines = played(pace, 600).0;
        // The worst lines to join after are those with a name: any other leaves longer for the same repeats.
        let is_frame = |line: &str| {
            [" frame ", " frame-sum ", " frame-costs "]
                .iter()
                .any(|kind| line.contains(kind))
        };
        let misses =
            (lines.iter().enumerate()).filter(|(_, (frame, line))| *frame < 300 && !is_frame(line));
        let mut joins = 0;
        for (place, (joined, missed)) in misses {
            let heard = lines[place + 1..]
                .iter()
                .take_while(|(frame, _)| *frame < joined + 300);
            let log = text(heard);
            let json = json_report(&log);
            let boot = &json["boots"][0];
            let head = json!([boot["core"], boot["clock_hz"], regions(boot).len()]);
            assert_eq!(head, json!(["arm1176", HZ, 40]), "{pace:?} after {missed}");
            assert!(
                !boot.to_string().contains("(lost"),
                "{pace:?} after {missed}"
            );
            assert_eq!(json["problems"].as_array().unwrap().len(), 1);
            joins += 1;
            if missed.contains(" frames ") {
                let top = on(&log, "top -").ok();
                has(&top, "\"capture\" on arm1176 at 700 MHz");
                assert!(!top.contains("lost") && !top.contains("waiting"), "{top}");
            }
        }
        assert!(joins > 2 * 40, "the first names, and a round of repeats");
    }
}

/// Frames of one length, of which frame 77 works half as much again and waits the less.
fn retraced(game: &Game, cpu: Mock, frame: u64, events: &[Event<Arm1176>]) {
    let cycles = if frame == 77 { 6_000_000 } else { 4_000_000 };
    for system in &SYSTEMS[..7] {
        let _system = game.region(system);
        for step in STEPS {
            let _step = game.region(step);
            (events.iter()).for_each(|event| cpu.emit(*event, 20_000 + frame % 7));
        }
    }
    {
        region!(game, "update");
        cpu.emit(Event::CYCLES, cycles);
    }
    wait!(game, "vsync");
    cpu.emit(Event::CYCLES, 11_100_000 - cycles);
}

#[test]
fn events_that_take_turns_and_a_wait_come_through_a_slow_link() {
    let events = [
        Event::CYCLES,
        Event::INSTRUCTIONS,
        Event::BRANCHES,
        Event::BRANCH_MISSES,
    ];
    let [free, slow] = [Pace::Free, Pace::Told].map(|pace| {
        text(&captured(pace, &events, 200, |game, cpu, frame| {
            retraced(game, cpu, frame, &events)
        }))
    });
    has(&slow, " frame-sum ");
    report(&slow, "").shows("(scaled, ");
    report(&slow, "").prints(report(&free, "").ok());
    for line in ["frames log --top 1", "top -"] {
        let out = on(&slow, line).ok();
        has(&out, "waits are left out: vsync");
        has(&out, "update +2,000,000 cycles (x1.50)");
        let slowest = out.lines().last().unwrap().trim_start();
        assert!(slowest.starts_with("77 "), "{out}");
    }
}

#[test]
fn a_sum_may_pass_32_bits_and_keeps_the_mark_of_a_disturbed_frame() {
    for is_disturbed in [false, true] {
        let [free, stuck] = [Pace::Free, Pace::Stuck].map(|pace| {
            text(&captured(pace, &EVENTS, 700, |game, cpu, frame| {
                retraced(game, cpu, frame, &EVENTS);
                if is_disturbed && frame == 500 {
                    // Another monitor resets the counters.
                    cpu.monitor().unwrap();
                }
            }))
        });
        assert!(found(&stuck, "")["histories"][0]["frames_in_sums"].as_u64() > Some(690));
        let table = report(&stuck, "").ok();
        assert_eq!(table.contains("(disturbed)"), is_disturbed);
        assert_eq!(table, report(&free, "").ok());
    }
}

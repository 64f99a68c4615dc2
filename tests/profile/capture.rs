//! A capture of a mock game: what its log says, its clocks, and its beginning and end.

#![allow(unsafe_code)]

mod links;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tickmark::armv6::Arm1176;
use tickmark::capture::Capture;
use tickmark::mock::Model;
use tickmark::powerpc::{Broadway, Gekko};
use tickmark::profile::{Clock, Sampler, TimerSampler, history_words};
use tickmark::report::log::Source;
use tickmark::{Core, Error, Event, Feature, Pmu, region, wait};

use super::spelled_out::spelled_out;
use super::{Mock, fields, leak, new_cpu, profiler};

const HZ: u64 = 6_000_000;
const FRAME: u64 = HZ / 60;
const NAMES: [&str; 7] = ["a", "b", "c", "d", "e", "f", "g"];

/// A writer that takes whole lines while it has room for them.
#[derive(Default)]
struct Wire {
    text: RefCell<String>,
    /// `None` for no limit.
    room: Cell<Option<usize>>,
    offers: Cell<usize>,
    panics: Cell<bool>,
}

impl Write for &Wire {
    fn write_str(&mut self, line: &str) -> fmt::Result {
        assert!(!self.panics.take(), "the writer fails");
        self.offers.set(self.offers.get() + 1);
        if let Some(room) = self.room.get() {
            self.room
                .set(Some(room.checked_sub(line.len()).ok_or(fmt::Error)?));
        }
        self.text.borrow_mut().write_str(line)
    }
}

impl Wire {
    fn drain(&self, bytes: usize) {
        self.room
            .set(Some((self.room.get().unwrap_or(0) + bytes).min(1024)));
    }

    fn log(&self) -> String {
        let text = self.text.borrow();
        let sequence = text
            .lines()
            .map(|line| line.split(' ').nth(1).unwrap().parse::<usize>());
        assert!(
            sequence
                .enumerate()
                .all(|(index, number)| number == Ok(index)),
            "{text}"
        );
        spelled_out(&text)
    }
}

struct Game<P: Pmu<Core: Model> + 'static, const GROUPS: usize = 1> {
    cpu: Mock<P::Core>,
    capture: &'static Capture<P, &'static Wire, 42, 2, GROUPS>,
    wire: &'static Wire,
}

impl<P: Pmu<Core: Model>, const GROUPS: usize> Game<P, GROUPS> {
    fn begin(cpu: Mock<P::Core>, pmu: P, events: &[Event<P::Core>]) -> Self {
        let (capture, wire) = (leak(Capture::new()), leak(Wire::default()));
        // SAFETY: only this thread has it.
        unsafe { capture.begin(pmu, events, wire) }.unwrap();
        Self { cpu, capture, wire }
    }

    /// Which parts run differs from frame to frame. Every frame is as long as any other.
    fn play(&self, number: u64, spike: u64) -> Result<(), Error> {
        let mut left = FRAME;
        for (system, name) in (0..5).zip(NAMES) {
            region!(self.capture, name);
            for (part, name) in (0..).zip(NAMES).filter(|(part, _)| (part + number) % 7 > 1) {
                region!(self.capture, name);
                let cycles = 100 + (number * 37 + part * 11) % 90 + spike * u64::from(system == 2);
                self.cpu.emit(Event::CYCLES, cycles);
                self.cpu.emit(Event::INSTRUCTIONS, cycles / 2);
                left -= cycles;
            }
        }
        {
            wait!(self.capture, "vsync");
            self.cpu.emit(Event::CYCLES, left);
        }
        self.capture.frame()
    }

    /// Ends the capture, and checks that its log adds up to the profiler's own totals.
    fn end(&self) -> String {
        let profile = self.capture.profile().unwrap();
        let totals = BTreeMap::from_iter(profile.paths().map(|path| {
            let own = path.cost(Event::CYCLES).own.value().unwrap();
            (u64::from(path.id().number()), [path.calls(), own])
        }));
        drop(profile);
        self.wire.room.set(None);
        self.capture.end().unwrap();

        let (log, mut sums) = (self.wire.log(), BTreeMap::new());
        let rows = fields(&log, "frame-costs", "at").into_iter().flatten();
        for row in rows.flat_map(|rows| rows.split_terminator(',')) {
            let mut numbers = row
                .split(':')
                .map(|count| count.split('~').next().unwrap().parse().unwrap());
            let sum: &mut [u64; 2] = sums.entry(numbers.next().unwrap()).or_default();
            sum.iter_mut()
                .zip(numbers)
                .for_each(|(sum, number)| *sum += number);
        }
        assert_eq!(sums, totals);
        check_order(&log);
        log
    }
}

fn numbers(log: &str, kind: &str, key: &str) -> Vec<u64> {
    let values = fields(log, kind, key).into_iter().flatten();
    values.map(|value| value.parse().unwrap()).collect()
}

/// Frames and sums come by rising number, and each says how many frames came before.
fn check_order(log: &str) {
    let (mut last, mut frames) = (None, 0);
    for line in log.lines() {
        let value = |key| {
            ["frame", "frame-sum"]
                .iter()
                .find_map(|kind| numbers(line, kind, key).pop())
        };
        if let Some(number) = value("number") {
            assert!(last.replace(number) < Some(number), "{line}");
            assert_eq!(value("before"), Some(frames), "{line}");
            frames += value("frames").unwrap_or(1);
            assert!(
                value("span") >= value("frames").map(|frames| frames - 1),
                "{line}"
            );
        }
    }
    assert!(log.lines().last().unwrap().contains(" end "));
}

fn two_events<C: Core>() -> [Event<C>; 2] {
    [Event::CYCLES, Event::INSTRUCTIONS]
}

fn on_a_pi() -> Game<impl Pmu<Core = Arm1176>> {
    let cpu = new_cpu::<Arm1176>();
    Game::begin(cpu, cpu.monitor().unwrap(), &two_events())
}

#[test]
fn calls_after_the_last_frame_make_one_more() {
    for has_more in [false, true] {
        let game = on_a_pi();
        game.play(0, 0).unwrap();
        if has_more {
            region!(game.capture, "save");
        }
        game.capture.end().unwrap();
        assert_eq!(
            numbers(&game.wire.log(), "frame", "number").len(),
            1 + usize::from(has_more)
        );
    }
}

#[test]
fn all_that_a_viewer_needs_comes_within_any_300_frames() {
    static SAMPLER: TimerSampler<64> = Sampler::new();
    // SAFETY: only this test uses it.
    unsafe { SAMPLER.install() };
    let game = on_a_pi();
    game.capture.set_clock(HZ).unwrap();
    game.capture.limit(11_520).unwrap();
    game.capture
        .send_samples(&SAMPLER, Source::Timer { hz: 997 })
        .unwrap();
    let mut ends = Vec::new();
    for number in 0..900 {
        (0..16).for_each(|at| SAMPLER.record(0x8000 + 0x1234 * at, game.capture.current()));
        game.play(number, 0).unwrap();
        ends.push(game.wire.text.borrow().len());
    }
    let text = game.wire.text.borrow().clone();
    for window in ends.windows(301).step_by(7) {
        let heard = &text[window[0]..window[300]];
        for kind in [
            "running",
            "clock",
            "program",
            "sampling of=",
            "samples",
            "frame-sum",
            "behind=1",
        ] {
            assert!(heard.contains(&format!(" {kind}")), "{kind}");
        }
        let (_, after_table) = heard.split_once(" frames of=").unwrap();
        let regions = numbers(after_table, "frame-region", "id");
        assert!((1..=41).all(|id| regions.contains(&id)), "{regions:?}");
        assert!(numbers(after_table, "frame-event", "index").starts_with(&[0, 1]));
    }
    let log = game.end();
    let sent: usize = (fields(&log, "samples", "at").iter().flatten())
        .map(|at| at.split_terminator(',').count())
        .sum();
    let lost = numbers(&log, "samples", "lost").pop().unwrap();
    assert_eq!(sent as u64 + lost, 900 * 16);
    assert!(sent > 5000, "{sent}");
}

#[test]
fn a_console_knows_its_clock_rate() {
    fn rates<P: Pmu<Core: Model> + 'static>(cpu: Mock<P::Core>, pmu: P) -> Vec<u64> {
        let game = Game::<P>::begin(cpu, pmu, &two_events());
        game.play(0, 0).unwrap();
        numbers(&game.end(), "clock", "hz")
    }
    let (gamecube, wii, pi) = (
        new_cpu::<Gekko>(),
        new_cpu::<Broadway>(),
        new_cpu::<Arm1176>(),
    );
    assert_eq!(rates(gamecube, gamecube.monitor().unwrap()), [486_000_000]);
    assert_eq!(rates(wii, wii.monitor().unwrap()), [729_000_000]);
    assert_eq!(rates(pi, pi.monitor().unwrap()), []);
}

#[test]
fn the_clock_rate_is_measured_against_a_frame_clock() {
    thread_local!(static CPU: Cell<Option<Mock<Arm1176>>> = const { Cell::new(None) });
    static READINGS: AtomicU64 = AtomicU64::new(0);
    // Seven readings of 1,000 cycles to a tick, and it soon wraps.
    fn read() -> u64 {
        CPU.get().unwrap().emit(Event::CYCLES, 1000);
        (READINGS.fetch_add(1, Relaxed) / 7 + 0xFFFF_FF00) % (1 << 32)
    }
    let game = on_a_pi();
    CPU.set(Some(game.cpu));
    assert_eq!(
        game.capture.limit(9600),
        Err(Error::Lacks(Feature::TimeBase))
    );
    game.capture.use_clock(Clock::new(read, 100_000)).unwrap();
    game.capture.frame().unwrap();
    assert_eq!(numbers(&game.wire.log(), "clock", "hz"), [700_000_000]);
    assert_eq!(game.capture.limit(9600), Ok(()));
}

#[test]
fn a_writers_panic_marks_the_next_frame() {
    let game = on_a_pi();
    game.wire.panics.set(true);
    catch_unwind(AssertUnwindSafe(|| game.play(0, 0))).unwrap_err();
    for (number, total) in [(1, None), (2, Some(FRAME))] {
        game.play(number, 0).unwrap();
        let check = |frame: tickmark::profile::Frame<_>| {
            assert_eq!(frame.total(Event::CYCLES).exact(), total)
        };
        game.capture.read_last(check).unwrap();
    }
}

#[test]
fn a_capture_refuses_what_it_cannot_do_and_begins_again() {
    let (cpu, wire) = (new_cpu::<Arm1176>(), leak(Wire::default()));
    let capture = leak(Capture::<_, _, 4, 1>::new());
    // SAFETY: only this thread begins it.
    let begin = |events: &[_]| unsafe { capture.begin(cpu.monitor().unwrap(), events, wire) };
    assert_eq!(capture.frame(), Err(Error::NotInstalled));
    assert!(matches!(
        begin(&two_events()),
        Err(Error::StorageTooSmall(_))
    ));
    assert_eq!(wire.offers.get(), 0);
    for _ in 0..2 {
        begin(&[Event::CYCLES]).unwrap();
        assert_eq!(capture.set_clock(0), Err(Error::OutOfRange));
        capture
            .log(|_| {
                assert_eq!(capture.frame(), Err(Error::Busy));
                Ok(())
            })
            .unwrap();
        let elsewhere = std::thread::spawn(|| [capture.frame(), capture.end()]);
        assert_eq!(elsewhere.join().unwrap(), [Err(Error::OtherThread); 2]);
        capture.end().unwrap();
    }
    assert_eq!(wire.text.borrow().matches(" end ").count(), 2);
}

#[test]
fn a_budget_leaves_waits_out() {
    let cpu = new_cpu::<Arm1176>();
    let profiler = profiler(cpu.monitor().unwrap(), 4, &[Event::CYCLES]);
    let mut storage = [0; history_words(4, 1, 4)];
    let mut history = profiler.history(&mut storage).unwrap();
    history.freeze_over(Event::CYCLES, 500, 0).unwrap();
    for (work, is_over) in [(500, false), (501, true)] {
        cpu.emit(Event::CYCLES, work);
        {
            wait!(profiler, "vsync");
            wait!(profiler, "sleep");
            cpu.emit(Event::CYCLES, 9000);
        }
        history.frame().unwrap();
        assert_eq!(history.last().unwrap().is_over_budget(), is_over);
    }
}

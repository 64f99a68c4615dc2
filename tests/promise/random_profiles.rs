//! Regions, function hooks, histories, traces, fresh starts and unknown threads, mixed at random.

use std::cell::RefCell;

use proptest::prelude::*;
use tickmark::profile::{CallSlot, History, Name, Ticket, history_words};
use tickmark::report::log::Log;
use tickmark::{Error, Event};

use crate::host::{Host, Kind, PATHS, Way};
use crate::judge::{Judge, Score, field};
use crate::oracle::Oracle;
use crate::rig::{self, Rig, Touch};
use crate::support::{Driven, runner};
use crate::truth::Truth;

/// More than any probe costs, and more than a frame's end or a pause leaves in the counts.
const MOST_OVERHEAD: u64 = 500;

#[derive(Clone, Copy, Debug)]
struct Start {
    trace_slots: Option<usize>,
    /// Whether the hooks are measured before tracing begins.
    has_hooks_first: bool,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Work([u64; 2]),
    Touch(Touch),
    Enter(Way),
    Exit,
    /// Ends a call that was open as the profiler started again.
    ExitStale,
    /// A thread that has no profiler works in a region of its own.
    Stranger,
    Frame,
    Bypass,
    Profile,
    Reset,
    /// With a budget of cycles, and the frames to keep after one that goes over.
    History(Option<(u64, u32)>),
    Pop,
    Drain,
    Reinstall(Start),
}

fn start() -> impl Strategy<Value = Start> {
    (prop::option::of(2..24usize), any::<bool>()).prop_map(|(trace_slots, has_hooks_first)| Start {
        trace_slots,
        has_hooks_first,
    })
}

fn history() -> impl Strategy<Value = Step> {
    prop::option::of((0..3_000_000u64, 0..3u32)).prop_map(Step::History)
}

fn step() -> impl Strategy<Value = Step> {
    let cycles = prop_oneof![60 => 0..1_000_000u64, 3 => 0..1u64 << 31, 1 => 0..3u64 << 32];
    let touches = [Touch::Stop, Touch::Reselect, Touch::PowerDown, Touch::Zero];
    prop_oneof![
        30 => (cycles, 0..=16u64).prop_map(|(cycles, eighths)| Step::Work([cycles, cycles * eighths / 8])),
        1 => prop::sample::select(touches.to_vec()).prop_map(Step::Touch),
        20 => prop::sample::select(Way::ALL.to_vec()).prop_map(Step::Enter),
        24 => Just(Step::Exit),
        4 => Just(Step::ExitStale),
        3 => Just(Step::Stranger),
        20 => Just(Step::Frame),
        2 => Just(Step::Bypass),
        4 => Just(Step::Profile),
        1 => Just(Step::Reset),
        2 => history(),
        3 => Just(Step::Pop),
        2 => Just(Step::Drain),
        1 => start().prop_map(Step::Reinstall),
    ]
}

/// A history, and what has become of its frames.
struct Kept<C: Driven> {
    history: History<'static, 'static, C::Pmu>,
    budget: Option<u64>,
    first: usize,
    bypassed: u64,
    taken: Vec<u64>,
}

struct Episode<'s, C: Driven> {
    rig: Rig<C::Pmu>,
    host: Host<C>,
    judge: Judge<'s, C>,
    truth: Truth,
    has_slow_registers: bool,
    is_traced: bool,
    kept: Option<Kept<C>>,
    open: Vec<(Way, Ticket)>,
    stale: Vec<Ticket>,
    foreign: u64,
}

impl<C: Driven> Episode<'_, C> {
    fn install(&mut self, start: Start) {
        self.foreign *= u64::from(self.host.install());
        let (host, profiler) = (&self.host, self.host.profiler());
        if start.has_hooks_first {
            host.calibrate_hooks();
        }
        if let Some(count) = start.trace_slots {
            let slots = Vec::from_iter((0..count).map(|_| CallSlot::EMPTY));
            profiler.trace(slots.leak()).unwrap();
        }
        if !start.has_hooks_first {
            host.calibrate_hooks();
        }
        if let Some(Kept { mut history, .. }) = self.kept.take() {
            assert_eq!(history.frame(), Err(Error::OutOfOrder));
            assert!(history.last().is_none() && history.pop().is_none());
        }
        self.stale.extend(self.open.drain(..).map(|call| call.1));
        (self.truth, self.is_traced) = (Truth::new(), start.trace_slots.is_some());
        self.count_on();
    }

    fn has_cost(&self, way: Way) -> bool {
        self.has_slow_registers || self.host.has_cost(way)
    }

    /// A call's probes are taken out as it ends, and part of a look's own cost stays in the counts.
    fn loosen(&mut self) {
        let costly = self
            .open
            .iter()
            .filter(|call| self.has_cost(call.0))
            .count();
        self.truth
            .loosen((costly as u64 + u64::from(self.has_slow_registers)) * MOST_OVERHEAD);
    }

    fn look(&mut self) {
        self.judge.oracle.look();
        self.loosen();
    }

    fn count_on(&mut self) {
        self.judge.oracle.begin();
        self.loosen();
    }

    fn play(&mut self, step: Step) {
        let profiler = self.host.profiler();
        match step {
            Step::Work(amounts) => {
                self.judge.oracle.work(amounts);
                self.judge.worked += amounts[0] + amounts[1];
                self.truth.work(amounts);
            }
            Step::Touch(touch) => {
                self.judge.oracle.note(touch);
                (self.rig.touch)(touch);
            }
            Step::Enter(way) if self.truth.number_of(way.name()) <= PATHS => {
                self.open.push((way, self.host.enter(way)));
                self.truth.enter(way.name());
                if self.has_cost(way) {
                    self.truth.note_overhead();
                }
            }
            Step::Enter(_) => {}
            Step::Exit => {
                if let Some((way, ticket)) = self.open.pop() {
                    self.host.exit(way, ticket);
                    self.truth.exit();
                }
            }
            Step::ExitStale => {
                if let Some(ticket) = self.stale.pop() {
                    profiler.exit(ticket);
                    self.truth
                        .loosen(u64::from(self.has_cost(Way::Direct)) * MOST_OVERHEAD);
                }
            }
            Step::Stranger => {
                self.host
                    .as_stranger(|| self.judge.oracle.work([50_000; 2]));
                self.truth.preempt();
                self.foreign += 1;
            }
            Step::Frame | Step::Bypass => self.end_frame(matches!(step, Step::Bypass)),
            Step::Profile => self.read_profile(),
            Step::Reset => {
                profiler.reset().unwrap();
                self.truth.reset();
                self.count_on();
            }
            Step::History(budget) => self.begin_history(budget),
            Step::Pop => {
                if let Some(kept) = &mut self.kept {
                    if let Some(frame) = kept.history.pop() {
                        kept.taken.push(frame.number());
                        self.judge.frame(frame, &self.truth);
                    }
                }
            }
            Step::Drain => self.drain(),
            Step::Reinstall(start) => self.install(start),
        }
        if let Some(kept) = &self.kept {
            let missed = kept.history.missed();
            let present = (kept.taken.len() + kept.history.waiting()) as u64;
            let all = present + missed.overwritten + missed.frozen + missed.bypassed;
            let ended = (self.truth.frames.len() - kept.first) as u64;
            assert_eq!((all, missed.bypassed), (ended, kept.bypassed));
            assert!(kept.taken.is_sorted_by(|earlier, later| earlier < later));
        }
    }

    fn begin_history(&mut self, budget: Option<(u64, u32)>) {
        self.look();
        let storage = vec![u64::MAX; history_words(PATHS, 2, 1)].leak();
        let mut history = self.host.profiler().history(storage).unwrap();
        if let Some((most, after)) = budget {
            history.freeze_over(Event::CYCLES, most, after).unwrap();
        }
        self.kept = Some(Kept {
            history,
            budget: budget.map(|(most, _)| most),
            first: self.truth.frames.len(),
            bypassed: 0,
            taken: Vec::new(),
        });
        self.truth.restart_frame();
        self.count_on();
    }

    fn end_frame(&mut self, is_bypassed: bool) {
        self.look();
        self.truth.end_frame();
        match &mut self.kept {
            Some(kept) if !is_bypassed => {
                kept.history.frame().unwrap();
                let last = kept.history.last().unwrap();
                assert_eq!(last.number() + 1, self.truth.frames.len() as u64);
                let cycles = last.total(Event::CYCLES).value();
                let is_over = kept.budget.is_some_and(|most| cycles > Some(most));
                assert_eq!(last.is_over_budget(), is_over);
                self.judge.frame(last, &self.truth);
            }
            kept => {
                self.host.profiler().frame().unwrap();
                kept.iter_mut().for_each(|kept| kept.bypassed += 1);
            }
        }
        self.count_on();
    }

    fn read_profile(&mut self) {
        self.look();
        let profile = self.host.profiler().profile().unwrap();
        // No figure may have this.
        rig::work(self.rig.cpu, [77_777; 2]);
        let drops = profile.drops();
        assert_eq!(
            (drops.dropped(), drops.misnested, drops.foreign),
            (0, 0, self.foreign)
        );
        assert_eq!(profile.paths().count(), self.truth.paths.len());
        for path in profile.paths() {
            let number = path.id().number() as usize;
            let parent = path.parent().map_or(0, |parent| parent.id().number());
            let place: (usize, Name) = (parent as usize, path.name());
            assert_eq!(place, self.truth.paths[number]);
            let counts = |event| [path.cost(event).total, path.cost(event).own];
            self.judge
                .row(&self.truth.totals[number], (path.calls(), false), counts);
        }
        drop(profile);
        self.count_on();
    }

    fn drain(&mut self) {
        let Some(mut kept) = self.kept.take() else {
            return;
        };
        // Each of the two calls pauses the profiler.
        self.look();
        let mut log = Log::begin(String::new()).unwrap();
        let mut table = log.history("", &kept.history).unwrap();
        log.frames(&mut table, &mut kept.history).unwrap();
        self.count_on();
        let text = crate::support::spelled_out::spelled_out(&log.end().unwrap());
        let is_frame = |line: &&str| line.contains(" frame of=");
        let lines = Vec::from_iter(text.lines().skip_while(|line| !is_frame(line)));
        for records in lines.chunk_by(|_, next| !is_frame(next)) {
            let number: u64 = field(records[0], "number=").parse().unwrap();
            kept.taken.push(number);
            if self.is_traced {
                self.judge
                    .trace(records, &self.truth.frames[number as usize]);
            }
        }
        let (missed, score) = (kept.history.missed(), &mut *self.judge.score);
        score.frozen += missed.frozen;
        score.overwritten += missed.overwritten;
        score.bypassed += missed.bypassed;
        self.kept = Some(kept);
    }
}

on_each_family!(each_figure_of_a_profiler_is_the_truth_or_is_marked);
fn each_figure_of_a_profiler_is_the_truth_or_is_marked<C: Driven>() {
    let kinds = prop::sample::select(Kind::ALL.to_vec());
    let steps = prop::collection::vec(step(), 1..80);
    let episodes = (kinds, prop::bool::weighted(0.3), start(), history(), steps);
    let score = RefCell::new(Score::default());
    let outcome = runner(CASES).run(
        &episodes,
        |(kind, has_slow_registers, start, history, steps)| {
            let (rig, score) = (rig::bare::<C>(), &mut *score.borrow_mut());
            if has_slow_registers {
                rig.cpu.set_access_cost(3, 1);
            }
            let oracle = Oracle::new(&rig.pmu, rig.cpu);
            let mut episode = Episode {
                host: Host::<C>::new(kind, rig.cpu),
                judge: Judge {
                    oracle,
                    worked: 0,
                    score,
                },
                rig,
                truth: Truth::new(),
                has_slow_registers,
                is_traced: false,
                kept: None,
                open: Vec::new(),
                stale: Vec::new(),
                foreign: 0,
            };
            let opening = [Step::Reinstall(start), history];
            let ending = [Step::Frame, Step::Pop, Step::Drain, Step::Profile];
            let all = opening.into_iter().chain(steps).chain([Step::Exit; PATHS]);
            all.chain(ending).for_each(|step| episode.play(step));
            assert_eq!(episode.rig.cpu.trap(), None);
            Ok(())
        },
    );
    outcome.unwrap();
    let score = score.into_inner();
    let rare = [
        score.preempted,
        score.otherwise_marked,
        score.within_slack,
        score.traced,
    ];
    let missed = [score.frozen, score.overwritten, score.bypassed];
    let is_thorough = score.exact > score.exempt / 2 && rare.iter().all(|count| *count > 100);
    assert!(is_thorough && !missed.contains(&0), "{score:?}");
}

const CASES: u32 = 150;

//! Methods, other code, handlers and failing system calls, mixed at random.

use std::cell::RefCell;
use std::collections::BTreeMap;

use proptest::prelude::*;
use tickmark::measure::{Context, Passes, Rotation, Totals};
use tickmark::mock::Model;
use tickmark::profile::{Node, Profiler};
use tickmark::{Count, Error, Interrupts, Pmu, Tally};

use crate::oracle::Oracle;
use crate::rig::{Rig, Touch, plan};
use crate::support::runner;

#[derive(Clone, Copy, Debug)]
enum Step {
    Work([u64; 2]),
    Touch(Touch),
    Fail(usize, usize),
    /// A poll, or the end of a frame.
    Look,
    /// A task switch, or a look at the profile.
    Pause,
    Enter(&'static str),
    Exit,
}

#[derive(Clone, Copy, Debug)]
enum Method {
    Measure,
    OpenCoded,
    Passes,
    Totals,
    Rotation,
    Regions,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let cycles = prop_oneof![12 => 0..100_000u64, 4 => 0..1u64 << 30, 1 => 0..3u64 << 32];
    let touch = prop_oneof![
        prop::sample::select(
            &[
                Touch::Stop,
                Touch::Reselect,
                Touch::PowerDown,
                Touch::Sample
            ][..]
        ),
        Just(Touch::Zero),
        (0..2usize, any::<u32>()).prop_map(|(at, value)| Touch::Write(at, value)),
    ];
    let step = prop_oneof![
        10 => (cycles, 0..=16u64).prop_map(|(cycles, eighths)| Step::Work([cycles, cycles * eighths / 8])),
        1 => touch.prop_map(Step::Touch),
        1 => (0..12usize, 1..4usize).prop_map(|(after, count)| Step::Fail(after, count)),
        5 => Just(Step::Look),
        1 => Just(Step::Pause),
        3 => prop::sample::select(&["a", "b"][..]).prop_map(Step::Enter),
        3 => Just(Step::Exit),
    ];
    prop::collection::vec(step, 1..24)
}

/// One use of one method.
struct Episode<'r, P: Pmu> {
    rig: &'r mut Rig<P>,
    oracle: Oracle<P::Core>,
    /// Each count that the method gave, with the truth.
    results: Vec<(Count, u64)>,
    errors: Vec<Error>,
}

/// Carries out the steps that are the same under every method, and returns the events emitted.
macro_rules! act {
    ($episode:expr, $step:expr) => {
        match $step {
            Step::Work(amounts) => {
                $episode.oracle.work(amounts);
                amounts
            }
            Step::Touch(touch) => {
                $episode.oracle.note(touch);
                ($episode.rig.touch)(touch);
                [0; 2]
            }
            Step::Fail(after, count) => {
                $episode.oracle.was_touched = true;
                ($episode.rig.fail)(after, count);
                [0; 2]
            }
            _ => [0; 2],
        }
    };
}

fn add(sums: &mut [u64; 2], more: [u64; 2]) {
    *sums = [sums[0] + more[0], sums[1] + more[1]];
}

/// Takes the monitor's pending interrupt, if it has a handler.
type Service<P> = fn(&mut P, &mut Totals<<P as Pmu>::Core, 2>) -> Result<bool, Error>;

impl<P: Pmu<Core: Model>> Episode<'_, P> {
    fn keep(&mut self, tally: Tally<P::Core, 2>, truth: [u64; 2]) {
        self.results
            .extend(tally.iter().map(|row| row.1).zip(truth));
    }

    fn window(&mut self, method: Method, steps: &[Step]) -> Result<(), Error> {
        let (plan, mut truth) = (plan(), [0; 2]);
        let mut body = || {
            self.oracle.begin();
            steps
                .iter()
                .for_each(|step| add(&mut truth, act!(self, *step)));
            self.oracle.close(matches!(method, Method::OpenCoded));
        };
        let pmu = &mut self.rig.pmu;
        let tally = match method {
            Method::Measure => pmu.measure(&plan, body)?.1.tally(),
            Method::Passes => Passes::new(plan.events())?.run(pmu, body)?,
            _ => {
                let running = pmu.start(&plan)?;
                body();
                running.stop().counts()?.tally()
            }
        };
        self.keep(tally, truth);
        Ok(())
    }

    /// Notes an error, and tells whether the call went through.
    fn looked(&mut self, outcome: Result<(), Error>) -> bool {
        match outcome {
            Ok(()) => self.oracle.begin(),
            Err(error) => self.errors.push(error),
        }
        outcome.is_ok()
    }

    fn totals(
        &mut self,
        steps: &[Step],
        enable: Service<P>,
        service: Option<Service<P>>,
    ) -> Result<(), Error> {
        let (mut totals, mut truth) = (Totals::new(&plan()), [0; 2]);
        totals.start(&mut self.rig.pmu)?;
        self.oracle.is_interrupting = enable(&mut self.rig.pmu, &mut totals)?;
        self.oracle.has_handler = service.is_some();
        self.oracle.begin();
        for step in steps.iter().chain(&[Step::Look; 8]) {
            add(&mut truth, act!(self, *step));
            let service = service.filter(|_| self.rig.cpu.interrupt_pending());
            if !matches!(step, Step::Look | Step::Pause) && service.is_none() {
                continue;
            }
            self.oracle.look();
            let pmu = &mut self.rig.pmu;
            let outcome = match (step, service) {
                (_, Some(service)) => service(pmu, &mut totals).and_then(|_| totals.poll(pmu)),
                (Step::Pause, _) => Context::save(pmu, &totals).and_then(|task| {
                    pmu.measure(&plan(), || crate::rig::work(self.rig.cpu, [999, 999]))?;
                    task.restore(pmu).map(|restored| totals = restored)
                }),
                _ => totals.poll(pmu),
            };
            if self.looked(outcome) || !totals.is_running() {
                self.keep(totals.tally(), truth);
            } else if let Step::Pause = step {
                // The totals are out of date until a switch has gone through.
                return Ok(());
            }
        }
        totals.stop(&mut self.rig.pmu).ok();
        Ok(())
    }

    fn rotation(&mut self, steps: &[Step]) -> Result<(), Error> {
        let mut rotation = Rotation::by_clock(&self.rig.pmu, plan().events(), || 0)?;
        let mut truth = [0; 2];
        rotation.next_frame(&mut self.rig.pmu)?;
        self.oracle.begin();
        for step in steps.iter().chain(&[Step::Look]) {
            add(&mut truth, act!(self, *step));
            if let Step::Look = step {
                self.oracle.look();
                rotation.next_frame(&mut self.rig.pmu)?;
                self.oracle.begin();
                self.keep(rotation.tally(), truth);
            }
        }
        Ok(())
    }

    fn regions(&mut self, steps: &[Step]) -> Result<(), Error> {
        let (mut nodes, plan) = ([Node::EMPTY; 32], plan());
        let profiler: Profiler<_> = Profiler::new(&mut self.rig.pmu, &mut nodes, plan.events())?;
        // Each path's ended calls and its events.
        let mut truth = BTreeMap::<Vec<&str>, (u64, [u64; 2])>::new();
        let (mut names, mut tickets) = (Vec::new(), Vec::new());
        self.oracle.begin();
        for step in steps
            .iter()
            .chain(&[Step::Exit; 24])
            .chain(&[Step::Pause; 4])
        {
            let amounts = act!(self, *step);
            for depth in 0..=names.len() {
                add(
                    &mut truth.entry(names[..depth].to_vec()).or_default().1,
                    amounts,
                );
            }
            match step {
                Step::Enter(name) => {
                    names.push(*name);
                    tickets.push(profiler.enter((*name).into()));
                }
                Step::Exit if !names.is_empty() => {
                    profiler.exit(tickets.pop().unwrap());
                    truth.get_mut(&names).unwrap().0 += 1;
                    names.pop();
                }
                Step::Look | Step::Pause => {
                    self.oracle.look();
                    let outcome = match step {
                        Step::Look => profiler.frame(),
                        _ => profiler.profile().map(|profile| {
                            // A dropped call takes those within it along, and the profile says so.
                            let is_whole = profile.drops().unread == 0;
                            for (names, (calls, amounts)) in &truth {
                                let path = profile.find(names);
                                if !(is_whole || names.is_empty()) {
                                    continue;
                                }
                                let path = path.unwrap();
                                assert!(names.is_empty() || path.calls() == *calls);
                                let totals =
                                    plan.events().iter().map(|event| path.cost(*event).total);
                                self.results.extend(totals.zip(*amounts));
                            }
                        }),
                    };
                    match outcome {
                        Ok(()) => self.oracle.begin(),
                        Err(error) => self.errors.push(error),
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// How many episodes ended in each way. A test in which all were exempt would prove nothing.
#[derive(Debug, Default)]
struct Score {
    exact: u32,
    told: u32,
    exempt: u32,
}

impl Score {
    fn play<P: Pmu<Core: Model>>(
        &mut self,
        rig: &mut Rig<P>,
        run: impl FnOnce(&mut Episode<P>) -> Result<(), Error>,
    ) {
        let mut episode = Episode {
            oracle: Oracle::new(&rig.pmu, rig.cpu),
            rig,
            results: Vec::new(),
            errors: Vec::new(),
        };
        let outcome = run(&mut episode);
        let Episode {
            oracle,
            results,
            mut errors,
            ..
        } = episode;
        errors.extend(outcome.err());
        (rig.fail)(0, 0);
        (rig.stop_sampling)();
        if oracle.blind.is_some() {
            self.exempt += 1;
            return;
        }
        for (count, truth) in &results {
            assert!(
                count.exact().is_none_or(|value| value == *truth),
                "{count:?} for {truth}"
            );
            let is_blamed = !Oracle::<P::Core>::HARMLESS.contains(count.marks());
            assert!(oracle.was_touched || !is_blamed || *truth == 0, "{count:?}");
        }
        assert!(oracle.was_touched || errors.is_empty(), "{errors:?}");
        match errors.is_empty() && results.iter().all(|result| result.0.is_exact()) {
            true => self.exact += 1,
            false => self.told += 1,
        }
    }

    fn check(&self) {
        assert!(
            self.exact > self.exempt && self.told > self.exempt / 2,
            "{self:?}"
        );
    }
}

on_rigs!(each_result_is_an_error_a_mark_or_the_truth);
fn each_result_is_an_error_a_mark_or_the_truth<P: Pmu<Core: Model>>(make: fn() -> Rig<P>) {
    use Method::*;
    let methods = [
        Measure, OpenCoded, Passes, Totals, Totals, Rotation, Regions, Regions,
    ];
    let episodes = prop::collection::vec((prop::sample::select(methods.to_vec()), steps()), 1..6);
    let score = RefCell::new(Score::default());
    let outcome = runner(CASES).run(&episodes, |episodes| {
        let mut rig = make();
        for (method, steps) in episodes {
            score.borrow_mut().play(&mut rig, |episode| match method {
                Totals => episode.totals(&steps, |_, _| Ok(false), None),
                Rotation => episode.rotation(&steps),
                Regions => episode.regions(&steps),
                _ => episode.window(method, &steps),
            });
        }
        Ok(())
    });
    outcome.unwrap();
    score.borrow().check();
}

on_rigs!(bare so_is_each_total_by_interrupt);
fn so_is_each_total_by_interrupt<P: Interrupts<Core: Model>>(make: fn() -> Rig<P>) {
    let score = RefCell::new(Score::default());
    let outcome = runner(CASES).run(&(steps(), any::<bool>()), |(steps, is_wired)| {
        let enable: Service<P> = |pmu, totals| totals.enable_interrupts(pmu).map(|()| true);
        let service: Service<P> = |pmu, totals| totals.on_interrupt(pmu);
        let run =
            |episode: &mut Episode<P>| episode.totals(&steps, enable, is_wired.then_some(service));
        score.borrow_mut().play(&mut make(), run);
        Ok(())
    });
    outcome.unwrap();
    score.borrow().check();
}

const CASES: u32 = 300;

//! Profilers that end and start again.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tickmark::armv6::{Arm1176, Monitor};
use tickmark::clock::{self, Source, TIME, Timer};
use tickmark::profile::{Node, Profiler, Threads, TimerSampler};
use tickmark::report::log::Log;
use tickmark::{Event, region};

use crate::{Mock, assert_rows, fields, leak, new_cpu};

type Pi = Monitor<Arm1176, Mock<Arm1176>>;

fn install(threads: &'static Threads<Pi, 4, 1>, cpu: Mock<Arm1176>) {
    // SAFETY: one thread uses it, on a model whose core never changes.
    unsafe { threads.install(cpu.monitor().unwrap(), &[Event::CYCLES]) }.unwrap();
}

fn start(profiler: &Profiler<'static, Pi>) {
    let (pmu, storage) = (
        new_cpu::<Arm1176>().monitor().unwrap(),
        vec![MaybeUninit::uninit(); 256],
    );
    profiler
        .start_in(pmu, storage.leak(), &[Event::CYCLES])
        .unwrap();
}

#[test]
fn a_thread_that_installs_again_has_none_of_its_old_figures() {
    let (cpu, threads) = (new_cpu(), leak(Threads::new()));
    for (name, cycles) in [("title", 9000), ("level", 100), ("credits", 7)] {
        install(threads, cpu);
        {
            region!(threads, name);
            cpu.emit(Event::CYCLES, cycles);
        }
        threads.frame().unwrap();
        assert_rows(
            threads.profiler().unwrap(),
            &[(name, [1, cycles, cycles, cycles])],
        );
        assert_eq!(threads.profile().unwrap().frames(), 1);
    }
}

#[test]
fn a_guard_from_before_a_fresh_start_ends_no_new_region() {
    let (cpu, threads) = (new_cpu(), leak(Threads::new()));
    install(threads, cpu);
    let old = threads.region("title");
    install(threads, cpu);
    {
        region!(threads, "level");
        cpu.emit(Event::CYCLES, 30);
        drop(old);
        cpu.emit(Event::CYCLES, 70);
    }
    assert_rows(
        threads.profiler().unwrap(),
        &[("level", [1, 100, 100, 100])],
    );
}

/// Asserts that a log can tell whose sample is whose, though each is of a region numbered 1.
fn assert_samples_stay_apart(next: impl Fn() -> &'static Profiler<'static, Pi>) {
    let sampler = TimerSampler::<4>::new();
    // SAFETY: one thread uses the sampler.
    unsafe { sampler.install() };
    let mut log = Log::begin(String::new()).unwrap();
    let mut table = log.timer_sampling(1000).unwrap();
    for name in ["title", "level"] {
        let profiler = next();
        {
            region!(profiler, name);
            sampler.record(0x8000, profiler.current());
        }
        log.profile(name, &profiler.profile().unwrap()).unwrap();
        profiler.finish().unwrap();
    }
    log.samples(&mut table, &sampler).unwrap();
    let log = log.end().unwrap();
    let trees = fields(&log, "profile", "tree");
    assert_ne!(trees[0], trees[1], "{log}");
    assert_eq!(fields(&log, "samples", "tree"), trees);
}

#[test]
fn samples_from_before_a_fresh_start_keep_their_own_tree() {
    let (profiler, threads) = (leak(Profiler::idle()), leak(Threads::new()));
    assert_samples_stay_apart(|| {
        start(profiler);
        profiler
    });
    assert_samples_stay_apart(|| {
        install(threads, new_cpu());
        threads.profiler().unwrap()
    });
    assert_samples_stay_apart(|| {
        leak(crate::profiler(
            new_cpu::<Arm1176>().monitor().unwrap(),
            1,
            &[Event::CYCLES],
        ))
    });
}

#[test]
fn two_profilers_that_were_made_in_place_have_trees_of_their_own() {
    assert_samples_stay_apart(|| {
        let profiler = leak(Profiler::idle());
        start(profiler);
        profiler
    });
}

#[test]
fn a_monitor_whose_drop_panics_is_dropped_once() {
    struct Fragile<'d> {
        now: Cell<u64>,
        drops: &'d Cell<u32>,
    }

    impl Source for Fragile<'_> {
        fn ticks(&self) -> u64 {
            self.now.replace(self.now.get() + 1)
        }
    }

    impl Drop for Fragile<'_> {
        fn drop(&mut self) {
            // A second panic would abort the tests.
            assert_ne!(
                self.drops.replace(self.drops.get() + 1),
                0,
                "the first drop fails"
            );
        }
    }

    let (now, drops, mut nodes) = (Cell::new(0), &Cell::new(0), Node::array::<4>());
    let pmu = clock::Monitor::new(Fragile { now, drops }, Timer::rising(1000, 64)).unwrap();
    let profiler: Profiler<_> = Profiler::new(pmu, &mut nodes, &[TIME]).unwrap();
    catch_unwind(AssertUnwindSafe(|| profiler.finish())).unwrap_err();
    assert!(profiler.is_idle());
    drop(profiler);
    assert_eq!(drops.get(), 1);
}

#[test]
fn a_frame_from_before_a_fresh_start_has_no_figures_for_the_new_regions() {
    static THREADS: Threads<Pi, 4, 1> = Threads::new();
    let (cpu, mut storage) = (new_cpu::<Arm1176>(), [0; 128]);
    install(&THREADS, cpu);
    let mut history = THREADS.history(&mut storage).unwrap();
    {
        region!(THREADS, "menu");
        cpu.emit(Event::CYCLES, 9000);
    }
    history.frame().unwrap();
    let frame = history.last().unwrap();
    install(&THREADS, cpu);
    drop(THREADS.region("boss"));
    assert_eq!(frame.region(1).unwrap().total(Event::CYCLES).value(), None);
    assert!(history.last().is_none());
}

#[test]
fn a_start_that_fails_leaves_no_frame_to_be_misread() {
    let (profiler, mut storage) = (Profiler::idle(), [0; 512]);
    start(&profiler);
    let mut history = profiler.history(&mut storage).unwrap();
    history.frame().unwrap();
    profiler.finish().unwrap();
    let (pmu, events) = (
        new_cpu::<Arm1176>().monitor().unwrap(),
        [Event::INSTRUCTIONS],
    );
    assert!(profiler.start_in(pmu, &mut [], &events).is_err());
    assert!(history.last().is_none());
}

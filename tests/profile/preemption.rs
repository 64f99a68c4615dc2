//! Threads that take turns on one core, and samples that land beside them or in the log.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::{fmt, thread};

use tickmark::armv6::{Arm1176, Monitor};
use tickmark::mock::Model;
use tickmark::profile::{Interrupted, OverflowSampler, StaticProfiler, Threads, TimerSampler};
use tickmark::profile::{Profile, history_words};
use tickmark::report::log::Log;
use tickmark::{Count, Error, Event, Interrupts, Marks, Pmu, region};

use crate::stacks::timer;
use crate::{Mock, assert_rows, fields, leak, new_cpu, profiler};

type Pi = Monitor<Arm1176, Mock<Arm1176>>;

thread_local!(static NUMBER: Cell<u32> = const { Cell::new(0) });

fn numbered() -> &'static Threads<Pi, 4, 2> {
    let threads = leak(Threads::new());
    // SAFETY: nothing is installed yet, and one real thread stands in for each number in turn.
    unsafe { threads.identify_by(|| NUMBER.get()) };
    threads
}

fn install(
    threads: &'static Threads<Pi, 4, 2>,
    number: u32,
    cpu: Mock<Arm1176>,
) -> Result<(), Error> {
    NUMBER.set(number);
    // SAFETY: a model's core never changes, and no ticket passes to another number.
    unsafe { threads.install(cpu.monitor()?, &[Event::CYCLES]) }
}

fn logged<P: Pmu>(profile: &Profile<P>) -> String {
    let mut log = Log::begin(String::new()).unwrap();
    log.profile("", profile).unwrap();
    log.end().unwrap()
}

/// Has `interrupt` land in one region of one frame, and asserts that just what it spoilt is marked.
fn assert_only_its_region_is_marked(interrupt: impl Fn(&'static StaticProfiler<Pi, 4>)) -> String {
    let (cpu, profiler) = (new_cpu::<Arm1176>(), leak(StaticProfiler::<Pi, 4>::new()));
    // SAFETY: only this thread installs it, and guards keep each ticket on its thread.
    unsafe { profiler.install(cpu.monitor().unwrap(), &[Event::CYCLES]) }.unwrap();
    let mut storage = [0; history_words(4, 1, 1)];
    let mut history = profiler.history(&mut storage).unwrap();
    let paths = [
        &["update"][..],
        &["update", "physics"],
        &["update", "sound"],
    ];
    let sound = [[Some(100), Some(10)], [Some(70); 2], [Some(20); 2]];
    let spoilt = [[None, Some(10)], [None; 2], [Some(20); 2]];
    for (is_preempted, expected) in [(false, sound), (true, spoilt), (false, sound)] {
        {
            region!(profiler, "update");
            cpu.emit(Event::CYCLES, 10);
            for (name, cycles) in [("physics", 70), ("sound", 20)] {
                region!(profiler, name);
                cpu.emit(Event::CYCLES, cycles);
                if is_preempted && name == "physics" {
                    interrupt(profiler);
                    cpu.emit(Event::CYCLES, 5000);
                }
            }
        }
        history.frame().unwrap();
        let last = history.last().unwrap();
        let counts = paths.map(|path| last.find(path).unwrap().counts_at(0).unwrap());
        assert_eq!(counts.map(|pair| pair.map(Count::exact)), expected);
    }

    let profile = profiler.profile().unwrap();
    let costs = paths.map(|path| profile.find(path).unwrap().cost(Event::CYCLES));
    let (marked, clear) = (Marks::PREEMPTED, Marks::empty());
    assert_eq!(
        costs.map(|cost| [cost.total.marks(), cost.own.marks()]),
        [[marked, clear], [marked; 2], [clear; 2]]
    );
    let log = logged(&profile);
    let preempted = Some("preempted");
    assert_eq!(
        fields(&log, "cost", "marks"),
        [preempted, preempted, preempted, None]
    );
    assert_eq!(
        fields(&log, "cost", "self-marks"),
        [Some(""), Some(""), None, None]
    );
    log
}

#[test]
fn another_threads_region_marks_the_region_that_it_preempted() {
    let log = assert_only_its_region_is_marked(|profiler| {
        thread::spawn(|| drop(profiler.region("mix")))
            .join()
            .unwrap();
    });
    assert_eq!(fields(&log, "profile", "foreign"), [Some("1")]);
}

#[test]
fn another_threads_sample_marks_the_region_that_it_preempted() {
    let sampler = timer(8);
    let log = assert_only_its_region_is_marked(|profiler| {
        sampler.record(
            &Interrupted::at(0x8000)
                .in_region(profiler.current())
                .on_thread(3),
        );
    });
    assert_eq!(fields(&log, "profile", "foreign"), [None]);
    let samples = Vec::from_iter(
        sampler
            .drain()
            .map(|sample| (sample.address, sample.region.number())),
    );
    assert_eq!(samples, [(0x8000, 0)]);
}

#[test]
fn a_sample_of_the_profilers_own_thread_marks_nothing() {
    let (cpu, sampler) = (new_cpu::<Arm1176>(), timer(8));
    let profiler = profiler(cpu.monitor().unwrap(), 1, &[Event::CYCLES]);
    {
        region!(profiler, "update");
        cpu.emit(Event::CYCLES, 70);
        sampler.record(
            &Interrupted::at(0x8000)
                .in_region(profiler.current())
                .on_thread(0),
        );
    }
    assert_rows(&profiler, &[("update", [1, 70, 70, 70])]);
    assert_eq!(sampler.drain().next().unwrap().region.number(), 1);
}

#[test]
fn every_preempted_region_is_marked_however_many_there_are() {
    let (cpu, sampler) = (new_cpu::<Arm1176>(), timer(64));
    let profiler = profiler(cpu.monitor().unwrap(), 20, &[Event::CYCLES]);
    for number in 0..20 {
        region!(profiler, format!("job {number}").leak());
        cpu.emit(Event::CYCLES, 70);
        sampler.record(
            &Interrupted::at(0x8000)
                .in_region(profiler.current())
                .on_thread(1),
        );
    }
    let profile = profiler.profile().unwrap();
    let marks = profile
        .paths()
        .skip(1)
        .map(|path| path.cost(Event::CYCLES).own.marks());
    assert_eq!(Vec::from_iter(marks), [Marks::PREEMPTED; 20]);
}

#[test]
fn a_second_profiler_on_one_core_is_refused_and_the_first_goes_on() {
    let (cpu, threads) = (new_cpu::<Arm1176>(), numbered());
    // Opening a monitor touches the counters, so this comes first.
    let second = cpu.monitor().unwrap();
    install(threads, 0, cpu).unwrap();
    {
        region!(threads, "update");
        cpu.emit(Event::CYCLES, 9000);
        NUMBER.set(1);
        // SAFETY: a model's core never changes, and no ticket passes to another number.
        let refusal = unsafe { threads.install(second, &[Event::CYCLES]) };
        assert_eq!(
            (refusal, threads.frame()),
            (Err(Error::CoreInUse), Err(Error::NotInstalled))
        );
        NUMBER.set(0);
        cpu.emit(Event::CYCLES, 70);
    }
    assert_rows(
        threads.profiler().unwrap(),
        &[("update", [1, 9070, 9070, 9070])],
    );
    threads.profiler().unwrap().finish().unwrap();
    assert_eq!(install(threads, 1, cpu), Ok(()));
}

#[test]
fn a_second_cores_samples_name_its_own_regions() {
    let (threads, sampler) = (numbered(), TimerSampler::<4>::new());
    // SAFETY: one real thread uses the sampler.
    unsafe { sampler.install() };
    let mut log = Log::begin(String::new()).unwrap();
    let mut table = log.timer_sampling(1000).unwrap();
    for core in [0, 1] {
        install(threads, core, new_cpu()).unwrap();
        (0..core).for_each(|_| drop(threads.region("idle")));
        region!(threads, "work");
        sampler.record(0x8000, threads.current());
        log.profile("", &threads.profile().unwrap()).unwrap();
    }
    log.samples(&mut table, &sampler).unwrap();
    let log = crate::spelled_out::spelled_out(&log.end().unwrap());
    assert_eq!(fields(&log, "profile", "thread"), [Some("0"), Some("1")]);
    assert_eq!(fields(&log, "samples", "thread"), [None, Some("1")]);
    assert_eq!(
        fields(&log, "samples", "at"),
        [Some("8000:1"), Some("8000:2")]
    );
    assert_eq!(
        fields(&log, "samples", "tree"),
        fields(&log, "profile", "tree")
    );
}

/// A line so slow that an interrupt lands in every write.
struct Slow<F>(F);

impl<F: Fn()> fmt::Write for Slow<F> {
    fn write_str(&mut self, _text: &str) -> fmt::Result {
        self.0();
        Ok(())
    }
}

#[test]
fn the_samples_that_logging_draws_are_left_out() {
    let profiler = profiler(new_cpu::<Arm1176>().monitor().unwrap(), 1, &[Event::CYCLES]);
    let (plain, threaded, interrupts) = (TimerSampler::<4>::new(), timer(4096), Cell::new(0));
    // SAFETY: one thread uses the sampler.
    unsafe { plain.install() };
    let interrupt = || {
        let here = Interrupted::at(0x8000).in_region(profiler.current());
        plain.record(0x8000, profiler.current());
        threaded.record(&here);
        threaded.record(&here.on_thread(1));
        interrupts.set(interrupts.get() + 1);
    };
    let is_slow = Cell::new(false);
    let mut log = Log::begin(Slow(|| _ = is_slow.get().then(interrupt))).unwrap();
    let mut storage = [0; history_words(1, 1, 1)];
    let mut history = profiler.history(&mut storage).unwrap();
    history.frame().unwrap();

    is_slow.set(true);
    let mut table = log.history("", &history).unwrap();
    log.frames(&mut table, &mut history).unwrap();
    log.profile("", &profiler.profile().unwrap()).unwrap();
    assert_ne!(interrupts.get(), 0);
    // Another thread's samples are the program's.
    assert_eq!(
        (plain.waiting(), plain.lost(), threaded.waiting()),
        (0, 0, interrupts.get())
    );
    interrupt();
    assert_eq!(
        (plain.waiting(), threaded.waiting()),
        (1, interrupts.get() + 1)
    );
}

fn sample_across_switches<C: Model, P: Interrupts<Core = C> + 'static>(open: fn(Mock<C>) -> P) {
    let (cpu, threads) = (new_cpu::<C>(), leak(Threads::<P, 4, 2>::new()));
    let sampler = leak(OverflowSampler::<P, 128>::new());
    let [mut own, hook, first, second] = [(); 4].map(|()| open(cpu));
    // SAFETY: one real thread stands in for them all, and the handler is its own.
    unsafe { sampler.install() };
    // SAFETY: nothing interrupts it, since a model raises interrupts only as it counts.
    let switch_to = |thread| unsafe { threads.switch_to(thread) }.unwrap();
    cpu.set_handler(leak(move |_: &_| {
        _ = sampler.on_overflow(threads.thread(), threads.current())
    }));
    sampler.start(&mut own, Event::CYCLES, 1000).unwrap();
    // SAFETY: nothing is installed yet, and `switch_to` hears of every switch.
    unsafe { threads.follow_switches(hook) }.unwrap();
    for (thread, pmu) in [(1, second), (0, first)] {
        switch_to(thread);
        // SAFETY: a model's core never changes, and no switch lands in this call.
        unsafe { threads.install(pmu, &[Event::BRANCH_MISSES]) }.unwrap();
    }
    // A turn is shorter than the period, and thread 2 has no profiler.
    for thread in [0, 1, 2].repeat(100) {
        switch_to(thread);
        region!(threads, "work");
        (0..7).for_each(|_| cpu.emit(Event::CYCLES, 50));
        cpu.emit(Event::BRANCH_MISSES, u64::from(thread) + 1);
    }
    let samples = Vec::from_iter(sampler.drain());
    assert_eq!((samples.len(), sampler.lost()), (105, 0), "{}", C::NAME);
    for (thread, region) in [(0, 1), (1, 1), (2, 0)] {
        let own = samples.iter().filter(|sample| sample.address == thread);
        assert_eq!(
            Vec::from_iter(own.map(|sample| sample.region.number())),
            [region; 35]
        );
    }
    for (thread, misses) in [(0, 100), (1, 200)] {
        switch_to(thread);
        let profile = threads.profile().unwrap();
        let cost = profile.find(&["work"]).unwrap().cost(Event::BRANCH_MISSES);
        assert_eq!(cost.total.exact(), Some(misses), "{}", C::NAME);
    }
    assert_eq!(cpu.trap(), None);
}

#[test]
fn an_overflow_sampler_beside_a_switch_hook_loses_no_sample() {
    use tickmark::{aarch64::CortexA72, armv7::CortexA7, mips::Mips74k, powerpc::Gekko};

    sample_across_switches::<Arm1176, _>(|cpu| cpu.monitor().unwrap());
    sample_across_switches::<CortexA7, _>(|cpu| cpu.monitor().unwrap());
    sample_across_switches::<CortexA72, _>(|cpu| cpu.monitor().unwrap());
    sample_across_switches::<Mips74k, _>(|cpu| cpu.monitor().unwrap());
    sample_across_switches::<Gekko, _>(|cpu| {
        let mut pmu = cpu.monitor().unwrap();
        pmu.allow_interrupts();
        pmu
    });
}

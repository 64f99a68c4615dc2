//! A profiler for each thread, with and without a scheduler's hook.

#![allow(unsafe_code)]

use std::cell::Cell;

use tickmark::armv6::{self, Arm1176};
use tickmark::armv7::{self, CortexA7};
use tickmark::mips::{self, Mips74k};
use tickmark::mock::Model;
use tickmark::powerpc::{self, Gekko};
use tickmark::profile::{CallSlot, Name, Route, Threads, history_words};
use tickmark::report::log::Log;
use tickmark::{Error, Event, Marks, Pmu, region};

use crate::{Mock, assert_rows, fields, leak, new_cpu, profiler, rows};

const STRANGER: u32 = 9;

thread_local! {
    static NUMBER: Cell<u32> = const { Cell::new(STRANGER) };
    static CPU: Mock<Arm1176> = new_cpu();
}

type Arm = armv6::Monitor<Arm1176, Mock<Arm1176>>;

fn emit(cycles: u64) {
    CPU.with(|cpu| cpu.emit(Event::CYCLES, cycles));
}

/// Its cost must be calibrated out.
fn current() -> u32 {
    emit(13);
    NUMBER.get()
}

/// Makes the calling thread one of `threads`, on a core of its own.
fn join<const N: usize>(threads: &'static Threads<Arm, 4, N>, number: u32) -> Result<(), Error> {
    NUMBER.set(number);
    // SAFETY: each test gives each of its threads its own number.
    unsafe { threads.install(CPU.with(|cpu| cpu.monitor())?, &[Event::CYCLES]) }
}

#[test]
fn cores_keep_their_own_profiles_while_a_stranger_opens_regions() {
    static THREADS: Threads<Arm, 4, 2> = Threads::new();
    // SAFETY: no other thread uses it yet.
    unsafe { THREADS.identify_by(current) };
    assert_eq!(join(&THREADS, 2), Err(Error::OutOfRange));
    let work = |cycles| {
        for _ in 0..1000 {
            region!(THREADS, "outer");
            region!(THREADS, "inner");
            emit(cycles);
        }
    };
    let member = |number, cycles| {
        join(&THREADS, number).unwrap();
        work(cycles);
        let profile = THREADS.profile().unwrap();
        assert_eq!(profile.thread(), Some(number));
        let totals = Vec::from_iter(rows(&profile).into_iter().map(|(path, row)| (path, row[1])));
        let wanted = ["outer", "outer/inner"].map(|path| (path.into(), 1000 * cycles));
        assert_eq!(totals, wanted);
    };
    std::thread::scope(|scope| {
        scope.spawn(|| member(1, 500));
        scope.spawn(|| {
            work(1);
            assert_eq!(THREADS.frame(), Err(Error::NotInstalled));
        });
        member(0, 70);
    });

    let mut log = Log::begin(String::new()).unwrap();
    let mut storage = [0; 512];
    let history = THREADS.profiler().unwrap().history(&mut storage).unwrap();
    log.history("main", &history).unwrap();
    assert!(log.writer().contains(" frames label=main thread=0 *"));
    let profile = THREADS.profile().unwrap();
    log.profile("main", &profile).unwrap();
    assert!(log.end().unwrap().contains(" thread=0 foreign=2000 *"));
    assert!(profile.to_string().contains("2,000 left out"));
}

#[test]
fn a_strangers_open_region_is_no_parent() {
    static THREADS: Threads<Arm, 4, 1> = Threads::new();
    // SAFETY: no other thread uses it.
    unsafe { THREADS.identify_by(|| NUMBER.get()) };
    join(&THREADS, 0).unwrap();
    NUMBER.set(STRANGER);
    let strange = THREADS.enter("audio");
    NUMBER.set(0);
    let update = THREADS.enter("update");
    emit(5);
    NUMBER.set(STRANGER);
    THREADS.exit(strange);
    THREADS.exit(update);
    emit(100);
    NUMBER.set(0);
    THREADS.exit(update);
    let profile = THREADS.profile().unwrap();
    assert_eq!((profile.paths().count(), profile.drops().foreign), (2, 1));
    let total = profile.find(&["update"]).unwrap().cost(Event::CYCLES).total;
    assert_eq!(
        (total.value(), total.marks()),
        (Some(105), Marks::PREEMPTED)
    );
}

/// Another thread runs before every register access of the first, in probes, frames and reports.
fn preempt_everywhere<C: Model, P: Pmu<Core = C> + 'static>(open: fn(Mock<C>) -> Result<P, Error>) {
    let (cpu, threads) = (new_cpu::<C>(), leak(Threads::<P, 4, 2>::new()));
    // SAFETY: one real thread stands in for them all.
    let switch_to = move |thread| unsafe { threads.switch_to(thread) }.unwrap();
    // SAFETY: one real thread stands in for them all.
    unsafe { threads.follow_switches(open(cpu).unwrap()) }.unwrap();
    let events = [Event::INSTRUCTIONS, Event::CYCLES];
    for (thread, events) in [(1, &events[..]), (0, &events[1..])] {
        switch_to(thread);
        // SAFETY: one real thread stands in for them all.
        unsafe { threads.install(open(cpu).unwrap(), events) }.unwrap();
    }
    let (turns, is_away) = (leak(Cell::new(0)), leak(Cell::new(false)));
    cpu.set_hook(leak(move |_: &_| {
        if is_away.replace(true) {
            return;
        }
        for thread in [1, STRANGER] {
            switch_to(thread);
            region!(threads, "audio");
            cpu.emit(Event::CYCLES, 1000);
        }
        switch_to(0);
        turns.set(turns.get() + 1);
        is_away.set(false);
    }));
    for _ in 0..3 {
        region!(threads, "update");
        cpu.emit(Event::CYCLES, 7);
        threads.frame().unwrap();
    }
    assert_rows(threads.profiler().unwrap(), &[("update", [3, 21, 21, 7])]);
    cpu.clear_hook();

    switch_to(1);
    let turns = turns.get();
    assert!(turns > 20);
    let audio = [turns, 1000 * turns, 1000 * turns, 1000];
    assert_rows(threads.profiler().unwrap(), &[("audio", audio)]);
    assert_eq!(threads.profile().unwrap().drops().foreign, turns);
    assert_eq!(cpu.trap(), None);
}

#[test]
fn with_a_hook_no_thread_is_charged_for_another() {
    preempt_everywhere(armv6::Monitor::<Arm1176, _>::new);
    preempt_everywhere(armv7::Monitor::<CortexA7, _>::new);
    preempt_everywhere(powerpc::Monitor::<Gekko, _>::new);
    preempt_everywhere(mips::Monitor::<Mips74k, _>::new);
}

#[test]
fn a_function_is_named_by_its_address() {
    let cpu = new_cpu::<Arm1176>();
    let profiler = profiler(cpu.monitor().unwrap(), 4, &[Event::CYCLES]);
    for address in [0x8001, 0x8100_0040, 0x8001] {
        let ticket = profiler.enter(Name::from_function(address));
        cpu.emit(Event::CYCLES, 5);
        profiler.exit(ticket);
    }
    let wanted = [("0x00008001", [2, 10, 10, 5]), ("0x81000040", [1, 5, 5, 5])];
    assert_rows(&profiler, &wanted);
    let mut log = Log::begin(String::new()).unwrap();
    log.profile("", &profiler.profile().unwrap()).unwrap();
    assert!((log.end().unwrap()).contains(" name=0x00008001 function=32769 calls=2 *"));
}

#[test]
fn named_regions_and_function_hooks_each_lose_their_own_probes() {
    let cpu = new_cpu::<Arm1176>();
    cpu.set_access_cost(7, 3);
    let profiler = profiler(cpu.monitor().unwrap(), 4, &[Event::CYCLES]);
    let hooked = |address, body: &dyn Fn()| {
        cpu.emit(Event::CYCLES, 40);
        let ticket = profiler.enter(Name::from_function(address));
        cpu.emit(Event::CYCLES, 60);
        body();
        profiler.exit(ticket);
    };
    let (empty, nested) = (|| hooked(4, &|| ()), || hooked(4, &|| hooked(8, &|| ())));
    profiler.calibrate_wrappers(empty, nested).unwrap();
    for _ in 0..100 {
        region!(profiler, "outer");
        hooked(0x8000, &|| {
            region!(profiler, "inner");
            cpu.emit(Event::CYCLES, 50);
        });
    }
    let expected = [
        ("outer", [100, 5000, 0, 50]),
        ("outer/0x00008000", [100, 5000, 0, 50]),
        ("outer/0x00008000/inner", [100, 5000, 5000, 50]),
    ];
    assert_rows(&profiler, &expected);
}

#[test]
fn each_thread_has_its_own_history_trace_and_pauses() {
    static THREADS: Threads<Arm, 4, 2> = Threads::new();
    let member = |cycles: u64| {
        let slots = || Vec::from_iter((0..4).map(|_| CallSlot::EMPTY)).leak();
        let mut storage = [0; history_words(4, 1, 1)];
        assert_eq!(
            THREADS.history(&mut storage).err(),
            Some(Error::NotInstalled)
        );
        assert_eq!(THREADS.trace(slots()), Err(Error::NotInstalled));
        assert_eq!(THREADS.uncounted(|| 5), 5);
        // SAFETY: the model is this thread's own, and guards keep each ticket on its thread.
        unsafe { THREADS.install(CPU.with(|cpu| cpu.monitor()).unwrap(), &[Event::CYCLES]) }
            .unwrap();
        THREADS.trace(slots()).unwrap();
        let mut history = THREADS.history(&mut storage).unwrap();
        {
            region!(THREADS, "work");
            emit(cycles);
            THREADS.uncounted(|| emit(9000));
        }
        history.frame().unwrap();
        let mut log = Log::begin(String::new()).unwrap();
        let mut table = log.history("", &history).unwrap();
        log.frames(&mut table, &mut history).unwrap();
        crate::spelled_out::spelled_out(&log.end().unwrap())
    };
    let logs = [
        member(70),
        std::thread::spawn(move || member(500)).join().unwrap(),
    ];
    let expected = [["0", "70", "1:0:70"], ["1", "500", "1:0:500"]];
    for (log, [thread, total, call]) in logs.iter().zip(expected) {
        assert_eq!(fields(log, "frames", "thread"), [Some(thread)]);
        assert_eq!(fields(log, "frame", "total"), [Some(total)]);
        assert_eq!(fields(log, "frame-calls", "at"), [Some(call)]);
    }
}

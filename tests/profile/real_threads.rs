//! Threads of the host that open regions at once, with no callback to tell them apart.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::sync::Barrier;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use tickmark::armv6::{self, Arm1176};
use tickmark::clock::{self, AnyClock, TIME, Timer};
use tickmark::profile::{Profile, Route, StaticProfiler, Threads};
use tickmark::{Error, Event, Marks, Pmu};

use crate::{Mock, leak, new_cpu};

const ROUNDS: u64 = 5000;
const NAMES: [&str; 4] = ["north", "east", "south", "west"];

thread_local! {
    static CPU: Mock<Arm1176> = new_cpu();
    static NOW: Cell<u64> = const { Cell::new(0) };
}

/// A monitor that sees only the calling thread's work, so that the truth is known.
trait PerThread: Pmu + 'static {
    const EVENT: Event<Self::Core>;

    fn for_this_thread() -> Self;

    fn spend(amount: u64);
}

type Counters = armv6::Monitor<Arm1176, Mock<Arm1176>>;
type Clock = clock::Monitor<fn() -> u64>;

impl PerThread for Counters {
    const EVENT: Event<Arm1176> = Event::CYCLES;

    fn for_this_thread() -> Self {
        CPU.with(|cpu| cpu.monitor()).unwrap()
    }

    fn spend(cycles: u64) {
        CPU.with(|cpu| cpu.emit(Event::CYCLES, cycles));
    }
}

impl PerThread for Clock {
    const EVENT: Event<AnyClock> = TIME;

    fn for_this_thread() -> Self {
        Self::new(
            || NOW.replace(NOW.get() + 1),
            Timer::rising(1_000_000_000, 64),
        )
        .unwrap()
    }

    fn spend(nanoseconds: u64) {
        NOW.set(NOW.get() + nanoseconds);
    }
}

/// Fails if `test` hangs, which would otherwise stall the whole run.
fn within_a_minute(test: impl FnOnce() + Send + 'static) {
    let (alive, ended) = channel::<()>();
    let runner = thread::spawn(move || {
        let _alive = alive;
        test();
    });
    let outcome = ended.recv_timeout(Duration::from_secs(60));
    assert_eq!(outcome, Err(RecvTimeoutError::Disconnected), "it hangs");
    runner.join().unwrap();
}

/// Makes two calls a round, and calls `between` after every hundredth.
fn work<P: PerThread>(route: &impl Route, name: &'static str, each: u64, between: impl Fn()) {
    for round in 0..ROUNDS {
        let outer = route.enter(name);
        let inner = route.enter(NAMES[round as usize % NAMES.len()]);
        P::spend(each);
        route.exit(inner);
        route.exit(outer);
        if round % 100 == 0 {
            between();
        }
    }
}

/// Asserts that the profile has one thread's `work` and nothing else, with no marks but these.
#[track_caller]
fn assert_own_work<P: PerThread>(profile: &Profile<P>, name: &str, each: u64, allowed: Marks) {
    assert_eq!(profile.paths().count(), 2 + NAMES.len(), "{profile}");
    let inner = NAMES.map(|inner| (vec![name, inner], ROUNDS / NAMES.len() as u64));
    for (names, calls) in inner.into_iter().chain([(vec![name], ROUNDS)]) {
        let path = profile.find(&names).unwrap();
        let total = path.cost(P::EVENT).total;
        assert_eq!((path.calls(), total.value()), (calls, Some(calls * each)));
        assert!(allowed.contains(total.marks()), "{total:?}");
    }
    assert_eq!(
        (profile.drops().dropped(), profile.drops().misnested),
        (0, 0)
    );
}

fn strangers_are_counted_and_left_out<P: PerThread>(allowed: Marks) {
    let profiler = leak(StaticProfiler::<P, 16>::new());
    // SAFETY: only this thread installs it, and each ticket stays on its thread.
    unsafe { profiler.install(P::for_this_thread(), &[P::EVENT]) }.unwrap();
    let ready = Barrier::new(4);
    thread::scope(|scope| {
        // The last has the owner's names, so that a call that got in would add to its figures.
        for name in ["audio", "loader", "main"] {
            let ready = &ready;
            scope.spawn(move || {
                ready.wait();
                work::<P>(profiler, name, 9000, || {
                    assert_eq!(profiler.frame(), Err(Error::OtherThread));
                    assert_eq!(profiler.profile().err(), Some(Error::OtherThread));
                });
            });
        }
        ready.wait();
        work::<P>(profiler, "main", 70, || profiler.frame().unwrap());
    });
    let profile = profiler.profile().unwrap();
    assert_own_work(&profile, "main", 70, allowed);
    assert_eq!(profile.drops().foreign, 3 * 2 * ROUNDS);
}

#[test]
fn a_static_profiler_counts_other_threads_calls_and_leaves_them_out() {
    // A core's counters would count another thread that landed there.
    within_a_minute(|| strangers_are_counted_and_left_out::<Counters>(Marks::PREEMPTED));
}

#[test]
fn a_static_profiler_on_a_clock_stays_exact_beside_other_threads() {
    within_a_minute(|| strangers_are_counted_and_left_out::<Clock>(Marks::empty()));
}

fn each_thread_has_its_own_profile<P: PerThread>() {
    let (threads, together) = (leak(Threads::<P, 8, 4>::new()), &Barrier::new(4));
    let member = |name, each| {
        together.wait();
        // SAFETY: the monitor is this thread's own, and each ticket stays on its thread.
        let installed = unsafe { threads.install(P::for_this_thread(), &[P::EVENT]) };
        work::<P>(threads, name, each, || _ = threads.frame());
        // No thread ends before all have installed, so none is given another's identity.
        together.wait();
        installed.unwrap();
        let profile = threads.profile().unwrap();
        assert_own_work(&profile, name, each, Marks::empty());
        assert_eq!(
            (profile.frames(), profile.drops().foreign),
            (ROUNDS / 100, 0)
        );
        profile.thread()
    };
    let jobs = [
        ("render", 70),
        ("audio", 500),
        ("physics", 9),
        ("loader", 1234),
    ];
    let mut numbers = thread::scope(|scope| {
        let members = jobs.map(|(name, each)| scope.spawn(move || member(name, each)));
        members.map(|member| member.join().unwrap())
    });
    numbers.sort();
    assert_eq!(numbers, [0, 1, 2, 3].map(Some));
}

#[test]
fn threads_that_install_and_run_at_once_have_exact_profiles() {
    within_a_minute(each_thread_has_its_own_profile::<Counters>);
}

#[test]
fn threads_on_clocks_have_exact_profiles() {
    within_a_minute(each_thread_has_its_own_profile::<Clock>);
}

fn install<const N: usize>(threads: &'static Threads<Clock, 4, N>) -> Result<(), Error> {
    // SAFETY: a clock is of no core, and guards keep each ticket on its thread.
    unsafe { threads.install(Clock::for_this_thread(), &[TIME]) }
}

fn on_new_thread<R: Send>(body: impl FnOnce() -> R + Send) -> R {
    thread::scope(|scope| scope.spawn(body).join().unwrap())
}

#[test]
fn a_thread_that_has_room_but_never_installs_is_counted() {
    static THREADS: Threads<Clock, 4, 2> = Threads::new();
    install(&THREADS).unwrap();
    on_new_thread(|| (0..300).for_each(|_| drop(THREADS.region("mix"))));
    let profile = THREADS.profile().unwrap();
    assert_eq!((profile.paths().count(), profile.drops().foreign), (1, 300));
}

#[test]
fn a_thread_that_finishes_makes_room_for_the_next() {
    static THREADS: Threads<Clock, 4, 1> = Threads::new();
    install(&THREADS).unwrap();
    drop(THREADS.region("first"));
    assert_eq!(on_new_thread(|| install(&THREADS)), Err(Error::OutOfRange));
    THREADS.profiler().unwrap().finish().unwrap();
    let paths = on_new_thread(|| {
        install(&THREADS).unwrap();
        THREADS.profile().unwrap().paths().count()
    });
    assert_eq!(paths, 1);
}

//! Regions that name no profiler, with one for each test.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::thread;

use tickmark::armv6::Arm1176;
use tickmark::mock::Cpu;
use tickmark::profile::{InRegion, Node, Profiler};
use tickmark::{Event, Pmu, region};

tickmark::global_profiler! { static PROFILERS: PerTest; }

fn library(cpu: &Cpu<Arm1176>, cycles: u64) {
    region!("mix");
    cpu.emit(Event::CYCLES, cycles);
}

fn mixed<P: Pmu>(profiler: &Profiler<P>) -> (u64, Option<u64>) {
    let profile = profiler.profile().unwrap();
    let path = profile.find(&["mix"]).unwrap();
    (path.calls(), path.cost(Event::CYCLES).total.exact())
}

#[test]
fn threads_that_run_at_once_keep_their_regions_apart() {
    let run = |cycles| {
        let (cpu, mut nodes) = (Cpu::<Arm1176>::new(), Node::array::<4>());
        let profiler = Profiler::new(cpu.monitor().unwrap(), &mut nodes, &[Event::CYCLES]).unwrap();
        PROFILERS.scope(&profiler, || (0..500).for_each(|_| library(&cpu, cycles)));
        assert_eq!(mixed(&profiler), (500, Some(500 * cycles)));
    };
    thread::scope(|threads| (1..4).for_each(|cycles| _ = threads.spawn(move || run(cycles))));
}

#[test]
fn a_scope_ends_even_by_a_panic() {
    let (cpu, mut nodes) = (Cpu::<Arm1176>::new(), Node::array::<4>());
    let profiler = Profiler::new(cpu.monitor().unwrap(), &mut nodes, &[Event::CYCLES]).unwrap();
    let failing = || {
        library(&cpu, 7);
        panic!("a test fails");
    };
    catch_unwind(AssertUnwindSafe(|| PROFILERS.scope(&profiler, failing))).unwrap_err();
    library(&cpu, 100);
    assert_eq!(mixed(&profiler), (1, Some(7)));
}

#[test]
fn a_future_in_a_region_may_be_sent_and_counts_only_its_polls() {
    fn assert_send(_task: impl Future + Send) {}
    assert_send(async { std::future::ready(()).in_region("mix").await });

    let (cpu, mut nodes) = (Cpu::<Arm1176>::new(), Node::array::<4>());
    let profiler = Profiler::new(cpu.monitor().unwrap(), &mut nodes, &[Event::CYCLES]).unwrap();
    let task = poll_fn(|_| {
        cpu.emit(Event::CYCLES, 100);
        Poll::<()>::Pending
    });
    let (mut task, context) = (
        pin!(task.in_region("mix")),
        &mut Context::from_waker(Waker::noop()),
    );
    PROFILERS.scope(&profiler, || {
        for _ in 0..2 {
            assert!(task.as_mut().poll(context).is_pending());
            cpu.emit(Event::CYCLES, 50_000);
        }
    });
    assert_eq!(mixed(&profiler), (2, Some(200)));
}

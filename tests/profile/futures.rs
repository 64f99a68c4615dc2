//! Regions of tasks that wait.

use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use tickmark::armv6::Arm1176;
use tickmark::profile::InRegion;
use tickmark::{Event, region};

use crate::{assert_rows, new_cpu, profiler};

async fn wait_one_turn() {
    let mut turns = [Poll::Pending, Poll::Ready(())].into_iter();
    poll_fn(|_| turns.next().unwrap()).await;
}

#[test]
fn a_future_is_charged_only_for_its_polls() {
    let cpu = new_cpu::<Arm1176>();
    let profiler = profiler(cpu.monitor().unwrap(), 4, &[Event::CYCLES]);
    let read = async {
        cpu.emit(Event::CYCLES, 120);
        wait_one_turn().await;
        cpu.emit(Event::CYCLES, 80);
        "data"
    };
    let load = async {
        cpu.emit(Event::CYCLES, 5);
        read.in_region_of(&profiler, "read").await
    };
    let mut task = pin!(load.in_region_of(&profiler, "load"));
    let context = &mut Context::from_waker(Waker::noop());
    assert_eq!(task.as_mut().poll(context), Poll::Pending);
    {
        region!(profiler, "other task");
        cpu.emit(Event::CYCLES, 50_000);
    }
    assert_eq!(task.poll(context), Poll::Ready("data"));
    let expected = [
        ("load", [2, 205, 5, 125]),
        ("load/read", [2, 200, 200, 120]),
        ("other task", [1, 50_000, 50_000, 50_000]),
    ];
    assert_rows(&profiler, &expected);
}

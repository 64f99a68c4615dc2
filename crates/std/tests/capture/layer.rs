//! Code that is marked with `tracing` or `profiling`.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Barrier, Once};
use std::task::{Context, Poll, Waker};
use std::thread;

use tracing::{Instrument, info_span};
use tracing_subscriber::prelude::*;

use crate::support::{Log, captured};
use crate::{APPROXIMATE, NAP, call, in_thread, named, nap};

fn traced(game: impl FnOnce(&tickmark_std::Capture)) -> Log {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        tracing_subscriber::registry()
            .with(tickmark_std::Layer::new())
            .init()
    });
    captured(game)
}

#[test]
fn spans_scopes_and_regions_nest_in_each_other() {
    #[profiling::function]
    fn physics() {
        profiling::scope!("collide");
        sort();
    }
    fn sort() {
        profiling::function_scope!();
        call("compare");
    }
    let log = traced(|_| {
        tickmark::region!("update");
        (0..3).for_each(|level| info_span!("world", level).in_scope(physics));
    });
    let row = log.total("update/world/physics/collide/capture::layer::spans_scopes_and_regions_nest_in_each_other::sort/compare");
    assert_eq!((row.calls, row.marks), (3, 0), "{:?}", log.tables);
}

#[test]
fn a_span_counts_on_each_thread_that_enters_it_and_within_itself() {
    let log = traced(|_| {
        let (span, _outer) = (info_span!("job"), info_span!("update").entered());
        let passed = span.clone();
        span.in_scope(|| {
            in_thread("worker", move || passed.in_scope(nap));
            span.in_scope(|| call("step"));
        });
    });
    assert_eq!(log.thread("worker").calls("job"), [(0, 1)]);
    assert!(log.total("job").own > NAP);
    assert_eq!(log.tables[0].calls("update/job/job/step"), [(0, 1)]);
    assert_eq!(log.total("update/job").marks, 0);
}

#[test]
fn each_poll_is_a_call_and_the_waits_between_are_not_in_it() {
    let log = traced(|capture| {
        let mut task = pin!(poll_fn(|_| Poll::<()>::Pending).instrument(info_span!("fetch")));
        for frame in 0..4 {
            if frame != 2 {
                assert!(
                    task.as_mut()
                        .poll(&mut Context::from_waker(Waker::noop()))
                        .is_pending()
                );
            }
            capture.frame();
        }
    });
    // Dropping the future enters its span too.
    assert_eq!(
        log.tables[0].calls("fetch"),
        [(0, 1), (1, 1), (3, 1), (4, 1)]
    );
}

#[test]
fn an_exit_out_of_order_marks_the_span_within_and_leaves_nothing_open() {
    let log = traced(|_| {
        let (outer, inner) = (info_span!("outer").entered(), info_span!("inner").entered());
        drop(outer);
        let next = info_span!("next").entered();
        drop(inner);
        call("step");
        drop(next);
        call("after");
    });
    let rows = ["outer/inner", "next", "next/step", "after"].map(|path| log.total(path));
    assert_eq!(
        rows.map(|row| (row.calls, row.marks)),
        [(1, APPROXIMATE), (1, 0), (1, 0), (1, 0)]
    );
}

#[test]
fn a_span_that_is_left_on_another_thread_ends_on_its_own() {
    let barrier = Barrier::new(2);
    let log = traced(|_| {
        let span = info_span!("task");
        thread::scope(|scope| {
            let guard = span.enter();
            let steal = || {
                drop(guard);
                barrier.wait();
            };
            named("thief").spawn_scoped(scope, steal).unwrap();
            barrier.wait();
            call("after");
        });
    });
    assert_eq!(
        (log.total("task").calls, log.total("task").marks),
        (1, APPROXIMATE)
    );
    assert_eq!(log.total("after").calls, 1);
}

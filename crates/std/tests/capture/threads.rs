//! Threads that come, wait and go.

use std::cell::Cell;
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{mem, thread};

use tickmark::profile::Chosen;
use tickmark::region;
use tickmark_std::Options;

use crate::support::{Mood, Sink, captured, turn, until};
use crate::{APPROXIMATE, NAP, call, in_thread, named, nap};

#[test]
fn a_thread_has_its_name_and_the_frame_numbers_of_the_rest() {
    let long = "é".repeat(500);
    let log = captured(|capture| {
        for frame in 0..8 {
            if let 2 | 3 | 6 = frame {
                in_thread("audio mixer", || call("mix"));
            }
            capture.frame();
        }
        in_thread(&long, || call("load"));
    });
    assert_eq!(
        log.thread("audio mixer").calls("mix"),
        [(2, 1), (3, 1), (6, 1)]
    );
    assert_eq!(log.thread(&"%C3%A9".repeat(100)).calls("load"), [(8, 1)]);
    assert_eq!(
        Vec::from_iter(log.tables.iter().map(|table| table.thread)),
        [0, 1, 2]
    );
    assert_eq!(log.tables[0].frame_count(), 9);
}

#[test]
fn an_ended_thread_is_not_charged_for_the_rest_of_its_frame() {
    let mut lived = Duration::ZERO;
    let log = captured(|capture| {
        for _ in 0..2 {
            let began = Instant::now();
            in_thread("job", || call("work"));
            lived += began.elapsed();
            (0..10).for_each(|_| nap());
        }
        capture.frame();
    });
    let own = log.thread("job").frames[0].rows[""].own;
    assert!(
        0 < own && own < lived.as_nanos() as u64,
        "{own} of {lived:?}"
    );
}

#[test]
fn nothing_is_lost_of_threads_that_idle_or_block_beyond_the_end() {
    let (_turn, sink, barrier) = (turn(), Sink::default(), Barrier::new(3));
    let capture = Options::new().time_only().to_writer(sink.clone()).unwrap();
    let rest = || (0..2).for_each(|_| _ = barrier.wait());
    thread::scope(|scope| {
        let idle = || {
            call("job");
            rest();
        };
        let blocked = || {
            region!("job");
            region!("lock");
            rest();
        };
        named("idle").spawn_scoped(scope, idle).unwrap();
        named("blocked").spawn_scoped(scope, blocked).unwrap();
        barrier.wait();
        for _ in 0..2 {
            nap();
            capture.frame();
        }
        nap();
        drop(capture);
        barrier.wait();
    });
    let log = sink.log();
    assert_eq!(log.thread("idle").calls("job"), [(0, 1)]);
    assert_eq!(
        log.thread("blocked").calls("job/lock"),
        [(0, 0), (1, 0), (2, 0)]
    );
    let mut times = log
        .thread("blocked")
        .frames
        .iter()
        .map(|frame| frame.rows["job/lock"]);
    assert!(times.all(|time| time.own > NAP && time.marks == 0));
}

#[test]
fn every_call_is_counted_while_two_threads_end_frames() {
    let (is_over, calls) = (AtomicBool::new(false), AtomicU64::new(0));
    let log = captured(|capture| {
        thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| {
                    while !is_over.load(Relaxed) {
                        region!("job");
                        call("step");
                        calls.fetch_add(1, Relaxed);
                    }
                });
            }
            until(|| calls.load(Relaxed) > 0);
            let frames = || (0..1000).for_each(|_| (call("draw"), capture.frame()).1);
            let other = scope.spawn(frames);
            frames();
            other.join().unwrap();
            is_over.store(true, Relaxed);
        });
    });
    for (path, calls) in [
        ("job", calls.load(Relaxed)),
        ("job/step", calls.load(Relaxed)),
        ("draw", 2000),
    ] {
        assert_eq!((log.total(path).calls, log.total(path).marks), (calls, 0));
    }
    assert!((2000..=2001).contains(&log.tables[0].frame_count()));
}

#[test]
fn a_capture_may_go_to_a_thread_that_has_no_regions() {
    let (_turn, sink) = (turn(), Sink::default());
    let writer = sink.clone();
    let begin = || (Options::new().time_only().to_writer(writer), call("load")).0;
    let capture = named("starter")
        .spawn(begin)
        .unwrap()
        .join()
        .unwrap()
        .unwrap();
    in_thread("timer", move || (0..3).for_each(|_| capture.frame()));
    let log = sink.log();
    assert_eq!(
        (log.tables.len(), log.thread("starter").frame_count()),
        (1, 3)
    );
    assert_eq!(log.total("load").calls, 1);
}

#[test]
fn thousands_of_scoped_threads_share_a_few_tables() {
    let log = captured(|capture| {
        for _ in 0..500 {
            thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| call("job"))));
            capture.frame();
        }
    });
    assert_eq!(log.total("job").calls, 2000);
    assert!(log.tables.len() < 200, "{}", log.tables.len());
    for frame in 0..500 {
        let frames = log.tables.iter().flat_map(|table| table.calls("job"));
        assert_eq!(
            frames
                .filter(|(number, _)| *number == frame)
                .map(|(_, calls)| calls)
                .sum::<u64>(),
            4
        );
    }
}

#[test]
fn threads_of_many_names_keep_them() {
    let log = captured(|capture| {
        for job in 0..300 {
            in_thread(&format!("job {job}"), || call("work"));
            (job % 100 == 99).then(|| capture.frame());
        }
    });
    for job in 0..300 {
        assert_eq!(
            log.thread(&format!("job {job}")).calls("work"),
            [(job / 100, 1)]
        );
    }
    assert!(log.tables.iter().all(|table| table.thread <= 32));
}

#[test]
fn they_share_a_name_while_the_writer_is_behind() {
    let (_turn, sink) = (turn(), Sink::default());
    sink.set(Mood::Blocking);
    let options = Options::new().time_only().on_error(|_| ());
    let capture = options.to_writer(sink.clone()).unwrap();
    for job in 0..600 {
        in_thread(&format!("job {job}"), || call("work"));
        (job % 10 == 0).then(|| capture.frame());
    }
    sink.set(Mood::Taking);
    capture.end().unwrap();
    let log = sink.log();
    assert_eq!(log.total("work").calls, 600);
    assert!(log.tables.len() < 400 && !log.thread("other threads").calls("work").is_empty());
}

#[test]
fn a_region_that_a_thread_leaves_open_is_not_the_next_threads() {
    let log = captured(|_| {
        in_thread("worker", || {
            mem::forget([Chosen.region("leaked"), Chosen.region("too")])
        });
        in_thread("worker", || call("job"));
    });
    assert_eq!(log.thread("worker").calls("job"), [(0, 1)]);
    let leaked = log.total("leaked/too");
    assert_eq!((leaked.calls, leaked.marks), (1, APPROXIMATE));
}

#[test]
fn regions_in_destructors_count_whichever_runs_first() {
    struct Cache;
    impl Drop for Cache {
        fn drop(&mut self) {
            for _ in 0..2 {
                region!("flush");
                call("write");
            }
        }
    }
    thread_local!(static CACHE: Cell<Option<Cache>> = const { Cell::new(None) });
    let log = captured(|_| {
        in_thread("worker", || (CACHE.set(Some(Cache)), call("job")).1);
        in_thread("worker", || (call("job"), CACHE.set(Some(Cache))).1);
        in_thread("worker", || CACHE.set(Some(Cache)));
    });
    assert_eq!(log.thread("worker").calls("flush/write"), [(0, 6)]);
    assert_eq!((log.total("flush").calls, log.total("flush").marks), (6, 0));
}

#[test]
fn a_thread_that_outlives_a_capture_joins_the_next() {
    let (_turn, barrier) = (turn(), Barrier::new(2));
    thread::scope(|scope| {
        let pool = || (0..3).for_each(|_| _ = (barrier.wait(), call("job"), barrier.wait()));
        named("pool").spawn_scoped(scope, pool).unwrap();
        let sinks = [(); 3].map(|()| {
            let sink = Sink::default();
            let _capture = Options::new().to_writer(sink.clone()).unwrap();
            (0..2).for_each(|_| _ = barrier.wait());
            sink
        });
        for sink in sinks {
            assert_eq!(sink.log().thread("pool").calls("job"), [(0, 1)]);
        }
    });
}

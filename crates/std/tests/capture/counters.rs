//! Linux's events. Those of the kernel need no counters, and go the same way as the hardware's.

use std::hint::black_box;
use std::sync::Barrier;
use std::thread;

use tickmark::{Event, region};
use tickmark_linux::Monitor;
use tickmark_std::{Capture, Options};

use crate::support::{Sink, captured_with, turn};
use crate::{NAP, call, in_thread, named, nap};

/// Too large for the allocator to keep, so each is mapped afresh. A page may be a huge one.
const BYTES: usize = 64 << 20;
const LEAST_PAGES: u64 = 16;

fn touch() {
    drop(black_box(vec![1_u8; BYTES]));
}

#[test]
fn the_usual_events_are_the_hardwares_where_it_has_them() {
    let (_turn, sink) = (turn(), Sink::default());
    drop(Capture::to_writer(sink.clone()).unwrap());
    let has = |event: &str| sink.text().contains(&format!(" name={event}"));
    let has_counters = Monitor::native().is_ok();
    assert_eq!([has("cycles"), has("time")], [has_counters, !has_counters]);
}

#[test]
fn each_thread_has_its_own_counts_whoever_ends_the_frame() {
    let options = Options::new().events(&[Event::PAGE_FAULTS]);
    if let Err(refusal) = Monitor::native_or_software() {
        let _turn = turn();
        let error = options.to_writer(Sink::default()).unwrap_err();
        return assert_eq!(error.to_string(), refusal.to_string());
    }
    let barrier = Barrier::new(2);
    let log = captured_with(options, |capture| {
        thread::scope(|scope| {
            let blocked = || {
                region!("load");
                touch();
                (0..2).for_each(|_| _ = barrier.wait());
            };
            named("blocked").spawn_scoped(scope, blocked).unwrap();
            barrier.wait();
            for frame in 0..4 {
                // The slot passes on within a frame, and after frames without a thread.
                for _ in 0..frame % 2 * 2 {
                    in_thread("short", || {
                        call("idle");
                        region!("job");
                        touch();
                    });
                }
                nap();
                capture.frame();
            }
            barrier.wait();
        });
    });
    let frames = &log.thread("blocked").frames;
    let faults = Vec::from_iter(frames[..4].iter().map(|frame| frame.rows["load"].own));
    assert!(
        faults[0] >= LEAST_PAGES && faults[2] < LEAST_PAGES,
        "{faults:?}"
    );
    assert_eq!(log.thread("short").calls("job"), [(1, 2), (3, 2)]);
    for frame in &log.thread("short").frames {
        assert!(frame.rows["job"].own >= 2 * LEAST_PAGES && frame.rows["idle"].own < LEAST_PAGES);
    }
    assert_eq!(
        ["", "load", "job"].map(|path| log.total(path).marks),
        [0; 3]
    );
    assert!(
        log.tables[0].frames[..4]
            .iter()
            .all(|frame| frame.nanoseconds > Some(NAP))
    );
}

//! A program whose allocator has a region, and counts what is in use.

#![allow(unsafe_code)]

mod support;

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::io;
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread::{self, Builder};
use std::time::Duration;

use tickmark::region;
use tickmark_std::Options;

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;
static IN_USE: AtomicUsize = AtomicUsize::new(0);

// SAFETY: it passes everything on to the system's.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        region!("alloc");
        IN_USE.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        region!("free");
        IN_USE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn run_job(job: u32) {
    let work = || {
        region!("job");
        black_box(Box::new(1));
    };
    Builder::new()
        .name(format!("job {job}"))
        .spawn(work)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn only_the_programs_own_allocations_are_counted() {
    let log = support::captured(|capture| {
        for job in 0..100 {
            run_job(job);
            region!("end");
            capture.frame();
        }
    });
    assert_eq!(
        ["job/alloc", "job/free", "end/alloc"].map(|path| log.total(path).calls),
        [100, 100, 0]
    );
    assert_eq!(log.thread("job 7").calls("job"), [(7, 1)]);
}

#[test]
fn a_detached_thread_may_free_its_own_name() {
    let log = support::captured(|_| {
        let barrier = Barrier::new(2);
        thread::scope(|scope| {
            let detached = Builder::new().name("detached".into());
            drop(detached.spawn_scoped(scope, || _ = barrier.wait()));
            barrier.wait();
        });
        thread::sleep(Duration::from_millis(50));
    });
    assert!(log.total("free").calls > 0);
}

#[test]
fn thousands_of_threads_take_bounded_memory_which_the_end_frees() {
    let (_turn, before) = (support::turn(), IN_USE.load(Relaxed));
    let capture = Options::new().time_only().to_writer(io::sink()).unwrap();
    for job in 0..2000 {
        run_job(job);
        // A slot for each would be 700 MB.
        assert!(IN_USE.load(Relaxed) < before + (32 << 20));
    }
    drop(capture);
    assert!(IN_USE.load(Relaxed) < before + (100 << 10));
}

//! The frames and the traced region that `cargo xtask cost` counts, in the manner of `traced.rs`.

#![no_std]
#![no_main]

use core::hint::black_box;

use operations::{Monitor, PLAN, traced};
use tickmark::profile::{History, StaticProfiler, StaticTracer, history_words};
use tickmark::region;

const WORDS: usize = history_words(64, 3, 4);

static PROFILER: StaticProfiler<Monitor, 64> = StaticProfiler::new();
static TRACER: StaticTracer<Monitor, 64, 100> = StaticTracer::new();
static mut STORAGE: [u64; WORDS] = [0; WORDS];
static mut HISTORY: Option<History<'static, 'static, Monitor>> = None;

/// Five regions, each with one within it.
fn ten_regions() {
    for name in ["a", "b", "c", "d", "e"] {
        region!(PROFILER, name);
        region!(PROFILER, "inner");
    }
}

traced! {
    fn frames_a_install() {
        // SAFETY: this is the only monitor in use, and one thread runs.
        let outcome = unsafe { Monitor::native().and_then(|it| PROFILER.install(it, PLAN.events())) };
        black_box(outcome).ok();
        ten_regions();
    }

    fn frames_b_plain() {
        black_box(PROFILER.frame()).ok();
    }

    fn frames_c_begin_history() {
        // SAFETY: nothing else refers to either static.
        unsafe { HISTORY = PROFILER.history(&mut *black_box(&raw mut STORAGE)).ok() };
        ten_regions();
    }

    fn frames_d_kept() {
        // SAFETY: one thread runs.
        if let Some(history) = unsafe { &mut *black_box(&raw mut HISTORY) } {
            black_box(history.frame()).ok();
        }
    }

    /// A history is what starts the recording. The first visit makes the node.
    fn tracing_install() {
        // SAFETY: this is the only monitor in use, and nothing else refers to the storage.
        unsafe {
            black_box(Monitor::native().and_then(|it| TRACER.install(it, PLAN.events()))).ok();
            black_box(TRACER.history(&mut *black_box(&raw mut STORAGE))).ok();
        }
        tracing_region();
    }

    fn tracing_region() {
        region!(TRACER, "region");
    }
}

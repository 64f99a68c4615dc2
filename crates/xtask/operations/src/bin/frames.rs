//! The frames, siblings and traced region that `cargo xtask cost` counts, in the manner of `traced.rs`.
//!
//! Each prefix has a run of its own, so all can use one profiler.

#![no_std]
#![no_main]

use core::hint::black_box;

use operations::{Core, Monitor, PLAN, traced};
use tickmark::profile::{CallSlot, Cost, History, StaticProfiler, history_words};
use tickmark::{Count, Event, region};

const PATHS: usize = 512;
const WORDS: usize = history_words(PATHS, 3, 1);
const SIBLINGS: usize = 20;
const OTHERS: usize = 390;

static PROFILER: StaticProfiler<Monitor, PATHS> = StaticProfiler::new();
static mut SLOTS: [CallSlot<Core>; 100] = [CallSlot::EMPTY; 100];
static mut STORAGE: [u64; WORDS] = [0; WORDS];
static mut HISTORY: Option<History<'static, 'static, Monitor>> = None;

/// Three letters for each of the other paths, no two alike.
static LETTERS: [[u8; 3]; OTHERS] = {
    let (mut names, mut at) = ([[b'_'; 3]; OTHERS], 0);
    while at < OTHERS {
        (names[at][0], names[at][1]) = (b'a' + (at % 26) as u8, b'a' + (at / 26) as u8);
        at += 1;
    }
    names
};

fn install(events: &[Event<Core>]) {
    // SAFETY: this is the only monitor in use, and one thread runs.
    black_box(unsafe { Monitor::native().and_then(|pmu| PROFILER.install(pmu, events)) }).ok();
}

/// Five regions, each with one within it.
fn ten_regions() {
    for name in ["a", "b", "c", "d", "e"] {
        region!(PROFILER, name);
        region!(PROFILER, "inner");
    }
}

#[inline(never)]
fn siblings(count: usize) {
    for name in LETTERS.iter().take(count) {
        // SAFETY: they are ASCII.
        region!(PROFILER, unsafe { core::str::from_utf8_unchecked(name) });
    }
}

#[inline(always)]
fn history() -> Option<&'static mut History<'static, 'static, Monitor>> {
    // SAFETY: one thread runs, and no caller keeps it.
    unsafe { &mut *black_box(&raw mut HISTORY) }.as_mut()
}

#[inline(never)]
fn read(number: u32) -> Option<Cost> {
    PROFILER.read_path(number, |path| path.cost_at(1)).ok()??
}

traced! {
    fn frames_a_install() {
        install(PLAN.events());
        ten_regions();
        frames_b_plain();
        ten_regions();
    }

    fn frames_b_plain() {
        black_box(PROFILER.frame()).ok();
    }

    fn frames_c_other_paths() {
        siblings(OTHERS);
        frames_b_plain();
        ten_regions();
    }

    fn frames_d_after_others() {
        black_box(PROFILER.frame()).ok();
    }

    /// With the ring full, as it mostly is.
    fn frames_e_fill_history() {
        // SAFETY: nothing else refers to either static.
        unsafe { HISTORY = PROFILER.history(&mut *black_box(&raw mut STORAGE)).ok() };
        while history().is_some_and(|history| history.missed().overwritten < 2) {
            ten_regions();
            frames_f_kept();
        }
        ten_regions();
    }

    fn frames_f_kept() {
        black_box(history().map(History::frame));
    }

    fn siblings_a_install() {
        install(&[Event::CYCLES, Event::INSTRUCTIONS]);
        siblings(SIBLINGS);
    }

    fn siblings_b_twenty() {
        siblings(black_box(SIBLINGS));
    }

    /// The parent is the region after the siblings.
    fn siblings_c_frame() {
        // SAFETY: nothing else refers to either static.
        unsafe { HISTORY = PROFILER.history(&mut *black_box(&raw mut STORAGE)).ok() };
        {
            region!(PROFILER, "parent");
            siblings(2);
        }
        frames_f_kept();
        // The first read of a frame also finds each path's row.
        siblings_f_last_frame();
    }

    fn siblings_d_leaf() -> bool {
        black_box(read(1)).is_some()
    }

    fn siblings_e_parent() -> bool {
        black_box(read(SIBLINGS as u32 + 1)).is_some()
    }

    fn siblings_f_last_frame() -> bool {
        let last = history().and_then(|history| history.last());
        let counts: Option<[Count; 2]> = last.and_then(|last| last.region(SIBLINGS as u32 + 1)?.counts_at(1));
        black_box(counts).is_some()
    }

    /// The first visit makes the node.
    fn tracing_install() {
        install(PLAN.events());
        // SAFETY: nothing else refers to the slots.
        black_box(PROFILER.trace(unsafe { &mut *black_box(&raw mut SLOTS) })).ok();
        tracing_region();
    }

    fn tracing_region() {
        region!(PROFILER, "region");
    }
}

//! Two tasks that a timer preempts each get their own count. Their regions name no profiler, as a
//! library's would. It prints records for `tickmark report`.

#![no_std]
#![no_main]

use core::hint::black_box;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use board::work::{self, WITNESS};
use board::{Console, Monitor, Outcome, ensure, println};
use tickmark::profile::Threads;
use tickmark::region;
use tickmark::report::log::Log;

board::entry!(main);

tickmark::global_profiler! {
    static THREADS: Threads<Monitor, 4, 2>;
}

static SWITCHES: AtomicU32 = AtomicU32::new(0);
static IS_MIXED: AtomicBool = AtomicBool::new(false);

/// Each task's name, and its region's name, calls and turns in a call.
const TASKS: [(&str, &str, u32, u32); 2] =
    [("main", "update", 10, 100_000), ("audio", "mix", 300, 2000)];
/// A number that has no profiler.
const HANDLER: u32 = 2;
/// The events by which a call site may differ from the one that was calibrated.
const MOST_UNCALIBRATED: u64 = 4;

fn main() -> Outcome {
    // SAFETY: the firmware is privileged, and each monitor counts only while its task runs. The
    // scheduler has yet to start, and will tell of every switch.
    unsafe {
        THREADS.follow_switches(Monitor::native()?)?;
        for task in [1, 0] {
            THREADS.switch_to(task)?;
            THREADS.install(Monitor::native()?, &[WITNESS])?;
        }
        check_calibration()?;
        board::tasks::start(audio, on_switch);
    }
    run(0);
    while !IS_MIXED.load(Relaxed) {
        core::hint::spin_loop();
    }
    board::tasks::stop();

    let mut log = Log::begin(Console)?;
    for (task, (name, ..)) in (0..).zip(TASKS) {
        // SAFETY: the scheduler has stopped, so this task stands in for each.
        unsafe { THREADS.switch_to(task) }?;
        log.thread(task, name)?;
        log.profile(board::NAME, &THREADS.profile()?)?;
        check(task as usize)?;
    }
    log.end()?;
    let switches = SWITCHES.load(Relaxed);
    ensure!(switches >= 20, "there were only {switches} switches");
    Ok(())
}

fn on_switch(next: u32) {
    // SAFETY: interrupts are masked, and the handler ends before `next` runs.
    let left = unsafe { THREADS.switch_to(HANDLER) };
    {
        region!("schedule");
        SWITCHES.store(SWITCHES.load(Relaxed) + 1, Relaxed);
    }
    // SAFETY: interrupts are still masked, and the handler's region has ended.
    left.and(unsafe { THREADS.switch_to(next) }).unwrap();
}

fn audio() {
    run(1);
    IS_MIXED.store(true, Relaxed);
}

fn run(task: usize) {
    let (_, name, calls, turns) = TASKS[task];
    for _ in 0..calls {
        {
            region!(name);
            work::spin(black_box(turns));
        }
        THREADS.frame().unwrap();
    }
}

fn total(name: &str) -> Outcome<u64> {
    let profile = THREADS.profile()?;
    let path = profile.find(&[name]);
    match path.and_then(|path| work::trusted(WITNESS, path.cost(WITNESS).total)) {
        Some(total) => Ok(total),
        None => board::fail!("{name} has no trusted count:\n{profile}"),
    }
}

fn check(task: usize) -> Outcome {
    let (_, name, calls, turns) = TASKS[task];
    let alone = work::per_turn(WITNESS).unwrap_or(0) * u64::from(calls * turns);
    let counted = total(name)?;
    println!("{name}: {counted} {WITNESS}, where its loop takes {alone}");
    ensure!(counted.abs_diff(alone) * 50 <= alone, "that is over 2% off");
    Ok(())
}

#[inline(never)]
fn check_calibration() -> Outcome {
    // The first call makes the path.
    for _ in 0..2 {
        THREADS.reset()?;
        region!("empty");
    }
    let counted = total("empty")?;
    ensure!(
        counted <= MOST_UNCALIBRATED,
        "an empty region has {counted}"
    );
    Ok(())
}

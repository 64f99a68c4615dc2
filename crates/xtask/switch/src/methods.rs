//! The methods that the page's program leaves out. No line here depends on the monitor.

use core::fmt::Write;
use core::hint::black_box;

use tickmark::measure::{Benchmark, Passes, SelfTest, Totals};
use tickmark::profile::{CallSlot, StaticProfiler, Threads, history_words};
use tickmark::report::log::Log;
use tickmark::{Error, Event, Pmu, plan, region};

use crate::{Monitor, PROFILER, monitor, physics, step_world};

static TRACER: StaticProfiler<Monitor, 4> = StaticProfiler::new();
static mut CALL_SLOTS: [CallSlot<<Monitor as Pmu>::Core>; 8] = [CallSlot::EMPTY; 8];
static THREADS: Threads<Monitor, 4, 2> = Threads::new();

pub fn run(out: &mut impl Write) -> Result<(), Error> {
    count(out)?;
    let events = [Event::CYCLES];
    // SAFETY: there is one thread.
    unsafe {
        TRACER.install(monitor()?, &events)?;
        THREADS.install(monitor()?, &events)?;
    }
    let slots = &raw mut CALL_SLOTS;
    // SAFETY: this runs once, and nothing else names the slots.
    TRACER.trace(unsafe { &mut *slots })?;
    let mut storage = [0; history_words(4, 1, 1)];
    let mut history = TRACER.history(&mut storage)?;
    black_box([with_regions, without_regions].map(black_box::<fn()>))[0]();
    history.frame()?;
    THREADS.frame()?;
    if let Some(frame) = history.last() {
        writeln!(out, "{}", frame.table(Event::CYCLES))?;
    }
    writeln!(out, "{}", THREADS.profile()?)?;
    // The page's log is to be the only one.
    let mut log = Log::begin(Discard)?;
    let mut table = log.history("traced", &history)?;
    Ok(log.frames(&mut table, &mut history)?)
}

fn count(out: &mut impl Write) -> Result<(), Error> {
    let (mut pmu, plan) = (monitor()?, plan![Event::CYCLES_OR_TIME]);
    writeln!(out, "{}", SelfTest::run(&mut pmu)?)?;
    writeln!(out, "{}", pmu.measure(&plan, step_world)?.1)?;
    writeln!(out, "{}", pmu.start(&plan)?.stop().counts()?)?;
    let mut totals = Totals::new(&plan);
    totals.start(&mut pmu)?;
    totals.poll(&mut pmu)?;
    writeln!(out, "{}", totals.stop(&mut pmu)?)?;
    let passes = Passes::<_, 1>::new(plan.events())?;
    let benchmark = Benchmark::run(&mut pmu, &passes, 0, &mut [[0]; 3], || ())?;
    Ok(writeln!(out, "{benchmark}")?)
}

/// With the monitor that is nothing, these two must be the same code.
#[unsafe(no_mangle)]
fn with_regions() {
    region!(PROFILER, "named");
    region!(TRACER, "traced");
    region!(THREADS, "threaded");
    physics();
}

#[unsafe(no_mangle)]
fn without_regions() {
    step_world();
}

struct Discard;

impl Write for Discard {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        black_box(text);
        Ok(())
    }
}

//! The monitor that is nothing. `cargo xtask ci switch` looks at the code that it leaves.

use tickmark::clock::Nothing;
use tickmark::profile::{Node, Profiler, StaticProfiler, Threads};
use tickmark::report::log::Log;
use tickmark::{Error, Event, Marks, Pmu, plan, region};

#[test]
fn a_window_runs_its_work_and_counts_nothing() {
    let plan = plan![Event::CYCLES_OR_TIME];
    let (answer, counts) = Nothing.measure(&plan, || 42).unwrap();
    assert_eq!((answer, size_of::<Nothing>()), (42, 0));
    assert_eq!(counts.get(Event::CYCLES).marks(), Marks::UNSUPPORTED);
}

#[test]
fn every_kind_of_profiler_succeeds_and_reports_nothing() -> Result<(), Error> {
    static STATIC: StaticProfiler<Nothing, 4> = StaticProfiler::new();
    static THREADS: Threads<Nothing, 4, 2> = Threads::new();
    let (events, mut nodes) = ([Event::CYCLES], Node::array::<4>());
    let profiler = Profiler::new(Nothing, &mut nodes, &events)?;
    unsafe { STATIC.install(Nothing, &events) }?;
    unsafe { THREADS.install(Nothing, &events) }?;
    region!(profiler, "one");
    region!(STATIC, "two");
    region!(THREADS, "three");
    profiler.frame().and(THREADS.frame())?;

    let mut log = Log::begin(String::new())?;
    let mut history = STATIC.history(&mut [])?;
    history.freeze_over(Event::CYCLES, 1, 0)?;
    history.frame()?;
    let mut table = log.history("run", &history)?;
    log.frames(&mut table, &mut history)?;
    assert!(profiler.history(&mut [])?.last().is_none());
    log.profile("run", &profiler.profile()?)?;
    log.profile("run", &STATIC.profile()?)?;
    log.profile("run", &THREADS.profile()?)?;
    assert_eq!(log.end()?.lines().count(), 2);
    Ok(())
}

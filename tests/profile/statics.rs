//! A profiler in a `static`, switched on and off.

#![allow(unsafe_code)]

use tickmark::armv6::{Arm1176, Monitor};
use tickmark::profile::{RegionId, StaticProfiler};
use tickmark::{Error, Event, region};

use crate::{Mock, new_cpu, rows};

type Pmu = Monitor<Arm1176, Mock<Arm1176>>;

#[test]
fn regions_count_from_the_one_install() {
    static PROFILER: StaticProfiler<Pmu, 1> = StaticProfiler::new();
    let cpu = new_cpu();
    // SAFETY: only this test's thread uses the profiler.
    let install = |events: &[_]| unsafe { PROFILER.install(Monitor::new(cpu).unwrap(), events) };

    let early = PROFILER.region("early");
    assert_eq!(PROFILER.frame(), Err(Error::NotInstalled));
    assert_eq!(install(&[Event::CYCLES; 17]), Err(Error::TooManyEvents(16)));
    install(&[Event::CYCLES]).unwrap();
    {
        region!(PROFILER, "work");
        drop(early);
        cpu.emit(Event::CYCLES, 9);
        assert_eq!(PROFILER.current().number(), 1);
    }
    assert_eq!(
        rows(&PROFILER.profile().unwrap()),
        [("work".into(), [1, 9, 9, 9])]
    );
    PROFILER.reset().unwrap();
    assert_eq!(
        rows(&PROFILER.profile().unwrap()),
        [("work".into(), [0; 4])]
    );
    assert_eq!(PROFILER.with_monitor(|_| 5), Ok(Some(5)));
    assert_eq!(install(&[Event::CYCLES]), Err(Error::AlreadyInstalled));
}

#[test]
fn switched_off_it_touches_no_register() {
    static PROFILER: StaticProfiler<Pmu, 8, false> = StaticProfiler::new();
    let cpu = new_cpu();
    let pmu = Monitor::new(cpu).unwrap();
    cpu.clear_log();
    // SAFETY: only this test's thread uses the profiler.
    unsafe { PROFILER.install(pmu, &[Event::CYCLES]) }.unwrap();
    region!(PROFILER, "work");
    assert_eq!(PROFILER.current(), RegionId::NONE);
    assert_eq!((PROFILER.frame(), PROFILER.reset()), (Ok(()), Ok(())));
    assert_eq!(PROFILER.with_monitor(|_| ()), Ok(None));
    assert_eq!(PROFILER.profile().unwrap().to_string(), "");
    assert_eq!(cpu.accesses(), 0);
}

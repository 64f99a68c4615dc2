//! Behind system calls, which cost something and can fail.

use tickmark::console::{n3ds, vita, wiiu};
use tickmark::driver::Driver;
use tickmark::driver::TickRate;
use tickmark::mock::{self, Cpu, Model};
use tickmark::profile::Profiler;
use tickmark::{Error, Event, Marks, Pmu, region};

use crate::{assert_rows, nodes, profiler};

fn two_frames<C: Model, P: Pmu<Core = C>, const GROUPS: usize>(
    cpu: &Cpu<C>,
    profiler: &Profiler<P, GROUPS>,
) -> [Result<(), Error>; 2] {
    [(); 2].map(|()| {
        {
            region!(profiler, "outer");
            cpu.emit(Event::CYCLES, 1000);
            region!(profiler, "inner");
            cpu.emit(Event::CYCLES, 5000);
            cpu.emit(Event::BRANCHES, 70);
        }
        profiler.frame()
    })
}

fn open_vita<'s, 'h>(system: &'s mock::Vita<'h>) -> vita::Monitor<&'s mock::Vita<'h>> {
    let (id, status) = system.load_start_module();
    let module = vita::Module::started(id, status).unwrap();
    vita::Monitor::new(system, module.with_time_base()).unwrap()
}

fn check<C: Model>(cpu: &Cpu<C>, pmu: impl Pmu<Core = C>) {
    let profiler = profiler(pmu, 2, &[Event::CYCLES]);
    assert_eq!(two_frames(cpu, &profiler), [Ok(()); 2]);
    assert_rows(
        &profiler,
        &[
            ("outer", [2, 12_000, 2000, 6000]),
            ("outer/inner", [2, 10_000, 10_000, 5000]),
        ],
    );
}

#[test]
fn regions_work_on_each_console() {
    let system = mock::N3ds::new();
    check(system.cpu(), n3ds::Monitor::new(&system).unwrap());

    let system = mock::Vita::new();
    let mut pmu = open_vita(&system);
    pmu.use_time_base(444).unwrap();
    check(system.cpu(), pmu);

    let system = mock::WiiU::new();
    check(system.cpu(), wiiu::Monitor::new(&system).unwrap());
}

#[test]
fn the_vita_times_frames_only_with_its_time_base() {
    let system = mock::Vita::new();
    let mut pmu = open_vita(&system);
    assert_eq!(pmu.tick_rate(), None);
    pmu.use_time_base(444).unwrap();
    assert_eq!(pmu.tick_rate(), Some(TickRate::Hertz(1_000_000)));
}

#[test]
fn the_vita_sees_a_wrap_only_with_its_time_base() {
    for (has_clock, marks) in [
        (false, Marks::WRAP_UNKNOWN),
        (true, Marks::POSSIBLY_WRAPPED),
    ] {
        let system = mock::Vita::new();
        let mut pmu = open_vita(&system);
        if has_clock {
            pmu.use_time_base(444).unwrap();
        }
        let profiler = profiler(pmu, 0, &[Event::CYCLES]);
        system.cpu().emit(Event::CYCLES, (1 << 32) + 9);
        let profile = profiler.profile().unwrap();
        assert_eq!(
            profile.root().unwrap().cost(Event::CYCLES).total.marks(),
            marks
        );
    }
}

#[test]
fn an_emulator_that_writes_nothing_gives_no_figure() {
    let system = mock::N3ds::new();
    system.set_emulated(true);
    let profiler = profiler(n3ds::Monitor::new(&system).unwrap(), 2, &[Event::CYCLES]);
    assert_eq!(two_frames(system.cpu(), &profiler), [Ok(()); 2]);
    let profile = profiler.profile().unwrap();
    assert!(
        profile
            .paths()
            .all(|path| path.cost(Event::CYCLES).total.marks() == Marks::NOT_COUNTING)
    );
}

#[test]
fn a_failure_of_any_one_call_is_told_and_gives_no_wrong_figure() {
    let events = [
        Event::CYCLES,
        Event::INSTRUCTIONS,
        Event::BRANCH_MISSES,
        Event::BRANCHES,
    ];
    let (mut drops, mut errors) = (0, 0);
    for failing in 0.. {
        let system = mock::N3ds::new();
        let pmu = n3ds::Monitor::new(&system).unwrap();
        let profiler: Profiler<_, 2> = Profiler::new(pmu, nodes(2), &events).unwrap();
        let before = system.calls();
        system.fail_calls(failing, 1, -5);
        let frames = two_frames(system.cpu(), &profiler);
        if system.calls() - before <= failing {
            break;
        }
        let profile = profiler.profile().unwrap();
        let failed = frames.contains(&Err(Error::System(-5)));
        (drops, errors) = (drops + profile.drops().unread, errors + u32::from(failed));

        let inner = profile.find(&["outer", "inner"]).unwrap();
        // The 3DS's clock may fail untold, since its flags make the clock needless.
        let is_whole = inner.calls() == 2 && inner.cost(Event::CYCLES).total.is_exact();
        assert!(
            failed || profile.drops().unread > 0 || is_whole,
            "call {failing}"
        );
        for (event, each) in [
            (Event::CYCLES, 5000),
            (Event::BRANCHES, 70),
            (Event::BRANCH_MISSES, 0),
        ] {
            let total = inner.cost(event).total.value();
            assert!(
                total.is_none_or(|total| total == each * inner.calls()),
                "{event}, call {failing}: {total:?}"
            );
        }
    }
    assert!(drops > 0 && errors > 0);
}

#[test]
fn a_failure_while_calibrating_is_an_error() {
    let system = mock::N3ds::new();
    let pmu = n3ds::Monitor::new(&system).unwrap();
    system.fail_calls(40, 1, -5);
    let result: Result<Profiler<_>, _> = Profiler::new(pmu, nodes(2), &[Event::CYCLES]);
    assert_eq!(result.unwrap_err(), Error::System(-5));
}

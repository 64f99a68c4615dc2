//! Each refusal names its cause, and leaves the monitor as it was.

use tickmark::measure::Totals;
use tickmark::{Error, Event, Marks, Modes, Plan, Pmu, plan};

use super::fake::PARANOID;
use super::{Fake, Unwrapped, World, generic, refused, sound};
use crate::kernel::Failure;
use crate::native::elsewhere;
use crate::{Generic, Monitor, Refusal};

const BOTH_MODES: Plan<Generic, 2> =
    plan![Event::INSTRUCTIONS, Event::CYCLES.in_modes(Modes::DEFAULT)];
const USER_MODE: Plan<Generic, 1> = plan![Event::INSTRUCTIONS];

fn failing(failure: Failure) -> World {
    let mut world = World::pc();
    world.open_failure = Some(failure);
    world
}

fn without_counters() -> World {
    let mut world = World::pc();
    world.counters.clear();
    world
}

fn unfiltered(level: &str) -> World {
    let mut world = World::arm(&[(0xB76, 2)]).with(PARANOID, level);
    world.lacks_mode_filter = true;
    world
}

#[test]
fn a_constructor_names_the_cause_and_the_cure() {
    let at = |level| World::pc().with(PARANOID, level);
    let status = |world: World, mode| {
        world.with(
            "/proc/thread-self/status",
            &format!("Name:\tx\nSeccomp:\t{mode}\nSeccomp_filters:\t1\n"),
        )
    };
    let mut no_perf = status(failing(Failure::NoSuchCall), 2);
    no_perf.files.remove(PARANOID);
    let guest = without_counters().with("/proc/cpuinfo", "flags\t\t: fpu hypervisor lahf_lm\n");
    for (world, wanted, words) in [
        (
            at("3\n"),
            Refusal::Paranoid(3),
            "is 3, which lets only root count: run `sudo sysctl",
        ),
        (at("4\n"), Refusal::Paranoid(4), "perf_event_paranoid is 4"),
        (status(at("3\n"), 2), Refusal::Paranoid(3), "is 3"),
        (
            status(failing(Failure::NotPermitted), 2),
            Refusal::Seccomp,
            "--cap-add PERFMON",
        ),
        (
            status(failing(Failure::NoSuchCall), 2),
            Refusal::Seccomp,
            "container",
        ),
        (
            status(failing(Failure::NotPermitted), 0),
            Refusal::Policy,
            "security policy",
        ),
        (failing(Failure::Denied), Refusal::Policy, "SELinux"),
        (no_perf, Refusal::NoPerf, "CONFIG_PERF_EVENTS"),
        (
            guest,
            Refusal::VirtualMachine,
            "virtual machine has no counters",
        ),
        (without_counters(), Refusal::NoDriver, "device tree"),
        (
            unfiltered("2\n"),
            Refusal::NoModeFilter,
            "perf_event_paranoid=1",
        ),
        (
            failing(Failure::TooManyFiles),
            Refusal::TooManyFiles,
            "ulimit -n",
        ),
        (
            failing(Failure::Other(16)),
            Refusal::System(16),
            "os error 16",
        ),
    ] {
        let refusal = Monitor::<Generic, Fake>::new(Fake::new(world), true).unwrap_err();
        assert_eq!(refusal, wanted);
        assert!(refusal.to_string().contains(words), "{refusal}");
        if cfg!(target_os = "linux") && wanted != Refusal::System(16) {
            assert_eq!(Error::from(refusal).to_string(), refusal.to_string());
        }
    }
}

#[test]
fn another_system_says_that_it_is_not_linux() {
    let refusal = Monitor::<Generic, _>::new(elsewhere::Native, false).err();
    assert_eq!(refusal, Some(Refusal::NotLinux));
}

#[test]
fn a_refused_plan_loses_nothing() {
    let mut few_files = World::pc();
    few_files.most_files = Some(6);
    let many = plan![
        Event::CYCLES,
        Event::BRANCHES,
        Event::BRANCH_MISSES,
        Event::PAGE_FAULTS,
        Event::TASK_CLOCK,
        Event::MINOR_FAULTS
    ];
    for (world, selection, wanted) in [
        (
            World::pc().with(PARANOID, "2\n"),
            BOTH_MODES.selection(),
            Refusal::KernelMode(2),
        ),
        (few_files, many.selection(), Refusal::TooManyFiles),
    ] {
        let (mut pmu, kernel) = generic(world);
        let mut totals = Totals::new(&USER_MODE);
        totals.start(&mut pmu).unwrap();
        kernel.emit(Event::INSTRUCTIONS, 5);
        refused(&kernel, wanted.into(), || pmu.select(selection));
        kernel.emit(Event::INSTRUCTIONS, 7);
        assert_eq!(
            sound(totals.stop(&mut pmu).unwrap().get(Event::INSTRUCTIONS)),
            12
        );
    }
}

#[test]
fn a_preset_says_that_it_counts_user_mode() {
    let (mut pmu, kernel) = generic(World::pc().with(PARANOID, "2\n"));
    let counts = pmu.counted(&USER_MODE, || kernel.emit(Event::INSTRUCTIONS, 5));
    assert!(counts.to_string().contains("5  instructions:u"), "{counts}");
}

#[test]
fn a_core_with_no_filter_refuses_one_mode_alone() {
    let (mut pmu, kernel) = generic(unfiltered("1\n"));
    refused(&kernel, Refusal::NoModeFilter.into(), || {
        pmu.select(USER_MODE.selection())
    });
    let event = BOTH_MODES.events()[1];
    let plan = Plan::<_, 1>::new(&[event]).unwrap();
    assert_eq!(
        sound(pmu.counted(&plan, || kernel.emit(event, 5)).get(event)),
        5
    );
}

#[test]
fn software_events_count_where_there_are_no_counters() {
    let kernel = Fake::new(without_counters());
    let mut pmu = Monitor::<Generic, Fake>::new(kernel.clone(), false).unwrap();
    let plan = plan![Event::CYCLES, Event::PAGE_FAULTS];
    let counts = pmu.counted(&plan, || kernel.emit(Event::PAGE_FAULTS, 3));
    assert_eq!(counts.get(Event::CYCLES).marks(), Marks::UNSUPPORTED);
    assert_eq!(sound(counts.get(Event::PAGE_FAULTS)), 3);
}

#[test]
fn software_events_count_on_a_core_with_no_filter() {
    for level in ["2\n", "1\n"] {
        let kernel = Fake::new(unfiltered(level));
        let mut pmu = Monitor::<Generic, Fake>::new(kernel.clone(), false).unwrap();
        let plan = plan![Event::CYCLES, Event::PAGE_FAULTS];
        let counts = pmu.counted(&plan, || kernel.emit(Event::PAGE_FAULTS, 3));
        assert_eq!(counts.get(Event::CYCLES).marks(), Marks::UNSUPPORTED);
        assert_eq!(sound(counts.get(Event::PAGE_FAULTS)), 3);

        let event = BOTH_MODES.events()[1];
        let both = pmu.measure(&BOTH_MODES, || kernel.emit(event, 5));
        let wanted = match level {
            "1\n" => Ok(5),
            _ => Err(Refusal::KernelMode(2).into()),
        };
        assert_eq!(both.map(|((), counts)| sound(counts.get(event))), wanted);
    }
}

#[test]
fn a_failed_read_is_an_error_and_no_count() {
    let (mut pmu, kernel) = generic(World::pc());
    let fail = || kernel.world().read_failure = Some(Failure::Other(5));
    assert_eq!(pmu.measure(&USER_MODE, fail).err(), Some(Error::System(5)));
}

//! The monitor on whatever kernel runs the tests. Each test asserts something, whichever way it
//! answers.

use std::hint::black_box;
use std::{fs, thread};
use tickmark::driver::Driver;

use tickmark::measure::Calibration;
use tickmark::{Event, Marks, Pmu, plan};
use tickmark_linux::{Monitor, Refusal};

/// Asserts that the machine shows what the refusal says of it.
fn confirm(refusal: Refusal) {
    let text = |path| fs::read_to_string(path).unwrap_or_default();
    let level = text("/proc/sys/kernel/perf_event_paranoid")
        .trim()
        .parse()
        .ok();
    let is_true = match refusal {
        Refusal::Paranoid(named) => level == Some(named) && named > 2,
        Refusal::Seccomp => !text("/proc/self/status").contains("Seccomp:\t0"),
        Refusal::VirtualMachine | Refusal::NoDriver => level.is_some() && !has_driver(),
        Refusal::NoModeFilter => has_driver(),
        Refusal::Policy => level.is_some(),
        Refusal::NoPerf => cfg!(target_os = "linux"),
        Refusal::NotLinux => !cfg!(target_os = "linux"),
        _ => false,
    };
    assert!(is_true, "{refusal}");
}

fn has_driver() -> bool {
    let devices = fs::read_dir("/sys/bus/event_source/devices").into_iter();
    let mut paths = devices.flatten().flatten().map(|entry| entry.path());
    paths.any(|path| path.join("events/cpu-cycles").exists() || path.join("cpus").exists())
}

#[test]
fn counts_the_known_loop_or_says_why_not() {
    let (mut pmu, other) = match (Monitor::native(), Monitor::native()) {
        (Ok(pmu), Ok(other)) => (pmu, other),
        (first, second) => return confirm(first.and(second).unwrap_err()),
    };
    let calibration = Calibration::new(&mut pmu, &plan![Event::INSTRUCTIONS]).unwrap();
    let ((), tally) = calibration
        .measure(&mut pmu, || other.spin(10_000_000))
        .unwrap();
    let count = tally.get(Event::INSTRUCTIONS);
    match count.exact() {
        Some(value) => assert!(value.abs_diff(30_000_000) < 300_000, "{value}"),
        // Another program is on the counters.
        None => assert!(
            count
                .marks()
                .intersects(Marks::SCALED | Marks::NOT_SCHEDULED),
            "{count:?}"
        ),
    }
}

#[test]
fn counts_this_threads_page_faults_and_no_others() {
    // Too large for the allocator to keep, so each is mapped afresh. A page may be a huge one.
    const BYTES: usize = 64 << 20;
    const LEAST_PAGES: u64 = 16;
    let touch = || drop(black_box(vec![1_u8; BYTES]));

    let mut pmu = match Monitor::native_or_software() {
        Ok(pmu) => pmu,
        Err(refusal) => return confirm(refusal),
    };
    let plan = plan![Event::PAGE_FAULTS, Event::TASK_CLOCK];
    let ((), own) = pmu.measure(&plan, touch).unwrap();
    let elsewhere = || thread::spawn(touch).join().unwrap();
    let ((), waiting) = pmu.measure(&plan, elsewhere).unwrap();
    let faults = [own, waiting].map(|counts| counts.get(Event::PAGE_FAULTS).exact().unwrap());
    assert!(
        faults[0] >= LEAST_PAGES && faults[1] < faults[0],
        "{own}\n{waiting}"
    );
    assert!(own.get(Event::TASK_CLOCK).exact() > Some(0), "{own}");

    let plan = plan![Event::CYCLES];
    if let Err(refusal @ (Refusal::VirtualMachine | Refusal::NoDriver)) = Monitor::native() {
        let ((), counts) = pmu.measure(&plan, || ()).unwrap();
        assert_eq!(
            counts.get(Event::CYCLES).marks(),
            Marks::UNSUPPORTED,
            "{refusal}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn a_count_that_prctl_switched_is_marked_and_no_other_is() {
    const OFF: libc::c_int = libc::PR_TASK_PERF_EVENTS_DISABLE;
    const ON: libc::c_int = libc::PR_TASK_PERF_EVENTS_ENABLE;
    // SAFETY: neither option takes an argument.
    let prctl = |option| assert_eq!(unsafe { libc::prctl(option) }, 0);
    let touch = || drop(black_box(vec![1_u8; 64 << 20]));

    let mut pmu = match Monitor::native_or_software() {
        Ok(pmu) => pmu,
        Err(refusal) => return confirm(refusal),
    };
    let plan = plan![Event::TASK_CLOCK, Event::PAGE_FAULTS];
    let mut faults = |work: &dyn Fn()| pmu.measure(&plan, work).unwrap().1.get(Event::PAGE_FAULTS);
    for last in [OFF, ON] {
        let switched = faults(&|| {
            prctl(OFF);
            touch();
            prctl(last);
        });
        assert!(switched.marks().contains(Marks::DISTURBED), "{switched:?}");
        let whole = faults(&touch).exact().unwrap();

        // Between windows, it neither adds to the next nor marks it.
        prctl(last);
        touch();
        let empty = faults(&|| ()).exact().unwrap();
        assert!(empty < whole / 2, "{empty} beside {whole}");
    }
    assert!((0..1000).all(|_| faults(&|| ()).exact().is_some()));
}

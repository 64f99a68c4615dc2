use tickmark::console::wiiu::{Mask, Monitor};
use tickmark::mock::{Access, Mode, WiiU};
use tickmark::powerpc::{Espresso, Mmcrs, Register, espresso::*};
use tickmark::{Counter, Marks, Modes};

use crate::*;

#[test]
fn a_mode_filter_works_or_is_refused() {
    const IN_USER: Event<Espresso> = CPU_CYCLES.in_modes(Modes::USER);
    for (drops, expected) in [
        (false, Ok(Some(3))),
        (true, Err(Error::NoModeFilter(Modes::USER))),
    ] {
        let system = WiiU::new();
        system.set_drops_controls(drops);
        let (cpu, mut pmu) = (system.cpu(), Monitor::new(&system).unwrap());
        let plan = plan![IN_USER];
        let outcome = pmu.measure(&plan, || {
            cpu.spin(1);
            cpu.in_mode(Mode::Kernel, || cpu.spin(10));
        });
        assert_eq!(
            outcome.map(|((), counts)| counts.get(IN_USER).exact()),
            expected
        );
    }
}

#[test]
fn a_change_of_one_selector_leaves_the_others_running() {
    let system = WiiU::new();
    let mut pmu = Monitor::new(&system).unwrap();
    drop(
        pmu.start(&plan![L2_HITS, L1_ICACHE_MISSES, L1_DCACHE_MISSES])
            .unwrap(),
    );
    work(system.cpu());
    system.cpu().clear_log();
    pmu.counter(C0).unwrap().select(CPU_CYCLES).unwrap();
    let writes = system
        .cpu()
        .log()
        .filter(|access| matches!(access, Access::Write(..)));
    assert_eq!(
        Vec::from_iter(writes),
        [Access::Write(Register::Mmcr0.into(), 0x45)]
    );
    work(system.cpu());
    system.cpu().emit(L1_DCACHE_MISSES, 2);
    assert_eq!(
        [pmu.read::<0>(), pmu.read::<1>(), pmu.read::<2>()],
        [300, 14, 2]
    );
}

#[test]
fn a_read_makes_no_call() {
    let system = WiiU::new();
    let mut pmu = Monitor::new(&system).unwrap();
    pmu.counter(C2).unwrap().write(9).unwrap();
    let calls = system.calls();
    assert_eq!(pmu.read::<2>(), 9);
    assert_eq!(pmu.counter(C2).unwrap().read(), Ok(9));
    assert_eq!(system.calls(), calls);
}

#[test]
fn a_move_to_another_core_never_yields_its_counts() {
    let system = WiiU::new();
    let mut pmu = Monitor::new(&system).unwrap();
    let outcome = measured(&mut pmu, || system.move_to_core(2));
    assert_eq!(outcome, Err(Error::Disturbed));

    let plan = plan![CPU_CYCLES];
    let running = pmu.start(&plan).unwrap();
    work(system.cpu());
    let mut stopped = running.stop();
    system.move_to_core(0);
    assert_eq!(stopped.counts().unwrap().get(CPU_CYCLES).exact(), Some(300));
    let error = stopped.resume().stop().counts().err();
    assert_eq!(error, Some(Error::Disturbed));
}

#[test]
fn other_code_that_takes_the_counters_is_noticed() {
    let system = WiiU::new();
    let mut pmu = Monitor::new(&system).unwrap();
    let steal = || system.os_set_performance_monitor([1, 2 << 6, 0, 0, 0, 0, 0]);
    assert_eq!(measured(&mut pmu, steal), Err(Error::Disturbed));
    assert_eq!(system.cpu().inspect(Register::Mmcr0), 2 << 6);
}

#[test]
fn the_time_base_tells_of_a_wrap_and_leaves_out_pauses() {
    let system = WiiU::new();
    let mut pmu = Monitor::new(&system).unwrap();
    let long = || system.cpu().emit(CPU_CYCLES, 1 << 32);
    let marks = measured(&mut pmu, long).unwrap()[0].marks();
    assert_eq!(marks, Marks::POSSIBLY_WRAPPED);

    let plan = plan![CPU_CYCLES];
    let stopped = pmu.start(&plan).unwrap().stop();
    long();
    let counts = stopped.resume().stop().counts().unwrap();
    assert_eq!(counts.get(CPU_CYCLES).exact(), Some(0));
}

#[test]
fn the_raw_call_keeps_a_threshold_and_refuses_the_interrupt() {
    let system = WiiU::new();
    let mut pmu = Monitor::new(&system).unwrap();
    let mut set = |mmcr0| pmu.set_registers(Mask::MMCR0, Mmcrs { mmcr0, mmcr1: 0 }, [0; 4]);
    let calls = system.calls();
    assert_eq!(set(1 << 26), Err(Error::Unprivileged));
    assert_eq!(system.calls(), calls);
    set(20 << 16).unwrap();
    let plan = plan![SLOW_L1_MISSES];
    let misses = || (15..25).for_each(|latency| system.cpu().emit_load_misses(latency, 1));
    let counts = pmu.counted(&plan, misses);
    assert_eq!(counts.get(SLOW_L1_MISSES).exact(), Some(4));
}

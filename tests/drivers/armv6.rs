//! The ARM11's traps and controls.

use tickmark::armv6::arm1176::*;
use tickmark::armv6::{Arm11MpCore, Arm1136, Arm1176, Monitor, Register};
use tickmark::driver::Driver;
use tickmark::mock::{Access, Mode};
use tickmark::{Alarm, Counter, CounterId, Counters, Error, Feature, Interrupts, Pmu, plan};

use crate::support::{Driven, Unwrapped, mock, refused};

const FIRST: CounterId = CounterId::new(0);

#[test]
fn a_window_is_one_write_at_each_end() {
    let (mut pmu, cpu) = Arm1176::open();
    cpu.clear_log();
    let plan = plan![CPU_CYCLES, INSTR_EXEC, DCACHE_MISS];
    pmu.start(&plan).unwrap().stop();
    let write = |word| Access::Write(Register::Pmcr.into(), word);
    assert!(cpu.log().eq([write(0x0070_B707), write(0)]));
}

#[test]
fn each_cheap_read_is_its_own_counter() {
    let (mut pmu, cpu) = Arm1176::open();
    let plan = plan![CPU_CYCLES, INSTR_EXEC, DCACHE_MISS];
    let running = pmu.start(&plan).unwrap();
    [(CPU_CYCLES, 3), (INSTR_EXEC, 1), (DCACHE_MISS, 2)]
        .into_iter()
        .for_each(|(event, n)| cpu.emit(event, n));
    assert_eq!([running.read::<0>(), running.read::<1>()], [1, 2]);
    assert_eq!(running.read_cycles(), 3);
}

#[test]
fn changing_a_setting_keeps_flags_and_counts() {
    let (pmu, cpu) = Arm1176::open();
    let mut pmu = pmu.tunable();
    pmu.choose(&plan![CPU_CYCLES, INSTR_EXEC, DCACHE_MISS]);
    pmu.resume().unwrap();
    [CPU_CYCLES, INSTR_EXEC, DCACHE_MISS]
        .into_iter()
        .for_each(|event| cpu.emit(event, (1 << 32) + 9));
    // P and C read as junk, so one round could pass by luck.
    for round in 0..16 {
        pmu.stop().unwrap();
        pmu.set_export(round % 2 == 0).unwrap();
        pmu.counter(FIRST).unwrap().select(BR_EXEC).unwrap();
        pmu.enable_interrupt(FIRST).unwrap();
        pmu.resume().unwrap();
    }
    assert_eq!(pmu.overflowed(), Ok(pmu.counters()));
    assert_eq!(pmu.peek(pmu.counters()), Ok([9; 3]));
}

#[test]
fn a_flag_that_rises_during_an_acknowledgement_is_kept() {
    let (mut pmu, cpu) = Arm1176::open();
    pmu.choose(&plan![CPU_CYCLES, INSTR_EXEC]);
    pmu.resume().unwrap();
    cpu.emit(CPU_CYCLES, 1 << 32);
    cpu.clear_log();
    cpu.set_hook(&|cpu| cpu.emit(INSTR_EXEC, u64::from(cpu.accesses() == 1) << 32));
    pmu.clear_overflow(pmu.counters()).unwrap();
    assert_eq!(pmu.overflowed(), Ok(Counters::C0));
}

#[test]
fn an_interrupt_is_ended_even_when_stopped() {
    for way in 0..4 {
        let (mut pmu, cpu) = Arm1176::open();
        let plan = plan![INSTR_EXEC, CPU_CYCLES];
        pmu.choose(&plan);
        let alarm = pmu.alarm(FIRST, 10).unwrap();
        pmu.resume().unwrap();
        cpu.emit(CPU_CYCLES, 55);
        cpu.emit(INSTR_EXEC, 12);
        pmu.stop().unwrap();
        assert!(cpu.interrupt_pending());
        match way {
            0 => pmu.clear_overflow(Counters::C0).unwrap(),
            1 => assert!(alarm.service()),
            2 => alarm.cancel(),
            _ => pmu.choose(&plan),
        }
        assert!(!cpu.interrupt_pending(), "way {way}");
        cpu.emit(CPU_CYCLES, 999);
        assert_eq!(pmu.read_cycles(), if way == 3 { 0 } else { 55 });
    }
}

#[test]
fn an_unused_counter_is_parked() {
    let (mut pmu, cpu) = Arm1176::open();
    let plan = plan![INSTR_EXEC];
    let running = pmu.start(&plan).unwrap();
    cpu.emit(ICACHE_MISS, 5);
    assert_eq!(running.read::<1>(), 0);
}

#[test]
fn the_divider_is_scaled_back_and_marked() {
    let (pmu, cpu) = Arm1176::open();
    let mut pmu = pmu.tunable();
    let plan = plan![CPU_CYCLES, INSTR_EXEC];
    for divided in [true, false] {
        pmu.set_divider(divided);
        let counts = pmu.counted(&plan, || cpu.spin(6400));
        assert_eq!(
            cpu.value(CounterId::CYCLES),
            if divided { 300 } else { 19_200 }
        );
        assert_eq!(counts.get(CPU_CYCLES).value(), Some(19_200));
        assert_eq!(counts.get(CPU_CYCLES).is_exact(), !divided);
        assert_eq!(counts.get(INSTR_EXEC).exact(), Some(19_200));
    }
}

#[test]
fn controls_travel_with_a_saved_state() {
    let (pmu, cpu) = Arm1176::open();
    let mut pmu = pmu.tunable();
    pmu.set_divider(true);
    pmu.set_export(true).unwrap();
    let state = pmu.save().unwrap();
    let mut plain = Arm1176::try_open(cpu).unwrap();
    refused(cpu, Error::ConflictingControls, || plain.restore(&state));

    let mut other = plain.tunable();
    other.restore(&state).unwrap();
    let plan = plan![ETMEXTOUT_0];
    let running = other.start(&plan).unwrap();
    assert_eq!(cpu.inspect(Register::Pmcr) & 0x809, 0x809);
    drop(running.stop().resume());
    assert_eq!(cpu.inspect(Register::Pmcr) & 0x809, 0x809);
}

#[test]
fn the_mpcore_is_no_arm1176_and_has_no_export() {
    let (pmu, cpu) = Arm11MpCore::open();
    let mut pmu = pmu.tunable();
    refused(cpu, Error::Lacks(Feature::Export), || pmu.set_export(true));
    assert_eq!(pmu.set_export(false), Ok(()));
    let id = cpu.inspect(Register::Midr);
    refused(cpu, Error::WrongCore(id), || {
        Monitor::<Arm1176, _>::new(cpu)
    });
}

#[test]
fn user_mode_counts_where_access_is_open() {
    let cpu = mock::<Arm1176>();
    cpu.set_user_access(true);
    cpu.set_mode(Mode::User);
    refused(cpu, Error::Unprivileged, || Monitor::<Arm1176, _>::new(cpu));
    refused(cpu, Error::AccessClosed, || {
        Monitor::<Arm11MpCore, _>::user_mode(cpu)
    });
    refused(cpu, Error::AccessClosed, || {
        Monitor::<Arm1136, _>::user_mode(cpu)
    });

    let mut pmu = Monitor::<Arm1176, _>::user_mode(cpu).unwrap();
    refused(cpu, Error::Unprivileged, || pmu.alarm(FIRST, 10));
    crate::support::conformance::check(&mut pmu, cpu);
}

#[test]
fn the_armv7_driver_does_not_touch_c9_here() {
    let cpu = mock::<Arm1176>();
    let id = cpu.inspect(Register::Midr);
    refused(cpu, Error::WrongCore(id), || {
        tickmark::armv7::Monitor::<tickmark::armv7::Armv7, _>::new(cpu.c9())
    });
}

#[test]
fn acknowledging_when_stopped_overflows_nothing() {
    let (mut pmu, cpu) = Arm1176::open();
    pmu.choose(&plan![INSTR_EXEC, CPU_CYCLES]);
    pmu.resume().unwrap();
    cpu.emit(INSTR_EXEC, 1 << 32);
    cpu.emit(CPU_CYCLES, u32::MAX.into());
    pmu.stop().unwrap();
    cpu.set_access_cost(5, 1);
    pmu.clear_overflow(Counters::C0).unwrap();
    assert_eq!(pmu.overflowed(), Ok(Counters::empty()));
    assert_eq!(pmu.read_cycles(), u32::MAX);
}

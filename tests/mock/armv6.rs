use tickmark::armv6::{Arm11MpCore, Arm1136, Arm1176, Coprocessor, Register::*, arm1176::*};
use tickmark::armv7;
use tickmark::mock::{Cpu, Mode, Trap};

use crate::{C0, C1, CYCLES};

fn with_pmcr<'h>(pmcr: u32) -> Cpu<'h, Arm1176> {
    let cpu = Cpu::new();
    cpu.write(Pmcr, 0x707);
    cpu.write(Pmcr, pmcr);
    cpu
}

#[test]
fn counter_0_has_the_upper_event_field() {
    let cpu = with_pmcr(0x00B0_7001);
    cpu.emit(DCACHE_MISS, 3);
    cpu.emit(INSTR_EXEC, 4);
    cpu.emit(CPU_CYCLES, 5);
    cpu.write(Pmcr, 0x00B0_7000);
    cpu.spin(10);
    assert_eq!([Pmn0, Pmn1, Ccnt].map(|at| cpu.read(at)), [3, 4, 5]);
    cpu.write(Pmcr, 0b010);
    assert_eq!([C0, C1, CYCLES].map(|id| cpu.value(id)), [0, 0, 5]);
    assert_eq!(cpu.trap(), None);
}

#[test]
fn the_divider_carries_its_remainder_and_spares_the_event_counters() {
    let cpu = with_pmcr(0x0FF0_0009);
    for _ in 0..13 {
        cpu.emit(CPU_CYCLES, 10);
    }
    assert_eq!((cpu.value(CYCLES), cpu.value(C0)), (2, 130));
}

#[test]
fn a_plain_read_modify_write_does_harm() {
    let cpu = with_pmcr(0x0070_0001);
    cpu.emit(INSTR_EXEC, (1 << 32) + 5);
    assert_eq!(cpu.read(Pmcr) & 0x700, 0x100);
    for _ in 0..16 {
        cpu.write(Pmcr, cpu.read(Pmcr));
    }
    assert_eq!((cpu.read(Pmcr) & 0x700, cpu.value(C0)), (0, 0));
    assert!(matches!(cpu.trap(), Some(Trap::Unpredictable(..))));
}

#[test]
fn the_interrupt_clears_only_while_enabled() {
    let asserted = || {
        let cpu = with_pmcr(0x41);
        cpu.emit(CPU_CYCLES, 1 << 32);
        assert!(cpu.interrupt_pending());
        cpu
    };
    let cpu = asserted();
    cpu.write(Pmcr, 0x440);
    assert!(!cpu.interrupt_pending());

    let cpu = asserted();
    cpu.write(Pmcr, 0x040);
    cpu.write(Pmcr, 0x440);
    assert!(cpu.interrupt_pending());
    cpu.write(Pmcr, 0x441);
    assert!(!cpu.interrupt_pending());
}

#[test]
fn the_parking_event_idles_only_without_export() {
    for (pmcr, expected) in [(0x0200_0001, 0), (0x0200_0801, 7)] {
        let cpu = with_pmcr(pmcr);
        cpu.emit(ETMEXTOUT_0, 7);
        assert_eq!(cpu.value(C0), expected);
    }
}

#[test]
fn reserved_bits_and_unlisted_codes_trap() {
    let cpu = Cpu::<Arm11MpCore>::new();
    for pmcr in [1 << 7, 1 << 11, 1 << 28, 0x0200_0001, 0x0001_5001] {
        cpu.write(Pmcr, pmcr);
        let expected = Trap::Unpredictable(Pmcr.into(), pmcr);
        assert_eq!(cpu.take_trap(), Some(expected));
    }
    cpu.write(Pmcr, 0x014F_F001);
    assert_eq!(cpu.trap(), None);
}

#[test]
fn only_the_arm1176_opens_to_user_mode() {
    let cpu = Cpu::<Arm1176>::new();
    cpu.in_mode(Mode::User, || cpu.read(Ccnt));
    assert_eq!(cpu.take_trap(), Some(Trap::Privileged(Ccnt.into())));
    cpu.write(AccessControl, 1);
    cpu.set_mode(Mode::User);
    cpu.write(Ccnt, 1);
    assert_eq!((cpu.is_privileged(), cpu.trap()), (false, None));
    cpu.read(Midr);
    cpu.read(AccessControl);
    assert_eq!(cpu.trap(), Some(Trap::Privileged(Midr.into())));

    let cpu = Cpu::<Arm1136>::new();
    cpu.write(AccessControl, 1);
    assert_eq!(cpu.trap(), Some(Trap::Undefined(AccessControl.into())));
}

#[test]
fn c9_is_undefined() {
    use armv7::Coprocessor;
    let cpu = Cpu::<Arm1176>::new();
    assert_eq!(
        Coprocessor::read(cpu.c9(), armv7::Register::Midr),
        0x410F_B767
    );
    assert_eq!(cpu.trap(), None);
    Coprocessor::read(cpu.c9(), armv7::Register::Pmuserenr);
    let expected = Trap::Undefined(armv7::Register::Pmuserenr.into());
    assert_eq!(cpu.trap(), Some(expected));
}

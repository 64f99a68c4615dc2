//! The AArch64 model, against the manual's rules.

use tickmark::aarch64::EventCounter::{C0, C5};
use tickmark::aarch64::Register::*;
use tickmark::aarch64::{Aarch64, Coprocessor, CortexA72};
use tickmark::mock::{Access, Cpu, Mode, Model, Quirk, Trap};
use tickmark::{Event, aarch64};

const CYCLES: u64 = 1 << 31;

/// Instructions on counter 0 and the cycle counter, from zero, with these bits of PMCR.
fn running<C: Model + aarch64::Aarch64Core>(cpu: &Cpu<C>, pmcr: u64, filter: u64) {
    cpu.write(Pmevtyper(C0), 0x08 | filter);
    cpu.write(Pmccfiltr, filter);
    cpu.write(Pmcntenclr, 0xFFFF_FFFF);
    cpu.write(Pmcntenset, CYCLES | 1);
    cpu.write(Pmovsclr, 0xFFFF_FFFF);
    cpu.switch(pmcr | 0b111);
}

#[test]
fn lc_moves_only_the_flag_and_idles_the_divider() {
    for (pmcr, value, flag) in [
        (0, 1 << 38, CYCLES),
        (0x08, 1 << 32, CYCLES),
        (0x48, 1 << 38, 0),
    ] {
        let cpu = Cpu::<CortexA72>::new();
        running(&cpu, pmcr, 0);
        cpu.emit(Event::CYCLES, 1 << 38);
        assert_eq!((cpu.read(Pmovsset), cpu.read(Pmccntr)), (flag, value));
        assert_eq!(
            cpu.log().last(),
            Some(Access::ReadWide(Pmccntr.into(), value))
        );
    }
}

#[test]
fn event_counters_carry_from_pmuv3p5_whatever_lp_is() {
    for (is_wide, lp, value, flag) in [
        (false, 0x80, 1, 1),
        (true, 0, 1 << 32 | 1, 1),
        (true, 0x80, 1 << 32 | 1, 0),
    ] {
        let cpu = Cpu::<Aarch64>::new();
        cpu.set_quirk(Quirk::WideCounters, is_wide);
        running(&cpu, lp, 0);
        cpu.emit(Event::INSTRUCTIONS, 1 << 32 | 1);
        assert_eq!((cpu.read(Pmevcntr(C0)), cpu.read(Pmovsclr)), (value, flag));
    }
}

#[test]
fn each_filter_bit_has_its_level() {
    let cases = [
        (0, 11),
        (1 << 27, 111),
        (1 << 31, 1),
        (1 << 30, 10),
        (1 << 29, 1),
        (5 << 28, 11),
    ];
    for (filter, expected) in cases {
        let cpu = Cpu::<CortexA72>::new();
        running(&cpu, 0, filter);
        for (mode, n) in [(Mode::User, 1), (Mode::Kernel, 10), (Mode::Hyp, 100)] {
            cpu.in_mode(mode, || cpu.emit(Event::INSTRUCTIONS, n));
        }
        assert_eq!(cpu.read(Pmevcntr(C0)), expected, "{filter:#x}");
    }
}

#[test]
fn a_missing_counter_is_undefined_and_el0_is_kept_out() {
    let cpu = Cpu::<CortexA72>::new();
    cpu.set_counters(4);
    cpu.read(Pmevcntr(C5));
    assert_eq!(cpu.take_trap(), Some(Trap::Undefined(Pmevcntr(C5).into())));

    cpu.set_mode(Mode::User);
    for is_open in [false, true] {
        cpu.set_user_access(is_open);
        for (register, is_allowed) in [
            (Pmuserenr, true),
            (Pmceid0, is_open),
            (Midr, false),
            (Pmintenset, false),
            (CurrentEl, false),
            (MdcrEl2, false),
        ] {
            cpu.read(register);
            let expected = (!is_allowed).then_some(Trap::Privileged(register.into()));
            assert_eq!(cpu.take_trap(), expected);
        }
    }
}

#[test]
fn a_selection_reaches_the_same_counter_after_a_barrier() {
    let cpu = Cpu::<CortexA72>::new();
    cpu.write(Pmevcntr(C5), 77);
    cpu.write(Pmselr, 5);
    cpu.read(Pmxevcntr);
    assert_eq!(
        cpu.take_trap(),
        Some(Trap::MissingBarrier(Pmxevcntr.into()))
    );
    cpu.barrier();
    assert_eq!((cpu.read(Pmxevcntr), cpu.trap()), (77, None));
}

#[test]
fn pmceid_lists_what_the_core_has() {
    let cpu = Cpu::<CortexA72>::new();
    assert_eq!(cpu.read(Pmceid0) & (1 << 0x08 | 1 << 0x0C), 1 << 0x08);
    assert_eq!(cpu.read(Pmceid1) >> 1 & 1, 0);
}

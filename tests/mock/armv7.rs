use tickmark::Event;
use tickmark::armv7::{Armv7Core, Coprocessor, CortexA7, CortexA9, CortexA53, Register::*};
use tickmark::mock::{Cpu, Mode, Model, Quirk, Trap};

use crate::{C0, C1, CYCLES};

fn select<C: Model + Armv7Core>(cpu: &Cpu<C>, counter: u32) {
    cpu.write(Pmselr, counter);
    cpu.barrier();
}

/// Counter 0 with this event type, running from zero, and the cycle counter too.
fn running<'h, C: Model + Armv7Core>(event_type: u32) -> Cpu<'h, C> {
    let cpu = Cpu::new();
    for register in [Pmcntenclr, Pmintenclr, Pmovsr] {
        cpu.write(register, u32::MAX);
    }
    if !C::LAYOUT.modes.is_empty() {
        select(&cpu, 31);
        cpu.write(Pmxevtyper, 0);
    }
    select(&cpu, 0);
    cpu.write(Pmxevtyper, event_type);
    cpu.write(Pmcntenset, 0x8000_0001);
    cpu.switch(0b111);
    assert_eq!(cpu.trap(), None);
    cpu
}

#[test]
fn a_counter_needs_both_enables() {
    let cpu = running::<CortexA7>(0x08);
    cpu.spin(1);
    cpu.write(Pmcntenclr, 1);
    cpu.spin(10);
    cpu.write(Pmcntenset, 1);
    cpu.switch(0);
    cpu.spin(100);
    assert_eq!((cpu.read(Pmxevcntr), cpu.read(Pmccntr)), (3, 33));
    assert_eq!((cpu.read(Pmcntenset), cpu.trap()), (0x8000_0001, None));
}

#[test]
fn pmcr_shows_the_number_of_counters() {
    let cpu = Cpu::<CortexA7>::new();
    assert_eq!(cpu.read(Pmcr) >> 11 & 31, 4);
    cpu.set_counters(0);
    cpu.write(Pmcntenset, u32::MAX);
    assert_eq!(
        (cpu.read(Pmcr) >> 11 & 31, cpu.read(Pmcntenset)),
        (0, 1 << 31)
    );
    select(&cpu, 0);
    cpu.read(Pmxevcntr);
    assert_eq!(cpu.trap(), Some(Trap::Unpredictable(Pmselr.into(), 0)));
}

#[test]
fn a_select_takes_effect_at_the_barrier() {
    let cpu = running::<CortexA7>(0x08);
    cpu.write(Pmselr, 1);
    cpu.write(Pmxevcntr, 9);
    assert_eq!((cpu.value(C0), cpu.value(C1)), (9, 0));
    assert_eq!(cpu.trap(), Some(Trap::MissingBarrier(Pmxevcntr.into())));
}

#[test]
fn a_start_or_stop_needs_a_barrier_on_each_side() {
    let cpu = running::<CortexA7>(0x08);
    cpu.write(Pmcr, 0b1001);
    assert_eq!(cpu.trap(), None, "E did not change");
    cpu.write(Pmcr, 0);
    assert_eq!(cpu.take_trap(), Some(Trap::MissingBarrier(Pmcr.into())));
    cpu.read(Pmccntr);
    assert_eq!(cpu.take_trap(), Some(Trap::MissingBarrier(Pmccntr.into())));

    cpu.switch(1);
    cpu.spin(1);
    cpu.write(Pmcr, 0);
    assert_eq!(cpu.take_trap(), Some(Trap::MissingBarrier(Pmcr.into())));
}

#[test]
fn a_hook_between_barrier_and_write_is_no_offence() {
    let hook = |cpu: &Cpu<CortexA7>| _ = cpu.read(Pmovsr);
    let cpu = running(0x08);
    cpu.set_hook(&hook);
    cpu.switch(0);
    cpu.switch(1);
    assert_eq!(cpu.trap(), None);
}

#[test]
fn filters_pick_modes() {
    for (filter, expected) in [(0, 11), (1 << 31, 1), (1 << 30, 10), (1 << 27, 111)] {
        let cpu = running::<CortexA53>(filter | 0x08);
        for (mode, n) in [(Mode::User, 1), (Mode::Kernel, 10), (Mode::Hyp, 100)] {
            cpu.in_mode(mode, || cpu.emit(Event::INSTRUCTIONS, n));
        }
        assert_eq!(cpu.value(C0), expected, "{filter:#x}");
    }
}

#[test]
fn the_cycle_counter_has_a_filter_at_31_but_no_count() {
    let cpu = running::<CortexA7>(0x11);
    select(&cpu, 31);
    cpu.write(Pmxevtyper, 1 << 31);
    cpu.spin(1);
    assert_eq!((cpu.value(C0), cpu.value(CYCLES), cpu.trap()), (3, 0, None));
    cpu.read(Pmxevcntr);
    assert_eq!(cpu.trap(), Some(Trap::Unpredictable(Pmselr.into(), 31)));
}

#[test]
fn the_a9_has_no_filters_and_no_event_8() {
    let cpu = running::<CortexA9>(0x08);
    cpu.emit(Event::raw(0x08).unwrap(), 5);
    assert_eq!(cpu.value(C0), 0);
    for (register, value) in [(Pmxevtyper, 1 << 30), (Pmselr, 31), (Pmcr, 0x41)] {
        cpu.write(register, value);
        let expected = Trap::Unpredictable(register.into(), value);
        assert_eq!(cpu.take_trap(), Some(expected));
    }
}

#[test]
fn the_a9_loses_its_event_counters_flags() {
    let cpu = running::<CortexA9>(0x11);
    cpu.write(Pmintenset, 1);
    cpu.emit(Event::CYCLES, 1 << 32);
    assert_eq!(
        (cpu.read(Pmovsr), cpu.interrupt_pending()),
        (1 << 31, false)
    );
    cpu.set_quirk(Quirk::LosesFlags, false);
    cpu.emit(Event::CYCLES, 1 << 32);
    cpu.write(Pmcr, 0b111);
    assert_eq!(
        (cpu.read(Pmovsr), cpu.interrupt_pending()),
        (0x8000_0001, true)
    );
    cpu.write(Pmovsr, 1);
    assert_eq!(
        (cpu.read(Pmovsr), cpu.interrupt_pending()),
        (1 << 31, false)
    );
}

#[test]
fn lc_hides_the_cycle_overflow_and_dp_stops_barred_cycles() {
    let cpu = running::<CortexA53>(0x11);
    cpu.write(Pmcr, 0x41);
    cpu.emit(Event::CYCLES, 1 << 32);
    assert_eq!(cpu.read(Pmovsr), 1);
    cpu.set_quirk(Quirk::EventsStandStill, true);
    cpu.spin(1);
    cpu.write(Pmcr, 0x21);
    cpu.spin(10);
    assert_eq!((cpu.value(C0), cpu.value(CYCLES)), (0, 3));
}

#[test]
fn software_increments_only_event_0() {
    for (event, expected) in [(0x00, 1), (0x08, 0)] {
        let cpu = running::<CortexA7>(event);
        cpu.write(Pmswinc, 0b11);
        assert_eq!((cpu.value(C0), cpu.value(C1)), (expected, 0));
        cpu.read(Pmswinc);
        assert_eq!(cpu.trap(), Some(Trap::Undefined(Pmswinc.into())));
    }
}

#[test]
fn user_access_never_opens_the_interrupt_enables() {
    let cpu = Cpu::<CortexA7>::new();
    cpu.set_mode(Mode::User);
    assert_eq!((cpu.read(Pmuserenr), cpu.trap()), (0, None));
    cpu.read(Pmcr);
    assert_eq!(cpu.take_trap(), Some(Trap::Privileged(Pmcr.into())));
    cpu.set_user_access(true);
    cpu.read(Pmcr);
    for register in [Pmintenset, Pmintenclr, Pmuserenr] {
        cpu.write(register, 1);
        assert_eq!(cpu.take_trap(), Some(Trap::Privileged(register.into())));
    }
}

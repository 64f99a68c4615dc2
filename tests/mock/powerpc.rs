use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tickmark::Event;
use tickmark::mock::{Cpu, Mode, Quirk, Trap};
use tickmark::powerpc::{Coprocessor, Espresso, Gekko, Register::*, gekko::*};

use crate::{C0, C1, C2, C3};

const ENINT: u32 = 1 << 26;
const DISCOUNT: u32 = 1 << 25;
const PMC1_INTERRUPTS: u32 = 1 << 15;
const TRIGGER: u32 = 1 << 13;
/// Cycles on PMC1 and PMC2.
const CYCLES: u32 = 0x41;

fn running<'h>(mmcr0: u32, mmcr1: u32) -> Cpu<'h, Gekko> {
    let cpu = Cpu::new();
    for counter in [Pmc1, Pmc2, Pmc3, Pmc4] {
        cpu.write(counter, 0);
    }
    cpu.set_clock(0);
    cpu.write(Mmcr1, mmcr1);
    cpu.write(Mmcr0, mmcr0);
    cpu
}

fn values(cpu: &Cpu<Gekko>) -> [u32; 4] {
    [C0, C1, C2, C3].map(|id| cpu.value(id))
}

#[test]
fn a_code_means_another_event_on_each_counter() {
    let cpu = running(5 << 6 | 5, 5 << 27 | 5 << 22);
    cpu.emit(EIEIO_INSTRUCTIONS_COMPLETED, 1);
    cpu.emit(L1_ICACHE_MISSES, 2);
    cpu.emit(L1_DCACHE_MISSES, 3);
    cpu.emit(L2_CASTOUTS, 4);
    assert_eq!(
        [Upmc1, Upmc2, Upmc3, Upmc4].map(|at| cpu.read(at)),
        [1, 2, 3, 4]
    );
}

#[test]
fn clearing_mmcr0_leaves_the_upper_counters_running() {
    let cpu = running(0, 1 << 27 | 2 << 22);
    cpu.spin(2);
    assert_eq!(values(&cpu), [0, 0, 6, 6]);
}

#[test]
fn five_bits_hold_the_counters() {
    for (bit, expected) in [(31, 0), (30, 101), (29, 1010), (28, 11), (27, 1100)] {
        let cpu = running(1 << bit | CYCLES, 0);
        for (marked, n) in [(false, 1), (true, 100)] {
            cpu.set_marked(marked);
            cpu.in_mode(Mode::User, || cpu.emit(CPU_CYCLES, n));
            cpu.emit(CPU_CYCLES, 10 * n);
        }
        assert_eq!(cpu.value(C0), expected, "bit {bit}");
    }
}

#[test]
fn dolphin_ignores_dis_and_has_no_mirrors() {
    let cpu = running(1 << 31 | CYCLES, 0);
    cpu.set_quirk(Quirk::IgnoresDis, true);
    cpu.set_quirk(Quirk::MirrorsReadZero, true);
    cpu.spin(1);
    assert_eq!((cpu.read(Pmc1), cpu.read(Upmc1)), (3, 0));
}

#[test]
fn the_time_base_ticks_with_cycles_and_carries() {
    let cpu = Cpu::<Espresso>::new();
    cpu.set_clock(0xFFFF_FFFF);
    cpu.set_mode(Mode::User);
    cpu.emit(Event::CYCLES, 59);
    assert_eq!((cpu.read(Tbu), cpu.read(Tbl), cpu.trap()), (1, 1, None));
}

#[test]
fn rtcselect_picks_the_bit_whose_edges_count() {
    for (select, expected) in [(0, 1 << 19), (1, 1 << 11), (2, 1 << 7), (3, 1 << 3)] {
        let cpu = running(select << 23 | 3 << 6, 0);
        cpu.emit(CPU_CYCLES, 12 << 20);
        assert_eq!(cpu.value(C0), expected);
    }
}

#[test]
fn a_time_base_edge_can_interrupt_and_freeze() {
    let cpu = running(ENINT | DISCOUNT | 1 << 23 | 1 << 22 | CYCLES, 0);
    cpu.emit(CPU_CYCLES, 1 << 40);
    assert_eq!((cpu.value(C0), cpu.interrupt_pending()), (256 * 12, true));
}

#[test]
fn the_threshold_sorts_load_misses() {
    let cpu = running(20 << 16 | 0x0A << 6, 0);
    cpu.emit_load_misses(20, 1);
    cpu.emit_load_misses(21, 10);
    assert_eq!(cpu.value(C0), 10);
}

#[test]
fn the_trigger_holds_the_others_until_pmc1_overflows() {
    let cpu = running(TRIGGER | CYCLES, 0);
    cpu.write(Pmc1, 0x8000_0000 - 10);
    cpu.emit(CPU_CYCLES, 25);
    assert_eq!(values(&cpu), [0x8000_000F, 15, 0, 0]);
}

#[test]
fn the_interrupt_clears_enint_and_discount_freezes() {
    let cpu = running(ENINT | DISCOUNT | PMC1_INTERRUPTS | CYCLES, 0);
    cpu.emit(CPU_CYCLES, 1 << 50);
    assert_eq!(values(&cpu), [1 << 31, 1 << 31, 0, 0]);
    assert_eq!(
        (cpu.read(Mmcr0) & ENINT, cpu.interrupt_pending()),
        (0, true)
    );
    cpu.write(Pmc1, 0);
    cpu.write(Mmcr0, cpu.read(Mmcr0) | ENINT);
    cpu.spin(1);
    assert_eq!((cpu.value(C0), cpu.interrupt_pending()), (3, false));
}

#[test]
fn discount_does_nothing_without_enint() {
    let cpu = running(DISCOUNT | PMC1_INTERRUPTS | CYCLES, 0);
    cpu.emit(CPU_CYCLES, (1 << 32) + 7);
    assert_eq!((cpu.value(C0), cpu.interrupt_pending()), (7, false));
}

#[test]
fn a_stale_top_bit_in_an_idle_counter_interrupts_once() {
    let entries = Cell::new(0);
    let handler = |_: &Cpu<Gekko>| entries.set(entries.get() + 1);
    let cpu = running(0, 0);
    cpu.set_handler(&handler);
    cpu.write(Pmc4, 1 << 31);
    cpu.write(Mmcr0, ENINT | 1 << 14 | CYCLES);
    cpu.spin(1);
    cpu.spin(1);
    assert_eq!(entries.get(), 1);
}

#[test]
fn forbidden_writes_trap() {
    let cpu = running(0, 0);
    for (register, value) in [
        (Mmcr0, DISCOUNT | TRIGGER),
        (Mmcr0, DISCOUNT | 1 << 14),
        (Mmcr1, 1),
    ] {
        cpu.write(register, value);
        let expected = Trap::Unpredictable(register.into(), value);
        assert_eq!(cpu.take_trap(), Some(expected));
    }
    cpu.write(Upmc1, 1);
    assert_eq!(cpu.take_trap(), Some(Trap::Undefined(Upmc1.into())));
    cpu.set_mode(Mode::User);
    for register in [Pmc1, Mmcr0, Sia, Pvr] {
        cpu.read(register);
        assert_eq!(cpu.take_trap(), Some(Trap::Privileged(register.into())));
    }
    assert_eq!(cpu.value(C0), 0);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(750),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn one_large_emit_equals_many_small_ones(
        controls in any::<u32>(),
        events in [0..4u32, 0..4, 0..4],
        room in [0..40u32, 0..40, 0..40],
        cycles in 0..600u64,
    ) {
        let controls = controls & (ENINT | DISCOUNT | 1 << 22 | 7 << 13);
        let [bulk, single] = [(), ()].map(|()| {
            let cpu = running(0, events[2] << 27);
            for (counter, room) in [Pmc1, Pmc2, Pmc3].into_iter().zip(room) {
                cpu.write(counter, (1 << 31) - room);
            }
            cpu.write(Mmcr0, controls | events[0] << 6 | events[1]);
            cpu
        });
        bulk.emit(CPU_CYCLES, cycles);
        (0..cycles).for_each(|_| single.emit(CPU_CYCLES, 1));
        prop_assert_eq!(bulk.snapshot(), single.snapshot());
    }
}

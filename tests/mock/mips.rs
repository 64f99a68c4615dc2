use tickmark::Event;
use tickmark::mips::{Coprocessor, Mips24k, Mips32, Mips34k, Mips74k, MipsCore, mips_74k};
use tickmark::mips::{Pair, Pair::*, Register::*};
use tickmark::mock::{Cpu, Mode, Model, Quirk, Trap};

use crate::{C0, C1, C2, C3};

const K: u32 = 1 << 1;
const INSTRUCTIONS: u32 = 1 << 5;

fn running<'h, C: Model + MipsCore>(controls: &[u32]) -> Cpu<'h, C> {
    let cpu = Cpu::new();
    for (pair, control) in Pair::ALL.into_iter().zip(controls) {
        cpu.write(PerfCtl(pair), *control);
        cpu.barrier();
        cpu.write(PerfCnt(pair), 0);
    }
    assert_eq!(cpu.trap(), None);
    cpu
}

#[test]
fn one_code_is_two_events() {
    let cpu = running::<Mips74k>(&[0x18 << 5 | K; 4]);
    cpu.emit(mips_74k::DCACHE_WRITEBACKS, 1);
    cpu.emit(mips_74k::DCACHE_MISSES.on(C1).unwrap(), 2);
    assert_eq!([C0, C1, C2, C3].map(|id| cpu.value(id)), [1, 2, 1, 2]);
}

#[test]
fn each_mode_has_its_bit_and_erl_stops_all() {
    let cpu = running::<Mips74k>(&[1, 2, 4, 8]);
    let modes = [Mode::Exception, Mode::Kernel, Mode::Supervisor, Mode::User];
    for (mode, n) in modes.into_iter().zip(1..) {
        cpu.in_mode(mode, || cpu.emit(Event::CYCLES, n));
    }
    cpu.set_error_level(true);
    cpu.spin(10);
    assert_eq!([C0, C1, C2, C3].map(|id| cpu.value(id)), [1, 2, 3, 4]);
    assert_eq!(cpu.read(Status) & 4, 4);
}

#[test]
fn the_24k_counts_cycles_with_every_mode_bit_clear() {
    let cpu = running::<Mips24k>(&[0, INSTRUCTIONS]);
    cpu.spin(1);
    cpu.set_quirk(Quirk::IgnoresModes, false);
    cpu.spin(10);
    assert_eq!((cpu.value(C0), cpu.value(C1)), (3, 0));
}

#[test]
fn discovery_follows_config1_and_m() {
    let cpu = Cpu::<Mips32>::new();
    cpu.set_counters(3);
    assert_eq!(
        [P0, P1, P2].map(|pair| cpu.read(PerfCtl(pair)) >> 31),
        [1, 1, 0]
    );
    assert_eq!((cpu.read(Config1) & 0x10, cpu.trap()), (0x10, None));
    cpu.set_counters(0);
    assert_eq!(cpu.read(Config1) & 0x10, 0);
    for register in [PerfCtl(P0), TcBind] {
        cpu.read(register);
        assert_eq!(cpu.take_trap(), Some(Trap::Undefined(register.into())));
    }
}

#[test]
fn the_event_field_reads_back_its_width() {
    let cpu = running::<Mips32>(&[0x7FE0]);
    assert_eq!(cpu.read(PerfCtl(P0)) & 0x7FE0, 0xFE0);
    cpu.set_quirk(Quirk::NarrowEventField, true);
    assert_eq!(cpu.read(PerfCtl(P0)) & 0x7FE0, 0x7E0);
}

#[test]
fn a_control_write_needs_its_barrier() {
    let cpu = running::<Mips74k>(&[0, 0]);
    cpu.write(PerfCtl(P0), K);
    cpu.write(PerfCtl(P1), K);
    assert_eq!(cpu.trap(), None);
    cpu.read(PerfCnt(P0));
    assert_eq!(cpu.trap(), Some(Trap::MissingBarrier(PerfCnt(P0).into())));
}

#[test]
fn the_interrupt_is_the_top_bit_under_ie() {
    let cpu = running::<Mips74k>(&[0x10 | K, K, 0, 0]);
    cpu.emit(Event::CYCLES, (1 << 31) - 1);
    assert!(!cpu.interrupt_pending());
    cpu.emit(Event::CYCLES, 1);
    assert!(cpu.interrupt_pending());
    assert_eq!(cpu.interrupt(|| cpu.read(Status)) & 2, 2);
    cpu.write(PerfCnt(P0), 0);
    assert!(!cpu.interrupt_pending());
}

#[test]
fn count_ticks_every_other_cycle() {
    let cpu = Cpu::<Mips74k>::new();
    cpu.set_clock(u32::MAX.into());
    cpu.emit(Event::CYCLES, 11);
    assert_eq!(cpu.read(Count), 4);
}

#[test]
fn thread_filters_pick_a_vpe_or_a_context() {
    for (filter, expected) in [(0, 111), (1 << 20 | 1 << 16, 110), (2 << 20 | 5 << 22, 100)] {
        let cpu = running::<Mips34k>(&[filter | INSTRUCTIONS | K, filter | K]);
        cpu.emit(Event::INSTRUCTIONS, 1);
        cpu.emit_from_thread(1, 1, Event::INSTRUCTIONS, 10);
        cpu.emit_from_thread(1, 5, Event::INSTRUCTIONS, 100);
        cpu.emit(Event::CYCLES, 7);
        assert_eq!((cpu.value(C0), cpu.value(C1)), (expected, 7));
    }
}

#[test]
fn vpes_that_share_show_four_pairs_and_own_two() {
    let cpu = Cpu::<Mips34k>::new();
    assert_eq!(cpu.read(Config7) >> 19 & 1, 1);
    cpu.set_vpe(1, true);
    assert_eq!((cpu.read(Config7) >> 19 & 1, cpu.read(TcBind) & 15), (0, 1));
    assert_eq!(cpu.read(PerfCtl(P2)) >> 31, 1);
    cpu.write(PerfCnt(P2), 42);
    assert_eq!((cpu.value(C0), cpu.trap()), (42, None));
    cpu.write(PerfCnt(P0), 0);
    assert_eq!(cpu.trap(), Some(Trap::NotOurs(PerfCnt(P0).into())));
}

#[test]
fn cp0_is_privileged_and_the_74k_has_no_thread_fields() {
    let cpu = Cpu::<Mips74k>::new();
    for mode in [Mode::User, Mode::Supervisor] {
        cpu.in_mode(mode, || cpu.read(Count));
        assert_eq!(cpu.take_trap(), Some(Trap::Privileged(Count.into())));
    }
    cpu.write(PerfCtl(P0), 1 << 20);
    let expected = Trap::Unpredictable(PerfCtl(P0).into(), 1 << 20);
    assert_eq!(cpu.trap(), Some(expected));
}

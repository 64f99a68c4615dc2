//! What manuals, errata and owners of real machines warn of.

use tickmark::aarch64::{self, Aarch64};
use tickmark::armv7::{self, Armv7, CortexA8, CortexA9, CortexR4, CortexR5, cortex_a9};
use tickmark::mock::{Access, Cpu, Mode, Quirk, Trap};
use tickmark::powerpc::{Broadway, MarkFilter, Register};
use tickmark::{Alarm, Counter, CounterId, Event, Interrupts, Marks, Modes, Plan, Pmu, plan};

use crate::support::{Driven, Unwrapped, mock};

const FIRST: CounterId = CounterId::new(0);

#[test]
fn code_that_dolphin_compiled_before_the_monitor_opened_is_counted() {
    let cpu = mock::<Broadway>();
    cpu.set_quirk(Quirk::StaleCode, true);
    let plan = plan![Event::CYCLES];
    let counts = Broadway::try_open(cpu)
        .unwrap()
        .counted(&plan, || cpu.spin(10));
    assert_eq!(counts.get(Event::CYCLES).exact(), Some(30));
}

#[test]
fn a_750s_alarm_is_silenced_then_reloaded_then_enabled() {
    let (mut pmu, cpu) = Broadway::open();
    pmu.counter(FIRST).unwrap().select(Event::CYCLES).unwrap();
    let alarm = pmu.alarm(FIRST, 1000).unwrap();
    pmu.resume().unwrap();
    cpu.emit(Event::CYCLES, 1000);
    cpu.clear_log();
    assert!(alarm.service());
    let steps = [
        (Register::Mmcr0, 0),
        (Register::Pmc1, (1 << 31) - 1000),
        (Register::Mmcr0, 0x0400_8040),
    ];
    let expected =
        steps.map(|(register, word)| [Access::Write(register.into(), word), Access::Barrier]);
    let after_the_reads = cpu
        .log()
        .skip_while(|access| matches!(access, Access::Read(..)));
    assert_eq!(Vec::from_iter(after_the_reads), expected.concat());
}

#[test]
fn the_mark_filter_keeps_an_overflow_out_of_a_doze() {
    for (filter, trap) in [
        (MarkFilter::Any, Some(Trap::InterruptInDoze)),
        (MarkFilter::Marked, None),
    ] {
        let (pmu, cpu) = Broadway::open();
        let mut pmu = pmu.tunable();
        pmu.set_mark_filter(filter);
        pmu.counter(FIRST).unwrap().select(Event::CYCLES).unwrap();
        let alarm = pmu.alarm(FIRST, 1000).unwrap();
        pmu.resume().unwrap();
        cpu.set_marked(true);
        cpu.emit(Event::CYCLES, 1000);
        assert!(alarm.service());
        cpu.emit(Event::CYCLES, 999);
        cpu.set_marked(false);
        cpu.doze(50_000);
        assert_eq!(cpu.trap(), trap);
    }
}

#[test]
fn cycles_stay_exact_across_a_doze() {
    let ((mut pmu, cpu), plan) = (Broadway::open(), plan![Event::CYCLES]);
    let before = pmu.time_base();
    let counts = pmu.counted(&plan, || {
        cpu.emit(Event::CYCLES, 599_999);
        cpu.doze(600_001);
    });
    assert_eq!(counts.get(Event::CYCLES).exact(), Some(600_000));
    assert_eq!(pmu.time_base() - before, 100_000);
}

#[test]
fn a_cycle_counter_that_must_stop_to_be_written_does() {
    fn check<C: armv7::Armv7Core + tickmark::mock::Model>(cpu: &Cpu<'_, C>) {
        let mut pmu = armv7::Monitor::<C, _>::new(cpu).unwrap();
        let plan: Plan<C, 1> = plan![Event::CYCLES];
        pmu.select(plan.selection()).unwrap();
        pmu.resume().unwrap();
        pmu.counter(CounterId::CYCLES).unwrap().write(5).unwrap();
        let alarm = pmu.alarm(CounterId::CYCLES, 1000).unwrap();
        for _ in 0..2 {
            cpu.emit(Event::CYCLES, 1000);
            assert!(alarm.service());
        }
        alarm.cancel();
        cpu.emit(Event::CYCLES, 7);
        assert_eq!((pmu.read_cycles(), cpu.trap()), (7, None));
    }
    check(&Cpu::<CortexA8>::new());
    check(&Cpu::<CortexR4>::new());
    check(&Cpu::<CortexR5>::new());
    const { assert!(!<Armv7 as armv7::Armv7Core>::WRITES_RUNNING_CYCLES) };
}

#[test]
fn the_model_minds_a_write_to_an_r4s_running_cycle_counter() {
    let (mut pmu, cpu) = CortexR4::open();
    drop(pmu.start(&plan![Event::CYCLES]).unwrap());
    armv7::Coprocessor::write(cpu, armv7::Register::Pmccntr, 5);
    assert_eq!(
        cpu.trap(),
        Some(Trap::Unpredictable(armv7::Register::Pmccntr.into(), 5))
    );
}

#[test]
fn an_a53s_exceptions_are_approximate() {
    use aarch64::cortex_a53::{EXC_RETURN, EXC_TAKEN};
    let (mut pmu, cpu) = aarch64::CortexA53::open();
    let plan = plan![
        EXC_TAKEN.in_modes(Modes::KERNEL),
        EXC_RETURN.in_modes(Modes::USER)
    ];
    let counts = pmu.counted(&plan, || cpu.emit(EXC_TAKEN, 3));
    assert!(
        counts
            .iter()
            .all(|(_, count)| count.marks() == Marks::APPROXIMATE)
    );
    assert!(armv7::cortex_a53::EXC_TAKEN.is_approximate());
}

#[test]
fn a_zero_from_an_a9s_barrier_events_is_not_believed() {
    use cortex_a9::{DMB, DMB_STALL, DSB};
    let (mut pmu, cpu) = CortexA9::open();
    let by_name = |name| Event::<CortexA9>::parse(name).unwrap();
    for event in [
        DMB,
        DMB_STALL,
        Event::raw(0x92).unwrap(),
        by_name("DMB"),
        by_name("r86"),
    ] {
        let plan = Plan::<_, 2>::new(&[event, DSB]).unwrap();
        let counts = pmu.counted(&plan, || ());
        assert_eq!(counts.get(event).marks(), Marks::NOT_COUNTING);
        assert_eq!(counts.get(DSB).value(), Some(0));
        assert_eq!(
            pmu.counted(&plan, || cpu.emit(event, 4)).get(event).value(),
            Some(4)
        );
    }
}

#[test]
fn el0_finds_a_wide_event_field_that_changes_unknown_codes() {
    let cpu = mock::<Aarch64>();
    cpu.set_user_access(true);
    cpu.set_mode(Mode::User);
    let mut pmu = aarch64::Monitor::<Aarch64, _>::user_mode(cpu).unwrap();
    let plan = Plan::<_, 1>::new(&[Event::raw(0x4004).unwrap()]).unwrap();
    assert_eq!((pmu.measure(&plan, || ()).err(), cpu.trap()), (None, None));
}

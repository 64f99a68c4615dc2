//! One method after, or inside, another on the same monitor.

use std::cell::Cell;

use tickmark::armv6::Arm1176;
use tickmark::armv7::CortexA7;
use tickmark::measure::{Context, Rotation, Totals};
use tickmark::mock::{Cpu, Quirk};
use tickmark::powerpc::Gekko;
use tickmark::{Counter, CounterId, Error, Event, Marks, Modes, Plan, Pmu, plan};

use crate::support::{Driven, leak, mock, sound};

fn cycles<C: Driven>() -> Plan<C, 1> {
    plan![Event::CYCLES]
}

on_each_family!(a_measure_inside_a_span_is_noticed);
fn a_measure_inside_a_span_is_noticed<C: Driven>() {
    let (mut pmu, cpu) = C::open();
    let mut totals = Totals::new(&cycles());
    totals.start(&mut pmu).unwrap();
    cpu.emit(Event::CYCLES, 1000);
    totals.poll(&mut pmu).unwrap();
    pmu.measure(&cycles(), || cpu.emit(Event::CYCLES, 7))
        .unwrap();
    assert_eq!(totals.read(&mut pmu), Err(Error::Disturbed));
    assert!(!totals.is_running());
    assert_eq!(
        totals.tally().get(Event::CYCLES).to_string(),
        "1,000 (disturbed)"
    );

    let mut rotation = Rotation::<C, 1, _>::by_clock(&pmu, &[Event::CYCLES], || 0).unwrap();
    rotation.next_frame(&mut pmu).unwrap();
    pmu.measure(&cycles(), || cpu.emit(Event::CYCLES, 7))
        .unwrap();
    assert_eq!(rotation.next_frame(&mut pmu), Err(Error::Disturbed));
    rotation.next_frame(&mut pmu).unwrap();
    cpu.emit(Event::CYCLES, 30);
    assert_eq!(
        rotation.stop(&mut pmu).unwrap().get(Event::CYCLES).exact(),
        Some(30)
    );
}

#[test]
fn a_monitor_that_reads_zero_is_dead_and_not_disturbed() {
    let cpu = mock::<Arm1176>();
    cpu.set_quirk(Quirk::ReadsZero, true);
    let (mut pmu, mut totals) = (cpu.monitor().unwrap(), Totals::new(&cycles()));
    totals.start(&mut pmu).unwrap();
    assert_eq!(
        totals.stop(&mut pmu).unwrap().get(Event::CYCLES).marks(),
        Marks::NOT_COUNTING
    );
}

#[test]
fn each_span_keeps_its_own_divider() {
    let (pmu, cpu) = Arm1176::open();
    let (mut pmu, mut totals) = (pmu.tunable(), Totals::new(&cycles()));
    for (divided, n) in [(true, 64_000), (false, 1000)] {
        pmu.set_divider(divided);
        totals.start(&mut pmu).unwrap();
        cpu.emit(Event::CYCLES, n);
        totals.stop(&mut pmu).unwrap();
    }
    assert_eq!(
        totals.tally().get(Event::CYCLES).to_string(),
        "65,000 (approximate)"
    );
    totals.clear();
    assert_eq!(totals.tally().get(Event::CYCLES).exact(), Some(0));

    totals.start(&mut pmu).unwrap();
    pmu.set_divider(true);
    assert_eq!(totals.stop(&mut pmu), Err(Error::Disturbed));
}

#[test]
fn a_very_late_handler_says_so() {
    let (mut pmu, cpu) = CortexA7::open();
    let mut totals = Totals::new(&cycles());
    totals.start(&mut pmu).unwrap();
    totals.enable_interrupts(&mut pmu).unwrap();
    cpu.emit(Event::CYCLES, (2 << 32) + (1 << 30));
    totals.on_interrupt(&mut pmu).unwrap();
    assert_eq!(
        totals.tally().get(Event::CYCLES).marks(),
        Marks::POSSIBLY_WRAPPED
    );
}

on_each_family!(an_interrupt_that_a_task_switch_overtook_comes_again);
fn an_interrupt_that_a_task_switch_overtook_comes_again<C: Driven>() {
    let (mut pmu, cpu) = C::open();
    let rang = leak(Cell::new(false));
    cpu.set_handler(leak(move |_: &Cpu<C>| rang.set(true)));
    let mut totals = Totals::new(&cycles());
    totals.start(&mut pmu).unwrap();
    totals.enable_interrupts(&mut pmu).unwrap();
    cpu.emit(
        Event::CYCLES,
        (1 << 31) - (1 << 30) * u64::from(C::LAYOUT.loses_flags),
    );
    let before = sound(totals.read(&mut pmu).unwrap().get(Event::CYCLES));
    let task = Context::save(&mut pmu, &totals).unwrap();
    pmu.select(cycles().selection()).unwrap();
    rang.set(false);
    totals = task.restore(&mut pmu).unwrap();
    for _ in 0..40 {
        if rang.take() {
            totals.on_interrupt(&mut pmu).unwrap();
        }
        cpu.emit(Event::CYCLES, 1 << 28);
    }
    assert_eq!(
        sound(totals.read(&mut pmu).unwrap().get(Event::CYCLES)),
        before + (40 << 28)
    );
}

on_each_family!(free_running_counters_survive_work_by_hand);
fn free_running_counters_survive_work_by_hand<C: Driven>() {
    let (mut pmu, cpu) = C::open();
    let (first, second) = (CounterId::new(0), CounterId::new(1));
    let plan = Plan::<C, 1>::new(&[Event::INSTRUCTIONS.on(second).unwrap()]).unwrap();
    drop(pmu.start(&plan).unwrap());
    let state = pmu.save().unwrap();
    pmu.counter(first).unwrap().select(Event::CYCLES).unwrap();
    pmu.resume().unwrap();
    cpu.emit(Event::INSTRUCTIONS, 5);
    assert_eq!(pmu.counter(second).unwrap().read(), Ok(5));

    pmu.restore(&state).unwrap();
    pmu.stop().unwrap();
    pmu.resume().unwrap();
    cpu.emit(Event::INSTRUCTIONS, 3);
    assert_eq!(pmu.counter(second).unwrap().read(), Ok(3));
}

#[test]
fn a_shared_mode_filter_outlasts_a_measure() {
    let (mut pmu, _) = Gekko::open();
    let plan = plan![
        Event::CYCLES.in_modes(Modes::KERNEL),
        Event::INSTRUCTIONS.in_modes(Modes::KERNEL)
    ];
    pmu.select(plan.selection()).unwrap();
    pmu.measure(&cycles(), || ()).unwrap();
    assert_eq!(
        pmu.counter(CounterId::new(0))
            .unwrap()
            .select(plan.events()[0]),
        Ok(())
    );
}

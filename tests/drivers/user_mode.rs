//! A kernel that closes the monitor to user mode between two windows.

use tickmark::measure::{Calibration, SelfTest, Totals};
use tickmark::mock::{Cpu, Mode, Model};
use tickmark::profile::{Node, Profiler};
use tickmark::{Counter, CounterId, Error, Event, Plan, Pmu, aarch64, armv7, plan};

fn in_user_mode<C: Model>() -> Cpu<'static, C> {
    let cpu = Cpu::new();
    cpu.set_user_access(true);
    cpu.set_mode(Mode::User);
    cpu
}

fn refuses_while_closed<P: Pmu<Core: Model>>(mut pmu: P, cpu: &Cpu<'_, P::Core>) {
    let plan: Plan<P::Core, 1> = plan![Event::CYCLES];
    let (state, mut totals) = (pmu.save().unwrap(), Totals::new(&plan));
    totals
        .start(&mut pmu)
        .and_then(|()| totals.stop(&mut pmu))
        .unwrap();

    cpu.set_user_access(false);
    let mut nodes = Node::array::<4>();
    let outcomes = [
        pmu.measure(&plan, || ()).err(),
        pmu.start(&plan).err(),
        totals.start(&mut pmu).err(),
        Calibration::new(&mut pmu, &plan).err(),
        SelfTest::run(&mut pmu).err(),
        Profiler::<_>::new(&mut pmu, &mut nodes, &[Event::CYCLES]).err(),
        pmu.counter(CounterId::CYCLES)
            .and_then(|counter| counter.read())
            .err(),
        pmu.select(plan.selection()).err(),
        pmu.resume().err(),
        pmu.stop().err(),
        pmu.reset().err(),
        pmu.restore(&state).err(),
    ];
    assert_eq!(
        (outcomes, cpu.trap()),
        ([Some(Error::AccessClosed); 12], None)
    );

    cpu.set_user_access(true);
    let ((), counts) = pmu.measure(&plan, || cpu.spin(10)).unwrap();
    assert_eq!(counts.get(Event::CYCLES).exact(), Some(30));
}

#[test]
fn armv7_refuses_while_closed() {
    let cpu = in_user_mode::<armv7::CortexA7>();
    refuses_while_closed(armv7::Monitor::user_mode(&cpu).unwrap(), &cpu);
}

#[test]
fn aarch64_refuses_while_closed() {
    let cpu = in_user_mode::<aarch64::CortexA57>();
    refuses_while_closed(aarch64::Monitor::user_mode(&cpu).unwrap(), &cpu);
}

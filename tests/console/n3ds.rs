use tickmark::armv6::arm11mpcore::*;
use tickmark::console::n3ds::{Lock, Monitor, Register, Registers, SnoopEvent};
use tickmark::mock::N3ds;
use tickmark::{Counter, Marks};

use crate::*;

#[test]
fn any_failed_call_is_an_error() {
    every_failure_is_reported(|call, count| {
        let system = N3ds::new();
        system.fail_calls(call, count, FAILURE);
        let mut pmu = Monitor::new(&system);
        let opened = pmu.as_mut().map_err(|error| *error);
        let outcome = opened.and_then(|pmu| every_kind_of_window(pmu, system.cpu()));
        assert_eq!(system.cpu().trap(), None);
        (outcome, system.calls())
    });
}

#[test]
fn a_held_lock_is_refused_and_left_alone() {
    let system = N3ds::new();
    system.lock_for_another();
    let error = Monitor::new(&system).err();
    assert_eq!(error, Some(Error::System(N3ds::LOCKED)));
    assert_eq!((system.is_locked(), system.calls()), (true, 1));
    Lock::break_any(&system).unwrap();
    assert!(Monitor::new(&system).is_ok());
}

#[test]
fn the_lock_is_released_only_if_we_took_it() {
    let system = N3ds::new();
    let lock = Monitor::new(&system).unwrap().into_lock();
    drop(Monitor::with_lock(Lock::already_held(&system)).unwrap());
    assert!(system.is_locked());
    drop(lock);
    assert!(!system.is_locked());

    system.fail_calls(3, 1, FAILURE);
    assert!(Monitor::new(&system).is_err());
    assert!(
        !system.is_locked(),
        "a constructor that fails gives it back"
    );
}

#[test]
fn losing_the_lock_in_a_window_is_an_error() {
    let system = N3ds::new();
    let mut pmu = Monitor::new(&system).unwrap();
    let outcome = measured(&mut pmu, || system.lock_for_another());
    assert_eq!(outcome, Err(Error::System(N3ds::LOCKED)));
}

#[test]
fn an_emulator_yields_no_value() {
    let system = N3ds::new();
    system.set_emulated(true);
    let mut pmu = Monitor::new(&system).unwrap();
    assert_no_value(measured(&mut pmu, || work(system.cpu())).unwrap());
    pmu.start_snoop(0, SnoopEvent::ExternalRead).unwrap();
    assert_eq!(pmu.snoop_count(0).unwrap().value(), None);
}

#[test]
fn a_select_that_fails_half_way_puts_the_old_event_back() {
    let system = N3ds::new();
    let mut pmu = Monitor::new(&system).unwrap();
    pmu.choose(&plan![BR_EXEC, ICACHE_MISS]);
    let before = system.cpu().snapshot();
    system.fail_calls(1, 1, FAILURE);
    assert!(pmu.select(plan![DTLB_MISS, ITLB_MISS].selection()).is_err());
    assert_eq!(system.cpu().snapshot(), before);

    system.fail_calls(1, 2, FAILURE);
    assert!(pmu.select(plan![DTLB_MISS, ITLB_MISS].selection()).is_err());
    assert!(pmu.caveats().is_dead(C0), "it could not be put back");
}

#[test]
fn a_long_window_is_marked_and_its_counter_has_the_whole_count() {
    let system = N3ds::new();
    let mut pmu = Monitor::new(&system).unwrap();
    let [cycles, misses] = measured(&mut pmu, || system.cpu().emit(CPU_CYCLES, 9 << 32)).unwrap();
    assert_eq!(cycles.marks(), Marks::POSSIBLY_WRAPPED);
    assert_eq!(misses.exact(), Some(0));
    let counter = pmu.counter(CounterId::CYCLES).unwrap();
    assert_eq!((counter.width(), counter.read()), (64, Ok(9 << 32)));
}

#[test]
fn a_wrap_that_the_kernel_misses_is_marked() {
    let system = N3ds::new();
    let mut pmu = Monitor::new(&system).unwrap();
    Lock::already_held(&system).set_wide(false).unwrap();
    let [cycles, _] = measured(&mut pmu, || system.cpu().emit(CPU_CYCLES, (1 << 32) - 1)).unwrap();
    assert_eq!((cycles.raw(), cycles.exact()), ((1 << 32) - 1, None));
}

#[test]
fn the_divided_cycle_counter_is_scaled_back_and_approximate() {
    let system = N3ds::new();
    let mut pmu = Monitor::new(&system).unwrap();
    pmu.set_divider(true).unwrap();
    let [cycles, _] = measured(&mut pmu, || system.cpu().emit(CPU_CYCLES, 1 << 34)).unwrap();
    assert_eq!(cycles.value(), Some(1 << 34));
    assert_eq!(cycles.marks(), Marks::APPROXIMATE);
    assert_eq!(pmu.into_lock().event(Register::CCNT), Ok(0xFFF));
}

#[test]
fn every_operation_reaches_the_kernel() {
    let system = N3ds::new();
    let lock = Lock::take(&system).unwrap();
    lock.set_wide(true).unwrap();
    lock.set_event(Register::PMN1, 0x08).unwrap();
    lock.set_value(Register::PMN1, 0x1234_FFFF_FFFF).unwrap();
    system.cpu().emit(INSTR_EXEC, 2);
    assert_eq!(lock.event(Register::PMN1), Ok(0x08));
    assert_eq!(lock.value(Register::PMN1), Ok(0x1235_0000_0001));
    assert_eq!(lock.overflowed(), Ok(Register::PMN1.into()));

    lock.reset(Registers::empty(), Registers::all()).unwrap();
    assert_eq!(lock.overflowed(), Ok(Registers::empty()));
    assert_eq!(system.cpu().value(C1), 1);
    lock.reset(Registers::CORE, Registers::empty()).unwrap();
    assert_eq!(lock.value(Register::PMN1), Ok(0));

    let refused = Err(Error::System(N3ds::BAD_ARGUMENT));
    assert_eq!(lock.set_event(Register::CCNT, 0x08), refused);
}

#[test]
fn snoop_counters_depend_on_the_model() {
    let system = N3ds::new();
    let mut pmu = Monitor::new(&system).unwrap();
    let event = SnoopEvent::LineMigration;
    assert_eq!(pmu.snoop_count(3).unwrap().marks(), Marks::NOT_SCHEDULED);
    let outcome = pmu.start_snoop(4, event);
    assert_eq!(outcome, Err(Error::System(N3ds::BAD_ARGUMENT)));
    let outcome = pmu.start_snoop(8, event);
    assert_eq!(outcome, Err(Error::NoSuchCounter(CounterId::new(8))));

    system.set_new_model(true);
    pmu.start_snoop(3, event).unwrap();
    pmu.start_snoop(7, event).unwrap();
    system.emit_snoop(event, (1 << 32) + 5);
    system.emit_snoop(SnoopEvent::ExternalWrite, 1);
    assert_eq!(pmu.snoop_count(3).unwrap().exact(), Some((1 << 32) + 5));
    assert_eq!(pmu.snoop_count(7).unwrap().marks(), Marks::POSSIBLY_WRAPPED);
}

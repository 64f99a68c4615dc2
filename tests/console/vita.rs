use tickmark::armv7::CortexA9;
use tickmark::armv7::cortex_a9::*;
use tickmark::console::vita::{INVALID_ARGUMENT, NOT_INITIALIZED};
use tickmark::console::vita::{Module, Monitor, ScePerf, Thread};
use tickmark::driver::Driver;
use tickmark::mock::{PerfModule, Vita};
use tickmark::{Counters, Feature, Marks};

use crate::*;

const WORKER: i32 = Vita::THREADS[1];

fn basic() -> Module {
    Module::started(1, 0).unwrap()
}

fn full() -> Module {
    basic().with_time_base().with_software_increment()
}

pub fn vita_with<'h>(module: PerfModule) -> Vita<'h> {
    let system = Vita::new();
    system.set_module(module);
    system
}

#[test]
fn any_failed_call_is_an_error() {
    every_failure_is_reported(|call, count| {
        let system = Vita::new();
        system.fail_calls(call, count, FAILURE);
        let outcome = Monitor::new(&system, full())
            .and_then(|mut pmu| every_kind_of_window(&mut pmu, system.cpu()));
        assert_eq!(system.cpu().trap(), None);
        (outcome, system.calls())
    });
}

#[test]
fn a_stock_retail_unit_is_never_called() {
    let system = vita_with(PerfModule::Missing);
    let (id, status) = system.load_start_module();
    assert_eq!(Module::started(id, status), Err(Error::System(id)));
    let outcome = Module::started(1, 2);
    assert_eq!(outcome, Err(Error::Lacks(Feature::SystemModule)));
    assert_eq!(Module::loaded(-5), Err(Error::System(-5)));
    let error = Monitor::new(&system, full()).err();
    assert_eq!(error, Some(Error::AccessClosed));
    assert_eq!((system.calls(), system.crashed()), (0, false));

    system.call("scePerfArmPmonStart", [0; 3]);
    assert!(system.crashed());
}

#[test]
fn the_older_module_counts_rightly_and_is_spared_its_broken_calls() {
    let system = vita_with(PerfModule::Older);
    let mut pmu = Monitor::new(&system, basic()).unwrap();
    for _ in 0..2 {
        assert_eq!(every_kind_of_window(&mut pmu, system.cpu()), Ok(RIGHT));
    }
    assert_eq!(pmu.use_time_base(444), Err(Error::Lacks(Feature::TimeBase)));
    let increment = pmu.calls().software_increment(Counters::C0);
    assert_eq!(increment, Err(Error::Lacks(Feature::SoftwareIncrement)));
    let error = pmu.start(&plan![SOFT_INCREMENT]).err();
    assert_eq!(error, Some(Error::EventRefused(0)));
    let error = pmu.start(&plan![JAVA_BYTECODE]).err();
    assert_eq!(error, Some(Error::EventRefused(0x40)));
    assert_eq!((system.crashed(), system.cpu().trap()), (false, None));
}

#[test]
fn a_software_increment_that_was_promised_and_does_nothing_is_refused() {
    let system = vita_with(PerfModule::Older);
    let mut pmu = Monitor::new(&system, basic().with_software_increment()).unwrap();
    let error = pmu.start(&plan![SOFT_INCREMENT]).err();
    assert_eq!(error, Some(Error::EventRefused(0)));
}

#[test]
fn a_software_increment_counts() {
    let system = Vita::new();
    let mut pmu = Monitor::new(&system, full()).unwrap();
    let (calls, plan) = (pmu.calls(), plan![SOFT_INCREMENT]);
    let (outcome, counts) = pmu
        .measure(&plan, || calls.software_increment(Counters::C0))
        .unwrap();
    assert_eq!(outcome, Ok(()));
    assert_eq!(counts.get(SOFT_INCREMENT).exact(), Some(1));
    let refused = Err(Error::CannotCount(CounterId::CYCLES));
    assert_eq!(calls.software_increment(Counters::CYCLES), refused);
}

#[test]
fn a_refused_event_leaves_the_monitor_running_as_it_was() {
    let system = Vita::new();
    let mut pmu = Monitor::new(&system, basic()).unwrap();
    drop(pmu.start(&plan![ICACHE_MISS]).unwrap());
    work(system.cpu());
    let refused = pmu.select(plan![DCACHE_MISS, DATA_LINEFILL].selection());
    assert_eq!(refused, Err(Error::EventRefused(0x69)));
    work(system.cpu());
    assert_eq!(pmu.peek(Counters::C0).unwrap()[0], 14);
}

#[test]
fn an_emulator_yields_no_value() {
    let system = vita_with(PerfModule::Emulated);
    let mut pmu = Monitor::new(&system, full()).unwrap();
    assert_eq!(pmu.use_time_base(444), Err(Error::Lacks(Feature::TimeBase)));
    assert_no_value(measured(&mut pmu, || work(system.cpu())).unwrap());
}

#[test]
fn closed_access_is_an_error_by_name() {
    let system = Vita::new();
    let mut pmu = Monitor::new(&system, basic()).unwrap();
    let outcome = measured(&mut pmu, || system.cpu().set_user_access(false));
    assert_eq!(outcome, Err(NOT_INITIALIZED));
}

#[test]
fn counts_belong_to_the_watched_thread() {
    let system = Vita::new();
    let mut pmu = Monitor::new(&system, basic()).unwrap();
    let both = || {
        work(system.cpu());
        system.on_thread(WORKER, || system.cpu().spin(5));
    };
    let exact = |counts: [Count; 2]| counts.map(|count| count.exact());
    let ours = Ok([Some(300), Some(7)]);
    assert_eq!(measured(&mut pmu, both).map(exact), ours);
    assert_eq!(pmu.watch(Thread::with_id(12345)), Err(INVALID_ARGUMENT));
    pmu.watch(Thread::with_id(WORKER)).unwrap();
    assert_eq!(measured(&mut pmu, both).map(exact), Ok([Some(15), Some(0)]));

    let outcome = measured(&mut pmu, || system.end_thread(WORKER));
    assert_eq!(outcome, Err(INVALID_ARGUMENT));
    pmu.watch(Thread::CURRENT).unwrap();
    assert_eq!(measured(&mut pmu, both).map(exact), ours);
}

#[test]
fn a_wrap_is_unknown_until_the_time_base_is_asked_for() {
    let system = Vita::new();
    system.sleep((1 << 48) - 1);
    let mut pmu = Monitor::new(&system, full()).unwrap();
    let marks = |pmu: &mut Monitor<_>, cycles| {
        let counts = measured(pmu, || system.cpu().emit(CYCLE_COUNT, cycles));
        counts.unwrap().map(|count| count.marks())
    };
    assert_eq!(marks(&mut pmu, 5), [Marks::WRAP_UNKNOWN; 2]);
    assert_eq!(pmu.use_time_base(0), Err(Error::OutOfRange));
    pmu.use_time_base(444).unwrap();
    assert_eq!(
        marks(&mut pmu, 1 << 30),
        [Marks::empty(); 2],
        "across the clock's own wrap"
    );
    assert_eq!(marks(&mut pmu, 1 << 32), [Marks::POSSIBLY_WRAPPED; 2]);
}

#[test]
fn the_cycle_counter_alone_can_show_that_there_was_time_to_wrap() {
    let system = Vita::new();
    let mut pmu = Monitor::new(&system, basic()).unwrap();
    let plan = plan![MAIN_PIPE];
    let counts = pmu.counted(&plan, || system.cpu().emit(CYCLE_COUNT, 3 << 30));
    assert_eq!(counts.get(MAIN_PIPE).exact(), None);
}

#[test]
fn the_typed_calls_check_their_arguments_first() {
    let system = Vita::new();
    let perf = ScePerf::new(&system, full()).unwrap();
    let (me, seventh) = (Thread::CURRENT, CounterId::new(6));
    assert_eq!(perf.get(me, seventh), Err(Error::NoSuchCounter(seventh)));
    assert_eq!(perf.set(me, seventh, 0), Err(Error::NoSuchCounter(seventh)));
    let refused = Err(Error::CannotCount(CounterId::CYCLES));
    assert_eq!(perf.select(me, CounterId::CYCLES, ICACHE_MISS), refused);
    assert_eq!(system.calls(), 0);

    let absent = Event::<CortexA9>::raw(0x08).unwrap();
    assert_eq!(perf.select(me, C2, absent), Err(INVALID_ARGUMENT));
    perf.set(me, CounterId::CYCLES, 40).unwrap();
    perf.start(me).unwrap();
    system.cpu().spin(148);
    perf.stop(me).unwrap();
    assert_eq!(perf.get(me, CounterId::CYCLES), Ok(484));
    assert_eq!((perf.time_base(), perf.time_base_mhz()), (Ok(1), Ok(1)));
    perf.reset(me).unwrap();
    assert_eq!(perf.get(me, CounterId::CYCLES), Ok(0));
}

#[test]
fn the_model_serves_imports_by_name() {
    let system = Vita::new();
    let call = |name, arguments| {
        let answer = system.call(name, arguments)?;
        Some((answer.result, answer.output))
    };
    let get = |counter| call("scePerfArmPmonGetCounterValue", [0, counter, 0]);
    let set = call("scePerfArmPmonSetCounterValue", [0, 5, 9]);
    assert_eq!(set, Some((0, None)));
    assert_eq!(get(5), Some((0, Some(9))));
    assert_eq!(get(6), Some((0x8058_0000, None)));
    assert_eq!(call("scePerfArmPmonStrat", [0; 3]), None);
    system.set_module(PerfModule::Older);
    assert_eq!(call("scePerfArmPmonReset", [0; 3]), Some((0, None)));
    assert_eq!(get(5), Some((0, Some(9))));
    system.set_module(PerfModule::Emulated);
    assert_eq!(get(5), Some((0, None)));
}

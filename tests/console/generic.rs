//! What is written against `Pmu` works unchanged on every console.

use std::cell::Cell;

use tickmark::console::vita::Module;
use tickmark::console::{n3ds, vita, wiiu};
use tickmark::measure::{Calibration, Passes, SelfTest, Totals, Verdict};
use tickmark::mock::{N3ds, PerfModule, Quirk, Vita, WiiU};
use tickmark::{Marks, Preset};

use crate::support::{conformance, leak, sound, wide};
use crate::vita::vita_with;
use crate::*;

/// Makes a test of `$check(pmu, cpu)` for each `$name: $system => $open`.
macro_rules! on_systems {
    ($module:ident = $check:path; $($name:ident: $system:expr => $open:expr,)*) => {
        mod $module {
            use super::*;
            $(#[test]
            fn $name() {
                let system = leak($system);
                $check(&mut $open(system).unwrap(), system.cpu());
            })*
        }
    };
}

macro_rules! on_working_systems {
    ($($module:ident = $check:path;)*) => {$(
        on_systems! {
            $module = $check;
            on_3ds: N3ds::new() => n3ds::Monitor::new,
            on_vita: Vita::new() => newer_vita,
            on_older_vita: vita_with(PerfModule::Older) => any_vita,
            on_wiiu: WiiU::new() => wiiu::Monitor::new,
            on_strict_wiiu: with(WiiU::new(), WiiU::set_drops_controls) => wiiu::Monitor::new,
        }
    )*};
}

on_working_systems! {
    keeps_wide_totals = wide::check;
    calibrates = calibration_is_exact;
    runs_passes = passes_cover_every_preset;
    survives_races = a_burst_at_any_access_is_counted_once;
    marks_laps = laps_between_polls_are_admitted;
}

// The suite puts cycles on an event counter, which the Vita's older module rightly refuses.
on_systems! {
    conforms = conformance::check;
    on_3ds: N3ds::new() => n3ds::Monitor::new,
    on_vita: Vita::new() => newer_vita,
    on_vita_without_a_clock: Vita::new() => any_vita,
    on_wiiu: WiiU::new() => wiiu::Monitor::new,
    on_strict_wiiu: with(WiiU::new(), WiiU::set_drops_controls) => wiiu::Monitor::new,
}

on_systems! {
    counts_nothing = nothing_has_a_value;
    citra: with(N3ds::new(), N3ds::set_emulated) => n3ds::Monitor::new,
    vita3k: vita_with(PerfModule::Emulated) => any_vita,
    dead_3ds: with(N3ds::new(), |system, on| system.cpu().set_quirk(Quirk::Dead, on)) => n3ds::Monitor::new,
    dead_vita: with(Vita::new(), |system, on| system.cpu().set_quirk(Quirk::Dead, on)) => any_vita,
    cemu: with(WiiU::new(), WiiU::set_emulated) => wiiu::Monitor::new,
}

type VitaMonitor = vita::Monitor<&'static Vita<'static>>;

fn with<S>(system: S, set: fn(&S, bool)) -> S {
    set(&system, true);
    system
}

fn any_vita(system: &'static Vita) -> Result<VitaMonitor, Error> {
    vita::Monitor::new(system, Module::loaded(0)?)
}

fn newer_vita(system: &'static Vita) -> Result<VitaMonitor, Error> {
    let module = Module::loaded(0)?
        .with_time_base()
        .with_software_increment();
    let mut pmu = vita::Monitor::new(system, module)?;
    pmu.use_time_base(444)?;
    Ok(pmu)
}

fn calibration_is_exact<C: Model>(pmu: &mut impl Pmu<Core = C>, cpu: &Cpu<C>) {
    cpu.set_access_cost(50, 20);
    let calibration = Calibration::new(pmu, &plan![Event::CYCLES, Event::INSTRUCTIONS]).unwrap();
    assert!(calibration.overhead().all(|(_, overhead)| overhead > 0));
    let ((), tally) = calibration.measure(pmu, || cpu.spin(100)).unwrap();
    assert!(
        tally.iter().all(|(_, count)| sound(count) == 300),
        "{tally}"
    );
}

fn passes_cover_every_preset<C: Model>(pmu: &mut impl Pmu<Core = C>, cpu: &Cpu<C>) {
    let presets = Preset::BASIC.iter().map(|preset| Event::from(*preset));
    let events: Vec<Event<C>> = presets.filter(|event| event.is_supported()).collect();
    let passes = Passes::<C, 16>::new(&events).unwrap();
    assert!(passes.count() > 1);
    let emit_all = || {
        events
            .iter()
            .zip(1..)
            .for_each(|(event, n)| cpu.emit(*event, n))
    };
    let tally = passes.run(pmu, emit_all).unwrap();
    let values = tally.iter().map(|(_, count)| sound(count));
    assert!(values.eq(1..=events.len() as u64), "{tally}");
}

/// The burst wraps the counter, and lands at each register access of a poll in turn.
fn a_burst_at_any_access_is_counted_once<C: Model>(
    pmu: &mut impl Pmu<Core = C>,
    cpu: &Cpu<'static, C>,
) {
    let countdown = leak(Cell::new(None));
    cpu.set_hook(leak(|cpu: &Cpu<C>| {
        if countdown.replace(countdown.get().and_then(|left: u32| left.checked_sub(1))) == Some(0) {
            cpu.emit(Event::CYCLES, 100);
        }
    }));
    for position in 0.. {
        let mut totals = Totals::new(&plan![Event::CYCLES]);
        totals.start(pmu).unwrap();
        for _ in 0..4 {
            cpu.emit(Event::CYCLES, (1 << 30) - 5);
            totals.poll(pmu).unwrap();
        }
        countdown.set(Some(position));
        totals.poll(pmu).unwrap();
        if countdown.take().is_some() {
            assert!(position > 0);
            return;
        }
        assert_eq!(
            sound(totals.stop(pmu).unwrap().get(Event::CYCLES)),
            (1 << 32) + 80
        );
    }
}

/// Two laps look like one to a flag, when the counter ends below where it was.
fn laps_between_polls_are_admitted<C: Model>(pmu: &mut impl Pmu<Core = C>, cpu: &Cpu<C>) {
    let mut totals = Totals::new(&plan![Event::CYCLES]);
    totals.start(pmu).unwrap();
    cpu.emit(Event::CYCLES, 100);
    totals.poll(pmu).unwrap();
    cpu.emit(Event::CYCLES, (2 << 32) - 50);
    let marks = totals.stop(pmu).unwrap().get(Event::CYCLES).marks();
    assert!(marks.intersects(Marks::POSSIBLY_WRAPPED | Marks::WRAP_UNKNOWN));
}

fn nothing_has_a_value<C: Model>(pmu: &mut impl Pmu<Core = C>, cpu: &Cpu<C>) {
    assert_no_value(measured(pmu, || work(cpu)).unwrap());
    let mut totals = Totals::new(&plan![Event::CYCLES]);
    totals.start(pmu).unwrap();
    work(cpu);
    assert_eq!(totals.stop(pmu).unwrap().get(Event::CYCLES).value(), None);
    assert_eq!(SelfTest::run(pmu).unwrap().verdict(), Verdict::NotCounting);
}

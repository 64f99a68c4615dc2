//! What holds wherever the counters run free: on RISC-V and Cortex-M.

use std::cell::Cell;

use tickmark::measure::{Context, SelfTest, Totals, Verdict};
use tickmark::mock::{Cpu, Quirk};
use tickmark::profile::{Node, Profiler};
use tickmark::riscv::Rp2350Riscv as Hazard3;
use tickmark::{Error, Event, Marks, Pmu, cortex_m, plan, region, riscv};

use crate::support::conformance::{both, execute, ids};
use crate::support::{Driven, Mock, Unwrapped, leak, mock, sound};

/// What other code, such as a debugger, can do to a core's count of cycles.
trait Meddled: Driven {
    const SWITCHES_OFF: &[fn(Mock<Self>)];

    fn zero(cpu: Mock<Self>);
}

macro_rules! meddled {
    ($family:ident::{$($core:ident),*}, $zero:tt, $off:tt) => {$(
        impl Meddled for $family::$core {
            const SWITCHES_OFF: &[fn(Mock<Self>)] = meddled!(@each $family $off);

            fn zero(cpu: Mock<Self>) {
                $family::Coprocessor::write(cpu, $family::Register::$zero, 0);
            }
        }
    )*};
    (@each $family:ident [$($register:ident = $value:literal),*]) => {
        &[$(|cpu| $family::Coprocessor::write(cpu, $family::Register::$register, $value)),*]
    };
}
meddled!(riscv::{QemuVirt, Rp2350Riscv}, Mcycle, [Mcountinhibit = 1]);
meddled!(riscv::{Esp32c3}, Mpccr, [Mpcmr = 0, Mpcmr = 3, Mpcer = 2]);

meddled!(cortex_m::{CortexM, CortexM4, CortexM7}, Cyccnt, [Ctrl = 0, Demcr = 0]);

macro_rules! on_free_cores {
    ($check:ident) => {
        on_cores!($check, rv64: riscv::QemuVirt, hazard3: riscv::Rp2350Riscv, esp32c3: riscv::Esp32c3,
            any_cortex_m: cortex_m::CortexM, m4: cortex_m::CortexM4, m7: cortex_m::CortexM7);
    };
}

fn touches<C: Meddled>() -> impl Iterator<Item = fn(Mock<C>)> {
    C::SWITCHES_OFF.iter().copied().chain([C::zero as fn(_)])
}

on_free_cores!(starts_clean_from_any_junk);
fn starts_clean_from_any_junk<C: Driven>() {
    for seed in 0..32 {
        let (cpu, plan) = (leak(Cpu::<C>::with_seed(seed)), both());
        let counts = (C::try_open(cpu).unwrap()).counted(&plan, || execute(cpu, 100, 7));
        assert_eq!((sound(counts.get(Event::CYCLES)), cpu.trap()), (100, None));
    }
}

on_free_cores!(an_emulator_that_counts_nothing_gives_no_value);
fn an_emulator_that_counts_nothing_gives_no_value<C: Driven>() {
    let (cpu, plan) = (mock::<C>(), plan![Event::CYCLES]);
    cpu.set_quirk(Quirk::Dead, true);
    let mut pmu = C::try_open(cpu).unwrap();
    let count = pmu.counted(&plan, || cpu.spin(9)).get(Event::CYCLES);
    assert_eq!(count.marks(), Marks::NOT_COUNTING);
    assert_eq!(
        SelfTest::run(&mut pmu).unwrap().verdict(),
        Verdict::NotCounting
    );
}

on_free_cores!(a_delay_loop_ends_whatever_the_monitor_did_last);
fn a_delay_loop_ends_whatever_the_monitor_did_last<C: Driven>() {
    let ((mut pmu, cpu), plan) = (C::open(), both::<C>());
    let assert_moves = || {
        let before = cpu.value(ids::<C>()[0]);
        cpu.emit(Event::CYCLES, 50);
        assert_eq!(cpu.value(ids::<C>()[0]).wrapping_sub(before), 50);
    };
    assert_moves();
    pmu.counted(&plan![Event::INSTRUCTIONS], || ());
    assert_moves();
    pmu.start(&plan).unwrap().stop();
    assert_moves();
    pmu.choose(&plan);
    assert_moves();
    pmu.resume().and_then(|()| pmu.stop()).unwrap();
    assert_moves();
    pmu.save().unwrap();
    assert_moves();
}

on_free_cores!(meddling_within_measure_leaves_no_value);
fn meddling_within_measure_leaves_no_value<C: Meddled>() {
    for touch in touches::<C>() {
        let ((mut pmu, cpu), plan) = (C::open(), plan![Event::CYCLES]);
        let counts = pmu.counted(&plan, || {
            execute(cpu, 5000, 10);
            touch(cpu);
            execute(cpu, 9000, 10);
        });
        assert_eq!(counts.get(Event::CYCLES).to_string(), "<disturbed>");
        let next = pmu.counted(&plan, || execute(cpu, 70, 7));
        assert_eq!(sound(next.get(Event::CYCLES)), 70);
    }
}

on_free_cores!(a_stop_notices_a_counter_that_was_switched_off);
fn a_stop_notices_a_counter_that_was_switched_off<C: Meddled>() {
    for touch in C::SWITCHES_OFF {
        let ((mut pmu, cpu), plan) = (C::open(), plan![Event::CYCLES]);
        let mut running = pmu.start(&plan).unwrap();
        touch(cpu);
        let count = running.counts().map(|counts| counts.get(Event::CYCLES));
        assert!(count.map_or(true, |count| count.value().is_none()));
    }
}

on_free_cores!(totals_keep_what_came_before_meddling);
fn totals_keep_what_came_before_meddling<C: Meddled>() {
    for touch in touches::<C>() {
        let ((mut pmu, cpu), mut totals) = (C::open(), Totals::new(&plan![Event::CYCLES]));
        totals.start(&mut pmu).unwrap();
        execute(cpu, 3000, 1);
        totals.poll(&mut pmu).unwrap();
        touch(cpu);
        execute(cpu, 90_000, 1);
        assert_eq!(totals.poll(&mut pmu), Err(Error::Disturbed));
        let count = totals.tally().get(Event::CYCLES);
        assert!(count.marks().contains(Marks::DISTURBED) && count.value() == Some(3000));
    }
}

on_free_cores!(a_profiler_leaves_out_the_meddled_frame_and_goes_on);
fn a_profiler_leaves_out_the_meddled_frame_and_goes_on<C: Meddled>() {
    for touch in touches::<C>() {
        let ((pmu, cpu), mut nodes) = (C::open(), [Node::EMPTY; 6]);
        let profiler: Profiler<_> = Profiler::new(pmu, &mut nodes, &[Event::CYCLES]).unwrap();
        for name in ["before", "hit", "after"] {
            {
                region!(profiler, name);
                if name == "hit" {
                    touch(cpu);
                }
                execute(cpu, 6000, 1);
            }
            profiler.frame().unwrap();
        }
        let profile = profiler.profile().unwrap();
        let totals = profile
            .paths()
            .map(|path| path.cost(Event::CYCLES).total.value());
        assert_eq!(
            Vec::from_iter(totals),
            [Some(12_000), Some(6000), None, Some(6000)]
        );
    }
}

on_free_cores!(another_monitors_use_within_ours_is_counted_or_noticed);
fn another_monitors_use_within_ours_is_counted_or_noticed<C: Driven>() {
    type Use<C> = fn(&mut <C as Driven>::Pmu, &mut dyn FnMut()) -> Option<u64>;
    let by_measure: Use<C> = |pmu, work| {
        let plan = plan![Event::CYCLES];
        pmu.counted(&plan, work).get(Event::CYCLES).exact()
    };
    let by_span: Use<C> = |pmu, work| {
        let mut totals = Totals::new(&plan![Event::CYCLES]);
        totals.start(pmu).unwrap();
        work();
        totals.stop(pmu).ok()?.get(Event::CYCLES).exact()
    };
    let by_region: Use<C> = |pmu, work| {
        let mut nodes = [Node::EMPTY; 3];
        let profiler: Profiler<_> = Profiler::new(pmu, &mut nodes, &[Event::CYCLES]).unwrap();
        {
            region!(profiler, "work");
            work();
        }
        profiler.frame().unwrap();
        let profile = profiler.profile().unwrap();
        profile.find(&["work"])?.cost(Event::CYCLES).total.exact()
    };
    let by_start: Use<C> = |pmu, work| {
        let plan = plan![Event::CYCLES];
        let running = pmu.start(&plan).unwrap();
        work();
        running.stop().counts().ok()?.get(Event::CYCLES).exact()
    };
    let uses = [by_measure, by_span, by_start, by_region];
    for (outer, inner) in (0..4).flat_map(|outer| (0..3).map(move |inner| (outer, inner))) {
        // An ESP32's one counter may have had another event, so it is never given back.
        let is_given_back = inner < 2 && !C::NAME.starts_with("esp32");
        if outer == 2 && !is_given_back {
            continue;
        }
        let (mut pmu, cpu) = C::open();
        let mut other = C::try_open(cpu).unwrap();
        let count = uses[outer](&mut pmu, &mut || {
            cpu.emit(Event::CYCLES, 1_000_000);
            let count = uses[inner](&mut other, &mut || cpu.emit(Event::CYCLES, 100));
            assert_eq!(count, Some(100));
            cpu.emit(Event::CYCLES, 50);
        });
        assert_eq!(
            count,
            is_given_back.then_some(1_000_150),
            "{inner} in {outer}"
        );
    }
}

/// What a span of one monitor counts, while `work` uses another.
fn outer_cycles(work: impl FnOnce(&mut <Hazard3 as Driven>::Pmu, Mock<Hazard3>)) -> Option<u64> {
    let ((mut pmu, cpu), mut outer) = (Hazard3::open(), Totals::new(&plan![Event::CYCLES]));
    let mut other = Hazard3::try_open(cpu).unwrap();
    outer.start(&mut pmu).unwrap();
    cpu.emit(Event::CYCLES, 1_000_000);
    work(&mut other, cpu);
    outer.stop(&mut pmu).unwrap().get(Event::CYCLES).exact()
}

#[test]
fn a_span_that_was_switched_out_gives_back_what_it_took_itself() {
    let count = outer_cycles(|pmu, cpu| {
        let [mut first, mut second] = [(); 2].map(|()| Totals::new(&plan![Event::CYCLES]));
        first.start(pmu).unwrap();
        cpu.emit(Event::CYCLES, 100);
        let context = Context::save(pmu, &first).unwrap();
        second.start(pmu).unwrap();
        second.stop(pmu).unwrap();
        context.restore(pmu).unwrap().stop(pmu).unwrap();
    });
    assert_eq!(count, Some(1_000_100));
}

#[test]
fn a_span_gives_back_a_handlers_cycles_wherever_it_lands() {
    let handled = leak(Cell::new(0));
    let count = outer_cycles(|pmu, cpu| {
        cpu.set_hook(leak(move |cpu: &Cpu<'_, Hazard3>| {
            if !cpu.is_masked() {
                cpu.emit(Event::CYCLES, 5000);
                handled.set(handled.get() + 5000);
            }
        }));
        let mut inner = Totals::new(&plan![Event::CYCLES]);
        inner.start(pmu).unwrap();
        inner.stop(pmu).unwrap();
        cpu.clear_hook();
    });
    assert!(handled.get() > 0);
    assert_eq!(count, Some(1_000_000 + handled.get()));
}

#[test]
fn a_window_notices_that_one_within_it_zeroed_its_short_counter() {
    use cortex_m::{CortexM4, cortex_m4::*};
    let (mut pmu, cpu) = CortexM4::open();
    let (mut other, plan) = (CortexM4::try_open(cpu).unwrap(), plan![CYCLES, LSU]);
    let outcome = pmu.measure(&plan, || {
        cpu.spin(20);
        other.measure(&plan![CPI], || ()).unwrap();
    });
    assert!(
        outcome
            .unwrap()
            .1
            .get(LSU)
            .marks()
            .contains(Marks::DISTURBED)
    );
}

on_free_cores!(totals_notice_a_zeroing_for_as_long_as_the_counter_is_lower);
fn totals_notice_a_zeroing_for_as_long_as_the_counter_is_lower<C: Meddled>() {
    let ((mut pmu, cpu), mut totals) = (C::open(), Totals::new(&plan![Event::CYCLES]));
    totals.start(&mut pmu).unwrap();
    cpu.emit(Event::CYCLES, 500_000_000);
    totals.poll(&mut pmu).unwrap();
    C::zero(cpu);
    cpu.emit(Event::CYCLES, 400_000_000);
    assert_eq!(totals.poll(&mut pmu), Err(Error::Disturbed));
}

//! The overflow interrupt, and the ring.

use std::cell::Cell;

use tickmark::armv6::{self, Arm1176};
use tickmark::mock::{Cpu, Model};
use tickmark::profile::{RegionId, Sampler, Setup, Slot};
use tickmark::{Alarm, Counters, Error, Event, Interrupts, Marks, region};

use crate::{Mock, leak, new_cpu, profiler};

on_every_family!(
    samples_follow_the_period_beside_a_profiler,
    a_later_sampler_needs_a_counter_of_its_own,
    other_interrupts_are_left_alone,
    a_refused_start_changes_nothing,
    an_overflow_within_start_is_served,
);

#[allow(unsafe_code)]
fn sampler<A: Alarm>(slots: usize) -> &'static Sampler<&'static [Slot], A> {
    let sampler = leak(Sampler::with_slots(
        (0..slots).map(|_| Slot::EMPTY).collect::<Vec<_>>().leak(),
    ));
    // SAFETY: one thread uses it.
    unsafe { sampler.install() };
    sampler
}

fn addresses<A: Alarm>(sampler: &Sampler<&[Slot], A>) -> Vec<usize> {
    sampler.drain().map(|sample| sample.address).collect()
}

fn samples_follow_the_period_beside_a_profiler<C: Model, P: Interrupts<Core = C> + 'static>(
    cpu: Mock<C>,
    mut pmu: P,
) {
    let sampler = sampler(64);
    sampler.start(&mut pmu, Event::CYCLES, 1000).unwrap();
    let profiler = leak(profiler(pmu, 2, &[Event::BRANCH_MISSES]));
    let address = leak(Cell::new(0));
    cpu.set_handler(leak(move |_: &_| {
        assert!(sampler.on_overflow(address.get(), profiler.current()))
    }));

    for _ in 0..2 {
        for (name, at, steps) in [("heavy", 0x8000, 30), ("light", 0x9000, 10)] {
            region!(profiler, name);
            address.set(at);
            (0..steps).for_each(|_| cpu.emit(Event::CYCLES, 100));
            cpu.emit(Event::BRANCH_MISSES, steps);
        }
        profiler.frame().unwrap();
    }
    sampler.stop();
    cpu.emit(Event::CYCLES, 1 << 31);

    let samples: Vec<_> = sampler
        .drain()
        .map(|sample| (sample.address, sample.region.number()))
        .collect();
    assert_eq!(
        samples,
        [(0x8000, 1), (0x8000, 1), (0x8000, 1), (0x9000, 2)].repeat(2)
    );
    let profile = profiler.profile().unwrap();
    assert_eq!(
        profile
            .find(&["heavy"])
            .unwrap()
            .cost(Event::BRANCH_MISSES)
            .total
            .exact(),
        Some(60)
    );
}

fn a_later_sampler_needs_a_counter_of_its_own<C: Model, P: Interrupts<Core = C, Alarm: 'static>>(
    cpu: Mock<C>,
    mut pmu: P,
) {
    let sampler = sampler(4);
    let free = sampler.start(&mut pmu, Event::CYCLES, 1000).unwrap();
    sampler.stop();
    let profiler = profiler(pmu, 1, Setup::new(&[Event::BRANCH_MISSES]).without(free));
    let start = |event| profiler.with_monitor(|pmu| sampler.start(pmu, event, 1000));
    let misses = || {
        profiler
            .profile()
            .unwrap()
            .root()
            .unwrap()
            .cost(Event::BRANCH_MISSES)
            .total
    };

    assert_eq!(start(Event::CYCLES), Ok(Ok(free)));
    cpu.emit(Event::BRANCH_MISSES, 3);
    assert_eq!(misses().value(), Some(3));
    sampler.stop();

    let taken = (Event::<C>::BRANCH_MISSES.counters() - Counters::only(free))
        .ids()
        .next()
        .unwrap();
    assert_eq!(
        start(Event::BRANCH_MISSES.on(taken).unwrap()),
        Err(Error::Disturbed)
    );
    assert_eq!(misses().marks(), Marks::NOT_COUNTING);
}

fn other_interrupts_are_left_alone<C: Model, P: Interrupts<Core = C, Alarm: 'static>>(
    cpu: Mock<C>,
    mut pmu: P,
) {
    let sampler = sampler(4);
    assert!(!sampler.on_overflow(1, RegionId::NONE));
    sampler.start(&mut pmu, Event::CYCLES, 1000).unwrap();
    cpu.emit(Event::CYCLES, 999);
    assert!(!sampler.on_overflow(2, RegionId::NONE));
    cpu.emit(Event::CYCLES, 1);
    assert!(cpu.interrupt_pending());
    assert!(sampler.on_overflow(3, RegionId::NONE));
    assert!(!cpu.interrupt_pending());
    assert!(!sampler.on_overflow(4, RegionId::NONE));
    assert_eq!(addresses(sampler), [3]);
}

fn a_refused_start_changes_nothing<C: Model, P: Interrupts<Core = C, Alarm: 'static>>(
    cpu: Mock<C>,
    mut pmu: P,
) {
    let before = cpu.snapshot();
    let uninstalled: Sampler<[Slot; 1], P::Alarm> = Sampler::new();
    assert_eq!(
        uninstalled.start(&mut pmu, Event::CYCLES, 1),
        Err(Error::NotInstalled)
    );
    let sampler = sampler(4);
    for period in [0, u32::MAX] {
        assert_eq!(
            sampler.start(&mut pmu, Event::BRANCH_MISSES, period),
            Err(Error::OutOfRange)
        );
    }
    assert_eq!(cpu.snapshot(), before);
    sampler.start(&mut pmu, Event::CYCLES, 10).unwrap();
    assert_eq!(
        sampler.start(&mut pmu, Event::CYCLES, 10),
        Err(Error::OutOfOrder)
    );
    sampler.stop();
    sampler.start(&mut pmu, Event::CYCLES, 10).unwrap();
}

fn an_overflow_within_start_is_served<C: Model, P: Interrupts<Core = C, Alarm: 'static>>(
    cpu: Mock<C>,
    mut pmu: P,
) {
    let sampler = sampler(1000);
    pmu.resume().unwrap();
    cpu.set_handler(leak(move |_: &_| {
        assert!(sampler.on_overflow(0, RegionId::NONE))
    }));
    cpu.set_hook(leak(move |cpu: &Cpu<C>| {
        if sampler.waiting() == 0 && !cpu.interrupt_pending() {
            cpu.emit(Event::CYCLES, 1);
        }
    }));
    sampler.start(&mut pmu, Event::CYCLES, 1).unwrap();
    cpu.clear_hook();
    cpu.emit(Event::CYCLES, 1);
    assert!(sampler.waiting() > 0);
}

#[test]
fn a_preset_that_the_core_lacks_is_refused() {
    let mut pmu = armv6::Monitor::<Arm1176, _>::new(new_cpu::<Arm1176>()).unwrap();
    let refusal = sampler(1).start(&mut pmu, Event::LLC_LOAD_MISSES, 10);
    assert_eq!(refusal, Err(Error::Lacks(tickmark::Feature::Preset)));
}

fn timer_sampler(slots: usize) -> &'static Sampler<&'static [Slot]> {
    sampler(slots)
}

#[test]
fn a_full_ring_keeps_the_oldest_and_counts_the_rest() {
    for slots in 0..4 {
        let sampler = timer_sampler(slots);
        for round in 1..=3 {
            (0..5).for_each(|address| sampler.record(address, RegionId::NONE));
            assert_eq!(addresses(sampler), Vec::from_iter(0..slots));
            assert_eq!(sampler.lost(), round * (5 - slots as u32));
        }
    }
}

#[test]
fn a_drain_ends_although_samples_keep_coming() {
    let sampler = timer_sampler(3);
    (0..3).for_each(|address| sampler.record(address, RegionId::NONE));
    for first in [0, 3, 6] {
        let refill =
            |sample: &tickmark::profile::Sample| sampler.record(sample.address + 3, RegionId::NONE);
        let drained: Vec<_> = sampler
            .drain()
            .inspect(refill)
            .map(|sample| sample.address)
            .collect();
        assert_eq!(drained, [first, first + 1, first + 2]);
    }
    assert_eq!(sampler.lost(), 0);
}

#[test]
fn two_drains_yield_each_sample_once() {
    let sampler = timer_sampler(4);
    (0..3).for_each(|address| sampler.record(address, RegionId::NONE));
    let mut slow = sampler.drain();
    assert_eq!(slow.next().unwrap().address, 0);
    assert_eq!(addresses(sampler), [1, 2]);
    assert_eq!((slow.next(), sampler.waiting()), (None, 0));
}

#[test]
fn a_sampler_ignores_samples_until_installed() {
    static SAMPLER: Sampler<[Slot; 4]> = Sampler::new();
    SAMPLER.record(1, RegionId::NONE);
    assert_eq!((SAMPLER.waiting(), SAMPLER.lost()), (0, 0));
}

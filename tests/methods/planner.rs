//! The planner against brute force, and what it refuses.

use proptest::prelude::*;
use tickmark::armv6::{Arm1176, arm1176};
use tickmark::armv7::{CortexA9, cortex_a9};
use tickmark::measure::Passes;
use tickmark::mips::{Mips74k, mips_74k};
use tickmark::powerpc::{Gekko, gekko};
use tickmark::{Core, CounterId, Counters, Error, Event, Modes, Plan, plan};

use crate::support::runner;

const MOST: usize = 8;

/// Lists of events whose counters are the table's or pinned, in up to two sets of modes.
fn lists<C: Core>() -> impl Strategy<Value = Vec<Event<C>>> {
    let event = (0..C::ALL.len(), any::<u8>(), 0..8, 0..6).prop_map(|(row, pin, kind, modes)| {
        let row = if kind < 2 { row % 4 } else { row };
        let event: Event<C> = if kind == 7 {
            Event::CYCLES
        } else {
            C::ALL[row]
        };
        let ids: Vec<_> = event.counters().ids().collect();
        let event = if kind == 6 {
            event.on(ids[usize::from(pin) % ids.len()]).unwrap()
        } else {
            event
        };
        event.in_modes(if modes == 0 && !C::LAYOUT.modes.is_empty() {
            Modes::USER
        } else {
            Modes::DEFAULT
        })
    });
    prop::collection::vec(event, 1..=MOST)
}

fn distinct<C: Core>(events: &[Event<C>]) -> Vec<Event<C>> {
    let key = |event: &Event<C>| (event.code(), event.counters(), event.modes());
    let is_first = |(position, event): &(usize, &Event<C>)| {
        events[..*position]
            .iter()
            .all(|other| key(other) != key(event))
    };
    events
        .iter()
        .enumerate()
        .filter(is_first)
        .map(|(_, event)| *event)
        .collect()
}

/// Tries every counter for every event.
fn fits<C: Core>(events: &[Event<C>], free: Counters) -> bool {
    let [first, rest @ ..] = events else {
        return true;
    };
    let same_modes =
        !C::LAYOUT.shares_modes || rest.iter().all(|other| other.modes() == first.modes());
    same_modes
        && (first.counters() & free)
            .ids()
            .any(|id| fits(rest, free - Counters::only(id)))
}

/// Tries every way to split the events into sets that fit.
fn fewest_passes<C: Core>(events: &[Event<C>]) -> usize {
    let mut fewest = vec![0; 1 << events.len()];
    let fitting: Vec<bool> = (0..fewest.len())
        .map(|set| {
            let members = events
                .iter()
                .enumerate()
                .filter(|(bit, _)| set >> bit & 1 == 1);
            fits(
                &members.map(|(_, event)| *event).collect::<Vec<_>>(),
                Counters::all(),
            )
        })
        .collect();
    for set in 1..fewest.len() {
        let parts = (1..=set).filter(|part| part & set == *part && fitting[*part]);
        fewest[set] = 1 + parts.map(|part| fewest[set ^ part]).min().unwrap();
    }
    fewest[fewest.len() - 1]
}

fn assert_valid<C: Core>(plan: &Plan<C, MOST>) {
    for (event, counter) in plan.iter() {
        let id = counter.unwrap();
        assert!(event.counters().has(id));
        assert_eq!(plan.selection().code(id), Some(event.code()));
        assert_eq!(plan.selection().modes(id), event.modes());
        assert_eq!(plan.counter_of(event), Some(id));
    }
    let used = plan.selection().counters().ids().count();
    assert_eq!(used, distinct(plan.events()).len());
}

on_each_family!(agrees_with_brute_force, cortex_a53: armv7::CortexA53, mips_24k: mips::Mips24k);
fn agrees_with_brute_force<C: Core>() {
    let outcome = runner(150).run(&lists::<C>(), |events| {
        let set = distinct(&events);
        match Plan::<C, MOST>::new(&events) {
            Ok(plan) => {
                assert_eq!(plan.events(), events);
                assert_valid(&plan);
            }
            Err(error) => {
                let named: Vec<_> = error.events().collect();
                assert!(named.iter().all(|event| set.contains(event)));
                assert!(!fits(&named, Counters::all()), "{error}");
            }
        }
        assert_eq!(
            Plan::<C, MOST>::new(&events).is_ok(),
            fits(&set, Counters::all())
        );

        let passes = Passes::<C, MOST>::new(&events).unwrap();
        assert_eq!(passes.count(), fewest_passes(&set));
        passes.iter().for_each(|plan| assert_valid(&plan));
        let mut planned: Vec<_> = passes
            .iter()
            .flat_map(|plan| plan.events().to_vec())
            .collect();
        for event in &events {
            planned.swap_remove(planned.iter().position(|other| other == event).unwrap());
        }
        assert!(planned.is_empty());
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_set_that_greedy_assignment_refuses_fits() {
    use mips_74k::*;
    let plan = plan![CYCLES, INSTRUCTIONS, ICACHE_ACCESSES, ITLB_ACCESSES];
    assert_eq!(plan.selection().counters(), Counters::first(4));
}

#[test]
fn cycles_take_the_cycle_counter_and_the_rest_the_lowest() {
    use cortex_a9::*;
    let plan = plan![DCACHE_MISS, CYCLE_COUNT, ICACHE_MISS];
    assert!(
        plan.iter()
            .map(|(_, id)| id.unwrap().number())
            .eq([0, 31, 1])
    );
}

#[test]
fn a_conflict_names_its_events_and_no_others() {
    use gekko::*;
    let error = Plan::<Gekko, 4>::new(&[
        CPU_CYCLES,
        L1_DCACHE_MISSES,
        L2_HITS,
        FPU_INSTRUCTIONS_COMPLETED,
    ])
    .unwrap_err();
    assert!(
        error
            .events()
            .eq([L1_DCACHE_MISSES, FPU_INSTRUCTIONS_COMPLETED])
    );
    assert_eq!(Error::from(error), Error::DoesNotFit(0b1010));
    assert_eq!(
        error.cause().to_string(),
        "these events compete for too few counters: list positions 1 3"
    );
}

#[test]
fn bad_lists_are_refused_with_their_cause() {
    use arm1176::*;
    let cause = |events: &[Event<Arm1176>]| {
        let (plan, passes) = (Plan::<_, 2>::new(events), Passes::<_, 2>::new(events));
        assert_eq!(plan.err(), passes.err());
        plan.unwrap_err().to_string()
    };
    assert_eq!(
        cause(&[CPU_CYCLES; 3]),
        "the list has too many events: there is room for 2"
    );
    assert_eq!(
        cause(&[BR_EXEC.in_modes(Modes::USER)]),
        "this core has no such mode filter: BR_EXEC:u"
    );
    assert_eq!(
        cause(&[BR_EXEC.in_modes(Modes::empty())]),
        "the event would count in no mode: BR_EXEC:u=0"
    );

    let error = Passes::<_, 1>::on(Counters::C0, &[gekko::L1_DCACHE_MISSES]).unwrap_err();
    assert_eq!(error.cause(), Error::NoSuchCounter(CounterId::new(2)));
}

#[test]
fn raw_codes_are_checked_and_never_truncated() {
    let id = CounterId::new;
    assert_eq!(
        Event::<Arm1176>::raw(0xFF).unwrap().to_string(),
        "CPU_CYCLES"
    );
    assert!(Event::<CortexA9>::raw(0x68).unwrap().is_approximate());
    assert_eq!(Event::<CortexA9>::raw(0x1C).unwrap().to_string(), "r1c");
    assert_eq!(
        Event::<Arm1176>::raw(0x100),
        Err(Error::CodeTooWide {
            code: 0x100,
            bits: 8
        })
    );
    assert_eq!(Event::<Mips74k>::raw(6), Err(Error::CounterNeeded));
    assert_eq!(
        Event::<Mips74k>::raw_on(id(1), 0x86),
        Err(Error::CodeTooWide {
            code: 0x86,
            bits: 7
        })
    );
    assert_eq!(
        Event::<Mips74k>::raw_on(id(4), 6),
        Err(Error::NoSuchCounter(id(4)))
    );
    assert_eq!(
        Event::<Gekko>::raw_on(id(1), 0x20).unwrap().to_string(),
        "r20:counter=1"
    );
    assert_eq!(
        Event::<Gekko>::raw_on(id(2), 0x20),
        Err(Error::CodeTooWide {
            code: 0x20,
            bits: 5
        })
    );
    assert_eq!(
        Event::<Arm1176>::raw_on(CounterId::CYCLES, 0),
        Err(Error::CannotCount(CounterId::CYCLES))
    );
    assert_eq!(gekko::L2_HITS.on(id(1)), Err(Error::CannotCount(id(1))));
    assert_eq!(
        gekko::CPU_CYCLES.on(CounterId::CYCLES),
        Err(Error::NoSuchCounter(CounterId::CYCLES))
    );
}

#[test]
fn a_missing_preset_takes_no_counter() {
    let plan: Plan<Arm1176, 4> = plan![
        Event::LOADS_AND_STORES,
        Event::BRANCHES,
        Event::INSTRUCTIONS,
        Event::CYCLES
    ];
    assert!(
        plan.iter()
            .map(|(_, id)| id.is_some())
            .eq([false, true, true, true])
    );
}

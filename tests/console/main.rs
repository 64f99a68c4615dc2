//! The three console backends, on the models of their systems.

#[path = "../support/mod.rs"]
mod support;

mod generic;
mod n3ds;
mod vita;
mod wiiu;

use support::Unwrapped;
use tickmark::mock::{Cpu, Model};
use tickmark::{Count, CounterId, Error, Event, Pmu, plan};

const C0: CounterId = CounterId::new(0);
const C1: CounterId = CounterId::new(1);
const C2: CounterId = CounterId::new(2);

/// A result that no model gives by itself.
const FAILURE: i32 = -77;

/// What `measure` makes of `work`: cycles, then instruction cache misses.
fn measured<P: Pmu>(pmu: &mut P, work: impl FnOnce()) -> Result<[Count; 2], Error> {
    let plan = plan![Event::CYCLES, Event::L1_ICACHE_LOAD_MISSES];
    let ((), counts) = pmu.measure(&plan, work)?;
    Ok([Event::CYCLES, Event::L1_ICACHE_LOAD_MISSES].map(|event| counts.get(event)))
}

/// 300 cycles and 7 misses.
fn work<C: Model>(cpu: &Cpu<C>) {
    cpu.spin(100);
    cpu.emit(Event::L1_ICACHE_LOAD_MISSES, 7);
}

/// Counts [`work`] three times: enclosed, and in two spans with uncounted work between them.
fn every_kind_of_window<P: Pmu<Core: Model>>(
    pmu: &mut P,
    cpu: &Cpu<P::Core>,
) -> Result<[Option<u64>; 3], Error> {
    let [cycles, misses] = measured(pmu, || work(cpu))?;
    let plan = plan![Event::INSTRUCTIONS, Event::L1_ICACHE_LOAD_MISSES];
    let running = pmu.start(&plan)?;
    work(cpu);
    let stopped = running.stop();
    work(cpu);
    let running = stopped.resume();
    work(cpu);
    let spans = running.stop().counts()?.get(Event::L1_ICACHE_LOAD_MISSES);
    Ok([cycles, misses, spans].map(|count| count.exact()))
}

const RIGHT: [Option<u64>; 3] = [Some(300), Some(7), Some(14)];

/// Fails each call in turn, once and then for good. `session` takes the call's number and how many
/// to fail, and returns its outcome and the calls that it made.
fn every_failure_is_reported(
    session: impl Fn(usize, usize) -> (Result<[Option<u64>; 3], Error>, usize),
) {
    let (outcome, calls) = session(0, 0);
    assert_eq!(outcome, Ok(RIGHT));
    assert!(calls > 20);
    for call in 0..calls {
        for count in [1, usize::MAX] {
            let outcome = session(call, count).0;
            assert_eq!(outcome, Err(Error::System(FAILURE)), "call {call}");
        }
    }
}

fn assert_no_value(counts: [Count; 2]) {
    assert_eq!(counts.map(|count| count.value()), [None; 2]);
}

//! The profiler and the sampler, on the models of all five families.

use tickmark::mock::{Cpu, Model};
use tickmark::profile::{Node, Profile, Profiler, Setup};
use tickmark::{Event, Pmu};

/// Runs each generic test on a core of each family, and on the A9, which loses overflow flags.
macro_rules! on_every_family {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            on_every_family!(@core $test, arm1176, armv6::Arm1176, armv6, |_| ());
            on_every_family!(@core $test, cortex_a7, armv7::CortexA7, armv7, |_| ());
            on_every_family!(@core $test, cortex_a9, armv7::CortexA9, armv7, |_| ());
            on_every_family!(@core $test, gekko, powerpc::Gekko, powerpc,
                tickmark::powerpc::Monitor::allow_interrupts);
            on_every_family!(@core $test, mips_74k, mips::Mips74k, mips, |_| ());
            on_every_family!(@core $test, cortex_a72, aarch64::CortexA72, aarch64, |_| ());
        }
    )*};
    (@core $test:ident, $name:ident, $home:ident::$core:ident, $family:ident, $prepare:expr) => {
        #[test]
        fn $name() {
            let cpu = crate::new_cpu::<tickmark::$home::$core>();
            let mut pmu = tickmark::$family::Monitor::<tickmark::$home::$core, _>::new(cpu).unwrap();
            crate::prepare(&mut pmu, $prepare);
            super::$test(cpu, pmu);
            assert_eq!(cpu.trap(), None);
        }
    };
}

mod accuracy;
mod capture;
mod consoles;
mod frame_table;
mod futures;
mod history;
mod overlay;
mod preemption;
mod real_threads;
mod regions;
mod restarts;
mod resting;
mod rotation;
mod sampling;
#[path = "../support/spelled_out.rs"]
mod spelled_out;
mod stacks;
mod statics;
mod threads;
mod tracing;
mod wide;

/// Leaked, so that hooks and handlers may refer to anything else that is.
type Mock<C> = &'static Cpu<'static, C>;

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn new_cpu<C: Model>() -> Mock<C> {
    leak(Cpu::new())
}

/// Whether its cycle counter holds 64 bits.
fn has_wide_cycles(pmu: &impl Pmu) -> bool {
    pmu.caveats().wide().has(tickmark::CounterId::CYCLES)
}

fn prepare<P>(pmu: &mut P, how: impl FnOnce(&mut P)) {
    how(pmu);
}

fn nodes<C: Model, const GROUPS: usize>(paths: usize) -> &'static mut [Node<'static, C, GROUPS>] {
    (0..paths + 2)
        .map(|_| Node::EMPTY)
        .collect::<Vec<_>>()
        .leak()
}

fn profiler<'e, P: Pmu<Core: Model>>(
    pmu: P,
    paths: usize,
    setup: impl Into<Setup<'e, P::Core>>,
) -> Profiler<'static, P> {
    Profiler::new(pmu, nodes(paths), setup).unwrap()
}

/// Each region's path, calls, and total, self and worst cycles.
fn rows<P: Pmu, const GROUPS: usize>(profile: &Profile<P, GROUPS>) -> Vec<(String, [u64; 4])> {
    let row = |path: tickmark::profile::CallPath<P, GROUPS>| {
        let mut names: Vec<_> = std::iter::successors(Some(path), |path| path.parent())
            .map(|path| path.name().to_string())
            .collect();
        names.reverse();
        let cost = path.cost(Event::CYCLES);
        let [total, own, worst] = [cost.total, cost.own, cost.worst].map(|n| n.exact().unwrap());
        (names[1..].join("/"), [path.calls(), total, own, worst])
    };
    profile.paths().skip(1).map(row).collect()
}

#[track_caller]
fn assert_rows<P: Pmu>(profiler: &Profiler<P>, expected: &[(&str, [u64; 4])]) {
    let expected: Vec<_> = expected
        .iter()
        .map(|(path, row)| (path.to_string(), *row))
        .collect();
    assert_eq!(rows(&profiler.profile().unwrap()), expected);
}

/// The value of `key` in each of a log's records of this kind.
fn fields<'l>(log: &'l str, kind: &str, key: &str) -> Vec<Option<&'l str>> {
    let value = |word: &'l str| word.strip_prefix(key)?.strip_prefix('=');
    let records = (log.lines()).filter(|line| line.split(' ').nth(2) == Some(kind));
    Vec::from_iter(records.map(|line| line.split(' ').find_map(value)))
}

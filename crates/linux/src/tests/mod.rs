//! The monitor on a model of the kernel, so that these run on any machine.

#[path = "../../../../tests/support/conformance.rs"]
mod conformance;
mod fake;
mod kinds;
mod methods;
mod refusals;
mod sharing;
mod switching;

use tickmark::aarch64::CortexA72;
use tickmark::{Count, CounterId, Counts, Error, Plan, Pmu};

// The conformance suite knows the machine and its cores by these names.
use self::fake::Fake as Cpu;
use self::fake::{Fake, World};
use crate::LinuxCore as Model;
use crate::{Generic, Monitor, Raw};

fn open<C: Model>(world: World) -> (Monitor<C, Fake<C>>, Fake<C>) {
    let kernel = Fake::new(world);
    (Monitor::new(kernel.clone(), true).unwrap(), kernel)
}

fn generic(world: World) -> (Monitor<Generic, Fake>, Fake) {
    open(world)
}

trait Unwrapped: Pmu {
    #[track_caller]
    fn counted<'p, const N: usize>(
        &mut self,
        plan: &'p Plan<Self::Core, N>,
        work: impl FnOnce(),
    ) -> Counts<'p, Self::Core, N> {
        self.measure(plan, work).unwrap().1
    }

    #[track_caller]
    fn choose<const N: usize>(&mut self, plan: &Plan<Self::Core, N>) {
        self.select(plan.selection()).unwrap();
    }
}

impl<P: Pmu> Unwrapped for P {}

fn is_wide(_: &impl Pmu, _: CounterId) -> bool {
    true
}

#[track_caller]
fn sound(count: Count) -> u64 {
    count.exact().unwrap_or_else(|| panic!("{count:?}"))
}

/// Asserts that `call` fails with `error`, and leaves the same events open and on.
#[track_caller]
fn refused<C, T>(kernel: &Fake<C>, error: Error, call: impl FnOnce() -> Result<T, Error>) {
    let before = kernel.world().events.clone();
    assert_eq!(call().err(), Some(error));
    assert_eq!(kernel.world().events, before);
}

#[test]
fn the_generic_core_conforms() {
    let (mut pmu, kernel) = generic(World::pc());
    conformance::check(&mut pmu, &kernel);
}

#[test]
fn a_known_core_conforms() {
    let (mut pmu, kernel) = open::<Raw<CortexA72>>(World::arm(&[(0xD08, 6)]));
    conformance::check(&mut pmu, &kernel);
}

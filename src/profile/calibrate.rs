//! What the probes themselves cost, measured by running them on a scratch tree.

use super::bank::Bank;
use super::cost::ProbeCost;
use super::state::State;
use super::tree::Tree;
use super::{Name, Node, Profiler, Ticket};
use crate::driver::Words;
use crate::{Core, CounterId, Error, Pmu};

/// The least of this many rounds is free of cold caches and interrupts.
const ROUNDS: usize = 8;

// Statics, so that each has one address.
static OUTER: Name = Name::new("outer");
static OLDER: Name = Name::new("older");
static YOUNGER: Name = Name::new("younger");

/// What a region reads under one group of events: with nothing in it, with only an empty first
/// child, and with only an empty second child.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trials<C: Core>([C::Words; 3]);

impl<C: Core> Trials<C> {
    pub(super) const ZERO: Self = Self([C::Words::ZERO; 3]);

    /// In steps of this counter.
    pub(super) fn cost(&self, id: CounterId) -> ProbeCost {
        let [empty, first, second]: [u64; 3] = self.0.map(|words| words.of(id).into());
        ProbeCost {
            inside: empty,
            whole: first.saturating_sub(empty),
            sibling: second.saturating_sub(first),
        }
    }
}

/// Runs the trials under each group, and hands the bank back.
pub(super) fn calibrate<P: Pmu, const GROUPS: usize>(
    bank: Bank<P, GROUPS>,
    trials: &mut [Trials<P::Core>; GROUPS],
) -> Result<Bank<P, GROUPS>, Error> {
    let groups: usize = bank.schedule.groups().len();
    let spare: [Node<'_, P::Core, GROUPS>; 2] = [Node::EMPTY; 2];
    let table: [Node<'_, P::Core, GROUPS>; 3] = [Node::EMPTY; 3];
    let scratch: Profiler<'_, P, GROUPS> = Profiler::empty();
    scratch.fill(State::new(bank, Tree::new(&spare, &table, 2), *trials));

    let [outer, ..] = &table;
    for (group, trials) in trials.iter_mut().enumerate().take(groups) {
        scratch.hold()?.bank.select(group)?;
        let least =
            |trial: fn(&Profiler<'_, P, GROUPS>)| least_of(outer, group, || trial(&scratch));
        *trials = Trials([
            least(|profiler| profiler.exit(profiler.enter(OUTER))),
            least(|profiler| nest(profiler, &OLDER)),
            least(|profiler| nest(profiler, &YOUNGER)),
        ]);
    }
    let state: State<'_, P, GROUPS> = scratch.into_state()?;
    match state.failure {
        Some(error) => Err(error),
        None => Ok(state.bank),
    }
}

impl<P: Pmu, const GROUPS: usize> Profiler<'_, P, GROUPS> {
    /// Measures the probes' cost again, through the caller's own wrappers around
    /// [`enter`](Self::enter) and [`exit`](Self::exit), so that theirs is taken out too.
    ///
    /// `empty` must open and end one region. `nested` must do the same, under the same name, with
    /// another region inside it. Neither region stays in the profile.
    ///
    /// ```
    /// use tickmark::profile::{Node, Profiler};
    /// use tickmark::{Event, armv6::Arm1176, mock::Cpu, region};
    ///
    /// let cpu = Cpu::<Arm1176>::new();
    /// let mut nodes = [Node::EMPTY; 8];
    /// let profiler: Profiler<_> = Profiler::new(cpu.monitor()?, &mut nodes, &[Event::CYCLES])?;
    /// let wrapped = |name, body: &dyn Fn()| {
    ///     cpu.emit(Event::CYCLES, 3);
    ///     region!(profiler, name);
    ///     cpu.emit(Event::CYCLES, 20);
    ///     body();
    /// };
    /// profiler.calibrate_wrappers(|| wrapped("a", &|| ()), || wrapped("a", &|| wrapped("b", &|| ())))?;
    ///
    /// wrapped("outer", &|| wrapped("inner", &|| cpu.emit(Event::CYCLES, 100)));
    /// let profile = profiler.profile()?;
    /// assert_eq!(profile.paths().count(), 3);
    /// assert_eq!(profile.find(&["outer"]).unwrap().cost(Event::CYCLES).total.exact(), Some(100));
    /// # Ok::<(), tickmark::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::OutOfOrder`] once a region has been opened, and as for [`frame`](Self::frame).
    pub fn calibrate_wrappers(&self, empty: impl Fn(), nested: impl Fn()) -> Result<(), Error> {
        let outer = self.hold()?.tree.first_unused()?;
        let groups: usize = self.hold()?.bank.schedule.groups().len();
        let outcome: Result<(), Error> = (0..groups).try_for_each(|group| {
            self.hold()?.bank.select(group)?;
            let [alone, around] = [
                least_of(outer, group, &empty),
                least_of(outer, group, &nested),
            ];
            if let Some(Trials([empty, first, second])) = self.hold()?.trials.get_mut(group) {
                // An older sibling costs what it did.
                let shifts = first.as_ref().iter().zip(around.as_ref());
                for (second, (old, new)) in second.as_mut().iter_mut().zip(shifts) {
                    *second = second.saturating_sub(*old).saturating_add(*new);
                }
                (*empty, *first) = (alone, around);
            }
            Ok(())
        });
        self.hold()?.tree.forget_paths();
        outcome.and(self.reset())
    }
}

/// The least that `node` reads in any round of `trial`.
fn least_of<C: Core, const GROUPS: usize>(
    node: &Node<'_, C, GROUPS>,
    group: usize,
    trial: impl Fn(),
) -> C::Words {
    let rounds = (0..ROUNDS).map(|_| {
        node.zero();
        trial();
        node.worst(group)
    });
    rounds.reduce(least_of_each).unwrap_or(Words::ZERO)
}

#[inline(never)]
fn nest<P: Pmu, const GROUPS: usize>(profiler: &Profiler<'_, P, GROUPS>, inner: &Name) {
    let outer: Ticket = profiler.enter(OUTER);
    profiler.exit(profiler.enter(*inner));
    profiler.exit(outer);
}

fn least_of_each<W: Words>(mut least: W, other: W) -> W {
    for (least, other) in least.as_mut().iter_mut().zip(other.as_ref()) {
        *least = (*least).min(*other);
    }
    least
}

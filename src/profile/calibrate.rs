//! What the probes themselves cost, measured by running them on a scratch tree.

use super::bank::Bank;
use super::cost::ProbeCost;
use super::state::State;
use super::tree::Tree;
use super::{Name, Node, Profiler, Ticket};
use crate::driver::{Words, WordsOf};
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
        let least = |trial: fn(&Profiler<'_, P, GROUPS>)| -> WordsOf<P> {
            let rounds = (0..ROUNDS).map(|_| {
                outer.zero();
                trial(&scratch);
                outer.worst(group)
            });
            rounds.reduce(least_of_each).unwrap_or(Words::ZERO)
        };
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

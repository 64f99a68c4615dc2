//! Measures what the probes themselves cost, by running them on a tree that has no paths yet.

use super::columns::{Column, ProbeCost};
use super::path::Via;
use super::{Profiler, Route, Ticket};
use crate::driver::{Words, WordsOf};
use crate::{Core, CounterId, Error, Pmu};

/// The least of this many rounds is free of cold caches and interrupts.
const ROUNDS: usize = 8;

// Statics, so that each has one address.
static OUTER: &str = "outer";
static INNER: &str = "inner";

/// The probes' cost on one counter, by the route that was measured.
struct Measured {
    via: Via,
    cost: ProbeCost,
    collision: u32,
}

impl<P: Pmu, const GROUPS: usize> Profiler<'_, P, GROUPS> {
    /// Measures the probes' cost again, through the caller's own wrappers around
    /// [`enter`](Self::enter) and [`exit`](Self::exit), so that theirs is taken out too.
    ///
    /// `empty` must open and end one region. `nested` must do the same, under the same name, with
    /// another region inside it. Neither region stays in the profile. Wrappers that open
    /// [functions](super::Name::from_function) are measured apart from those that open named regions.
    ///
    /// ```
    /// use tickmark::profile::{Node, Profiler};
    /// use tickmark::{Event, armv6::Arm1176, mock::Cpu, region};
    ///
    /// let cpu = Cpu::<Arm1176>::new();
    /// let mut nodes = Node::array::<8>();
    /// let profiler = Profiler::new(cpu.monitor()?, &mut nodes, &[Event::CYCLES])?;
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
        self.measure(&empty, &nested, &|column, found| {
            column.probes[found.via as usize].set(found.cost);
            self.latest_via.set(found.via);
            self.has_wrappers.set(true);
        })
    }

    /// Measures the probes as they are reached through `route`, which must lead here.
    pub(crate) fn calibrate_route(&self, route: &impl Route) -> Result<(), Error> {
        self.calibrate_wrappers(|| empty(route), || nested(route))
    }

    /// Measures the direct route. The other routes take its cost until they are measured too.
    pub(super) fn calibrate(&self) -> Result<(), Error> {
        self.lacks_calibration.set(self.has_wrappers.take());
        self.latest_via.set(Via::Direct);
        (self.is_coarse).set(self.hold()?.pmu.caveats().shift(CounterId::CYCLES) != 0);
        self.measure_directly(&|column, found| {
            column.probes.iter().for_each(|cost| cost.set(found.cost));
            column.collision.set(found.collision);
        })
    }

    /// Measures the direct route again, and combines the result with every route's cost.
    pub(super) fn recalibrate(&self, combine: fn(u32, u32) -> u32) -> Result<(), Error> {
        self.measure_directly(&|column, found| {
            for cost in &column.probes {
                cost.set(ProbeCost {
                    inside: combine(cost.get().inside, found.cost.inside),
                    whole: combine(cost.get().whole, found.cost.whole),
                });
            }
        })
    }

    fn measure_directly(&self, keep: Keep<'_, P>) -> Result<(), Error> {
        self.measure(&|| empty(self), &|| nested(self), keep)
    }

    /// Runs the trials under each group, gives `keep` what each column showed, and starts afresh.
    fn measure(&self, empty: &dyn Fn(), nested: &dyn Fn(), keep: Keep<'_, P>) -> Result<(), Error> {
        if !P::IS_ON {
            return Ok(());
        }
        let (groups, room) = {
            let hold = self.hold()?;
            Error::OutOfOrder.unless(hold.tree().newest.get() == 0)?;
            hold.tree().is_scratch.set(true);
            (hold.schedule.groups().len(), hold.tree().room())
        };
        self.failure.set(None);
        // Without room for a path, there is nothing to take the probes out of.
        let mut turns = (0..groups).filter(|_| room > 0);
        let outcome = turns.try_for_each(|turn| self.measure_group(turn, empty, nested, keep));
        let outcome = outcome.and(self.failure.get().map_or(Ok(()), Err));

        let mut hold = self.hold()?;
        hold.tree().is_scratch.set(false);
        hold.forget_paths(hold.tree().root().id());
        outcome.and(hold.reset())
    }

    #[inline(never)]
    fn measure_group(
        &self,
        turn: usize,
        empty: &dyn Fn(),
        nested: &dyn Fn(),
        keep: Keep<'_, P>,
    ) -> Result<(), Error> {
        let mut hold = self.hold()?;
        hold.give_turn(turn);
        hold.forget_paths(hold.tree().root().id());
        hold.reselect()?;
        // Linux knows which events exist only once it has tried to open them.
        hold.mark_columns()?;
        drop(hold);
        let mut least = [Words::splat(u32::MAX); 3];
        let [alone, around, colliding] = &mut least;
        self.lower(alone, empty)?;
        self.lower(around, nested)?;

        // The root goes before the inner path in its bucket, to show what a collision costs.
        let hold = self.hold()?;
        let (tree, root) = (hold.tree(), hold.tree().root());
        let (outer, inner) = tree.get(1).zip(tree.get(2)).ok_or(Error::OutOfOrder)?;
        let (via, collisions) = (outer.via.get(), u32::from(inner.collisions.get()));
        let displaced = tree.bucket_of(outer, inner.name.get()).replace(Some(root));
        root.next_by_address.set(displaced);
        drop(hold);
        self.lower(colliding, nested)?;
        self.keep_costs(&least, via, collisions, keep)
    }

    /// Gives `keep` each column's costs, from the least of the three trials. The inner path had
    /// this many `collisions` by chance.
    #[inline(never)]
    fn keep_costs(
        &self,
        [alone, around, colliding]: &[WordsOf<P>; 3],
        via: Via,
        collisions: u32,
        keep: Keep<'_, P>,
    ) -> Result<(), Error> {
        let hold = self.hold()?;
        for column in hold.columns().ok_or(Error::OutOfOrder)?.all() {
            let id = column.id.get();
            let events = |steps: u32| steps.saturating_mul(1 << hold.caveats.shift(id));
            let collision = events(colliding.of(id).saturating_sub(around.of(id)));
            let whole = events(around.of(id).saturating_sub(alone.of(id)));
            let cost = ProbeCost {
                inside: events(alone.of(id)),
                whole: whole.saturating_sub(collision.saturating_mul(collisions)),
            };
            keep(
                column,
                Measured {
                    via,
                    cost,
                    collision,
                },
            );
        }
        Ok(())
    }

    /// Lowers `least` to the lowest count that the outer region has in any round of `trial`.
    fn lower(&self, least: &mut WordsOf<P>, trial: &dyn Fn()) -> Result<(), Error> {
        // This makes the paths.
        trial();
        let outer = self.hold()?.tree().get(1).ok_or(Error::OutOfOrder)?;
        for _ in 0..ROUNDS {
            outer.clear(P::Core::LAYOUT.counters);
            trial();
            for (least, read) in least.as_mut().iter_mut().zip(outer.worst.get().as_ref()) {
                *least = (*least).min(*read);
            }
        }
        Ok(())
    }
}

type Keep<'k, P> = &'k dyn Fn(&Column<WordsOf<P>>, Measured);

#[inline(always)]
fn empty(route: &impl Route) {
    route.exit(route.enter(OUTER));
}

#[inline(always)]
fn nested(route: &impl Route) {
    let outer: Ticket = route.enter(OUTER);
    route.exit(route.enter(INNER));
    route.exit(outer);
}

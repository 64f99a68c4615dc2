//! Measures what the probes themselves cost, by running them while the tree is set aside.

use core::mem;

use super::schedule::Overhead;
use super::{Name, Profiler, RegionId};
use crate::driver::{Words, WordsOf};
use crate::{CounterId, Error, Pmu};

/// The least of this many rounds is free of cold caches and interrupts.
const ROUNDS: usize = 8;

// Statics, so that each has one address.
static OUTER: Name = Name::new("outer");
static OLDER: Name = Name::new("older");
static INNER: Name = Name::new("inner");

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
        const FIRST: RegionId = RegionId(1);
        if !P::IS_ON {
            return Ok(());
        }
        match self.hold()? {
            hold if hold.tree.room() == 0 => return Err(Error::StorageTooSmall(3)),
            hold if hold.tree.get(FIRST).is_some() => return Err(Error::OutOfOrder),
            mut hold => hold.has_wrappers = true,
        }
        // The path that this makes has the name that the wrappers use.
        empty();
        let outer = self
            .hold()?
            .tree
            .get(FIRST)
            .map_or(OUTER, |it| it.name.get());
        self.hold()?.tree.forget_paths();
        self.measure_probes(outer, &empty, &nested)
            .and(self.reset())
    }

    /// Measures the probes as they are called from Rust. `reset` must follow.
    pub(super) fn calibrate(&self) -> Result<(), Error> {
        let mut hold = self.hold()?;
        hold.calibrated_step = hold.rota.pmu.caveats().step(CounterId::CYCLES);
        hold.lost_wrappers |= mem::take(&mut hold.has_wrappers);
        drop(hold);
        self.measure_probes(OUTER, &|| self.exit(self.enter(OUTER)), &|| self.nest())
    }

    /// `empty` opens and ends the region `outer`, and `nested` does so with another inside.
    fn measure_probes(
        &self,
        outer: Name,
        empty: &dyn Fn(),
        nested: &dyn Fn(),
    ) -> Result<(), Error> {
        let room = self.hold()?.tree.room();
        self.with_each_group(outer, &|overhead| {
            let mut previous = self.least(empty)?;
            overhead.inside = previous;
            // A first child, a younger one, and one that collides. Each adds to the one before.
            for (trial, extra) in overhead.below.iter_mut().enumerate() {
                if room <= trial.min(1) {
                    break;
                }
                let mut hold = self.hold()?;
                let sink = hold.tree.sink;
                if trial == 1 {
                    hold.tree.start_afresh(outer);
                    hold.tree.child(sink, OLDER).ok();
                } else if let Some(younger) = hold.tree.get(RegionId(2)) {
                    hold.tree.collide(sink, younger.name.get());
                }
                drop(hold);
                let read = self.least(nested)?;
                *extra = less(read, mem::replace(&mut previous, read));
            }
            Ok(())
        })
    }

    /// Runs `trials` under each group, on a tree that has only the sink, as the region `outer`.
    fn with_each_group(&self, outer: Name, trials: Trials<'_, P>) -> Result<(), Error> {
        let mut hold = self.hold()?;
        let displaced = hold.tree.set_aside(outer);
        let (root, groups) = (hold.tree.root, hold.rota.schedule.groups().len());
        let innermost = mem::replace(&mut hold.key, root);
        hold.failure = None;
        drop(hold);

        let outcome = (0..groups).try_for_each(|turn| {
            let mut hold = self.hold()?;
            hold.tree.start_afresh(outer);
            hold.rota.select(turn)?;
            let mut overhead = hold.rota.group().ok_or(Error::OutOfOrder)?.overhead;
            drop(hold);
            trials(&mut overhead)?;
            if let Some(group) = self.hold()?.rota.schedule.group_mut(turn) {
                group.overhead = overhead;
            }
            Ok(())
        });

        let mut hold = self.hold()?;
        hold.tree.put_back(&displaced);
        hold.key = innermost;
        outcome.and(hold.failure.map_or(Ok(()), Err))
    }

    /// The least that the outer region reads in any round of `trial`.
    fn least(&self, trial: &dyn Fn()) -> Result<WordsOf<P>, Error> {
        let outer = self.hold()?.tree.sink;
        let mut least: WordsOf<P> = Words::splat(u32::MAX);
        for _ in 0..ROUNDS {
            outer.clear();
            trial();
            for (least, read) in least.as_mut().iter_mut().zip(outer.worst().as_ref()) {
                *least = (*least).min(*read);
            }
        }
        Ok(least)
    }

    #[inline(never)]
    fn nest(&self) {
        let outer = self.enter(OUTER);
        self.exit(self.enter(INNER));
        self.exit(outer);
    }
}

type Trials<'t, P> = &'t dyn Fn(&mut Overhead<<P as Pmu>::Core>) -> Result<(), Error>;

fn less<W: Words>(mut words: W, other: W) -> W {
    for (word, other) in words.as_mut().iter_mut().zip(other.as_ref()) {
        *word = word.saturating_sub(*other);
    }
    words
}

//! A set of events with a counter for each.

use super::{AnyEvent, Assignment, Core, Event, Facts, PlanError, Selection, untyped, untyped_mut};
use crate::{CounterId, Error};

/// Makes a [`Plan`] while compiling. A set that cannot be counted together fails the build.
///
/// It works in generic code too. There a preset that the core lacks is no error: its count is
/// marked unsupported. What [`Event::raw`], [`raw_on`](Event::raw_on) and [`on`](Event::on) return
/// may stand in the list as it is, and fails the build if it is an error.
///
/// ```
/// use tickmark::armv6::{Arm1176, arm1176::*};
/// use tickmark::{Error, Event, Plan, Pmu, Tally, plan};
///
/// const PLAN: Plan<Arm1176, 3> = plan![CPU_CYCLES, INSTR_EXEC, DCACHE_MISS];
///
/// fn profile<P: Pmu>(pmu: &mut P, work: fn()) -> Result<Tally<P::Core, 2>, Error> {
///     let plan = plan![Event::CYCLES, Event::BRANCH_MISSES];
///     Ok(pmu.measure(&plan, work)?.1.tally())
/// }
/// ```
#[macro_export]
macro_rules! plan {
    ($($event:expr),+ $(,)?) => {
        const {
            match $crate::Plan::exactly([$($crate::event::Listed($event).event()),+]) {
                ::core::result::Result::Ok(plan) => plan,
                ::core::result::Result::Err(error) => {
                    ::core::panic!("{}", error.const_message(&mut [0; 512]))
                }
            }
        }
    };
}

/// Lets `plan!` take an event or the result of making one, in const code, where no trait can be
/// called.
#[doc(hidden)]
#[derive(Debug)]
pub struct Listed<T>(pub T);

impl<C: Core> Listed<Event<C>> {
    pub const fn event(self) -> Result<Event<C>, Error> {
        Ok(self.0)
    }
}

impl<C: Core> Listed<Result<Event<C>, Error>> {
    pub const fn event(self) -> Result<Event<C>, Error> {
        self.0
    }
}

/// Up to `N` events, each with a counter. If any assignment fits, the plan finds one.
///
/// Make it while compiling with [`plan!`](crate::plan), or at run time with [`Plan::new`]. An event
/// that is listed twice takes one counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan<C: Core, const N: usize> {
    events: [Event<C>; N],
    counters: [Option<CounterId>; N],
    len: usize,
    selection: Selection<C>,
}

impl<C: Core, const N: usize> Plan<C, N> {
    /// Assigns a counter to each event.
    ///
    /// ```
    /// use tickmark::Plan;
    /// use tickmark::powerpc::{Gekko, gekko::*};
    ///
    /// let error = Plan::<Gekko, 4>::new(&[L1_DCACHE_MISSES, CPU_CYCLES, DTLB_MISSES]).unwrap_err();
    /// assert_eq!(
    ///     error.to_string(),
    ///     "these events compete for too few counters: L1_DCACHE_MISSES, DTLB_MISSES"
    /// );
    /// ```
    ///
    /// # Errors
    /// If there are more than `N` events, they cannot be counted together, or the core cannot
    /// count in their modes. The error names the events at fault.
    pub const fn new(events: &[Event<C>]) -> Result<Self, PlanError<C>> {
        if events.len() > N {
            return Err(PlanError::new(Error::TooManyEvents(N)));
        }
        let mut plan = Self::EMPTY;
        let mut position = 0;
        while position < events.len() {
            plan.events[position] = events[position];
            position += 1;
        }
        let member = match events {
            [first, ..] => first.member,
            [] => 0,
        };
        match plan.assignment(member).complete(events.len()) {
            Ok(()) => Ok(plan),
            Err(misfit) => Err(PlanError::of(&misfit, events, &plan.counters)),
        }
    }

    #[inline(always)]
    pub(crate) const fn assignment(&mut self, member: u8) -> Assignment<'_> {
        Assignment {
            core: Facts::of_member::<C>(member),
            events: untyped_mut(&mut self.events),
            len: &mut self.len,
            counters: &mut self.counters,
            choices: &mut self.selection.choices,
        }
    }

    /// [`new`](Self::new), with the capacity taken from the array.
    #[doc(hidden)]
    pub const fn exactly(listed: [Result<Event<C>, Error>; N]) -> Result<Self, PlanError<C>> {
        let mut events = Self::EMPTY.events;
        let mut position = 0;
        while position < N {
            match listed[position] {
                Ok(event) => events[position] = event,
                Err(cause) => return Err(PlanError::new(cause)),
            }
            position += 1;
        }
        Self::new(&events)
    }

    pub(crate) const EMPTY: Self = Self {
        events: [Event::NONE; N],
        counters: [None; N],
        len: 0,
        selection: Selection::EMPTY,
    };

    /// Appends an event whose counter is settled, if there is room.
    pub(crate) const fn push(&mut self, event: Event<C>, counter: Option<CounterId>) {
        let position = self.len;
        if position < N {
            self.events[position] = event;
            self.counters[position] = counter;
            self.len = position + 1;
            if let Some(counter) = counter {
                self.selection.set(counter, event);
            }
        }
    }

    /// The events, in the order given.
    pub const fn events(&self) -> &[Event<C>] {
        match self.events.split_at_checked(self.len) {
            Some((events, _)) => events,
            None => &self.events,
        }
    }

    /// Each event with its counter: `None` for a preset that the core lacks.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Event<C>, Option<CounterId>)> + Clone {
        let counters = self.counters.iter().copied();
        self.events().iter().copied().zip(counters)
    }

    /// The two sides of [`iter`](Self::iter), without the core's type.
    #[inline(always)]
    pub(crate) fn columns(&self) -> (&[AnyEvent], &[Option<CounterId>]) {
        (untyped(self.events()), &self.counters)
    }

    /// The counter that counts `event`.
    pub fn counter_of(&self, event: Event<C>) -> Option<CounterId> {
        *self.counters.get(event.position_in(self.events())?)?
    }

    /// What each counter is to count, for [`Pmu::select`](crate::Pmu::select).
    #[inline(always)]
    pub const fn selection(&self) -> &Selection<C> {
        &self.selection
    }
}

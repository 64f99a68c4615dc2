//! An open region: its ticket, its guard, and its route to a profiler.

use core::marker::PhantomData;
use core::pin::Pin;
use core::task::{Context, Poll};

/// Identifies an open call, from [`Profiler::enter`](super::Profiler::enter) to
/// [`exit`](super::Profiler::exit).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "the region stays open until this is given to `exit`"]
#[repr(transparent)]
pub struct Ticket(pub(super) usize);

impl Ticket {
    /// The ticket of a probe that opened nothing.
    pub(super) const IGNORED: Self = Self(0);
    /// The ticket of a call that was left out as another thread's.
    pub(super) const FOREIGN: Self = Self(Self::DROPPED);
    /// A path's tickets are this plus a multiple of [`STEP`](Self::STEP). So they are odd, and any
    /// other ticket reaches no path that another thread may be using.
    pub(super) const FIRST: usize = 1;
    pub(super) const STEP: usize = 4;
    /// Set in a dropped call's ticket, so that it matches no path's.
    pub(super) const DROPPED: usize = 2;

    /// The ticket as a number for C code to keep. It is 0 if nothing was opened or counted.
    #[inline(always)]
    pub const fn to_raw(self) -> usize {
        self.0
    }

    /// The ticket for a number from [`to_raw`](Self::to_raw). Any number is safe to give to `exit`.
    #[inline(always)]
    pub const fn from_raw(number: usize) -> Self {
        Self(number)
    }
}

/// A profiler, or something that passes regions on to one.
pub trait Route {
    /// Opens a region, which lasts until the ticket is given to [`exit`](Self::exit).
    fn enter(&self, name: &'static str) -> Ticket;

    /// Ends the ticket's region.
    fn exit(&self, ticket: Ticket);
}

/// An open region, which ends when this is dropped. [`region!`](crate::region) makes one.
///
/// It is not `Send`, so a task that may move between threads cannot hold one across an `.await`.
/// No task should: see [`InRegion`].
#[derive(Debug)]
#[must_use = "the region ends as soon as this is dropped"]
pub struct Region<'r, R: Route + ?Sized> {
    route: &'r R,
    ticket: Ticket,
    thread: PhantomData<*const ()>,
}

impl<'r, R: Route + ?Sized> Region<'r, R> {
    #[inline(always)]
    pub(super) fn enter(route: &'r R, name: &'static str) -> Self {
        Self {
            route,
            ticket: route.enter(name),
            thread: PhantomData,
        }
    }
}

impl<R: Route + ?Sized> Drop for Region<'_, R> {
    #[inline(always)]
    fn drop(&mut self) {
        self.route.exit(self.ticket);
    }
}

/// The route of `region!("name")`, which leads to the application's global profiler. Without the
/// `global` feature it compiles to nothing.
#[derive(Clone, Copy, Debug)]
pub struct Chosen;

impl Chosen {
    /// Opens a region, which lasts until the guard is dropped.
    #[inline(always)]
    pub fn region(self, name: &'static str) -> Region<'static, Self> {
        Region::enter(&Self, name)
    }
}

#[cfg(not(feature = "global"))]
impl Route for Chosen {
    #[inline(always)]
    fn enter(&self, _name: &'static str) -> Ticket {
        Ticket::IGNORED
    }

    #[inline(always)]
    fn exit(&self, _ticket: Ticket) {}
}

/// Makes a region of a future's polls, so that it is not charged for other tasks while it waits.
///
/// ```
/// use std::future::pending;
/// use std::task::{Context, Waker};
/// use tickmark::profile::{InRegion, Node, Profiler};
/// use tickmark::{Event, armv6::Arm1176, mock::Cpu};
///
/// let cpu = Cpu::<Arm1176>::new();
/// let mut nodes = Node::array::<8>();
/// let profiler = Profiler::new(cpu.monitor()?, &mut nodes, &[Event::CYCLES])?;
///
/// let task = async {
///     cpu.emit(Event::CYCLES, 100);
///     pending::<()>().await;
/// };
/// let mut task = Box::pin(task.in_region_of(&profiler, "read sensor"));
/// assert!(task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
/// cpu.emit(Event::CYCLES, 50_000); // Another task runs.
///
/// let cost = profiler.profile()?.find(&["read sensor"]).unwrap().cost(Event::CYCLES);
/// assert_eq!(cost.total.exact(), Some(100));
/// # Ok::<(), tickmark::Error>(())
/// ```
pub trait InRegion: Future + Sized {
    /// Counts each poll as a call of this region, in the profiler of `region!("name")`.
    #[inline(always)]
    fn in_region(self, name: &'static str) -> Polls<'static, Self, Chosen> {
        self.in_region_of(&Chosen, name)
    }

    /// Counts each poll as a call of this region, in this profiler.
    #[inline(always)]
    fn in_region_of<'r, R: Route>(self, route: &'r R, name: &'static str) -> Polls<'r, Self, R> {
        let future = self;
        Polls {
            future,
            route,
            name,
        }
    }
}

impl<F: Future> InRegion for F {}

/// A future whose polls are the calls of a region, from [`InRegion`].
#[derive(Debug)]
#[must_use = "a future does nothing unless it is polled"]
pub struct Polls<'r, F, R> {
    future: F,
    route: &'r R,
    name: &'static str,
}

impl<F: Future, R: Route> Future for Polls<'_, F, R> {
    type Output = F::Output;

    #[inline]
    #[allow(unsafe_code)]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let _region = Region::enter(self.route, self.name);
        // SAFETY: nothing moves the field, and `Polls` is `Unpin` only if it is.
        unsafe { self.map_unchecked_mut(|polls| &mut polls.future) }.poll(context)
    }
}

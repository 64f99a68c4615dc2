//! The way from `region!("name")` to the calling thread's slot.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use tickmark::profile::{Route, Ticket};

use crate::session::{AnySession, JoiningThread};
use crate::slot::AnyThreadSlot;

pub const IGNORED: Ticket = Ticket::from_raw(0);

static SESSION: Mutex<Option<Arc<dyn AnySession>>> = Mutex::new(None);
/// Counts the captures that have begun and ended, so it is odd while one runs.
static EPOCH: AtomicUsize = AtomicUsize::new(0);

/// A thread's own state. It has no destructor, so regions still work in those of other
/// thread-locals.
struct Local {
    /// From `Arc::into_raw`. It is put aside while the thread is busy.
    slot: Cell<Option<NonNull<dyn AnyThreadSlot>>>,
    /// Whether the thread is at the profiler's own work, and so has no regions.
    is_busy: Cell<bool>,
    /// The serial number of the slot that it had, once it has begun to end. From then on it takes a
    /// slot only for as long as a region is open.
    left: Cell<Option<u64>>,
    /// The epoch of a capture that had no slot for it.
    refused_in: Cell<usize>,
}

/// Gives up the slot as the thread ends.
struct ExitGuard;

thread_local! {
    static LOCAL: Local = const {
        Local {
            slot: Cell::new(None),
            is_busy: Cell::new(false),
            left: Cell::new(None),
            refused_in: Cell::new(0),
        }
    };
    static EXIT_GUARD: ExitGuard = const { ExitGuard };
}

impl Drop for ExitGuard {
    fn drop(&mut self) {
        LOCAL.with(|local| local.left.set(Some(local.leave().unwrap_or(0))));
    }
}

impl Local {
    #[inline(always)]
    fn with_slot<R>(&self, body: impl FnOnce(&dyn AnyThreadSlot) -> R) -> Option<R> {
        // SAFETY: the thread has a count of the `Arc`. Only `leave` gives that up, and a call that comes
        // from within `body` does not get so far, since it finds the slot in use.
        (self.slot.get()).map(|slot| body(unsafe { slot.as_ref() }))
    }

    /// Gives up any slot, and returns its serial number.
    fn leave(&self) -> Option<u64> {
        // SAFETY: the pointer came from `Arc::into_raw`, and has just been taken from its only place.
        let slot = unsafe { Arc::from_raw(self.slot.take()?.as_ptr()) };
        Some(unprofiled(move || slot.vacate()))
    }

    /// Takes a slot in the capture that runs, in place of any in an earlier one.
    #[cold]
    fn join(&self) {
        self.leave();
        let epoch = EPOCH.load(Relaxed);
        if epoch % 2 == 0 || self.is_busy.get() || self.refused_in.get() == epoch {
            return;
        }
        let left = self.left.get();
        let slot = unprofiled(|| match left {
            // `thread::current` may be gone by now.
            Some(serial) => session()?.join(JoiningThread::Back(serial)),
            None => session()?.join(JoiningThread::Named(thread::current().name())),
        });
        match slot {
            Some(slot) => self.set_slot(slot),
            None => self.refused_in.set(epoch),
        }
    }

    fn set_slot(&self, slot: Arc<dyn AnyThreadSlot>) {
        // This registers its destructor, unless that has run.
        unprofiled(|| _ = EXIT_GUARD.try_with(|_| ()));
        self.slot.set(NonNull::new(Arc::into_raw(slot).cast_mut()));
    }

    #[cold]
    fn leave_unless_in_region(&self) {
        if self.with_slot(|slot| slot.is_outside_regions()) == Some(true) {
            self.leave();
        }
    }
}

/// Opens something in the caller's slot, which it takes first if need be. `enter` gives `None` if the
/// slot's capture has ended.
#[inline(always)]
pub fn entering<R>(enter: impl Fn(&dyn AnyThreadSlot) -> Option<R> + Copy) -> Option<R> {
    #[cold]
    #[inline(never)]
    fn after_joining<R>(enter: impl Fn(&dyn AnyThreadSlot) -> Option<R>) -> Option<R> {
        LOCAL.with(|local| {
            local.join();
            local.with_slot(enter)?
        })
    }
    match LOCAL.with(|local| local.with_slot(enter)) {
        Some(Some(entered)) => Some(entered),
        None if EPOCH.load(Relaxed) % 2 == 0 => None,
        _ => after_joining(enter),
    }
}

/// Ends something in the caller's slot, if it has one.
#[inline(always)]
pub fn exiting<R>(exit: impl FnOnce(&dyn AnyThreadSlot) -> R) -> Option<R> {
    LOCAL.with(|local| {
        let exited = local.with_slot(exit)?;
        if local.left.get().is_some() {
            local.leave_unless_in_region();
        }
        Some(exited)
    })
}

/// Runs the profiler's own work. Any regions in it, as of an allocator or a writer, are ignored.
#[inline]
pub fn unprofiled<R>(work: impl FnOnce() -> R) -> R {
    with_own_slot(None, work)
}

/// Runs `work` with the caller's regions going to this slot, or to none.
#[inline]
pub fn with_own_slot<R>(
    slot: Option<&(dyn AnyThreadSlot + 'static)>,
    work: impl FnOnce() -> R,
) -> R {
    struct Undo(Option<NonNull<dyn AnyThreadSlot>>, bool, Option<u64>);

    impl Drop for Undo {
        #[inline]
        fn drop(&mut self) {
            LOCAL.with(|local| {
                local.slot.set(self.0);
                local.is_busy.set(self.1);
                local.left.set(self.2);
            });
        }
    }

    // This slot is borrowed, not an `Arc`. `leave` is not reached, since `left` is cleared and the
    // slot is open.
    let _undo = LOCAL.with(|local| {
        Undo(
            local.slot.replace(slot.map(NonNull::from)),
            local.is_busy.replace(true),
            local.left.take(),
        )
    });
    work()
}

/// Runs `end` as the profiler's own work, with the address of the caller's slot.
#[inline]
pub fn for_frame(end: impl FnOnce(Option<*const ()>)) {
    let own = LOCAL.with(|local| local.slot.get().map(|slot| slot.as_ptr() as *const ()));
    unprofiled(|| end(own));
}

/// Makes a slot the caller's, in place of any that it had.
pub fn set_slot(slot: Arc<dyn AnyThreadSlot>) {
    LOCAL.with(|local| {
        local.leave();
        local.set_slot(slot);
    });
}

/// Lets threads join this session, or none.
pub fn publish(session: Option<Arc<dyn AnySession>>) {
    *SESSION.lock().unwrap_or_else(PoisonError::into_inner) = session;
    EPOCH.fetch_add(1, Relaxed);
}

pub fn session() -> Option<Arc<dyn AnySession>> {
    SESSION
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .clone()
}

struct Hooks;

impl Hooks {
    const fn new() -> Self {
        Self
    }
}

impl Route for Hooks {
    #[inline(always)]
    fn enter(&self, name: &'static str) -> Ticket {
        entering(move |slot| slot.enter(name)).unwrap_or(IGNORED)
    }

    #[inline(always)]
    fn exit(&self, ticket: Ticket) {
        if ticket != IGNORED {
            exiting(|slot| slot.exit(ticket));
        }
    }
}

tickmark::global_profiler! { static HOOKS: Hooks; }

/// Whether a capture runs, and the caller's regions belong in it.
#[cfg(feature = "tracing")]
#[inline]
pub fn is_capturing() -> bool {
    EPOCH.load(Relaxed) % 2 == 1 && !LOCAL.with(|local| local.is_busy.get())
}

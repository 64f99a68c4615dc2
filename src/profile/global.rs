//! The application's choice of a profiler, for the regions that name none.

#![allow(unsafe_code)]

use core::cell::Cell;
use core::mem;
use core::ops::Deref;
use core::ptr::NonNull;

use super::{Chosen, Region, Route, Setup, StaticProfiler, Threads, Ticket};
use crate::{Error, Pmu};

// These names are the linker's error message if the application declares no profiler.
unsafe extern "Rust" {
    safe fn tickmark_needs_global_profiler_enter(name: &'static str) -> Ticket;
    safe fn tickmark_needs_global_profiler_exit(ticket: Ticket);
}

impl Route for Chosen {
    #[inline(always)]
    fn enter(&self, name: &'static str) -> Ticket {
        tickmark_needs_global_profiler_enter(name)
    }

    #[inline(always)]
    fn exit(&self, ticket: Ticket) {
        tickmark_needs_global_profiler_exit(ticket);
    }
}

/// Declares the profiler of every `region!("name")` in the program. Use it once.
///
/// The type is a [`StaticProfiler`](crate::profile::StaticProfiler), or
/// [`Threads`](crate::profile::Threads) to profile more than one thread. The
/// static is a [`Global`](crate::profile::Global) around it. For host tests, see
/// [`PerTest`](crate::profile::PerTest).
///
/// ```standalone_crate
/// use tickmark::armv6::{Arm1176, Monitor};
/// use tickmark::{Event, mock::Cpu, profile::StaticProfiler, region};
///
/// tickmark::global_profiler! {
///     static PROFILER: StaticProfiler<Monitor<Arm1176, &'static Cpu<'static, Arm1176>>, 64>;
/// }
///
/// fn in_a_library() {
///     region!("mix");
/// }
///
/// let cpu: &Cpu<Arm1176> = Box::leak(Box::new(Cpu::new()));
/// // SAFETY: only this thread installs it.
/// unsafe { PROFILER.install(cpu.monitor()?, &[Event::CYCLES]) }?;
/// in_a_library();
/// assert_eq!(PROFILER.profile()?.find(&["mix"]).unwrap().calls(), 1);
/// # Ok::<(), tickmark::Error>(())
/// ```
#[macro_export]
macro_rules! global_profiler {
    ($(#[$meta:meta])* $visibility:vis static $name:ident: PerTest;) => {
        $(#[$meta])*
        $visibility static $name: $crate::profile::PerTest = {
            ::std::thread_local! {
                static SLOT: $crate::profile::TestSlot = const { $crate::profile::TestSlot::new() };
            }
            // SAFETY: the slot is thread-local.
            unsafe { $crate::profile::PerTest::new(|body| SLOT.with(body)) }
        };
        $crate::global_profiler!(@hooks &$name);
    };
    ($(#[$meta:meta])* $visibility:vis static $name:ident: $type:ty;) => {
        $(#[$meta])*
        $visibility static $name: $crate::profile::Global<$type> =
            $crate::profile::Global::new(<$type>::new());
        $crate::global_profiler!(@hooks &*$name);
    };
    (@hooks $route:expr) => {
        const _: () = {
            use $crate::profile::{Route, Ticket};

            // Out of line even under LTO, so that every region costs what calibration saw.
            #[unsafe(no_mangle)]
            #[inline(never)]
            fn tickmark_needs_global_profiler_enter(name: &'static str) -> Ticket {
                Route::enter($route, name)
            }

            #[unsafe(no_mangle)]
            #[inline(never)]
            fn tickmark_needs_global_profiler_exit(ticket: Ticket) {
                Route::exit($route, ticket);
            }
        };
    };
}

/// The profiler that [`global_profiler!`](crate::global_profiler) declares. It derefs to `T`.
#[derive(Debug)]
pub struct Global<T>(T);

impl<T> Global<T> {
    #[doc(hidden)]
    pub const fn new(profiler: T) -> Self {
        Self(profiler)
    }

    /// Opens a region as `region!("name")` does, so that one calibration suits both forms.
    #[inline(always)]
    pub fn region(&self, name: &'static str) -> Region<'static, Chosen> {
        Chosen.region(name)
    }
}

impl<T> Route for Global<T> {
    #[inline(always)]
    fn enter(&self, name: &'static str) -> Ticket {
        Chosen.enter(name)
    }

    #[inline(always)]
    fn exit(&self, ticket: Ticket) {
        Chosen.exit(ticket);
    }
}

impl<T> Deref for Global<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// Gives a `Global` the `install` of the type within it.
macro_rules! install {
    ($type:ident<P, $($size:ident: $kind:ty),*>, |$own:ident| $profiler:expr) => {
        impl<P: Pmu, $(const $size: $kind),*> Global<$type<P, $($size),*>> {
            #[doc = concat!("Installs the profiler as [`", stringify!($type), "::install`]")]
            /// does, and measures the probes as `region!("name")` reaches them.
            ///
            /// # Errors
            /// Those of the inner profiler's `install`.
            ///
            /// # Safety
            /// The conditions of the inner profiler's `install` apply, to every library's regions
            /// too.
            pub unsafe fn install<'e>(
                &'static self,
                pmu: P,
                setup: impl Into<Setup<'e, P::Core>>,
            ) -> Result<(), Error> {
                let $own = &self.0;
                // SAFETY: the caller meets the conditions of the inner `install`.
                unsafe { $own.install(pmu, setup) }?;
                match ON && P::IS_ON {
                    true => $profiler.calibrate_route(&Chosen),
                    false => Ok(()),
                }
            }
        }
    };
}

install!(StaticProfiler<P, PATHS: usize, ON: bool, GROUPS: usize>, |own| own.profiler);
install!(Threads<P, PATHS: usize, THREADS: usize, ON: bool>, |own| own.profiler()?);

/// Gives each host test a profiler of its own for `region!("name")`, although tests run at once.
///
/// ```standalone_crate
/// use tickmark::profile::{Node, Profiler};
/// use tickmark::{Event, armv6::Arm1176, mock::Cpu, region};
///
/// tickmark::global_profiler! { static PROFILERS: PerTest; }
///
/// let cpu = Cpu::<Arm1176>::new();
/// let mut nodes = Node::array::<8>();
/// let profiler = Profiler::new(cpu.monitor()?, &mut nodes, &[Event::CYCLES])?;
/// PROFILERS.scope(&profiler, || {
///     region!("mix");
/// });
/// assert_eq!(profiler.profile()?.find(&["mix"]).unwrap().calls(), 1);
/// # Ok::<(), tickmark::Error>(())
/// ```
#[derive(Debug)]
pub struct PerTest(WithSlot);

/// Lends the calling thread's slot. The macro writes it, since this crate has no `std`.
type WithSlot = fn(&mut dyn FnMut(&TestSlot));
type Lent = Option<NonNull<dyn Route>>;

/// One thread's profiler, while it is within [`PerTest::scope`].
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct TestSlot(Cell<Lent>);

impl TestSlot {
    pub const fn new() -> Self {
        Self(Cell::new(None))
    }
}

impl PerTest {
    /// # Safety
    /// `with_slot` must always lend a thread the same slot, which no other thread has.
    #[doc(hidden)]
    pub const unsafe fn new(with_slot: WithSlot) -> Self {
        Self(with_slot)
    }

    /// Runs `body` with this thread's regions going to `profiler`. Other threads' do not.
    pub fn scope<R>(&self, profiler: &dyn Route, body: impl FnOnce() -> R) -> R {
        /// Puts the last profiler back, even after a panic.
        struct Undo<'p>(&'p PerTest, Lent);

        impl Drop for Undo<'_> {
            fn drop(&mut self) {
                (self.0.0)(&mut |slot| slot.0.set(self.1));
            }
        }

        // SAFETY: only the lifetime changes, and the pointer is gone before this returns.
        let lent = unsafe {
            mem::transmute::<NonNull<dyn Route + '_>, NonNull<dyn Route>>(profiler.into())
        };
        let mut undo = Undo(self, None);
        (self.0)(&mut |slot| undo.1 = slot.0.replace(Some(lent)));
        body()
    }

    fn with_profiler(&self, mut body: impl FnMut(&dyn Route)) {
        (self.0)(&mut |slot| {
            if let Some(lent) = slot.0.get() {
                // SAFETY: this thread is within the `scope` that borrows it.
                body(unsafe { lent.as_ref() });
            }
        });
    }
}

impl Route for PerTest {
    fn enter(&self, name: &'static str) -> Ticket {
        let mut ticket = Ticket::IGNORED;
        self.with_profiler(|profiler| ticket = profiler.enter(name));
        ticket
    }

    fn exit(&self, ticket: Ticket) {
        self.with_profiler(|profiler| profiler.exit(ticket));
    }
}

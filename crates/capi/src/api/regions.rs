//! Named regions.

use core::ffi::{CStr, c_char};
use core::mem::MaybeUninit;
use core::ptr;

use tickmark::profile::{self, CallPath, Cost, Name, Profiler, Setup};
use tickmark::{Error, Event, Pmu};

use crate::backend::{self, Backend};
use crate::failure::{Outcome, require};
use crate::pointers::{place, places, text};
use crate::session::{Call, GROUPS, MAX_EVENTS, ProfilerOf, Regions, Session};
use crate::status::*;
use crate::types::*;

/// Two nodes for the profiler itself, and one for a call path.
const LEAST_NODES: usize = 3;
/// `TICKMARK_HISTORY_WORDS` allows for this.
const MOST_PATHS_PER_NODE: usize = 3;

/// Starts counting these events by region on this thread, in room for at least `count` - 2 call paths.
///
/// A path takes only what its events need, so a few events get up to three times as many:
/// `TICKMARK_REGION_NODES` gives a `count` for them. Events that do not fit the counters together take
/// turns, a frame each, in up to four groups. The nodes are the library's until
/// `tickmark_regions_end` or `tickmark_close`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_regions_begin(
    tm: *mut Handle,
    events: *const c_char,
    nodes: *mut Node,
    count: u32,
) -> Status {
    let room = || {
        let is_enough = count as usize >= LEAST_NODES;
        require(is_enough, Error::StorageTooSmall(LEAST_NODES))?;
        let paths = (count as usize).saturating_mul(MOST_PATHS_PER_NODE);
        // SAFETY: the header requires `tm` to be a handle, `events` to end in a NUL, and `nodes` to
        // be `count` items.
        Ok((unsafe { places(nodes, count) }?, paths))
    };
    // SAFETY: the header requires `tm` to be a handle, `events` to end in a NUL, and `nodes` to be
    // `count` items.
    unsafe { begin(tm, events, &room) }
}

/// The storage for regions, and the most call paths to keep in it.
pub(super) type Room = (&'static mut [MaybeUninit<u64>], usize);

/// # Safety
/// Unless null or misaligned, `tm` must be a handle and `events` must end in a NUL. `room` must
/// give storage that is the library's until regions end.
#[inline(always)]
pub(super) unsafe fn begin(
    tm: *mut Handle,
    events: *const c_char,
    room: &dyn Fn() -> Outcome<Room>,
) -> Status {
    let mut rejoin = None;
    // SAFETY: the caller guarantees that `tm` is a handle, that `events` ends in a NUL, and that
    // the storage lasts.
    let status = unsafe {
        locked!(tm, |call| {
            rejoin = call
                .state
                .rejoin
                .filter(|_| call.session.profiler.has_joined());
            call.begin_calibrated(tm, events, room)
        })
    };
    match rejoin {
        // SAFETY: the header has the threads stay where they are.
        Some((rejoin, threads)) if status == TICKMARK_OK => unsafe { rejoin(threads, tm) },
        _ => status,
    }
}

/// Measures the probes' cost as C calls them, with their check of the handle.
///
/// # Safety
/// `tm` must be the handle whose profiler this is.
pub(super) unsafe fn calibrate<P: Pmu>(
    tm: *mut Handle,
    profiler: &Profiler<'_, P, GROUPS>,
) -> Result<(), Error> {
    // SAFETY: the caller guarantees that `tm` is a handle, and the names are static.
    let enter = |name: &'static CStr| unsafe { tickmark_region_enter(tm, name.as_ptr()) };
    // SAFETY: the caller guarantees that `tm` is a handle, and the ticket came from it.
    let exit = |ticket| unsafe { tickmark_region_exit(tm, ticket) };
    calibrate_through(profiler, enter, exit)
}

/// Measures the probes' cost as they are reached through these calls.
pub(super) fn calibrate_through<P: Pmu>(
    profiler: &Profiler<'_, P, GROUPS>,
    enter: impl Fn(&'static CStr) -> *const Ticket,
    exit: impl Fn(*const Ticket),
) -> Result<(), Error> {
    static OUTER: &CStr = c"outer";
    let nested = || {
        let outer = enter(OUTER);
        exit(enter(c"inner"));
        exit(outer);
    };
    profiler.calibrate_wrappers(|| exit(enter(OUTER)), nested)
}

/// Stops counting by region, and forgets the results. A capture ends first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_regions_end(tm: *mut Handle) -> Status {
    // SAFETY: the header requires `tm` to be a handle.
    unsafe {
        locked!(tm, |call| {
            // Another thread's call is refused before it can end anything.
            call.profiler()?.read_path(u32::MAX, |_| ())?;
            let ended = call.end_capture();
            call.profiler()?.stop()?;
            let stopped = call.stop_if_idle();
            stopped.and(backend::follow_switches(tm, false)).and(ended)
        })
    }
}

/// Opens a region, until the result is given to `tickmark_region_exit`. `TICKMARK_REGION` does both.
///
/// The name is kept, not copied, so use a literal or `tickmark_name`. If the name is null or regions
/// have not begun, this does nothing and returns null. The probes' cost is taken out of the results.
///
/// Any thread or handler may call this. If the handle is not its own, the region goes to the one that it
/// has joined the same `tickmark_threads` with, or else is counted and left out.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn tickmark_region_enter(
    tm: *mut Handle,
    name: *const c_char,
) -> *const Ticket {
    // SAFETY: the header requires `tm` to be a handle, and `name` to end in a NUL.
    unsafe { enter(tm, Name::from_c(name)) }
}

/// # Safety
/// Unless null or misaligned, `tm` must be a handle.
#[inline(always)]
pub(super) unsafe fn enter(tm: *mut Handle, name: Name) -> *const Ticket {
    // SAFETY: the caller guarantees that `tm` is a handle. A probe refuses other threads by itself.
    unsafe { unlocked!(tm, |session| Ticket::of(session.enter(name)), else ptr::null()) }
}

/// Ends a region, on the thread that opened it. A null or spent ticket does nothing.
///
/// Any regions still open within it, as after a `longjmp`, end too and are marked approximate.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn tickmark_region_exit(tm: *mut Handle, ticket: *const Ticket) {
    let ticket = profile::Ticket::from_raw(ticket.addr());
    // SAFETY: the header requires `tm` to be a handle.
    unsafe { unlocked!(tm, |session| session.exit(ticket), else ()) }
}

/// Ends a frame: looks for wraps, gives the counters to the next group of events, and after
/// `tickmark_history_begin` keeps the frame. A capture sends it. No frame is charged for that.
///
/// A capture's writer that has refused for 60 frames running gives `TICKMARK_ERROR_WRITE`, once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_frame(tm: *mut Handle) -> Status {
    // SAFETY: the header requires `tm` to be a handle.
    unsafe {
        locked!(tm, |call| {
            let session = call.session;
            Ok(match call.kept_and_state()? {
                (Some(kept), state) => (kept.end_frame)(kept, state, session),
                (None, _) => session.profiler.frame(),
            }?)
        })
    }
}

/// Zeroes every region's counts. Regions keep their numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_regions_reset(tm: *mut Handle) -> Status {
    // SAFETY: the header requires `tm` to be a handle.
    unsafe { locked!(tm, |call| Ok(call.profiler()?.reset()?)) }
}

/// Stores one region's counts of the event at position `event` of the list.
///
/// Region 0 is the whole run, and the others follow in the order of their first calls, up to the
/// first that gives `TICKMARK_ERROR_NO_SUCH_INDEX`. It is quickest for a region that is not open,
/// and has not run since `tickmark_frame`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_region_read(
    tm: *mut Handle,
    number: u32,
    event: u32,
    region: *mut Region,
) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and `region` to be writable.
    unsafe { locked!(tm, |call| call.read_region(number, event, place(region)?)) }
}

impl Ticket {
    #[inline(always)]
    pub(super) fn of(ticket: profile::Ticket) -> *const Self {
        ptr::without_provenance(ticket.to_raw())
    }
}

/// The host has too many cores for all their probes to share one stack frame.
impl<B: Backend> Session<B> {
    #[inline(always)]
    fn enter(&self, name: Name) -> profile::Ticket {
        #[cfg(platform = "host")]
        return self.profiler.enter(name);
        #[cfg(not(platform = "host"))]
        return self.profiler.enter_inline(name);
    }

    #[inline(always)]
    fn exit(&self, ticket: profile::Ticket) {
        #[cfg(platform = "host")]
        self.profiler.exit(ticket);
        #[cfg(not(platform = "host"))]
        self.profiler.exit_inline(ticket);
    }
}

impl<B: Backend> Call<B> {
    /// Out of line, so that the stack has only this core's part.
    ///
    /// # Safety
    /// The conditions of [`begin`] apply, and `tm` must be this call's handle.
    #[inline(never)]
    unsafe fn begin_calibrated(
        &mut self,
        tm: *mut Handle,
        events: *const c_char,
        room: &dyn Fn() -> Outcome<Room>,
    ) -> Outcome {
        // The storage may be that which is in use, so this comes before any reference to it.
        require(self.profiler().is_err(), Error::OutOfOrder)?;
        // SAFETY: the caller guarantees that `tm` is this call's handle, that `events` ends in a
        // NUL, and that the storage lasts.
        unsafe {
            let ((storage, paths), events) = (room()?, text(events)?);
            backend::follow_switches(tm, true)?;
            // The new profiler has yet to hear that it is followed.
            let begun = (self.begin_regions(events, storage, paths))
                .and_then(|()| backend::follow_switches(tm, true));
            (begun.and_then(|()| Ok(calibrate(tm, self.profiler()?)?))).inspect_err(|_| {
                let _ = self.session.profiler.stop();
                let _ = backend::follow_switches(tm, false);
            })
        }
    }

    #[inline(never)]
    fn begin_regions(
        &mut self,
        events: &str,
        storage: &'static mut [MaybeUninit<u64>],
        paths: usize,
    ) -> Outcome {
        const { assert!(ProfilerOf::<B>::MOST_NODE_BYTES <= size_of::<Node>()) };
        let mut list = [Event::CYCLES; MAX_EVENTS];
        let mut setup = Setup::new(self.session.parser().list(events, &mut list)?).max_paths(paths);
        if let Some(counter) = self.state.sampling_counter {
            setup = setup.without(counter);
        }
        let regions = |monitor: &B| Regions {
            while_logging: |profiler, logging| profiler.while_logging(logging),
            retire: Self::retire_regions,
            site: monitor.site(),
        };
        // SAFETY: it goes to the session's profiler, which drops it on a failure.
        let monitor = unsafe { self.lend(regions) }?;
        self.session.profiler.start_in(monitor, storage, setup)?;
        Ok(())
    }

    /// Ends the regions from any thread. Says whether that is their own, and how any capture ended.
    ///
    /// # Safety
    /// Nothing else may be using them.
    unsafe fn retire_regions(&mut self) -> (bool, Outcome) {
        let ended = self.end_capture();
        let is_own = self.session.profiler.finish() != Err(Error::OtherThread);
        // SAFETY: the caller guarantees that nothing is using the profiler, and the switch hook is
        // removed first.
        unsafe {
            let _ = backend::follow_switches(ptr::from_ref(self.header).cast_mut().cast(), false);
            self.session.profiler.retire();
        }
        (is_own, ended)
    }

    #[cfg_attr(not(platform = "host"), inline(always))]
    fn read_region(&self, number: u32, event: u32, place: &mut MaybeUninit<Region>) -> Outcome {
        let found = self.profiler()?.read_path(number, |path| {
            (path.cost_at(event as usize)).map(|cost| Region::store(path, cost, place))
        })?;
        Ok(found.flatten().ok_or(TICKMARK_ERROR_NO_SUCH_INDEX)?)
    }
}

impl Region {
    /// Stores a region's counts field by field, since a whole struct would be built on the stack
    /// and copied.
    #[inline(always)]
    fn store<P: Pmu>(path: CallPath<'_, '_, P, GROUPS>, cost: Cost, place: &mut MaybeUninit<Self>) {
        let place = place.as_mut_ptr();
        // SAFETY: these are the fields of `place`, and none has a destructor.
        unsafe {
            (*place).total = CCount::from(cost.total);
            (*place).own = CCount::from(cost.own);
            (*place).worst = CCount::from(cost.worst);
            (*place).calls = path.calls();
            (*place).dropped = path.drops().dropped();
            // The root and the functions have no text.
            (*place).name = path.name().as_c().unwrap_or(c"".as_ptr());
            (*place).parent = path.parent().map_or(0, |parent| parent.id().number());
        }
    }
}

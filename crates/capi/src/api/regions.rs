//! Named regions.

use core::ffi::{CStr, c_char};
use core::mem::MaybeUninit;
use core::ptr;

use tickmark::profile::{self, Name, Profiler, Setup};
use tickmark::{Error, Event, Pmu};

use crate::backend::Backend;
use crate::failure::{Outcome, require};
use crate::pointers::{place, places, text};
use crate::session::{Call, GROUPS, MAX_EVENTS, ProfilerOf};
use crate::status::*;
use crate::types::*;

/// Two nodes for the profiler itself, and one for a call path.
const LEAST_NODES: usize = 3;

/// Starts counting these events by region, in room for at least `count` - 2 call paths.
///
/// Events that do not fit the counters together take turns, a frame each, in up to four groups.
/// The nodes are the library's until `tickmark_regions_end` or `tickmark_close`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_regions_begin(
    tm: *mut Handle,
    events: *const c_char,
    nodes: *mut Node,
    count: u32,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        locked!(tm, |call| {
            // The nodes may be those that are in use, so this comes before any reference to them.
            require(call.profiler().is_err(), Error::OutOfOrder)?;
            require(
                count as usize >= LEAST_NODES,
                Error::StorageTooSmall(LEAST_NODES),
            )?;
            call.begin_regions(text(events)?, places(nodes, count)?)?;
            calibrate(tm, call.profiler()?).inspect_err(|_| _ = call.session.profiler.finish())
        })
    }
}

/// Measures the probes' cost as C calls them, with their check of the handle.
///
/// # Safety
/// `tm` must be the handle whose profiler this is.
unsafe fn calibrate<P: Pmu>(tm: *mut Handle, profiler: &Profiler<'_, P, GROUPS>) -> Outcome {
    static OUTER: &CStr = c"outer";
    // SAFETY: the caller's promise, and the names are static.
    let enter = |name: &'static CStr| unsafe { tickmark_region_enter(tm, name.as_ptr()) };
    // SAFETY: the caller's promise.
    let exit = |ticket: *const Ticket| unsafe { tickmark_region_exit(tm, ticket) };
    let nested = || {
        let outer = enter(OUTER);
        exit(enter(c"inner"));
        exit(outer);
    };
    Ok(profiler.calibrate_wrappers(|| exit(enter(OUTER)), nested)?)
}

/// Stops counting by region, and forgets the results.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_regions_end(tm: *mut Handle) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        locked!(tm, |call| {
            call.profiler()?.finish()?;
            call.stop_if_idle()
        })
    }
}

/// Opens a region, until the result is given to `tickmark_region_exit`. `TICKMARK_REGION` does both.
///
/// The name is kept, not copied, so use a literal. If the name is null or regions have not begun,
/// this does nothing and returns null. The probes' cost is taken out of the results.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn tickmark_region_enter(
    tm: *mut Handle,
    name: *const c_char,
) -> *const Ticket {
    // SAFETY: the header's contract.
    ptr::without_provenance(unsafe {
        unlocked!(tm, |session| match name.is_null() || session.profiler.is_idle() {
            false => session.profiler.enter(Name::from_c(name)).to_raw(),
            true => 0,
        }, else 0)
    })
}

/// Ends a region. A null or spent ticket does nothing.
///
/// Any regions still open within it, as after a `longjmp`, end too and are marked approximate.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn tickmark_region_exit(tm: *mut Handle, ticket: *const Ticket) {
    let ticket = profile::Ticket::from_raw(ticket.addr());
    // SAFETY: the header's contract.
    unsafe { unlocked!(tm, |session| session.profiler.exit(ticket), else ()) }
}

/// Ends a frame: looks for wraps, and gives the counters to the next group of events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_frame(tm: *mut Handle) -> Status {
    // SAFETY: the header's contract.
    unsafe { locked!(tm, |call| Ok(call.profiler()?.frame()?)) }
}

/// Zeroes every region's counts. Regions keep their numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_regions_reset(tm: *mut Handle) -> Status {
    // SAFETY: the header's contract.
    unsafe { locked!(tm, |call| Ok(call.profiler()?.reset()?)) }
}

/// Stores one region's counts of the event at position `event` of the list.
///
/// Region 0 is the whole run, and the others follow in the order of their first calls, up to the
/// first that gives `TICKMARK_ERROR_NO_SUCH_INDEX`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_region_read(
    tm: *mut Handle,
    number: u32,
    event: u32,
    region: *mut Region,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        locked!(tm, |call| {
            place(region)?.write(call.region(number, event)?);
            Ok(())
        })
    }
}

impl<B: Backend> Call<B> {
    fn begin_regions(&mut self, events: &str, storage: &'static mut [MaybeUninit<u64>]) -> Outcome {
        const { assert!(ProfilerOf::<B>::MOST_NODE_BYTES <= size_of::<Node>()) };
        let mut list = [Event::CYCLES; MAX_EVENTS];
        let mut setup = Setup::new(Event::parse_list(events, &mut list)?);
        if let Some(counter) = self.state.sampling_counter() {
            setup = setup.without(counter);
        }
        // SAFETY: it goes to the session's profiler, which drops it on a failure.
        let monitor = unsafe { self.lend() }?;
        let uncounted = &self.session.uncounted;
        uncounted.set(Some(|profiler, body| profiler.uncounted(body)));
        self.session.profiler.start_in(monitor, storage, setup)?;
        Ok(())
    }

    fn region(&self, number: u32, event: u32) -> Outcome<Region> {
        let profile = self.profiler()?.profile()?;
        let path = profile.paths().find(|path| path.id().number() == number);
        let (path, event) = path
            .zip(profile.events().get(event as usize))
            .ok_or(TICKMARK_ERROR_NO_SUCH_INDEX)?;
        let (cost, drops) = (path.cost(*event), profile.drops());
        let dropped = [drops.table_full, drops.too_deep, drops.unread];
        Ok(Region {
            total: cost.total.into(),
            own: cost.own.into(),
            worst: cost.worst.into(),
            calls: path.calls(),
            dropped: dropped.into_iter().fold(0, u64::saturating_add),
            // Every name but the root's came from C, and still ends in its NUL.
            name: match path.name().as_bytes() {
                [] => c"".as_ptr(),
                bytes => bytes.as_ptr().cast(),
            },
            parent: path.parent().map_or(0, |parent| parent.id().number()),
        })
    }
}

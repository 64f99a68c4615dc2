//! Named regions.

use core::ffi::{CStr, c_char};
use core::mem::MaybeUninit;
use core::ptr;

use tickmark::profile::{CallPath, Cost, Name, Profiler, Setup};
use tickmark::{Error, Event, Pmu};

use crate::backend::Backend;
use crate::failure::{Outcome, require};
use crate::lock::Header;
use crate::pointers::{check, place, places, text};
use crate::session::{Call, GROUPS, MAX_EVENTS, ProfilerOf, Session};
use crate::status::*;
use crate::types::*;

type Storage = &'static mut [MaybeUninit<u64>];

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
    let storage = || unsafe {
        require(
            count as usize >= LEAST_NODES,
            Error::StorageTooSmall(LEAST_NODES),
        )?;
        places(nodes, count)
    };
    // SAFETY: the header's contract.
    unsafe { begin(tm, events, &storage, ptr::null_mut()) }
}

/// `tickmark_regions_begin`, with nodes that are only as large as these events need.
///
/// `TICKMARK_REGION_WORDS` gives a number of `words`. Unless `paths` is null, this stores how many
/// call paths they hold. If that is none, the refusal's `detail` is the words that one takes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_regions_begin_in(
    tm: *mut Handle,
    events: *const c_char,
    storage: *mut u64,
    words: u32,
    paths: *mut u32,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { begin(tm, events, &|| places(storage, words), paths) }
}

/// # Safety
/// As for [`tickmark_regions_begin_in`].
unsafe fn begin(
    tm: *mut Handle,
    events: *const c_char,
    storage: &dyn Fn() -> Outcome<Storage>,
    paths: *mut u32,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        locked!(tm, |call| {
            // The storage may be that which is in use, so this comes before any reference to it.
            require(call.profiler().is_err(), Error::OutOfOrder)?;
            let paths = (!paths.is_null()).then(|| place(paths)).transpose()?;
            let storage = storage()?;
            let room = call.begin_regions(text(events)?, storage)?;
            let profiler = call.profiler()?;
            let exit = |ticket| tickmark_region_exit(tm, ticket);
            calibrate(tm, profiler, exit).inspect_err(|_| _ = profiler.finish())?;
            if let Some(paths) = paths {
                paths.write(room as u32);
            }
            Ok(())
        })
    }
}

/// Measures the probes' cost as C calls them, with their check of the handle.
///
/// # Safety
/// `tm` must be the handle whose profiler this is.
pub(super) unsafe fn calibrate<P: Pmu>(
    tm: *mut Handle,
    profiler: &Profiler<'_, P, GROUPS>,
    exit: impl Fn(*const Ticket),
) -> Outcome {
    // SAFETY: the caller's promise, and the names are static.
    let enter = |name: &'static CStr| unsafe { tickmark_region_enter(tm, name.as_ptr()) };
    calibrate_through(profiler, enter, exit)
}

/// Measures the probes' cost as they are reached through these calls.
pub(super) fn calibrate_through<P: Pmu>(
    profiler: &Profiler<'_, P, GROUPS>,
    enter: impl Fn(&'static CStr) -> *const Ticket,
    exit: impl Fn(*const Ticket),
) -> Outcome {
    static OUTER: &CStr = c"outer";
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
            call.untrace();
            call.stop_if_idle()
        })
    }
}

/// Opens a region, until the result is given to `tickmark_region_exit`. `TICKMARK_REGION` does both.
///
/// The name is kept, not copied, so use a literal or `tickmark_name`. If the name is null or regions have not begun,
/// this does nothing and returns null. The probes' cost is taken out of the results.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn tickmark_region_enter(
    tm: *mut Handle,
    name: *const c_char,
) -> *const Ticket {
    // SAFETY: the header's contract.
    unsafe { enter(tm, name, |name| Name::from_c(name)) }
}

/// Opens the region that `name_of` makes of `key`.
///
/// # Safety
/// As for [`tickmark_region_enter`].
#[inline(always)]
pub(super) unsafe fn enter<K: Copy>(
    tm: *mut Handle,
    key: K,
    name_of: impl Fn(K) -> Name,
) -> *const Ticket {
    // SAFETY: the caller's promise.
    unsafe {
        match unlocked!(tm, |session| session.profiler.try_enter_from_c(name_of(key)), else None) {
            Some(ticket) => ticket.cast(),
            None => enter_generally(tm, key, name_of),
        }
    }
}

/// One call for every core's rarer cases, so that the usual one needs no frame. It makes the name
/// again, so that the usual case holds only the key.
#[cold]
#[inline(never)]
unsafe fn enter_generally<K: Copy>(
    tm: *mut Handle,
    key: K,
    name_of: impl Fn(K) -> Name,
) -> *const Ticket {
    // SAFETY: the header's contract.
    unsafe {
        unlocked!(tm, |session| session.profiler.enter_from_c(name_of(key)).cast(), else ptr::null())
    }
}

/// Ends a region. A null or spent ticket does nothing.
///
/// Any regions still open within it, as after a `longjmp`, end too and are marked approximate.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn tickmark_region_exit(tm: *mut Handle, ticket: *const Ticket) {
    // SAFETY: the header's contract.
    unsafe {
        if unlocked!(tm, |session| session.profiler.try_exit_from_c(ticket.cast()), else None)
            .is_none()
        {
            exit_generally(tm, ticket);
        }
    }
}

/// `tickmark_region_exit`, which after `tickmark_trace_begin` also records the call.
///
/// With `TICKMARK_TRACE` defined, the header puts this in its place.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn tickmark_region_exit_traced(tm: *mut Handle, ticket: *const Ticket) {
    // SAFETY: the header's contract.
    unsafe {
        match Header::of_open(tm) {
            Some(header) if header.is_traced.get() => {
                let is_done = with_backend!(header.core(), B => {
                    let session = Session::<B>::at(tm);
                    session.tracer().try_exit_from_c(&session.profiler, ticket.cast())
                }, else None);
                if is_done.is_none() {
                    exit_traced_generally(tm, ticket);
                }
            }
            _ => tickmark_region_exit(tm, ticket),
        }
    }
}

/// # Safety
/// As for [`tickmark_region_exit`], and the handle must be tracing.
#[inline(never)]
unsafe fn exit_traced_generally(tm: *mut Handle, ticket: *const Ticket) {
    // SAFETY: the caller's promise.
    unsafe { unlocked!(tm, |session| session.tracer().exit_from_c(ticket.cast()), else ()) }
}

#[inline(never)]
unsafe fn exit_generally(tm: *mut Handle, ticket: *const Ticket) {
    // SAFETY: the header's contract.
    unsafe { unlocked!(tm, |session| session.profiler.exit_from_c(ticket.cast()), else ()) }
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
/// first that gives `TICKMARK_ERROR_NO_SUCH_INDEX`. It is quickest for a region that is not open,
/// and has not run since `tickmark_frame`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_region_read(
    tm: *mut Handle,
    number: u32,
    event: u32,
    region: *mut Region,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        let header =
            Header::of_open(tm).filter(|it| check(region).is_ok() && it.take_lock().is_ok());
        let stored = header.and_then(|header| {
            let stored = with_backend!(header.core(), B => {
                read_leaf(&Session::<B>::at(tm).profiler, number, event, &mut *region.cast())
            }, else None);
            header.unlock();
            stored
        });
        stored.map_or_else(
            || read_any_region(tm, number, event, region),
            |()| TICKMARK_OK,
        )
    }
}

/// The usual case, which calls nothing.
#[cfg_attr(target_arch = "powerpc", inline(always))]
#[cfg_attr(not(target_arch = "powerpc"), inline(never))]
fn read_leaf<P: Pmu>(
    profiler: &Profiler<'_, P, GROUPS>,
    number: u32,
    event: u32,
    place: &mut MaybeUninit<Region>,
) -> Option<()> {
    profiler.read_plain_path::<true>(
        number,
        event as usize,
        #[inline(always)]
        |path, cost, calls| Region::store(path, cost, calls, place),
    )
}

/// # Safety
/// As for [`tickmark_region_read`].
#[inline(never)]
unsafe fn read_any_region(tm: *mut Handle, number: u32, event: u32, region: *mut Region) -> Status {
    // SAFETY: the caller's promise.
    unsafe { locked!(tm, |call| call.read_region(number, event, place(region)?)) }
}

impl<B: Backend> Call<B> {
    /// Makes every exit the plain one.
    pub(super) fn untrace(&self) {
        self.header.is_traced.set(false);
    }

    /// # Safety
    /// The session's tracer must be written.
    pub(super) unsafe fn trace(&self) {
        self.header.is_traced.set(true);
    }

    /// Returns how many call paths there is room for.
    #[inline(never)]
    fn begin_regions(&mut self, events: &str, storage: Storage) -> Outcome<usize> {
        const { assert!(ProfilerOf::<B>::MOST_NODE_BYTES <= size_of::<Node>()) };
        let mut list = [Event::CYCLES; MAX_EVENTS];
        let mut setup = Setup::new(Event::parse_list(events, &mut list)?);
        if let Some(counter) = self.state.sampling_counter() {
            setup = setup.without(counter);
        }
        // SAFETY: it goes to the session's profiler, which drops it on a failure.
        let monitor = unsafe { self.lend() }?;
        self.untrace();
        let uncounted = &self.session.uncounted;
        uncounted.set(Some(|profiler, body| profiler.uncounted(body)));
        Ok(self.session.profiler.start_in(monitor, storage, setup)?)
    }

    #[inline(never)]
    fn read_region(&self, number: u32, event: u32, place: &mut MaybeUninit<Region>) -> Outcome {
        let profiler = self.profiler()?;
        let stored = profiler.read_plain_path::<false>(
            number,
            event as usize,
            #[inline(always)]
            |path, cost, calls| Region::store(path, cost, calls, place),
        );
        stored.map_or_else(|| self.judge_region(number, event, place), Ok)
    }

    #[inline(never)]
    fn judge_region(&self, number: u32, event: u32, place: &mut MaybeUninit<Region>) -> Outcome {
        let found = self.profiler()?.read_path(number, |path| {
            (path.cost_at(event as usize))
                .map(|cost| Region::store(path, cost, path.calls(), place))
        })?;
        Ok(found.flatten().ok_or(TICKMARK_ERROR_NO_SUCH_INDEX)?)
    }
}

impl Region {
    /// Field by field, since a whole struct would be built on the stack and copied.
    #[inline(always)]
    fn store<P: Pmu>(
        path: CallPath<'_, '_, P, GROUPS>,
        cost: Cost,
        calls: u64,
        place: &mut MaybeUninit<Self>,
    ) {
        let place = place.as_mut_ptr();
        // SAFETY: these are the fields of `place`, and none has a destructor.
        unsafe {
            (*place).total = cost.total.into();
            (*place).own = cost.own.into();
            (*place).worst = cost.worst.into();
            (*place).calls = calls;
            let drops = path.drops();
            (*place).dropped =
                (drops.table_full.wrapping_add(drops.too_deep)).wrapping_add(drops.unread);
            // The root and the functions have no text.
            (*place).name = path.name().as_c().unwrap_or(c"".as_ptr());
            (*place).parent = path.parent().map_or(0, |parent| parent.id().number());
        }
    }
}

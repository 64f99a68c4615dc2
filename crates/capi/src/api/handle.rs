//! Opening, closing, the self-test and errors.

use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;
use core::ptr;

use tickmark::Error;
use tickmark::event::Member;
use tickmark::measure::{SelfTest, Verdict};

use crate::backend::{self, Backend, CoreId, Request, VitaModule};
use crate::failure::{self, Failure, Outcome, require};
use crate::lock::Header;
use crate::pointers::{place, text};
use crate::session::{Call, CoreOf, Session};
use crate::status::*;
use crate::types::*;
use crate::writer::Writer;

/// Opens the counters of the core that runs this call.
///
/// `core` is a name such as "cortex_a9", which is checked against the ID register, or null to go
/// by that register. On the host it picks the model, and null is "arm1176". There and on AArch64 it
/// may name a machine, such as "pi4". `flags` is 0 or `TICKMARK_OPEN_` bits.
/// The Vita has `tickmark_open_vita` instead.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn tickmark_open(tm: *mut Handle, core: *const c_char, flags: u32) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and `core` to end in a NUL.
    unsafe {
        Header::open(tm, || {
            let core = (!core.is_null()).then(|| text(core)).transpose()?;
            let request = Request {
                core: core.map(backend::proper_name),
                member: 0,
                flags,
                module: None,
                #[cfg(platform = "host")]
                clock: None,
            };
            open_first(tm, &request)
        })
    }
}

/// Vita: opens the counters, and calls no import unless ScePerf is known to have loaded.
///
/// Pass what `sceKernelLoadStartModule` returned and the status that it stored, or 0 and what
/// `sceSysmoduleLoadModule` returned. `cpu_mhz` must be 0 unless the module has the time base
/// calls, with which the core's clock rate shows wraps. A constant 0 does not import them, and so
/// links with the older libperf, whose stubs lack them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_open_vita(
    tm: *mut Handle,
    module_id: i32,
    start_status: i32,
    cpu_mhz: u32,
) -> Status {
    #[cfg(not(platform = "vita"))]
    let _ = cpu_mhz;
    let module = VitaModule {
        id: module_id,
        status: start_status,
        #[cfg(platform = "vita")]
        time_base: backend::TimeBase::at(cpu_mhz),
    };
    // SAFETY: the header requires `tm` to be a handle.
    unsafe { open_vita(tm, module) }
}

/// Not for programs: opens the Vita's counters without the time base calls. The header turns
/// `tickmark_open_vita` into this if `cpu_mhz` is a constant 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_open_vita_counters_(
    tm: *mut Handle,
    module_id: i32,
    start_status: i32,
) -> Status {
    let module = VitaModule {
        id: module_id,
        status: start_status,
        #[cfg(platform = "vita")]
        time_base: None,
    };
    // SAFETY: the header requires `tm` to be a handle.
    unsafe { open_vita(tm, module) }
}

unsafe fn open_vita(tm: *mut Handle, module: VitaModule) -> Status {
    let request = Request {
        core: None,
        member: 0,
        flags: 0,
        module: Some(module),
        #[cfg(platform = "host")]
        clock: None,
    };
    // SAFETY: the header requires `tm` to be a handle.
    unsafe {
        Header::open(tm, || {
            require(cfg!(platform = "vita"), TICKMARK_ERROR_NOT_ON_PLATFORM)?;
            open_first(tm, &request)
        })
    }
}

/// Host only: opens a clock in place of counters. Its one event is "time", in nanoseconds.
///
/// `ticks` reads a clock that ticks `hz` times a second, and whose highest reading is `top`, such
/// as `UINT64_MAX` or a reload value. `flags` is 0 or `TICKMARK_OPEN_COUNTS_DOWN`. Every preset is
/// unsupported. Regions are timed whatever their events: "time" is added after those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_open_clock(
    tm: *mut Handle,
    ticks: ClockFn,
    hz: u64,
    top: u64,
    flags: u32,
) -> Status {
    #[cfg(not(platform = "host"))]
    let open = || {
        let _ = (ticks, hz, top, flags);
        Err(TICKMARK_ERROR_NOT_ON_PLATFORM.into())
    };
    #[cfg(platform = "host")]
    let open = || {
        let read = backend::clock::Read(ticks.ok_or(TICKMARK_ERROR_NULL)?);
        let request = Request {
            core: Some(<tickmark::clock::AnyClock as tickmark::Core>::NAME),
            member: 0,
            flags,
            module: None,
            clock: Some(backend::clock::Clock { read, hz, top }),
        };
        // SAFETY: the header requires `tm` to be a handle, and `ticks` to return.
        unsafe { open_first(tm, &request) }
    };
    // SAFETY: the header requires `tm` to be a handle, and `ticks` to return.
    unsafe { Header::open(tm, open) }
}

/// Opens the first core that has the name asked for and matches the hardware. A generic one is last.
unsafe fn open_first(tm: *mut Handle, request: &Request<'_>) -> Outcome<CoreId> {
    let mut refusal = Failure::Code(TICKMARK_ERROR_UNKNOWN_CORE);
    let wanted = (request.core).or(cfg!(platform = "host").then_some("arm1176"));
    for core in backend::CORES.into_iter().rev() {
        with_backend!(core, B => for member in (0..backend::members::<CoreOf<B>>()).rev() {
            let name = Member::name_of::<CoreOf<B>>(member);
            if wanted.is_some_and(|wanted| !wanted.eq_ignore_ascii_case(name)) {
                continue;
            }
            // SAFETY: the header requires `tm` to be a handle.
            match unsafe { Session::<B>::open(tm, &Request { member, ..*request }) } {
                // Where a hypervisor hides counters, the generic core may still open.
                Err(
                    unfit @ Failure::Library(
                        Error::WrongCore(_) | Error::NoCounters | Error::TooFewCounters { .. },
                    ),
                ) => refusal = unfit,
                outcome => return outcome.map(|()| core),
            }
        }, else ());
    }
    Err(refusal)
}

/// Ends any capture, stops the counters and their interrupt, and gives back all storage and the 3DS's
/// lock.
///
/// If a system call or the capture's writer fails here, the handle is closed all the same.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn tickmark_close(tm: *mut Handle) -> Status {
    // SAFETY: the header requires `tm` to be a handle.
    unsafe { locked!(tm, |call| call.close()) }
}

/// Not for programs: calls `release` with 0 as a capture ends, for a console's glue to give back its
/// channel, and with 1 once the handle has closed. A result other than 0 says that text was lost.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_on_close_(
    tm: *mut Handle,
    release: ReleaseFn,
    context: *mut c_void,
) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and `release` to return.
    unsafe {
        locked!(tm, |call| {
            call.state.on_close = Some((release.ok_or(TICKMARK_ERROR_NULL)?, context));
            Ok(())
        })
    }
}

/// Not for programs: records a failure of a console's glue for `tickmark_report_error`, and returns it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_refuse_(tm: *mut Handle, status: Status, detail: i32) -> Status {
    let failure = Failure::Glue(status, detail);
    // SAFETY: the header requires `tm` to be a handle. A handle that is not open is left as a
    // failed open leaves it.
    unsafe {
        match Header::of_open(tm) {
            Some(_) => Header::with_lock(tm, |_| Err(failure)),
            None => Header::open(tm, || Err(failure)),
        }
    }
}

/// The name of the open core, or null if the handle is not open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_core(tm: *const Handle) -> *const c_char {
    let tm = tm.cast_mut();
    // SAFETY: the header requires `tm` to be a handle.
    unsafe { unlocked!(tm, |session| session.core_name(), else ptr::null()) }
}

/// Runs a known loop on each counter, and stores a `TICKMARK_VERDICT_`.
///
/// Unless `write` is null, it also prints what each counter did.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_self_test(
    tm: *mut Handle,
    verdict: *mut u32,
    write: WriteFn,
    context: *mut c_void,
) -> Status {
    // SAFETY: the header requires `tm` to be a handle, `verdict` to be writable, and `write` to
    // return.
    unsafe {
        let writer = Writer::new(write, context).ok();
        locked!(tm, |call| self_test(call, place(verdict)?, writer))
    }
}

#[inline(never)]
fn self_test(
    call: &mut Call<impl Backend>,
    verdict: &mut MaybeUninit<u32>,
    writer: Option<Writer>,
) -> Outcome {
    let report = SelfTest::run(call.idle_monitor()?.0);
    let report = report.as_ref().map_err(|error| *error)?;
    verdict.write(number_of(report.verdict()));
    writer.map_or(Ok(()), |writer| writer.line(report))
}

fn number_of(verdict: Verdict) -> u32 {
    match verdict {
        Verdict::Working => TICKMARK_VERDICT_WORKING,
        Verdict::PartlyWorking => TICKMARK_VERDICT_PARTLY_WORKING,
        Verdict::NotCounting => TICKMARK_VERDICT_NOT_COUNTING,
        _ => TICKMARK_VERDICT_FAULTY,
    }
}

/// What a status means, as a static string. It is never null.
#[unsafe(no_mangle)]
pub extern "C" fn tickmark_message(status: Status) -> *const c_char {
    failure::message(status).as_ptr()
}

/// Stores the details of the latest refusal on this handle, even that of `tickmark_open`.
///
/// A call that could not get at the handle, because it was busy or not open, leaves no record.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_last_error(tm: *const Handle, error: *mut Refusal) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and `error` to be writable.
    Failure::status_of(unsafe { Header::latest_failure(tm) }.and_then(|latest| {
        // SAFETY: the header requires `tm` to be a handle, and `error` to be writable.
        unsafe { place(error) }?.write(latest.details());
        Ok(())
    }))
}

/// Prints the latest refusal on this handle as a line, such as "unknown event (bytes 7..12)".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_report_error(
    tm: *const Handle,
    write: WriteFn,
    context: *mut c_void,
) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and `write` to return.
    Failure::status_of(unsafe { Header::latest_failure(tm) }.and_then(|latest| {
        // SAFETY: the header requires `tm` to be a handle, and `write` to return.
        unsafe { Writer::new(write, context) }?.line(&latest)
    }))
}

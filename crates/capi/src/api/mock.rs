//! Drives the host's model. These calls do not lock the handle, so callbacks and measured work can make them.

use core::ffi::{c_char, c_void};

use crate::backend::mock::{Callback, Controls};
use crate::failure::Failure;
use crate::pointers::text;
use crate::status::*;
use crate::types::*;

macro_rules! with_mock {
    ($handle:ident, |$mock:ident| $body:expr) => {
        Failure::status_of($crate::pointers::check($handle).and_then(|()| {
            unlocked!($handle, |session| {
                let $mock = &session.machine;
                $body
            }, else Err(TICKMARK_ERROR_NOT_OPEN.into()))
        }))
    };
}

/// Host only: lets `event` happen `times` times. Nothing else moves the model's counters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_mock_emit(
    tm: *mut Handle,
    event: *const c_char,
    times: u64,
) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and `event` to end in a NUL.
    unsafe { with_mock!(tm, |mock| mock.emit(text(event)?, times)) }
}

/// Host only: makes `event` count nothing from now on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_mock_silence(tm: *mut Handle, event: *const c_char) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and `event` to end in a NUL.
    unsafe { with_mock!(tm, |mock| mock.silence(text(event)?)) }
}

/// Host only: routes the overflow interrupt to `handler`, or nowhere if that is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_mock_on_overflow(
    tm: *mut Handle,
    handler: WorkFn,
    context: *mut c_void,
) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and `handler` to return.
    unsafe { with_mock!(tm, |mock| mock.set_on_overflow(Callback(handler, context))) }
}

/// Host only: runs `handler` as another device's interrupt before each unmasked register access,
/// and so in the middle of the library's calls. Null ends that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_mock_on_access(
    tm: *mut Handle,
    handler: WorkFn,
    context: *mut c_void,
) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and `handler` to return.
    unsafe { with_mock!(tm, |mock| mock.set_on_access(Callback(handler, context))) }
}

//! Ends the log of a program that leaves by `process::exit`, which drops nothing.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::sync::Once;

use crate::local;

// SAFETY: this is the C library's signature, and it only keeps the pointer.
unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
}

pub fn watch() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| _ = atexit(end_capture));
}

extern "C" fn end_capture() {
    // Nobody is left to hear of a failure, and the log then lacks its end.
    _ = local::unprofiled(|| local::session().map(|session| session.end()));
}

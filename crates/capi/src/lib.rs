//! The C interface to tickmark. `docs/c.md` is its manual.
//!
//! The doc comments in `api`, `status` and `types` become those of `tickmark.h`, so they speak to
//! C programmers. Every function there has the safety contract in `header/preamble.h`.

#![no_std]
#![allow(unsafe_code)]
#![warn(
    clippy::expect_used,
    clippy::float_arithmetic,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::unwrap_used
)]

#[macro_use]
mod backend;
#[macro_use]
mod failure;
#[macro_use]
mod lock;

mod api;
mod pointers;
mod published;
mod ring;
mod session;
mod span;
mod status;
mod types;
mod writer;

/// Nothing here panics, but a static library must have a handler.
#[cfg(archive)]
#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}

/// The host's ready-built `core` refers to this, although nothing unwinds.
///
/// cbindgen:ignore
#[cfg(all(archive, platform = "host"))]
#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() {}

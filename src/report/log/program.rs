//! The record that identifies a build, and where it was loaded.
//!
//! Few SDKs' link scripts keep a build ID, so the program fingerprints its own code.

#![allow(unsafe_code)]

use core::fmt::{self, Write};
use core::ptr;

use super::Log;
use super::wire::Record;
use super::writer::ARCHITECTURE;
use crate::Core;

/// A part of the name of the function whose address is a `program` record's `anchor`.
pub const ANCHOR: &str = "tickmark_anchor";

/// The code is fingerprinted in parts, so that a reader can skip those that its file lacks.
const PARTS: usize = 16;

/// An address that is further than this from the library's code is taken to be in other memory.
const FURTHEST: usize = 64 << 20;

/// The bytes to leave out at the start, where loaders write a program's arguments.
const HEADER: usize = 64;

/// The code of the running program, for [`Log::program`].
#[derive(Clone, Copy, Debug)]
pub struct Program {
    start: usize,
    end: usize,
}

impl Program {
    /// The code from the entry point to the end of the text, as the linker laid it out.
    ///
    /// It is [`spanning`](Self::spanning) whichever of `_start`, `__start`, `__app_start`,
    /// `__rpx_start`, `__stext` and `__etext` the program has.
    ///
    /// # Safety
    /// As for `spanning`. That fails only where the entry point is in a memory of its own.
    #[inline]
    pub unsafe fn linked() -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::spanning(&linker_symbols()) }
    }

    /// The least code that holds this library and these addresses. It ignores 0, and any address
    /// that is more than 64 MiB from the library.
    ///
    /// # Safety
    /// All of that memory must be readable, and a read must have no effect.
    pub unsafe fn spanning(addresses: &[usize]) -> Self {
        let anchor = anchor();
        // `core` is linked after the other crates.
        let formatting = fmt::write as *const () as usize;
        let all = addresses.iter().chain([&formatting]).copied();
        let near = all.filter(|it| *it != 0 && it.abs_diff(anchor) <= FURTHEST);
        let (start, end) = near.fold((anchor, anchor), |(start, end), address| {
            (start.min(address), end.max(address))
        });
        Self {
            start: start.saturating_add(HEADER).min(end) & !3,
            end: end & !3,
        }
    }

    /// The words from `start`, as far as one part goes.
    fn words(self, start: usize, part: usize) -> impl Iterator<Item = u32> {
        (0..part.min(self.end - start) / 4).map(move |index| {
            // SAFETY: the constructor's caller promised that this is readable.
            unsafe { ptr::with_exposed_provenance::<u32>(start + 4 * index).read_volatile() }
        })
    }
}

impl<C: Core, W: Write> Log<C, W> {
    /// Identifies this build and where it was loaded, so that the `tickmark` command needs no load
    /// offset, and refuses another build's ELF file. Call it once. It reads all the code twice.
    ///
    /// ```no_run
    /// use tickmark::{armv6::Arm1176, report::log::{Log, Program}};
    ///
    /// let mut log = Log::<Arm1176, _>::begin(String::new())?;
    /// // SAFETY: the program's code lies in one piece.
    /// log.program(unsafe { Program::linked() })?;
    /// # Ok::<(), core::fmt::Error>(())
    /// ```
    pub fn program(&mut self, program: Program) -> fmt::Result {
        tickmark_anchor(self.record("program")?, program)
    }
}

fn anchor() -> usize {
    tickmark_anchor as *const () as usize
}

/// Writes the record. A reader finds the load offset from this function's symbol.
#[inline(never)]
fn tickmark_anchor(mut record: Record<'_>, program: Program) -> fmt::Result {
    let Program { start, end } = program;
    let part = 4 * ((end - start) / 4).div_ceil(PARTS);
    record.key("anchor")?;
    write!(record, "{:x}", anchor())?;
    record.key("start")?;
    write!(record, "{start:x}")?;
    record.number("size", (end - start) as u64)?;
    record.number("part", part as u64)?;
    let architecture = ARCHITECTURE.unwrap_or("");
    for key in ["calls", "code"] {
        let parts = (0..PARTS).take_while(|position| position * part < end - start);
        for position in parts {
            let words = program.words(start + position * part, part);
            let print = match key {
                "calls" => fingerprint_calls(architecture, words),
                _ => fingerprint(words),
            };
            record.item(key, position)?;
            write!(record, "{print:x}")?;
        }
    }
    record.finish()
}

/// The fingerprint of some code, as in a `program` record's `code`.
///
/// ```
/// assert_eq!(tickmark::report::log::fingerprint([]), 0x811C_9DC5);
/// assert_eq!(tickmark::report::log::fingerprint([0x811C_9DC4]), 0x0032_6020);
/// ```
pub fn fingerprint(words: impl IntoIterator<Item = u32>) -> u32 {
    words.into_iter().fold(0x811C_9DC5, |state, word| {
        (state ^ word).wrapping_mul(0x0100_0193).rotate_left(13)
    })
}

/// The fingerprint of where some code has its calls, as in a `program` record's `calls`. No
/// relocation changes it. `architecture` is as in a `begin` record.
#[inline]
pub fn fingerprint_calls(architecture: &str, words: impl IntoIterator<Item = u32>) -> u32 {
    let is_call: fn(u32) -> bool = match architecture {
        "arm" => {
            |word| matches!(word >> 24, 0xEB | 0xFA | 0xFB) || word & 0xC000_F800 == 0xC000_F000
        }
        "aarch64" => |word| word >> 26 == 0x25,
        "powerpc" => |word| word & 0xFC00_0001 == 0x4800_0001,
        "mips" => |word| word >> 26 == 3,
        _ => |_| false,
    };
    fingerprint(words.into_iter().map(|word| is_call(word).into()))
}

cfg_if::cfg_if! {
    // The targets that have `asm!` and make ELF files.
    if #[cfg(any(
        native = "arm",
        native = "powerpc",
        native = "mips",
        all(target_arch = "aarch64", not(any(target_vendor = "apple", target_os = "uefi", windows, miri))),
        all(target_arch = "x86_64", target_os = "linux", not(miri)),
    ))] {
        /// The addresses of the symbols that mark the ends of the code, and 0 for those that are missing.
        #[inline]
        fn linker_symbols() -> [usize; 6] {
            unsafe extern "C" {
                static tickmark_linker_symbols: [usize; 6];
            }
            // Rust has no stable weak references. Within a function, these are assembled only if it is used.
            // SAFETY: it holds no instruction, and defines the table that is then read.
            #[allow(named_asm_labels)]
            unsafe {
                core::arch::asm!(
                    ".ifndef tickmark_linker_symbols",
                    ".pushsection .data.rel.ro.tickmark_linker_symbols, \"aw\"",
                    ".balign {size}",
                    ".weak tickmark_linker_symbols",
                    "tickmark_linker_symbols:",
                    ".irp name, _start, __start, __app_start, __rpx_start, __stext, __etext",
                    ".weakref tickmark_weak\\name, \\name",
                    ".{size}byte tickmark_weak\\name",
                    ".endr",
                    ".popsection",
                    ".endif",
                    size = const size_of::<usize>(),
                    options(nostack, preserves_flags),
                );
                tickmark_linker_symbols
            }
        }
    } else {
        fn linker_symbols() -> [usize; 0] {
            []
        }
    }
}

//! The record that identifies a build, and where it was loaded.
//!
//! Many programs have no build ID, so the program also fingerprints its own code.

#![allow(unsafe_code)]

use core::fmt::{self, Write};
use core::ptr;

use super::wire::Record;
use super::writer::ARCHITECTURE;
use super::{Log, linker};
use crate::Core;

/// A part of the name of the function whose address is a `program` record's `anchor`.
pub const ANCHOR: &str = "tickmark_anchor";

/// The name of the variable whose address is a `program` record's `data`.
pub const DATA_ANCHOR: &str = "tickmark_notes";

/// The code is fingerprinted in parts, so that a reader can skip those that its file lacks.
const PARTS: usize = 16;

/// An address that is further than this from the library's code is taken to be in other memory.
const FURTHEST: usize = 64 << 20;

/// The bytes that a `program` record leaves out before its `start`. Loaders write a program's
/// arguments there, and `elf2nro` its header.
pub const PROGRAM_HEADER: usize = 128;

const IS_POWERPC: bool = cfg!(target_arch = "powerpc");

/// The fields that list a fingerprint of each part.
const KEYS: &[&str] = match IS_POWERPC {
    true => &["calls", "code", "fixed"],
    false => &["calls", "code"],
};

/// The code of the running program, for [`Log::program`].
#[derive(Clone, Copy, Debug)]
pub struct Program {
    start: usize,
    end: usize,
    id: &'static [u8],
    /// An address, or 0, and the word that the linker put there.
    original: (usize, u32),
}

impl Program {
    /// The code from the entry point to the end of the text, as the linker laid it out.
    ///
    /// It is [`spanning`](Self::spanning) whichever of `_start`, `__start`, `__app_start`,
    /// `__rpx_start`, `__stext`, `_init`, `__etext`, `_fini` and `__fini` the program has, and
    /// aarch64-rt's `text_begin` and `text_end`.
    ///
    /// # Safety
    /// All the memory between those symbols must be readable, and a read must have no effect. That
    /// fails only where one of them is in a memory of its own.
    #[inline]
    pub unsafe fn linked() -> Self {
        Self::around(linker::code_ends())
    }

    /// The smallest range of code that holds this library and these addresses. It ignores 0, and
    /// any address that is more than 64 MiB from the library.
    ///
    /// # Safety
    /// All of that memory must be readable, and a read must have no effect.
    pub unsafe fn spanning(addresses: &[usize]) -> Self {
        Self::around(addresses.iter().copied())
    }

    /// A program that is identified by its build ID, and only a few words of this library's code.
    ///
    /// It is for a PC's program, which may be large, or spread over shared libraries. Without an
    /// ID, reports doubt the names of its functions.
    pub fn by_id() -> Self {
        // The anchor's function is longer than this.
        const LENGTH: usize = 32;
        let start = anchor() & !3;
        Self {
            start,
            end: start + LENGTH,
            ..Self::around(core::iter::empty())
        }
    }

    fn around(addresses: impl Iterator<Item = usize>) -> Self {
        let anchor = anchor();
        let is_near = |address: usize| address != 0 && address.abs_diff(anchor) <= FURTHEST;
        // `core` is linked after the other crates.
        let formatting = fmt::write as *const () as usize;
        let near = (addresses.chain([formatting])).filter(|address| is_near(*address));
        let (start, end) = near.fold((anchor, anchor), |(start, end), address| {
            (start.min(address), end.max(address))
        });
        Self {
            start: start.saturating_add(PROGRAM_HEADER).min(end) & !3,
            end: end & !3,
            id: linker::build_id(is_near),
            original: (0, 0),
        }
    }

    /// Allows for one instruction that the program has replaced, as a hook does. `word` is the one
    /// that its ELF file has at `address`.
    #[must_use]
    pub fn with_original(self, address: usize, word: u32) -> Self {
        let original = (address, word);
        Self { original, ..self }
    }

    /// The bytes in each part but the last.
    fn part(self) -> usize {
        4 * ((self.end - self.start) / 4).div_ceil(PARTS)
    }

    fn parts(self) -> impl Iterator<Item = usize> {
        (0..PARTS).take_while(move |position| position * self.part() < self.end - self.start)
    }

    /// The words from `start`, as far as one part goes.
    fn words(self, start: usize, part: usize) -> impl Iterator<Item = u32> {
        (0..part.min(self.end - start) / 4).map(move |index| match start + 4 * index {
            address if address == self.original.0 => self.original.1,
            // SAFETY: the address is aligned and within the code, which the constructor's caller
            // guaranteed to be readable.
            address => unsafe { ptr::with_exposed_provenance::<u32>(address).read_volatile() },
        })
    }
}

/// A program with its fingerprints, which take too long to work out for each repeat of its record.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Identity {
    program: Program,
    prints: [[u32; PARTS]; KEYS.len()],
}

impl Identity {
    #[inline(always)]
    pub(crate) fn of(program: Program) -> Self {
        let mut prints = [[0; PARTS]; KEYS.len()];
        for (key, prints) in KEYS.iter().zip(&mut prints) {
            for (position, print) in program.parts().zip(prints) {
                let words =
                    program.words(program.start + position * program.part(), program.part());
                *print = match *key {
                    "calls" => fingerprint_calls(ARCHITECTURE.unwrap_or(""), words),
                    "fixed" if IS_POWERPC => fingerprint_fixed(words),
                    _ => fingerprint(words),
                };
            }
        }
        Self { program, prints }
    }
}

impl<C: Core, W: Write> Log<C, W> {
    /// Identifies this build and where it was loaded, so that the `tickmark` command needs no load
    /// offset, and refuses another build's ELF file. Call it once. It logs the GNU build ID if the
    /// program has one, and reads all the code twice, or on PowerPC three times.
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
        self.identity(&Identity::of(program))
    }

    pub(crate) fn identity(&mut self, identity: &Identity) -> fmt::Result {
        tickmark_anchor(self.record("program")?, identity)
    }
}

fn anchor() -> usize {
    tickmark_anchor as *const () as usize
}

/// Writes the record. A reader finds the load offset from this function's symbol.
#[inline(never)]
fn tickmark_anchor(mut record: Record<'_>, identity: &Identity) -> fmt::Result {
    let Program { start, end, id, .. } = identity.program;
    let part = identity.program.part();
    record.key("anchor")?;
    write!(record, "{:x}", anchor())?;
    record.key("start")?;
    write!(record, "{start:x}")?;
    record.number("size", (end - start) as u64)?;
    record.number("part", part as u64)?;
    if cfg!(target_arch = "arm") {
        record.key("data")?;
        write!(record, "{:x}", linker::notes().as_ptr().addr())?;
    }
    if !id.is_empty() {
        record.key("id")?;
        id.iter()
            .try_for_each(|byte| write!(record, "{byte:02x}"))?;
    }
    for (key, prints) in KEYS.iter().zip(&identity.prints) {
        for (position, print) in identity.program.parts().zip(prints) {
            match position {
                0 => record.key(key)?,
                _ => record.write_str(",")?,
            }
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

/// The fingerprint of PowerPC code less the fields that a relocation can fill, as in a `program`
/// record's `fixed`. The Wii U's loader fills some with addresses that no file has.
#[inline]
pub fn fingerprint_fixed(words: impl IntoIterator<Item = u32>) -> u32 {
    let fixed = |word: u32| match (word >> 26, word >> 16 & 31) {
        // `b` and `bl`.
        (18, _) => word & 0xFC00_0003,
        // `li`, and what is relative to the stack pointer.
        (14, 0) | (14 | 32..=55, 1) => word,
        // `addic`, `addi`, `addis`, `ori`, `oris`, and the loads and stores.
        (12..=15 | 24 | 25 | 32..=55, _) => word & 0xFFFF_0000,
        _ => word,
    };
    fingerprint(words.into_iter().map(fixed))
}

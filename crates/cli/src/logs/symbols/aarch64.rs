//! What unwinding must read from AArch64's instructions.
//!
//! Call-frame information leaves two things out. gcc's never mentions the frame pointer of a frame
//! whose size is fixed. LLVM's, for a target that does not unwind, starts once the whole prologue is
//! over, and has no epilogues.

use std::ops::Range;

use addr2line::gimli::{AArch64, Register};
use itertools::Itertools;

use super::elf::Elf;
use super::row::Row;

pub const SP: Register = AArch64::SP;
pub const FP: Register = AArch64::X29;
pub const LINK: Register = AArch64::X30;

/// The most instructions that a prologue or an epilogue is taken to span.
const REACH: u64 = 48;

/// Instructions are little-endian whatever the data are.
pub fn instruction(elf: &Elf<'_>, address: u64) -> Option<u32> {
    let is_code = address.is_multiple_of(4) && !elf.is_literal(address);
    let bytes = elf.bytes(address, 4).filter(|_| is_code)?;
    Some(u32::from_le_bytes(*bytes.first_chunk()?))
}

/// Whether it is `bl`, `blr` or one of its authenticating forms.
pub fn is_call(word: u32) -> bool {
    word >> 26 == 0x25 || word & 0xFEFF_F000 == 0xD63F_0000
}

pub fn follows_call(elf: &Elf<'_>, address: u64) -> bool {
    instruction(elf, address.wrapping_sub(4)).is_some_and(is_call)
}

/// Whether this function takes a stack from a register and never returns, as a core's first does.
pub fn starts_stack(elf: &Elf<'_>, function: &Range<u64>) -> bool {
    let addresses = function.clone().step_by(4);
    let mut words = addresses.map_while(|address| instruction(elf, address));
    // `mov sp, xN`, where `x29` would end a frame. A function that saves `x30` has a caller.
    let takes_stack = |word: u32| word & !0x3E0 == 0x9100_001F && word >> 5 & 31 != 29;
    let has_caller = |word: u32| match Effect::of(word) {
        Effect::Stack { registers, .. } => registers.contains(&Some(LINK)),
        effect => effect == Effect::Return,
    };
    elf.is_aarch64() && words.clone().any(takes_stack) && !words.any(has_caller)
}

/// What an instruction does to the frame, or to the flow of control.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// It moves the stack pointer `by` so much, and may load or store two words, which start `at`
    /// this distance from where that was.
    Stack {
        by: i64,
        at: i64,
        is_load: bool,
        registers: [Option<Register>; 2],
    },
    /// It sets the frame pointer this far above the stack pointer.
    Link(i64),
    Return,
    /// `b` or `br`.
    Jump,
    /// A call, a conditional branch, or a change to the stack pointer that is no constant.
    Opaque,
}

impl Effect {
    const fn moving(by: i64) -> Self {
        Self::Stack {
            by,
            at: 0,
            is_load: false,
            registers: [None; 2],
        }
    }

    pub fn of(word: u32) -> Self {
        let field = |low: u32, bits: u32| word >> low & ((1 << bits) - 1);
        let signed =
            |low: u32, bits: u32| i64::from((word << (32 - low - bits)) as i32 >> (32 - bits));
        let register = |low: u32, is_x: bool| is_x.then(|| Register(field(low, 5) as u16));
        let (from_sp, to_sp) = (field(5, 5) == 31, field(0, 5) == 31);
        // An indexing mode of 1 moves the pointer after the access, and 3 before it.
        let transfer = |mode: u32, offset: i64, registers| Self::Stack {
            by: if mode & 1 == 1 { offset } else { 0 },
            at: if mode == 1 { 0 } else { offset },
            is_load: field(22, 1) == 1,
            registers,
        };
        let immediate = i64::from(field(10, 12) << (12 * field(22, 1)));
        match word {
            // `add` and `sub` of a constant.
            _ if word >> 23 == 0x122 && from_sp && to_sp => Self::moving(immediate),
            _ if word >> 23 == 0x1A2 && from_sp && to_sp => Self::moving(-immediate),
            _ if word >> 23 == 0x122 && from_sp && field(0, 5) == 29 => Self::Link(immediate),
            // Other ways to write `sp`: those two and `and`, from a register, and SVE's `addvl`.
            _ if to_sp && matches!(word >> 23, 0x122 | 0x1A2 | 0x124) => Self::Opaque,
            _ if to_sp && matches!(word >> 21, 0x459 | 0x659 | 0x21 | 0x23) => Self::Opaque,
            // `ldp` and `stp`.
            _ if from_sp && word & 0x3A00_0000 == 0x2800_0000 => {
                let size = match field(26, 1) {
                    0 => 4 << field(31, 1),
                    _ => 4 << field(30, 2),
                };
                let is_x = word >> 26 == 0x2A;
                let registers = [register(0, is_x), register(10, is_x)];
                transfer(field(23, 2), signed(15, 7) * size, registers)
            }
            // `ldr` and `str` that move the pointer, and those of an `x` register that do not.
            _ if from_sp && word & 0x3B20_0400 == 0x3800_0400 => {
                let registers = [register(0, word >> 23 == 0x1F0), None];
                transfer(field(10, 2), signed(12, 9), registers)
            }
            _ if from_sp && word >> 23 == 0x1F2 => {
                transfer(2, 8 * i64::from(field(10, 12)), [register(0, true), None])
            }
            _ if word >> 16 == 0xD65F => Self::Return,
            _ if word >> 26 == 5 || word >> 16 == 0xD61F => Self::Jump,
            // The other branches share their group with the system instructions.
            _ if field(26, 3) == 5 && word >> 24 != 0xD5 => Self::Opaque,
            _ => Self::moving(0),
        }
    }

    fn is_straight(self) -> bool {
        matches!(self, Self::Stack { .. } | Self::Link(_))
    }
}

/// What some straight-line code does to the frame. Places are from the stack pointer at its start.
#[derive(Default)]
struct Run {
    sp: i64,
    has_popped: bool,
    fp: Option<i64>,
    stored: Vec<(Register, i64)>,
    loaded: Vec<(Register, i64)>,
}

impl Run {
    fn of(effects: impl IntoIterator<Item = Effect>) -> Self {
        let mut run = Self::default();
        for effect in effects {
            match effect {
                Effect::Stack {
                    by,
                    at,
                    is_load,
                    registers,
                } => {
                    let list = if is_load {
                        &mut run.loaded
                    } else {
                        &mut run.stored
                    };
                    let places = registers.into_iter().zip([run.sp + at, run.sp + at + 8]);
                    list.extend(places.filter_map(|(register, place)| Some((register?, place))));
                    run.sp += by;
                    run.has_popped |= by > 0;
                }
                Effect::Link(height) => run.fp = Some(run.sp + height),
                _ => {}
            }
        }
        run
    }

    /// The code that runs straight on to an address.
    fn before(elf: &Elf<'_>, function: &Range<u64>, address: u64) -> Self {
        let addresses = (1..=REACH).map_while(|steps| address.checked_sub(4 * steps));
        let earlier = effects(elf, function, addresses).take_while(|effect| effect.is_straight());
        Self::of(Vec::from_iter(earlier).into_iter().rev())
    }

    /// Where it has made a frame record and pointed at it, if it has.
    fn record(&self) -> Option<i64> {
        let has = |register, place| self.stored.contains(&(register, place));
        self.fp.filter(|fp| has(FP, *fp) && has(LINK, fp + 8))
    }
}

fn effects(
    elf: &Elf<'_>,
    function: &Range<u64>,
    addresses: impl Iterator<Item = u64>,
) -> impl Iterator<Item = Effect> {
    let within = addresses.take_while(|address| function.contains(address));
    within
        .map_while(|address| instruction(elf, address))
        .map(Effect::of)
}

/// Whether a function makes a frame record, and points the frame pointer at it.
pub fn links_record(elf: &Elf<'_>, function: &Range<u64>) -> bool {
    let addresses = function.clone().step_by(4);
    let mut effects = addresses.clone().zip(effects(elf, function, addresses));
    effects.any(|(address, effect)| {
        matches!(effect, Effect::Link(_))
            && Run::before(elf, function, address + 4).record().is_some()
    })
}

/// Corrects the row of a function that was interrupted here.
pub fn interrupted_row(elf: &Elf<'_>, address: u64, mut row: Row) -> Row {
    let before = Run::before(elf, &row.function, address);
    let addresses = (0..REACH).map_while(|steps| address.checked_add(4 * steps));
    let mut later = effects(elf, &row.function, addresses).peekable();
    let after = Run::of(later.peeking_take_while(|effect| effect.is_straight()));
    let end = later.next();
    drop(later);
    // A jump is a tail call if the frame goes first.
    let restores = |run: &Run| run.loaded.iter().any(|(register, _)| *register == LINK);
    let is_tail_call = end == Some(Effect::Jump)
        && (before.has_popped || after.has_popped)
        && (row.link.is_none() || restores(&before) || restores(&after));
    // Code that saves a register before it leaves has yet to make its frame.
    let is_leaving = (end == Some(Effect::Return) || is_tail_call)
        && !after
            .stored
            .iter()
            .any(|(register, _)| *register == LINK || *register == FP);
    let is_undescribed = (row.base, row.offset) == (SP, 0) && before.sp < 0;
    if is_leaving {
        row.describe(after.sp, &after.loaded, after.sp);
    } else if is_undescribed {
        row.describe(-before.sp, &before.stored, 0);
    }
    // Unless the pointer is at such a function's record, it is still the caller's, as is `lr`.
    row.is_prologue = row.links_record;
    row
}

impl Row {
    /// Describes a frame of this size. `top` is the canonical frame address among the `places`.
    fn describe(&mut self, size: i64, places: &[(Register, i64)], top: i64) {
        let place = |register| Some(places.iter().rfind(|(saved, _)| *saved == register)?.1 - top);
        (self.base, self.offset, self.link) = (SP, size, place(LINK));
        self.saved = Vec::from_iter(place(FP).map(|place| (FP, place)));
    }
}

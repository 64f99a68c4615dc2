//! Works out an AArch64 frame from its function's instructions, where no call-frame information
//! describes it. Rust puts that in `.eh_frame`, which link scripts such as aarch64-rt's discard.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;

use super::aarch64::{Effect, FP, LINK, SP, instruction, is_call};
use super::elf::Elf;
use super::row::Row;

/// A frame before some instruction. Places are from the canonical frame address.
#[derive(Clone, Copy, Default)]
struct State {
    /// `None` once it has moved by an amount that is no constant.
    sp: Option<i64>,
    /// Where the frame pointer points, once it is this function's.
    fp: Option<i64>,
    saved_fp: Option<i64>,
    saved_link: Option<i64>,
    /// Whether a call has overwritten a return address that was not saved.
    has_lost_link: bool,
}

/// Follows the branches from the function's start until one reaches this address.
pub fn row(elf: &Elf<'_>, address: u64) -> Option<Row> {
    let function = elf.sized_function(address).filter(|_| elf.is_aarch64())?;
    let sp = Some(0);
    let mut paths = VecDeque::from([(
        function.start,
        State {
            sp,
            ..State::default()
        },
    )]);
    let mut seen = HashSet::new();
    let mut at_table: Option<State> = None;
    while let Some((at, mut state)) = paths.pop_front() {
        if at == address & !3 {
            return state.row(function);
        }
        let word = instruction(elf, at).filter(|_| function.contains(&at) && seen.insert(at));
        let Some(word) = word else { continue };
        let effect = Effect::of(word);
        state.apply(word, effect);
        if let Some(distance) = branch_distance(word) {
            paths.push_front((at.wrapping_add_signed(distance), state));
        }
        let next = at.wrapping_add(4);
        match effect {
            // A tail call has given up its frame, and a jump through a table has not.
            Effect::Jump if word >> 26 != 5 && at_table.is_none_or(|known| known.is_bare()) => {
                at_table = Some(state);
            }
            Effect::Jump | Effect::Return => {}
            // It may never return, so any other way to the next instruction counts first.
            _ if is_call(word) => paths.push_back((next, state)),
            _ => paths.push_front((next, state)),
        }
    }
    // The cases of a table may push frames of their own, unless the function has its frame by then.
    let state = at_table.filter(|state| state.fp.is_some() || !has_stack(elf, &function))?;
    state.row(function)
}

fn has_stack(elf: &Elf<'_>, function: &Range<u64>) -> bool {
    let words = (function.clone().step_by(4)).map_while(|address| instruction(elf, address));
    (words.map(Effect::of)).any(|effect| matches!(effect, Effect::Stack { by: ..0, .. }))
}

/// How far `b`, `b.cond`, `cbz`, `tbz` or one of their opposites goes.
fn branch_distance(word: u32) -> Option<i64> {
    let (low, bits) = match word >> 24 {
        0x14..=0x17 => (0, 26),
        0x54 | 0x34 | 0x35 | 0xB4 | 0xB5 => (5, 19),
        0x36 | 0x37 | 0xB6 | 0xB7 => (5, 14),
        _ => return None,
    };
    Some(4 * i64::from((word << (32 - low - bits)) as i32 >> (32 - bits)))
}

impl State {
    fn is_bare(self) -> bool {
        self.sp == Some(0)
    }

    fn apply(&mut self, word: u32, effect: Effect) {
        match effect {
            Effect::Stack {
                by,
                at,
                is_load,
                registers,
            } => {
                let Some(sp) = self.sp else { return };
                for (register, place) in registers.into_iter().zip([sp + at, sp + at + 8]) {
                    let saved = match register {
                        Some(FP) => &mut self.saved_fp,
                        Some(LINK) => &mut self.saved_link,
                        _ => continue,
                    };
                    if !is_load {
                        saved.get_or_insert(place);
                    } else if saved.take_if(|own| *own == place).is_some() && register == Some(FP) {
                        self.fp = None;
                    }
                }
                self.sp = Some(sp + by);
            }
            Effect::Link(height) => self.fp = self.sp.map(|sp| sp + height),
            Effect::Opaque if is_call(word) => self.has_lost_link |= self.saved_link.is_none(),
            Effect::Opaque if branch_distance(word).is_none() && word >> 24 != 0xD4 => {
                // `mov sp, x29` and `sub sp, x29, #n` undo a frame of any size.
                let below = match word & 0xFFC0_03FF {
                    0x9100_03BF => Some(-i64::from(word >> 10 & 0xFFF)),
                    0xD100_03BF => Some(i64::from(word >> 10 & 0xFFF)),
                    _ => None,
                };
                self.sp = self.fp.zip(below).map(|(fp, below)| fp - below);
            }
            _ => {}
        }
    }

    fn row(self, function: Range<u64>) -> Option<Row> {
        let by_fp = self.fp.map(|fp| (FP, -fp));
        let (base, offset) = by_fp.or(self.sp.map(|sp| (SP, -sp)))?;
        (!self.has_lost_link).then(|| Row {
            base,
            offset,
            link: self.saved_link,
            saved: Vec::from_iter(self.saved_fp.map(|place| (FP, place))),
            is_prologue: false,
            function,
            links_record: false,
        })
    }
}

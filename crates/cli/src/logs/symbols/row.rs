//! Where a function keeps its return address and saved registers, at one instruction.

use std::ops::Range;

use addr2line::gimli::Register;

/// The state of a frame at one instruction. Its offsets are from the canonical frame address, which
/// is what the stack pointer was at the call.
#[derive(Clone, Debug)]
pub struct Row {
    /// The canonical frame address is this register plus `offset`.
    pub base: Register,
    pub offset: i64,
    /// Where the return address is saved, unless it is still in the link register.
    pub link: Option<i64>,
    pub saved: Vec<(Register, i64)>,
    /// Whether the function has yet to set up the frame pointer that it will use.
    pub is_prologue: bool,
    /// The addresses of the function.
    pub function: Range<u64>,
    /// AArch64: whether the function points the frame pointer at its record. gcc's rows do not say.
    pub links_record: bool,
}

impl Row {
    pub fn place_of(&self, register: Register) -> Option<i64> {
        Some(self.saved.iter().find(|(saved, _)| *saved == register)?.1)
    }

    /// Whether a frame pointer to this place is at the function's own record, as LLVM or gcc has it.
    pub fn is_record(&self, fp: Register, place: i64, word: i64) -> bool {
        let record = self.place_of(fp).zip(self.link);
        record.is_some_and(|(pointer, link)| {
            link.wrapping_sub(pointer) == word && (place == pointer || place == link)
        })
    }
}

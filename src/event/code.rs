//! How much room an event's code takes.
//!
//! RISC-V's selectors are as wide as its registers. Only RISC-V, and the PCs that test and decode it,
//! keep that much, so that other firmware pays for 16 bits.

cfg_if::cfg_if! {
    if #[cfg(any(
        target_arch = "riscv32",
        target_arch = "riscv64",
        target_arch = "x86",
        target_arch = "x86_64",
        target_os = "linux",
        target_os = "macos",
        windows,
    ))] {
        /// A code as it is stored.
        pub(crate) type Code = usize;
        /// A code as it is typed. Its highest value fits no field, so it can stand for any beyond.
        pub(crate) type TypedCode = u64;
    } else {
        pub(crate) type Code = u16;
        pub(crate) type TypedCode = u32;
    }
}

/// A typed code as the API gives it.
#[allow(clippy::unnecessary_cast, reason = "the type varies by target")]
#[inline(always)]
pub(crate) const fn full_code(code: TypedCode) -> u64 {
    code as u64
}

/// A code as [`Error::CodeTooWide`](crate::Error::CodeTooWide) shows it.
#[allow(clippy::unnecessary_cast, reason = "the type varies by target")]
#[inline(always)]
pub(crate) const fn shown_code(code: TypedCode) -> u32 {
    match code as u32 as TypedCode == code {
        true => code as u32,
        false => u32::MAX,
    }
}

/// Whether this target can have a RISC-V core or its model.
pub(crate) const HOLDS_SELECTORS: bool = Code::BITS > u16::BITS;

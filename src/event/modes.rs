//! The privilege modes in which an event counts.

use core::fmt;

bitflags::bitflags! {
    /// The privilege modes in which an event counts.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Modes: u8 {
        /// Kernel mode. On ARMv7 that is PL1 and Hyp, since a Pi may start firmware in either; on
        /// PowerPC it is supervisor mode.
        const KERNEL = 1 << 0;
        /// User mode.
        const USER = 1 << 1;
        /// MIPS: supervisor mode.
        const SUPERVISOR = 1 << 2;
        /// MIPS: exception level, which kernel mode does not include.
        const EXCEPTION = 1 << 3;
    }
}

impl Modes {
    /// Kernel and user. A core without a filter takes only this, and counts everywhere.
    pub const DEFAULT: Self = Self::KERNEL.union(Self::USER);

    /// Each mode with its letter in event strings.
    pub(crate) const LETTERS: [(Self, char); 4] = [
        (Self::KERNEL, 'k'),
        (Self::USER, 'u'),
        (Self::SUPERVISOR, 's'),
        (Self::EXCEPTION, 'e'),
    ];
}

impl Default for Modes {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// As an event string's modifiers: `:k:u`, or `:u=0` for no mode at all.
impl fmt::Display for Modes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return f.write_str(":u=0");
        }
        Self::LETTERS
            .iter()
            .filter(|(mode, _)| self.contains(*mode))
            .try_for_each(|(_, letter)| write!(f, ":{letter}"))
    }
}

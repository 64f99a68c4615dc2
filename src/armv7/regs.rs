//! The ARMv7 monitor's registers, typed with `tock-registers`.
//!
//! A write to PMSELR takes effect only after [`Coprocessor::barrier`].
//!
//! ```
//! use tickmark::armv7::{CortexA9, regs::{PMCR, Pmcr}};
//! use tickmark::tock_registers::interfaces::Readable;
//!
//! let cpu = tickmark::mock::Cpu::<CortexA9>::new();
//! assert_eq!(Pmcr(&cpu).read(PMCR::N), 6);
//! ```

use super::{Coprocessor, Register};
pub use crate::arm::regs::MIDR;
pub use crate::cortex::regs::{PER_COUNTER, PMCR, PMEVTYPER as PMXEVTYPER, PMSELR, PMUSERENR};
use crate::driver::regs::typed_registers;

typed_registers! {
    /// The control register.
    Pmcr: read_write PMCR::Register;
    /// Writing 1 enables a counter.
    Pmcntenset: write_one PER_COUNTER::Register;
    /// Writing 1 disables a counter.
    Pmcntenclr: write_one PER_COUNTER::Register;
    /// The overflow flags. Writing 1 clears one.
    Pmovsr: write_one PER_COUNTER::Register;
    /// Writing 1 increments an enabled counter that is set to event 0.
    Pmswinc: write_only PER_COUNTER::Register;
    /// Selects the counter behind PMXEVTYPER and PMXEVCNTR.
    Pmselr: read_write PMSELR::Register;
    /// The selected counter's event and filter.
    Pmxevtyper: read_write PMXEVTYPER::Register;
    /// The selected counter.
    Pmxevcntr: read_write ();
    /// The cycle counter.
    Pmccntr: read_write ();
    /// User access.
    Pmuserenr: read_write PMUSERENR::Register;
    /// Writing 1 enables a counter's interrupt.
    Pmintenset: write_one PER_COUNTER::Register;
    /// Writing 1 disables a counter's interrupt.
    Pmintenclr: write_one PER_COUNTER::Register;
    /// The main ID register.
    Midr: read_only MIDR::Register;
}

const ARM: u32 = 0x41;

/// Whether a MIDR belongs to a core with the c9 monitor. The architecture field alone would let
/// an ARM11 through, where even a read of c9 is undefined.
pub(super) fn has_monitor(midr: u32) -> bool {
    MIDR::Architecture.read(midr) == 0xF
        && (MIDR::Implementer.read(midr) != ARM || MIDR::PartNum.read(midr) >= 0xC00)
}

/// Whether a MIDR belongs to a core known to have PMUv2 or later: A7, A12, A15, A17, or ARMv8.
pub(super) fn has_filters(midr: u32) -> bool {
    MIDR::Implementer.read(midr) == ARM
        && matches!(MIDR::PartNum.read(midr), 0xC07 | 0xC0D..=0xC0F | 0xD00..=0xDFF)
}

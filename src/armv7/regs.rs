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

#![allow(missing_docs, reason = "`register_bitfields!` adds items without docs")]

use tock_registers::register_bitfields;

use super::{Coprocessor, Register};
use crate::Modes;
pub use crate::arm::regs::MIDR;
use crate::driver::regs::{mask, typed_registers, with_bits};

register_bitfields![u32,
    /// The fields of the control register.
    pub PMCR [
        /// Lets the enabled counters run.
        E OFFSET(0) NUMBITS(1) [],
        /// Writing 1 zeroes the event counters, but not their flags.
        P OFFSET(1) NUMBITS(1) [],
        /// Writing 1 zeroes the cycle counter, but not its flag.
        C OFFSET(2) NUMBITS(1) [],
        /// The cycle counter ticks once in 64 cycles.
        D OFFSET(3) NUMBITS(1) [],
        /// Exports events to the trace unit.
        X OFFSET(4) NUMBITS(1) [],
        /// The cycle counter stops wherever event counting is prohibited.
        DP OFFSET(5) NUMBITS(1) [],
        /// ARMv8: the cycle counter overflows at 64 bits. The driver keeps it 0.
        LC OFFSET(6) NUMBITS(1) [],
        /// The number of event counters. Read-only.
        N OFFSET(11) NUMBITS(5) [],
        /// The implementer's code for this monitor. Read-only.
        IDCODE OFFSET(16) NUMBITS(8) [],
        /// The implementer. Read-only.
        IMP OFFSET(24) NUMBITS(8) []
    ],
    /// One bit for each counter: the layout of the enable, flag and increment registers.
    pub PER_COUNTER [
        /// Bit n is event counter n.
        P OFFSET(0) NUMBITS(31) [],
        /// The cycle counter. PMSWINC does not have it.
        C OFFSET(31) NUMBITS(1) []
    ],
    /// The fields of the counter selection register.
    pub PMSELR [
        /// The counter. From PMUv2, 31 selects the cycle counter's filter.
        SEL OFFSET(0) NUMBITS(5) []
    ],
    /// The fields of the event type register. The filters exist from PMUv2.
    pub PMXEVTYPER [
        /// The event.
        EvtCount OFFSET(0) NUMBITS(8) [],
        /// Counts in Hyp mode.
        NSH OFFSET(27) NUMBITS(1) [],
        /// Does not count in user mode.
        U OFFSET(30) NUMBITS(1) [],
        /// Does not count at PL1.
        P OFFSET(31) NUMBITS(1) []
    ],
    /// The fields of the user enable register.
    pub PMUSERENR [
        /// User mode may reach the monitor, its interrupt enables aside.
        EN OFFSET(0) NUMBITS(1) []
    ]
];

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

pub(super) const ENABLE: u32 = mask!(PMCR::E);
pub(super) const ZERO_COUNTERS: u32 = mask!(PMCR::P, PMCR::C);
pub(super) const DIVIDER: u32 = mask!(PMCR::D);
pub(super) const EXPORT: u32 = mask!(PMCR::X);
pub(super) const STOP_WHERE_PROHIBITED: u32 = mask!(PMCR::DP);
pub(crate) const USER_ACCESS: u32 = mask!(PMUSERENR::EN);

pub(super) const ZERO_EVENT_COUNTERS: u32 = mask!(PMCR::P);
/// The bits of PMCR that bear on what is counted.
pub(crate) const COUNTING: u32 = mask!(PMCR::E, PMCR::D, PMCR::DP, PMCR::LC);
/// The event field of PMXEVTYPER, as wide as it is from PMUv3.1 on.
pub(super) const LONG_EVENT: u32 = 0xFFFF;
/// The bits of PMXEVTYPER that read as they were written. NSH does not, where there is no Hyp mode.
pub(crate) const TYPE: u32 = LONG_EVENT | mask!(PMXEVTYPER::P, PMXEVTYPER::U);

/// The write that zeroes the counters and starts them.
pub(crate) const START_WORD: u32 = ZERO_COUNTERS | ENABLE;

pub(super) fn event_counters(pmcr: u32) -> u8 {
    PMCR::N.read(pmcr) as u8
}

/// PMXEVTYPER for an event, on a monitor that has the mode filters or not.
#[inline(always)]
pub(crate) const fn event_type(code: u16, modes: Modes, has_filters: bool) -> u32 {
    let event = code as u32;
    if !has_filters {
        return event;
    }
    let privileged = if modes.contains(Modes::KERNEL) {
        mask!(PMXEVTYPER::NSH)
    } else {
        mask!(PMXEVTYPER::P)
    };
    with_bits(
        event | privileged,
        mask!(PMXEVTYPER::U),
        !modes.contains(Modes::USER),
    )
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

//! The registers of PMUv3, typed with `tock-registers`.
//!
//! ```
//! use tickmark::aarch64::{CortexA72, EventCounter, regs::*};
//! use tickmark::tock_registers::interfaces::{Readable, Writeable};
//!
//! let cpu = tickmark::mock::Cpu::<CortexA72>::new();
//! assert_eq!(Pmcr(&cpu).read(PMCR::N), 6);
//! Pmevtyper(&cpu, EventCounter::C2).write(PMEVTYPER::EvtCount.val(0x11) + PMEVTYPER::NSH::SET);
//! ```

#![allow(missing_docs, reason = "`register_bitfields!` adds items without docs")]

use tock_registers::register_bitfields;

use super::{Coprocessor, EventCounter, Register};
use crate::Modes;
use crate::driver::regs::{mask, typed_registers};

register_bitfields![u64,
    /// The fields of the control register.
    pub PMCR [
        /// Lets the enabled counters run.
        E OFFSET(0) NUMBITS(1) [],
        /// Writing 1 zeroes the event counters, but not their flags.
        P OFFSET(1) NUMBITS(1) [],
        /// Writing 1 zeroes the cycle counter, but not its flag.
        C OFFSET(2) NUMBITS(1) [],
        /// Without LC, the cycle counter ticks once in 64 cycles.
        D OFFSET(3) NUMBITS(1) [],
        /// Exports events to the trace unit.
        X OFFSET(4) NUMBITS(1) [],
        /// The cycle counter stops wherever event counting is prohibited.
        DP OFFSET(5) NUMBITS(1) [],
        /// The cycle counter's flag rises at 64 bits, and not at 32. The driver keeps it 1.
        LC OFFSET(6) NUMBITS(1) [],
        /// From PMUv3p5, the same for the event counters. The driver keeps it 1 there.
        LP OFFSET(7) NUMBITS(1) [],
        /// The number of event counters that this level has. Read-only.
        N OFFSET(11) NUMBITS(5) []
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
        /// The counter, or 31 for the cycle counter's filter.
        SEL OFFSET(0) NUMBITS(5) []
    ],
    /// The fields of an event type register, and but for the event, of the cycle counter's filter.
    pub PMEVTYPER [
        /// The event. Before PMUv3p1 it has 10 bits.
        EvtCount OFFSET(0) NUMBITS(16) [],
        /// Counts at EL3 if equal to P.
        M OFFSET(26) NUMBITS(1) [],
        /// Counts at EL2.
        NSH OFFSET(27) NUMBITS(1) [],
        /// Inverts U when Non-secure.
        NSU OFFSET(28) NUMBITS(1) [],
        /// Inverts P when Non-secure.
        NSK OFFSET(29) NUMBITS(1) [],
        /// Does not count at EL0.
        U OFFSET(30) NUMBITS(1) [],
        /// Does not count at EL1.
        P OFFSET(31) NUMBITS(1) []
    ],
    /// The fields of the registers that list the common events.
    pub PMCEID [
        /// A bit for each event from 0x00, or in PMCEID1 from 0x20.
        ID OFFSET(0) NUMBITS(32) [],
        /// The same from 0x4000 or 0x4020.
        IDhi OFFSET(32) NUMBITS(32) []
    ],
    /// The fields of the user enable register.
    pub PMUSERENR [
        /// EL0 may reach the monitor, its interrupt enables aside.
        EN OFFSET(0) NUMBITS(1) [],
        /// EL0 may write PMSWINC.
        SW OFFSET(1) NUMBITS(1) [],
        /// EL0 may read the cycle counter.
        CR OFFSET(2) NUMBITS(1) [],
        /// EL0 may read the event counters.
        ER OFFSET(3) NUMBITS(1) []
    ],
    /// The fields of the main ID register.
    pub MIDR [
        /// The minor revision.
        Revision OFFSET(0) NUMBITS(4) [],
        /// The part number.
        PartNum OFFSET(4) NUMBITS(12) [],
        /// The major revision.
        Variant OFFSET(20) NUMBITS(4) [],
        /// 0x41 for Arm.
        Implementer OFFSET(24) NUMBITS(8) []
    ],
    /// The monitor's field of the debug feature register.
    pub ID_AA64DFR0 [
        /// The monitor's version.
        PMUVer OFFSET(8) NUMBITS(4) [
            /// There is no monitor.
            None = 0,
            /// PMUv3.
            V3 = 1,
            /// Event codes have 16 bits.
            V3p1 = 4,
            /// PMUv3p4.
            V3p4 = 5,
            /// Event counters have 64 bits.
            V3p5 = 6,
            /// The monitor is of the implementer's own design.
            Other = 15
        ]
    ],
    /// The field of the current exception level.
    pub CURRENT_EL [
        /// The level.
        EL OFFSET(2) NUMBITS(2) []
    ],
    /// The monitor's fields of the hypervisor's debug register.
    pub MDCR_EL2 [
        /// How many event counters EL1 and EL0 have. PMCR.E starts only those.
        HPMN OFFSET(0) NUMBITS(5) [],
        /// Traps their accesses to PMCR.
        TPMCR OFFSET(5) NUMBITS(1) [],
        /// Traps their accesses to the whole monitor.
        TPM OFFSET(6) NUMBITS(1) [],
        /// From PMUv3p1, prohibits event counting at EL2.
        HPMD OFFSET(17) NUMBITS(1) []
    ]
];

typed_registers! {
    u64;
    /// The control register.
    Pmcr: read_write PMCR::Register;
    /// Writing 1 enables a counter.
    Pmcntenset: write_one PER_COUNTER::Register;
    /// Writing 1 disables a counter.
    Pmcntenclr: write_one PER_COUNTER::Register;
    /// The overflow flags. Writing 1 clears one.
    Pmovsclr: write_one PER_COUNTER::Register;
    /// The overflow flags. Writing 1 sets one.
    Pmovsset: write_one PER_COUNTER::Register;
    /// Writing 1 increments an enabled counter that is set to event 0.
    Pmswinc: write_only PER_COUNTER::Register;
    /// Selects the counter behind PMXEVTYPER and PMXEVCNTR, from the next barrier on.
    Pmselr: read_write PMSELR::Register;
    /// The selected counter's event and filter.
    Pmxevtyper: read_write PMEVTYPER::Register;
    /// The selected counter.
    Pmxevcntr: read_write ();
    /// The cycle counter.
    Pmccntr: read_write ();
    /// The cycle counter's filter.
    Pmccfiltr: read_write PMEVTYPER::Register;
    /// An event counter.
    Pmevcntr(EventCounter): read_write ();
    /// An event counter's event and filter.
    Pmevtyper(EventCounter): read_write PMEVTYPER::Register;
    /// The first list of common events.
    Pmceid0: read_only PMCEID::Register;
    /// The second.
    Pmceid1: read_only PMCEID::Register;
    /// Access from EL0.
    Pmuserenr: read_write PMUSERENR::Register;
    /// Writing 1 enables a counter's interrupt.
    Pmintenset: write_one PER_COUNTER::Register;
    /// Writing 1 disables a counter's interrupt.
    Pmintenclr: write_one PER_COUNTER::Register;
    /// The main ID register.
    Midr: read_only MIDR::Register;
    /// The debug feature register.
    IdAa64dfr0: read_only ID_AA64DFR0::Register;
    /// The current exception level.
    CurrentEl: read_only CURRENT_EL::Register;
    /// The hypervisor's debug register.
    MdcrEl2: read_write MDCR_EL2::Register;
}

pub(super) const ENABLE: u64 = mask!(PMCR::E);
pub(super) const ZERO_COUNTERS: u64 = mask!(PMCR::P, PMCR::C);
pub(super) const ZERO_EVENT_COUNTERS: u64 = mask!(PMCR::P);
pub(super) const LONG_CYCLES: u64 = mask!(PMCR::LC);
pub(super) const LONG_EVENTS: u64 = mask!(PMCR::LP);
/// The bits of PMCR that bear on what is counted. D does nothing beside LC.
pub(super) const COUNTING: u64 = mask!(PMCR::E, PMCR::DP, PMCR::LC, PMCR::LP);
/// The write that zeroes the counters and starts them, where the event counters are narrow.
pub(crate) const START_WORD: u64 = LONG_CYCLES | ZERO_COUNTERS | ENABLE;

pub(super) const CODE: u32 = mask!(PMEVTYPER::EvtCount) as u32;
pub(super) const AT_EL2: u32 = mask!(PMEVTYPER::NSH) as u32;
/// The bits of a type that read as they were written. NSH does not, under some hypervisors.
pub(super) const TYPE: u32 = CODE
    | mask!(
        PMEVTYPER::P,
        PMEVTYPER::U,
        PMEVTYPER::NSK,
        PMEVTYPER::NSU,
        PMEVTYPER::M
    ) as u32;

/// The type word for an event. Kernel mode is every level above EL0.
#[inline(always)]
pub(crate) const fn event_type(code: u16, modes: Modes) -> u32 {
    let above = match modes.contains(Modes::KERNEL) {
        true => mask!(PMEVTYPER::NSH),
        false => mask!(PMEVTYPER::P),
    };
    let at_el0 = match modes.contains(Modes::USER) {
        true => 0,
        false => mask!(PMEVTYPER::U),
    };
    code as u32 | (above | at_el0) as u32
}

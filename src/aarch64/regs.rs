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
use crate::cortex::regs::common_layouts;
use crate::driver::regs::typed_registers;

common_layouts!(u64);

register_bitfields![u64,
    /// The fields of the registers that list the common events.
    pub PMCEID [
        /// A bit for each event from 0x00, or in PMCEID1 from 0x20.
        ID OFFSET(0) NUMBITS(32) [],
        /// A bit for each event from 0x4000, or in PMCEID1 from 0x4020.
        IDhi OFFSET(32) NUMBITS(32) []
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
    /// The second list of common events.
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

//! The bits of the monitor's registers, and which of them a core has.

use crate::mock::chip::{CYCLE_COUNTER, Chip, Has, Mode, Quirk};

// PMCR.
pub const E: u32 = 1 << 0;
pub const P: u32 = 1 << 1;
pub const C: u32 = 1 << 2;
pub const D: u32 = 1 << 3;
pub const X: u32 = 1 << 4;
pub const DP: u32 = 1 << 5;
pub const LC: u32 = 1 << 6;
pub const LP: u32 = 1 << 7;
/// N, IDCODE and IMP.
pub const READ_ONLY: u32 = 0xFFFF_F800;

// An event counter's type, and the cycle counter's filter.
pub const AT_EL2: u32 = 1 << 27;
pub const NOT_AT_EL0: u32 = 1 << 30;
pub const NOT_AT_EL1: u32 = 1 << 31;

// MDCR_EL2.
pub const HPMN: u32 = 0x1F;
pub const TPMCR: u32 = 1 << 5;
pub const TPM: u32 = 1 << 6;

/// The cycle counter's bit in the enable and flag registers.
pub const CYCLE_BIT: u32 = 1 << 31;

/// The version of PMUv3 that first has 16-bit event codes.
pub const PMUV3P1: u64 = 4;

pub fn is_aarch64(chip: &Chip) -> bool {
    chip.has(Has::AARCH64)
}

/// AArch64: the PMUVer field of ID_AA64DFR0_EL1.
pub fn version(chip: &Chip) -> u64 {
    match () {
        () if chip.is(Quirk::NoMonitor) => 15,
        () if chip.is(Quirk::WideCounters) => 6,
        () if chip.is(Quirk::WideEventField) => PMUV3P1,
        () => 1,
    }
}

/// Whether a counter has 64 bits that a program can see.
pub fn is_wide(chip: &Chip, counter: usize) -> bool {
    is_aarch64(chip) && (counter == CYCLE_COUNTER || chip.is(Quirk::WideCounters))
}

/// The PMCR bits that keep what is written.
pub fn settings(chip: &Chip) -> u32 {
    let long_cycles = if chip.has(Has::LONG_CYCLES) { LC } else { 0 };
    let long_events = if is_wide(chip, 0) { LP } else { 0 };
    E | D | X | DP | long_cycles | long_events
}

/// The bits of a type register that hold the event.
pub fn event_field(chip: &Chip) -> u32 {
    match is_aarch64(chip) {
        true if version(chip) >= PMUV3P1 => 0xFFFF,
        true => 0x3FF,
        false if chip.is(Quirk::WideEventField) => 0xFFFF,
        false => 0xFF,
    }
}

/// The bits of a type register that choose the modes to count in.
pub fn filters(chip: &Chip) -> u32 {
    match () {
        () if is_aarch64(chip) => 0x3F << 26,
        () if chip.has(Has::MODE_FILTERS) => NOT_AT_EL1 | NOT_AT_EL0 | AT_EL2,
        () => 0,
    }
}

/// How many event counters follow PMCR.E. EL1 and EL0 can see only those.
pub fn shared_counters(chip: &Chip) -> u8 {
    (chip.event_counters).min((chip.regs.hypervisor & HPMN) as u8)
}

/// How many event counters the current mode can see.
pub fn visible_counters(chip: &Chip) -> u8 {
    match chip.mode {
        Mode::Hyp => chip.event_counters.min(31),
        _ => shared_counters(chip),
    }
}

/// The enable or flag bits of the cycle counter and of so many event counters.
pub fn counter_bits(event_counters: u8) -> u32 {
    CYCLE_BIT | ((1 << usize::from(event_counters).min(CYCLE_COUNTER)) - 1)
}

/// The enable or flag bits that the current mode can see.
pub fn visible_bits(chip: &Chip) -> u32 {
    counter_bits(visible_counters(chip))
}

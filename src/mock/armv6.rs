//! The ARM11's CP15 c15 monitor.

use super::Trap;
use super::chip::{CYCLE_LANE, Chip};
use super::model::{Has, Signal, holds};
use crate::armv6::Register;

const E: u32 = 1 << 0;
const P: u32 = 1 << 1;
const C: u32 = 1 << 2;
const D: u32 = 1 << 3;
const INTERRUPT_ENABLES: u32 = 0x070;
const FLAGS: u32 = 0x700;
const CYCLE_FLAG: u32 = 1 << 10;
const X: u32 = 1 << 11;
const EVENTS: u32 = 0x0FFF_F000;

/// For each event counter: its lane, the lowest bit of its event, and its overflow flag.
const EVENT_COUNTERS: [(usize, u32, u32); 2] = [(0, 20, 1 << 8), (1, 12, 1 << 9)];

const CYCLES: u32 = 0xFF;
/// An output of the trace unit, which sees nothing while export is off.
const TRACE_OUTPUT: u16 = 0x20;

/// The PMCR bits that keep what is written.
fn settings(chip: &Chip) -> u32 {
    let export: u32 = if chip.has(Has::EXPORT) { X } else { 0 };
    E | D | INTERRUPT_ENABLES | EVENTS | export
}

pub(super) fn scramble(chip: &mut Chip) {
    // Codes 0 to 7 exist on every core, so that putting the junk back is no offence.
    chip.bank.control = chip.junk.word() & settings(chip) & (!EVENTS | 0x0070_7000);
    chip.bank.flags = chip.junk.word() & FLAGS;
    if chip.bank.control & E != 0 {
        drive_interrupt(chip);
    }
}

fn drive_interrupt(chip: &mut Chip) {
    chip.bank.asserted = chip.bank.flags >> 4 & chip.bank.control & INTERRUPT_ENABLES != 0;
}

pub(super) fn count(chip: &mut Chip, signal: Signal, n: u64) {
    let pmcr: u32 = chip.bank.control;
    if pmcr & E == 0 || (signal.code == TRACE_OUTPUT && pmcr & X == 0) {
        return;
    }
    for (lane, shift, flag) in EVENT_COUNTERS {
        if signal.reaches(lane, pmcr >> shift & 0xFF) && chip.advance(lane, n) {
            chip.bank.flags |= flag;
        }
    }
    if signal.reaches(CYCLE_LANE, CYCLES) && chip.advance_cycle_counter(n, pmcr & D != 0) {
        chip.bank.flags |= CYCLE_FLAG;
    }
    drive_interrupt(chip);
}

fn check_access(chip: &Chip, register: Register) -> Result<(), Trap> {
    match register {
        Register::AccessControl if !chip.has(Has::USER_ACCESS) => {
            Err(Trap::Undefined(register.into()))
        }
        Register::AccessControl | Register::Midr => chip.require_privilege(register),
        _ if chip.has(Has::USER_ACCESS) && chip.bank.user_access => Ok(()),
        _ => chip.require_privilege(register),
    }
}

pub(super) fn read(chip: &mut Chip, register: Register) -> Result<u32, Trap> {
    check_access(chip, register)?;
    let value: u32 = match register {
        Register::Midr => return Ok(chip.id),
        Register::Pmcr => {
            let unpredictable: u32 = chip.junk.word() & !(settings(chip) | FLAGS);
            chip.bank.control | chip.bank.flags | unpredictable
        }
        Register::Ccnt => chip.read_lane(CYCLE_LANE),
        Register::Pmn0 => chip.read_lane(0),
        Register::Pmn1 => chip.read_lane(1),
        Register::AccessControl => chip.bank.user_access.into(),
    };
    Ok(chip.shown(value))
}

pub(super) fn write(chip: &mut Chip, register: Register, value: u32) -> Result<(), Trap> {
    check_access(chip, register)?;
    match register {
        Register::Midr => return Err(Trap::Undefined(register.into())),
        Register::Pmcr => write_pmcr(chip, value),
        Register::Ccnt => chip.write_lane(CYCLE_LANE, value),
        Register::Pmn0 => chip.write_lane(0, value),
        Register::Pmn1 => chip.write_lane(1, value),
        Register::AccessControl => {
            chip.check_reserved(register, value, 1);
            chip.bank.user_access = value & 1 == 1;
        }
    }
    Ok(())
}

fn write_pmcr(chip: &mut Chip, value: u32) {
    chip.check_reserved(Register::Pmcr, value, settings(chip) | P | C | FLAGS);
    let is_unlisted = |(_, shift, _): &(usize, u32, u32)| -> bool {
        let code: u32 = value >> shift & 0xFF;
        code != CYCLES && !holds(chip.spec.listed, code)
    };
    if value & E != 0 && EVENT_COUNTERS.iter().any(is_unlisted) {
        chip.complain(Trap::Unpredictable(Register::Pmcr.into(), value));
    }
    // The interrupt line follows the flags only while the monitor is clocked.
    let clocked: bool = (chip.bank.control | value) & E != 0;
    chip.bank.control = value & settings(chip);
    chip.bank.flags &= !value;
    chip.reset_arm_counters(value & P != 0, value & C != 0);
    if clocked {
        drive_interrupt(chip);
    }
}

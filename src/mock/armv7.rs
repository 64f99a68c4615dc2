//! The ARMv7 CP15 c9 monitor.

use super::chip::{CYCLE_LANE, Chip, Fence, LANES};
use super::model::{Has, Signal};
use super::{Mode, Quirk, Trap};
use crate::armv7::Register;

const E: u32 = 1 << 0;
const P: u32 = 1 << 1;
const C: u32 = 1 << 2;
const D: u32 = 1 << 3;
const X: u32 = 1 << 4;
const DP: u32 = 1 << 5;
const LC: u32 = 1 << 6;
/// N, IDCODE and IMP.
const READ_ONLY: u32 = 0xFFFF_F800;

const CODE: u32 = 0xFF;
const WIDE_CODE: u32 = 0xFFFF;
const INCLUDE_HYP: u32 = 1 << 27;
const EXCLUDE_USER: u32 = 1 << 30;
const EXCLUDE_PL1: u32 = 1 << 31;

const CYCLE_BIT: u32 = 1 << 31;
const SELECT_CYCLES: u32 = 31;
const SOFTWARE_INCREMENT: u16 = 0x00;
const CYCLES: u32 = 0x11;

fn event_lanes(chip: &Chip) -> usize {
    usize::from(chip.counters).min(CYCLE_LANE)
}

/// The bits that exist in the enable and flag registers.
fn implemented(chip: &Chip) -> u32 {
    CYCLE_BIT | ((1 << event_lanes(chip)) - 1)
}

fn event_field(chip: &Chip) -> u32 {
    if chip.is(Quirk::WideEventField) {
        WIDE_CODE
    } else {
        CODE
    }
}

fn filters(chip: &Chip) -> u32 {
    if chip.has(Has::MODE_FILTERS) {
        EXCLUDE_PL1 | EXCLUDE_USER | INCLUDE_HYP
    } else {
        0
    }
}

pub(super) fn scramble(chip: &mut Chip) {
    chip.bank.control = chip.junk.word() & (E | D | X | DP);
    chip.bank.enables = chip.junk.word() & implemented(chip);
    chip.bank.flags = chip.junk.word() & implemented(chip);
    chip.bank.interrupt_enables = chip.junk.word() & implemented(chip);
    chip.bank.selected = chip.junk.word() % 4;
    chip.in_effect = chip.bank.selected;
    for lane in 0..LANES {
        let kept: u32 = match lane {
            CYCLE_LANE if chip.has(Has::JUNK_CYCLE_FILTER) => filters(chip),
            CYCLE_LANE => 0,
            _ => filters(chip) | CODE,
        };
        let control: u32 = chip.junk.word() & kept;
        chip.write_control(lane, control);
    }
}

pub(super) fn interrupt_pending(chip: &Chip) -> bool {
    let raised: u32 = chip.bank.flags & chip.bank.interrupt_enables & implemented(chip);
    chip.bank.control & E != 0 && raised != 0
}

fn passes_filter(chip: &Chip, lane: usize) -> bool {
    let filter: u32 = chip.lane(lane).control;
    match chip.mode {
        Mode::User => filter & EXCLUDE_USER == 0,
        Mode::Hyp if chip.has(Has::MODE_FILTERS) => filter & INCLUDE_HYP != 0,
        _ => filter & EXCLUDE_PL1 == 0,
    }
}

pub(super) fn count(chip: &mut Chip, signal: Signal, n: u64) {
    let pmcr: u32 = chip.bank.control;
    if pmcr & E == 0 {
        return;
    }
    for lane in 0..event_lanes(chip) {
        let counts: bool = chip.bank.enables >> lane & 1 == 1
            && signal.reaches(lane, chip.lane(lane).control & event_field(chip))
            && passes_filter(chip, lane);
        if counts && chip.advance(lane, n) && !chip.is(Quirk::LosesFlags) {
            chip.bank.flags |= 1 << lane;
        }
    }
    let counts: bool = chip.bank.enables & CYCLE_BIT != 0
        && signal.reaches(CYCLE_LANE, CYCLES)
        && passes_filter(chip, CYCLE_LANE)
        && !(pmcr & DP != 0 && chip.is(Quirk::EventsStandStill));
    // With LC the divider is off and the flag waits for bit 63.
    if counts && chip.advance_cycle_counter(n, pmcr & (D | LC) == D) && pmcr & LC == 0 {
        chip.bank.flags |= CYCLE_BIT;
    }
}

/// Checks the mode, and that a start or stop before this access got its closing barrier.
fn begin_access(chip: &mut Chip, register: Register, writing: bool) -> Result<Fence, Trap> {
    let open: bool = match register {
        Register::Pmuserenr => !writing,
        Register::Midr | Register::Pmintenset | Register::Pmintenclr => false,
        _ => chip.bank.user_access,
    };
    if !open {
        chip.require_privilege(register)?;
    }
    let fence: Fence = core::mem::replace(&mut chip.fence, Fence::Behind);
    if fence == Fence::Owed {
        chip.complain(Trap::MissingBarrier(register.into()));
    }
    Ok(fence)
}

/// The lane behind PMXEVTYPER or PMXEVCNTR: the old one until a barrier follows the select.
fn selected_lane(chip: &mut Chip, register: Register) -> Result<usize, Trap> {
    if chip.in_effect != chip.bank.selected {
        chip.complain(Trap::MissingBarrier(register.into()));
    }
    match chip.in_effect {
        SELECT_CYCLES if register == Register::Pmxevtyper && chip.has(Has::MODE_FILTERS) => {
            Ok(CYCLE_LANE)
        }
        number if (number as usize) < event_lanes(chip) => Ok(number as usize),
        number => Err(Trap::Unpredictable(Register::Pmselr.into(), number)),
    }
}

pub(super) fn read(chip: &mut Chip, register: Register) -> Result<u32, Trap> {
    begin_access(chip, register, false)?;
    let value: u32 = match register {
        Register::Midr => return Ok(chip.id),
        Register::Pmswinc => return Err(Trap::Undefined(register.into())),
        Register::Pmcr => {
            let identity: u32 = chip.id & 0xFF00_0000 | (chip.id >> 4 & 0xFF) << 16;
            identity | u32::from(chip.counters.min(31)) << 11 | chip.bank.control
        }
        Register::Pmcntenset | Register::Pmcntenclr => chip.bank.enables & implemented(chip),
        Register::Pmintenset | Register::Pmintenclr => {
            chip.bank.interrupt_enables & implemented(chip)
        }
        Register::Pmovsr => chip.bank.flags & implemented(chip),
        Register::Pmselr => chip.bank.selected,
        Register::Pmuserenr => chip.bank.user_access.into(),
        Register::Pmccntr => chip.read_lane(CYCLE_LANE),
        Register::Pmxevtyper => selected_lane(chip, register).map(|at| chip.lane(at).control)?,
        Register::Pmxevcntr => selected_lane(chip, register).map(|at| chip.read_lane(at))?,
    };
    Ok(chip.shown(value))
}

pub(super) fn write(chip: &mut Chip, register: Register, value: u32) -> Result<(), Trap> {
    let fence: Fence = begin_access(chip, register, true)?;
    let counters: u32 = value & implemented(chip);
    match register {
        Register::Midr => return Err(Trap::Undefined(register.into())),
        Register::Pmcr => write_pmcr(chip, value, fence),
        Register::Pmcntenset => chip.bank.enables |= counters,
        Register::Pmcntenclr => chip.bank.enables &= !counters,
        Register::Pmintenset => chip.bank.interrupt_enables |= counters,
        Register::Pmintenclr => chip.bank.interrupt_enables &= !counters,
        Register::Pmovsr => chip.bank.flags &= !counters,
        Register::Pmswinc => {
            chip.check_reserved(register, value, !CYCLE_BIT);
            let (code, lanes): (u16, u8) = (SOFTWARE_INCREMENT, counters as u8);
            count(chip, Signal { code, lanes }, 1);
        }
        Register::Pmselr => {
            chip.check_reserved(register, value, 0x1F);
            if value == SELECT_CYCLES && !chip.has(Has::MODE_FILTERS) {
                chip.complain(Trap::Unpredictable(register.into(), value));
            }
            chip.bank.selected = value & 0x1F;
        }
        Register::Pmuserenr => {
            chip.check_reserved(register, value, 1);
            chip.bank.user_access = value & 1 == 1;
        }
        Register::Pmccntr => chip.write_lane(CYCLE_LANE, value),
        Register::Pmxevtyper => {
            let lane: usize = selected_lane(chip, register)?;
            // The event field's spare bits may be written: that is how its width is found.
            let spare = if value == WIDE_CODE { WIDE_CODE } else { 0 };
            chip.check_reserved(register, value, filters(chip) | event_field(chip) | spare);
            let code: u32 = if lane == CYCLE_LANE {
                0
            } else {
                event_field(chip)
            };
            chip.write_control(lane, value & (filters(chip) | code));
        }
        Register::Pmxevcntr => {
            selected_lane(chip, register).map(|at| chip.write_lane(at, value))?
        }
    }
    Ok(())
}

fn write_pmcr(chip: &mut Chip, value: u32, fence: Fence) {
    let long: u32 = if chip.has(Has::LONG_CYCLES) { LC } else { 0 };
    let settings: u32 = E | D | X | DP | long;
    chip.check_reserved(Register::Pmcr, value, settings | P | C | READ_ONLY);
    if (chip.bank.control ^ value) & E != 0 {
        if fence == Fence::Behind {
            chip.complain(Trap::MissingBarrier(Register::Pmcr.into()));
        }
        chip.fence = Fence::Owed;
    }
    chip.bank.control = value & settings;
    chip.reset_arm_counters(value & P != 0, value & C != 0);
}

//! The MIPS32 counter pairs, and the CP0 registers that describe them.

use super::chip::{Chip, Fence, Thread};
use super::model::{Signal, holds};
use super::{Mode, Quirk, Trap};
use crate::mips::{Pair, Register};

const EXL: u32 = 1 << 0;
const K: u32 = 1 << 1;
const S: u32 = 1 << 2;
const U: u32 = 1 << 3;
const IE: u32 = 1 << 4;
const PCTD: u32 = 1 << 15;
/// VPEID, MT_EN and TCID.
const THREAD_FILTER: u32 = 0x3FFF_0000;
const MT_EN: u32 = 3 << 20;
const M: u32 = 1 << 31;

const STATUS_EXL: u32 = 1 << 1;
const STATUS_ERL: u32 = 1 << 2;
const CONFIG1_PC: u32 = 1 << 4;
const CONFIG3_MT: u32 = 1 << 2;
const CONFIG7_OWN_COUNTERS: u32 = 1 << 19;

const MOST_PAIRS: usize = 4;

fn is_shared(chip: &Chip) -> bool {
    chip.shares_counters && chip.is(Quirk::Multithreaded)
}

fn pairs(chip: &Chip) -> usize {
    let sharers: usize = if is_shared(chip) { 2 } else { 1 };
    (usize::from(chip.counters) * sharers).min(MOST_PAIRS)
}

/// The pair that the caller knows as counter `number`. The mapping is its own inverse.
pub(super) fn physical(chip: &Chip, number: usize) -> usize {
    if is_shared(chip) && chip.thread.vpe == 1 && number < MOST_PAIRS {
        (number + 2) & 3
    } else {
        number
    }
}

fn is_ours(chip: &Chip, lane: usize) -> bool {
    !is_shared(chip) || physical(chip, lane) < 2
}

/// The PerfCtl bits that keep what is written.
fn settings(chip: &Chip) -> u32 {
    let event: u32 = [0xFE0, 0x7E0][usize::from(chip.is(Quirk::NarrowEventField))];
    let threads: u32 = [0, THREAD_FILTER][usize::from(chip.is(Quirk::Multithreaded))];
    EXL | K | S | U | IE | PCTD | event | threads
}

pub(super) fn scramble(chip: &mut Chip) {
    for lane in 0..MOST_PAIRS {
        // MT_EN stays below 3, so that putting the junk back is no offence.
        let control: u32 = chip.junk.word() & settings(chip) & !(1 << (20 + lane % 2));
        chip.write_control(lane, control);
    }
}

pub(super) fn interrupt_pending(chip: &Chip) -> bool {
    (0..pairs(chip)).any(|at| {
        is_ours(chip, at) && chip.lane(at).control & IE != 0 && chip.lane(at).is_negative()
    })
}

pub(super) fn count(chip: &mut Chip, signal: Signal, n: u64, from: Thread) {
    if chip.error_level {
        return;
    }
    let mode: u32 = match chip.mode {
        Mode::User => U,
        Mode::Supervisor => S,
        Mode::Exception => EXL,
        Mode::Kernel | Mode::Hyp => K,
    };
    for lane in 0..pairs(chip) {
        let control: u32 = chip.lane(lane).control & settings(chip);
        if !signal.reaches(lane, control >> 5 & 0x7F) {
            continue;
        }
        let core_wide: bool = holds(chip.spec.core_wide[lane % 2], signal.code.into());
        let in_mode: bool = control & mode != 0 || (core_wide && chip.is(Quirk::IgnoresModes));
        let on_thread: bool = match (control & MT_EN) >> 20 {
            1 => control >> 16 & 0xF == u32::from(from.vpe),
            2 => control >> 22 & 0xFF == u32::from(from.tc),
            _ => true,
        };
        if in_mode && (on_thread || core_wide) {
            chip.advance(lane, n);
        }
    }
}

/// The lane of a pair that exists. Its count must not be touched in a control write's shadow.
fn lane_of(chip: &mut Chip, register: Register, pair: Pair) -> Result<usize, Trap> {
    if pair as usize >= pairs(chip) {
        return Err(Trap::Undefined(register.into()));
    }
    if chip.fence == Fence::Owed && matches!(register, Register::PerfCnt(_)) {
        chip.complain(Trap::MissingBarrier(register.into()));
    }
    Ok(pair as usize)
}

pub(super) fn read(chip: &mut Chip, register: Register) -> Result<u32, Trap> {
    chip.require_privilege(register)?;
    let bit = |mask: u32, set: bool| if set { mask } else { 0 };
    Ok(match register {
        Register::PerfCtl(pair) => {
            let lane: usize = lane_of(chip, register, pair)?;
            chip.shown(chip.lane(lane).control & settings(chip) | bit(M, lane + 1 < pairs(chip)))
        }
        Register::PerfCnt(pair) => {
            let value: u32 = lane_of(chip, register, pair).map(|lane| chip.read_lane(lane))?;
            chip.shown(value)
        }
        Register::Count => chip.ticks() as u32,
        Register::Status => {
            bit(STATUS_ERL, chip.error_level) | bit(STATUS_EXL, chip.mode == Mode::Exception)
        }
        Register::PrId => chip.id,
        // The other bits of these four describe things that are not modelled.
        Register::Config1 => !CONFIG1_PC | bit(CONFIG1_PC, pairs(chip) > 0),
        Register::Config2 => u32::MAX,
        Register::Config3 => !CONFIG3_MT | bit(CONFIG3_MT, chip.is(Quirk::Multithreaded)),
        Register::Config7 => {
            let own: bool = chip.is(Quirk::Multithreaded) && !is_shared(chip);
            !CONFIG7_OWN_COUNTERS | bit(CONFIG7_OWN_COUNTERS, own)
        }
        Register::TcBind if chip.is(Quirk::Multithreaded) => {
            u32::from(chip.thread.tc) << 21 | 1 << 17 | u32::from(chip.thread.vpe & 0xF)
        }
        Register::TcBind => return Err(Trap::Undefined(register.into())),
    })
}

pub(super) fn write(chip: &mut Chip, register: Register, value: u32) -> Result<(), Trap> {
    chip.require_privilege(register)?;
    let (Register::PerfCtl(pair) | Register::PerfCnt(pair)) = register else {
        return Err(Trap::Undefined(register.into()));
    };
    let lane: usize = lane_of(chip, register, pair)?;
    if !is_ours(chip, lane) {
        chip.complain(Trap::NotOurs(register.into()));
    }
    if let Register::PerfCnt(_) = register {
        chip.write_lane(lane, value);
        return Ok(());
    }
    // The event field's spare bits may be written: that is how its width is found.
    if value & THREAD_FILTER & !settings(chip) != 0 || value & MT_EN == MT_EN {
        chip.complain(Trap::Unpredictable(register.into(), value));
    }
    chip.write_control(lane, value & settings(chip));
    chip.fence = Fence::Owed;
    Ok(())
}

//! A model of PMUv3 in 64-bit state.

use super::chip::{
    COUNTERS, CYCLE_COUNTER, Chip, Family, Fence, Has, Signal, Spec, Thread, anywhere, on,
};
use super::model::models;
use super::{Mode, Quirk, Register as AnyRegister, Trap};
use crate::aarch64::{Aarch64, CortexA53, CortexA57, CortexA72, CortexA76, Register};

const AARCH64: Spec = Spec {
    // A Cortex-A510, which has no type of its own.
    id: 0x411F_D460,
    counters: 6,
    cycles: 0x11,
    instructions: &[anywhere(0x08), anywhere(0x1B)],
    turn: &[
        anywhere(0x04),
        anywhere(0x06),
        anywhere(0x0C),
        anywhere(0x0D),
        anywhere(0x12),
        anywhere(0x13),
        anywhere(0x21),
        anywhere(0x70),
        anywhere(0x76),
        anywhere(0x78),
    ],
    ..Spec::plain(&Aarch64Model)
};

models! {
    Aarch64 = AARCH64 { has: Has::LONG_CODES }
    CortexA53 = AARCH64 { id: 0x410F_D034, missing: &[0x21, 0x22, 0x23, 0x24] }
    CortexA57 = AARCH64 { id: 0x411F_D070, missing: &[0x06, 0x07, 0x0C, 0x21, 0x22, 0x23, 0x24] }
    CortexA72 = AARCH64 { id: 0x410F_D083, missing: &[0x06, 0x07, 0x0C, 0x21, 0x22, 0x23, 0x24] }
    CortexA76 = AARCH64 { id: 0x414F_D0B1, has: Has::LONG_CODES, missing: &[0x06, 0x07, 0x0C] }
}

const E: u32 = 1 << 0;
const P: u32 = 1 << 1;
const C: u32 = 1 << 2;
const D: u32 = 1 << 3;
const X: u32 = 1 << 4;
const DP: u32 = 1 << 5;
const LC: u32 = 1 << 6;
const LP: u32 = 1 << 7;
/// N, IDCODE and IMP.
const READ_ONLY: u32 = 0xFFFF_F800;

const AT_EL2: u32 = 1 << 27;
const NOT_AT_EL0: u32 = 1 << 30;
const NOT_AT_EL1: u32 = 1 << 31;
/// The model is Non-secure, where the bits two places below those invert them.
const FILTERS: u32 = 0x3F << 26;

const HPMN: u32 = 0x1F;
const TPMCR: u32 = 1 << 5;
const TPM: u32 = 1 << 6;

const CYCLE_BIT: u32 = 1 << 31;
const SELECT_CYCLES: u32 = 31;

/// The event counters that follow PMCR.E, which are all that EL1 and EL0 can see.
fn shared_counters(chip: &Chip) -> u8 {
    (chip.event_counters).min((chip.regs.hypervisor & HPMN) as u8)
}

fn visible_counters(chip: &Chip) -> u8 {
    match chip.mode {
        Mode::Hyp => chip.event_counters.min(31),
        _ => shared_counters(chip),
    }
}

/// The bits that exist in the enable and flag registers.
fn implemented(chip: &Chip) -> u32 {
    CYCLE_BIT | ((1 << usize::from(visible_counters(chip)).min(CYCLE_COUNTER)) - 1)
}

fn version(chip: &Chip) -> u64 {
    match () {
        () if chip.is(Quirk::NoMonitor) => 15,
        () if chip.is(Quirk::WideCounters) => 6,
        () if chip.is(Quirk::WideEventField) => 4,
        () => 1,
    }
}

fn event_field(chip: &Chip) -> u32 {
    if version(chip) >= 4 { 0xFFFF } else { 0x3FF }
}

fn is_wide(chip: &Chip, counter: usize) -> bool {
    counter == CYCLE_COUNTER || chip.is(Quirk::WideCounters)
}

fn passes_filter(chip: &Chip, counter: usize) -> bool {
    let filter = chip.counter(counter).control;
    let excluded = filter ^ filter << 2;
    match chip.mode {
        Mode::User => excluded & NOT_AT_EL0 == 0,
        Mode::Hyp => filter & AT_EL2 != 0,
        _ => excluded & NOT_AT_EL1 == 0,
    }
}

/// Checks the level, and that a start or stop before this access got its closing barrier.
fn begin_access(chip: &mut Chip, register: Register, writing: bool) -> Result<Fence, Trap> {
    let is_id = matches!(
        register,
        Register::Midr | Register::IdAa64dfr0 | Register::CurrentEl
    );
    let is_open = match register {
        Register::Pmuserenr => !writing,
        Register::Pmintenset | Register::Pmintenclr => false,
        _ => chip.regs.user_access && !is_id,
    };
    let traps = TPM | if register == Register::Pmcr { TPMCR } else { 0 };
    let is_for_el2 = register == Register::MdcrEl2 || (chip.regs.hypervisor & traps != 0 && !is_id);
    if is_for_el2 && chip.mode != Mode::Hyp {
        return Err(Trap::Privileged(register.into()));
    }
    if !is_open {
        chip.require_privilege(register)?;
    }
    if chip.is(Quirk::NoMonitor) && !is_id {
        return Err(Trap::Undefined(register.into()));
    }
    Ok(chip.pass_fence(register))
}

/// The counter whose value or type a register holds.
fn counter_behind(chip: &mut Chip, register: Register) -> Result<usize, Trap> {
    let number = match register {
        Register::Pmevcntr(counter) | Register::Pmevtyper(counter) => counter as u32,
        Register::Pmccntr | Register::Pmccfiltr => return Ok(CYCLE_COUNTER),
        _ => {
            if chip.in_effect != chip.regs.selected {
                chip.record_trap(Trap::MissingBarrier(register.into()));
            }
            chip.in_effect
        }
    };
    match number {
        SELECT_CYCLES if register == Register::Pmxevtyper => Ok(CYCLE_COUNTER),
        _ if implemented(chip) & !CYCLE_BIT & 1 << number != 0 => Ok(number as usize),
        _ => Err(Trap::Undefined(register.into())),
    }
}

fn write_pmcr(chip: &mut Chip, value: u32, fence: Fence) {
    // LP may be written where it is missing: that is how EL0 finds it.
    chip.check_reserved(Register::Pmcr, value, 0xFF | READ_ONLY);
    chip.note_switch(Register::Pmcr, (chip.regs.control ^ value) & E != 0, fence);
    let long = if chip.is(Quirk::WideCounters) { LP } else { 0 };
    chip.regs.control = value & (E | D | X | DP | LC | long);
    chip.reset_arm_counters(value & P != 0, value & C != 0);
}

/// Adds `n` to a counter, and raises its flag where PMCR says.
fn advance(chip: &mut Chip, counter: usize, n: u64) {
    let (pmcr, before) = (chip.regs.control, chip.counter(counter));
    let (carried, bit, long) = match counter {
        CYCLE_COUNTER => (
            chip.advance_cycle_counter(n, pmcr & (D | LC) == D),
            CYCLE_BIT,
            LC,
        ),
        _ => (chip.advance(counter, n), 1 << counter, LP),
    };
    let mut overflowed = carried;
    if carried && is_wide(chip, counter) {
        let steps = chip.counter(counter).counted.wrapping_sub(before.counted);
        let sum = u128::from(before.wide_value()) + steps;
        chip.write_wide_counter(counter, sum as u64);
        overflowed = pmcr & long == 0 || sum > u64::MAX.into();
    }
    if overflowed {
        chip.regs.flags |= bit;
    }
}

#[derive(Debug)]
struct Aarch64Model;

impl Family for Aarch64Model {
    fn scramble(&self, chip: &mut Chip) {
        chip.set(Quirk::WideEventField, chip.has(Has::LONG_CODES));
        chip.regs.hypervisor = HPMN;
        chip.regs.control = chip.junk.word() & (E | D | X | DP | LC);
        chip.regs.enables = chip.junk.word() & implemented(chip);
        chip.regs.flags = chip.junk.word() & implemented(chip);
        chip.regs.interrupt_enables = chip.junk.word() & implemented(chip);
        for counter in 0..COUNTERS {
            let code = if counter == CYCLE_COUNTER { 0 } else { 0x3FF };
            let control = chip.junk.word() & (FILTERS | code);
            chip.write_control(counter, control);
        }
        let junk = u64::from(chip.junk.word()) << 32 | u64::from(chip.junk.word());
        chip.write_wide_counter(CYCLE_COUNTER, junk);
    }

    fn interrupt_pending(&self, chip: &Chip) -> bool {
        chip.regs.control & E != 0 && chip.regs.flags & chip.regs.interrupt_enables != 0
    }

    fn count(&self, chip: &mut Chip, signal: Signal, n: u64, _: Thread) {
        chip.pass_time(signal, n);
        let (pmcr, enables) = (chip.regs.control, chip.regs.enables);
        if pmcr & E == 0 {
            return;
        }
        for counter in 0..usize::from(shared_counters(chip)).min(CYCLE_COUNTER) {
            let code = chip.counter(counter).control & event_field(chip);
            if enables >> counter & 1 == 1
                && signal.reaches(counter, code)
                && passes_filter(chip, counter)
            {
                advance(chip, counter, n);
            }
        }
        if enables & CYCLE_BIT != 0
            && signal.reaches(CYCLE_COUNTER, chip.spec.cycles.into())
            && passes_filter(chip, CYCLE_COUNTER)
            && !(pmcr & DP != 0 && chip.is(Quirk::EventsStandStill))
        {
            advance(chip, CYCLE_COUNTER, n);
        }
    }

    fn read(&self, chip: &mut Chip, register: AnyRegister) -> Result<u32, Trap> {
        self.read_wide(chip, register).map(|value| value as u32)
    }

    fn write(&self, chip: &mut Chip, register: AnyRegister, value: u32) -> Result<(), Trap> {
        self.write_wide(chip, register, value.into())
    }

    fn read_wide(&self, chip: &mut Chip, register: AnyRegister) -> Result<u64, Trap> {
        let register = register.aarch64()?;
        begin_access(chip, register, false)?;
        let extended = if version(chip) >= 4 {
            u64::MAX << 32
        } else {
            0
        };
        let value = match register {
            Register::Midr => return Ok(chip.id.into()),
            Register::IdAa64dfr0 => return Ok(version(chip) << 8 | 0x6),
            Register::CurrentEl => return Ok(if chip.mode == Mode::Hyp { 8 } else { 4 }),
            Register::Pmswinc => return Err(Trap::Undefined(register.into())),
            Register::Pmceid0 => u64::from(!chip.absent_events as u32) | extended,
            Register::Pmceid1 => !chip.absent_events >> 32 | extended,
            Register::Pmccntr | Register::Pmevcntr(_) | Register::Pmxevcntr => {
                let counter = counter_behind(chip, register)?;
                let high = chip.counter(counter).wide_value() & u64::MAX << 32;
                high | u64::from(chip.read_counter(counter))
            }
            Register::Pmccfiltr | Register::Pmevtyper(_) | Register::Pmxevtyper => {
                counter_behind(chip, register).map(|at| chip.counter(at).control.into())?
            }
            Register::Pmcr => (u32::from(visible_counters(chip)) << 11 | chip.regs.control).into(),
            Register::Pmcntenset | Register::Pmcntenclr => {
                (chip.regs.enables & implemented(chip)).into()
            }
            Register::Pmintenset | Register::Pmintenclr => {
                (chip.regs.interrupt_enables & implemented(chip)).into()
            }
            Register::Pmovsclr | Register::Pmovsset => (chip.regs.flags & implemented(chip)).into(),
            Register::Pmselr => chip.regs.selected.into(),
            Register::Pmuserenr => chip.regs.user_access.into(),
            Register::MdcrEl2 => {
                (chip.regs.hypervisor & !HPMN | u32::from(shared_counters(chip))).into()
            }
        };
        Ok(if chip.is(Quirk::ReadsZero) { 0 } else { value })
    }

    fn write_wide(&self, chip: &mut Chip, register: AnyRegister, whole: u64) -> Result<(), Trap> {
        let register = register.aarch64()?;
        let fence = begin_access(chip, register, true)?;
        let (value, mut is_narrow) = (whole as u32, true);
        let named = value & implemented(chip);
        match register {
            Register::Midr
            | Register::IdAa64dfr0
            | Register::CurrentEl
            | Register::Pmceid0
            | Register::Pmceid1 => return Err(Trap::Undefined(register.into())),
            Register::Pmcr => write_pmcr(chip, value, fence),
            Register::Pmcntenset => chip.regs.enables |= named,
            Register::Pmcntenclr => chip.regs.enables &= !named,
            Register::Pmintenset => chip.regs.interrupt_enables |= named,
            Register::Pmintenclr => chip.regs.interrupt_enables &= !named,
            Register::Pmovsset => chip.regs.flags |= named,
            Register::Pmovsclr => chip.regs.flags &= !named,
            Register::Pmswinc => {
                chip.check_reserved(register, value, !CYCLE_BIT);
                self.count(chip, on(named as u8, 0x00), 1, chip.thread);
            }
            Register::Pmselr => {
                chip.check_reserved(register, value, 0x1F);
                chip.regs.selected = value & 0x1F;
            }
            Register::Pmuserenr => {
                chip.check_reserved(register, value, 0xF);
                chip.regs.user_access = value & 1 == 1;
            }
            Register::MdcrEl2 => chip.regs.hypervisor = value,
            Register::Pmccntr | Register::Pmevcntr(_) | Register::Pmxevcntr => {
                let counter = counter_behind(chip, register)?;
                is_narrow = !is_wide(chip, counter);
                chip.write_wide_counter(counter, if is_narrow { value.into() } else { whole });
            }
            Register::Pmccfiltr | Register::Pmevtyper(_) | Register::Pmxevtyper => {
                let counter = counter_behind(chip, register)?;
                let code = if counter == CYCLE_COUNTER {
                    0
                } else {
                    event_field(chip)
                };
                // One spare bit may be written: that is how EL0 finds the field's width.
                let spare = if value == 0x4000 { value } else { 0 };
                chip.check_reserved(register, value, FILTERS | code | spare);
                chip.write_control(counter, chip.as_read_back(value & (FILTERS | code)));
            }
        }
        match is_narrow && whole != value.into() {
            true => Err(Trap::Unpredictable(register.into(), value)),
            false => Ok(()),
        }
    }
}

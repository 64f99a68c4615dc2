//! A model of the ARMv7 CP15 c9 monitor.

use super::chip::{
    COUNTERS, CYCLE_COUNTER, Chip, Family, Fence, Has, Signal, Spec, Thread, anywhere, on,
};
use super::model::models;
use super::{Mode, Quirk, Register as AnyRegister, Trap};
use crate::armv7::{
    Armv7, CortexA5, CortexA7, CortexA8, CortexA9, CortexA15, CortexA17, CortexA53, CortexA72,
    CortexR4, CortexR5, Register,
};

const ARMV7: Spec = Spec {
    // A Cortex-A15's ID, on a core that has every architectural event.
    id: 0x412F_C0F1,
    counters: 6,
    has: Has::MODE_FILTERS,
    cycles: 0x11,
    instructions: &[anywhere(0x08), anywhere(0x1B)],
    turn: &[
        anywhere(0x0C),
        anywhere(0x0D),
        anywhere(0x12),
        anywhere(0x04),
        anywhere(0x06),
        anywhere(0x13),
    ],
    ..Spec::plain(&Armv7Model {
        cycles_event: Some(0x11),
    })
};

/// The A15 and the cores after it, which count loads and branches only speculatively.
const OUT_OF_ORDER: Spec = Spec {
    has: Has::MODE_FILTERS.union(Has::JUNK_CYCLE_FILTER),
    turn: &[
        anywhere(0x76),
        anywhere(0x78),
        anywhere(0x12),
        anywhere(0x04),
        anywhere(0x40),
        anywhere(0x13),
        anywhere(0x66),
        anywhere(0x70),
        anywhere(0x72),
    ],
    missing: &[0x06, 0x07, 0x0C, 0x0D, 0x0E, 0x0F],
    ..ARMV7
};

/// A core with the first monitor: no filters, and no common event beyond 0x12.
const PMUV1: Spec = Spec {
    has: Has::empty(),
    instructions: &[anywhere(0x08)],
    turn: &[
        anywhere(0x0C),
        anywhere(0x0D),
        anywhere(0x12),
        anywhere(0x04),
        anywhere(0x06),
    ],
    ..ARMV7
};

const CORTEX_R: Spec = Spec {
    counters: 3,
    has: Has::TOUCHY_CYCLES,
    missing: &[0x02, 0x05],
    ..PMUV1
};

models! {
    Armv7 = ARMV7 {}
    CortexA7 = ARMV7 {
        id: 0x410F_C075,
        counters: 4,
        has: Has::MODE_FILTERS.union(Has::JUNK_CYCLE_FILTER),
    }
    CortexA9 = ARMV7 {
        id: 0x412F_C09A,
        has: Has::LOST_FLAGS,
        instructions: &[anywhere(0x68)],
        turn: &[
            anywhere(0x0C),
            anywhere(0x0D),
            anywhere(0x12),
            anywhere(0x04),
            anywhere(0x06),
            anywhere(0x72),
        ],
        missing: &[0x08, 0x0E],
    }
    CortexA53 = ARMV7 {
        id: 0x410F_D034,
        has: Has::MODE_FILTERS.union(Has::JUNK_CYCLE_FILTER).union(Has::LONG_CYCLES),
    }
    CortexA5 = PMUV1 { id: 0x410F_C051, counters: 2, turn: ARMV7.turn }
    CortexA8 = PMUV1 { id: 0x413F_C082, counters: 4, has: Has::LOST_FLAGS.union(Has::TOUCHY_CYCLES) }
    CortexA15 = OUT_OF_ORDER { id: 0x414F_C0F0 }
    CortexA17 = OUT_OF_ORDER { id: 0x410F_C0E1 }
    CortexA72 = OUT_OF_ORDER { id: 0x410F_D083, has: OUT_OF_ORDER.has.union(Has::LONG_CYCLES) }
    CortexR4 = CORTEX_R { id: 0x411F_C144, family: &Armv7Model { cycles_event: None } }
    CortexR5 = CORTEX_R { id: 0x411F_C153, family: &Armv7Model { cycles_event: Some(0xFF) } }
}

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

fn event_counters(chip: &Chip) -> usize {
    usize::from(chip.event_counters).min(CYCLE_COUNTER)
}

/// The bits that exist in the enable and flag registers.
fn implemented(chip: &Chip) -> u32 {
    CYCLE_BIT | ((1 << event_counters(chip)) - 1)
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

fn passes_filter(chip: &Chip, counter: usize) -> bool {
    let filter = chip.counter(counter).control;
    match chip.mode {
        Mode::User => filter & EXCLUDE_USER == 0,
        Mode::Hyp if chip.has(Has::MODE_FILTERS) => filter & INCLUDE_HYP != 0,
        _ => filter & EXCLUDE_PL1 == 0,
    }
}

/// Checks the mode, and that a start or stop before this access got its closing barrier.
fn begin_access(chip: &mut Chip, register: Register, writing: bool) -> Result<Fence, Trap> {
    let open = match register {
        Register::Pmuserenr => !writing,
        Register::Midr | Register::Pmintenset | Register::Pmintenclr => false,
        _ => chip.regs.user_access,
    };
    if !open {
        chip.require_privilege(register)?;
    }
    let fence = core::mem::replace(&mut chip.fence, Fence::Behind);
    if fence == Fence::Owed {
        chip.record_trap(Trap::MissingBarrier(register.into()));
    }
    Ok(fence)
}

/// The counter behind PMXEVTYPER or PMXEVCNTR: the old one until a barrier follows the select.
fn selected_counter(chip: &mut Chip, register: Register) -> Result<usize, Trap> {
    if chip.in_effect != chip.regs.selected {
        chip.record_trap(Trap::MissingBarrier(register.into()));
    }
    match chip.in_effect {
        SELECT_CYCLES if register == Register::Pmxevtyper && chip.has(Has::MODE_FILTERS) => {
            Ok(CYCLE_COUNTER)
        }
        number if (number as usize) < event_counters(chip) => Ok(number as usize),
        number => Err(Trap::Unpredictable(Register::Pmselr.into(), number)),
    }
}

fn write_pmcr(chip: &mut Chip, value: u32, fence: Fence) {
    let long = if chip.has(Has::LONG_CYCLES) { LC } else { 0 };
    let settings = E | D | X | DP | long;
    chip.check_reserved(Register::Pmcr, value, settings | P | C | READ_ONLY);
    if (chip.regs.control ^ value) & E != 0 {
        if fence == Fence::Behind {
            chip.record_trap(Trap::MissingBarrier(Register::Pmcr.into()));
        }
        chip.fence = Fence::Owed;
    }
    chip.regs.control = value & settings;
    chip.reset_arm_counters(value & P != 0, value & C != 0);
}

#[derive(Debug)]
struct Armv7Model {
    /// The code under which an event counter counts cycles, if there is one.
    cycles_event: Option<u16>,
}

impl Armv7Model {
    /// A signal as the event counters see it.
    fn on_event_bus(&self, signal: Signal) -> Option<Signal> {
        match u32::from(signal.code) {
            CYCLES => self.cycles_event.map(|code| Signal { code, ..signal }),
            _ => Some(signal),
        }
    }
}

impl Family for Armv7Model {
    fn scramble(&self, chip: &mut Chip) {
        chip.regs.control = chip.junk.word() & (E | D | X | DP);
        chip.regs.enables = chip.junk.word() & implemented(chip);
        chip.regs.flags = chip.junk.word() & implemented(chip);
        chip.regs.interrupt_enables = chip.junk.word() & implemented(chip);
        chip.regs.selected = chip.junk.word() % 4;
        chip.in_effect = chip.regs.selected;
        for counter in 0..COUNTERS {
            let kept = match counter {
                CYCLE_COUNTER if chip.has(Has::JUNK_CYCLE_FILTER) => filters(chip),
                CYCLE_COUNTER => 0,
                _ => filters(chip) | CODE,
            };
            let control = chip.junk.word() & kept;
            chip.write_control(counter, control);
        }
    }

    fn interrupt_pending(&self, chip: &Chip) -> bool {
        let raised = chip.regs.flags & chip.regs.interrupt_enables & implemented(chip);
        chip.regs.control & E != 0 && raised != 0
    }

    fn count(&self, chip: &mut Chip, signal: Signal, n: u64, _: Thread) {
        chip.pass_time(signal, n);
        let pmcr = chip.regs.control;
        if pmcr & E == 0 {
            return;
        }
        let seen = self.on_event_bus(signal);
        for counter in 0..event_counters(chip) {
            let selected = chip.counter(counter).control & event_field(chip);
            let counts = chip.regs.enables >> counter & 1 == 1
                && seen.is_some_and(|signal| signal.reaches(counter, selected))
                && passes_filter(chip, counter);
            if counts && chip.advance(counter, n) && !chip.is(Quirk::LosesFlags) {
                chip.regs.flags |= 1 << counter;
            }
        }
        let counts = chip.regs.enables & CYCLE_BIT != 0
            && signal.reaches(CYCLE_COUNTER, CYCLES)
            && passes_filter(chip, CYCLE_COUNTER)
            && !(pmcr & DP != 0 && chip.is(Quirk::EventsStandStill));
        // With LC the divider is off and the flag waits for bit 63.
        if counts && chip.advance_cycle_counter(n, pmcr & (D | LC) == D) && pmcr & LC == 0 {
            chip.regs.flags |= CYCLE_BIT;
        }
    }

    fn read(&self, chip: &mut Chip, register: AnyRegister) -> Result<u32, Trap> {
        let register = register.armv7()?;
        begin_access(chip, register, false)?;
        let value = match register {
            Register::Midr => return Ok(chip.id),
            Register::Pmswinc => return Err(Trap::Undefined(register.into())),
            Register::Pmcr => {
                let identity = chip.id & 0xFF00_0000 | (chip.id >> 4 & 0xFF) << 16;
                identity | u32::from(chip.event_counters.min(31)) << 11 | chip.regs.control
            }
            Register::Pmcntenset | Register::Pmcntenclr => chip.regs.enables & implemented(chip),
            Register::Pmintenset | Register::Pmintenclr => {
                chip.regs.interrupt_enables & implemented(chip)
            }
            Register::Pmovsr => chip.regs.flags & implemented(chip),
            Register::Pmselr => chip.regs.selected,
            Register::Pmuserenr => chip.regs.user_access.into(),
            Register::Pmccntr => chip.read_counter(CYCLE_COUNTER),
            Register::Pmxevtyper => {
                selected_counter(chip, register).map(|at| chip.counter(at).control)?
            }
            Register::Pmxevcntr => {
                selected_counter(chip, register).map(|at| chip.read_counter(at))?
            }
        };
        Ok(chip.shown(value))
    }

    fn write(&self, chip: &mut Chip, register: AnyRegister, value: u32) -> Result<(), Trap> {
        let register = register.armv7()?;
        let fence = begin_access(chip, register, true)?;
        let named = value & implemented(chip);
        match register {
            Register::Midr => return Err(Trap::Undefined(register.into())),
            Register::Pmcr => write_pmcr(chip, value, fence),
            Register::Pmcntenset => chip.regs.enables |= named,
            Register::Pmcntenclr => chip.regs.enables &= !named,
            Register::Pmintenset => chip.regs.interrupt_enables |= named,
            Register::Pmintenclr => chip.regs.interrupt_enables &= !named,
            Register::Pmovsr => chip.regs.flags &= !named,
            Register::Pmswinc => {
                chip.check_reserved(register, value, !CYCLE_BIT);
                self.count(chip, on(named as u8, SOFTWARE_INCREMENT), 1, chip.thread);
            }
            Register::Pmselr => {
                chip.check_reserved(register, value, 0x1F);
                if value == SELECT_CYCLES && !chip.has(Has::MODE_FILTERS) {
                    chip.record_trap(Trap::Unpredictable(register.into(), value));
                }
                chip.regs.selected = value & 0x1F;
            }
            Register::Pmuserenr => {
                chip.check_reserved(register, value, 1);
                chip.regs.user_access = value & 1 == 1;
            }
            Register::Pmccntr => {
                let runs = chip.regs.control & E != 0 && chip.regs.enables & CYCLE_BIT != 0;
                if runs && chip.has(Has::TOUCHY_CYCLES) {
                    chip.record_trap(Trap::Unpredictable(register.into(), value));
                }
                chip.write_counter(CYCLE_COUNTER, value);
            }
            Register::Pmxevtyper => {
                let counter = selected_counter(chip, register)?;
                // Two spare bits may be written: that is how the field's width is found.
                let spare = if matches!(value, 0x200 | 0x4000) {
                    value
                } else {
                    0
                };
                chip.check_reserved(register, value, filters(chip) | event_field(chip) | spare);
                let code = if counter == CYCLE_COUNTER {
                    0
                } else {
                    event_field(chip)
                };
                chip.write_control(counter, chip.as_read_back(value & (filters(chip) | code)));
            }
            Register::Pmxevcntr => {
                selected_counter(chip, register).map(|at| chip.write_counter(at, value))?
            }
        }
        Ok(())
    }
}

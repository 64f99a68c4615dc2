//! The state of a modelled core, and what the four families do alike.

use super::lane::{Junk, Lane};
use super::model::{Family, Has, Signal, Spec};
use super::{Quirk, Register, Trap, armv6, armv7, mips, powerpc};

/// Six event counters, then the cycle counter.
pub(super) const LANES: usize = 7;
pub(super) const CYCLE_LANE: usize = 6;

/// The privilege mode that a modelled core runs in.
///
/// A family that lacks a mode treats it as [`Kernel`](Self::Kernel).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// User mode.
    User,
    /// ARM's PL1, PowerPC's supervisor mode, MIPS's kernel mode. A model starts here.
    Kernel,
    /// MIPS: supervisor mode, which cannot reach CP0.
    Supervisor,
    /// MIPS: exception level.
    Exception,
    /// ARMv7: Hyp mode.
    Hyp,
}

/// The monitor's registers and latches, besides those of each counter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Bank {
    /// PMCR or MMCR0.
    pub control: u32,
    pub mmcr1: u32,
    pub sia: u32,
    pub enables: u32,
    pub flags: u32,
    pub interrupt_enables: u32,
    pub selected: u32,
    pub user_access: bool,
    /// ARM11 and PowerPC latch their interrupt.
    pub asserted: bool,
    pub frozen: bool,
    pub triggered: bool,
}

/// All of a monitor's state. Two are equal if no register differs; clocks are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Snapshot {
    bank: Bank,
    values: [u32; LANES],
    controls: [u32; LANES],
}

/// Where the last barrier stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fence {
    /// An access has come since.
    Behind,
    /// It was the last thing to happen.
    Fresh,
    /// It was, but it closed a write: once work has run, it cannot lead the next one too.
    Closing,
    /// A write waits for one.
    Owed,
}

/// A MIPS hardware thread.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Thread {
    pub vpe: u8,
    pub tc: u8,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Chip {
    pub spec: &'static Spec,
    pub id: u32,
    pub counters: u8,
    pub quirks: u16,
    pub mode: Mode,
    pub thread: Thread,
    pub shares_counters: bool,
    pub error_level: bool,
    pub marked: bool,
    pub bank: Bank,
    pub lanes: [Lane; LANES],
    pub fence: Fence,
    /// ARMv7: PMSELR as of the last barrier.
    pub in_effect: u32,
    /// Cycles that the divider has yet to turn into a tick.
    pub prescaler: u8,
    pub cycles: u128,
    /// What the time base or Count read at cycle 0.
    pub epoch: u64,
    pub junk: Junk,
    pub trap: Option<Trap>,
}

impl Chip {
    pub fn new(spec: &'static Spec, seed: u64) -> Self {
        let mut junk: Junk = Junk(seed);
        let mut chip: Self = Self {
            spec,
            id: spec.id,
            counters: spec.counters,
            quirks: 0,
            mode: Mode::Kernel,
            thread: Thread::default(),
            shares_counters: false,
            error_level: false,
            marked: false,
            bank: Bank::default(),
            lanes: [(); LANES].map(|()| Lane {
                value: junk.word(),
                ..Lane::default()
            }),
            fence: Fence::Behind,
            in_effect: 0,
            prescaler: 0,
            cycles: 0,
            epoch: u64::from(junk.word()) << 8,
            junk,
            trap: None,
        };
        chip.set(Quirk::LosesFlags, chip.has(Has::LOST_FLAGS));
        chip.set(Quirk::IgnoresModes, chip.has(Has::UNFILTERED_EVENTS));
        chip.set(Quirk::Multithreaded, chip.has(Has::THREADS));
        match spec.family {
            Family::Armv6 => armv6::scramble(&mut chip),
            Family::Armv7 => armv7::scramble(&mut chip),
            Family::PowerPc => powerpc::scramble(&mut chip),
            Family::Mips => mips::scramble(&mut chip),
        }
        chip
    }

    pub fn has(&self, feature: Has) -> bool {
        self.spec.has.contains(feature)
    }

    pub fn is(&self, quirk: Quirk) -> bool {
        self.quirks >> quirk as u16 & 1 == 1
    }

    pub fn set(&mut self, quirk: Quirk, on: bool) {
        self.quirks = self.quirks & !(1 << quirk as u16) | u16::from(on) << quirk as u16;
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            bank: self.bank,
            values: self.lanes.map(|lane| lane.value),
            controls: self.lanes.map(|lane| lane.control),
        }
    }

    /// Records a trap and carries on, as if the access had gone through.
    pub fn complain(&mut self, trap: Trap) {
        self.trap = self.trap.or(Some(trap));
    }

    pub fn check_reserved(&mut self, register: impl Into<Register>, value: u32, defined: u32) {
        if value & !defined != 0 {
            self.complain(Trap::Unpredictable(register.into(), value));
        }
    }

    pub fn require_privilege(&self, register: impl Into<Register>) -> Result<(), Trap> {
        match (self.mode, self.spec.family) {
            (Mode::User, _) | (Mode::Supervisor, Family::Mips) => {
                Err(Trap::Privileged(register.into()))
            }
            _ => Ok(()),
        }
    }

    /// What a monitor register that holds `value` reads as.
    pub fn shown(&self, value: u32) -> u32 {
        if self.is(Quirk::ReadsZero) { 0 } else { value }
    }

    pub fn lane(&self, lane: usize) -> Lane {
        self.lanes.get(lane).copied().unwrap_or_default()
    }

    pub fn read_lane(&mut self, lane: usize) -> u32 {
        self.lane(lane).read(&mut self.junk)
    }

    pub fn write_lane(&mut self, lane: usize, value: u32) {
        if lane == CYCLE_LANE {
            self.prescaler = 0;
        }
        if let Some(lane) = self.lanes.get_mut(lane) {
            lane.value = value;
        }
    }

    pub fn write_control(&mut self, lane: usize, control: u32) {
        if let Some(lane) = self.lanes.get_mut(lane) {
            lane.control = control;
        }
    }

    /// Adds `n` to a counter unless the monitor is out of order, and tells whether it wrapped.
    pub fn advance(&mut self, lane: usize, n: u64) -> bool {
        let still: bool = self.is(Quirk::Dead)
            || self.is(Quirk::ReadsZero)
            || (lane != CYCLE_LANE && self.is(Quirk::EventsStandStill));
        !still && self.lanes.get_mut(lane).is_some_and(|lane| lane.advance(n))
    }

    /// [`advance`](Self::advance) for ARM's cycle counter, behind its divider.
    pub fn advance_cycle_counter(&mut self, cycles: u64, divided: bool) -> bool {
        if !divided {
            return self.advance(CYCLE_LANE, cycles);
        }
        let due: u64 = u64::from(self.prescaler) + cycles % 64;
        self.prescaler = (due % 64) as u8;
        self.advance(CYCLE_LANE, cycles / 64 + due / 64)
    }

    pub fn reset_arm_counters(&mut self, events: bool, cycles: bool) {
        (0..LANES)
            .filter(|lane| if *lane == CYCLE_LANE { cycles } else { events })
            .for_each(|lane| self.write_lane(lane, 0));
    }

    /// The time base or Count, which never wraps here.
    pub fn ticks(&self) -> u128 {
        let elapsed: u128 = self.cycles / u128::from(self.spec.cycles_per_tick.max(1));
        elapsed.wrapping_add(self.epoch.into())
    }

    pub fn pass_time(&mut self, signal: Signal, n: u64) {
        if signal.code == self.spec.cycles {
            self.cycles = self.cycles.wrapping_add(n.into());
        }
    }

    pub fn count(&mut self, signal: Signal, n: u64, from: Thread) {
        match self.spec.family {
            Family::Armv6 => armv6::count(self, signal, n),
            Family::Armv7 => armv7::count(self, signal, n),
            // It keeps its own time, which its counters can count.
            Family::PowerPc => return powerpc::count(self, signal, n),
            Family::Mips => mips::count(self, signal, n, from),
        }
        self.pass_time(signal, n);
    }

    pub fn interrupt_pending(&self) -> bool {
        !self.is(Quirk::ReadsZero)
            && match self.spec.family {
                Family::Armv6 | Family::PowerPc => self.bank.asserted,
                Family::Armv7 => armv7::interrupt_pending(self),
                Family::Mips => mips::interrupt_pending(self),
            }
    }

    pub fn synchronise(&mut self) {
        self.in_effect = self.bank.selected;
        self.fence = match self.fence {
            Fence::Owed => Fence::Closing,
            _ => Fence::Fresh,
        };
    }

    pub fn read(&mut self, register: Register) -> u32 {
        let outcome: Result<u32, Trap> = match (register, self.spec.family) {
            (Register::Armv6(own), Family::Armv6) => armv6::read(self, own),
            (Register::Armv7(own), Family::Armv7) => armv7::read(self, own),
            (Register::PowerPc(own), Family::PowerPc) => powerpc::read(self, own),
            (Register::Mips(own), Family::Mips) => mips::read(self, own),
            (Register::Armv7(crate::armv7::Register::Midr), Family::Armv6) => {
                self.require_privilege(register).map(|()| self.id)
            }
            _ => Err(Trap::Undefined(register)),
        };
        outcome.unwrap_or_else(|trap| {
            self.complain(trap);
            self.junk.word()
        })
    }

    pub fn write(&mut self, register: Register, value: u32) {
        let outcome: Result<(), Trap> = match (register, self.spec.family) {
            (Register::Armv6(own), Family::Armv6) => armv6::write(self, own, value),
            (Register::Armv7(own), Family::Armv7) => armv7::write(self, own, value),
            (Register::PowerPc(own), Family::PowerPc) => powerpc::write(self, own, value),
            (Register::Mips(own), Family::Mips) => mips::write(self, own, value),
            _ => Err(Trap::Undefined(register)),
        };
        if let Err(trap) = outcome {
            self.complain(trap);
        }
    }
}

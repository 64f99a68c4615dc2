//! The PowerPC 750's monitor and time base.

use super::chip::Chip;
use super::lane::TOP_BIT;
use super::model::{Signal, anywhere};
use super::{Cpu, Mode, Model, Quirk, Trap};
use crate::powerpc::{PowerPcCore, Register};
use crate::{CounterId, Event};

const DIS: u32 = 1 << 31;
const DP: u32 = 1 << 30;
const DU: u32 = 1 << 29;
const DMS: u32 = 1 << 28;
const DMR: u32 = 1 << 27;
const ENINT: u32 = 1 << 26;
const DISCOUNT: u32 = 1 << 25;
const INTONBITTRANS: u32 = 1 << 22;
const PMC1INTCONTROL: u32 = 1 << 15;
const PMCINTCONTROL: u32 = 1 << 14;
const PMCTRIGGER: u32 = 1 << 13;
const MMCR1_SELECTORS: u32 = 0xFFC0_0000;

const PMCS: usize = 4;
const TIME_BASE_EDGES: Signal = anywhere(3);
const SLOW_L1_MISSES: u32 = 0x0A;

impl<C: Model + PowerPcCore> Cpu<'_, C> {
    /// Lets `n` loads miss the L1 cache for `latency` cycles each. They are `SLOW_L1_MISSES` if
    /// that is above MMCR0's threshold. No other event moves.
    pub fn emit_load_misses(&self, latency: u32, n: u64) {
        let threshold: u32 = self.chip().bank.control >> 16 & 0x3F;
        match Event::raw_on(CounterId::new(0), SLOW_L1_MISSES) {
            Ok(event) if latency > threshold => self.emit(event, n),
            _ => {}
        }
    }
}

pub(super) fn scramble(chip: &mut Chip) {
    // Reset does clear ENINT, and putting the junk back must be no offence.
    chip.bank.control = chip.junk.word() & !(ENINT | DISCOUNT);
    chip.bank.mmcr1 = chip.junk.word() & MMCR1_SELECTORS;
    chip.bank.sia = chip.junk.word() & !3;
    settle(chip, false);
}

fn selector(chip: &Chip, lane: usize) -> u32 {
    match lane {
        0 => chip.bank.control >> 6 & 0x7F,
        1 => chip.bank.control & 0x3F,
        2 => chip.bank.mmcr1 >> 27,
        _ => chip.bank.mmcr1 >> 22 & 0x1F,
    }
}

fn is_counting(chip: &Chip, lane: usize, signal: Signal) -> bool {
    let selected: u32 = selector(chip, lane);
    if selected == 0 || !signal.reaches(lane, selected) {
        return false;
    }
    let holds: u32 = if chip.is(Quirk::IgnoresDis) { 0 } else { DIS }
        | if chip.mode == Mode::User { DU } else { DP }
        | if chip.marked { DMS } else { DMR };
    let waits: bool = lane != 0 && chip.bank.control & PMCTRIGGER != 0 && !chip.bank.triggered;
    chip.bank.control & holds == 0 && !chip.bank.frozen && !waits
}

fn may_signal(chip: &Chip, lane: usize) -> bool {
    let wanted: u32 = ENINT | [PMC1INTCONTROL, PMCINTCONTROL][usize::from(lane != 0)];
    chip.bank.control & wanted == wanted
}

/// Fires the trigger and signals the interrupt, if it is time to.
fn settle(chip: &mut Chip, time_base_rose: bool) {
    chip.bank.triggered |= chip.lane(0).is_negative();
    let mmcr0: u32 = chip.bank.control;
    let by_time: bool = time_base_rose && mmcr0 & INTONBITTRANS != 0;
    let by_count = |lane: usize| may_signal(chip, lane) && chip.lane(lane).is_negative();
    if mmcr0 & ENINT != 0 && (by_time || (0..PMCS).any(by_count)) {
        chip.bank.control &= !ENINT;
        chip.bank.asserted = true;
        chip.bank.frozen = mmcr0 & DISCOUNT != 0;
    }
}

/// The time base bit that RTCSELECT picks.
fn watched_bit(chip: &Chip) -> u32 {
    [0, 8, 12, 16][(chip.bank.control >> 23 & 3) as usize]
}

/// How often the watched bit has risen since the time base was 0.
fn edges(chip: &Chip) -> u128 {
    let bit: u32 = watched_bit(chip);
    chip.ticks().wrapping_add(1 << bit) >> (bit + 1)
}

/// The cycles until the watched bit has risen `count` more times, from 1.
fn cycles_to_edges(chip: &Chip, count: u32) -> u64 {
    let (bit, per_tick): (u32, u64) = (watched_bit(chip), chip.spec.cycles_per_tick.max(1).into());
    let since_edge: u64 = (chip.ticks() as u64).wrapping_add(1 << bit) & ((2 << bit) - 1);
    let into_tick: u64 = (chip.cycles % u128::from(per_tick)) as u64;
    ((u64::from(count) << (bit + 1)) - since_edge) * per_tick - into_tick
}

/// How many events can pass before the trigger fires or the interrupt is signalled.
fn calm_stretch(chip: &Chip, signal: Signal) -> u64 {
    let is_cycles: bool = signal.code == chip.spec.cycles;
    let mut stretch: u64 = u64::MAX;
    if is_cycles && chip.bank.control & (ENINT | INTONBITTRANS) == ENINT | INTONBITTRANS {
        stretch = cycles_to_edges(chip, 1);
    }
    for lane in 0..PMCS {
        let matters: bool = may_signal(chip, lane) || (lane == 0 && !chip.bank.triggered);
        if !matters || chip.lane(lane).is_negative() {
            continue;
        }
        let room: u32 = TOP_BIT - chip.lane(lane).value;
        if is_counting(chip, lane, signal) {
            stretch = stretch.min(room.into());
        } else if is_cycles && is_counting(chip, lane, TIME_BASE_EDGES) {
            stretch = stretch.min(cycles_to_edges(chip, room));
        }
    }
    stretch
}

/// The trigger and the interrupt each happen once at most, so three stretches are enough.
pub(super) fn count(chip: &mut Chip, signal: Signal, mut n: u64) {
    for is_last in [false, false, true] {
        if n == 0 {
            return;
        }
        let most: u64 = if is_last {
            n
        } else {
            calm_stretch(chip, signal)
        };
        let stretch: u64 = n.min(most);
        n -= stretch;
        let edges_before: u128 = edges(chip);
        chip.pass_time(signal, stretch);
        let risen: u64 = edges(chip).wrapping_sub(edges_before) as u64;
        for lane in 0..PMCS {
            if is_counting(chip, lane, signal) {
                chip.advance(lane, stretch);
            } else if is_counting(chip, lane, TIME_BASE_EDGES) {
                chip.advance(lane, risen);
            }
        }
        settle(chip, risen != 0);
    }
}

pub(super) fn read(chip: &mut Chip, register: Register) -> Result<u32, Trap> {
    use Register::*;
    let is_mirror: bool = matches!(
        register,
        Ummcr0 | Ummcr1 | Upmc1 | Upmc2 | Upmc3 | Upmc4 | Usia
    );
    if !is_mirror && !matches!(register, Tbl | Tbu) {
        chip.require_privilege(register)?;
    }
    let value: u32 = match register {
        Tbl => return Ok(chip.ticks() as u32),
        Tbu => return Ok((chip.ticks() >> 32) as u32),
        Pvr => return Ok(chip.id),
        _ if is_mirror && chip.is(Quirk::MirrorsReadZero) => 0,
        Mmcr0 | Ummcr0 => chip.bank.control,
        Mmcr1 | Ummcr1 => chip.bank.mmcr1,
        Sia | Usia => chip.bank.sia,
        Pmc1 | Upmc1 => chip.read_lane(0),
        Pmc2 | Upmc2 => chip.read_lane(1),
        Pmc3 | Upmc3 => chip.read_lane(2),
        Pmc4 | Upmc4 => chip.read_lane(3),
    };
    Ok(chip.shown(value))
}

pub(super) fn write(chip: &mut Chip, register: Register, value: u32) -> Result<(), Trap> {
    chip.require_privilege(register)?;
    match register {
        Register::Mmcr0 => {
            if value & DISCOUNT != 0 && value & (PMCINTCONTROL | PMCTRIGGER) != 0 {
                chip.complain(Trap::Unpredictable(register.into(), value));
            }
            chip.bank.control = value;
            chip.bank.frozen &= value & (ENINT | DISCOUNT) == DISCOUNT;
        }
        Register::Mmcr1 => {
            chip.check_reserved(register, value, MMCR1_SELECTORS);
            chip.bank.mmcr1 = value & MMCR1_SELECTORS;
        }
        Register::Sia => chip.bank.sia = value,
        Register::Pmc1 => {
            chip.write_lane(0, value);
            chip.bank.triggered = false;
        }
        Register::Pmc2 => chip.write_lane(1, value),
        Register::Pmc3 => chip.write_lane(2, value),
        Register::Pmc4 => chip.write_lane(3, value),
        _ => return Err(Trap::Undefined(register.into())),
    }
    settle(chip, false);
    Ok(())
}

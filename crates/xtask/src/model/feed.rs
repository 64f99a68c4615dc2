//! Turns executed instructions and memory accesses into every portable event.
//!
//! Instructions, branches, loads and stores are what the code really did. Misses, stalls and cycles
//! come from one small imaginary core: they show which way a change goes, and no more.

use std::collections::VecDeque;
use std::mem;

use tickmark::{Core, Event, Preset};

use crate::decode::Operation;
use crate::machine::Instruction;

const LINE: u32 = 32;
const PAGE: u32 = 4096;
const L2_HIT_CYCLES: u64 = 8;
const MEMORY_CYCLES: u64 = 40;
const TLB_MISS_CYCLES: u64 = 10;
const MISPREDICT_CYCLES: u64 = 5;

/// A set-associative cache that evicts the least recently used.
struct Cache {
    block: u32,
    ways: usize,
    sets: Vec<VecDeque<u32>>,
}

impl Cache {
    fn new(size: u32, block: u32, ways: usize) -> Self {
        Self {
            block,
            ways,
            sets: vec![VecDeque::new(); (size / block) as usize / ways],
        }
    }

    fn misses(&mut self, address: u32) -> bool {
        let tag = address / self.block;
        let index = tag as usize % self.sets.len();
        let set = &mut self.sets[index];
        if set.front() == Some(&tag) {
            return false;
        }
        let found = set.iter().position(|held| *held == tag);
        set.remove(found.unwrap_or(self.ways - 1));
        set.push_front(tag);
        found.is_none()
    }
}

/// The level 1 cache and the TLB for instructions, or those for data.
struct Side {
    cache: Cache,
    tlb: Cache,
    cache_miss: Preset,
    tlb_miss: Preset,
    stall: Preset,
}

impl Side {
    fn new(cache_miss: Preset, tlb_miss: Preset, stall: Preset) -> Self {
        Self {
            cache: Cache::new(16 << 10, LINE, 4),
            tlb: Cache::new(16 * PAGE, PAGE, 16),
            cache_miss,
            tlb_miss,
            stall,
        }
    }

    fn reach(&mut self, address: u32, l2: &mut Cache, due: &mut Due) {
        if self.tlb.misses(address) {
            due.stall(self.tlb_miss, self.stall, TLB_MISS_CYCLES);
        }
        if self.cache.misses(address) {
            due.stall(self.cache_miss, self.stall, L2_HIT_CYCLES);
            if l2.misses(address) {
                due.stall(Preset::LlcLoadMisses, self.stall, MEMORY_CYCLES);
            }
        }
    }
}

/// The events that the mock has yet to be told of.
#[derive(Default)]
struct Due([u64; Preset::BASIC.len()]);

impl Due {
    fn add(&mut self, preset: Preset, amount: u64) {
        self.0[preset as usize] += amount;
    }

    fn stall(&mut self, cause: Preset, stall: Preset, cycles: u64) {
        self.add(cause, 1);
        self.add(stall, cycles);
        self.add(Preset::Cycles, cycles);
    }
}

pub struct Feed {
    code: Side,
    data: Side,
    l2: Cache,
    /// For each branch, by its address's low bits, where it led last time.
    targets: Vec<u32>,
    latest: Option<Instruction>,
    latest_reached_memory: bool,
    /// A MIPS branch, until its delay slot has run.
    delayed: Option<Instruction>,
    has_delay_slots: bool,
    due: Due,
}

impl Feed {
    pub fn new(has_delay_slots: bool) -> Self {
        use Preset::*;
        Self {
            code: Side::new(L1IcacheLoadMisses, ItlbLoadMisses, StalledCyclesFrontend),
            data: Side::new(L1DcacheLoadMisses, DtlbLoadMisses, StalledCyclesBackend),
            l2: Cache::new(128 << 10, LINE, 8),
            targets: vec![0; 256],
            latest: None,
            latest_reached_memory: false,
            delayed: None,
            has_delay_slots,
            due: Due::default(),
        }
    }

    pub fn execute(&mut self, instruction: Instruction) {
        if let Some(before) = self.latest.replace(instruction) {
            self.retire(before, instruction.address);
        }
        self.latest_reached_memory = false;
        self.due.add(Preset::Instructions, 1);
        self.due.add(Preset::Cycles, 1);
        self.code
            .reach(instruction.address, &mut self.l2, &mut self.due);
    }

    /// Counts a branch and a misprediction, now that the address of the `next` instruction is known.
    fn retire(&mut self, instruction: Instruction, next: u32) {
        let is_branch = instruction.operation == Operation::Branch;
        let branch = if self.has_delay_slots {
            mem::replace(&mut self.delayed, is_branch.then_some(instruction))
        } else {
            let jumped = next != instruction.address + instruction.size;
            (is_branch || jumped).then_some(instruction)
        };
        let Some(branch) = branch else {
            return;
        };
        self.due.add(Preset::Branches, 1);
        let slot = branch.address as usize / 2 % self.targets.len();
        if mem::replace(&mut self.targets[slot], next) != next {
            let stall = self.code.stall;
            self.due
                .stall(Preset::BranchMisses, stall, MISPREDICT_CYCLES);
        }
    }

    pub fn access(&mut self, address: u32) {
        if !mem::replace(&mut self.latest_reached_memory, true) {
            self.due.add(Preset::LoadsAndStores, 1);
        }
        self.due.add(Preset::L1DcacheLoads, 1);
        self.data.reach(address, &mut self.l2, &mut self.due);
    }

    /// Hands over what has happened since the last call. Only an access to the monitor can tell
    /// that this was put off, and it makes a run many times faster.
    pub fn drain<C: Core>(&mut self, mut emit: impl FnMut(Event<C>, u64)) {
        let due = mem::take(&mut self.due);
        for (event, preset) in fed::<C>() {
            if due.0[preset as usize] > 0 {
                emit(event, due.0[preset as usize]);
            }
        }
    }
}

/// Each event of `C` that is fed, once, with the preset whose figure it gets.
pub fn fed<C: Core>() -> Vec<(Event<C>, Preset)> {
    let presets = Preset::BASIC
        .iter()
        .map(|preset| ((*preset).into(), *preset));
    let mut fed: Vec<(Event<C>, Preset)> = Vec::new();
    for (event, preset) in presets.chain([(C::PRESETS.predictions(), Preset::Branches)]) {
        if event.is_supported() && !fed.iter().any(|(seen, _)| seen.counts_same_as(event)) {
            fed.push((event, preset));
        }
    }
    fed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_evicts_its_least_recently_used_line() {
        let mut cache = Cache::new(128, 32, 2);
        let misses = [0, 4, 64, 0, 128, 0, 64, 32].map(|address| cache.misses(address));
        assert_eq!(misses, [true, false, true, false, true, false, true, true]);
    }
}

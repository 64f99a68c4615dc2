//! A model of the Vita's ScePerf module, and the kernel's per-thread counters behind it.

use core::cell::Cell;

use super::{Calls, booted};
use crate::armv7::{Coprocessor, CortexA9, Register};
use crate::console::vita::System;
use crate::mock::{Cpu, Mode};

const INVALID_ARGUMENT: i32 = 0x8058_0000_u32 as i32;
const NOT_INITIALIZED: i32 = 0x8058_0005_u32 as i32;
/// Any negative number would do for a load that fails.
const LOAD_FAILED: i32 = -1;
const MODULE_ID: i32 = 0x4001_0101;

const ALL_SEVEN: u32 = 0x8000_003F;
const CYCLE_COUNTER: u32 = 31;
const ENABLE: u32 = 1;
const RESET_BOTH: u32 = 0b110;
const CYCLES_PER_MICROSECOND: u128 = 444;
const TIME_BASE_MASK: u64 = (1 << 48) - 1;

type Core<'h> = Cpu<'h, CortexA9>;

/// The implementation of ScePerf that a modelled Vita has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PerfModule {
    /// The kernel plugin and the newer replacement module: everything works.
    Newer,
    /// The older replacement: its reset and software increment do nothing, it refuses four more
    /// events, and a time base call crashes.
    Older,
    /// No module, as on a stock retail unit: the load fails, PMUSERENR is 0 and any call crashes.
    Missing,
    /// Vita3K: every call returns 0 and stores nothing.
    Emulated,
}

/// What one of ScePerf's functions gave back, from [`Vita::call`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// The result: r0 is its low word and r1 its high word.
    pub result: u64,
    /// What was stored through the third argument, if anything was.
    pub output: Option<u32>,
}

/// A model of a Vita process with three threads, at 444 MHz. `&Vita` is a `System` for
/// [`vita::Monitor`](crate::console::vita::Monitor).
#[derive(Debug)]
pub struct Vita<'h> {
    threads: [Core<'h>; 3],
    ended: [Cell<bool>; 3],
    current: Cell<usize>,
    module: Cell<PerfModule>,
    calls: Calls,
    crashed: Cell<bool>,
    microseconds: Cell<u64>,
}

impl<'h> Vita<'h> {
    /// The ids of the process's threads. The first runs at the start.
    pub const THREADS: [i32; 3] = [0x4001_0003, 0x4001_0005, 0x4001_0007];

    /// A Vita with [`PerfModule::Newer`].
    pub fn new() -> Self {
        let boot = |cpu: &Core<'h>| {
            cpu.write(Register::Pmcntenclr, ALL_SEVEN);
            cpu.write(Register::Pmintenclr, ALL_SEVEN);
            cpu.write(Register::Pmuserenr, 1);
            cpu.switch(ENABLE);
        };
        Self {
            threads: core::array::from_fn(|seed| booted(seed, boot)),
            ended: Default::default(),
            current: Cell::new(0),
            module: Cell::new(PerfModule::Newer),
            calls: Calls::default(),
            crashed: Cell::new(false),
            microseconds: Cell::new(0),
        }
    }

    /// The running thread's core. Each thread has a model of its own.
    pub fn cpu(&self) -> &Core<'h> {
        &self.threads[self.current.get() % self.threads.len()]
    }

    /// Runs `body` as the thread with this id, or returns `None` if there is none.
    pub fn on_thread<R>(&self, id: i32, body: impl FnOnce() -> R) -> Option<R> {
        let before = self.current.replace(self.index_of(id)?);
        let result = body();
        self.current.set(before);
        Some(result)
    }

    /// Ends a thread, so that its id is no longer valid.
    pub fn end_thread(&self, id: i32) {
        if let Some(ended) = self.index_of(id).and_then(|index| self.ended.get(index)) {
            ended.set(true);
        }
    }

    /// Chooses the implementation of ScePerf.
    pub fn set_module(&self, module: PerfModule) {
        self.module.set(module);
        for cpu in &self.threads {
            cpu.set_user_access(module != PerfModule::Missing);
        }
    }

    /// What `sceKernelLoadStartModule` would return for the module, and the status it would store.
    pub fn load_start_module(&self) -> (i32, i32) {
        match self.module.get() {
            PerfModule::Missing => (LOAD_FAILED, 0),
            _ => (MODULE_ID, 0),
        }
    }

    /// Whether an unresolved import has been called, which on the console jumps to address 0.
    pub fn crashed(&self) -> bool {
        self.crashed.get()
    }

    /// Moves the time base on while no thread runs. Emitted cycles move it too.
    pub fn sleep(&self, microseconds: u64) {
        self.microseconds
            .set(self.microseconds.get().wrapping_add(microseconds));
    }

    /// Lets `after` more counter calls through, then fails `count` of them with `result`.
    pub fn fail_calls(&self, after: usize, count: usize, result: i32) {
        self.calls.fail(after, count, result);
    }

    /// How many counter calls there have been. The time base's are left out.
    pub fn calls(&self) -> usize {
        self.calls.made.get()
    }

    /// Serves the import `symbol` with r0 to r2, or returns `None` if ScePerf has no such name.
    pub fn call(&self, symbol: &str, arguments: [u32; 3]) -> Option<Reply> {
        let [first, second, third] = arguments;
        let thread = first as i32;
        let mut output = None;
        let word = |result: i32| u64::from(result as u32);
        let result = match symbol {
            "scePerfArmPmonReset" => word(self.reset(thread)),
            "scePerfArmPmonSelectEvent" => word(self.select_event(thread, second, third as u8)),
            "scePerfArmPmonStart" => word(self.start(thread)),
            "scePerfArmPmonStop" => word(self.stop(thread)),
            "scePerfArmPmonGetCounterValue" => word(self.get(thread, second, &mut output)),
            "scePerfArmPmonSetCounterValue" => word(self.set_counter_value(thread, second, third)),
            "scePerfArmPmonSoftwareIncrement" => word(self.software_increment(first)),
            "scePerfGetTimebaseValue" => self.time_base_value(),
            "scePerfGetTimebaseFrequency" => self.time_base_frequency().into(),
            _ => return None,
        };
        Some(Reply { result, output })
    }

    fn index_of(&self, id: i32) -> Option<usize> {
        let mut threads = Self::THREADS.iter().zip(&self.ended);
        threads.position(|(known, ended)| *known == id && !ended.get())
    }

    fn is_older(&self) -> bool {
        self.module.get() == PerfModule::Older
    }

    /// Runs a call on a thread's counters. `body` returns `None` for a bad argument.
    fn serve(&self, thread: i32, body: impl FnOnce(&Core<'h>) -> Option<()>) -> i32 {
        if let Err(result) = self.calls.admit() {
            return result;
        }
        match self.module.get() {
            PerfModule::Missing => self.crashed.set(true),
            PerfModule::Emulated => return 0,
            PerfModule::Newer | PerfModule::Older => {}
        }
        if self.cpu().inspect(Register::Pmuserenr) == 0 {
            return NOT_INITIALIZED;
        }
        let target = match thread {
            0 => Some(self.cpu()),
            id => self.index_of(id).and_then(|index| self.threads.get(index)),
        };
        target
            .and_then(|cpu| cpu.in_mode(Mode::Kernel, || body(cpu)))
            .map_or(INVALID_ARGUMENT, |()| 0)
    }

    fn get(&self, thread: i32, counter: u32, output: &mut Option<u32>) -> i32 {
        self.serve(thread, |cpu| {
            *output = Some(cpu.read(value_register(cpu, counter)?));
            Some(())
        })
    }

    fn takes_event(&self, event: u8) -> bool {
        match event {
            0x11 | 0x40..=0x42 => !self.is_older(),
            0x00..=0x07 | 0x09..=0x0D | 0x0F..=0x12 | 0x50 | 0x51 | 0x60..=0x68 | 0x6E => true,
            0x70..=0x74 | 0x80..=0x86 | 0x8A | 0x8B | 0x90..=0x93 | 0xA0..=0xA5 => true,
            _ => false,
        }
    }

    fn serves_time_base(&self) -> bool {
        if matches!(self.module.get(), PerfModule::Older | PerfModule::Missing) {
            self.crashed.set(true);
        }
        self.module.get() == PerfModule::Newer
    }
}

/// Selects a counter if need be, and returns the register that holds its value.
fn value_register(cpu: &Core<'_>, counter: u32) -> Option<Register> {
    match counter {
        CYCLE_COUNTER => Some(Register::Pmccntr),
        0..=5 => {
            cpu.write(Register::Pmselr, counter);
            cpu.barrier();
            Some(Register::Pmxevcntr)
        }
        _ => None,
    }
}

fn put(cpu: &Core<'_>, register: Register, value: u32) -> Option<()> {
    cpu.write(register, value);
    Some(())
}

impl Default for Vita<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl System for &Vita<'_> {
    fn pmuserenr(self) -> u32 {
        self.cpu().read(Register::Pmuserenr)
    }

    fn enables(self) -> Option<[u32; 2]> {
        Some([Register::Pmcr, Register::Pmcntenset].map(|register| self.cpu().read(register)))
    }

    fn event_type(self, counter: u32) -> Option<u32> {
        value_register(self.cpu(), counter).map(|_| self.cpu().read(Register::Pmxevtyper))
    }

    fn reset(self, thread: i32) -> i32 {
        let reset = if self.is_older() { 0 } else { RESET_BOTH };
        self.serve(thread, |cpu| put(cpu, Register::Pmcr, ENABLE | reset))
    }

    fn select_event(self, thread: i32, counter: u32, event: u8) -> i32 {
        self.serve(thread, |cpu| {
            (counter != CYCLE_COUNTER && self.takes_event(event)).then_some(())?;
            value_register(cpu, counter)?;
            put(cpu, Register::Pmxevtyper, event.into())
        })
    }

    fn start(self, thread: i32) -> i32 {
        self.serve(thread, |cpu| put(cpu, Register::Pmcntenset, ALL_SEVEN))
    }

    fn stop(self, thread: i32) -> i32 {
        self.serve(thread, |cpu| put(cpu, Register::Pmcntenclr, ALL_SEVEN))
    }

    fn get_counter_value(self, thread: i32, counter: u32, value: &mut u32) -> i32 {
        let mut output = None;
        let result = self.get(thread, counter, &mut output);
        *value = output.unwrap_or(*value);
        result
    }

    fn set_counter_value(self, thread: i32, counter: u32, value: u32) -> i32 {
        self.serve(thread, |cpu| put(cpu, value_register(cpu, counter)?, value))
    }

    fn software_increment(self, mask: u32) -> i32 {
        self.serve(0, |cpu| match mask {
            0x40.. => None,
            // It reads the write-only register, which traps in the model.
            _ if self.is_older() => {
                cpu.read(Register::Pmswinc);
                Some(())
            }
            _ => put(cpu, Register::Pmswinc, mask),
        })
    }

    fn time_base_value(self) -> u64 {
        if !self.serves_time_base() {
            return 0;
        }
        let cycles: u128 = self.threads.iter().map(Cpu::cycles).sum();
        let ticks = (cycles / CYCLES_PER_MICROSECOND) as u64;
        ticks.wrapping_add(self.microseconds.get()) & TIME_BASE_MASK
    }

    fn time_base_frequency(self) -> u32 {
        self.serves_time_base().into()
    }

    fn spin(self, turns: u32) {
        self.cpu().spin(turns);
    }
}

//! A model of the Wii U's `OSSetPerformanceMonitor`.

use core::cell::Cell;

use super::booted;
use crate::console::wiiu::System;
use crate::mock::{Cpu, Mode, Quirk};
use crate::powerpc::{Coprocessor, Espresso, Register};

/// The registers in the order of the mask's bits, and of the arguments.
const WRITTEN: [Register; 6] = [
    Register::Mmcr0,
    Register::Mmcr1,
    Register::Pmc1,
    Register::Pmc2,
    Register::Pmc3,
    Register::Pmc4,
];
const MMCR0_SELECTORS: u32 = 0x1FFF;

/// A model of a Wii U's three cores as an application sees them. `&WiiU` is a `System` for
/// [`wiiu::Monitor`](crate::console::wiiu::Monitor).
#[derive(Debug)]
pub struct WiiU<'h> {
    cores: [Cpu<'h, Espresso>; 3],
    current: Cell<usize>,
    calls: Cell<usize>,
    drops_controls: Cell<bool>,
    emulated: Cell<bool>,
}

impl<'h> WiiU<'h> {
    /// A Wii U whose kernel passes every bit through, with the thread on core 1.
    pub fn new() -> Self {
        let boot = |cpu: &Cpu<'h, Espresso>| {
            cpu.write(Register::Mmcr0, 0);
            cpu.write(Register::Mmcr1, 0);
        };
        Self {
            cores: core::array::from_fn(|seed| booted(seed, boot)),
            current: Cell::new(1),
            calls: Cell::new(0),
            drops_controls: Cell::new(false),
            emulated: Cell::new(false),
        }
    }

    /// The core that the thread runs on.
    pub fn cpu(&self) -> &Cpu<'h, Espresso> {
        &self.cores[self.current.get() % self.cores.len()]
    }

    /// Moves the thread to core 0, 1 or 2, and leaves its counts behind.
    pub fn move_to_core(&self, core: usize) {
        self.current.set(core);
    }

    /// Makes the kernel write only the selectors of MMCR0. Whether the real one does is unknown.
    pub fn set_drops_controls(&self, drops: bool) {
        self.drops_controls.set(drops);
    }

    /// Makes `OSSetPerformanceMonitor` do nothing and the mirrors read 0, as on Cemu.
    pub fn set_emulated(&self, emulated: bool) {
        self.emulated.set(emulated);
        for cpu in &self.cores {
            cpu.set_quirk(Quirk::MirrorsReadZero, emulated);
        }
    }

    /// How many times the application has called `OSSetPerformanceMonitor`.
    pub fn calls(&self) -> usize {
        self.calls.get()
    }

    /// Serves `OSSetPerformanceMonitor` with r3 to r9.
    pub fn os_set_performance_monitor(&self, arguments: [u32; 7]) {
        self.calls.set(self.calls.get().saturating_add(1));
        let [mask, mut values @ ..] = arguments;
        if self.drops_controls.get() {
            values[0] &= MMCR0_SELECTORS;
        }
        let cpu = self.cpu();
        for (bit, (register, value)) in WRITTEN.into_iter().zip(values).enumerate() {
            if mask >> bit & 1 == 1 && !self.emulated.get() {
                cpu.in_mode(Mode::Kernel, || cpu.write(register, value));
            }
        }
    }
}

impl Default for WiiU<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'s, 'h> System for &'s WiiU<'h> {
    type Core = &'s Cpu<'h, Espresso>;

    fn core(self) -> Self::Core {
        self.cpu()
    }

    fn set_performance_monitor(self, arguments: [u32; 7]) {
        self.os_set_performance_monitor(arguments);
    }
}

//! Runs the recipe in the file that `RECIPE` names on two cores, with the `callers` example's work.

#![no_std]
#![no_main]

use core::arch::asm;
use core::fmt::{self, Write};
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::{Acquire, Release};

use aarch64_rt::{InitialPagetable, entry, initial_pagetable, start_core};
use smccc::{Hvc, psci};
use tickmark::Event;
use tickmark::report::log::{Log, Origin, Program};

#[path = "../../../../examples/firmware/examples/callers/work.rs"]
mod work;

include!(env!("RECIPE"));

const PERIOD: u32 = 9973;
const PMU_INTERRUPT: u32 = 23;

/// How many cores have written their logs. They share the UART, so they take turns.
static LOGGED: AtomicUsize = AtomicUsize::new(0);

// A gigabyte of devices, and one of RAM.
initial_pagetable!({
    let mut blocks = [0; 512];
    (blocks[0], blocks[1]) = (0x401, 0x4000_0705);
    InitialPagetable(blocks)
});

/// Stands in for the reader's interrupt controller.
mod gic {
    const DISTRIBUTOR: *mut u32 = 0x0800_0000 as _;
    const INTERFACE: *mut u32 = 0x0801_0000 as _;

    pub fn enable(interrupt: u32) {
        // SAFETY: these are the GIC's registers.
        unsafe {
            DISTRIBUTOR.byte_add(0x100).write_volatile(1 << interrupt);
            DISTRIBUTOR.write_volatile(1);
            INTERFACE.add(1).write_volatile(0xFF);
            INTERFACE.write_volatile(1);
        }
    }

    pub fn acknowledge() -> u32 {
        // SAFETY: this is the GIC's register.
        unsafe { INTERFACE.add(3).read_volatile() }
    }

    pub fn end(interrupt: u32) {
        // SAFETY: this is the GIC's register.
        unsafe { INTERFACE.add(4).write_volatile(interrupt) }
    }
}

struct Uart;

impl Write for Uart {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        const DATA: *mut u32 = 0x0900_0000 as _;
        // SAFETY: this is the UART's register.
        text.bytes()
            .for_each(|byte| unsafe { DATA.write_volatile(byte.into()) });
        Ok(())
    }
}

entry!(start);
fn start(_: u64, _: u64, _: u64, _: u64) -> ! {
    let second = || {
        if run().is_none() {
            exit()
        }
        wait_for_logs(usize::MAX);
    };
    // SAFETY: nothing else uses that stack.
    let started = unsafe { start_core::<Hvc, _, _>(1, &raw mut SECOND_STACK, second) };
    if started.is_ok() && run().is_some() {
        wait_for_logs(2);
        Uart.write_str("verdict: pass\n").ok();
    }
    exit()
}

#[inline(never)]
fn run() -> Option<()> {
    let sampler = &SAMPLERS[this_core()];
    // SAFETY: this is privileged, only this core uses this sampler, and its one handler only samples.
    let mut pmu = unsafe {
        sampler.install();
        asm!("msr daifclr, #2");
        Monitor::<CortexA53>::native().ok()?
    };
    gic::enable(PMU_INTERRUPT);
    sampler.start(&mut pmu, Event::CYCLES, PERIOD).ok()?;
    for _ in 0..work::FRAMES + u32::from(cfg!(feature = "other")) {
        work::frame();
    }
    sampler.stop();

    wait_for_logs(this_core());
    let origin = Origin::cpu(this_core() as u32);
    let mut log = Log::<CortexA53, _>::begin_from(Uart, origin).ok()?;
    // SAFETY: image.ld keeps all the code together.
    log.program(unsafe { Program::linked() }).ok()?;
    let mut table = log.sampling(Event::CYCLES, PERIOD).ok()?;
    log.stacks(&mut table, sampler).ok()?;
    log.end().ok()?;
    LOGGED.store(this_core() + 1, Release);
    Some(())
}

fn wait_for_logs(count: usize) {
    while LOGGED.load(Acquire) < count {
        // SAFETY: it is only a hint, at which QEMU runs the other core.
        unsafe { asm!("yield") };
    }
}

fn exit() -> ! {
    loop {
        psci::system_off::<Hvc>().ok();
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    exit()
}

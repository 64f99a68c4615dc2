//! Runs the recipe in the file that `RECIPE` names, with the `callers` example's work.

#![no_std]
#![no_main]

use core::arch::asm;
use core::fmt::{self, Write};

use tickmark::Event;
use tickmark::report::log::{Log, Program};

#[path = "../../../../examples/firmware/examples/callers/work.rs"]
mod work;

include!(env!("RECIPE"));

const PERIOD: u32 = 4999;
const PMU_INTERRUPT: u32 = 23;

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
        // SAFETY: this is the GIC's acknowledge register.
        unsafe { INTERFACE.add(3).read_volatile() }
    }

    pub fn end(interrupt: u32) {
        // SAFETY: this is the GIC's end-of-interrupt register.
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

#[aarch32_rt::entry]
fn start() -> ! {
    if main().is_some() {
        Uart.write_str("verdict: pass\n").ok();
    }
    exit()
}

#[inline(never)]
fn main() -> Option<()> {
    // SAFETY: this is privileged, on one core, and its one handler only samples.
    let mut pmu = unsafe {
        SAMPLER.install();
        asm!("ldr {0}, =_vector_table", "mcr p15, 0, {0}, c12, c0, 0", "cpsie i", out(reg) _);
        Monitor::<CortexA7>::native().ok()?
    };
    gic::enable(PMU_INTERRUPT);
    SAMPLER.start(&mut pmu, Event::CYCLES, PERIOD).ok()?;
    let mut log = Log::<CortexA7, _>::begin(Uart).ok()?;
    // SAFETY: memory.x keeps all the code together.
    log.program(unsafe { Program::linked() }).ok()?;
    let mut table = log.sampling(Event::CYCLES, PERIOD).ok()?;
    for _ in 0..work::FRAMES {
        work::frame();
        log.stacks(&mut table, &SAMPLER).ok()?;
    }
    SAMPLER.stop();
    log.end().ok().map(drop)
}

fn exit() -> ! {
    // SAFETY: it is semihosting's call to end the run.
    unsafe { asm!("svc 0x123456", in("r0") 0x18, in("r1") 0x2_0026, options(noreturn)) }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    exit()
}

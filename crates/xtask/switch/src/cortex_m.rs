//! Boots on QEMU's mps2-an385, and prints through semihosting.

use core::arch::asm;
use core::fmt::{self, Write};
use core::hint::black_box;

use tickmark::clock::{Monitor, ThreadTime, Timer};
use tickmark::{Error, Pmu};

const SYST_CSR: *mut u32 = 0xE000_E010_usize as _;
const SYST_RVR: *mut u32 = 0xE000_E014_usize as _;
const ENABLE_ON_CORE_CLOCK: u32 = 0b101;

const WRITE_CHARACTER: u32 = 0x03;
const EXIT: u32 = 0x18;
const SUCCESS: usize = 0x2_0026;
const FAILURE: usize = 0x2_0023;

#[unsafe(no_mangle)]
extern "C" fn reset() {
    // SAFETY: every Cortex-M that has SysTick has it here.
    unsafe {
        SYST_RVR.write_volatile(0xFF_FFFF);
        SYST_CSR.write_volatile(ENABLE_ON_CORE_CLOCK);
    }
    black_box((crate::control(black_box(0)), any_clock as fn(_, _) -> _));
    match crate::run_all(&mut Console) {
        Ok(()) => semihost(EXIT, SUCCESS),
        Err(error) => {
            writeln!(Console, "{error}").ok();
            semihost(EXIT, FAILURE);
        }
    }
}

/// A million instructions.
#[inline(never)]
pub fn step_world() {
    // SAFETY: it changes only its own register and the flags.
    unsafe { asm!("2: subs {0}, #1", "bne 2b", inout(reg) 500_000 => _) }
}

/// Never runs. It shows the search for panics a timer that the compiler does not know.
fn any_clock(read: fn() -> u64, timer: Timer) -> Result<(), Error> {
    static TIME: ThreadTime = ThreadTime::new();
    // SAFETY: there is one core.
    let mut pmu = black_box(unsafe { Monitor::new(read, timer)?.sharing(&TIME) });
    let state = pmu.save()?;
    pmu.restore(black_box(&state))
}

struct Console;

impl Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.as_bytes() {
            semihost(
                WRITE_CHARACTER,
                core::ptr::from_ref(byte).expose_provenance(),
            );
        }
        Ok(())
    }
}

fn semihost(operation: u32, argument: usize) {
    // SAFETY: QEMU serves the call, and changes only r0.
    unsafe { asm!("bkpt 0xAB", inout("r0") operation => _, in("r1") argument) }
}

//! The counters' overflow interrupt.

use tickmark::profile::{Registers, Stack};

use crate::boards;

#[derive(Clone, Copy)]
enum Handler {
    Address(fn(usize)),
    Registers(fn(Registers<usize>)),
}

static mut HANDLER: Handler = Handler::Address(|_| {});

/// Routes the overflow interrupt to `handler`, and unmasks this core's interrupts.
///
/// The handler runs masked, and is given the address at which the interrupted code will go on. It
/// must acknowledge the overflow, and put up with calls for which there was none.
///
/// # Safety
/// Call it once. From then on `handler` may run between any two instructions.
pub unsafe fn install(handler: fn(address: usize)) {
    // SAFETY: this is the only call, so no handler is running.
    unsafe { route(Handler::Address(handler)) }
}

/// As [`install`], for a handler that samples stacks.
///
/// # Safety
/// Call it once. From then on `handler` may run between any two instructions.
pub unsafe fn install_with_registers(handler: fn(Registers<usize>)) {
    // SAFETY: this is the only call, so no handler is running.
    unsafe { route(Handler::Registers(handler)) }
}

/// Makes QEMU deliver the next interrupt of event counter `id`, which counts instructions, on time.
/// The monitor must be stopped, and the next counter free.
///
/// QEMU looks for the overflow one instruction too early, and then not until the monitor is read.
/// The next counter is set to run one behind, with no interrupt, which makes it look again.
///
/// # Errors
/// As for the monitor's own calls.
#[cfg(feature = "virt")]
pub fn hasten(pmu: &mut crate::Monitor, id: tickmark::CounterId) -> Result<(), tickmark::Error> {
    use tickmark::{Counter, CounterId, Event, Pmu};

    let value = pmu.counter(id)?.read()?;
    let next = CounterId::new(id.number() + 1);
    let next = if pmu.counters().has(next) {
        next
    } else {
        CounterId::new(0)
    };
    let mut follower = pmu.counter(next)?;
    follower.select(Event::INSTRUCTIONS)?;
    follower.write(value - 1)
}

/// The stack that the start-up code sets.
pub fn stack() -> Stack<'static> {
    unsafe extern "C" {
        static __stack_bottom: u8;
        static __stack_end: u8;
    }
    // SAFETY: the link script puts both in RAM.
    unsafe { Stack::new(&raw const __stack_bottom as usize..&raw const __stack_end as usize) }
}

unsafe fn route(handler: Handler) {
    // SAFETY: interrupts are masked until `route_overflow`, so nothing reads the handler yet.
    unsafe {
        (&raw mut HANDLER).write_volatile(handler);
        boards::route_overflow();
    }
}

pub(crate) fn dispatch(registers: Registers<usize>) {
    // SAFETY: it was written once, before any interrupt.
    match unsafe { (&raw const HANDLER).read_volatile() } {
        Handler::Address(handler) => handler(registers.pc),
        Handler::Registers(handler) => handler(registers),
    }
}

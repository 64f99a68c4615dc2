//! What an exception interrupted, from the frame that the core pushed.

use crate::profile::Registers;

/// The registers of the code that an exception interrupted: `None` if it ran in TrustZone's other state.
///
/// `stack` is the pointer of the stack that `exc_return` names, `exc_return` is `lr` as the handler is entered,
/// and `r7` is the frame pointer then. [`exception_handler!`](super::exception_handler) finds all three.
///
/// ```
/// let frame = [0, 1, 2, 3, 12, 0x0800_0145, 0x0800_0200, 0x0100_0000];
/// // SAFETY: that is a whole frame.
/// let registers = unsafe { tickmark::cortex_m::interrupted(frame.as_ptr(), 0xFFFF_FFF9, 0) }.unwrap();
/// assert_eq!((registers.pc, registers.lr), (0x0800_0200, 0x0800_0145));
/// ```
///
/// # Safety
/// If the frame is in this security state, `stack` must lead to it.
#[inline]
#[allow(unsafe_code)]
pub unsafe fn interrupted(stack: *const u32, exc_return: u32, r7: u32) -> Option<Registers<u32>> {
    const HANDLER_IS_SECURE: u32 = 1 << 0;
    const NO_FLOATS: u32 = 1 << 4;
    const NO_CALLEES_REGISTERS: u32 = 1 << 5;
    const STACK_IS_SECURE: u32 = 1 << 6;
    const WAS_REALIGNED: u32 = 1 << 9;

    // Both bits are set on a core without TrustZone.
    if (exc_return & HANDLER_IS_SECURE == 0) != (exc_return & STACK_IS_SECURE == 0) {
        return None;
    }
    let (frame, fp) = match exc_return & NO_CALLEES_REGISTERS == 0 {
        // SAFETY: a signature, a spare word and r4 to r11 then come first.
        true => (stack.wrapping_add(10), unsafe { stack.add(5).read() }),
        false => (stack, r7),
    };
    // SAFETY: the frame is in this state, and the caller vouches for it.
    let [.., lr, pc, status] = unsafe { frame.cast::<[u32; 8]>().read() };
    let words = if exc_return & NO_FLOATS == 0 { 26 } else { 8 };
    let sp = frame
        .wrapping_add(words + usize::from(status & WAS_REALIGNED != 0))
        .addr() as u32;
    Some(Registers { pc, lr, sp, fp })
}

/// Defines the exception handler `$name`, which gives `$handler`, a `fn(Registers<u32>)`, the registers
/// of the code that it [interrupted](crate::cortex_m::interrupted), on either stack.
///
/// ```ignore
/// // With cortex-m-rt, in place of `#[exception] fn SysTick()`.
/// tickmark::cortex_m::exception_handler!(SysTick => on_tick);
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __cortex_m_exception_handler {
    ($name:ident => $handler:path) => {
        #[allow(non_snake_case)]
        mod $name {
            use super::*;

            #[allow(unsafe_code)]
            extern "C" fn enter(stack: *const u32, exc_return: u32, r7: u32) {
                // SAFETY: the entry below passes the stack's pointer as the exception left it.
                if let Some(registers) = unsafe { $crate::cortex_m::interrupted(stack, exc_return, r7) } {
                    $handler(registers);
                }
            }

            ::core::arch::global_asm!(
                concat!(".pushsection .text.", stringify!($name), ", \"ax\""),
                ".balign 2",
                concat!(".global ", stringify!($name)),
                ".thumb_func",
                concat!(stringify!($name), ":"),
                // Bit 2 of `lr` says which stack has the frame.
                "mov r1, lr", "movs r0, #4", "tst r0, r1",
                "mrs r0, msp", "beq 2f", "mrs r0, psp",
                "2: mov r2, r7", "ldr r3, ={enter}", "bx r3",
                ".ltorg",
                ".popsection",
                enter = sym enter,
            );
        }
    };
}

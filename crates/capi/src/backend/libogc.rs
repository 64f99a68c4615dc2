//! The calls into the libogc glue, which a program may or may not have compiled in.

use tickmark::report::log::Program;

use crate::failure::Outcome;
use crate::types::Handle;

/// The address of one of the glue's functions, which is null without the glue.
#[cfg(any(platform = "gamecube", platform = "wii"))]
macro_rules! weak_address {
    ($name:literal) => {{
        let address: *const ();
        // SAFETY: this only forms an address.
        unsafe {
            core::arch::asm!(
                concat!(".weak ", $name),
                concat!("lis {0}, ", $name, "@ha"),
                concat!("addi {0}, {0}, ", $name, "@l"),
                out(reg_nonzero) address,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        address
    }};
}

/// The program as it was linked, whether or not the glue has its hook in the scheduler.
#[cfg(any(platform = "gamecube", platform = "wii"))]
pub(crate) fn unhooked(program: Program) -> Program {
    type Find = Option<unsafe extern "C" fn(*mut u32) -> usize>;
    let (address, mut word) = (weak_address!("tickmark_ogc_original_"), 0);
    // SAFETY: the glue declares it so, and it only stores one word.
    let site = unsafe {
        let glue = core::mem::transmute::<*const (), Find>(address);
        glue.map_or(0, |find| find(&raw mut word))
    };
    program.with_original(site, word)
}

#[cfg(not(any(platform = "gamecube", platform = "wii")))]
pub(crate) fn unhooked(program: Program) -> Program {
    program
}

/// Starts or stops telling the handle of its thread's switches, where the platform's glue can.
///
/// # Safety
/// The handle must be open.
#[cfg(any(platform = "gamecube", platform = "wii"))]
pub(crate) unsafe fn follow_switches(tm: *mut Handle, is_on: bool) -> Outcome {
    use crate::status::{Status, TICKMARK_OK};

    type Follow = Option<unsafe extern "C" fn(*mut Handle, u32) -> Status>;
    let address = weak_address!("tickmark_ogc_follow_");
    // SAFETY: the glue declares it so, and the rest is the caller's promise.
    let status = unsafe {
        let glue = core::mem::transmute::<*const (), Follow>(address);
        glue.map_or(TICKMARK_OK, |follow| follow(tm, is_on.into()))
    };
    crate::failure::require(status == TICKMARK_OK, status)
}

/// # Safety
/// As on libogc.
#[cfg(not(any(platform = "gamecube", platform = "wii")))]
pub(crate) unsafe fn follow_switches(_tm: *mut Handle, _is_on: bool) -> Outcome {
    Ok(())
}

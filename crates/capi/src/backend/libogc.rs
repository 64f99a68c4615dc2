//! The call into the libogc glue, which a program may or may not have compiled in.

use crate::failure::Outcome;
use crate::types::Handle;

/// Starts or stops telling the handle of its thread's switches, where the platform's glue can.
///
/// # Safety
/// The handle must be open.
#[cfg(any(platform = "gamecube", platform = "wii"))]
pub(crate) unsafe fn follow_switches(tm: *mut Handle, is_on: bool) -> Outcome {
    use crate::status::{Status, TICKMARK_OK};

    type Follow = Option<unsafe extern "C" fn(*mut Handle, u32) -> Status>;
    let address: *const ();
    // SAFETY: this only forms an address, which is null without the glue.
    unsafe {
        core::arch::asm!(
            ".weak tickmark_ogc_follow_",
            "lis {0}, tickmark_ogc_follow_@ha",
            "addi {0}, {0}, tickmark_ogc_follow_@l",
            out(reg_nonzero) address,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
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

//! The functions that are sampled.

use core::hint::black_box;

pub const FRAMES: u32 = 20;
const LIGHT_CALLS: u32 = 2500;

#[inline(never)]
pub fn frame() {
    heavy();
    light();
    // Otherwise the last call would be a jump, and leave no trace of this function.
    black_box(());
}

#[inline(never)]
fn heavy() {
    call_leaf(3 * LIGHT_CALLS);
}

#[inline(never)]
fn light() {
    call_leaf(LIGHT_CALLS);
}

/// Inlined into both callers. The count is hidden, so that they get the same loop.
#[inline(always)]
fn call_leaf(calls: u32) {
    for call in 0..black_box(calls) {
        // Calls of one length would let the samples fall on the same instruction every time.
        leaf(1 + (call.wrapping_mul(0x9E37_79B9) >> 29));
    }
}

/// Short, so that many samples fall where it has no frame yet, or none any more.
#[inline(never)]
fn leaf(turns: u32) {
    for turn in 0..4 * turns {
        black_box(turn);
    }
}

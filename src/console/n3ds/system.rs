//! The 3DS's system call, as the monitor uses it.

/// Reaches the 3DS kernel: the real one, or a model.
pub trait System: Copy {
    /// `svc 0x3E`, from r0 to r3, to r0 to r2.
    fn svc(self, registers: [u32; 4]) -> [u32; 3];

    /// Runs `turns` turns of a load, a subtraction and a branch.
    fn spin(self, turns: u32);
}

//! Device registers.

use core::marker::PhantomData;

/// A register of type `T`.
#[derive(Clone, Copy)]
pub struct Mmio<T = u32>(usize, PhantomData<T>);

impl<T> Mmio<T> {
    /// # Safety
    /// The board must have such a register there, and no access to it may disturb memory.
    pub const unsafe fn at(address: usize) -> Self {
        Self(address, PhantomData)
    }

    pub fn read(self) -> T {
        // SAFETY: `at`'s caller vouched for the address.
        unsafe { (self.0 as *const T).read_volatile() }
    }

    pub fn write(self, value: T) {
        // SAFETY: `at`'s caller vouched for the address.
        unsafe { (self.0 as *mut T).write_volatile(value) }
    }
}

/// Declares the registers that a board's manual puts at these addresses.
macro_rules! registers {
    ($($name:ident: $type:ty = $address:expr;)*) => {$(
        const $name: $crate::boards::mmio::Mmio<$type> = {
            // SAFETY: the address is that of a register which starts no DMA.
            unsafe { $crate::boards::mmio::Mmio::at($address) }
        };
    )*};
}
pub(super) use registers;

//! What user mode can read of the monitor.

use super::{Coprocessor, Native, Register, regs};
use crate::CounterId;

/// The read-only user mirrors and the time base. Privileged code must have set the counters going.
///
/// ```
/// use tickmark::powerpc::{self, Broadway, Mirrors, broadway::*};
/// use tickmark::{Pmu, mock, plan};
///
/// let cpu = mock::Cpu::<Broadway>::new();
/// let _running = powerpc::Monitor::new(&cpu)?.start(&plan![L1_DCACHE_MISSES])?;
///
/// cpu.set_mode(mock::Mode::User);
/// cpu.emit(L1_DCACHE_MISSES, 5);
/// assert_eq!(Mirrors::new(&cpu).read::<2>(), 5);
/// # Ok::<(), tickmark::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Mirrors<B = Native>(B);

impl<B: Coprocessor> Mirrors<B> {
    /// The mirrors behind `sprs`. User mode cannot check the core.
    pub const fn new(sprs: B) -> Self {
        Self(sprs)
    }

    /// Reads counter `N`, in one instruction. PMC1 is 0.
    #[inline(always)]
    pub fn read<const N: u8>(&self) -> u32 {
        const { assert!(N < 4, "the 750 family has counters 0 to 3") };
        self.0.read(regs::mirror(CounterId::new(N)))
    }

    /// The time base.
    #[inline]
    pub fn time_base(&self) -> u64 {
        let before = self.0.read(Register::Tbu);
        let low = self.0.read(Register::Tbl);
        let high = self.0.read(Register::Tbu);
        // After a carry, the moment of the carry lies within this call and serves as well.
        u64::from(high) << 32 | u64::from(if high == before { low } else { 0 })
    }
}

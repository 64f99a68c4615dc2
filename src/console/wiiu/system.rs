//! The Wii U's system call and registers, as the monitor uses them.

use crate::powerpc::Coprocessor;

/// Reaches the Wii U's system: the real one, or a model.
pub trait System: Copy {
    /// The registers of the calling core, of which user mode has the mirrors and the time base.
    type Core: Coprocessor;

    /// The calling core.
    fn core(self) -> Self::Core;

    /// `OSSetPerformanceMonitor`: the [`Mask`], MMCR0, MMCR1, then PMC1 to PMC4.
    fn set_performance_monitor(self, arguments: [u32; 7]);
}

bitflags::bitflags! {
    /// The registers that a call of `OSSetPerformanceMonitor` writes, each as a whole.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Mask: u32 {
        /// The controls, and the events of counters 0 and 1.
        const MMCR0 = 1 << 0;
        /// The events of counters 2 and 3.
        const MMCR1 = 1 << 1;
        /// Counter 0.
        const PMC1 = 1 << 2;
        /// Counter 1.
        const PMC2 = 1 << 3;
        /// Counter 2.
        const PMC3 = 1 << 4;
        /// Counter 3.
        const PMC4 = 1 << 5;
    }
}

//! The Wii U's monitor: its constructor and its own controls.

use super::{Mask, System};
use crate::driver::regs::mask;
use crate::driver::{Caveats, Words};
use crate::powerpc::regs::{self, MMCR0, MMCR1, MODE_FILTER, SELECTORS};
use crate::powerpc::{Coprocessor, Mirrors, Mmcrs, Register};
use crate::{CounterId, Error};

pub(super) const BOTH_MMCRS: Mask = Mask::MMCR0.union(Mask::MMCR1);
/// MMCR0's bits that outlast a `select`.
pub(super) const TUNING: u32 = mask!(MMCR0::THRESHOLD, MMCR0::RTCSELECT);
const MMCR1_SELECTORS: u32 = mask!(MMCR1::PMC3SELECT, MMCR1::PMC4SELECT);

/// The counters of the core that the calling thread is pinned to.
///
/// It stops them by clearing their selectors, and the time base tells whether one had the time to
/// wrap. Mode filters work if the kernel passes them on, which the constructor finds out.
#[derive(Debug)]
pub struct Monitor<S> {
    pub(super) system: S,
    /// What the control registers hold while the monitor runs.
    pub(super) words: Mmcrs,
    pub(super) running: bool,
    /// Whether the mirrors show the selectors that were written, and the other controls too.
    pub(super) shows_selectors: bool,
    pub(super) passes_controls: bool,
    pub(super) caveats: Caveats,
}

#[inline]
pub(super) fn selectors(words: Mmcrs) -> Mmcrs {
    Mmcrs {
        mmcr0: words.mmcr0 & SELECTORS,
        ..words
    }
}

#[inline]
pub(super) fn without_selectors(words: Mmcrs) -> Mmcrs {
    Mmcrs {
        mmcr0: words.mmcr0 & !SELECTORS,
        mmcr1: 0,
    }
}

impl<S: System> Monitor<S> {
    /// Takes over this core's counters, and checks that they move.
    ///
    /// # Errors
    /// [`Error::Disturbed`] if the thread moves to another core meanwhile.
    pub fn new(system: S) -> Result<Self, Error> {
        let mut pmu = Self {
            system,
            words: Mmcrs::default(),
            running: false,
            shows_selectors: false,
            passes_controls: false,
            caveats: Caveats::NONE,
        };
        let controls = Mmcrs {
            mmcr0: MODE_FILTER | TUNING,
            mmcr1: 0,
        };
        let sample = regs::with_event(controls, CounterId::new(0), 1);
        pmu.call(BOTH_MMCRS, sample, Words::ZERO);
        let shown = pmu.mirrored();
        pmu.shows_selectors = selectors(shown) == selectors(sample);
        pmu.passes_controls = shown == sample;
        pmu.caveats = Caveats::probe(&mut pmu)?;
        Ok(pmu)
    }

    /// Reads counter `N` from its mirror, in one instruction. PMC1 is 0.
    #[inline(always)]
    pub fn read<const N: u8>(&self) -> u32 {
        Mirrors::new(self.system.core()).read::<N>()
    }

    /// `OSSetPerformanceMonitor` itself: writes the registers in `mask`, each as a whole.
    ///
    /// A selector of 0 stops its counter. MMCR0's threshold and time base bit outlast a `select`.
    ///
    /// ```
    /// use tickmark::console::wiiu::{Mask, Monitor};
    /// use tickmark::powerpc::{Mmcrs, regs::MMCR0};
    ///
    /// let system = tickmark::mock::WiiU::new();
    /// let mut pmu = Monitor::new(&system)?;
    /// let mmcr0 = MMCR0::PMC1SELECT.val(1).value;
    /// pmu.set_registers(Mask::MMCR0 | Mask::PMC1, Mmcrs { mmcr0, mmcr1: 0 }, [100, 0, 0, 0])?;
    /// system.cpu().spin(1);
    /// assert_eq!(pmu.read::<0>(), 103);
    /// # Ok::<(), tickmark::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Unprivileged`] for any bit but the selectors, the mode filter, the threshold and the
    /// time base bit, and for those three too if the kernel does not pass them on.
    pub fn set_registers(
        &mut self,
        mask: Mask,
        words: Mmcrs,
        values: [u32; 4],
    ) -> Result<(), Error> {
        let mut next = self.expected();
        if mask.contains(Mask::MMCR0) {
            next.mmcr0 = words.mmcr0;
        }
        if mask.contains(Mask::MMCR1) {
            next.mmcr1 = words.mmcr1;
        }
        let controls = next.mmcr0 & !SELECTORS;
        let forbidden = controls & !(MODE_FILTER | TUNING) | next.mmcr1 & !MMCR1_SELECTORS;
        if forbidden != 0 || (controls != 0 && !self.passes_controls) {
            return Err(Error::Unprivileged);
        }
        self.call(mask & Mask::all(), next, values);
        if mask.intersects(BOTH_MMCRS) {
            (self.words, self.running) = (next, selectors(next) != Mmcrs::default());
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn call(&self, mask: Mask, words: Mmcrs, values: [u32; 4]) {
        let ([pmc1, pmc2, pmc3, pmc4], Mmcrs { mmcr0, mmcr1 }) = (values, words);
        self.system
            .set_performance_monitor([mask.bits(), mmcr0, mmcr1, pmc1, pmc2, pmc3, pmc4]);
    }

    #[inline(always)]
    pub(super) fn mirrored(&self) -> Mmcrs {
        Mmcrs {
            mmcr0: self.system.core().read(Register::Ummcr0),
            mmcr1: self.system.core().read(Register::Ummcr1),
        }
    }

    #[inline(always)]
    pub(super) fn expected(&self) -> Mmcrs {
        if self.running {
            self.words
        } else {
            without_selectors(self.words)
        }
    }
}

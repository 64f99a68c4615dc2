//! The PowerPC monitor's interrupt, at vector 0xF00.

use super::monitor::update;
use super::regs::{self, ENABLE_INTERRUPT, FREEZE, HOLDS, INTERRUPT_SOURCES, TIME_BASE_INTERRUPTS};
use super::{Coprocessor, Monitor, Native, PowerPcCore, Register};
use crate::driver::regs::with_bits;
use crate::driver::{Overflow, PerCounter, arm_counter};
use crate::{CounterId, Counters, Error, Interrupts, Pmu};

/// PMC2 to PMC4, which share one interrupt enable.
const OTHERS: Counters = Counters::C1.union(Counters::C2).union(Counters::C3);

/// A periodic interrupt from one PowerPC counter, from [`Interrupts::alarm`].
///
/// Prefer counter 0. The other three share one enable, so an alarm on one of them is refused while
/// another has an event, and must not be joined by one later.
#[derive(Clone, Copy, Debug)]
pub struct Alarm<B = Native> {
    sprs: B,
    counter: Register,
    source: u32,
    reload: u32,
}

/// Adds interrupt sources, and sets ENINT if there is any. The hardware clears ENINT at each
/// interrupt, so a handler calls this too, with none.
#[inline]
pub(super) fn enable(sprs: impl Coprocessor, sources: u32) {
    update(sprs, |mmcr0| {
        let any = (mmcr0 | sources) & INTERRUPT_SOURCES != 0;
        with_bits(mmcr0 | sources, ENABLE_INTERRUPT, any)
    });
}

/// Removes interrupt sources, and ENINT with the last.
fn disable(sprs: impl Coprocessor, sources: u32) {
    update(sprs, |mmcr0| match mmcr0 & !sources {
        left if left & INTERRUPT_SOURCES == 0 => left & !ENABLE_INTERRUPT,
        left => left,
    });
}

pub(super) const fn source_of(id: CounterId) -> u32 {
    regs::sources_of(Counters::only(id))
}

impl<B: Coprocessor> crate::Alarm for Alarm<B> {
    #[inline(always)]
    fn service(&self) -> bool {
        let (sprs, mmcr0) = (self.sprs, self.sprs.read(Register::Mmcr0));
        if mmcr0 & self.source == 0 || sprs.read(self.counter) & Overflow::TopBit.point() == 0 {
            enable(sprs, 0);
            return false;
        }
        // A real Wii crashed on a second interrupt until each of these steps ended before the next.
        // The filters stay, since PMC3 and PMC4 count on.
        sprs.write(Register::Mmcr0, mmcr0 & HOLDS);
        sprs.barrier();
        sprs.write(self.counter, self.reload);
        sprs.barrier();
        sprs.write(Register::Mmcr0, mmcr0 | ENABLE_INTERRUPT);
        sprs.barrier();
        true
    }

    fn cancel(&self) {
        disable(self.sprs, self.source);
        self.sprs.write(self.counter, 0);
    }
}

impl<C: PowerPcCore, B: Coprocessor, const TUNABLE: bool> Monitor<C, B, TUNABLE> {
    /// Accepts the risk of the monitor's interrupt, which is refused until then.
    ///
    /// On the 750, 750CXe and 750FX before DD2.3, this interrupt can corrupt SRR0 if it meets the
    /// decrementer's, and libogc uses the decrementer. Whether the consoles share the erratum is
    /// unknown. An overflow as the core dozes has crashed a Wii, so keep the counters out of an
    /// idle thread that dozes, with [`MarkFilter::Marked`](super::MarkFilter::Marked). Polling is
    /// always safe.
    pub fn allow_interrupts(&mut self) {
        self.interrupts_allowed = true;
    }

    /// Interrupts each time the chosen time base bit rises, until the next `select`.
    ///
    /// # Errors
    /// [`Error::InterruptErratum`] before [`allow_interrupts`](Self::allow_interrupts).
    pub fn set_time_base_interrupt(&mut self, enabled: bool) -> Result<(), Error> {
        if enabled && !self.interrupts_allowed {
            return Err(Error::InterruptErratum);
        }
        if enabled {
            enable(self.sprs, TIME_BASE_INTERRUPTS);
        } else {
            disable(self.sprs, TIME_BASE_INTERRUPTS);
        }
        Ok(())
    }

    fn check_interrupt(&self, id: CounterId) -> Result<(), Error> {
        self.counters().require(id)?;
        if !self.interrupts_allowed {
            Err(Error::InterruptErratum)
        } else if OTHERS.has(id) && self.controls() & FREEZE != 0 {
            Err(Error::ConflictingControls)
        } else {
            Ok(())
        }
    }

    /// The counters that share `id`'s enable, and have an event or have none.
    fn siblings(&self, id: CounterId, in_use: bool) -> Counters {
        OTHERS.filter(|other| {
            OTHERS.has(id) && other != id && regs::has_event(self.shadow.selectors, other) == in_use
        })
    }
}

impl<C: PowerPcCore, B: Coprocessor, const TUNABLE: bool> Interrupts for Monitor<C, B, TUNABLE> {
    type Mask = B;
    type Alarm = Alarm<B>;

    fn mask(&self) -> B {
        self.sprs
    }

    fn is_running(&self) -> bool {
        self.sprs.read(Register::Mmcr0) & regs::DISABLE == 0
    }

    fn enable_interrupt(&mut self, id: CounterId) -> Result<(), Error> {
        self.check_interrupt(id)?;
        // A stale top bit in an idle counter would interrupt for ever.
        for idle in self.siblings(id, false).ids() {
            self.write_one(idle, 0)?;
        }
        self.shadow.interrupting |= Counters::only(id);
        enable(self.sprs, source_of(id));
        Ok(())
    }

    fn disable_interrupt(&mut self, id: CounterId) -> Result<(), Error> {
        self.counters().require(id)?;
        self.shadow.interrupting -= Counters::only(id);
        if !(OTHERS.has(id) && self.shadow.interrupting.intersects(OTHERS)) {
            disable(self.sprs, source_of(id));
        }
        Ok(())
    }

    fn alarm(&mut self, id: CounterId, period: u32) -> Result<Alarm<B>, Error> {
        self.check_interrupt(id)?;
        if !self.siblings(id, true).is_empty() {
            return Err(Error::ConflictingControls);
        }
        let reload = arm_counter(self, id, period)?;
        // The alarm can be cancelled without the monitor's knowledge.
        self.shadow.interrupting -= Counters::only(id);
        Ok(Alarm {
            sprs: self.sprs,
            counter: regs::counter(id),
            source: source_of(id),
            reload,
        })
    }

    fn as_handler<R>(&mut self, body: impl FnOnce(&mut Self) -> R) -> R {
        let result = body(self);
        enable(self.sprs, 0);
        result
    }
}

//! A hart's counters, as the free-running driver takes them.

use core::marker::PhantomData;

use super::regs::{OVERFLOW_INTERRUPT, OVERFLOWED, OWN_COUNTER_RUNS};
use super::{Coprocessor, Hpm, Register, RiscvCore, Span, esp32c3};
use crate::driver::{Selection, Site, ThisCore, Unit, Words, for_each_counter, present};
use crate::event::Facts;
use crate::{CounterId, Counters, Error, Feature};

/// `mhpmcounter3` to `7`.
const HPM: Counters = Counters::first(6).difference(Counters::C0);
/// The event counter that samples: the first, which every core with any has.
const ALARM: (CounterId, Hpm) = (CounterId::new(1), Hpm::H3);

/// The counters of a RISC-V core `C`, behind coprocessor `B`. See [`Monitor`](super::Monitor).
#[derive(Clone, Copy, Debug)]
pub struct Csrs<C, B> {
    pub(super) csrs: B,
    pub(super) member: u8,
    pub(super) has_sscofpmf: bool,
    pub(super) core: PhantomData<(C, ThisCore)>,
}

impl<C: RiscvCore, B: Coprocessor> Csrs<C, B> {
    /// A counter's CSR, and that of its high half on rv32.
    #[inline(always)]
    pub(super) const fn halves(id: CounterId) -> (Register, Register) {
        match Hpm::of(id) {
            _ if C::HAS_OWN_COUNTER => (Register::Mpccr, Register::Mpccr),
            Some(hpm) => (Register::Mhpmcounter(hpm), Register::Mhpmcounterh(hpm)),
            None if id.is_cycles() => (Register::Mcycle, Register::Mcycleh),
            None => (Register::Minstret, Register::Minstreth),
        }
    }

    #[inline(always)]
    const fn selector_of(id: CounterId) -> Option<Register> {
        match Hpm::of(id) {
            _ if C::HAS_OWN_COUNTER => Some(Register::Mpcer),
            Some(hpm) => Some(Register::Mhpmevent(hpm)),
            None => None,
        }
    }

    #[inline(always)]
    fn has_halves(&self) -> bool {
        self.csrs.is_rv32() && !C::HAS_OWN_COUNTER
    }

    #[inline(always)]
    fn event_counters(&self) -> Counters {
        present::<C>(Facts::of_member::<C>(self.member).layout.counters) & HPM
    }

    /// Whether a core that has these counters is sure to have `mcountinhibit`.
    #[inline(always)]
    fn has_inhibit(counters: Counters) -> bool {
        C::HAS_INHIBIT || counters.intersects(HPM & C::LAYOUT.counters)
    }

    /// Whether a counter keeps bit 31, which one that is fixed at 0 or too short does not.
    pub(super) fn is_writable(&self, id: CounterId) -> bool {
        self.write(id, 1 << 31);
        self.read_low(id) >> 31 == 1
    }
}

impl<C: RiscvCore, B: Coprocessor> Unit for Csrs<C, B> {
    type Core = C;
    type Mask = B;

    fn mask(&self) -> B {
        self.csrs
    }

    #[inline(always)]
    fn member(&self) -> u8 {
        self.member
    }

    fn site(&self) -> Site {
        Site::Core {
            is_privileged: true,
            identity: self.csrs.model(),
        }
    }

    #[inline(always)]
    fn start(&self, counters: Counters, codes: &C::Words) {
        if C::HAS_OWN_COUNTER {
            self.csrs.write(Register::Mpcmr, OWN_COUNTER_RUNS);
        // Only `mcountinhibit` can hold a writable `mcycle` still, so the core has one if it does.
        } else if Self::has_inhibit(counters) || !self.csrs.is_moving(Register::Mcycle) {
            self.csrs.zero(Register::Mcountinhibit);
        }
        for_each_counter!(id in counters & C::LAYOUT.counters => {
            if let Some(selector) = Self::selector_of(id) {
                self.csrs.write(selector, codes.wide_of(id));
            }
        });
    }

    #[inline(always)]
    fn rest(&self, counters: Counters) {
        for_each_counter!(id in counters & C::LAYOUT.counters => match Self::selector_of(id) {
            // The boot ROM's delays count on it.
            Some(Register::Mpcer) => self.csrs.write(Register::Mpcer, esp32c3::CYCLES.code()),
            Some(selector) => self.csrs.zero(selector),
            None => {}
        });
    }

    #[inline(always)]
    fn enabled(&self, counters: Counters) -> Counters {
        if C::HAS_OWN_COUNTER {
            let runs = self.csrs.read(Register::Mpcmr) == OWN_COUNTER_RUNS;
            return if runs { counters } else { Counters::empty() };
        }
        if Self::has_inhibit(counters) {
            // Bit 0 is `mcycle`'s, and from bit 2 on they are in the counters' order.
            let inhibited = self.csrs.read(Register::Mcountinhibit) as u32;
            return counters - Counters::from_bits_retain(inhibited << 31 | inhibited >> 2);
        }
        let mut moving = Counters::empty();
        for_each_counter!(id in counters - HPM => {
            moving.set(Counters::only(id), self.csrs.is_moving(Self::halves(id).0));
        });
        moving
    }

    #[inline(always)]
    fn selector(&self, id: CounterId) -> u64 {
        Self::selector_of(id).map_or(0, |selector| self.csrs.read(selector))
    }

    #[inline(always)]
    fn has_code(&self, id: CounterId, code: u64) -> bool {
        Self::selector_of(id).is_none() || self.selector(id) & !OVERFLOWED == code
    }

    #[inline(always)]
    fn read_low(&self, id: CounterId) -> u32 {
        self.csrs.read(Self::halves(id).0) as u32
    }

    #[inline(always)]
    fn read(&self, id: CounterId) -> u64 {
        let (low, high) = Self::halves(id);
        if !self.has_halves() {
            return self.csrs.read(low);
        }
        // The low half may carry between two reads.
        loop {
            let (before, low) = (self.csrs.read(high), self.csrs.read(low));
            if self.csrs.read(high) == before {
                return before << 32 | low;
            }
        }
    }

    #[inline(always)]
    fn write(&self, id: CounterId, value: u64) {
        let (low, high) = Self::halves(id);
        if !self.has_halves() {
            return self.csrs.write(low, value);
        }
        // From 0 the low half cannot carry into the new high one.
        self.csrs.zero(low);
        self.csrs.write(high, value >> 32);
        self.csrs.write(low, (value as u32).into());
    }

    #[inline(always)]
    fn zero(&self, id: CounterId) {
        let (low, high) = Self::halves(id);
        self.csrs.zero(low);
        if self.has_halves() {
            self.csrs.zero(high);
        }
    }

    #[inline(always)]
    fn enclose<R>(
        &self,
        counters: Counters,
        origin: u32,
        work: impl FnOnce() -> R,
    ) -> (R, C::Words) {
        if self.has_halves() {
            // The assembly writes only the low halves, and always those of both fixed counters.
            for_each_counter!(id in counters | Counters::CYCLES | Counters::C0 => self.zero(id));
        }
        let span = match counters.intersects(HPM) {
            _ if C::HAS_OWN_COUNTER => Span::Own,
            true => Span::All,
            false => Span::Fixed,
        };
        let (result, [first, rest @ ..]) = self.csrs.enclose(span, origin, work);
        let mut counts = C::Words::ZERO;
        for_each_counter!(id in counters => counts.set(id, match C::HAS_OWN_COUNTER || id.is_cycles() {
            true => first,
            false => rest.of(id),
        }));
        (result, counts)
    }

    #[inline(always)]
    fn spin(&self, turns: u32) {
        self.csrs.spin(turns);
    }

    fn working(&self, untested: Counters) -> Counters {
        untested.filter(|id| self.is_writable(id))
    }

    #[inline(always)]
    fn check(&self, selection: &Selection<C>) -> Result<(), Error> {
        let selected = selection.counters() & HPM;
        for_each_counter!(id in selected => {
            let code = selection.code(id).unwrap_or(0);
            let fits = !self.csrs.is_rv32() || code >> 32 == 0;
            Error::CodeTooWide { code: u32::MAX, bits: 32 }.unless(fits)?;
            if C::COUNTS_EVENTS_ONCE {
                for_each_counter!(earlier in selected & Counters::first(id.number()) => {
                    Error::CannotCount(id).unless(selection.code(earlier) != Some(code))?;
                });
            }
        });
        Ok(())
    }

    #[inline(always)]
    fn take_over(&self) {
        if C::COUNTS_EVENTS_ONCE {
            self.rest(self.event_counters());
        }
    }

    fn alarm(&self) -> Result<CounterId, Error> {
        let has_it = self.has_sscofpmf && !self.event_counters().is_empty();
        Error::Lacks(Feature::OverflowInterrupt).unless(has_it)?;
        Ok(ALARM.0)
    }

    #[inline(always)]
    fn interrupting(&self) -> Counters {
        // Without event counters, that bit of `mie` may be a device's.
        let is_enabled = !self.event_counters().is_empty()
            && self.csrs.read(Register::Mie) & OVERFLOW_INTERRUPT != 0;
        match is_enabled {
            true => Counters::only(ALARM.0),
            false => Counters::empty(),
        }
    }

    #[inline(always)]
    fn set_interrupt(&self, is_enabled: bool) {
        match is_enabled {
            _ if self.event_counters().is_empty() => {}
            true => self.csrs.set_bits(Register::Mie, OVERFLOW_INTERRUPT),
            false => self.csrs.clear_bits(Register::Mie, OVERFLOW_INTERRUPT),
        }
    }

    #[inline(always)]
    fn acknowledge(&self) -> bool {
        let was_pending = self.csrs.read(Register::Mip) & OVERFLOW_INTERRUPT != 0;
        match self.csrs.is_rv32() {
            true => (self.csrs).clear_bits(Register::Mhpmeventh(ALARM.1), OVERFLOWED >> 32),
            false => (self.csrs).clear_bits(Register::Mhpmevent(ALARM.1), OVERFLOWED),
        }
        // One that came after the read must stay pending.
        if was_pending {
            self.csrs.clear_bits(Register::Mip, OVERFLOW_INTERRUPT);
        }
        was_pending
    }
}

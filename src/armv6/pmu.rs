//! `Pmu` for the ARM11 monitor.

use super::monitor::{acknowledge, read_counters, register_of, update, write_counters};
use super::regs::{self, DIVIDER, ENABLE, EXPORT};
use super::{Arm11Core, Coprocessor, Monitor, Register};
use crate::driver::{
    Caveats, Driver, Look, Overflow, PerCounter, Reading, Selection, Site, counter_handle,
    for_each_counter, raise_flags,
};
use crate::{CounterId, Counters, Error, Pmu};

/// An ARM11 monitor as a plain value, from [`Pmu::save`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    settings: u32,
    flags: Counters,
    words: [u32; 3],
}

impl<C: Arm11Core, B: Coprocessor, const TUNABLE: bool> Monitor<C, B, TUNABLE> {
    /// The word that selects, zeroes, clears the flags and starts.
    #[inline(always)]
    fn start_word(&self, selection: &Selection<C>) -> Result<u32, Error> {
        selection.require_bits(|_| 8)?;
        Ok(regs::start_word(selection) | self.controls())
    }
}

impl<C: Arm11Core, B: Coprocessor, const TUNABLE: bool> Pmu for Monitor<C, B, TUNABLE> {
    type Core = C;
    type State = State;

    counter_handle!();

    #[inline(always)]
    fn counters(&self) -> Counters {
        C::LAYOUT.counters
    }

    #[inline(always)]
    fn caveats(&self) -> Caveats {
        self.caveats.with_divider(self.controls() & DIVIDER != 0)
    }

    #[inline]
    fn resume(&mut self) -> Result<(), Error> {
        update::<C>(self.cp15, |pmcr| pmcr | ENABLE);
        Ok(())
    }

    #[inline]
    fn stop(&mut self) -> Result<(), Error> {
        update::<C>(self.cp15, |pmcr| pmcr & !ENABLE);
        Ok(())
    }

    #[inline]
    fn overflowed(&self) -> Result<Counters, Error> {
        Ok(regs::flagged(self.cp15.read(Register::Pmcr)) & self.counters())
    }

    fn save(&mut self) -> Result<State, Error> {
        let settings = regs::settings::<C>(self.cp15.read(Register::Pmcr));
        self.cp15.write(Register::Pmcr, settings & !ENABLE);
        Ok(State {
            settings,
            flags: self.overflowed()?,
            words: self.peek(self.counters())?,
        })
    }

    fn restore(&mut self, state: &State) -> Result<(), Error> {
        let controls = state.settings & (DIVIDER | EXPORT);
        if !TUNABLE && controls != 0 {
            return Err(Error::ConflictingControls);
        }
        self.controls = controls;
        raise_flags(self, state.flags)?;
        write_counters(self.cp15, state.words);
        self.cp15.write(Register::Pmcr, state.settings);
        Ok(())
    }
}

impl<C: Arm11Core, B: Coprocessor, const TUNABLE: bool> Driver<C> for Monitor<C, B, TUNABLE> {
    /// PMCR's value for the stop. `enclose` flips the bits that other code changed.
    type Token = u32;

    const OVERFLOW: Overflow = Overflow::Flag;

    /// The start word, and the bits of it that bear on the counters.
    fn prepare(&self, selection: &Selection<C>) -> Result<[u32; 3], Error> {
        let alive = (selection.counters() - self.caveats.dead()).ids();
        let bearing = alive.fold(0, |all, id| all | regs::bearing_on(id));
        Ok([self.start_word(selection)?, bearing, 0])
    }

    #[inline(always)]
    fn launch(
        &mut self,
        selection: &Selection<C>,
        words: &mut [u32; 3],
        start: Option<u32>,
    ) -> Result<(), Error> {
        if TUNABLE {
            *words = self.prepare(selection)?;
        }
        let Some(value) = start else {
            self.clear_overflow(self.counters())?;
            self.cp15.write(Register::Pmcr, words[0] & !ENABLE);
            return Ok(());
        };
        self.cp15.write(Register::Pmcr, words[0]);
        write_counters(self.cp15, [value; 3]);
        Ok(())
    }

    #[inline(always)]
    fn read_own(
        &mut self,
        counters: Counters,
        [start, bearing, _]: &[u32; 3],
        interrupting: Counters,
        look: Look,
        mut take: impl FnMut(CounterId, u64),
    ) -> Result<bool, Error> {
        let pmcr = self.cp15.read(Register::Pmcr);
        Error::Disturbed
            .unless((pmcr ^ start ^ regs::interrupts_of(interrupting)) & bearing == 0)?;
        if look == Look::Stop {
            self.cp15
                .write(Register::Pmcr, regs::settings::<C>(pmcr) & !ENABLE);
        }
        for_each_counter!(id in counters & self.counters() => {
            take(id, self.cp15.read(register_of(id)).into());
        });
        Ok(true)
    }

    #[inline(always)]
    fn peek(&self, counters: Counters) -> Result<[u32; 3], Error> {
        self.counters().require_all(counters)?;
        Ok(read_counters(self.cp15, counters))
    }

    fn clear_overflow(&mut self, counters: Counters) -> Result<(), Error> {
        self.counters().require_all(counters)?;
        let pmcr = self.cp15.read(Register::Pmcr);
        acknowledge::<C>(self.cp15, pmcr, regs::flags_of(counters));
        Ok(())
    }

    #[inline]
    fn spin(&self, turns: u32) {
        self.cp15.spin(turns);
    }

    fn interrupting(&self) -> Counters {
        let pmcr = self.cp15.read(Register::Pmcr);
        self.counters()
            .filter(|id| pmcr & regs::interrupts_of(Counters::only(id)) != 0)
    }

    #[inline(always)]
    fn member(&self) -> u8 {
        self.member
    }

    fn site(&self) -> Site {
        Site::Core {
            is_privileged: self.cp15.is_privileged(),
            identity: self.cp15.model(),
        }
    }

    #[inline(always)]
    fn open(&mut self, selection: &Selection<C>) -> Result<u32, Error> {
        Ok(self.cp15.open(self.start_word(selection)?, self.controls()))
    }

    #[inline(always)]
    fn close(&mut self, _: &Selection<C>, stop: &mut u32) {
        self.cp15.write(Register::Pmcr, *stop);
    }

    #[inline(always)]
    fn reopen(&mut self, selection: &Selection<C>, stop: &mut u32) {
        let resume = regs::events(selection) | self.controls() | ENABLE;
        *stop = self.cp15.open(resume, *stop);
    }

    #[inline(always)]
    fn collect(&mut self, selection: &Selection<C>, token: &u32) -> Result<Reading<C>, Error> {
        // The flags come last, so that they cover a wrap up to the moment of each read.
        let words = read_counters(self.cp15, selection.counters());
        let flags = regs::flagged(self.cp15.read(Register::Pmcr));
        Ok(Reading::new(words, flags).changed_by(token ^ self.controls()))
    }

    #[inline(always)]
    fn enclose<R>(
        &mut self,
        selection: &Selection<C>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, u32), Error> {
        let (start, stop) = (self.start_word(selection)?, self.controls());
        let (result, pmcr) = self.cp15.enclose_and_read(start, stop, work);
        Ok((result, stop ^ ((pmcr ^ start) & regs::BEARING_ON_ANY)))
    }
}

impl<C: Arm11Core, B: Coprocessor, const TUNABLE: bool> PerCounter for Monitor<C, B, TUNABLE> {
    fn select_one(&mut self, id: CounterId, selection: &Selection<C>) -> Result<(), Error> {
        selection.require_bits(|_| 8)?;
        if let Some(code) = selection.code(id) {
            update::<C>(self.cp15, |pmcr| regs::with_event(pmcr, id, code));
        }
        Ok(())
    }

    #[inline]
    fn write_one(&mut self, id: CounterId, value: u32) -> Result<(), Error> {
        self.cp15.write(register_of(id), value);
        Ok(())
    }
}

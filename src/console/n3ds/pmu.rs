//! `Pmu` over the 3DS kernel's free-running counts.

use super::counter::Account;
use super::monitor::{COUNTERS, code_of};
use super::{Monitor, Register, State, System, WideCounter};
use crate::armv6::Arm11MpCore;
use crate::driver::{
    Caveats, Driver, Look, Overflow, Selection, Stamp, Words, for_each_counter, window_methods,
};
use crate::{CounterId, Counters, Error, Pmu};

#[inline(always)]
fn word_of(code: u16, account: Account) -> u32 {
    u32::from(account.falls) << 16 | u32::from(code)
}

impl<S: System> Pmu for Monitor<S> {
    type Core = Arm11MpCore;
    type Counter<'a>
        = WideCounter<'a, S>
    where
        Self: 'a;
    type State = State;

    fn counter(&mut self, id: CounterId) -> Result<WideCounter<'_, S>, Error> {
        COUNTERS.require(id)?;
        Ok(WideCounter { pmu: self, id })
    }

    #[inline(always)]
    fn counters(&self) -> Counters {
        COUNTERS
    }

    #[inline(always)]
    fn caveats(&self) -> Caveats {
        let caveats = self.caveats.with_divider(self.state.divided);
        match self.lost_events {
            true => caveats.with_dead(COUNTERS - Counters::CYCLES),
            false => caveats,
        }
    }

    fn resume(&mut self) -> Result<(), Error> {
        if !self.state.running {
            for id in self.state.selection.counters().ids() {
                self.state.accounts[<[u32; 3]>::index(id)].seen =
                    self.lock.value(Register::of(id))?;
            }
            self.state.running = true;
        }
        Ok(())
    }

    fn stop(&mut self) -> Result<(), Error> {
        self.amend(self.state.selection.counters(), |_| ())?;
        self.state.running = false;
        Ok(())
    }

    #[inline(always)]
    fn overflowed(&self) -> Result<Counters, Error> {
        let mut found = Counters::empty();
        for_each_counter!(id in COUNTERS => found.set(Counters::only(id), self.account(id)?.carried));
        Ok(found)
    }

    fn save(&mut self) -> Result<State, Error> {
        let running = self.state.running;
        self.stop()?;
        // What the kernel's values were is no part of the state: a resume reads them afresh.
        let accounts = self.state.accounts.map(|kept| Account { seen: 0, ..kept });
        Ok(State {
            accounts,
            running,
            ..self.state
        })
    }

    fn restore(&mut self, state: &State) -> Result<(), Error> {
        let was_divided = self.state.divided;
        self.set_divider(state.divided)?;
        if let Err(failure) = self.adopt(State {
            running: false,
            ..*state
        }) {
            return self.set_divider(was_divided).and(Err(failure));
        }
        if state.running { self.resume() } else { Ok(()) }
    }
}

impl<S: System> Driver<Arm11MpCore> for Monitor<S> {
    const OVERFLOW: Overflow = Overflow::Flag;
    const READS_BY_CALL: bool = true;

    window_methods!();

    /// Each counter's code, and above it how often its value has fallen.
    fn prepare(&self, selection: &Selection<Arm11MpCore>) -> Result<[u32; 3], Error> {
        let mut words = [0; 3];
        for id in selection.counters().ids() {
            let code = code_of(selection, self.state.divided, id).unwrap_or(0);
            words.set(
                id,
                word_of(code, self.state.accounts[<[u32; 3]>::index(id)]),
            );
        }
        Ok(words)
    }

    #[inline(always)]
    fn launch(
        &mut self,
        selection: &Selection<Arm11MpCore>,
        words: &mut [u32; 3],
        start: Option<u32>,
    ) -> Result<(), Error> {
        let (counters, divided) = (selection.counters(), self.state.divided);
        for_each_counter!(id in counters => {
            let code = code_of(selection, divided, id).unwrap_or(0);
            words.set(id, word_of(code, Account::default()));
            if let Err(failure) = self.lock.set_event(Register::of(id), code) {
                self.put_events_back();
                return Err(failure);
            }
        });
        (self.state.selection, self.state.running, self.lost_events) = (*selection, false, false);
        for_each_counter!(id in COUNTERS => {
            let mut account = Account::default();
            if let Some(value) = start.filter(|_| counters.has(id)) {
                (account.value, account.seen) = (value.into(), self.lock.value(Register::of(id))?);
            }
            self.state.accounts[<[u32; 3]>::index(id)] = account;
        });
        self.state.running = start.is_some();
        Ok(())
    }

    #[inline(always)]
    fn read_own(
        &mut self,
        counters: Counters,
        words: &[u32; 3],
        _: Counters,
        look: Look,
        mut take: impl FnMut(CounterId, u64),
    ) -> Result<bool, Error> {
        let counters = counters & COUNTERS;
        Error::Disturbed
            .unless(self.state.running && self.state.selection.counters().contains(counters))?;
        let mut now = [0; 3];
        for_each_counter!(id in counters => now[<[u32; 3]>::index(id)] = self.lock.value(Register::of(id))?);
        let mut is_ours = true;
        for_each_counter!(id in counters => {
            let (at, code) = (<[u32; 3]>::index(id), self.state.code(id).unwrap_or(0));
            let account = self.state.accounts[at];
            let shown = if self.shows_events { self.lock.event(Register::of(id))? } else { code };
            Error::Disturbed.unless(shown == code)?;
            is_ours &= now[at] >= account.seen && word_of(code, account) == words.of(id);
        });
        for_each_counter!(id in counters => {
            let at = <[u32; 3]>::index(id);
            self.state.accounts[at] = self.state.accounts[at].at(now[at]);
            take(id, (self.state.accounts[at].value as u32).into());
        });
        self.state.running = !(look == Look::Stop && is_ours);
        Ok(is_ours)
    }

    #[inline(always)]
    fn peek(&self, counters: Counters) -> Result<[u32; 3], Error> {
        COUNTERS.require_all(counters)?;
        let mut words = [0; 3];
        for_each_counter!(id in counters & COUNTERS => words.set(id, self.account(id)?.value as u32));
        Ok(words)
    }

    fn clear_overflow(&mut self, counters: Counters) -> Result<(), Error> {
        self.amend(counters, |account| account.carried = false)
    }

    fn spin(&self, turns: u32) {
        self.lock.system.spin(turns);
    }

    /// The kernel's 64-bit cycle count shows laps that one flag cannot.
    #[inline(always)]
    fn stamp(&self) -> Result<Option<Stamp>, Error> {
        let ticks = self.lock.value(Register::CCNT)?;
        let cycles_per_tick = self.caveats().step(CounterId::CYCLES);
        Ok(Some(Stamp::new(ticks, 64, cycles_per_tick as u32)))
    }
}

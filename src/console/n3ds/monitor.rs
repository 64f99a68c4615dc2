//! [`Pmu`] over the 3DS kernel's free-running counts.

use super::counter::Account;
use super::{Lock, Register, Registers, System, WideCounter};
use crate::armv6::Arm11MpCore;
use crate::console::Token;
use crate::console::window::window_methods;
use crate::driver::{Caveats, Overflow, Selection, Stamp, Words};
use crate::{Core, CounterId, Counters, Error, Event, Pmu};

const COUNTERS: Counters = Arm11MpCore::LAYOUT.counters;
const EVERY_CYCLE: u16 = 0xFF;
const EVERY_64TH_CYCLE: u16 = 0xFFF;

const fn cycle_code(divided: bool) -> u16 {
    if divided {
        EVERY_64TH_CYCLE
    } else {
        EVERY_CYCLE
    }
}

/// The whole of a 3DS [`Monitor`], from [`Pmu::save`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    accounts: [Account; 3],
    selection: Selection<Arm11MpCore>,
    running: bool,
    divided: bool,
}

impl State {
    /// A selected counter's event, as the kernel has it.
    fn code(&self, id: CounterId) -> Option<u16> {
        let code = self.selection.code(id)?;
        Some(if id.is_cycles() {
            cycle_code(self.divided)
        } else {
            code
        })
    }
}

/// The counters of the core that the calling thread runs on.
///
/// The kernel cannot stop them, so this takes differences of its 64-bit values. A window longer
/// than 2³² events is marked as wrapped, and [`Counter::read`](crate::Counter::read) then still has
/// the whole count.
#[derive(Debug)]
pub struct Monitor<S: System> {
    pub(super) lock: Lock<S>,
    state: State,
    caveats: Caveats,
    /// Whether the kernel gives back the events that it was given, which emulators do not.
    shows_events: bool,
    /// Whether failed calls have left the counters with events that nobody knows.
    lost_events: bool,
    /// The snoop counters that have an event, and those of them that were seen to count.
    pub(super) snooping: Registers,
    pub(super) snoops_alive: Registers,
}

impl<S: System> Monitor<S> {
    /// Takes the lock until the monitor is dropped, and checks that the counters move.
    ///
    /// # Errors
    /// [`Error::System`], above all if someone else holds the lock.
    pub fn new(system: S) -> Result<Self, Error> {
        Self::with_lock(Lock::take(system)?)
    }

    /// As [`new`](Self::new), under a lock that is held already.
    ///
    /// # Errors
    /// [`Error::System`].
    pub fn with_lock(lock: Lock<S>) -> Result<Self, Error> {
        lock.set_wide(true)?;
        let mut pmu: Self = Self {
            lock,
            state: State {
                accounts: [Account::default(); 3],
                selection: Selection::EMPTY,
                running: false,
                divided: false,
            },
            caveats: Caveats::NONE,
            shows_events: false,
            lost_events: false,
            snooping: Registers::empty(),
            snoops_alive: Registers::empty(),
        };
        pmu.set_divider(false)?;
        pmu.shows_events = pmu.lock.event(Register::CCNT)? == EVERY_CYCLE;
        pmu.caveats = Caveats::probe(&mut pmu)?;
        Ok(pmu)
    }

    /// Gives up the monitor and keeps the lock.
    pub fn into_lock(self) -> Lock<S> {
        self.lock
    }

    /// Makes the cycle counter tick once in 64 cycles. Counts are scaled back, and approximate.
    ///
    /// # Errors
    /// [`Error::System`].
    pub fn set_divider(&mut self, divided: bool) -> Result<(), Error> {
        self.lock.set_event(Register::CCNT, cycle_code(divided))?;
        self.state.divided = divided;
        Ok(())
    }

    /// A counter's account as of now.
    pub(super) fn account(&self, id: CounterId) -> Result<Account, Error> {
        let account: Account = self.state.accounts[<[u32; 3]>::index(id)];
        if self.state.running && self.state.selection.counters().has(id) {
            Ok(account.at(self.lock.value(Register::of(id))?))
        } else {
            Ok(account)
        }
    }

    /// Brings these accounts up to date and changes them: all or, if a call fails, none.
    pub(super) fn amend(
        &mut self,
        counters: Counters,
        change: impl Fn(&mut Account),
    ) -> Result<(), Error> {
        COUNTERS.require_all(counters)?;
        let mut accounts: [Account; 3] = self.state.accounts;
        for (id, account) in COUNTERS.ids().zip(&mut accounts) {
            if counters.has(id) {
                *account = self.account(id)?;
                change(account);
            }
        }
        self.state.accounts = accounts;
        Ok(())
    }

    /// Tells the kernel of a state's events, then adopts it. A failure puts the old events back.
    fn adopt(&mut self, state: State) -> Result<(), Error> {
        let outcome: Result<(), Error> = self.set_events(&state);
        if outcome.is_ok() {
            (self.state, self.lost_events) = (state, false);
        } else {
            self.lost_events = self.set_events(&self.state).is_err();
        }
        outcome
    }

    fn set_events(&self, state: &State) -> Result<(), Error> {
        (COUNTERS.ids())
            .filter_map(|id| Some((Register::of(id), state.code(id)?)))
            .try_for_each(|(register, code)| self.lock.set_event(register, code))
    }

    pub(super) fn select_one(
        &mut self,
        id: CounterId,
        event: Event<Arm11MpCore>,
    ) -> Result<(), Error> {
        Selection::single(id, event)?;
        let mut state: State = self.state;
        if !state.selection.counters().has(id) {
            state.accounts[<[u32; 3]>::index(id)].seen = self.lock.value(Register::of(id))?;
        }
        state.selection.set(id, event);
        self.adopt(state)
    }
}

impl<S: System> Pmu for Monitor<S> {
    type Core = Arm11MpCore;
    type Counter<'a>
        = WideCounter<'a, S>
    where
        Self: 'a;
    type State = State;

    const OVERFLOW: Overflow = Overflow::Flag;
    const READS_BY_CALL: bool = true;

    window_methods!();

    fn counters(&self) -> Counters {
        COUNTERS
    }

    fn caveats(&self) -> Caveats {
        let caveats = self.caveats.with_divider(self.state.divided);
        match self.lost_events {
            true => caveats.with_dead(COUNTERS - Counters::CYCLES),
            false => caveats,
        }
    }

    fn counter(&mut self, id: CounterId) -> Result<WideCounter<'_, S>, Error> {
        COUNTERS.require(id)?;
        Ok(WideCounter { pmu: self, id })
    }

    fn select(&mut self, selection: &Selection<Arm11MpCore>) -> Result<(), Error> {
        self.adopt(State {
            accounts: [Account::default(); 3],
            selection: *selection,
            running: false,
            ..self.state
        })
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

    fn peek(&self, counters: Counters) -> Result<[u32; 3], Error> {
        COUNTERS.require_all(counters)?;
        let mut words: [u32; 3] = Words::ZERO;
        for id in counters.ids() {
            words.set(id, self.account(id)?.value as u32);
        }
        Ok(words)
    }

    fn overflowed(&self) -> Result<Counters, Error> {
        COUNTERS.ids().try_fold(Counters::empty(), |mut found, id| {
            found.set(Counters::only(id), self.account(id)?.carried);
            Ok(found)
        })
    }

    fn clear_overflow(&mut self, counters: Counters) -> Result<(), Error> {
        self.amend(counters, |account| account.carried = false)
    }

    fn is_running(&self, _: Counters) -> bool {
        self.state.running
    }

    fn settings(&self, counters: Counters) -> Result<[u32; 3], Error> {
        let mut words = [0; 3];
        for id in (counters & COUNTERS).ids() {
            let Some(code) = self.state.code(id) else {
                continue;
            };
            if self.shows_events && self.lock.event(Register::of(id))? != code {
                return Err(Error::Disturbed);
            }
            let (falls, running) = (self.account(id)?.falls, self.state.running);
            words.set(
                id,
                u32::from(code) << 16 | u32::from(falls) << 1 | u32::from(running),
            );
        }
        Ok(words)
    }

    fn save(&mut self) -> Result<State, Error> {
        let running: bool = self.state.running;
        self.stop()?;
        // What the kernel's values were is no part of the state: a resume reads them afresh.
        let accounts: [Account; 3] = self.state.accounts.map(|kept| Account { seen: 0, ..kept });
        Ok(State {
            accounts,
            running,
            ..self.state
        })
    }

    fn restore(&mut self, state: &State) -> Result<(), Error> {
        let was_divided: bool = self.state.divided;
        self.set_divider(state.divided)?;
        if let Err(failure) = self.adopt(State {
            running: false,
            ..*state
        }) {
            return self.set_divider(was_divided).and(Err(failure));
        }
        if state.running { self.resume() } else { Ok(()) }
    }

    fn stamp(&self) -> Option<Stamp> {
        self.try_stamp().ok()?
    }

    /// The kernel's 64-bit cycle count shows laps that one flag cannot.
    fn try_stamp(&self) -> Result<Option<Stamp>, Error> {
        let ticks = self.lock.value(Register::CCNT)?;
        let cycles_per_tick = self.caveats().step(CounterId::CYCLES);
        Ok(Some(Stamp::new(ticks, 64, cycles_per_tick as u32)))
    }

    fn spin(&self, turns: u32) {
        self.lock.system.spin(turns);
    }
}

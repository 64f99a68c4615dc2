//! Finds out whether a monitor's counters move.

use super::{Caveats, Selection, Words, WordsOf};
use crate::event::{Choices, Facts};
use crate::{Core, CounterId, Counters, Error, Event, Pmu};

/// Long enough to move a divided cycle counter.
const TURNS: u32 = 128;

/// More than the loop can take, even with the thread switched out for a while.
const JUNK: u32 = 1 << 30;

/// Whether a counter moves under these choices.
type Trial<'t> = &'t mut dyn FnMut(&Choices, CounterId) -> Result<bool, Error>;

impl Caveats {
    /// Runs the known loop under cycles, instructions and loads on each counter, and notes what
    /// does not move. It leaves the monitor stopped, with nothing selected.
    ///
    /// # Errors
    /// [`Error::StorageTooSmall`] if the core's `Words` has no word for each counter. Otherwise
    /// only if a console's system call fails.
    pub fn probe<P: Pmu>(pmu: &mut P) -> Result<Self, Error> {
        let words = const { P::Core::LAYOUT.words() };
        if WordsOf::<P>::LEN < words {
            return Err(Error::StorageTooSmall(words));
        }
        let (core, counters) = (Facts::of_member::<P::Core>(pmu.member()), pmu.counters());
        let caveats = Self::from_trials(core, counters, &mut |choices, id| {
            moves(pmu, &Selection::of(*choices), id)
        })?;
        pmu.select(&Selection::EMPTY)?;
        Ok(caveats)
    }

    #[inline(never)]
    fn from_trials(core: &Facts, counters: Counters, moves: Trial<'_>) -> Result<Self, Error> {
        let mut caveats = Self::NONE;
        let mut alive = Counters::empty();
        for (index, event) in core.probed.iter().enumerate() {
            let event = event.in_modes(event.modes() | core.layout.modes);
            let able = event.counters() & counters;
            let mut moved = false;
            for id in able.ids() {
                let mut choices = Choices::empty(false);
                choices.set(core, id, &event);
                if !(moved && alive.has(id)) && moves(&choices, id)? {
                    alive |= Counters::only(id);
                    moved = true;
                }
            }
            if !able.is_empty() {
                caveats = caveats.with_probed(index, moved);
            }
        }
        Ok(caveats.with_dead(counters - alive))
    }
}

/// The event, counting in whichever mode the caller happens to run.
pub(crate) fn in_every_mode<C: Core>(event: Event<C>) -> Event<C> {
    event.in_modes(event.modes() | event.facts().layout.modes)
}

/// Whether the counter rises twice running, which a constant does not, and by a sane amount.
fn moves<P: Pmu>(
    pmu: &mut P,
    selection: &Selection<P::Core>,
    id: CounterId,
) -> Result<bool, Error> {
    match pmu.select(selection) {
        Err(Error::EventRefused(_)) => return Ok(false),
        outcome => outcome?,
    }
    let mut values = [0; 2];
    for value in &mut values {
        *value = run_known_loop(pmu, id, TURNS)?;
    }
    Ok(0 < values[0] && values[0] < values[1] && values[1] < JUNK)
}

/// Lets the monitor run for `turns` of the known loop, and returns the counter's value after.
pub(crate) fn run_known_loop<P: Pmu>(pmu: &mut P, id: CounterId, turns: u32) -> Result<u32, Error> {
    pmu.resume()?;
    pmu.spin(turns);
    pmu.stop()?;
    Ok(pmu.peek(Counters::only(id))?.of(id))
}

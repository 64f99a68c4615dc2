//! Runs a known loop to see which counters work.

use crate::counter::MOST_COUNTERS;
use crate::driver::{Overflow, Selection, Words, in_every_mode, run_known_loop};
use crate::event::Member;
use crate::{Core, Counter, CounterId, Counters, Counts, Error, Event, Marks, Pmu, Preset, plan};

/// More than the loop can take, even with the thread switched out for a while.
const JUNK: u64 = 1 << 28;
/// The turns of the short run: at least, and at most where starting and stopping are slow.
const FEWEST_TURNS: u32 = 1000;
const MOST_TURNS: u32 = 1_000_000;
/// How many events a counter may take after a read that follows its stop.
const LATE_STOP: u32 = 64;

/// How a counter, or an event, behaved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Finding {
    /// It rose in step with the loop.
    Working,
    /// It stayed at zero.
    Dead,
    /// It read one value other than zero throughout.
    Constant,
    /// It changed, but not in step with the loop.
    Junk,
    /// It counts, but does not wrap at 2³², so long totals would be wrong.
    BadWrap,
}

/// How the monitor as a whole behaved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Verdict {
    /// Every counter works. Some events may still be dead, as on an emulator.
    Working,
    /// Some counters work, and the others stand still.
    PartlyWorking,
    /// Every counter stands still.
    NotCounting,
    /// A counter gives numbers that are wrong.
    Faulty,
    /// The monitor could not be opened.
    Absent,
}

/// What one counter gave under one event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Trial {
    pub(crate) counter: CounterId,
    /// `None` for a clock's time.
    pub(crate) event: Option<Preset>,
    pub(crate) finding: Finding,
    /// The least count for each of the [turns](SelfTest::turns).
    pub(crate) counts: [u64; 2],
    /// Whether the wrap set a flag, if a wrap was tried.
    pub(crate) flagged: Option<bool>,
}

/// The outcome of running a known loop on each counter.
///
/// It prints as a report whose last line is `counters: working`, or another verdict. That report
/// from real hardware is what confirms a board.
///
/// ```
/// use tickmark::armv6::{self, Arm1176};
/// use tickmark::measure::{SelfTest, Verdict};
///
/// let cpu = tickmark::mock::Cpu::<Arm1176>::new();
/// let report = match armv6::Monitor::<Arm1176, _>::new(&cpu) {
///     Ok(mut pmu) => SelfTest::run(&mut pmu)?,
///     Err(error) => SelfTest::absent::<Arm1176>(error),
/// };
/// assert_eq!(report.verdict(), Verdict::Working);
/// assert!(report.to_string().ends_with("counters: working"));
/// # Ok::<(), tickmark::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SelfTest {
    pub(crate) core: &'static str,
    pub(crate) refusal: Option<Error>,
    /// The lengths of the short run and the long one.
    pub(crate) turns: [u32; 2],
    pub(crate) counters: [Option<Trial>; MOST_COUNTERS],
    pub(crate) events: [Option<Trial>; 2],
}

impl SelfTest {
    /// Tests each counter, and leaves the monitor as it was, though it counts nothing meanwhile.
    ///
    /// # Errors
    /// Only if a console's system call fails.
    pub fn run<P: Pmu>(pmu: &mut P) -> Result<Self, Error> {
        let state = pmu.save()?;
        let mut report = const { Self::blank::<P::Core>(None) };
        report.core = Member::name_of::<P::Core>(pmu.member());
        let outcome = report.try_all(pmu);
        pmu.restore(&state).and(outcome).map(|()| report)
    }

    /// The report for a monitor whose constructor failed with `refusal`.
    pub const fn absent<C: Core>(refusal: Error) -> Self {
        Self::blank::<C>(Some(refusal))
    }

    const fn blank<C: Core>(refusal: Option<Error>) -> Self {
        Self {
            core: C::NAME,
            refusal,
            turns: [FEWEST_TURNS, 3 * FEWEST_TURNS],
            counters: [None; MOST_COUNTERS],
            events: [None; 2],
        }
    }

    fn try_all<P: Pmu>(&mut self, pmu: &mut P) -> Result<(), Error> {
        if const { P::Core::TIME.is_some() } {
            self.counters[0] = try_time(pmu, self.turns)?;
            return Ok(());
        }
        let short = turns_to_outlast_overhead(pmu)?;
        self.turns = [short, 3 * short];
        for (place, id) in self.counters.iter_mut().zip(pmu.counters().ids()) {
            *place = match try_counter(pmu, id, Preset::Cycles, self.turns)? {
                None => try_counter(pmu, id, Preset::Instructions, self.turns)?,
                tried => tried,
            };
            if let Some(trial) = place
                .as_mut()
                .filter(|trial| trial.finding == Finding::Working)
            {
                try_wrap(pmu, trial)?;
            }
        }
        let presets = [Preset::Instructions, Preset::LoadsAndStores];
        for (place, preset) in self.events.iter_mut().zip(presets) {
            let able = Event::<P::Core>::basic(preset, pmu.member()).counters() & pmu.counters();
            if let Some(id) = able.ids().next() {
                *place = try_counter(pmu, id, preset, self.turns)?;
            }
        }
        Ok(())
    }

    /// How each counter behaved.
    pub fn counters(&self) -> impl Iterator<Item = (CounterId, Finding)> + Clone {
        self.counters
            .iter()
            .flatten()
            .map(|trial| (trial.counter, trial.finding))
    }

    /// How the instruction and load events behaved, where the core has them.
    pub fn events(&self) -> impl Iterator<Item = (Preset, Finding)> + Clone {
        self.events
            .iter()
            .flatten()
            .filter_map(|trial| Some((trial.event?, trial.finding)))
    }

    /// How the monitor as a whole behaved.
    pub fn verdict(&self) -> Verdict {
        let any = |wanted: &[Finding]| self.counters().any(|(_, found)| wanted.contains(&found));
        if self.refusal.is_some() {
            Verdict::Absent
        } else if any(&[Finding::Junk, Finding::BadWrap]) {
            Verdict::Faulty
        } else if !any(&[Finding::Working]) {
            Verdict::NotCounting
        } else if any(&[Finding::Dead, Finding::Constant]) {
            Verdict::PartlyWorking
        } else {
            Verdict::Working
        }
    }
}

/// A system call may take far longer than the shortest loop, and vary by more than it too.
fn turns_to_outlast_overhead<P: Pmu>(pmu: &mut P) -> Result<u32, Error> {
    let mut overhead = u64::MAX;
    for id in pmu.counters().ids() {
        let empty = try_counter(pmu, id, Preset::Cycles, [0, 0])?;
        // The least that any counter saw, since one may be broken.
        let seen = empty
            .map(|trial| trial.counts[0])
            .filter(|count| *count != 0);
        overhead = overhead.min(seen.unwrap_or(u64::MAX));
    }
    let mut turns = FEWEST_TURNS;
    while overhead < JUNK && u64::from(turns) < overhead && turns < MOST_TURNS {
        turns *= 10;
    }
    Ok(turns)
}

/// `None` if this counter does not take the event.
fn try_counter<P: Pmu>(
    pmu: &mut P,
    id: CounterId,
    preset: Preset,
    turns: [u32; 2],
) -> Result<Option<Trial>, Error> {
    let event = in_every_mode(Event::basic(preset, pmu.member()));
    let Ok(selection) = Selection::single(id, event) else {
        return Ok(None);
    };
    let step = pmu.caveats().step(id);
    let mut counts = [u64::MAX; 2];
    let mut greatest: u64 = 0;
    let mut steady = true;
    // The least of three runs leaves out cold caches and interrupts.
    for _ in 0..3 {
        for (least, turns) in counts.iter_mut().zip(turns) {
            match pmu.select(&selection) {
                Err(Error::EventRefused(_)) => return Ok(None),
                outcome => outcome?,
            }
            let value = run_known_loop(pmu, id, turns)?;
            let read = || pmu.peek(Counters::only(id)).map(|words| words.of(id));
            let settled = read()?;
            steady &= settled.wrapping_sub(value) <= LATE_STOP && read()? == settled;
            *least = (u64::from(settled) * step).min(*least);
            greatest = (u64::from(settled) * step).max(greatest);
        }
    }
    let [short, long] = counts;
    // Each extra turn takes at least half a cycle, and overhead can only lessen the ratio.
    let extra_turns: u64 = (turns[1] - turns[0]).into();
    let in_step = long >= short + extra_turns / 2 && long <= 4 * short && long < JUNK;
    let finding = match greatest {
        _ if steady && in_step => Finding::Working,
        0 if steady => Finding::Dead,
        _ if steady && greatest == short.min(long) => Finding::Constant,
        _ => Finding::Junk,
    };
    Ok(Some(Trial {
        counter: id,
        event: Some(preset),
        finding,
        counts,
        flagged: None,
    }))
}

/// A clock may be too coarse to see the loop, so its monitor is left to say whether it runs soundly.
fn try_time<P: Pmu>(pmu: &mut P, turns: [u32; 2]) -> Result<Option<Trial>, Error> {
    let (plan, mut marks) = (plan![Event::<P::Core>::CYCLES_OR_TIME], Marks::empty());
    let mut counts = [0; 2];
    for (place, turns) in counts.iter_mut().zip(turns) {
        let mut token = pmu.open(plan.selection())?;
        pmu.spin(turns);
        pmu.close(plan.selection(), &mut token);
        let reading = pmu.collect(plan.selection(), &token)?;
        let count = Counts::new(pmu, &plan, reading).get(Event::CYCLES_OR_TIME);
        (*place, marks) = (count.raw(), marks | count.marks());
    }
    Ok(plan.counter_of(Event::CYCLES_OR_TIME).map(|counter| Trial {
        counter,
        event: None,
        finding: match (marks.contains(Marks::DISTURBED), counts) {
            (false, _) => Finding::Working,
            (true, [0, 0]) => Finding::Dead,
            (true, _) => Finding::Junk,
        },
        counts,
        flagged: None,
    }))
}

/// Runs the selected counter across 2³¹, where it must count on, and 2³², where it must wrap.
/// One of 64 bits must carry there instead, and wrap at 2⁶⁴.
fn try_wrap<P: Pmu>(pmu: &mut P, trial: &mut Trial) -> Result<(), Error> {
    const BELOW: u32 = 8;
    let id = trial.counter;
    for boundary in [1 << 31, 0u32] {
        pmu.counter(id)?
            .write(boundary.wrapping_sub(BELOW).into())?;
        let value = run_known_loop(pmu, id, FEWEST_TURNS)?;
        if u64::from(value.wrapping_sub(boundary)) >= JUNK {
            trial.finding = Finding::BadWrap;
        }
    }
    if pmu.caveats().wide_on::<P::Core>().has(id) {
        let carried = pmu.counter(id)?.read()? >> 32 == 1;
        pmu.counter(id)?.write(u64::from(BELOW).wrapping_neg())?;
        run_known_loop(pmu, id, FEWEST_TURNS)?;
        if !carried || pmu.counter(id)?.read()? >= JUNK {
            trial.finding = Finding::BadWrap;
        }
    }
    if P::OVERFLOW == Overflow::Flag {
        trial.flagged = Some(pmu.overflowed()?.has(id));
    }
    Ok(())
}

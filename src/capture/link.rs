//! A capture's log as a whole: its pace, its writer's health, and what it says of the run.

use core::fmt::{self, Write};

use super::reminder::Reminder;
use super::{Feed, Samples};
use crate::driver::TickRate;
use crate::profile::{Clock, History};
use crate::report::log::{Identity, Log, Program};
use crate::{Core, Error, Event, Feature, Pmu};

/// A writer that refuses everything for so many frames running is dead.
const DEAD_AFTER: u32 = 60;

/// This and the next three are in nanoseconds.
const SECOND: u64 = 1_000_000_000;
/// How long an untimed frame is taken to have lasted. Few are shorter.
const UNTIMED_FRAME: u64 = SECOND / 1000;
/// How long the end waits for the writer to take a line, and the least that each try counts for.
const END_TIMEOUT: u64 = 2 * SECOND;
const LEAST_TRY: u64 = SECOND / 100_000;

/// Paces a capture's log, to what its writer takes and to any limit in bytes a second.
///
/// The writer must take all of a line or none. One that it refuses is offered again at a later frame,
/// and until then any other record fails without being begun. So nothing is lost, and nothing waits.
#[derive(Debug)]
pub struct Link {
    identity: Identity,
    clock_hz: Option<u64>,
    has_new_clock: bool,
    /// 0 for no limit.
    bytes_per_second: u32,
    /// The billionths of a byte that have been earned towards the next.
    spare: u64,
    /// The frames in which the writer has refused, since it last took anything.
    refusals: u32,
    /// Whose turn it is, where there is no room for both samples and frames.
    is_samples_turn: bool,
    reminder: Reminder,
}

impl Link {
    /// Begins a log in `place`, and fingerprints the program for it. `member` is the monitor's
    /// [`member`](crate::driver::Driver::member).
    #[inline(always)]
    pub fn begin<C: Core, W: Write>(
        place: &mut Option<Log<C, W>>,
        out: W,
        program: Program,
        member: u8,
    ) -> Self {
        let log = place.insert(Log::blank(out, None, member));
        log.pace();
        // The first line is held if it is refused.
        let _ = log.write_core("begin");
        Self {
            identity: Identity::of(program),
            clock_hz: None,
            has_new_clock: false,
            bytes_per_second: 0,
            spare: 0,
            refusals: 0,
            is_samples_turn: false,
            reminder: Reminder::default(),
        }
    }

    /// The core's cycles in a second, if that is known.
    pub fn clock_hz(&self) -> Option<u64> {
        self.clock_hz
    }

    /// Sets the core's cycles in a second, so that reports can show times.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] for 0.
    #[inline]
    pub fn set_clock(&mut self, hz: u64) -> Result<(), Error> {
        Error::OutOfRange.unless(hz != 0)?;
        (self.clock_hz, self.has_new_clock) = (Some(hz), true);
        Ok(())
    }

    /// Learns the core's rate, unless it is known: from the history's monitor, or else by counting
    /// cycles against `clock` for 6 ms.
    pub fn learn_clock<P: Pmu, const GROUPS: usize>(
        &mut self,
        history: &History<'_, '_, P, GROUPS>,
        clock: Option<Clock>,
    ) {
        if let Some(profiler) = history.profiler().filter(|_| self.clock_hz.is_none()) {
            self.clock_hz = (profiler.clock_hz()).or_else(|| profiler.measure_clock_hz(clock?));
            self.has_new_clock = true;
        }
    }

    /// Keeps the log to so many bytes a second, by the time of this history's frames. 0 lifts the limit.
    ///
    /// # Errors
    /// [`Error::Lacks`] if nothing times the frames: that takes a clock, or cycles and their rate.
    pub fn limit<P: Pmu, const GROUPS: usize>(
        &mut self,
        history: &History<'_, '_, P, GROUPS>,
        bytes_per_second: u32,
    ) -> Result<(), Error> {
        let can_time = self.units_per_second(history).is_some();
        Error::Lacks(Feature::TimeBase).unless(can_time || bytes_per_second == 0)?;
        self.bytes_per_second = bytes_per_second;
        Ok(())
    }

    /// Ends a frame, and sends what the log will take of all that waits.
    ///
    /// # Errors
    /// [`Error::Write`], once, when the writer has refused for 60 frames running. Frames are still added
    /// up, in case it recovers. Otherwise as for [`History::frame`].
    #[inline(always)]
    pub fn frame<'h, P: Pmu, W: Write, const GROUPS: usize>(
        &mut self,
        log: &mut Log<P::Core, W>,
        (feed, history): (&mut Feed<'h>, &mut History<'h, '_, P, GROUPS>),
        mut samples: Option<Samples<'_, P::Core, W>>,
    ) -> Result<(), Error> {
        let was_dead = self.is_dead();
        feed.frame(history, |feed, history| {
            self.add_credit(log, history);
            let is_behind = self.send(log, feed, history, &mut samples).is_err();
            feed.was_behind |= is_behind && samples.is_some();
            self.watch_writer(log);
        })?;
        Error::Write.unless(was_dead || !self.is_dead())
    }

    /// Sends all that is left, whatever the limit, and ends the log. Calls that have ended since the last
    /// frame make one more.
    ///
    /// # Errors
    /// [`Error::Write`] if the writer takes nothing for up to two seconds, unless it has been reported
    /// dead and has taken nothing since.
    pub fn end<'h, P: Pmu, W: Write, const GROUPS: usize>(
        &mut self,
        log: &mut Log<P::Core, W>,
        (feed, history): (&mut Feed<'h>, &mut History<'h, '_, P, GROUPS>),
        mut samples: Option<Samples<'_, P::Core, W>>,
    ) -> Result<(), Error> {
        if history.has_unkept_work() {
            // This fails on another thread, which can still send the frames that have ended.
            let _ = feed.frame(history, |_, _| ());
        }
        let (mut has_ended, mut waited) = (false, 0);
        while waited < END_TIMEOUT {
            log.pace().credit = i32::MAX;
            let mut send_all = || {
                if !has_ended {
                    self.send(log, feed, history, &mut samples)?;
                    feed.send_all(history, log)?;
                    log.write_end()?;
                    has_ended = true;
                }
                log.send_held()
            };
            let outcome = send_all();
            if core::mem::take(&mut log.pace().has_taken) {
                (self.refusals, waited) = (0, 0);
            }
            if outcome.is_ok() {
                return Ok(());
            }
            let lasted = history
                .skip_frame()
                .ok()
                .and_then(|()| self.nanoseconds(history));
            waited += lasted.unwrap_or(0).clamp(LEAST_TRY, END_TIMEOUT);
        }
        Error::Write.unless(self.is_dead())
    }

    fn is_dead(&self) -> bool {
        self.refusals >= DEAD_AFTER
    }

    fn watch_writer<C: Core, W: Write>(&mut self, log: &mut Log<C, W>) {
        let pace = log.pace();
        self.refusals = match pace.has_taken {
            true => 0,
            false => self.refusals.saturating_add(pace.has_refused.into()),
        };
        (pace.has_taken, pace.has_refused) = (false, false);
    }

    #[inline(never)]
    fn send<'h, P: Pmu, W: Write, const GROUPS: usize>(
        &mut self,
        log: &mut Log<P::Core, W>,
        feed: &mut Feed<'h>,
        history: &mut History<'h, '_, P, GROUPS>,
        samples: &mut Option<Samples<'_, P::Core, W>>,
    ) -> fmt::Result {
        log.send_held()?;
        self.describe_run(log, feed.now, samples.as_ref())?;
        feed.send_names(history, log)?;
        for _ in 0..2 {
            let before = log.records();
            let outcome = match self.is_samples_turn {
                true => samples.as_mut().map_or(Ok(()), |samples| samples.send(log)),
                false => feed.send(history, log),
            };
            self.is_samples_turn ^= outcome.is_ok() || log.records() != before;
            outcome?;
        }
        // While there is room for both, a frame's samples follow it.
        self.is_samples_turn = false;
        Ok(())
    }

    #[inline(never)]
    fn describe_run<C: Core, W: Write>(
        &mut self,
        log: &mut Log<C, W>,
        now: u64,
        samples: Option<&Samples<'_, C, W>>,
    ) -> fmt::Result {
        let clock = |log: &mut Log<C, W>| self.clock_hz.map_or(Ok(()), |hz| log.clock(hz));
        if self.has_new_clock {
            clock(log)?;
            self.has_new_clock = false;
        }
        let len = if self.reminder.is_first_round() { 1 } else { 4 };
        self.reminder.send(now, len, |index| match index {
            0 => log.identity(&self.identity),
            1 => log.write_core("running"),
            2 => clock(log),
            _ => samples.map_or(Ok(()), |samples| samples.remind(log)),
        })
    }

    /// Allows the bytes that the last frame's time is worth. What goes unspent is not saved up.
    #[inline(never)]
    fn add_credit<P: Pmu, W: Write, const GROUPS: usize>(
        &mut self,
        log: &mut Log<P::Core, W>,
        history: &History<'_, '_, P, GROUPS>,
    ) {
        let credit = &mut log.pace().credit;
        if self.bytes_per_second == 0 {
            *credit = i32::MAX;
            return;
        }
        let lasted = self.nanoseconds(history).unwrap_or(UNTIMED_FRAME);
        let earned =
            (lasted.saturating_mul(self.bytes_per_second.into())).saturating_add(self.spare);
        self.spare = earned % SECOND;
        *credit = (*credit).min(0) + i32::try_from(earned / SECOND).unwrap_or(i32::MAX);
    }

    /// The rate of what times the frames: their ticks, or else their cycles or time.
    fn units_per_second<P: Pmu, const GROUPS: usize>(
        &self,
        history: &History<'_, '_, P, GROUPS>,
    ) -> Option<u64> {
        match history.tick_rate() {
            Some(TickRate::Hertz(hz)) => Some(hz),
            Some(TickRate::Cycles(cycles)) => self.clock_hz?.checked_div(cycles.into()),
            None if const { P::Core::TIME.is_some() } => Some(SECOND),
            None => (Event::CYCLES.position_in(history.events())).and(self.clock_hz),
        }
    }

    /// How long the last frame lasted.
    fn nanoseconds<P: Pmu, const GROUPS: usize>(
        &self,
        history: &History<'_, '_, P, GROUPS>,
    ) -> Option<u64> {
        let frame = history.last()?;
        let units = match history.tick_rate() {
            Some(_) => frame.ticks(),
            None => frame.raw(Event::CYCLES_OR_TIME.position_in(frame.events())?),
        };
        let units = units.filter(|units| *units != 0)?;
        (units.saturating_mul(SECOND)).checked_div(self.units_per_second(history)?)
    }
}

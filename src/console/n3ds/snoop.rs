//! The counters of the snoop control unit, which keeps the cores' data caches coherent.

use super::{Monitor, Register, Registers, System};
use crate::{Count, Error, Marks};

/// Long enough for any clock to tick.
const PROBE_TURNS: u32 = 128;

/// What a counter of the snoop control unit can count. It sees all the cores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SnoopEvent {
    /// Nothing.
    Disabled = 0x1000,
    /// Line fills of core 0 that no other core's cache could serve.
    LinefillMissCore0 = 0x1001,
    /// Line fills of core 1 that no other core's cache could serve.
    LinefillMissCore1 = 0x1002,
    /// Line fills of core 2 that no other core's cache could serve.
    LinefillMissCore2 = 0x1003,
    /// Line fills of core 3 that no other core's cache could serve.
    LinefillMissCore3 = 0x1004,
    /// Line fills of core 0 that another core's cache served.
    LinefillHitCore0 = 0x1005,
    /// Line fills of core 1 that another core's cache served.
    LinefillHitCore1 = 0x1006,
    /// Line fills of core 2 that another core's cache served.
    LinefillHitCore2 = 0x1007,
    /// Line fills of core 3 that another core's cache served.
    LinefillHitCore3 = 0x1008,
    /// Lines that were looked for in core 0's cache and had gone.
    LineMissingCore0 = 0x1009,
    /// Lines that were looked for in core 1's cache and had gone.
    LineMissingCore1 = 0x100A,
    /// Lines that were looked for in core 2's cache and had gone.
    LineMissingCore2 = 0x100B,
    /// Lines that were looked for in core 3's cache and had gone.
    LineMissingCore3 = 0x100C,
    /// Lines that moved from one core's cache to another's.
    LineMigration = 0x100D,
    /// Bus port 0 was busy reading.
    ReadBusyPort0 = 0x100E,
    /// Bus port 1 was busy reading.
    ReadBusyPort1 = 0x100F,
    /// Bus port 0 was busy writing.
    WriteBusyPort0 = 0x1010,
    /// Bus port 1 was busy writing.
    WriteBusyPort1 = 0x1011,
    /// Reads from external memory.
    ExternalRead = 0x1012,
    /// Writes to external memory.
    ExternalWrite = 0x1013,
    /// Cycles of the unit's clock.
    Cycles = 0x101F,
}

impl<S: System> Monitor<S> {
    /// Counts `event` from zero on snoop counter `index`, having checked that the counter moves.
    ///
    /// It runs on whatever the core's own counters do.
    ///
    /// ```
    /// use tickmark::console::n3ds::{Monitor, SnoopEvent};
    ///
    /// let system = tickmark::mock::N3ds::new();
    /// let mut pmu = Monitor::new(&system)?;
    /// pmu.start_snoop(0, SnoopEvent::ExternalRead)?;
    /// system.emit_snoop(SnoopEvent::ExternalRead, 12);
    /// assert_eq!(pmu.snoop_count(0)?.exact(), Some(12));
    /// # Ok::<(), tickmark::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::NoSuchCounter`] from 8 up, or [`Error::System`]. Only a New 3DS has 4 to 7.
    pub fn start_snoop(&mut self, index: u8, event: SnoopEvent) -> Result<(), Error> {
        let register = Register::snoop(index)?;
        self.lock.set_event(register, SnoopEvent::Cycles as u16)?;
        self.snooping.remove(register.into());
        let before = self.lock.value(register)?;
        self.lock.system.spin(PROBE_TURNS);
        let moves = self.lock.value(register)? != before;
        self.snoops_alive.set(register.into(), moves);
        self.lock.set_event(register, event as u16)?;
        self.lock.reset(register.into(), register.into())?;
        self.snooping
            .set(register.into(), event != SnoopEvent::Disabled);
        Ok(())
    }

    /// What snoop counter `index` has counted since [`start_snoop`](Self::start_snoop).
    ///
    /// # Errors
    /// As for `start_snoop`.
    pub fn snoop_count(&self, index: u8) -> Result<Count, Error> {
        let register = Register::snoop(index)?;
        let only: Registers = register.into();
        if !self.snooping.contains(only) {
            return Ok(Count::new(0).marked(Marks::NOT_SCHEDULED));
        }
        let value = self.lock.value(register)?;
        // The last four have no interrupt line, so the kernel cannot widen them.
        let missed_wrap = value >> 32 == 0 && self.lock.overflowed()?.contains(only);
        let mut marks = Marks::empty();
        marks.set(Marks::POSSIBLY_WRAPPED, missed_wrap);
        marks.set(Marks::NOT_COUNTING, !self.snoops_alive.contains(only));
        Ok(Count::new(value).marked(marks))
    }
}

//! Why a call was refused.

use core::fmt;

use crate::{CounterId, Modes};

/// Why a call was refused. A refused call leaves the hardware as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The ID register, whose value this is, names another core.
    WrongCore(u32),
    /// The core was built without counters.
    NoCounters,
    /// The core shows fewer event counters than its type promises.
    TooFewCounters {
        /// How many the type promises.
        expected: u8,
        /// How many the core shows.
        found: u8,
    },
    /// The monitor is closed to user mode.
    AccessClosed,
    /// The call needs a privileged mode.
    Unprivileged,
    /// MIPS: Status.ERL is set, as it is after reset, and nothing counts while it is.
    ErrorLevel,
    /// The core or the system lacks this feature.
    Lacks(Feature),
    /// The monitor has no such counter.
    NoSuchCounter(CounterId),
    /// This counter cannot count the event.
    CannotCount(CounterId),
    /// Events compete for too few counters. Bit n stands for the event at position n of the list,
    /// up to 31; [`PlanError`](crate::PlanError) has their names.
    DoesNotFit(u32),
    /// The list is longer than this capacity.
    TooManyEvents(usize),
    /// The event code needs more bits than its field has.
    CodeTooWide {
        /// The code, or all ones if it has over 32 bits.
        code: u32,
        /// The field's width.
        bits: u8,
    },
    /// On this core a raw code means nothing without its counter.
    CounterNeeded,
    /// A count, threshold or thread number needs more than this many bits.
    ValueTooWide(u8),
    /// A period, a number of repeats or a clock rate is zero, or beyond what the call takes.
    OutOfRange,
    /// The core cannot restrict counting to these modes.
    NoModeFilter(Modes),
    /// An event is to count in no mode at all.
    NoMode,
    /// The core has one mode filter for all its counters, and the events differ in theirs.
    MixedModes,
    /// The manual leaves this combination of controls unspecified.
    ConflictingControls,
    /// PowerPC: the interrupt is unsafe on some parts, and needs `allow_interrupts` first.
    InterruptErratum,
    /// A console's system will not count the event with this code.
    EventRefused(u16),
    /// A console's system call failed with this result.
    System(i32),
    /// Other code changed the counters, or the thread moved to another core.
    Disturbed,
    /// The caller's storage holds fewer than this many items.
    StorageTooSmall(usize),
    /// The static cell has not been installed.
    NotInstalled,
    /// The static cell has been installed before.
    AlreadyInstalled,
    /// The call interrupted, or came from within, another use of the same thing.
    Busy,
    /// The call came out of order: there is nothing to stop, or it runs already.
    OutOfOrder,
    /// An event string is malformed, or names no event, from this byte on. `?` makes this of a
    /// [`ParseError`](crate::catalog::ParseError), which says more.
    BadEventString(usize),
    /// A writer refused text. `?` makes this of a [`fmt::Error`], so that one function can both
    /// measure and print.
    Write,
    /// Linux refused, for the cause that this text gives. The second reference keeps errors small.
    #[cfg(any(target_os = "linux", target_os = "android"))]
    Refused(&'static &'static str),
    /// A [clock](crate::clock) does not tick.
    ClockStopped,
    /// A clock runs the other way than it is said to, or beyond its top.
    ClockErratic,
    /// The monitor is for another architecture than the program was built for.
    OtherArchitecture,
    /// The profiler belongs to another thread or core, or the caller is a handler.
    OtherThread,
    /// Another thread's profiler has this core's counters, and no switch hook keeps the two apart.
    CoreInUse,
}

/// Something that only some cores and systems have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Feature {
    /// Export of events to the trace unit.
    Export,
    /// Counting for one thread of a multithreaded core.
    ThreadFilter,
    /// A counter that software increments.
    SoftwareIncrement,
    /// A time base.
    TimeBase,
    /// The event behind a preset.
    Preset,
    /// The system module that serves the counters.
    SystemModule,
    /// Counts that a switch hook can reach: see [`is_private`](crate::driver::Driver::is_private).
    SharedCounts,
    /// A Cortex-M's cycle counter.
    CycleCounter,
    /// An interrupt from this counter.
    OverflowInterrupt,
    /// A counter of this event that outlasts a brief window, as a Cortex-M's 8 bits do not.
    LongCounter,
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Export => "event export",
            Self::ThreadFilter => "thread filter",
            Self::SoftwareIncrement => "software increment",
            Self::TimeBase => "time base",
            Self::Preset => "event for that preset",
            Self::SystemModule => "loaded performance module",
            Self::SharedCounts => "counts that the switch hook's monitor shares",
            Self::CycleCounter => "cycle counter: time with SysTick and the clock monitor",
            Self::OverflowInterrupt => {
                "overflow interrupt: sample by a timer, or with Sscofpmf call allow_interrupts"
            }
            Self::LongCounter => {
                "counter of over 8 bits for the event: only measure and start take it"
            }
        })
    }
}

impl Error {
    /// Fails with this error, unless `condition` holds.
    #[inline(always)]
    pub(crate) const fn unless(self, condition: bool) -> Result<(), Self> {
        if condition { Ok(()) } else { Err(self) }
    }

    /// The cause in words, without the particulars that `Display` adds. Links no formatting.
    pub const fn message(&self) -> &'static str {
        match self {
            Self::WrongCore(_) => "the ID register names another core",
            Self::NoCounters => "this core has no performance counters",
            Self::TooFewCounters { .. } => "the core shows too few event counters",
            Self::AccessClosed => "the counters are closed to user mode",
            Self::Unprivileged => "this call needs a privileged mode",
            Self::ErrorLevel => "nothing counts while Status.ERL is set",
            Self::Lacks(_) => "not available here",
            Self::NoSuchCounter(_) => "the monitor has no such counter",
            Self::CannotCount(_) => "this counter cannot count the event",
            Self::DoesNotFit(_) => "these events compete for too few counters",
            Self::TooManyEvents(_) => "the list has too many events",
            Self::CodeTooWide { .. } => "the event code is too wide",
            Self::CounterNeeded => "on this core a raw code must name its counter",
            Self::ValueTooWide(_) => "the value is too wide",
            Self::OutOfRange => "the period, repeat count or clock rate is zero or too large",
            Self::NoModeFilter(_) => "this core has no such mode filter",
            Self::NoMode => "the event would count in no mode",
            Self::MixedModes => "this core cannot count events in different modes together",
            Self::ConflictingControls => "these controls cannot be used together",
            Self::InterruptErratum => "this interrupt has an erratum: call allow_interrupts first",
            Self::EventRefused(_) => "the system will not count this event",
            Self::System(_) => "the system call failed",
            Self::Disturbed => "other code changed the counters, or the thread changed cores",
            Self::StorageTooSmall(_) => "the storage is too small",
            Self::NotInstalled => "the static cell has not been installed",
            Self::AlreadyInstalled => "the static cell is installed already",
            Self::Busy => "in use by the code that this call interrupted",
            Self::BadEventString(_) => "the event string is malformed, or names no event",
            Self::Write => "the writer refused the text",
            Self::ClockStopped => "the clock does not tick: is it enabled?",
            Self::ClockErratic => "the clock runs the wrong way, or beyond its top",
            Self::OtherArchitecture => "this monitor is for another architecture: use a clock's",
            Self::OtherThread => "the regions belong to another thread or core",
            Self::CoreInUse => "another thread's regions have this core's counters",
            Self::OutOfOrder => "the call is out of order: not started, or started already",
            #[cfg(any(target_os = "linux", target_os = "android"))]
            Self::Refused(cause) => cause,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())?;
        match *self {
            Self::WrongCore(id) => write!(f, ": {id:#010x}"),
            Self::TooFewCounters { expected, found } => write!(f, ": {found}, not {expected}"),
            Self::Lacks(feature) => write!(f, ": no {feature}"),
            Self::NoSuchCounter(id) | Self::CannotCount(id) => write!(f, ": {id}"),
            Self::DoesNotFit(positions) => {
                f.write_str(": list positions")?;
                (0..u32::BITS)
                    .filter(|position| positions >> position & 1 == 1)
                    .try_for_each(|position| write!(f, " {position}"))
            }
            Self::TooManyEvents(capacity) => write!(f, ": there is room for {capacity}"),
            Self::CodeTooWide { code, bits } => write!(f, ": {code:#x} exceeds {bits} bits"),
            Self::ValueTooWide(bits) => write!(f, ": the field has {bits} bits"),
            Self::NoModeFilter(modes) => write!(f, ": {modes}"),
            Self::EventRefused(code) => write!(f, ": {code:#04x}"),
            Self::System(result) => write!(f, ": {result:#010x}"),
            Self::BadEventString(offset) => write!(f, ": at byte {offset}"),
            Self::StorageTooSmall(needed) => write!(f, ": {needed} items are needed"),
            _ => Ok(()),
        }
    }
}

impl core::error::Error for Error {}

impl From<fmt::Error> for Error {
    fn from(_: fmt::Error) -> Self {
        Self::Write
    }
}

//! The monitor's type, its constructors and its own controls.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;

use std::thread::{self, ThreadId};

use tickmark::driver::{MOST_COUNTERS, ThisCore};
use tickmark::{Core, Error};

use crate::cores::Choices;
use crate::groups::Groups;
use crate::kernel::{Failure, Kernel};
use crate::machine::Machine;
use crate::meter::{Meter, Sample};
use crate::witness::Witness;
use crate::{Generic, LinuxCore, Native, Raw, Refusal};

/// The counters of the thread that opened it, which follow that thread from core to core.
///
/// A thread may have several monitors, and the kernel shares the counters out among them. None can
/// go to another thread:
///
/// ```compile_fail
/// let pmu = tickmark_linux::Monitor::native().unwrap();
/// std::thread::spawn(move || drop(pmu));
/// ```
///
/// In the child of a `fork`, what was being counted is the parent's, and gives
/// [`Error::Disturbed`]. The next selection counts the child.
#[derive(Debug)]
pub struct Monitor<C = Generic, K: Kernel = Native> {
    pub(crate) machine: Machine<C, K>,
    pub(crate) choices: Choices,
    pub(crate) groups: Groups<K>,
    pub(crate) meters: RefCell<Meters>,
    pub(crate) is_running: bool,
    witness: Option<Witness<K>>,
    /// How often `prctl` was seen to have switched the events, since the last `select`.
    pub(crate) switches: Cell<u32>,
    /// The generation of the process whose events these are, and its thread.
    owner: (u32, ThreadId),
    /// Whether other threads may use it, and get that one's counts.
    is_lent: bool,
    thread: ThisCore,
}

#[derive(Debug, Default)]
pub(crate) struct Meters {
    pub each: [Meter; MOST_COUNTERS],
    /// The times, since the last `select`, of events that have been closed.
    pub closed: Sample,
    /// Whether the kernel has anything that these lack.
    pub are_behind: bool,
}

impl Meters {
    /// The times since the last `select`, of the event that missed the most.
    pub fn times(&self) -> Sample {
        let windows = self.each.iter().map(Meter::window);
        let worst =
            (windows.max_by_key(|window| (window.missed(), window.enabled))).unwrap_or_default();
        Sample {
            count: 0,
            enabled: self.closed.enabled + worst.enabled,
            running: self.closed.running + worst.running.min(worst.enabled),
        }
    }
}

impl Monitor {
    /// Opens the calling thread's counters, for the presets.
    ///
    /// # Errors
    /// If Linux will not count this thread's cycles.
    pub fn native() -> Result<Self, Refusal> {
        Self::new(Native, true)
    }

    /// Opens this thread's monitor even on a machine with no counters, or on a core with
    /// no mode filter. There the software events count, such as `task-clock` and `page-faults`, and
    /// those that cannot are marked unsupported.
    ///
    /// # Errors
    /// If Linux will count nothing.
    pub fn native_or_software() -> Result<Self, Refusal> {
        Self::new(Native, false)
    }
}

impl<C: Core> Monitor<Raw<C>> {
    /// Opens the calling thread's counters, for the events of an ARM core such as `CortexA72`.
    ///
    /// On a chip with two kinds of core, it counts only on this kind. The counts are scaled for any
    /// time that the thread spends on the other.
    ///
    /// # Errors
    /// As for [`native`](Monitor::native), and if the machine has no such core.
    pub fn native_core(_core: C) -> Result<Self, Refusal> {
        Self::new(Native, true)
    }
}

impl<C: LinuxCore, K: Kernel> Monitor<C, K> {
    pub(crate) fn new(kernel: K, needs_counters: bool) -> Result<Self, Refusal> {
        let machine = Machine::survey(kernel, needs_counters)?;
        Ok(Self {
            owner: (machine.kernel.generation(), this_thread()),
            witness: Witness::open(&machine.kernel).map_err(|failure| machine.explain(failure))?,
            switches: Cell::new(0),
            machine,
            choices: [None; MOST_COUNTERS],
            groups: Groups::NONE,
            meters: RefCell::default(),
            is_running: false,
            is_lent: false,
            thread: PhantomData,
        })
    }

    /// Counts the calling thread from now on, whichever thread uses the monitor. It is for a program
    /// that passes the monitor between threads under a lock of its own.
    ///
    /// Only the counted thread can notice that `prctl` has switched its events off.
    ///
    /// # Errors
    /// If Linux will not open the events for this thread.
    pub fn follow_caller(&mut self) -> Result<(), Error> {
        if !self.is_inherited() {
            self.catch_up()?;
        }
        let was_running = self.is_running;
        self.is_lent = false;
        if self.is_inherited() {
            self.switch_to(self.choices)?;
        }
        self.is_lent = true;
        match was_running {
            true => tickmark::Pmu::resume(self),
            false => Ok(()),
        }
    }

    /// Whether the open events count the parent of this process, or a dead thread whose static profiler
    /// this one has come by. They must then be left alone.
    #[inline]
    pub(crate) fn is_inherited(&self) -> bool {
        let (generation, thread) = self.owner;
        generation != self.machine.kernel.generation() || (!self.is_lent && thread != this_thread())
    }

    #[inline]
    pub(crate) fn check_owner(&self) -> Result<(), Error> {
        match self.is_inherited() {
            true => Err(Error::Disturbed),
            false => Ok(()),
        }
    }

    #[cold]
    pub(crate) fn error(&self, failure: Failure) -> Error {
        self.machine.explain(failure).into()
    }

    /// Looks whether `prctl` has switched the events. If so it counts that, and switches them back.
    pub(crate) fn notice_switch(&self) -> Result<(), Error> {
        self.check_owner()?;
        let (kernel, error) = (&self.machine.kernel, |failure| self.error(failure));
        let Some(witness) = &self.witness else {
            return Ok(());
        };
        let is_own = !self.is_lent || self.owner.1 == this_thread();
        if !witness.saw_switch(kernel, is_own).map_err(error)? {
            return Ok(());
        }
        self.switches.set(self.switches.get().saturating_add(1));
        self.meters.borrow_mut().are_behind = true;
        match self.is_running {
            true => self.groups.enable(kernel).map_err(error),
            false => self.groups.disable(kernel).map_err(error),
        }
    }

    /// Brings the meters up to date, with one read of each group.
    #[inline]
    pub(crate) fn catch_up(&self) -> Result<(), Error> {
        self.check_owner()?;
        let meters = &mut *self.meters.borrow_mut();
        if meters.are_behind {
            let samples =
                (self.groups.read(&self.machine.kernel)).map_err(|cause| self.error(cause))?;
            for (meter, sample) in meters.each.iter_mut().zip(samples) {
                meter.advance(sample.unwrap_or_default());
            }
            meters.are_behind = self.is_running;
        }
        Ok(())
    }

    /// Leaves the monitor stopped and up to date, with these events and the values that it had. If the
    /// kernel refuses them, it is left as it was.
    pub(crate) fn switch_to(&mut self, choices: Choices) -> Result<(), Error> {
        let is_new = choices != self.choices || self.is_inherited();
        let groups = is_new.then(|| self.machine.open(&choices)).transpose()?;
        if self.is_inherited() {
            let witness = Witness::open(&self.machine.kernel);
            self.witness = witness.map_err(|failure| self.error(failure))?;
        } else {
            tickmark::Pmu::stop(self)?;
            self.notice_switch()?;
            self.catch_up()?;
        }
        if let Some(groups) = groups {
            let meters = self.meters.get_mut();
            *meters = Meters {
                each: meters.each.map(|meter| Meter::holding(meter.value)),
                closed: meters.times(),
                are_behind: false,
            };
            (self.groups, self.choices, self.is_running) = (groups, choices, false);
            self.owner = (self.machine.kernel.generation(), this_thread());
        }
        Ok(())
    }
}

#[inline]
fn this_thread() -> ThreadId {
    thread_local!(static ID: ThreadId = thread::current().id());
    ID.with(|id| *id)
}

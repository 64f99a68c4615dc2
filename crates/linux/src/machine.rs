//! What this machine can count, and the opening of events on it.

use std::marker::PhantomData;

use tickmark::driver::MOST_COUNTERS;
use tickmark::{Counters, Event, Modes};

use crate::cores::{Choice, Choices};
use crate::groups::Groups;
use crate::kernel::{Failure, Kernel, Request};
use crate::topology::{Target, Topology};
use crate::{LinuxCore, Refusal};

/// Long enough for every event of the known loop to move.
const TURNS: u32 = 1000;

#[derive(Debug)]
pub struct Machine<C, K> {
    pub kernel: K,
    /// The counters that can all count at once.
    pub counters: Counters,
    pub topology: Topology,
    targets: Vec<Target>,
    /// User mode if the core can count that alone, and else both.
    least_modes: Modes,
    /// Whether the driver takes only events that leave virtual machines out.
    excludes_guests: bool,
    /// Whether a hardware event that the core cannot filter is an error, and not only unsupported.
    needs_counters: bool,
    /// The most hardware events to put in one group.
    largest_group: usize,
    /// Whether the kernel took each event that it was asked for.
    answers: Vec<(Choice, bool)>,
    /// Whether the known loop moved all that it should. An emulator takes events that it never counts.
    believes_zeros: bool,
    core: PhantomData<C>,
}

/// Why a selection's events are not all open.
enum Setback {
    Lacks(Choice),
    Refused(Refusal),
}

impl<C: LinuxCore, K: Kernel> Machine<C, K> {
    /// Finds out what `kernel` allows. If it `needs_counters`, a machine without them is refused.
    pub fn survey(kernel: K, needs_counters: bool) -> Result<Self, Refusal> {
        let mut machine = Self {
            topology: Topology::of(&kernel),
            targets: vec![None],
            kernel,
            counters: C::LAYOUT.counters,
            least_modes: Modes::USER,
            excludes_guests: false,
            needs_counters,
            largest_group: MOST_COUNTERS,
            answers: Vec::new(),
            believes_zeros: false,
            core: PhantomData,
        };
        // Whatever closes the whole system call matters more than which core this is.
        machine.takes_cycles(Modes::USER)?;
        machine.aim(C::targets(&machine.topology)?)?;
        match machine.find_least_modes() {
            Err(Refusal::VirtualMachine | Refusal::NoDriver | Refusal::NoModeFilter)
                if !needs_counters =>
            {
                return Ok(machine);
            }
            outcome => machine.least_modes = outcome?,
        }
        machine.count_counters()?;
        machine.believes_zeros = machine.counts_known_loop()?;
        Ok(machine)
    }

    /// Finds the first way of asking that the driver takes.
    ///
    /// Before Linux 6.6, a generic event cannot name a kind of ARM core, and the kernel must pick one.
    /// Apple's driver may insist that guests are left out, which one with no filter would refuse.
    fn aim(&mut self, targets: Vec<Target>) -> Result<(), Refusal> {
        let may_pick = targets == self.topology.every_target() && targets.len() > 1;
        let mut aims = vec![targets];
        aims.extend(may_pick.then(|| vec![None]));
        for aim in aims {
            self.targets = aim;
            for excludes_guests in [false, true] {
                self.excludes_guests = excludes_guests;
                if self.takes_cycles(Modes::USER)? {
                    return Ok(());
                }
            }
        }
        self.excludes_guests = false;
        Ok(())
    }

    fn request(&self, choice: Choice, target: Target) -> Option<Request> {
        let mut request = C::request(choice, target)?;
        request.excludes_guests = self.excludes_guests && !request.is_software();
        Some(request)
    }

    fn takes_cycles(&self, modes: Modes) -> Result<bool, Refusal> {
        let choice = Choice::of(Event::<C>::CYCLES.in_modes(modes));
        for request in self
            .targets
            .iter()
            .filter_map(|target| self.request(choice, *target))
        {
            match self.kernel.open(request, None) {
                Ok(_) => {}
                Err(Failure::Rejected) => return Ok(false),
                Err(failure) => return Err(Refusal::explain(&self.kernel, failure, modes)),
            }
        }
        Ok(true)
    }

    fn find_least_modes(&self) -> Result<Modes, Refusal> {
        if self.takes_cycles(Modes::USER)? {
            return Ok(Modes::USER);
        }
        match self
            .topology
            .has_arm_driver()
            .then(|| self.takes_cycles(Modes::DEFAULT))
        {
            Some(Ok(true)) => Ok(Modes::DEFAULT),
            Some(Err(Refusal::KernelMode(_))) => Err(Refusal::NoModeFilter),
            Some(Err(refusal)) => Err(refusal),
            Some(Ok(false)) | None => Err(self.explain(Failure::Rejected)),
        }
    }

    /// `event`, if the core has it, in the modes that take the least privilege.
    fn humblest(&self, event: Event<C>) -> Option<Choice> {
        (event.is_supported()).then(|| Choice::of(event.in_modes(self.least_modes)))
    }

    /// Sees how many events the kernel takes in one group beside cycles.
    fn count_counters(&mut self) -> Result<(), Refusal> {
        let mut choices = [None; MOST_COUNTERS];
        choices[0] = self.humblest(Event::CYCLES);
        // A PC has a counter that takes only instructions, so they come second.
        choices[1] = self.humblest(Event::BRANCH_MISSES);
        self.open(&choices)?;
        let misses = choices[1].filter(|choice| self.answer(*choice) == Some(true));
        let filler = misses.or(self.humblest(Event::INSTRUCTIONS));
        let mut fitting = 0;
        while fitting + 1 < MOST_COUNTERS {
            choices[fitting + 1] = filler;
            if self.open(&choices)?.len() > self.targets.len() {
                break;
            }
            fitting += 1;
        }
        // The watchdog holds a counter, and the kernel takes a group that cannot run beside it.
        let watchdog = self.kernel.text("/proc/sys/kernel/nmi_watchdog");
        if watchdog.is_some_and(|text| text.trim() == "1") && fitting > 1 {
            (self.largest_group, fitting) = (fitting, fitting - 1);
        }
        self.counters &= Counters::first(fitting as u8) | Counters::CYCLES;
        Ok(())
    }

    /// Whether the loop moves its branches or its loads, and each of them that the kernel takes.
    fn counts_known_loop(&mut self) -> Result<bool, Refusal> {
        let mut choices = [None; MOST_COUNTERS];
        choices[0] = self.humblest(Event::BRANCHES);
        choices[1] = self.humblest(Event::L1_DCACHE_LOADS);
        let groups = self.open(&choices)?;
        let samples = groups.enable(&self.kernel).and_then(|()| {
            self.kernel.spin(TURNS);
            groups.read(&self.kernel)
        });
        let samples = samples.map_err(|failure| self.explain(failure))?;
        let mut samples = samples.iter().flatten().peekable();
        Ok(samples.peek().is_some() && samples.all(|sample| sample.count > 0))
    }

    /// Opens all of these events that the machine has, switched off.
    pub fn open(&mut self, choices: &Choices) -> Result<Groups<K>, Refusal> {
        loop {
            match self.try_open(choices) {
                // On a chip with two kinds of core, the first kind may have taken it already.
                Err(Setback::Lacks(choice)) => self.note(choice, false),
                Err(Setback::Refused(refusal)) => return Err(refusal),
                Ok(groups) => {
                    choices
                        .iter()
                        .flatten()
                        .for_each(|choice| self.note(*choice, true));
                    return Ok(groups);
                }
            }
        }
    }

    fn try_open(&self, choices: &Choices) -> Result<Groups<K>, Setback> {
        let mut groups = Groups::NONE;
        for target in &self.targets {
            groups.seal();
            self.add_all(&mut groups, choices, *target, false)?;
        }
        // A software event counts on every kind of core, so it must not wait for one.
        if self.targets.len() > 1 {
            groups.seal();
        }
        self.add_all(&mut groups, choices, None, true)?;
        Ok(groups)
    }

    /// Opens the events that are `software`, or those that are not.
    fn add_all(
        &self,
        groups: &mut Groups<K>,
        choices: &Choices,
        target: Target,
        software: bool,
    ) -> Result<(), Setback> {
        for (slot, choice) in choices.iter().enumerate() {
            let Some(choice) = choice.filter(|choice| self.answer(*choice) != Some(false)) else {
                continue;
            };
            let request = self.request(choice, target).ok_or(Setback::Lacks(choice))?;
            if request.is_software() != software {
                continue;
            }
            if !software && self.least_modes == Modes::DEFAULT && request.modes != Modes::DEFAULT {
                return Err(match self.needs_counters {
                    true => Setback::Refused(Refusal::NoModeFilter),
                    false => Setback::Lacks(choice),
                });
            }
            let added = groups.add(&self.kernel, slot, request, self.largest_group);
            added.map_err(|failure| match failure {
                Failure::Rejected => Setback::Lacks(choice),
                _ => Setback::Refused(Refusal::explain(&self.kernel, failure, request.modes)),
            })?;
        }
        Ok(())
    }

    fn note(&mut self, choice: Choice, is_taken: bool) {
        if !is_taken {
            self.answers.retain(|(asked, _)| *asked != choice);
        }
        if self.answer(choice).is_none() {
            self.answers.push((choice, is_taken));
        }
    }

    fn answer(&self, choice: Choice) -> Option<bool> {
        let found = self.answers.iter().find(|(asked, _)| *asked == choice);
        found.map(|(_, is_taken)| *is_taken)
    }

    /// Whether the machine has an event that was opened before, if that is certain.
    pub fn has(&self, choice: Choice) -> Option<bool> {
        let is_software = C::request(choice, None).is_some_and(|request| request.is_software());
        let is_sure = is_software || (self.believes_zeros && C::is_named(choice.code));
        self.answer(choice).filter(|is_taken| is_sure || !is_taken)
    }

    /// The cause of a failure that no event's modes explain.
    #[cold]
    pub fn explain(&self, failure: Failure) -> Refusal {
        Refusal::explain(&self.kernel, failure, Modes::USER)
    }
}

//! A model of Linux's perf events, from perf_event_open(2).

use std::cell::{RefCell, RefMut};
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::rc::Rc;

use tickmark::{Event, Modes};

use crate::cores::Choice;
use crate::kernel::{Failure, Kernel, Request};
use crate::{Generic, LinuxCore};

pub const PARANOID: &str = "/proc/sys/kernel/perf_event_paranoid";
pub const WATCHDOG: &str = "/proc/sys/kernel/nmi_watchdog";
const DEVICES: &str = "/sys/bus/event_source/devices";
const FIRST_KIND: u32 = 8;

/// An event's type and `config`, whichever kind of core it is on.
pub type Quantity = (u32, u64);
const CYCLES: Quantity = (Request::HARDWARE, 0);
const TASK_CLOCK: Quantity = (Request::SOFTWARE, Request::TASK_CLOCK);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Open {
    quantity: Quantity,
    modes: Modes,
    /// `None` for a software event.
    kind: Option<usize>,
    leader: usize,
    is_on: bool,
    count: u64,
    /// A leader's times: on, and on the counters.
    times: [u64; 2],
    generation: u32,
}

#[derive(Debug, Default)]
pub struct World {
    pub files: BTreeMap<String, String>,
    /// The event counters of each kind of core. Each has a cycle counter too.
    pub counters: Vec<usize>,
    /// How many of those others hold.
    pub held: usize,
    /// The kind that the thread is on.
    pub kind: usize,
    /// The events that each kind rejects.
    pub lacking: Vec<(usize, Quantity)>,
    /// Whether it refuses to leave anything out, guests included.
    pub lacks_mode_filter: bool,
    /// Whether it takes only events that leave guests out, as Apple's driver did.
    pub refuses_guests: bool,
    /// Whether its clock stands still from one read to the next.
    pub has_coarse_clock: bool,
    /// Whether a generic event cannot name a kind, as in an old kernel.
    pub lacks_extended_types: bool,
    /// Whether only cycles and instructions count.
    pub is_emulated: bool,
    /// What every open gives, and what every read does.
    pub open_failure: Option<Failure>,
    pub read_failure: Option<Failure>,
    pub most_files: Option<usize>,
    pub generation: u32,
    /// The reads of groups with a hardware event.
    pub reads: usize,
    pub opens: usize,
    pub events: BTreeMap<usize, Open>,
    /// Which group has first call on the counters.
    turn: usize,
}

impl World {
    pub fn pc() -> Self {
        let counters = vec![4];
        Self {
            counters,
            ..Self::default()
        }
        .with(PARANOID, "1\n")
    }

    /// Two processors of each kind, from its part number and its counters.
    pub fn arm(kinds: &[(u32, usize)]) -> Self {
        let (mut world, mut cpuinfo) = (Self::pc(), String::new());
        world.counters = kinds.iter().map(|kind| kind.1).collect();
        for (place, (part, _)) in (0..).zip(kinds) {
            let (device, first) = (format!("{DEVICES}/arm_{part:x}"), 2 * place);
            world = world
                .with(
                    &format!("{device}/type"),
                    &format!("{}\n", FIRST_KIND + place),
                )
                .with(
                    &format!("{device}/cpus"),
                    &format!("{first}-{}\n", first + 1),
                );
            for number in first..first + 2 {
                cpuinfo += &format!(
                    "processor\t: {number}\nCPU implementer\t: 0x41\nCPU variant\t: 0x1\n\
                     CPU part\t: {part:#x}\nCPU revision\t: 4\n\n"
                );
            }
        }
        let world = world.with(&format!("{DEVICES}/software/type"), "1\n");
        world.with("/proc/cpuinfo", &(cpuinfo + "Model\t\t: A board\n"))
    }

    pub fn with(mut self, path: &str, text: &str) -> Self {
        self.files.insert(path.into(), text.into());
        self
    }

    /// The quantity that a request is for, and the kind that it names.
    fn decode(&self, request: Request) -> Result<(Quantity, Option<usize>), Failure> {
        let kind = |number: u32| Some(number.saturating_sub(FIRST_KIND) as usize);
        let (aim, config) = ((request.config >> 32) as u32, request.config & 0xFFFF_FFFF);
        Ok(match (request.kind, config) {
            (Request::SOFTWARE, _) => ((request.kind, config), None),
            _ if aim != 0 && self.lacks_extended_types => return Err(Failure::Rejected),
            (Request::HARDWARE | Request::CACHE, _) => ((request.kind, config), kind(aim)),
            (number, 0x11) => (CYCLES, kind(number)),
            (number, _) => ((Request::RAW, config), kind(number)),
        })
    }

    fn group(&self, leader: usize) -> impl Iterator<Item = &Open> {
        self.events
            .values()
            .filter(move |open| open.leader == leader)
    }

    fn needs_counters(&self, leader: usize) -> bool {
        self.group(leader).any(|open| open.kind.is_some())
    }

    /// `prctl(PR_TASK_PERF_EVENTS_ENABLE)`, or `_DISABLE`.
    pub fn switch_all(&mut self, is_on: bool) {
        let generation = self.generation;
        let events = self.events.values_mut();
        for open in events.filter(|open| open.generation == generation) {
            open.is_on = is_on;
        }
    }

    /// A read takes time. Only a group of clocks sees that, so that other times stay round.
    fn pass_read(&mut self, leader: usize) {
        let are_clocks = self.group(leader).all(|open| open.quantity == TASK_CLOCK);
        if are_clocks && self.events[&leader].is_on && !self.has_coarse_clock {
            let events = self.events.values_mut();
            for open in events.filter(|open| open.leader == leader && open.is_on) {
                open.times = open.times.map(|time| time + 1);
                open.count += 1;
            }
        }
    }

    /// Passes `time`, in which these things happen in user mode.
    fn pass(&mut self, time: u64, happenings: &[(Quantity, u64)]) {
        let is_ours = |open: &Open| open.is_on && open.generation == self.generation;
        let mut leaders = Vec::from_iter(
            self.events
                .iter()
                .filter(|entry| is_ours(entry.1) && entry.1.leader == *entry.0)
                .map(|entry| *entry.0),
        );
        // Groups of software events take no turns.
        leaders.sort_by_key(|leader| !self.needs_counters(*leader));
        let rivals = leaders.partition_point(|leader| self.needs_counters(*leader));
        leaders[..rivals].rotate_left(self.turn % rivals.max(1));
        // The watchdog counts cycles all the time, though no test of a group allows for that.
        let watchdog = self.files.get(WATCHDOG).map(|_| Open {
            quantity: CYCLES,
            kind: Some(self.kind),
            ..Open::default()
        });
        let mut placed = Vec::from_iter(watchdog);
        for leader in leaders {
            let wanted = Vec::from_iter(
                self.group(leader)
                    .filter(|open| open.kind.is_some())
                    .cloned(),
            );
            let room = self
                .counters
                .get(self.kind)
                .and_then(|all| all.checked_sub(self.held));
            let is_here = wanted.iter().all(|open| open.kind == Some(self.kind));
            let fits = room.is_some_and(|room| counters_for(placed.iter().chain(&wanted)) <= room);
            let runs = wanted.is_empty() || (is_here && fits);
            for open in self
                .events
                .values_mut()
                .filter(|open| open.leader == leader)
            {
                open.times[0] += time;
                open.times[1] += time * u64::from(runs);
                let counts = runs && open.is_on && open.modes.contains(Modes::USER);
                let found = happenings
                    .iter()
                    .find(|happening| counts && happening.0 == open.quantity);
                open.count += found.map_or(0, |happening| happening.1);
            }
            if runs {
                placed.extend(wanted);
            }
        }
    }
}

/// The event counters that these take: one count of cycles has a counter of its own.
fn counters_for<'e>(events: impl Iterator<Item = &'e Open> + Clone) -> usize {
    let hardware = events.filter(|open| open.kind.is_some());
    hardware.clone().count() - usize::from(hardware.clone().any(|open| open.quantity == CYCLES))
}

#[derive(Clone, Debug)]
pub struct Fake<C = Generic>(Rc<RefCell<World>>, PhantomData<C>);

impl<C> Fake<C> {
    pub fn new(world: World) -> Self {
        Self(Rc::new(RefCell::new(world)), PhantomData)
    }

    pub fn world(&self) -> RefMut<'_, World> {
        self.0.borrow_mut()
    }

    /// The conformance suite asks, but nothing traps here.
    pub fn trap(&self) -> Option<()> {
        None
    }
}

impl<C: LinuxCore> Fake<C> {
    pub fn quantity(event: Event<C>) -> Quantity {
        let request = C::request(Choice::of(event), None).unwrap();
        (request.kind, request.config)
    }

    pub fn emit(&self, event: Event<C>, times: u64) {
        self.world().pass(times, &[(Self::quantity(event), times)]);
    }

    /// Runs for `ticks` of the timer, at each of which the groups change turns. In each, every
    /// supported one of these events happens `rate` times.
    pub fn work(&self, ticks: u32, events: &[Event<C>], rate: u64) {
        let supported = events.iter().filter(|event| event.is_supported());
        let happenings = Vec::from_iter(supported.map(|event| (Self::quantity(*event), rate)));
        for _ in 0..ticks {
            let mut world = self.world();
            world.pass(4_000_000, &happenings);
            world.turn += 1;
        }
    }
}

#[derive(Debug)]
pub struct File(usize, Rc<RefCell<World>>);

impl Drop for File {
    fn drop(&mut self) {
        let mut world = self.1.borrow_mut();
        // A parent keeps its own copy of what its child closes.
        if world.events[&self.0].generation == world.generation {
            world.events.remove(&self.0);
        }
    }
}

impl<C: LinuxCore> Kernel for Fake<C> {
    type File = File;

    fn open(&self, request: Request, leader: Option<&File>) -> Result<File, Failure> {
        let mut world = self.world();
        world.open_failure.map_or(Ok(()), Err)?;
        let level: i32 = world.files[PARANOID].trim().parse().unwrap();
        if level > 2 || (level == 2 && request.modes.contains(Modes::KERNEL)) {
            return Err(Failure::Denied);
        }
        if world
            .most_files
            .is_some_and(|most| world.events.len() >= most)
        {
            return Err(Failure::TooManyFiles);
        }
        world.opens += 1;
        let ((quantity, kind), number) = (world.decode(request)?, world.opens);
        let open = Open {
            quantity,
            modes: request.modes,
            kind,
            leader: leader.map_or(number, |file| file.0),
            is_on: leader.is_some(),
            generation: world.generation,
            ..Open::default()
        };
        if let Some(kind) = kind {
            let group = Vec::from_iter(world.group(open.leader).chain([&open]));
            let is_filtered = request.modes != Modes::DEFAULT || request.excludes_guests;
            let is_taken = (world.counters.get(kind))
                .is_some_and(|room| counters_for(group.iter().copied()) <= *room)
                && group
                    .iter()
                    .all(|open| open.kind.is_none_or(|other| other == kind))
                && !world.lacking.contains(&(kind, quantity))
                && (request.excludes_guests || !world.refuses_guests)
                && (!is_filtered || !world.lacks_mode_filter);
            is_taken.then_some(()).ok_or(Failure::Rejected)?;
        }
        world.events.insert(number, open);
        Ok(File(number, self.0.clone()))
    }

    fn enable(&self, leader: &File) -> Result<(), Failure> {
        for open in self.world().events.values_mut() {
            open.is_on |= open.leader == leader.0;
        }
        Ok(())
    }

    fn disable(&self, event: &File) -> Result<(), Failure> {
        self.world().events.get_mut(&event.0).unwrap().is_on = false;
        Ok(())
    }

    fn read(&self, leader: &File, words: &mut [u64]) -> Result<(), Failure> {
        let mut world = self.world();
        world.read_failure.map_or(Ok(()), Err)?;
        world.reads += usize::from(world.needs_counters(leader.0));
        world.pass_read(leader.0);
        let counts = Vec::from_iter(world.group(leader.0).map(|open| open.count));
        let times = world.events[&leader.0].times;
        words.copy_from_slice(&[&[counts.len() as u64], &times[..], &counts].concat());
        Ok(())
    }

    fn generation(&self) -> u32 {
        self.world().generation
    }

    fn text(&self, path: &str) -> Option<String> {
        self.world().files.get(path).cloned()
    }

    fn names(&self, folder: &str) -> Vec<String> {
        let name = |path: &String| Some(path.strip_prefix(folder)?.split('/').nth(1)?.to_owned());
        let mut names = Vec::from_iter(self.world().files.keys().filter_map(name));
        names.dedup();
        names
    }

    fn spin(&self, turns: u32) {
        let each = [
            (Event::CYCLES, 4),
            (Event::INSTRUCTIONS, 3),
            (Event::BRANCHES, 1),
            (Event::L1_DCACHE_LOADS, 1),
            (Event::LOADS_AND_STORES, 1),
        ];
        let counted = if self.world().is_emulated {
            2
        } else {
            each.len()
        };
        for (event, times) in each
            .into_iter()
            .take(counted)
            .filter(|listed| listed.0.is_supported())
        {
            self.emit(event, u64::from(turns) * times);
        }
    }
}

//! The places where a profiler can live, and the ways by which a region reaches it.

#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::mem::MaybeUninit;
use std::thread;

use tickmark::profile::{Name, Profiler, Route, Setup, Threads, Ticket};

use crate::rig::{self, plan};
use crate::support::{Driven, Mock, leak};

pub const PATHS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A profiler on its own, which is finished and started again.
    Alone,
    /// One of `Threads`, which the platform tells apart.
    Seated,
    /// One of `Threads`, which a slow function tells apart.
    Numbered,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Alone, Self::Seated, Self::Numbered];
}

#[derive(Clone, Copy, Debug)]
pub enum Way {
    Direct,
    /// Through `Threads`, where there is one.
    Chosen,
    /// Through the hooks of the function at this address.
    Hooks(usize),
}

impl Way {
    pub const ALL: [Self; 4] = [
        Self::Direct,
        Self::Chosen,
        Self::Hooks(0x8000),
        Self::Hooks(0x9000),
    ];

    pub fn name(self) -> Name {
        match self {
            Self::Direct => Name::new("direct"),
            Self::Chosen => Name::new("chosen"),
            Self::Hooks(address) => Name::from_function(address),
        }
    }
}

thread_local! {
    static NUMBER: Cell<u32> = const { Cell::new(0) };
    static SPEND: RefCell<Box<dyn Fn()>> = RefCell::new(Box::new(|| ()));
}

fn slow_number() -> u32 {
    SPEND.with_borrow(|spend| spend());
    NUMBER.get()
}

/// Lets another thread open a region on a lone profiler, as a `StaticProfiler` does.
struct Shared<R: 'static>(&'static R);

// SAFETY: the other thread only opens and ends a region, and the owner waits for it meanwhile.
unsafe impl<R> Sync for Shared<R> {}

impl<R: Route> Shared<R> {
    fn run_region(&self) {
        self.0.exit(self.0.enter("stranger"));
    }

    fn run_region_on_new_thread(&self) {
        thread::scope(|scope| _ = scope.spawn(|| self.run_region()));
    }
}

pub struct Host<C: Driven> {
    kind: Kind,
    cpu: Mock<C>,
    threads: &'static Threads<C::Pmu, PATHS, 2>,
    /// Kept here, since asking `threads` for it costs cycles.
    profiler: &'static Profiler<'static, C::Pmu>,
}

impl<C: Driven> Host<C> {
    pub fn new(kind: Kind, cpu: Mock<C>) -> Self {
        let (threads, profiler) = (leak(Threads::new()), leak(Profiler::idle()));
        if kind == Kind::Numbered {
            SPEND.set(Box::new(|| rig::work(cpu, [13, 4])));
            // SAFETY: nothing is installed yet, and one real thread stands in for both numbers.
            unsafe { threads.identify_by(slow_number) };
        }
        Self {
            kind,
            cpu,
            threads,
            profiler,
        }
    }

    pub fn profiler(&self) -> &'static Profiler<'static, C::Pmu> {
        self.profiler
    }

    /// Starts the profiler afresh. Returns whether the count of other threads' calls goes on.
    pub fn install(&mut self) -> bool {
        let (pmu, plan) = (C::try_open(self.cpu).unwrap(), plan::<C>());
        let setup = Setup::new(plan.events()).max_paths(PATHS);
        if self.kind == Kind::Alone {
            assert_eq!(self.profiler.is_idle(), self.profiler.finish().is_err());
            let storage = vec![MaybeUninit::new(u64::MAX); 1024].leak();
            assert_eq!(self.profiler.start_in(pmu, storage, setup), Ok(PATHS));
            return false;
        }
        // SAFETY: a model's core never changes, there is no switch hook, and no ticket leaves the thread.
        unsafe { self.threads.install(pmu, setup) }.unwrap();
        self.profiler = self.threads.profiler().unwrap();
        true
    }

    pub fn calibrate_hooks(&self) {
        let call = |address, body: &dyn Fn()| {
            let ticket = self.enter(Way::Hooks(address));
            body();
            self.exit(Way::Hooks(address), ticket);
        };
        let (empty, nested) = (|| call(4, &|| ()), || call(4, &|| call(8, &|| ())));
        self.profiler.calibrate_wrappers(empty, nested).unwrap();
    }

    /// Whether this way's probes cost anything where the registers are free.
    pub fn has_cost(&self, way: Way) -> bool {
        self.kind == Kind::Numbered || matches!(way, Way::Hooks(_))
    }

    fn spend_in_hook(&self, way: Way, amounts: [u64; 2]) {
        if let Way::Hooks(_) = way {
            rig::work(self.cpu, amounts);
        }
    }

    pub fn enter(&self, way: Way) -> Ticket {
        self.spend_in_hook(way, [31, 9]);
        let ticket = match way {
            Way::Chosen if self.kind != Kind::Alone => self.threads.enter("chosen"),
            _ => self.profiler.enter(way.name()),
        };
        self.spend_in_hook(way, [17, 5]);
        ticket
    }

    pub fn exit(&self, way: Way, ticket: Ticket) {
        self.spend_in_hook(way, [23, 7]);
        match way {
            Way::Chosen if self.kind != Kind::Alone => self.threads.exit(ticket),
            _ => self.profiler.exit(ticket),
        }
        self.spend_in_hook(way, [11, 3]);
    }

    /// A thread with no profiler opens one region, and does `work` on the owner's core.
    pub fn as_stranger(&self, work: impl FnOnce()) {
        // A model is for one thread, so this one does the work.
        work();
        match self.kind {
            Kind::Alone => Shared(self.profiler).run_region_on_new_thread(),
            Kind::Seated => Shared(self.threads).run_region_on_new_thread(),
            Kind::Numbered => {
                NUMBER.set(1);
                Shared(self.threads).run_region();
                NUMBER.set(0);
            }
        }
    }
}

//! Threads that a scheduler switches between.

use std::cell::Cell;

use tickmark::clock::{Monitor, Source, ThreadTime, Timer};
use tickmark::profile::Threads;
use tickmark::{Error, Event, Feature, region};

use crate::{Clock, Fake, total};

#[test]
fn a_thread_is_not_charged_for_the_others() {
    for clock in [Fake::microseconds(), Fake::systick(1_000_000, 9999)] {
        let threads: &Threads<Monitor<Clock>, 4, 2> = Box::leak(Box::default());
        let time = &*Box::leak(Box::new(ThreadTime::new()));
        let monitor = || unsafe { clock.monitor().sharing(time) };
        let switch_to = |thread| unsafe { threads.switch_to(thread) }.unwrap();
        unsafe { threads.follow_switches(monitor()) }.unwrap();
        for thread in [1, 0] {
            switch_to(thread);
            unsafe { threads.install(monitor(), &[Event::CYCLES]) }.unwrap();
        }
        {
            region!(threads, "update");
            clock.pass(1000);
            switch_to(1);
            {
                region!(threads, "audio");
                clock.pass(3000);
            }
            // One that has no profiler runs for several laps.
            switch_to(7);
            clock.pass(77_000);
            switch_to(0);
            clock.pass(1000);
        }
        let tenths = |name| total(threads.profiler().unwrap(), &[name]).exact().unwrap() / 100_000;
        assert_eq!(tenths("update"), 20);
        switch_to(1);
        assert_eq!(tenths("audio"), 30);
    }
}

/// A clock in whose reading a switch lands, either before or after the value is taken.
struct Preempted {
    clock: Clock,
    threads: &'static Threads<Monitor<&'static Preempted>, 4, 1>,
    is_after: bool,
    left: Cell<i32>,
}

impl Source for &Preempted {
    fn ticks(&self) -> u64 {
        let early = self.is_after.then(|| self.clock.ticks());
        if self.left.replace(self.left.get() - 1) == 0 {
            unsafe { self.threads.switch_to(1) }.unwrap();
            self.clock.pass(50_000);
            unsafe { self.threads.switch_to(0) }.unwrap();
        }
        early.unwrap_or_else(|| self.clock.ticks())
    }
}

#[test]
fn a_switch_may_land_within_any_reading() {
    for (victim, is_after) in (0..12).flat_map(|victim| [(victim, false), (victim, true)]) {
        let source = &*Box::leak(Box::new(Preempted {
            clock: Fake::microseconds(),
            threads: Box::leak(Box::default()),
            is_after,
            left: Cell::new(-1),
        }));
        let (threads, time) = (source.threads, &*Box::leak(Box::new(ThreadTime::new())));
        let timer = Timer::rising(1_000_000, 64);
        let monitor = || unsafe { Monitor::new(source, timer).unwrap().sharing(time) };
        unsafe { threads.follow_switches(monitor()) }.unwrap();
        unsafe { threads.install(monitor(), &[Event::CYCLES]) }.unwrap();
        source.left.set(victim);
        {
            region!(threads, "work");
            source.clock.pass(1000);
        }
        threads.frame().unwrap();
        for path in [&[][..], &["work"]] {
            let time = total(threads.profiler().unwrap(), path).exact();
            assert_eq!(
                time.map(|time| time / 100_000),
                Some(10),
                "{victim} {is_after}"
            );
        }
    }
}

#[test]
fn a_monitor_that_the_hook_cannot_reach_is_refused() {
    static THREADS: Threads<Monitor<Clock>, 4, 2> = Threads::new();
    static TIME: ThreadTime = ThreadTime::new();
    let (clock, refusal) = (
        Fake::microseconds(),
        Err(Error::Lacks(Feature::SharedCounts)),
    );
    unsafe {
        assert_eq!(THREADS.follow_switches(clock.monitor()), refusal);
        THREADS
            .follow_switches(clock.monitor().sharing(&TIME))
            .unwrap();
        assert_eq!(THREADS.install(clock.monitor(), &[Event::CYCLES]), refusal);
    }
}

//! A profiler that threads take turns with, as `tickmark-std` has them.

use std::thread;

use tickmark::clock::TIME;
use tickmark::profile::{MissedFrames, Name, Node, Profiler, history_words};
use tickmark::{Error, Marks, region};

use crate::Fake;

/// Runs `body` on another thread, while this one waits.
fn elsewhere<R: Send>(body: impl FnOnce() -> R) -> R {
    struct Passed<T>(T);
    unsafe impl<T> Send for Passed<T> {}
    let passed = Passed(body);
    thread::scope(|scope| scope.spawn(move || { passed }.0()).join().unwrap())
}

#[test]
fn any_thread_may_use_a_shared_profiler() {
    let (clock, mut nodes) = (Fake::microseconds(), Node::array::<4>());
    let profiler = Profiler::new(clock.monitor(), &mut nodes, &[TIME]).unwrap();
    assert_eq!(elsewhere(|| profiler.frame()), Err(Error::OtherThread));
    assert_eq!(unsafe { profiler.share(1 << 16) }, Err(Error::OutOfRange));
    unsafe { profiler.share(7) }.unwrap();
    elsewhere(|| {
        _ = ["job", "step"].map(|name| unsafe { profiler.enter_shared(Name::new(name)) });
        profiler.frame().unwrap();
    });
    profiler.abandon_all();
    assert_eq!(unsafe { profiler.share(8) }, Err(Error::OutOfOrder));

    let profile = profiler.profile().unwrap();
    let step = profile.find(&["job", "step"]).unwrap();
    assert_eq!(
        (profile.thread(), profile.frames(), step.calls()),
        (Some(7), 1, 1)
    );
    assert_eq!(step.cost(TIME).total.marks(), Marks::APPROXIMATE);
    assert_eq!(profile.drops().misnested, 2);
}

#[test]
fn frames_that_are_sat_out_are_neither_missed_nor_in_the_next() {
    let (clock, mut nodes) = (Fake::microseconds(), Node::array::<4>());
    let profiler = Profiler::new(clock.monitor(), &mut nodes, &[TIME]).unwrap();
    let mut storage = [0; history_words(2, 1, 2)];
    let mut history = profiler.history(&mut storage).unwrap();
    history.frame().unwrap();
    clock.pass(90_000);
    assert_eq!(history.skip_to(0), Err(Error::OutOfOrder));
    history.skip_to(40).unwrap();
    {
        region!(profiler, "work");
        clock.pass(500);
    }
    history.frame().unwrap();
    let frame = history.last().unwrap();
    assert_eq!((frame.number(), frame.ticks().unwrap() / 100_000), (40, 5));
    assert_eq!(frame.total(TIME).exact().unwrap() / 100_000, 5);
    assert_eq!(history.missed(), MissedFrames::default());
}

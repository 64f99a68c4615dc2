//! Regions and frames of a program that was written for a console.

use tickmark::clock::TIME;
use tickmark::profile::{Node, Profiler, history_words};
use tickmark::{Error, Event, Marks, region};

use crate::{Fake, total};

#[test]
fn a_list_of_hardware_events_gets_its_regions_timed() {
    let clock = Fake::microseconds();
    let (mut nodes, events) = (Node::array::<8>(), [Event::CYCLES, Event::INSTRUCTIONS]);
    let profiler = Profiler::new(clock.monitor(), &mut nodes, &events).unwrap();
    for seconds in [20, 40] {
        {
            region!(profiler, "load");
            clock.pass(5);
            region!(profiler, "read");
            clock.pass(seconds * 1_000_000);
        }
        profiler.frame().unwrap();
    }
    let profile = profiler.profile().unwrap();
    assert_eq!(profile.events(), [Event::CYCLES, Event::INSTRUCTIONS, TIME]);
    let load = profile.find(&["load"]).unwrap();
    let time = load.cost(TIME);
    assert_eq!(time.total.exact(), Some(60_000_010_000));
    assert_eq!(time.own.exact(), Some(10_000));
    assert_eq!(time.worst.exact(), Some(40_000_005_000));
    assert_eq!(load.cost_at(0).unwrap().total.marks(), Marks::UNSUPPORTED);
}

#[test]
fn time_is_added_once_if_there_is_room() {
    let clock = Fake::microseconds();
    let listed = |events: &[Event<_>]| {
        let mut storage = [std::mem::MaybeUninit::uninit(); 256];
        let profiler = Profiler::<_>::idle();
        profiler.start_in(clock.monitor(), &mut storage, events)?;
        {
            region!(profiler, "work");
            clock.pass(4);
        }
        assert_eq!(total(&profiler, &["work"]).exact(), Some(4000));
        Ok(profiler.profile()?.events().len())
    };
    assert_eq!(listed(&[]), Ok(1));
    assert_eq!(listed(&[TIME, Event::CYCLES]), Ok(2));
    assert_eq!(listed(&[Event::CYCLES; 15]), Ok(16));
    assert_eq!(listed(&[Event::CYCLES; 16]), Err(Error::TooManyEvents(15)));
}

#[test]
fn a_history_freezes_over_a_budget_in_nanoseconds() {
    let clock = Fake::rising(2_000_000, 32);
    let (mut nodes, mut storage) = (Node::array::<4>(), [0; history_words(2, 1, 8)]);
    let profiler = Profiler::new(clock.monitor(), &mut nodes, &[Event::CYCLES]).unwrap();
    let mut history = profiler.history(&mut storage).unwrap();
    history.freeze_over(TIME, 16_000_000, 0).unwrap();
    let frozen = [30_000, 31_000, 33_000].map(|ticks| {
        clock.pass(ticks);
        history.frame().unwrap();
        history.is_frozen()
    });
    assert_eq!(frozen, [false, false, true]);
}

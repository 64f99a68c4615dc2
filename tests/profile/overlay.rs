//! What an overlay or a scripting engine does: reads one path quickly, and names regions at run time.

use tickmark::armv6::Arm1176;
use tickmark::mock::Model;
use tickmark::profile::{Cost, Name, Names, history_words};
use tickmark::{Count, Event, Marks, Pmu, region};

use crate::{Mock, assert_rows, new_cpu, profiler};

on_every_family!(
    a_cost_by_position_is_the_cost_by_event,
    a_name_is_one_region_wherever_it_lies,
    names_from_one_buffer_stay_apart,
);

fn counts(cost: Cost) -> [Count; 3] {
    [cost.total, cost.own, cost.worst]
}

fn a_cost_by_position_is_the_cost_by_event<P: Pmu<Core: Model>>(cpu: Mock<P::Core>, pmu: P) {
    let events = [Event::CYCLES, Event::INSTRUCTIONS];
    let profiler = profiler(pmu, 8, &events);
    let mut marked = 0;
    // The last is long enough to wrap a counter.
    for cycles in [0, 7, 1 << 20, 3 << 31] {
        {
            region!(profiler, "parent");
            cpu.emit(Event::INSTRUCTIONS, 5);
            for name in ["a", "b", "a"] {
                region!(profiler, name);
                cpu.emit(Event::CYCLES, cycles);
                cpu.emit(Event::INSTRUCTIONS, cycles / 2);
            }
        }
        profiler.frame().unwrap();
        for path in profiler.profile().unwrap().paths() {
            for (position, event) in events.into_iter().enumerate() {
                let judged = counts(path.cost(event));
                assert_eq!(path.cost_at(position).map(counts), Some(judged));
                marked += usize::from(judged[0].exact().is_none());
            }
            assert!(path.cost_at(events.len()).is_none());
        }
    }
    assert_ne!(marked, 0, "no count took the long way");
}

fn a_name_is_one_region_wherever_it_lies<P: Pmu<Core: Model>>(cpu: Mock<P::Core>, pmu: P) {
    let profiler = profiler(pmu, 4, &[Event::CYCLES]);
    for name in ["a", "b", "a", "b", "a"] {
        let copy: &'static str = String::from(name).leak();
        region!(profiler, copy);
        cpu.emit(Event::CYCLES, 10);
    }
    assert_rows(&profiler, &[("a", [3, 30, 30, 10]), ("b", [2, 20, 20, 10])]);
}

fn names_from_one_buffer_stay_apart<P: Pmu<Core: Model>>(cpu: Mock<P::Core>, pmu: P) {
    let profiler = profiler(pmu, 8, &[Event::CYCLES]);
    // Room for three names.
    let mut names = Names::new(vec![None; 4].leak(), vec![0; 64].leak());
    let mut buffer = String::with_capacity(8);
    for name in ["a", "b", "c", "d", "a", "e"] {
        buffer.replace_range(.., name);
        region!(profiler, names.keep(&buffer));
        cpu.emit(Event::CYCLES, 10);
    }
    let (once, twice) = ([1, 10, 10, 10], [2, 20, 20, 10]);
    let expected = [
        ("a", twice),
        ("b", once),
        ("c", once),
        (Names::NO_ROOM, twice),
    ];
    assert_rows(&profiler, &expected);
}

#[test]
fn a_name_too_long_for_the_text_takes_no_room() {
    let (mut index, mut text) = ([None; 8], [0; 4]);
    let mut names = Names::new(&mut index, &mut text);
    assert_eq!(names.keep("four"), Names::NO_ROOM);
    assert_eq!(names.keep("one"), "one");
    assert_eq!(Names::new(&mut [], &mut []).keep(""), Names::NO_ROOM);
}

#[test]
#[allow(unsafe_code)]
fn a_c_name_whose_buffer_is_used_again_is_marked() {
    let (cpu, buffer) = (new_cpu::<Arm1176>(), std::cell::Cell::new(*b"map1\0"));
    let profiler = profiler(cpu.monitor().unwrap(), 2, &[Event::CYCLES]);
    let mut storage = [0; history_words(2, 1, 1)];
    let mut history = profiler.history(&mut storage).unwrap();
    let (clear, marked) = (Marks::empty(), Marks::APPROXIMATE);
    // The mark stays when the first text comes back.
    for (text, marks) in [(b"map1\0", clear), (b"map2\0", marked), (b"map1\0", marked)] {
        buffer.set(*text);
        // SAFETY: the buffer outlives the profiler and always ends in a NUL. It changes on purpose,
        // but never while its bytes are borrowed.
        let reused = unsafe { Name::from_c(buffer.as_ptr().cast()) };
        for name in [reused, Name::new("steady")] {
            let ticket = profiler.enter(name);
            cpu.emit(Event::CYCLES, 10);
            profiler.exit(ticket);
        }
        history.frame().unwrap();
        let (last, profile) = (history.last().unwrap(), profiler.profile().unwrap());
        for (path, marks) in profile.paths().skip(1).zip([marks, clear]) {
            let in_frame = last
                .region(path.id().number())
                .unwrap()
                .counts_at(0)
                .unwrap();
            assert_eq!(in_frame.map(Count::marks), [marks; 2]);
            assert_eq!(
                counts(path.cost(Event::CYCLES)).map(Count::marks),
                [marks; 3]
            );
        }
        assert_eq!(profile.paths().count(), 3);
    }
}

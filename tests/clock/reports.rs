//! Time is shown as time.

use tickmark::clock::{AnyClock, TIME};
use tickmark::profile::{CallSlot, Node, Profiler, history_words};
use tickmark::report::log::Log;
use tickmark::{Count, Event, Marks, Tally, region};

use crate::Fake;

#[test]
fn a_table_has_units_and_no_ratio() {
    let tally = Tally::<AnyClock, 2>::new([
        (
            Event::INSTRUCTIONS,
            Count::new(0).marked(Marks::UNSUPPORTED),
        ),
        (TIME, Count::new(870).marked(Marks::WRAP_UNKNOWN)),
    ]);
    assert_eq!(
        tally.table().with_clock(700_000_000).to_string(),
        " <unsupported>  instructions\n        870 ns  time                     (wraps unchecked)"
    );
}

#[test]
fn a_profile_an_overlay_and_a_log_show_time() {
    let clock = Fake::microseconds();
    let (mut nodes, mut storage) = (Node::array::<4>(), [0; history_words(2, 1, 1)]);
    let mut slots = [CallSlot::EMPTY; 4];
    let profiler = Profiler::new(clock.monitor(), &mut nodes, &[Event::CYCLES]).unwrap();
    profiler.trace(&mut slots).unwrap();
    let mut history = profiler.history(&mut storage).unwrap();
    {
        region!(profiler, "physics");
        clock.pass(5_000_000);
    }
    history.frame().unwrap();

    let overlay = history.last().unwrap().table(Event::CYCLES).to_string();
    assert!(overlay.starts_with("frame 0: time\n"), "{overlay}");
    assert!(
        overlay.ends_with("\n physics             1  5.000s  5.000s"),
        "{overlay}"
    );
    let tables = profiler.profile().unwrap().to_string();
    assert!(
        tables.contains("cycles\n         1   <unsupported>"),
        "{tables}"
    );
    let row = "1         5.000 s         5.000 s       5.000 s    physics";
    assert!(tables.ends_with(row), "{tables}");

    let mut log = Log::begin(String::new()).unwrap();
    log.clock(700_000_000).unwrap();
    let mut table = log.history("run", &history).unwrap();
    log.frames(&mut table, &mut history).unwrap();
    log.profile("run", &profiler.profile().unwrap()).unwrap();
    let log = crate::spelled_out::spelled_out(&log.end().unwrap());
    for record in [
        " 0 begin core=clock ",
        " 1 frames label=run tick-hz=1000000000 *",
        " index=1 name=time unit=ns *",
        ":5000001000 *",
        " region=1 event=cycles marks=unsupported *",
        " region=1 event=time value=5000000000 ",
    ] {
        assert!(log.contains(record), "no `{record}` in\n{log}");
    }
}

#[test]
fn an_overlay_fits_any_time_in_seven_characters() {
    let clock = Fake::rising(1_000_000_000, 64);
    let (mut nodes, mut storage) = (Node::array::<4>(), [0; history_words(2, 1, 1)]);
    let profiler = Profiler::new(clock.monitor(), &mut nodes, &[TIME]).unwrap();
    let mut history = profiler.history(&mut storage).unwrap();
    for (time, shown) in [
        (999, "999ns"),
        (1000, "1.000us"),
        (99_994, "99.99us"),
        (99_995, "100.0us"),
        (999_949, "999.9us"),
        (999_950, "1.000ms"),
        (16_666_667, "16.67ms"),
        (999_950_000, "1.000s"),
        (3_600_000_000_000, "3600s"),
        (86_400_000_000_000, "86ks"),
    ] {
        {
            region!(profiler, "work");
            clock.pass(time);
        }
        history.frame().unwrap();
        let overlay = history.last().unwrap().table(TIME).to_string();
        assert!(
            overlay.ends_with(&format!("1{shown:>8}{shown:>8}")),
            "{overlay}"
        );
    }
}

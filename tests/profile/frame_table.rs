//! A frame as a table for a small screen.

use tickmark::profile::history_words;
use tickmark::{Event, region};

use crate::history::{pi, work};

#[test]
fn the_table_fits_a_narrow_screen() {
    let (cpu, profiler) = pi(4);
    let mut storage = [0; history_words(4, 1, 1)];
    let mut history = profiler.history(&mut storage).unwrap();
    (0..12_345).for_each(|_| work(cpu, &profiler, 81_000));
    {
        region!(profiler, "a name that is far too long to fit");
        std::mem::forget(profiler.region("léaked\n"));
        cpu.emit(Event::CYCLES, 999_999);
    }
    history.frame().unwrap();
    let last = history.last().unwrap();
    let expected = r"frame 0: cycles
region           calls   total    self
(all)                1   1.00G       0
 update            12k   1.00G   1.23M
  physics          12k   1.00G   1.00G
 a name that is f    1 999,999       0~
  léaked\x0a         1 999,999 999,999~
~ (approximate)";
    assert_eq!(last.table(Event::CYCLES).to_string(), expected);
    let absent = last.table(Event::BRANCHES).to_string();
    assert_eq!(absent, "frame 0: branches\n<not scheduled>");
}

#[test]
fn the_table_has_no_more_rows_than_it_is_allowed() {
    let (cpu, profiler) = pi(30);
    let names = Vec::from_iter((0..30).map(|number| &*format!("job{number}").leak()));
    let mut storage = [0; history_words(30, 1, 1)];
    let mut history = profiler.history(&mut storage).unwrap();
    let run = |name| {
        region!(profiler, name);
        cpu.emit(Event::CYCLES, 5);
    };
    let rows = |table: String| {
        let lines = table.lines().skip(2);
        Vec::from_iter(lines.map(|line| line.split("  ").next().unwrap().trim().to_owned()))
    };
    names.iter().copied().for_each(run);
    history.frame().unwrap();
    let table = rows(history.last().unwrap().table(Event::CYCLES).to_string());
    assert_eq!(table, [&["(all)"], &names[..19], &["and 11 more"]].concat());

    // Those that did not run are the first to go.
    [names[7], names[29]].into_iter().for_each(run);
    history.frame().unwrap();
    let last = history.last().unwrap();
    let table = |most| rows(last.table_of(Event::CYCLES, most).to_string());
    assert_eq!(table(31), [&["(all)"], &names[..]].concat());
    assert_eq!(table(30), ["(all)", "job7", "job29", "and 28 more"]);
    assert_eq!(table(2), ["(all)", "job7", "and 29 more"]);
    assert_eq!(table(0), ["and 31 more"]);
}

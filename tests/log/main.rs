//! The record writer, against the format's document and the stored sample of version 1.

mod program;
#[path = "../support/spelled_out.rs"]
mod spelled_out;

use std::fmt;

use tickmark::armv6::{Arm1176, Monitor, arm1176};
use tickmark::measure::{Benchmark, Passes};
use tickmark::mock::Cpu;
use tickmark::profile::{Node, Profiler, RegionId, Sampler, Slot};
use tickmark::report::log::{Log, MARK_NAMES, Origin, checksum, unescape};
use tickmark::{Count, Event, Marks, Tally, region};

/// Users keep logs like this one, so it never changes.
const VERSION_1: &str = include_str!("../data/v1.log");

/// What a line says between its sequence number and its checksum, if that holds.
fn content(line: &str) -> Option<&str> {
    let (body, digits) = line.split_once('*')?;
    (format!("{:08x}", checksum(body.as_bytes())) == digits).then_some(())?;
    Some(body.strip_prefix("@tm1 ")?.split_once(' ')?.1.trim_end())
}

/// What `write` adds to a log, between `begin` and `end`.
fn records(write: impl FnOnce(&mut Log<Arm1176, String>) -> fmt::Result) -> Vec<String> {
    let mut log = Log::begin(String::new()).unwrap();
    write(&mut log).unwrap();
    let text = log.end().unwrap();
    for (line, sequence) in text.lines().zip(0..) {
        assert!(line.starts_with(&format!("@tm1 {sequence} ")), "{line}");
    }
    let long = |line| {
        spelled_out::spelled_out(content(line).unwrap())
            .trim_end()
            .to_owned()
    };
    let mut records = Vec::from_iter(text.lines().map(long));
    assert!(records.remove(0).starts_with("begin core=arm1176"));
    assert!(records.pop().unwrap().starts_with("end sum="));
    records
}

#[allow(unsafe_code)]
fn sampler<const N: usize>() -> Sampler<[Slot; N]> {
    let sampler = Sampler::new();
    // SAFETY: one thread uses it.
    unsafe { sampler.install() };
    sampler
}

#[test]
fn the_stored_log_is_sound_and_has_every_documented_type() {
    let contents = Vec::from_iter(VERSION_1.lines().map(|line| content(line).unwrap()));
    let document = include_str!("../../docs/log-format.md");
    let table = document
        .split("| type | fields | meaning |")
        .nth(1)
        .unwrap()
        .split("\n\n")
        .next()
        .unwrap();
    let types = table.lines().filter_map(|row| row.split('`').nth(1));
    // The stored log is the release's, which repeats nothing.
    let types = Vec::from_iter(types.filter(|kind| *kind != "running"));
    assert_eq!(types.len(), 13);
    for kind in types {
        assert!(
            contents
                .iter()
                .any(|content| content.split(' ').next() == Some(kind)),
            "{kind}"
        );
    }
}

#[test]
fn no_cut_or_changed_byte_passes() {
    let line = VERSION_1.lines().nth(10).unwrap();
    for at in 0..line.len() {
        assert_eq!(content(&line[..at]), None);
        assert_eq!(content(&[&line[..at], &line[at + 1..]].concat()), None);
        for other in (' '..='~').filter(|other| !line[at..].starts_with(*other)) {
            assert_eq!(
                content(&format!("{}{other}{}", &line[..at], &line[at + 1..])),
                None
            );
        }
    }
}

#[test]
fn counts_are_written_as_version_1_has_them() {
    let tally = Tally::new([
        (Event::CYCLES, Count::new(1_204_320).less(9)),
        (Event::INSTRUCTIONS, Count::new(803_002)),
        (Event::L1_DCACHE_LOAD_MISSES, Count::new(2055).scaled(1, 2)),
        (
            Event::BRANCH_MISSES,
            Count::new(0).marked(Marks::NOT_COUNTING),
        ),
        (
            Event::LLC_LOAD_MISSES,
            Count::new(0).marked(Marks::UNSUPPORTED),
        ),
    ]);
    let written = records(|log| {
        log.clock(700_000_000)
            .and(log.counts("sum by rows", &tally))
    });
    let stored = Vec::from_iter(VERSION_1.lines().skip(1).take(12).filter_map(content));
    assert_eq!(written, stored);
}

#[test]
fn events_are_named_once_and_metrics_use_the_tables_names() {
    let events = [
        arm1176::CPU_CYCLES,
        arm1176::INSTR_EXEC,
        arm1176::CPU_CYCLES,
    ];
    let tally = Tally::new(events.map(|event| (event, Count::new(1))));
    assert_eq!(
        records(|log| log.counts("", &tally)),
        [
            "counts label=",
            "event of=1 name=CPU_CYCLES preset=cycles",
            "event of=1 name=INSTR_EXEC preset=instructions metric=per-cycle per=CPU_CYCLES",
            "count of=1 event=CPU_CYCLES value=1",
            "count of=1 event=INSTR_EXEC value=1",
        ]
    );
}

#[test]
fn every_mark_has_a_name() {
    assert_eq!(
        MARK_NAMES.iter().map(|(mark, _)| *mark).collect::<Marks>(),
        Marks::all()
    );
    let count = Count::new(u64::MAX).marked(Marks::APPROXIMATE | Marks::POSSIBLY_WRAPPED);
    let written = records(|log| log.counts("", &Tally::new([(Event::CYCLES, count)])));
    assert_eq!(
        written[2],
        "count of=1 event=cycles value=18446744073709551615 marks=approximate,possibly-wrapped"
    );
}

#[test]
fn any_label_stays_one_ascii_field() {
    let label = String::from_iter(('\0'..='\u{200}').chain("@tm1 0 end *%41".chars()));
    let written = records(|log| log.counts(&label, &Tally::new([])));
    let value = written[0].strip_prefix("counts label=").unwrap();
    assert!(
        value
            .bytes()
            .all(|byte| byte.is_ascii_graphic() && !b"@*=,".contains(&byte))
    );
    assert_eq!(
        unescape(value.as_bytes())
            .collect::<Option<Vec<_>>>()
            .unwrap(),
        label.as_bytes()
    );
    for bad in ["%", "%4", "%G0", "%+1"] {
        assert!(unescape(bad.as_bytes()).any(|byte| byte.is_none()), "{bad}");
    }
}

#[test]
fn a_profile_has_its_tree_and_its_drops() {
    let cpu = Cpu::<Arm1176>::new();
    let mut nodes = [Node::EMPTY; 4];
    let profiler = Profiler::<_>::new(
        Monitor::<Arm1176, _>::new(&cpu).unwrap(),
        &mut nodes,
        &[Event::CYCLES],
    )
    .unwrap();
    let sampler = sampler::<4>();
    for cycles in [30, 10] {
        region!(profiler, "update");
        cpu.emit(Event::CYCLES, 1);
        region!(profiler, "a, b");
        cpu.emit(Event::CYCLES, cycles);
        sampler.record(0x8000_00a0_u32, profiler.current());
        region!(profiler, "no room");
    }
    profiler.frame().unwrap();
    let written = records(|log| {
        log.profile("level 1", &profiler.profile().unwrap())?;
        let mut table = log.sampling(Event::CYCLES, 5000)?;
        log.samples(&mut table, &sampler)
    });
    assert_eq!(
        written,
        [
            "profile label=level%201 frames=1 table-full=2 too-deep=0 unread=0 misnested=0",
            "event of=1 name=cycles preset=cycles",
            "probe of=1 event=cycles inside=0 whole=0",
            "region of=1 id=0 name= calls=1",
            "cost of=1 region=0 event=cycles value=42 self=0 worst=42",
            "region of=1 id=1 parent=0 name=update calls=2",
            "cost of=1 region=1 event=cycles value=42 self=2 worst=31",
            "region of=1 id=2 parent=1 name=a%2C%20b calls=2",
            "cost of=1 region=2 event=cycles value=40 self=40 worst=30",
            "sampling event=cycles period=5000",
            "samples of=10 before=0 lost=0 at=800000a0:2,800000a0:2",
        ]
    );
}

#[test]
fn samples_are_batched_with_running_totals() {
    let sampler = sampler::<33>();
    let written = records(|log| {
        let mut table = log.timer_sampling(1000)?;
        for samples in [36, 0, 1] {
            (0..samples).for_each(|address| sampler.record(address, RegionId::NONE));
            log.samples(&mut table, &sampler)?;
        }
        Ok(())
    });
    assert_eq!(
        written,
        [
            "sampling hz=1000",
            "samples of=1 before=0 lost=3 at=0,1,2,3,4,5,6,7,8,9,a,b,c,d,e,f,\
             10,11,12,13,14,15,16,17,18,19,1a,1b,1c,1d,1e,1f",
            "samples of=1 before=32 lost=3 at=20",
            "samples of=1 before=33 lost=3 at=0",
        ]
    );
}

#[test]
fn a_loss_is_written_even_without_samples() {
    let sampler = sampler::<0>();
    sampler.record(1, RegionId::NONE);
    let written = records(|log| {
        log.timer_sampling(1)
            .and_then(|mut table| log.samples(&mut table, &sampler))
    });
    assert_eq!(written[1], "samples of=1 before=0 lost=1 at=");
}

#[test]
fn a_table_after_a_loss_shows_that_its_sampler_has_lost_nothing() {
    let (full, fresh) = (sampler::<0>(), sampler::<0>());
    full.record(1, RegionId::NONE);
    let written = records(|log| {
        for sampler in [&fresh, &full, &fresh] {
            let mut table = log.timer_sampling(1)?;
            log.samples(&mut table, sampler)?;
            log.samples(&mut table, sampler)?;
        }
        Ok(())
    });
    assert_eq!(
        written,
        [
            "sampling hz=1",
            "sampling hz=1",
            "samples of=2 before=0 lost=1 at=",
            "sampling hz=1",
            "samples of=4 before=0 lost=0 at=",
        ]
    );
}

#[test]
fn each_record_names_its_origin_and_the_end_sums_the_checksums() {
    let origin = Origin::cpu(1).with_run(u32::MAX);
    let mut log = Log::<Arm1176, _>::begin_from(String::new(), origin).unwrap();
    log.counts("a", &Tally::new([(Event::CYCLES, Count::new(5))]))
        .unwrap();
    let text = log.end().unwrap();
    let checksums = text.lines().take(4).map(|line| &line[line.len() - 8..]);
    let sum = checksums
        .map(|digits| u32::from_str_radix(digits, 16).unwrap())
        .fold(0, u32::wrapping_add);
    let written = Vec::from_iter(text.lines().map(|line| content(line).unwrap()));
    assert!(written[0].starts_with("begin cpu=1 run=4294967295 core=arm1176"));
    assert_eq!(
        written[1..],
        [
            "counts cpu=1 run=4294967295 label=a",
            "event cpu=1 run=4294967295 of=1 name=cycles preset=cycles",
            "count cpu=1 run=4294967295 of=1 event=cycles value=5",
            &format!("end cpu=1 run=4294967295 sum={sum}"),
        ]
    );
}

#[test]
fn after_a_failed_write_the_log_goes_on_and_shows_the_gap() {
    struct Line(String, usize);
    impl fmt::Write for Line {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.1 = self.1.checked_sub(text.len()).ok_or(fmt::Error)?;
            self.0.write_str(text)
        }
    }
    let mut log = Log::<Arm1176, _>::begin(Line(String::new(), 100)).unwrap();
    log.writer().1 = 14;
    assert_eq!(log.clock(700_000_000), Err(fmt::Error));
    log.writer().1 = 100;
    let text = log.end().unwrap().0;
    let last = text[text.rfind('@').unwrap()..].trim_end();
    assert!(last.starts_with("@tm1 2 "));
    assert!(content(last).unwrap().starts_with("end "));
}

#[test]
fn a_benchmark_has_three_counts_an_event() {
    let cpu = Cpu::<Arm1176>::new();
    let mut pmu = Monitor::<Arm1176, _>::new(&cpu).unwrap();
    let passes = Passes::new(&[Event::CYCLES]).unwrap();
    let mut cycles = [30, 10, 20].into_iter();
    let work = || cpu.emit(Event::CYCLES, cycles.next().unwrap());
    let benchmark = Benchmark::run(&mut pmu, &passes, 0, &mut [[0; 1]; 3], work).unwrap();
    assert_eq!(
        records(|log| log.benchmark("copy", &benchmark)),
        [
            "benchmark label=copy repeats=3",
            "event of=1 name=cycles preset=cycles",
            "count of=1 event=cycles stat=min value=10",
            "count of=1 event=cycles stat=median value=20",
            "count of=1 event=cycles stat=max value=30",
        ]
    );
}

#[test]
fn a_thread_is_named_by_its_number() {
    assert_eq!(
        records(|log| log.thread(2, "a, b")),
        ["thread id=2 name=a%2C%20b"]
    );
}

#[test]
fn each_write_is_one_whole_line() {
    struct Writes(Vec<String>);
    impl fmt::Write for Writes {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.push(text.into());
            Ok(())
        }
    }
    let sampler = sampler::<64>();
    (0..64).for_each(|step| sampler.record(usize::MAX - step, RegionId::NONE));
    let mut log = Log::<Arm1176, _>::begin(Writes(Vec::new())).unwrap();
    let mut table = log.timer_sampling(1000).unwrap();
    log.samples(&mut table, &sampler).unwrap();
    log.thread(1, &"n".repeat(730)).unwrap();
    let Writes(writes) = log.end().unwrap();
    assert_eq!(writes.len(), 6);
    assert!(
        writes
            .iter()
            .all(|text| text.strip_suffix('\n').and_then(content).is_some())
    );
}

//! Writes defmt frames to standard output under `qemu-arm`.
//!
//! A case is three frames: a value's type, the value, and the text that it must decode to.

#![no_std]
#![no_main]

use core::any::type_name_of_val;
use core::fmt::Display;

use defmt::{Format, println};
use tickmark::armv6::{Arm1176, Monitor, arm1176::*};
use tickmark::catalog::ParseErrorKind;
use tickmark::measure::{Finding, Verdict};
use tickmark::mock::Cpu;
use tickmark::powerpc::Gekko;
use tickmark::profile::{MissedFrames, Name, Node, Profiler, RegionId, Sampler, Slot};
use tickmark::report::{Elapsed, Group, Metric, MetricKind, TimeFigure};
use tickmark::{Count, CounterId, Error, Event, Feature, Marks, Modes, Plan, Pmu, Preset};
use tickmark::{plan, region};

#[path = "../../images/src/linux.rs"]
mod linux;
#[cfg(feature = "display")]
mod records;

images::entry!(main);

#[defmt::global_logger]
struct StandardOutput;

// SAFETY: there is one thread, no interrupt, and no form that logs.
unsafe impl defmt::Logger for StandardOutput {
    fn acquire() {}
    unsafe fn flush() {}
    unsafe fn release() {}
    unsafe fn write(bytes: &[u8]) {
        linux::write(bytes);
    }
}

fn main() {
    figures();
    let outcome = errors().and_then(|()| results());
    #[cfg(feature = "display")]
    let outcome = outcome.ok().and_then(|()| records::send()).ok_or(());
    linux::exit(outcome.map_or(1, |()| 0));
}

fn send(value: &impl Format) {
    println!("{=str}", type_name_of_val(value));
    println!("{}", value);
}

fn reads(value: impl Format, text: &str) {
    send(&value);
    println!("{=str}", text);
}

fn as_displayed(value: impl Format + Display) {
    send(&value);
    #[cfg(feature = "display")]
    println!("{}", defmt::Display2Format(&value));
}

fn figures() {
    for value in [0, 999, 1_000, 1_002_030, u64::MAX] {
        as_displayed(Count::new(value));
    }
    for bits in 0..=Marks::all().bits() {
        let marks = Marks::from_bits_truncate(bits);
        for coverage in [99, 2_500] {
            as_displayed(Count::from_parts(7, 7, marks, coverage));
        }
    }
    reads(Marks::empty(), "no marks");
    reads(Marks::SCALED | Marks::NOT_COUNTING, "scaled, not counting");
    reads(
        Marks::NOT_SCHEDULED | Marks::UNSUPPORTED,
        "not scheduled, unsupported",
    );

    for count in [
        Count::new(1),
        Count::new(7_654_321),
        Count::new(1 << 50).scaled(1, 4),
    ] {
        let ratio = |kind: &MetricKind| Metric::new(*kind, count, Count::new(33));
        MetricKind::ALL
            .iter()
            .filter_map(ratio)
            .for_each(as_displayed);
        Elapsed::new(count, 700_000_000)
            .into_iter()
            .for_each(as_displayed);
    }
    for nanoseconds in [0, 999, 1_000, 1_720_444, 90_000_000_000] {
        as_displayed(TimeFigure(Count::new(nanoseconds)));
    }
    let unchecked = Count::from_parts(7, 7, Marks::WRAP_UNKNOWN, 10_000);
    reads(TimeFigure(unchecked), "7 ns (wraps unchecked)");
    reads(MetricKind::PerCycle, "per-cycle");
    reads(Group::Cache, "cache");
    reads(Preset::BranchMisses, "BranchMisses");
    reads(Finding::BadWrap, "BadWrap");
    reads(Verdict::NotCounting, "NotCounting");

    for name in ["", "physics", "100% {}", "é\u{1b}[2J\n\u{85}!"] {
        as_displayed(Name::new(name));
    }
    // SAFETY: the string is static, and ends in a NUL.
    as_displayed(unsafe { Name::from_c(c"a\xFFb".as_ptr()) });
}

fn errors() -> Result<(), Error> {
    (0..=Modes::all().bits())
        .map(Modes::from_bits_truncate)
        .for_each(as_displayed);
    as_displayed(CounterId::new(3));
    as_displayed(Feature::Export);
    as_displayed(DCACHE_MISS.in_modes(Modes::USER));
    as_displayed(Event::<Arm1176>::raw(0xAB)?);
    as_displayed(Event::<Gekko>::raw_on(CounterId::new(1), 0x3F)?);

    #[rustfmt::skip]
    [
        Error::WrongCore(0x83410), Error::TooFewCounters { expected: 4, found: 2 },
        Error::Lacks(Feature::ThreadFilter), Error::Lacks(Feature::SoftwareIncrement),
        Error::Lacks(Feature::TimeBase), Error::Lacks(Feature::Preset),
        Error::Lacks(Feature::SystemModule), Error::NoSuchCounter(CounterId::new(7)),
        Error::CannotCount(CounterId::CYCLES), Error::DoesNotFit(0x8000_0005),
        Error::TooManyEvents(3), Error::CodeTooWide { code: 0x100, bits: 8 },
        Error::ValueTooWide(6), Error::NoModeFilter(Modes::KERNEL), Error::EventRefused(9),
        Error::System(-5), Error::BadEventString(12), Error::StorageTooSmall(40), Error::Busy,
    ]
    .into_iter()
    .for_each(as_displayed);

    let too_many = [DCACHE_MISS, ICACHE_MISS, INSTR_EXEC];
    Plan::<_, 3>::new(&too_many).map_err(as_displayed).ok();
    Plan::<_, 2>::new(&too_many).map_err(as_displayed).ok();

    as_displayed(ParseErrorKind::Refused(Error::ValueTooWide(2)));
    for text in ["nothing", "r1234", "cycles:ku", "cycles:k=2"] {
        Event::<Arm1176>::parse(text).map_err(as_displayed).ok();
    }
    Ok(())
}

fn results() -> Result<(), Error> {
    const COUNTS: &str = "CPU_CYCLES: 0; DCACHE_MISS: 1,200";
    let cpu = Cpu::<Arm1176>::new();
    let mut pmu = Monitor::<Arm1176, _>::new(&cpu)?;
    let plan = plan![CPU_CYCLES, DCACHE_MISS];
    let ((), counts) = pmu.measure(&plan, || cpu.emit(DCACHE_MISS, 1_200))?;
    reads(counts, COUNTS);
    let tally = tickmark::Tally::<Arm1176, 2>::new([
        (Event::CYCLES, Count::new(3_000)),
        (Event::INSTRUCTIONS, Count::new(2_000)),
    ]);
    reads(tally, "cycles: 3,000; instructions: 2,000 = 0.67 per cycle");

    #[cfg(feature = "display")]
    {
        use tickmark::measure::{Benchmark, Passes, SelfTest};
        as_displayed(SelfTest::run(&mut pmu)?);
        let passes = Passes::new(&[CPU_CYCLES, DCACHE_MISS])?;
        let work = || cpu.emit(DCACHE_MISS, 5);
        as_displayed(Benchmark::run(
            &mut pmu,
            &passes,
            0,
            &mut [[0; 2]; 3],
            work,
        )?);
    }

    let mut nodes = [Node::EMPTY; 8];
    let profiler = Profiler::<_>::new(pmu, &mut nodes, &[DCACHE_MISS])?;
    for misses in [1_000, 3_000] {
        region!(profiler, "update");
        cpu.emit(DCACHE_MISS, misses);
        region!(profiler, "physics");
        cpu.emit(DCACHE_MISS, 4);
    }
    profiler.frame()?;
    let profile = profiler.profile()?;
    let mut paths = profile.paths();
    let (root, update) = paths.next().zip(paths.next()).ok_or(Error::OutOfOrder)?;
    drop(paths);
    reads(
        root,
        "(all): frames 1; DCACHE_MISS: total 4,008, self 0, worst 4,008",
    );
    reads(
        update,
        "update: calls 2; DCACHE_MISS: total 4,008, self 4,000, worst 3,004",
    );
    reads(
        update.cost(DCACHE_MISS),
        "Cost { total: 4,008, own: 4,000, worst: 3,004 }",
    );
    reads(update.id(), "RegionId(1)");
    reads(
        profile.drops(),
        "Drops { table_full: 0, too_deep: 0, unread: 0, misnested: 0, foreign: 0 }",
    );
    reads(
        MissedFrames::default(),
        "MissedFrames { overwritten: 0, frozen: 0, bypassed: 0 }",
    );
    let probes = profile.probe_cost(DCACHE_MISS).ok_or(Error::OutOfOrder)?;
    reads(probes, "ProbeCost { inside: 0, whole: 0 }");
    #[cfg(feature = "display")]
    as_displayed(profile);

    let mut slots = [Slot::EMPTY; 2];
    let sampler = Sampler::<_>::with_slots(&mut slots);
    // SAFETY: there is one thread, and no handler.
    unsafe { sampler.install() };
    sampler.record(4096, RegionId::NONE);
    for sample in sampler.drain() {
        reads(sample, "Sample { address: 4096, region: RegionId(0) }");
    }
    Ok(())
}

//! Figures that people have published from real hardware, replayed on the mock.
//!
//! Each is its author's own report, which we have not repeated. A test shows that our names, metrics
//! and scaling agree with it, and that such counts get no false mark.

mod support;

use std::cell::Cell;
use tickmark::driver::Driver;

use support::{Driven, Unwrapped, exact, sound};
use tickmark::aarch64::{Aarch64, CortexA72, generic::BR_RETIRED};
use tickmark::armv6::{Arm11MpCore, arm1176};
use tickmark::armv7::cortex_a9::SOFT_INCREMENT;
use tickmark::catalog::Listed;
use tickmark::console::{n3ds, vita};
use tickmark::measure::{Rotation, Totals};
use tickmark::mips::Mips34k;
use tickmark::mock::{N3ds, Vita};
use tickmark::powerpc::Broadway;
use tickmark::profile::{Node, Profiler};
use tickmark::report::Elapsed;
use tickmark::{Core, Counter, Counters, Event, Marks, Plan, Pmu, Tally, plan, region};

/// One of `parts` shares of `total`, which add up to it exactly.
fn share(total: u64, part: u64, parts: u64) -> u64 {
    total * (part + 1) / parts - total * part / parts
}

fn metric<C: Core, const N: usize>(tally: &Tally<C, N>, event: Event<C>) -> String {
    tally.metric(event).unwrap().to_string()
}

/// Monsterray's Wii64, in baselines/2026-09-26_hw_audio_fast/perf.log: MMCR0 0x42, polled twice a
/// second for 60.23 s. For 27.84 s of that the core slept, and its counters with it.
#[test]
fn a_wii_that_sleeps_half_the_time_keeps_exact_totals() {
    const CYCLES: u64 = 23_295_950_457;
    const INSTRUCTIONS: u64 = 21_801_370_710;
    const POLLS: u64 = 120;
    /// 60.23 s of a time base of 60.75 MHz.
    const TICKS: u64 = 6023 * 607_500;

    let plan = plan![Event::<Broadway>::CYCLES, Event::INSTRUCTIONS];
    assert!(Broadway::setup(&plan).eq([("MMCR1", 0), ("MMCR0", 0x42)]));
    let ((mut pmu, cpu), mut totals) = (Broadway::open(), Totals::new(&plan));
    cpu.set_clock(0);
    totals.start(&mut pmu).unwrap();
    for poll in 0..POLLS {
        cpu.emit(Event::CYCLES, share(CYCLES, poll, POLLS));
        cpu.emit(Event::INSTRUCTIONS, share(INSTRUCTIONS, poll, POLLS));
        cpu.set_clock(TICKS * (poll + 1) / POLLS);
        totals.poll(&mut pmu).unwrap();
    }
    let tally = totals.stop(&mut pmu).unwrap();
    let found = [Event::CYCLES, Event::INSTRUCTIONS].map(|event| tally.get(event).exact());
    assert_eq!(found, [Some(CYCLES), Some(INSTRUCTIONS)]);
    assert_eq!(metric(&tally, Event::INSTRUCTIONS), "0.94 per cycle");
    assert_eq!(100 * CYCLES / (12 * pmu.time_base()), 53);

    // The cycles come to within 2% of the time awake, and not to the time that passed.
    let time = Elapsed::new(tally.get(Event::CYCLES), 729_000_000).unwrap();
    assert_eq!(time.to_string(), "31.956 s");
}

/// Two frames of SilentMystification's papermario-3ds-port, on an Old 3DS, by raw code.
#[test]
fn a_3ds_frames_codes_have_our_names() {
    let replay = |list: &str, values: [u64; 3]| {
        let (system, plan) = (N3ds::new(), Plan::<Arm11MpCore, 3>::parse(list).unwrap());
        let mut pmu = n3ds::Monitor::new(&system).unwrap();
        let counts = pmu.counted(&plan, || {
            for (event, value) in plan.events().iter().zip(values) {
                system.cpu().emit(*event, value);
            }
        });
        assert_eq!(exact(counts), values);
        assert_eq!(system.cpu().trap(), None);
        counts.tally()
    };
    let names =
        |tally: &Tally<_, 3>| Vec::from_iter(tally.iter().map(|(event, _)| event.to_string()));

    let caches = replay("cycles,r00,r0b", [11_330_000, 118_970, 48_216]);
    assert_eq!(
        names(&caches),
        ["cycles", "ICACHE_MISS", "DCACHE_READ_MISS"]
    );
    let misses = [Event::L1_ICACHE_LOAD_MISSES, Event::L1_DCACHE_LOAD_MISSES];
    let found = misses.map(|preset| caches.get(preset).exact());
    assert_eq!(found, [Some(118_970), Some(48_216)]);

    let stalls = replay("cycles,r10,r01", [11_270_000, 722, 4_622_305]);
    assert_eq!(names(&stalls), ["cycles", "MAIN_TLB_MISS", "IBUF_STALL"]);
    let stalled = metric(&stalls, Event::STALLED_CYCLES_FRONTEND);
    assert_eq!(stalled, "41.01% of cycles");
}

/// PSX3D's pmu.c: writing c15 behind the kernel's back crashed the console on exit. The model's
/// application runs in user mode, where any such access traps.
#[test]
fn a_3ds_monitor_leaves_the_registers_to_the_kernel() {
    use tickmark::armv6::{Coprocessor, Register};

    let system = N3ds::new();
    let mut pmu = n3ds::Monitor::new(&system).unwrap();
    let plan = plan![Event::CYCLES, Event::INSTRUCTIONS];
    pmu.counted(&plan, || system.cpu().spin(10));
    let state = pmu.save().unwrap();
    pmu.restore(&state).unwrap();
    drop(pmu);
    assert_eq!((system.cpu().trap(), system.is_locked()), (None, false));

    system.cpu().write(Register::Pmcr, 0);
    assert!(system.cpu().trap().is_some());
}

fn vita_monitor<'v, 'h>(system: &'v Vita<'h>) -> vita::Monitor<&'v Vita<'h>> {
    let module = vita::Module::started(1, 0).unwrap();
    vita::Monitor::new(system, module.with_time_base().with_software_increment()).unwrap()
}

/// shoui520's libperf: six counters that were set to 0xFFFFFFF0 read 16 after 32 increments.
#[test]
fn a_vitas_six_counters_wrap_at_32_bits() {
    let (system, six) = (Vita::new(), Counters::first(6));
    let mut pmu = vita_monitor(&system);
    for id in six.ids() {
        let mut counter = pmu.counter(id).unwrap();
        counter.select(SOFT_INCREMENT).unwrap();
        counter.write(0xFFFF_FFF0).unwrap();
    }
    pmu.resume().unwrap();
    (0..32).for_each(|_| pmu.calls().software_increment(six).unwrap());
    pmu.stop().unwrap();
    assert_eq!(pmu.peek(six).unwrap()[..6], [16; 6]);
}

/// That repository again: the time base ticks at 1 MHz, and has 48 bits.
#[test]
fn a_vitas_time_base_comes_round_without_a_mark() {
    let system = Vita::new();
    let mut pmu = vita_monitor(&system);
    pmu.use_time_base(444).unwrap();
    let (calls, plan) = (pmu.calls(), plan![Event::CYCLES, Event::BRANCHES]);
    assert_eq!(calls.time_base_mhz(), Ok(1));
    system.sleep((1 << 48) - 100 - calls.time_base().unwrap());

    let mut totals = Totals::new(&plan);
    totals.start(&mut pmu).unwrap();
    system.cpu().emit(Event::CYCLES, 444_000);
    system.cpu().emit(Event::BRANCHES, 50_000);
    let tally = totals.stop(&mut pmu).unwrap();
    assert_eq!(calls.time_base(), Ok(900));
    let found = [Event::CYCLES, Event::BRANCHES].map(|event| tally.get(event).exact());
    assert_eq!(found, [Some(444_000), Some(50_000)]);
}

/// P. J. Drongowski's "rpi-perf-event-monitor", at sandsoftwaresound.net: of four groups in turn on
/// a Pi 1, the first saw 316,920,650 instructions in 43 of 169 periods.
#[test]
fn a_pi_1s_rotation_scales_as_its_author_did() {
    use arm1176::*;
    const SEEN: u64 = 316_920_650;
    const HIS_ESTIMATE: u64 = 1_245_571_856;

    let ((mut pmu, cpu), period) = (Arm1176::open(), Cell::new(0));
    #[rustfmt::skip]
    let events = [
        INSTR_EXEC, IBUF_STALL, DCACHE_ACCESS, DCACHE_MISS, ITLB_MISS, DTLB_MISS, BR_EXEC, BR_MISPREDICT,
    ];
    let mut rotation = Rotation::<_, 8, _>::by_clock(&pmu, &events, || period.get()).unwrap();
    assert_eq!(rotation.groups(), 4);
    while period.get() < 169 {
        rotation.next_frame(&mut pmu).unwrap();
        // A tenth of a second at 700 MHz.
        cpu.emit(CPU_CYCLES, 70_000_000);
        cpu.emit(INSTR_EXEC, share(SEEN, period.get() / 4, 43));
        period.set(period.get() + 1);
    }
    let count = rotation.stop(&mut pmu).unwrap().get(INSTR_EXEC);
    assert_eq!((count.raw(), count.marks()), (SEEN, Marks::SCALED));
    assert_eq!(count.coverage(), 2544);
    // The quotient is 1,245,571,856.98, which he cuts short and we round.
    assert_eq!(count.value(), Some(HIS_ESTIMATE + 1));
}

/// jekkos's `perf stat` on a Lantiq router, in openwrt/openwrt pull 9733. Perf made "0.60 insn per
/// cycle" and "8.05% of all branches" of it.
#[test]
fn a_mips_routers_metrics_are_perfs() {
    const POLLS: u64 = 28;
    let figures = [
        ("cycles", 13_619_973_528),
        ("instructions", 8_133_430_867),
        ("branches", 951_175_332),
        ("branch-misses", 76_588_984),
    ]
    .map(|(name, total)| (Event::<Mips34k>::parse(name).unwrap(), total));

    // It has two counters, so each pair takes a run.
    let (mut pmu, cpu) = Mips34k::open();
    let mut run = |pair: &[(Event<Mips34k>, u64)]| {
        let mut totals = Totals::new(&Plan::<_, 2>::new(&[pair[0].0, pair[1].0]).unwrap());
        totals.start(&mut pmu).unwrap();
        for poll in 0..POLLS {
            for (event, total) in figures {
                cpu.emit(event, share(total, poll, POLLS));
            }
            totals.poll(&mut pmu).unwrap();
        }
        let tally = totals.stop(&mut pmu).unwrap();
        for (event, total) in pair {
            assert_eq!(tally.get(*event).exact(), Some(*total), "{event}");
        }
        metric(&tally, pair[1].0)
    };
    assert_eq!(run(&figures[..2]), "0.60 per cycle");
    assert_eq!(run(&figures[2..]), "8.05% of branches");
}

/// takenobu-hs's cpu-assembly-examples, which does not name its AArch64 core. Each pair of runs differs
/// in its stride, or in how many pages it touches.
fn replay_misses<C: Driven>() {
    let (mut pmu, cpu) = C::open();
    let mut replay = |list: &str, values: &[u64]| {
        let plan = Plan::<C, 4>::parse(list).unwrap();
        let counts = pmu.counted(&plan, || {
            for (event, value) in plan.events().iter().zip(values) {
                cpu.emit(*event, *value);
            }
        });
        assert_eq!(exact(counts), values);
        counts.tally()
    };
    for values in [[10_537_602, 3_774], [10_623_085, 9_846_872]] {
        replay("L1-dcache-loads,L1-dcache-load-misses", &values);
    }
    let list = "cycles,instructions,L1-dcache-loads,dTLB-load-misses";
    let few = replay(list, &[538_288_655, 802_071_287, 100_953_436, 11_671]);
    let many = replay(list, &[4_052_938_587, 825_978_648, 109_003_552, 94_691_845]);
    let metrics = |event| [&few, &many].map(|tally| metric(tally, event));
    assert_eq!(
        metrics(Event::INSTRUCTIONS),
        ["1.49 per cycle", "0.20 per cycle"]
    );
    assert_eq!(
        metrics(Event::DTLB_LOAD_MISSES),
        ["0.01 per 1000 instructions", "114.64 per 1000 instructions"]
    );
}

#[test]
fn an_aarch64_cores_misses_are_exact_however_many() {
    replay_misses::<Aarch64>();
    replay_misses::<CortexA72>();
}

/// The rr debugger's authors, in rr-debugger/rr#3664: these cores count internal barriers as
/// retired branches.
#[test]
fn branches_are_approximate_on_an_a55_or_a75_and_on_no_other() {
    const A55: u32 = 0x412F_D050;
    const A75: u32 = 0x413F_D0A1;
    const A78: u32 = 0x411F_D410;

    let plan = plan![BR_RETIRED, Event::INSTRUCTIONS];
    for (id, marks) in [
        (A55, Marks::APPROXIMATE),
        (A75, Marks::APPROXIMATE),
        (A78, Marks::empty()),
    ] {
        let cpu = support::mock::<Aarch64>();
        cpu.set_id(id);
        let mut pmu = Aarch64::try_open(cpu).unwrap();
        let window = pmu.counted(&plan, || cpu.spin(10)).tally();

        let mut totals = Totals::new(&plan);
        totals.start(&mut pmu).unwrap();
        cpu.spin(10);
        let total = totals.stop(&mut pmu).unwrap();

        let mut nodes = Node::array::<4>();
        let profiler = Profiler::new(pmu, &mut nodes, plan.events()).unwrap();
        {
            region!(profiler, "loop");
            cpu.spin(10);
        }
        let profile = profiler.profile().unwrap();
        let counts = |event| {
            let region = profile.find(&["loop"]).unwrap().cost(event).total;
            [window.get(event), total.get(event), region]
        };
        for count in counts(BR_RETIRED) {
            assert_eq!((sound(count), count.marks()), (10, marks), "{id:#x}");
        }
        assert_eq!(
            counts(Event::INSTRUCTIONS).map(|count| count.exact()),
            [Some(30); 3]
        );
    }
}

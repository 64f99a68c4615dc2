//! What happens while the profiler rests.

use tickmark::armv6::Arm1176;
use tickmark::mock::{Cpu, Model};
use tickmark::profile::{Node, Profiler};
use tickmark::{Event, Pmu, region};

use crate::{Mock, assert_rows, new_cpu, profiler};

#[test]
fn regions_that_end_while_a_profile_exists_do_end() {
    let cpu = Cpu::<Arm1176>::new();
    // Room for two paths, so that the third is dropped.
    let mut nodes = [Node::EMPTY; 4];
    let profiler: Profiler<_> =
        Profiler::new(cpu.monitor().unwrap(), &mut nodes, &[Event::CYCLES]).unwrap();
    drop(profiler.region("later"));
    let early = {
        region!(profiler, "first");
        region!(profiler, "dropped");
        cpu.emit(Event::CYCLES, 10);
        profiler.profile().unwrap()
    };
    drop(early);
    {
        region!(profiler, "later");
        cpu.emit(Event::CYCLES, 1000);
    }
    let profile = profiler.profile().unwrap();
    let total = |name| {
        profile
            .find(&[name])
            .unwrap()
            .cost(Event::CYCLES)
            .total
            .exact()
    };
    assert_eq!([total("first"), total("later")], [Some(10), Some(1000)]);
    assert_eq!(
        (profile.drops().table_full, profile.drops().misnested),
        (1, 0)
    );
}

#[test]
fn counts_in_another_unit_are_forgotten() {
    let cpu = Cpu::<Arm1176>::new();
    let mut nodes = [Node::EMPTY; 4];
    let pmu = cpu.monitor().unwrap().tunable();
    let profiler: Profiler<_> = Profiler::new(pmu, &mut nodes, &[Event::CYCLES]).unwrap();
    for (divided, expected) in [(false, 6400), (false, 12_800), (true, 6400)] {
        profiler
            .with_monitor(|pmu| pmu.set_divider(divided))
            .unwrap();
        {
            region!(profiler, "a");
            cpu.emit(Event::CYCLES, 6400);
        }
        let profile = profiler.profile().unwrap();
        assert_eq!(
            profile
                .find(&["a"])
                .unwrap()
                .cost(Event::CYCLES)
                .total
                .value(),
            Some(expected)
        );
    }
}

fn arm11(paths: usize) -> (Mock<Arm1176>, Profiler<'static, impl Pmu<Core = Arm1176>>) {
    let cpu = new_cpu::<Arm1176>();
    (
        cpu,
        profiler(cpu.monitor().unwrap(), paths, &[Event::CYCLES]),
    )
}

on_every_family!(
    a_look_does_not_cut_the_worst_frame,
    a_long_rest_is_charged_to_nobody,
    a_program_without_frames_passes_32_bits_by_looking,
);

fn a_look_does_not_cut_the_worst_frame<C: Model, P: Pmu<Core = C>>(cpu: Mock<C>, pmu: P) {
    let profiler = profiler(pmu, 1, &[Event::CYCLES]);
    cpu.emit(Event::CYCLES, 600);
    drop(profiler.profile());
    cpu.emit(Event::CYCLES, 400);
    profiler.frame().unwrap();
    let profile = profiler.profile().unwrap();
    let cost = profile.root().unwrap().cost(Event::CYCLES);
    assert_eq!([cost.total.exact(), cost.worst.exact()], [Some(1000); 2]);
}

fn a_long_rest_is_charged_to_nobody<C: Model, P: Pmu<Core = C>>(cpu: Mock<C>, pmu: P) {
    let profiler = profiler(pmu, 1, &[Event::CYCLES]);
    {
        region!(profiler, "open");
        cpu.emit(Event::CYCLES, 3);
        profiler.uncounted(|| cpu.emit(Event::CYCLES, (5 << 32) + 77));
        cpu.emit(Event::CYCLES, 4);
    }
    assert_rows(&profiler, &[("open", [1, 7, 7, 7])]);
}

fn a_program_without_frames_passes_32_bits_by_looking<C: Model, P: Pmu<Core = C>>(
    cpu: Mock<C>,
    pmu: P,
) {
    let is_wide = crate::has_wide_cycles(&pmu);
    let profiler = profiler(pmu, 1, &[Event::CYCLES]);
    region!(profiler, "main");
    for _ in 0..9 {
        cpu.emit(Event::CYCLES, 1 << 30);
        drop(profiler.profile());
    }
    let profile = profiler.profile().unwrap();
    let cost = profile.find(&["main"]).unwrap().cost(Event::CYCLES);
    assert_eq!(
        (cost.total.exact(), cost.worst.exact()),
        (Some(9 << 30), is_wide.then_some(9 << 30))
    );
}

#[test]
fn nested_regions_that_end_during_a_rest_stay_exact() {
    let (cpu, profiler) = arm11(2);
    let early = {
        region!(profiler, "outer");
        region!(profiler, "inner");
        cpu.emit(Event::CYCLES, 10);
        profiler.profile().unwrap()
    };
    drop(early);
    assert_rows(
        &profiler,
        &[("outer", [1, 10, 0, 10]), ("outer/inner", [1, 10, 10, 10])],
    );
}

#[test]
fn the_probes_are_measured_again_without_the_divider() {
    let cpu = new_cpu::<Arm1176>();
    cpu.set_access_cost(3, 1);
    let mut pmu = cpu.monitor().unwrap().tunable();
    pmu.set_divider(true);
    let profiler = profiler(pmu, 3, &[Event::CYCLES]);
    let frame = || {
        region!(profiler, "outer");
        for name in ["a", "b"].repeat(500) {
            region!(profiler, name);
            cpu.emit(Event::CYCLES, 10);
        }
    };
    frame();
    profiler.with_monitor(|pmu| pmu.set_divider(false)).unwrap();
    frame();
    let inner = [500, 5000, 5000, 10];
    assert_rows(
        &profiler,
        &[
            ("outer", [1, 10_000, 0, 10_000]),
            ("outer/a", inner),
            ("outer/b", inner),
        ],
    );
}

#[test]
fn a_reset_within_a_dropped_call_still_tells_of_it() {
    let (cpu, profiler) = arm11(1);
    {
        region!(profiler, "kept");
        region!(profiler, "dropped");
        profiler.reset().unwrap();
        cpu.emit(Event::CYCLES, 1000);
    }
    assert_rows(&profiler, &[("kept", [1, 1000, 1000, 1000])]);
    assert_eq!(profiler.profile().unwrap().drops().table_full, 1);
}

#[test]
fn a_spent_ticket_ends_no_later_call() {
    // With no room, the calls are dropped ones.
    for room in [0, 1] {
        let (cpu, profiler) = arm11(room);
        let spent = profiler.enter("again".into());
        profiler.exit(spent);
        let open = profiler.enter("again".into());
        profiler.exit(spent);
        cpu.emit(Event::CYCLES, 50);
        drop(profiler.region("within"));
        profiler.exit(open);
        assert_rows(&profiler, &[("again", [2, 50, 50, 50])][..room]);
    }
}

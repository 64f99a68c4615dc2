//! What happens while the profiler rests.

use tickmark::armv6::Arm1176;
use tickmark::mock::Cpu;
use tickmark::profile::{Node, Profiler};
use tickmark::{Event, region};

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

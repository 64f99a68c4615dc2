//! Two profilers on one core. Any other in the process could hide the evidence, so this runs alone.

use tickmark::profile::{Node, Profiler};
use tickmark::{Event, Marks, armv6::Arm1176, mock::Cpu, region};

#[test]
fn a_frame_in_which_another_profiler_loaded_the_counters_is_marked() {
    let cpu = Cpu::<Arm1176>::new();
    let (mut nodes, mut others) = (Node::array::<4>(), Node::array::<4>());
    let other = Profiler::new(cpu.monitor().unwrap(), &mut others, &[Event::CYCLES]).unwrap();
    let profiler = Profiler::new(cpu.monitor().unwrap(), &mut nodes, &[Event::CYCLES]).unwrap();
    for (name, is_shared) in [("shared", true), ("alone", false)] {
        {
            region!(profiler, name);
            cpu.emit(Event::CYCLES, 9000);
            if is_shared {
                other.frame().unwrap();
            }
            cpu.emit(Event::CYCLES, 70);
        }
        profiler.frame().unwrap();
    }
    let profile = profiler.profile().unwrap();
    let total = |name| profile.find(&[name]).unwrap().cost(Event::CYCLES).total;
    assert!(total("shared").marks().contains(Marks::DISTURBED));
    assert_eq!(total("alone").exact(), Some(9070));
}

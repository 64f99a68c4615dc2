//! The DWT's short counters, its missing parts and its other user, the debugger.

use tickmark::cortex_m::{Coprocessor, CortexM, CortexM4, CortexM7, Register, cortex_m4::*};
use tickmark::measure::Totals;
use tickmark::mock::{Mode, Quirk};
use tickmark::profile::{Node, Profiler};
use tickmark::{Counter, Error, Event, Feature, Marks, Pmu, plan};

use crate::support::{Driven, Unwrapped, mock, refused, sound};

const NO_COUNTER: Error = Error::Lacks(Feature::CycleCounter);

#[test]
fn a_short_counter_is_exact_only_if_it_had_no_time_to_wrap() {
    let ((mut pmu, cpu), plan) = (CortexM4::open(), plan![LSU]);
    for (cycles, stalls) in [
        (0, 0),
        (255, 255),
        (255, 0),
        (256, 256),
        (300, 45),
        (300, 44),
        (9000, 7),
    ] {
        let work = || {
            cpu.emit(CYCLES, cycles);
            cpu.emit(LSU, stalls);
        };
        let enclosed = pmu.counted(&plan, work).get(LSU);
        let running = pmu.start(&plan).unwrap();
        work();
        let open_coded = running.stop().counts().unwrap().get(LSU);
        let had_time = cycles >= stalls % 256 + 256;
        for count in [enclosed, open_coded] {
            assert_eq!(count.exact(), (!had_time).then_some(stalls), "{count:?}");
            assert_eq!(count.marks().contains(Marks::POSSIBLY_WRAPPED), had_time);
        }
    }
}

#[test]
fn what_runs_for_long_refuses_the_short_counters() {
    let ((mut pmu, cpu), too_short) = (CortexM4::open(), Error::Lacks(Feature::LongCounter));
    refused(cpu, too_short, || {
        Totals::new(&plan![CYCLES, LSU]).start(&mut pmu)
    });
    let id = plan![LSU].counter_of(LSU).unwrap();
    refused(cpu, Error::ValueTooWide(8), || {
        pmu.counter(id).unwrap().write(256)
    });
    let mut nodes = [Node::EMPTY; 3];
    let profiler: Result<Profiler<_>, _> = Profiler::new(pmu, &mut nodes, &[CYCLES, LSU]);
    assert_eq!(profiler.err(), Some(too_short));
}

#[test]
fn a_part_without_a_cycle_counter_says_what_to_use() {
    let cpu = mock::<CortexM4>();
    cpu.set_quirk(Quirk::NoMonitor, true);
    let before = cpu.snapshot();
    assert_eq!(CortexM4::try_open(cpu).err(), Some(NO_COUNTER));
    assert_eq!(cpu.snapshot(), before);
    let text = NO_COUNTER.to_string();
    assert!(
        text.contains("SysTick") && text.contains("clock monitor"),
        "{text}"
    );
}

#[test]
fn only_the_id_is_read_on_a_baseline_core() {
    // An M0, an M0+ and an M23.
    for id in [0x410C_C200, 0x410C_C601, 0x411C_D200] {
        let cpu = mock::<CortexM>();
        cpu.set_id(id);
        refused(cpu, NO_COUNTER, || CortexM::try_open(cpu));
        assert_eq!(cpu.accesses(), 1);
    }
}

#[test]
fn an_unprivileged_thread_is_refused_before_it_faults() {
    let cpu = mock::<CortexM4>();
    cpu.set_mode(Mode::User);
    refused(cpu, Error::Unprivileged, || CortexM4::try_open(cpu));
}

#[test]
fn a_part_with_cycles_alone_gives_no_other_value() {
    let (cpu, plan) = (mock::<CortexM4>(), plan![CYCLES, LSU]);
    cpu.set_counters(0);
    let counts = CortexM4::try_open(cpu)
        .unwrap()
        .counted(&plan, || cpu.spin(5));
    assert_eq!(sound(counts.get(CYCLES)), 15);
    assert_eq!(counts.get(LSU).marks(), Marks::NOT_COUNTING);
}

#[test]
fn a_debuggers_own_settings_are_kept() {
    const TRACES_EXCEPTIONS: u32 = 1 << 16;
    const CATCHES_RESET: u32 = 1 << 0;
    let (mut pmu, cpu) = CortexM4::open();
    cpu.write(Register::Ctrl, TRACES_EXCEPTIONS);
    cpu.write(Register::Demcr, CATCHES_RESET);
    pmu.counted(&plan![CYCLES, CPI, FOLD], || cpu.spin(5));
    assert_eq!(cpu.read(Register::Ctrl) << 8 >> 8, TRACES_EXCEPTIONS | 1);
    assert_eq!(cpu.read(Register::Demcr), CATCHES_RESET | 1 << 24);
}

#[test]
fn a_lock_is_a_disturbance_and_is_opened_again() {
    let ((mut pmu, cpu), plan) = (CortexM7::open(), plan![Event::CYCLES]);
    let locked = pmu.counted(&plan, || cpu.write(Register::Lar, 0));
    assert_eq!(locked.get(Event::CYCLES).to_string(), "<disturbed>");
    assert_eq!(
        sound(pmu.counted(&plan, || cpu.spin(5)).get(Event::CYCLES)),
        15
    );
}

#[test]
#[allow(unsafe_code)]
fn the_interrupted_stack_begins_after_the_whole_frame() {
    let bytes = |status: u32, exc_return| {
        let stack = [status; 18];
        // SAFETY: it has room for a frame, with or without the callee's registers.
        let found = unsafe { tickmark::cortex_m::interrupted(stack.as_ptr(), exc_return, 0) };
        found.map(|found| found.sp.wrapping_sub(stack.as_ptr().addr() as u32))
    };
    assert_eq!(bytes(0, 0xFFFF_FFFD), Some(32));
    assert_eq!(bytes(1 << 9, 0xFFFF_FFF9), Some(36));
    assert_eq!(bytes(0, 0xFFFF_FFE9), Some(104));
    assert_eq!(bytes(0, 0xFFFF_FFD9), Some(72));
    assert_eq!(bytes(0, 0xFFFF_FFB8), Some(32));
    assert_eq!(
        bytes(0, 0xFFFF_FFF8),
        None,
        "the frame is on a Secure stack"
    );
}

#[test]
#[allow(unsafe_code)]
fn the_frame_pointer_is_the_stacked_one_where_there_is_one() {
    let stack: [u32; 18] = std::array::from_fn(|word| word as u32);
    // SAFETY: it has room for a frame, with or without the callee's registers.
    let found =
        |exc_return| unsafe { tickmark::cortex_m::interrupted(stack.as_ptr(), exc_return, 77) };
    let pointers = [0xFFFF_FFF9, 0xFFFF_FFD9].map(|exc_return| found(exc_return).unwrap().fp);
    assert_eq!(pointers, [77, 5]);
}

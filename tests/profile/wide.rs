//! Addresses and stacks of 64 bits, as the log shows them.

#![allow(unsafe_code)]
#![cfg(target_pointer_width = "64")]

use std::collections::VecDeque;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use tickmark::armv6::{Arm1176, Monitor};
use tickmark::mock::Model;
use tickmark::profile::{Interrupted, RegionId, Registers, Sampler, Slot};
use tickmark::profile::{Stack, Walk};
use tickmark::report::log::{Log, Origin};
use tickmark::{Event, Interrupts, region};

use super::stacks::{items, logged, timer};
use super::{Mock, new_cpu, profiler};

const CODE: usize = 0xFFFF_8000_0000_0080;
const BASE: usize = 0x71_0000_1000;

fn walked(stack: Stack<'_>, sp: usize, fp: usize) -> String {
    let sampler = timer(256);
    let (pc, lr) = (CODE, 0x84);
    sampler.record(&Interrupted::new(Registers { pc, lr, sp, fp }, stack));
    items(&logged(&sampler), "stacks").concat()
}

fn stack(words: &[usize], walk: Walk) -> Stack<'_> {
    Stack::of_pointers(BASE, words).with_walk(walk)
}

fn overflows_keep_their_whole_addresses<P: Interrupts<Core: Model>>(
    cpu: Mock<P::Core>,
    mut pmu: P,
) {
    let sampler = Sampler::<[Slot; 4], _>::new();
    sampler.record(CODE, RegionId::NONE);
    // SAFETY: one thread uses it.
    unsafe { sampler.install() };
    sampler.start(&mut pmu, Event::CYCLES, 1_000_000).unwrap();
    for address in [CODE, 0x8_0000, 1 << 32, CODE + 4, 0x8_0004] {
        assert!(!sampler.on_overflow(address, RegionId::NONE));
        cpu.emit(Event::CYCLES, 1_000_000);
        assert!(sampler.on_overflow(address, RegionId::NONE));
    }
    assert_eq!((sampler.waiting(), sampler.lost()), (4, 1));
    let addresses = Vec::from_iter(sampler.drain().map(|sample| sample.address));
    assert_eq!(addresses, [CODE, 0x8_0000, 1 << 32, CODE + 4]);
}

on_every_family!(overflows_keep_their_whole_addresses);

#[test]
fn the_log_has_every_digit_with_the_region_and_the_thread() {
    let pmu = Monitor::<Arm1176, _>::new(new_cpu::<Arm1176>()).unwrap();
    let profiler = profiler(pmu, 1, &[Event::CYCLES]);
    region!(profiler, "update");
    let (plain, threaded) = (Sampler::<[Slot; 80]>::new(), timer(3));
    // SAFETY: one thread uses it.
    unsafe { plain.install() };
    for address in [CODE, 1 << 32, 0x80, usize::MAX].repeat(10) {
        plain.record(address, profiler.current());
    }
    let mut log = Log::<Arm1176, _>::begin(String::new()).unwrap();
    let mut table = log.timer_sampling(1).unwrap();
    log.samples(&mut table, &plain).unwrap();
    let expected = [
        "ffff800000000080:1",
        "100000000:1",
        "80:1",
        "ffffffffffffffff:1",
    ];
    assert_eq!(
        items(&crate::spelled_out::spelled_out(&log.end().unwrap()), "at"),
        expected.repeat(10)
    );

    threaded.record(&Interrupted::at(CODE).on_thread(7));
    threaded.record(&Interrupted::at(0x80).in_region(profiler.current()));
    assert!(logged(&threaded).contains(" at=ffff800000000080,80:1 threads=7,0 *"));
}

#[test]
fn frame_records_are_followed_to_their_end_their_depth_or_their_first_fault() {
    let chain = |last: usize, depth| {
        let words = [0, 0, BASE + 32, 0xA << 32, last, CODE];
        walked(
            stack(&words, Walk::FramePointers).with_depth(depth),
            BASE,
            BASE + 16,
        )
    };
    let links = "84:10:a00000000:ffff800000000080";
    assert_eq!(chain(0, 2), format!("Fw:{links}"));
    assert_eq!(chain(0, 1), "Fd:84:10:a00000000");
    // Only its high half is wrong in the last.
    for junk in [
        BASE + 16,
        BASE + 32,
        BASE + 44,
        BASE + 40,
        BASE + 48,
        0x1028,
    ] {
        assert_eq!(chain(junk, 9), format!("Fx:{links}"), "{junk:#x}");
    }
    let below = walked(stack(&[0, 1], Walk::FramePointers), BASE + 8, BASE);
    assert_eq!(below, "Fx:84:fffffffffffffff8");
}

#[test]
fn a_copy_has_whole_words_and_a_back_chain_only_the_link_register() {
    let words = [1, CODE, 0, 4];
    let copy = stack(&words, Walk::Copy);
    assert_eq!(
        walked(copy, BASE + 8, 7),
        "Cw:84:7100001008:7:ffff800000000080:0:4"
    );
    assert_eq!(walked(copy.with_depth(1), BASE, 7), "Cd:84:7100001000:7:1");
    assert_eq!(walked(copy, BASE + 4, 7), "Cx:84:7100001004:7");
    assert_eq!(walked(Stack::NONE, BASE, 7), "Ld:84");
    assert_eq!(walked(stack(&words, Walk::BackChain), BASE, 7), "Ld:84");
}

#[test]
fn bounds_are_rounded_inwards_to_whole_words() {
    let words = [1usize, 2, 3, 4];
    let start = words.as_ptr().expose_provenance();
    for (low, high) in [(1, 31), (4, 28), (8, 24)] {
        // SAFETY: it is within `words`.
        let stack = unsafe { Stack::new(start + low..start + high) }.with_walk(Walk::Copy);
        assert!(walked(stack, start + 8, 0).ends_with(":0:2:3"));
        assert!(walked(stack, start, 0).starts_with("Cx:"));
    }
}

#[test]
fn the_longest_records_fit_the_line_that_defmt_is_promised() {
    let sampler = timer(4096);
    let (pc, lr, sp, fp) = (CODE, CODE, CODE, CODE);
    for (sample, depth) in (0..32).flat_map(|depth| [depth; 4]).enumerate() {
        // Long words, of which no two stacks share any.
        let words = [usize::MAX - sample; 32];
        let stack = Stack::of_pointers(CODE, &words).with_walk(Walk::Copy);
        let interrupted = Interrupted::new(Registers { pc, lr, sp, fp }, stack.with_depth(depth));
        sampler.record(&interrupted.on_thread(u32::MAX));
    }
    let origin = Origin::cpu(u32::MAX).with_run(u32::MAX);
    let mut log =
        Log::<tickmark::aarch64::CortexA72, _>::begin_from(String::new(), origin).unwrap();
    let mut table = log.timer_sampling(1).unwrap();
    log.stacks(&mut table, &sampler).unwrap();
    let log = log.end().unwrap();
    assert_eq!(
        items(&crate::spelled_out::spelled_out(&log), "stacks").len(),
        128
    );
    assert!(log.lines().all(|line| line.len() < 768));
}

/// Mostly addresses in or near the stack, so that walks get some way.
fn junk(base: usize) -> impl Strategy<Value = usize> + Clone {
    let near = move |step: usize| {
        (0..40usize).prop_map(move |index| base.wrapping_add(step * index).wrapping_sub(16))
    };
    prop_oneof![8 => near(8), 1 => near(4), 1 => near(1), 1 => Just(0), 2 => any::<usize>()]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(14),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_junk_leads_a_wide_walk_out_of_its_bounds_or_past_its_depth(
        (base, words, sp, fp) in select(&[0, BASE, 0xFFFF_FF80, usize::MAX - 0x7F][..]).prop_flat_map(|base| {
            (Just(base), prop::collection::vec(junk(base), 0..32), junk(base), junk(base))
        }),
        (walk, registers) in select(&[(Walk::FramePointers, 2), (Walk::Copy, 3)][..]),
        depth in 0..40u16,
    ) {
        let memory = [&[0xBAD; 8][..], &words, &[0xBAD; 8]].concat();
        let stack = Stack::of_pointers(base, &memory[8..8 + words.len()]);
        let item = walked(stack.with_walk(walk).with_depth(depth), sp, fp);
        let found = Vec::from_iter(item.split(':').skip(1 + registers));
        prop_assert!(found.len() <= words.len().min(depth.into()));
        prop_assert!(found.iter().all(|word| words.contains(&usize::from_str_radix(word, 16).unwrap())));
    }

    #[test]
    fn a_ring_of_both_widths_keeps_each_sample_whole_or_counts_it(
        slots in 0..24usize,
        steps in prop::collection::vec((0..4u32, 0..5usize, 0..4usize), 0..40),
    ) {
        let sampler = timer(slots);
        let (mut kept, mut lost) = (VecDeque::<(usize, usize)>::new(), 0);
        for (low, (kind, words, drained)) in (1u32..).zip(steps) {
            let pc = BASE + low as usize;
            let (address, size) = match kind {
                0 => {
                    sampler.record(&Interrupted::at(pc));
                    (pc, 1)
                }
                1 => {
                    sampler.record(&Interrupted::at(pc).on_thread(1));
                    (pc, 2)
                }
                2 => {
                    let registers = Registers { pc: low, ..Registers::default() };
                    sampler.record(&Interrupted::new(registers, Stack::NONE));
                    (low as usize, 3)
                }
                _ => {
                    let registers = Registers { pc, sp: BASE, ..Registers::default() };
                    sampler.record(&Interrupted::new(registers, stack(&[0; 5][..words], Walk::Copy)));
                    (pc, 2 + (3 + words).div_ceil(2))
                }
            };
            match kept.iter().map(|entry| entry.1).sum::<usize>() + size <= slots {
                true => kept.push_back((address, size)),
                false => lost += 1,
            }
            for sample in sampler.drain().take(drained / 2) {
                prop_assert_eq!(Some(sample.address), kept.pop_front().map(|entry| entry.0));
            }
            prop_assert_eq!((sampler.waiting(), sampler.lost()), (kept.len(), lost));
        }
    }
}

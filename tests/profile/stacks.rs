//! Samples with stacks and threads, as the log shows them.

#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::fmt;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use tickmark::armv6::{Arm1176, Monitor};
use tickmark::mock::Model;
use tickmark::profile::{Interrupted, Registers, Slot, Stack, StackSampler, Walk};
use tickmark::report::log::Log;
use tickmark::{Event, Interrupts, region};

use super::{Mock, new_cpu, profiler};

const BASE: u32 = 0x1000;
const WALKS: [Walk; 4] = [
    Walk::LinkRegister,
    Walk::BackChain,
    Walk::FramePointers,
    Walk::Copy,
];

type Timer = StackSampler<&'static [Slot]>;

pub(super) fn timer(slots: usize) -> Timer {
    let sampler = Timer::with_slots(Vec::from_iter((0..slots).map(|_| Slot::EMPTY)).leak());
    // SAFETY: one thread uses it.
    unsafe { sampler.install() };
    sampler
}

#[test]
fn deep_stacks_that_are_alike_take_a_few_bytes_each() {
    let (sampler, words) = (timer(1024), [0x8000_1234_u32; 40]);
    let (pc, lr, sp, fp) = (0x8000_0000_u32, 0, 0x1000, 0);
    let stack = Stack::of_words(sp, &words)
        .with_walk(Walk::Copy)
        .with_depth(40);
    (0..20).for_each(|_| sampler.record(&Interrupted::new(Registers { pc, lr, sp, fp }, stack)));
    let mut log = Log::<Arm1176, _>::begin(String::new()).unwrap();
    let mut table = log.timer_sampling(1).unwrap();
    log.stacks(&mut table, &sampler).unwrap();
    let text = log.end().unwrap();
    assert_eq!(text.matches(" samples ").count(), 1);
    let stacks = items(&crate::spelled_out::spelled_out(&text), "stacks").join(",");
    assert_eq!(stacks.matches(":80001234").count(), 20 * 40);
}

pub(super) fn logged(sampler: &Timer) -> String {
    let mut log = Log::<Arm1176, _>::begin(String::new()).unwrap();
    let mut table = log.timer_sampling(1).unwrap();
    log.stacks(&mut table, sampler).unwrap();
    crate::spelled_out::spelled_out(&log.end().unwrap())
}

/// The items of one list, from all records.
pub(super) fn items(log: &str, key: &str) -> Vec<String> {
    let lists = log
        .split_whitespace()
        .filter_map(|field| field.strip_prefix(key)?.strip_prefix('='));
    lists
        .flat_map(|list| list.split_terminator(','))
        .map(String::from)
        .collect()
}

fn walked(stack: Stack<'_>, sp: u32, fp: u32) -> String {
    let sampler = timer(256);
    let (pc, lr) = (0x80, 0x84);
    sampler.record(&Interrupted::new(Registers { pc, lr, sp, fp }, stack));
    items(&logged(&sampler), "stacks").concat()
}

fn stack(words: &[u32], walk: Walk) -> Stack<'_> {
    Stack::of_words(BASE, words).with_walk(walk)
}

#[test]
fn a_back_chain_is_followed_to_its_end_its_depth_or_its_first_fault() {
    let chain = |last: u32, depth| {
        let words = [0x1008, 0xA, 0x1010, 0xB, last, 0xC];
        walked(stack(&words, Walk::BackChain).with_depth(depth), BASE, 0)
    };
    assert_eq!(chain(0, 3), "bw:84:a:b:c");
    assert_eq!(chain(0x1018, 3), "bw:84:a:b:c", "the bounds end at a frame");
    assert_eq!(chain(u32::MAX, 3), "bw:84:a:b:c");
    assert_eq!(chain(0, 2), "bd:84:a:b");
    for junk in [0x1010, 0x1008, 0x1011, 0x1014, 0x101C, 0xFFFF_FFFC] {
        assert_eq!(chain(junk, 9), "bx:84:a:b:c", "{junk:#x}");
    }
}

#[test]
fn llvms_and_gccs_frame_records_may_alternate() {
    // gcc's frame pointer is at the second word of its record.
    let words = [0, 0x1010, 0xA, 0x1014, 0xB, 0x1020, 0xC, 0, 0xD];
    let stack = stack(&words, Walk::FramePointers);
    assert_eq!(walked(stack, BASE, 0x1004), "fw:84:4:a:b:c:d");
    assert_eq!(walked(stack.with_depth(4), BASE, 0x1004), "fw:84:4:a:b:c:d");
    assert_eq!(walked(stack.with_depth(3), BASE, 0x1004), "fd:84:4:a:b:c");
    assert_eq!(walked(stack, 0x1008, 0x1004), "fx:84:fffffffc", "below sp");
}

#[test]
fn a_copy_runs_from_the_stack_pointer() {
    let stack = stack(&[1, 0, 0, 4], Walk::Copy);
    assert_eq!(walked(stack, 0x1004, 7), "cw:84:1004:7:0:0:4");
    assert_eq!(walked(stack.with_depth(2), 0x1004, 7), "cd:84:1004:7:0:0");
    assert_eq!(walked(stack, 0xFFC, 7), "cx:84:ffc:7");
    assert_eq!(walked(Stack::NONE, 0x1004, 7), "ld:84");
}

#[test]
fn bounds_are_rounded_inwards() {
    let words = [1u32, 2, 3, 4];
    let start = words.as_ptr().expose_provenance();
    // SAFETY: it is within `words`.
    let stack = unsafe { Stack::new(start + 1..start + 15) }.with_walk(Walk::Copy);
    assert!(walked(stack, start as u32 + 4, 0).ends_with(":0:2:3"));
    assert!(walked(stack, start as u32, 0).starts_with("cx:"));
}

#[test]
fn another_threads_sample_has_no_region() {
    let pmu = Monitor::<Arm1176, _>::new(new_cpu::<Arm1176>()).unwrap();
    let profiler = profiler(pmu, 1, &[Event::CYCLES]);
    region!(profiler, "update");
    let sampler = timer(4);
    for thread in [0, u32::MAX] {
        sampler.record(
            &Interrupted::at(0x80)
                .on_thread(thread)
                .in_region(profiler.current()),
        );
    }
    assert!(logged(&sampler).contains(" at=80:1,80 threads=0,4294967295 *"));
}

#[test]
fn what_arrives_while_logging_is_kept_only_from_other_threads() {
    struct Interrupting<'s>(String, &'s Timer, Vec<u32>);
    impl fmt::Write for Interrupting<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            while let Some(thread) = self.2.pop() {
                self.1
                    .record(&Interrupted::at(0x90 + thread).on_thread(thread));
            }
            self.0.write_str(text)
        }
    }
    let sampler = timer(16);
    sampler.record(&Interrupted::at(0x80));
    let mut log = Log::<Arm1176, _>::begin(Interrupting(String::new(), &sampler, vec![])).unwrap();
    let mut table = log.timer_sampling(1).unwrap();
    log.writer().2 = vec![0, 3, 0, 2, 1, 0];
    log.stacks(&mut table, &sampler).unwrap();
    sampler.record(&Interrupted::at(0x84));
    log.stacks(&mut table, &sampler).unwrap();
    assert_eq!(
        items(&crate::spelled_out::spelled_out(&log.writer().0), "at"),
        ["80", "91", "92", "93", "84"]
    );
    assert_eq!(sampler.lost(), 0);
}

fn overflows_are_sampled<P: Interrupts<Core: Model>>(cpu: Mock<P::Core>, mut pmu: P) {
    let sampler = StackSampler::<[Slot; 8], _>::new();
    let interrupted = Interrupted::new(Registers::<u32>::default(), Stack::NONE);
    sampler.record(&interrupted);
    // SAFETY: one thread uses it.
    unsafe { sampler.install() };
    sampler.start(&mut pmu, Event::CYCLES, 1_000_000).unwrap();
    for _ in 0..3 {
        assert!(!sampler.on_overflow(&interrupted));
        cpu.emit(Event::CYCLES, 1_000_000);
        assert!(sampler.on_overflow(&interrupted));
    }
    sampler.stop();
    assert_eq!((sampler.drain().count(), sampler.lost()), (2, 1));
}

on_every_family!(overflows_are_sampled);

/// Mostly addresses in or near the stack, so that walks get some way.
fn junk(base: u32) -> impl Strategy<Value = u32> + Clone {
    let near = move |step: u32| {
        (0..40u32).prop_map(move |index| base.wrapping_add(step * index).wrapping_sub(8))
    };
    prop_oneof![8 => near(4), 1 => near(1), 1 => Just(0), 2 => any::<u32>()]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_junk_leads_a_walk_out_of_its_bounds_or_past_its_depth(
        (base, words, sp, fp) in select(&[0, BASE, 0x7FFF_FFC0, 0xFFFF_FFC0][..]).prop_flat_map(|base| {
            (Just(base), prop::collection::vec(junk(base), 0..32), junk(base), junk(base))
        }),
        walk in select(&WALKS[..]),
        depth in 0..40u16,
    ) {
        // The memory on either side differs between the two walks, and must not show.
        let [first, second] = [0, base.wrapping_add(64)].map(|outside| {
            let memory = [&[outside; 8][..], &words, &[outside; 8]].concat();
            let stack = Stack::of_words(base, &memory[8..8 + words.len()]);
            walked(stack.with_walk(walk).with_depth(depth), sp, fp)
        });
        prop_assert_eq!(&first, &second);
        let registers = match walk {
            Walk::FramePointers => 2,
            Walk::Copy => 3,
            _ => 1,
        };
        let found = Vec::from_iter(first.split(':').skip(1 + registers));
        prop_assert!(found.len() <= words.len().min(depth.into()));
        prop_assert!(found.iter().all(|word| words.contains(&u32::from_str_radix(word, 16).unwrap())));
    }

    #[test]
    fn a_ring_keeps_each_sample_whole_or_counts_it(
        slots in 0..24usize,
        steps in prop::collection::vec((prop::collection::vec(0..2u32, 0..20), 0..3usize), 0..16),
    ) {
        let sampler = timer(slots);
        let (mut kept, mut lost) = (VecDeque::<(u32, usize, String)>::new(), 0);
        for (pc, (words, drained)) in (1..).zip(steps) {
            let registers = Registers { pc, sp: BASE, ..Registers::default() };
            sampler.record(&Interrupted::new(registers, stack(&words, Walk::Copy)));
            let (size, used) = (1 + (5 + words.len()).div_ceil(2), kept.iter().map(|entry| entry.1).sum::<usize>());
            let item = words.iter().fold("cw:0:1000:0".into(), |item, word| format!("{item}:{word}"));
            match used + size <= slots {
                true => kept.push_back((pc, size, item)),
                false => lost += 1,
            }
            for sample in sampler.drain().take(drained / 2) {
                prop_assert_eq!(Some(sample.address), kept.pop_front().map(|entry| entry.0 as usize));
            }
            prop_assert_eq!((sampler.waiting(), sampler.lost()), (kept.len(), lost));
        }
        prop_assert_eq!(items(&logged(&sampler), "stacks"), Vec::from_iter(kept.into_iter().map(|entry| entry.2)));
        prop_assert_eq!(sampler.waiting(), 0);
    }
}

//! 64-bit programs: AArch64's stacks, addresses above 4 GB, and a PC's symbols.

use object::Architecture::{self, Aarch64, Arm, X86_64};
use tickmark::report::log::{fingerprint, fingerprint_calls};

use super::callers::{sampled, unwinds};
use super::compiled::Rule::{Cfa, Restored, Saved, Signed};
use super::compiled::{Function, program, report_with};
use super::*;

const A53: &str = "core=cortex_a53 arch=aarch64";
const KERNEL: u64 = 0xFFFF_8000_0000_0000;

const PUSH: u32 = 0xA9BF_7BFD; // stp x29, x30, [sp, #-16]!
const SET_FP: u32 = 0x9100_03FD; // mov x29, sp
const GROW: u32 = 0xD100_43FF; // sub sp, sp, #16
const SHRINK: u32 = 0x9100_43FF; // add sp, sp, #16
const POP: u32 = 0xA8C1_7BFD; // ldp x29, x30, [sp], #16
const BL: u32 = 0x9400_0000;
const BLR: u32 = 0xD63F_0020;
const JUMP: u32 = 0x1400_0100;
const RET: u32 = 0xD65F_03C0;
const SIGN: u32 = 0xD503_233F;
const NOP: u32 = 0xD503_201F;

/// `main` calls `outer` and returns to 0x10c; `outer` calls another, and returns to 0x20c.
fn aarch64(last: Function<'_>) -> Vec<u8> {
    let saved = [(1, Cfa(31, 16)), (1, Saved(29, -16)), (1, Saved(30, -8))];
    let popped = [(4, Cfa(31, 0)), (4, Restored(29)), (4, Restored(30))];
    let gcc = [saved, popped].concat();
    let llvm = [(3, Cfa(29, 16)), (3, Saved(29, -16)), (3, Saved(30, -8))];
    let functions: [Function<'_>; 7] = [
        ("main", &[PUSH, SET_FP, BL, POP, RET], Some(&gcc)),
        ("outer", &[PUSH, SET_FP, BLR, POP, RET], Some(&gcc)),
        ("gcc", &[PUSH, SET_FP, BL, POP, RET], Some(&gcc)),
        (
            "llvm",
            &[PUSH, SET_FP, GROW, BL, SHRINK, POP, JUMP],
            Some(&llvm),
        ),
        ("leaf", &[NOP, RET], Some(&[])),
        ("unlinked", &[PUSH, NOP, BL, POP, RET], Some(&gcc)),
        last,
    ];
    program(Aarch64, &functions)
}

fn plain() -> Vec<u8> {
    aarch64(("other", &[NOP], None))
}

#[test]
fn frame_records_are_right_at_each_instruction() {
    unwinds(
        &plain(),
        A53,
        &[
            (0x300, "Fw:20c:0:10c", "main;outer;gcc"),
            (0x304, "Fw:20c:10:10c", "main;outer;gcc"),
            (0x308, "Fw:20c:0:20c:10c", "main;outer;gcc"),
            (0x30C, "Fw:30c:0:20c:10c", "main;outer;gcc"),
            (0x310, "Fw:20c:0:10c", "main;outer;gcc"),
            (0x400, "Fw:20c:0:10c", "main;outer;llvm"),
            (0x404, "Fw:20c:10:10c", "main;outer;llvm"),
            (0x408, "Fw:20c:0:20c:10c", "main;outer;llvm"),
            (0x40C, "Fw:20c:10:20c:10c", "main;outer;llvm"),
            (0x410, "Fw:410:10:20c:10c", "main;outer;llvm"),
            (0x414, "Fw:410:0:20c:10c", "main;outer;llvm"),
            (0x418, "Fw:20c:0:10c", "main;outer;llvm"),
            (0x500, "Fw:410:10:20c:10c", "main;outer;llvm;leaf"),
            (0x500, "Ld:410", "[cut short];llvm;leaf"),
            // It saves the frame pointer, but makes no link in the chain.
            (0x500, "Fw:60c:10:10c", "[cut short];unlinked;leaf"),
            (0x60C, "Fw:60c:10:10c", "[cut short];unlinked"),
            (0x30C, "Fw:30c:0:208:10c", "[cut short];gcc"),
        ],
    );
}

#[test]
fn a_copy_is_right_at_each_instruction() {
    // The records of `outer` and `main`, from 0x7100001020.
    let copy = |lr: u32, sp: u32, fp: u32, own: &str| {
        format!("Cw:{lr:x}:710000{sp:x}:710000{fp:x}{own}:7100001030:10c:0:0")
    };
    let (record, frame) = (":7100001020:20c", ":30c:30c:7100001020:20c");
    for (address, stack) in (0x400..).step_by(4).zip([
        copy(0x20C, 0x1020, 0x1020, ""),
        copy(0x20C, 0x1010, 0x1020, record),
        copy(0x20C, 0x1010, 0x1010, record),
        copy(0x20C, 0x1000, 0x1010, frame),
        copy(0x410, 0x1000, 0x1010, frame),
        copy(0x410, 0x1010, 0x1010, record),
        copy(0x20C, 0x1020, 0x1020, ""),
    ]) {
        unwinds(&plain(), A53, &[(address, &stack, "main;outer;llvm")]);
    }
}

#[test]
fn a_signature_is_taken_off_only_if_the_program_signs() {
    let rules = [
        (1, Signed),
        (2, Cfa(31, 16)),
        (2, Saved(29, -16)),
        (2, Saved(30, -8)),
    ];
    let signing = aarch64(("signed", &[SIGN, PUSH, SET_FP, BL, NOP], Some(&rules)));
    let stack = "Fw:710:0:2a00000000020c:10c";
    unwinds(&signing, A53, &[(0x710, stack, "main;outer;signed")]);
    unwinds(&plain(), A53, &[(0x30C, stack, "[cut short];gcc")]);
}

#[test]
fn data_that_looks_like_a_call_is_none() {
    let stack = "Fw:30c:0:704";
    unwinds(&aarch64(("$d", &[BL], None)), A53, &[(0x30C, stack, "gcc")]);
    unwinds(
        &aarch64(("$x", &[BL], None)),
        A53,
        &[(0x30C, stack, "[unknown];gcc")],
    );
}

#[test]
fn words_of_the_wrong_width_are_not_unwound() {
    let log = sampled(A53, &[(0x30C, "fw:30c:0:20c:10c")]);
    report_with(&plain(), &log, "").shows("1 stack cut short since its words are not as wide");
    let json = report_with(&plain(), &log, "--format json").json();
    assert_eq!(
        json["boots"][0]["samplings"][0]["cut_short"],
        json!({"word_size": 1})
    );
}

#[test]
fn a_higher_half_address_is_whole_in_every_output() {
    let stack = format!("Fw:0:0:{:x}:{:x}", KERNEL + 0x20C, KERNEL + 0x10C);
    let log = sampled(A53, &[(KERNEL + 0x30C, &stack)]);
    for output in every_output(&log) {
        has(&output, "0xffff80000000030c");
    }
    for offset in [
        "0xffff_8000_0000_0000",
        "-0x800000000000",
        "18446603336221196288",
    ] {
        let options = format!("--format folded --load-offset {offset}");
        report_with(&plain(), &log, &options).prints("main;outer;gcc 1\n");
    }
    report_with(&plain(), &log, "--format folded").prints("[cut short];[unknown] 1\n");
    let files = [("log", log.as_bytes()), ("elf", &plain())];
    let offsets = format!("--old-load-offset {KERNEL} --new-load-offset {KERNEL}");
    let line = format!("diff log log --samples --old-elf elf --new-elf elf {offsets}");
    run(&line, &files).shows("gcc");
}

#[test]
fn no_address_or_offset_is_cut_to_fit_a_32_bit_file() {
    let elf = program(Arm, &[("work", &[0], None)]);
    let log = sampled("core=cortex_a7 arch=arm", &[(0x1_0000_0100, "-")]);
    report_with(&elf, &log, "").warns("does not cover 1 of 1 sample");
    report_with(&elf, &log, "--load-offset 0x100000000").refused("more than 32 bits");
    report_with(&elf, &sampled(A53, &[(0x100, "-")]), "")
        .refused("arm, where the log is from aarch64");
}

/// A position-independent program.
fn independent(architecture: Architecture, code: [u32; 2]) -> Vec<u8> {
    let functions: [Function<'_>; 2] = [("work", &code, None), ("tickmark_anchor", &[0], None)];
    let mut elf = program(architecture, &functions);
    elf[16] = object::elf::ET_DYN as u8;
    elf
}

#[test]
fn a_position_independent_program_is_found_and_compared_word_for_word() {
    const LOADED: u64 = 0x5555_5555_4000;
    for (architecture, core, name) in [(Aarch64, A53, "aarch64"), (X86_64, "core=gekko", "")] {
        let (anchor, start) = (LOADED + 0x200, LOADED + 0x100);
        let (calls, code) = (fingerprint_calls(name, [BL, 1]), fingerprint([BL, 1]));
        let prints = format!("size=8 part=8 calls={calls:x} code={code:x}");
        let log = boot_of(
            core,
            &[
                format!("program anchor={anchor:x} start={start:x} {prints}"),
                "sampling hz=1".into(),
                format!("samples of=2 before=0 lost=0 at={start:x}"),
            ],
        );
        let ran = report_with(&independent(architecture, [BL, 1]), &log, "--format folded");
        assert!(!ran.err.contains("on trust"), "{ran:?}");
        ran.prints("work 1\n");
        report_with(&independent(architecture, [BL, 2]), &log, "").refused("code differs");
        report_with(&independent(architecture, [1, BL]), &log, "").refused("its code differs");
    }
}

#[test]
fn a_stack_is_whole_once_it_reaches_a_cores_start_up_code() {
    const TAKE_STACK: u32 = 0x9100_001F; // mov sp, x0
    const BACK_TO_OUTER: u32 = 0x17FF_FEBF; // at 0x704: b 0x200
    const LEAVE: u32 = 0xD61F_0280; // br x20
    let folded = |code: &[u32], stack: &str| {
        let elf = aarch64(("start", code, None));
        report_with(&elf, &sampled(A53, &[(0x500, stack)]), "--format folded")
    };
    // The outermost record has whatever the start-up code left in `x29` and `x30`.
    let (jumped, called) = ("Fx:20c:0:9000", "Fx:20c:0:708");
    folded(&[TAKE_STACK, BACK_TO_OUTER], jumped).prints("outer;leaf 1\n");
    folded(&[TAKE_STACK, BL, LEAVE], called).prints("start;outer;leaf 1\n");
    folded(&[NOP, BACK_TO_OUTER], jumped).prints("[cut short];outer;leaf 1\n");
    folded(&[TAKE_STACK, BL, RET], called).prints("[cut short];start;outer;leaf 1\n");
}

#[test]
fn a_function_that_nothing_describes_is_read_along_its_branches() {
    const SKIP_FRAME: u32 = 0xB400_00C0; // cbz x0, 24 bytes on
    const TABLE: u32 = 0xD61F_0100; // br x8
    let early_exit = [SKIP_FRAME, PUSH, SET_FP, BL, NOP, BL, NOP, RET];
    let (own, callers) = ("Fw:710:0:20c:10c", "Fw:20c:0:10c");
    for (code, address, stack) in [
        (&early_exit[..], 0x700, callers),
        (&early_exit, 0x710, own),
        // It follows a call that never returns, but has no frame.
        (&early_exit, 0x718, callers),
        (&[PUSH, SET_FP, TABLE, BL, NOP, BL], 0x710, own),
    ] {
        let elf = aarch64(("plain", code, None));
        unwinds(&elf, A53, &[(address, stack, "main;outer;plain")]);
    }
    // Its call has overwritten the only copy of its return address.
    let elf = aarch64(("lost", &[BL, NOP], None));
    unwinds(&elf, A53, &[(0x704, "Ld:704", "[cut short];lost")]);
}

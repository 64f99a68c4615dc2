//! Stacks: from each instruction of a function, the callers are right or are said to be missing.

use object::Architecture::{Arm, Mips, PowerPc};

use super::compiled::Rule::{Cfa, Restored, Saved};
use super::compiled::{Function, program, report_with};
use super::*;

pub fn sampled(core: &str, samples: &[(u64, &str)]) -> String {
    let at = samples
        .iter()
        .map(|(address, _)| format!("{:x}", address))
        .collect::<Vec<_>>()
        .join(",");
    let stacks = samples
        .iter()
        .map(|(_, stack)| *stack)
        .collect::<Vec<_>>()
        .join(",");
    let samples = format!("samples of=1 before=0 lost=0 at={at} stacks={stacks}");
    boot_of(core, &["sampling hz=1", &samples])
}

#[track_caller]
pub fn unwinds(elf: &[u8], core: &str, cases: &[(u64, &str, &str)]) {
    for &(address, stack, folded) in cases {
        let log = sampled(core, &[(address, stack)]);
        let found = report_with(elf, &log, "--format folded").ok();
        assert_eq!(found, format!("{folded} 1\n"), "{stack} at {address:#x}");
    }
}

const GEKKO: &str = "core=gekko arch=powerpc";

/// `main` calls `outer` and returns to 0x110; `outer` calls `llvm` or another, and returns to 0x210.
fn powerpc() -> Vec<u8> {
    const MFLR: u32 = 0x7C08_02A6;
    const STWU: u32 = 0x9421_FFF0;
    const STW: u32 = 0x9001_0014;
    const BL: u32 = 0x4800_0101;
    const LWZ: u32 = 0x8001_0014;
    const ADDI: u32 = 0x3821_0010;
    const MTLR: u32 = 0x7C08_03A6;
    const BLR: u32 = 0x4E80_0020;
    let code = &[MFLR, STWU, STW, BL, LWZ, ADDI, MTLR, BLR];
    let llvm = Some(&[(3, Cfa(1, 16)), (3, Saved(65, 4))][..]);
    let gcc = [
        (2, Cfa(1, 16)),
        (3, Saved(65, 4)),
        (6, Cfa(1, 0)),
        (7, Restored(65)),
    ];
    let functions: [Function<'_>; 6] = [
        ("main", code, llvm),
        ("outer", code, llvm),
        ("llvm", code, llvm),
        ("gcc", code, Some(&gcc)),
        ("leaf", &[STWU, LWZ, ADDI, BLR], Some(&[(1, Cfa(1, 16))])),
        ("assembly", code, None),
    ];
    program(PowerPc, &functions)
}

#[test]
fn a_back_chain_is_right_at_each_instruction() {
    let elf = powerpc();
    for (name, start) in [("llvm", 0x300), ("gcc", 0x400)] {
        // 0x310 is stale wherever it stands.
        let stacks = [
            "bw:210:310:110",
            "bw:210:310:110",
            "bw:210:310:310:110",
            "bw:210:310:210:110",
            "bw:310:310:210:110",
            "bw:310:310:210:110",
            "bw:310:210:110",
            "bw:210:210:110",
        ];
        let samples = Vec::from_iter((start..).step_by(4).zip(stacks));
        report_with(&elf, &sampled(GEKKO, &samples), "--format folded")
            .prints(format!("main;outer;{name} 8\n"));
    }
    unwinds(
        &elf,
        GEKKO,
        &[
            (0x504, "bw:210:0:310:110", "main;outer;leaf"),
            (0x50C, "bw:210:310:110", "main;outer;leaf"),
            (0x610, "bw:610:0:210:110", "main;outer;assembly"),
            (0x600, "bw:210:0:310:110", "main;[cut short];assembly"),
            (
                0x310,
                "cw:310:1000:0:1010:0:0:0:1020:210:0:0:0:110",
                "main;outer;llvm",
            ),
            (0x318, "cw:310:1010:0:1020:210:0:0:0:110", "main;outer;llvm"),
            (
                0x310,
                "cd:310:1000:0:1010:0:0:0:1020:210",
                "[cut short];outer;llvm",
            ),
        ],
    );
}

#[test]
fn frame_pointers_are_right_as_llvm_and_gcc_lay_them_out() {
    const PUSH: u32 = 0xE92D_4800;
    const SET_FP: u32 = 0xE1A0_B00D;
    const BL: u32 = 0xEB00_0000;
    const POP: u32 = 0xE8BD_4800;
    const JUMP: u32 = 0xEA00_0000;
    const RETURN: u32 = 0xE8BD_8800;
    const OTHER: u32 = 0xE1A0_0000;
    let pushed = [(1, Cfa(13, 8)), (1, Saved(14, -4)), (1, Saved(11, -8))];
    let llvm = [&pushed[..], &[(2, Cfa(11, 8))]].concat();
    let gcc = [&pushed[..], &[(2, Cfa(11, 4)), (4, Cfa(13, 8))]].concat();
    let gcc_leaf = [(1, Cfa(13, 4)), (1, Saved(11, -4)), (2, Cfa(11, 4))];
    let code = &[PUSH, SET_FP, BL, OTHER, RETURN];
    let functions: [Function<'_>; 7] = [
        ("main", code, Some(&llvm)),
        ("outer", code, Some(&gcc)),
        ("llvm", &[PUSH, SET_FP, BL, POP, JUMP], Some(&llvm)),
        ("gcc", code, Some(&gcc)),
        ("leaf", &[OTHER; 4], Some(&gcc_leaf)),
        ("plain", code, Some(&pushed[..2])),
        ("greedy", code, Some(&pushed)),
    ];
    unwinds(
        &program(Arm, &functions),
        "core=cortex_a7 arch=arm",
        &[
            (0x300, "fw:20c:40:10c", "main;outer;llvm"),
            (0x304, "fw:20c:48:10c", "main;outer;llvm"),
            (0x30C, "fw:30c:0:20c:10c", "main;outer;llvm"),
            (0x310, "fw:20c:40:10c", "main;outer;llvm"),
            (0x404, "fw:20c:48:10c", "main;outer;gcc"),
            (0x410, "fw:40c:4:20c:10c", "main;outer;gcc"),
            (0x504, "fw:20c:44:10c", "main;outer;leaf"),
            (0x508, "fw:20c:0:30c:10c", "main;outer;leaf"),
            // Without a frame pointer, a function hides its own caller, or spoils the chain.
            (0x60C, "fw:60c:40:10c", "main;[cut short];plain"),
            (0x30C, "fw:30c:0:60c:10c", "main;[cut short];plain;llvm"),
            (0x70C, "fw:70c:40:10c", "[cut short];greedy"),
            (0x30C, "fw:30c:0:70c:10c", "[cut short];greedy;llvm"),
            // What start-up code leaves above `main` does not matter.
            (0x30C, "fx:30c:0:20c:10c:1234", "main;outer;llvm"),
        ],
    );
}

#[test]
fn the_link_register_names_the_caller_only_until_it_is_saved() {
    const JAL: u32 = 0x0C00_0000;
    let (code, rules) = (&[0, 0, JAL, 0, 0], [(1, Cfa(29, 8)), (2, Saved(31, -4))]);
    let functions: [Function<'_>; 2] =
        [("outer", code, Some(&rules)), ("inner", code, Some(&rules))];
    unwinds(
        &program(Mips, &functions),
        "core=mips_74k arch=mips",
        &[
            (0x204, "ld:110", "[cut short];outer;inner"),
            (0x210, "ld:210", "[cut short];inner"),
            (0x204, "ld:10c", "[cut short];inner"),
            (0x210, "cw:210:1000:0:0:110:0:0", "outer;inner"),
        ],
    );
}

fn mixed() -> String {
    sampled(
        GEKKO,
        &[
            (0x310, "bw:310:0:210:110"),
            (0x310, "bw:310:0:310:310:210:110"),
            (0x310, "bd:310:0:410"),
            (0x310, "bw:310:0:214:110"),
            (0x210, "-"),
        ],
    )
}

#[test]
fn a_report_has_inclusive_shares_and_callers_and_counts_cut_stacks() {
    let (elf, log) = (powerpc(), mixed());
    let table = report_with(&elf, &log, "").ok();
    has(
        &table,
        "! 1 stack cut short at the depth limit ! 1 stack cut short where the walk",
    );
    has(
        &table,
        "4 80.0% 4 llvm 2 40.0% from outer 1 20.0% from [cut short] 1 20.0% from gcc 1 20.0% from llvm",
    );
    has(&table, "3 60.0% 1 outer 2 40.0% from main");

    let json = report_with(&elf, &log, "--format json").json();
    let sampling = &json["boots"][0]["samplings"][0];
    assert_eq!(sampling["cut_short"], json!({"depth": 1, "broken": 1}));
    assert_eq!(
        sampling["inclusive"][1],
        json!({"function": "outer", "samples": 3, "self": 1, "share": 60.0,
               "callers": [{"function": "main", "samples": 2, "share": 40.0}]})
    );
    let rows = csv_rows(&report_with(&elf, &log, "--format csv").ok());
    let row = rows.iter().find(|row| row["kind"] == "caller").unwrap();
    assert_eq!(
        [&row["function"], &row["caller"], &row["samples"]],
        ["llvm", "outer", "2"]
    );
    has(&row["caveats"], "1 stack cut short");

    let files = [("log", log.as_bytes()), ("elf", &elf)];
    run("flame log --elf elf -o -", &files).shows("[cut short] (2 samples");
    report(&log, "").shows("give --elf for functions, lines and callers");
}

#[test]
fn a_bad_or_newer_stack_is_never_misread() {
    for stacks in ["bw", "bw:x", "fw:1", "bw:1,bw:2"] {
        let ran = report(sampled(GEKKO, &[(0x310, stacks)]), "");
        ran.warns("`stacks`");
        ran.shows("1 record lost");
    }
    let most = format!("cw:310{}", ":ffffffffffffffff".repeat(4));
    unwinds(
        &powerpc(),
        GEKKO,
        &[
            (0x310, "zw:310:0:210:110", "[cut short];llvm"),
            (0x310, &most, "[cut short];llvm"),
        ],
    );
}

/// Enough words to pass through the temporary file, in stacks that differ only in what is stale.
#[test]
fn stacks_that_are_too_many_for_memory_all_count() {
    let stale = ":ffffffff".repeat(500);
    let samples = (0..3000).step_by(2).map(|before| {
        let chain = ["210:110", "110", "410:210:110"][before % 3];
        let stack = format!("bw:310:{before:x}:{chain}:0{stale}");
        format!("samples of=1 before={before} lost=0 at=310,210 stacks={stack},-")
    });
    let log = boot_of(
        GEKKO,
        &Vec::from_iter(chain!(["sampling hz=1".into()], samples)),
    );
    let elf = powerpc();
    report_with(&elf, &log, "--format folded")
        .prints("main;llvm 500\nmain;outer;gcc;llvm 500\nmain;outer;llvm 500\nouter 1500\n");

    let files = [("log", log.as_bytes()), ("elf", &elf)];
    let without_a_folder = |line| {
        let (mut command, directory) = command(line, &files);
        Ran::of(command.env("TMPDIR", directory.path().join("missing")))
    };
    without_a_folder("report log --elf elf").refused("temporary file (see TMPDIR)");
    without_a_folder("report log").shows("3,000 samples");
}

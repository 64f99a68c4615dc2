//! `--elf` and `--load-offset`.

use object::Architecture::{Arm, Mips, PowerPc, X86_64};
use object::Endianness::{Big, Little};

use super::compiled::Builder;
use super::compiled::report_with as with;
use super::elf::{Detail, program};
use super::*;

const ADDRESSES: [u32; 8] = [0x100, 0x120, 0x13c, 0x13c, 0x140, 0x168, 0x174, 0x1f0];
const FOLDED: &str = "World::draw(int) 1\n[unknown] 1\nf 1\ngame::heavy 1\n\
                      game::heavy;game::step 3\nmemcpy 1\n";

fn sampled(core: &str, offset: u32) -> String {
    let at = ADDRESSES.map(|address| format!("{:x}", address.wrapping_add(offset)));
    boot_of(
        core,
        &[
            "sampling hz=1",
            &format!("samples of=1 before=0 lost=0 at={}", at.join(",")),
        ],
    )
}

fn on_arm(offset: u32) -> String {
    sampled("core=arm1176 arch=arm", offset)
}

fn arm(detail: Detail) -> Vec<u8> {
    program(Arm, Little, detail)
}

#[test]
fn functions_are_named_on_each_architecture_in_both_byte_orders() {
    let targets = [
        (Arm, "core=cortex_a7 arch=arm"),
        (PowerPc, "core=gekko arch=powerpc"),
        (Mips, "core=mips_74k"),
    ];
    for (architecture, core) in targets {
        for order in [Little, Big] {
            let ran = with(
                &program(architecture, order, Detail::Debug),
                &sampled(core, 0),
                "--format folded",
            );
            ran.warns("the log does not identify its program");
            let warnings = ran.err.lines().count();
            assert_eq!((&*ran.out, warnings), (FOLDED, 1), "{core} {order:?}");
        }
    }
}

#[test]
fn the_thumb_bit_of_a_sample_is_ignored() {
    let log = boot(&[
        "sampling hz=1",
        "samples of=1 before=0 lost=0 at=101,13f,141",
    ]);
    with(&arm(Detail::Debug), &log, "--format folded")
        .prints("World::draw(int) 1\ngame::heavy 1\ngame::heavy;game::step 1\n");
}

#[test]
fn the_hottest_functions_and_lines_come_first_in_every_format() {
    let (elf, log) = (arm(Detail::Debug), on_arm(0));
    let table = with(&elf, &log, "").ok();
    has(&table, "self function 4 50.0% 1 game::heavy 1 12.5%");
    has(
        &table,
        "line function 3 37.5% game.rs:30 game::step 1 12.5% game.rs:10 game::heavy",
    );

    has(&table, "inlined function 3 37.5% 3 game::step");
    with(&elf, &log, "--no-inline").shows("3 37.5% game.rs:12 game::heavy");

    let json = with(&elf, &log, "--format json").json();
    assert_eq!(json["boots"][0]["samplings"][0]["lines"][0]["line"], 30);
    let rows = csv_rows(&with(&elf, &log, "--format csv").ok());
    assert_eq!(
        (&*rows[1]["function"], &*rows[1]["share"]),
        ("game::heavy", "50.0")
    );
}

#[test]
fn functions_stand_on_their_regions() {
    let mut records = profile(1, 1, &[("update", 1)]);
    records.extend([
        "sampling hz=1".into(),
        "samples of=7 before=0 lost=0 at=120:1,160".into(),
    ]);
    with(&arm(Detail::Debug), &boot(&records), "--format folded")
        .prints("f 1\nupdate;game::heavy;game::step 1\n");
}

#[test]
fn a_moved_program_needs_its_offset() {
    let elf = arm(Detail::Debug);
    for (offset, text) in [
        (0x8100_0000, "0x8100_0000"),
        (4096, "4096"),
        (0xFFFF_FFC0, "-0x40"),
        (0xFFFF_FFC0, "0xffffffc0"),
    ] {
        let options = format!("--format folded --load-offset {text}");
        with(&elf, &on_arm(offset), &options).prints(FOLDED);
    }
    let ran = with(&elf, &on_arm(4096), "--format folded");
    ran.warns("does not cover 8 of 8 samples");
    ran.warns("--load-offset");
    ran.prints("[unknown] 8\n");
    with(&elf, &on_arm(0), "--load-offset 81ab").refused("hex after 0x");
    report(V1, "--load-offset 4").refused("--elf");
}

#[test]
fn a_program_with_less_in_it_gives_what_it_can() {
    for (detail, warning, line) in [
        (
            Detail::FaultyDebug,
            "its debug information is faulty",
            "game::heavy 4",
        ),
        (
            Detail::Symbols,
            "it has no debug information",
            "game::heavy 4",
        ),
        (Detail::Stripped, "it is stripped", "[unknown] 8"),
    ] {
        let ran = with(&arm(detail), &on_arm(0), "--format folded");
        ran.warns(warning);
        ran.shows(line);
    }
}

#[test]
fn a_file_that_cannot_be_the_program_is_refused() {
    with(&program(PowerPc, Big, Detail::Debug), V1, "")
        .refused("cannot use elf: it is for another architecture: powerpc, where the log is from arm (arm1176)");
    with(
        &program(X86_64, Little, Detail::Symbols),
        &sampled("core=gekko", 0),
        "",
    )
    .refused("x86_64, where the log is from powerpc");
    with(b"a raw image", V1, "").refused("it is not an ELF file");
    let mut elf = arm(Detail::Debug);
    with(&elf[..100], V1, "").refused("damaged or cut off");
    elf[16] = object::elf::ET_REL as u8;
    with(&elf, V1, "").refused("it is not a linked program");
    report(V1, "--elf gone").refused("cannot use gone");
}

#[test]
fn an_unknown_architecture_is_taken_on_trust_with_a_warning() {
    let ran = with(
        &arm(Detail::Debug),
        &sampled("core=new arch=newer", 0),
        "--format folded",
    );
    ran.warns("arm is taken on trust");
    ran.prints(FOLDED);
}

#[test]
fn no_sample_goes_to_a_discarded_function() {
    let ran = with(&arm(Detail::Discarded), &on_arm(0), "--format folded");
    ran.warns("discarded functions lies over its code below 0x110");
    ran.prints(FOLDED);
    let table = with(&arm(Detail::Discarded), &on_arm(0), "").ok();
    assert!(table.contains("game.rs:30") && !table.contains("game.rs:10"));
}

#[test]
fn two_inlined_functions_of_one_name_stay_apart() {
    let sampled = |at: &str| {
        boot(&[
            "sampling hz=1",
            &format!("samples of=1 before=0 lost=0 at={at}"),
        ])
    };
    let elf = arm(Detail::Namesakes);
    with(&elf, &sampled("100,104,110"), "--format folded")
        .prints("game::heavy;next (game.rs:10) 2\ngame::heavy;next (game.rs:20) 1\n");
    with(&elf, &sampled("100,104,110"), "").shows("2 66.7% 2 next (game.rs:10) 1 33.3% 1 next");
    with(&elf, &sampled("100,104"), "--format folded").prints("game::heavy;next 2\n");
}

#[test]
fn code_that_several_functions_share_has_all_their_names() {
    let log = boot(&["sampling hz=1", "samples of=1 before=0 lost=0 at=100"]);
    let cases: [(&[&str], &str); 5] = [
        (&["clear_menu"], "clear_menu or clear_world"),
        (
            &["_ZN4game4fade17h0123456789abcdefE"],
            "clear_world or game::fade",
        ),
        (&["_ZN1AC1Ev", "_ZN1AC2Ev"], "A::A() or clear_world"),
        (
            &["a", "b", "c", "d", "e"],
            "a or b or c or clear_world or 2 more",
        ),
        (&["clear_world.localalias"], "clear_world"),
    ];
    for (others, name) in cases {
        let mut builder = Builder::new(Arm, &[]);
        builder.file.append_section_data(builder.text, &[0; 8], 4);
        for symbol in others.iter().chain(&["__clear", "clear_world"]) {
            builder.symbol(symbol, builder.text, 0x100..0x108);
        }
        with(&builder.linked(), &log, "--format folded").prints(format!("{name} 1\n"));
    }
}

//! The `program` record: where a build was loaded, and whether the ELF file is that build.

use object::Architecture::Arm;
use tickmark::report::log::{fingerprint, fingerprint_calls};

use super::compiled::{program, report_with};
use super::*;

const BL: u32 = 0xEB00_0000;
const CODE: [u32; 4] = [1, BL, 0x300, 4];

fn elf(code: [u32; 4]) -> Vec<u8> {
    program(
        Arm,
        &[
            ("work", &code, None),
            ("_ZN1a15tickmark_anchorE", &[0], None),
        ],
    )
}

/// A run of this code, this far from where it was linked.
fn log(code: [u32; 4], offset: u64) -> String {
    let (anchor, start) = (0x200 + offset, 0x100 + offset);
    let list =
        |print: fn(&[u32]) -> u32| format!("{:x},{:x}", print(&code[..3]), print(&code[3..]));
    let calls = list(|part| fingerprint_calls("arm", part.to_vec()));
    let code = list(|part| fingerprint(part.to_vec()));
    boot(&[
        format!(
            "program anchor={anchor:x} start={start:x} size=16 part=12 calls={calls} code={code}"
        ),
        "sampling hz=1".into(),
        format!("samples of=2 before=0 lost=0 at={start:x}"),
    ])
}

#[test]
fn each_boot_is_found_where_it_was_loaded() {
    let moved = log([1, BL, 0x8100_0300, 4], 0x8100_0000);
    report_with(
        &elf(CODE),
        &(log(CODE, 0) + &moved),
        "--format folded --boot all",
    )
    .prints("\"boot 1\";work 1\n\"boot 2\";work 1\n");
    let ran = report_with(
        &elf(CODE),
        &moved,
        "--format folded --load-offset 0x80ffff00",
    );
    ran.warns("the log shows a load offset of 0x81000000");
    ran.shows("tickmark_anchor 1");
}

#[test]
fn another_build_is_refused_unless_forced() {
    for (other, offset, words) in [
        ([BL, 1, 0x300, 4], 0, "its code differs"),
        ([1, BL, 0x300, BL], 0x1000, "its code differs"),
        ([1, BL, 0x300, 5], 0, "other code differs"),
    ] {
        let (elf, log) = (elf(other), log(CODE, offset));
        report_with(&elf, &log, "").refused("it is not the build that wrote boot 1");
        report_with(&elf, &log, "").refused(words);
        let files = [("log", log.as_bytes()), ("elf", &elf)];
        run("flame log --elf elf -o -", &files).refused("--force");
        let forced = report_with(&elf, &log, &format!("--force --load-offset {offset}"));
        forced.warns("functions and lines may be wrong");
        forced.shows("1 100.0% 1 work");
    }
    let unrelated = program(Arm, &[("work", &CODE, None)]);
    report_with(&unrelated, &log(CODE, 0x1000), "").refused("its code differs");
}

#[test]
fn a_build_that_lacks_the_first_code_does_not_pass_for_a_moved_one() {
    let (calls, code) = (fingerprint_calls("arm", [0; 32]), fingerprint([0; 32]));
    let prints = format!("calls=0,{calls:x} code=0,{code:x}");
    let program = format!("program anchor=1200 start=f80 size=256 part=128 {prints}");
    report_with(&elf(CODE), &boot(&[&program, "sampling hz=1"]), "").refused("its code differs");
}

#[test]
fn fingerprints_must_cover_the_code() {
    let log = boot(&[
        "program anchor=0 start=0 size=9 part=4 calls=1,2 code=1,2",
        "sampling hz=1",
    ]);
    report(log, "").warns("its fingerprints do not cover `size`");
}

//! The `program` record: where a build was loaded, and whether the ELF file is that build.

use object::Architecture::Arm;
use object::SectionKind;
use object::elf::{SHT_NOBITS, SHT_NULL};
use tickmark::report::log::{fingerprint, fingerprint_calls, fingerprint_fixed};

use super::compiled::{Builder, Function, Rule, program, report_with};
use super::*;

pub const ARM: (&str, &str) = ("arm1176", "arm");
pub const ANCHOR: Function<'_> = ("_ZN1a15tickmark_anchorE", &[0], None);
pub const UNVERIFIED: &str = "names unverified for 1 of 1 sample";
pub const RETURN: u32 = 0xE12F_FF1E;
const BL: u32 = 0xEB00_0000;
const CODE: [u32; 4] = [1, BL, 0x300, 4];

fn builder(code: [u32; 4]) -> Builder {
    let rules: &[(u32, Rule)] = &[];
    let (work, other) = (
        ("work", &code[..], Some(rules)),
        ("other", &[5][..], Some(rules)),
    );
    Builder::new(Arm, &[work, ANCHOR, other])
}

fn elf(code: [u32; 4]) -> Vec<u8> {
    builder(code).linked()
}

/// A program with a build ID of four such bytes.
fn identified(code: [u32; 4], byte: u8) -> Vec<u8> {
    let words = [4, 4, 3].map(u32::to_le_bytes);
    let note = [words.as_flattened(), b"GNU\0", &[byte; 4]].concat();
    let mut builder = builder(code);
    builder.section(".note.gnu.build-id", SectionKind::Note, &note);
    builder.linked()
}

fn stripped(elf: Vec<u8>) -> Vec<u8> {
    let mut elf = Builder::retyped(elf, ".symtab", SHT_NULL);
    let name = elf.windows(7).position(|bytes| bytes == b".symtab");
    elf[name.unwrap()] = b'_';
    elf
}

fn debug_file(elf: Vec<u8>) -> Vec<u8> {
    Builder::retyped(elf, ".text", SHT_NOBITS)
}

/// A run that fingerprints the code at 0x100, in parts of three words, and has a sample there.
pub struct Run<'a> {
    machine: (&'a str, &'a str),
    code: &'a [u32],
    offset: u64,
    fields: &'a str,
    sample: Option<&'a str>,
}

impl<'a> Run<'a> {
    /// `machine` is the core and its architecture, and `code` is as it was in memory.
    pub fn of(machine: (&'a str, &'a str), code: &'a [u32]) -> Self {
        Self {
            machine,
            code,
            offset: 0,
            fields: "",
            sample: None,
        }
    }

    pub fn moved(self, offset: u64) -> Self {
        Self { offset, ..self }
    }

    /// With more fields in the `program` record.
    pub fn with(self, fields: &'a str) -> Self {
        Self { fields, ..self }
    }

    pub fn sampled(self, fields: &'a str) -> Self {
        Self {
            sample: Some(fields),
            ..self
        }
    }

    pub fn log(&self) -> String {
        let (core, architecture) = self.machine;
        let (anchor, start) = (0x200 + self.offset, 0x100 + self.offset);
        let list = |key: &str, print: &dyn Fn(Vec<u32>) -> u32| {
            let prints = self
                .code
                .chunks(3)
                .map(|part| format!("{:x}", print(part.to_vec())));
            format!(" {key}={}", Vec::from_iter(prints).join(","))
        };
        let size = 4 * self.code.len();
        let mut program = format!("program anchor={anchor:x} start={start:x} size={size} part=12");
        program += &list("calls", &|part| fingerprint_calls(architecture, part));
        program += &list("code", &fingerprint);
        if architecture == "powerpc" {
            program += &list("fixed", &fingerprint_fixed);
        }
        let sample = self.sample.map_or(format!("at={start:x}"), String::from);
        let records = [
            format!("{program} {}", self.fields).trim_end().into(),
            "sampling hz=1".into(),
            format!("samples of=2 before=0 lost=0 {sample}"),
        ];
        boot_of(&format!("core={core} arch={architecture}"), &records)
    }
}

fn log(code: [u32; 4], offset: u64) -> String {
    Run::of(ARM, &code).moved(offset).log()
}

#[test]
fn each_boot_is_found_where_it_was_loaded() {
    let moved = log(CODE, 0x8100_0000);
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
        has(&forced.out, "named from another build");
        forced.shows("1 100.0% 1 work");
    }
    let unrelated = program(Arm, &[("work", &[BL, 1, 0x300, 4], None)]);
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

#[test]
fn a_build_id_decides_where_both_sides_have_one() {
    // A breakpoint has changed the code, and the sample is outside what was fingerprinted.
    let run = Run::of(ARM, &[1, 0xE7F0_01F0, 0x300, 4]).moved(0x5000);
    let log = run.with("id=abababab").sampled("at=5300").log();
    report_with(&identified(CODE, 0xAB), &log, "--format folded").prints("other 1\n");
    report_with(&elf(CODE), &log, "").refused("its code differs");

    let log = Run::of(ARM, &CODE).with("id=abababab").log();
    report_with(&identified(CODE, 1), &log, "")
        .refused("its build ID is 01010101, and the log's is abababab");
    report_with(&elf(CODE), &log, "--format folded").prints("work 1\n");
    report(Run::of(ARM, &CODE).with("id=abc").log(), "").warns("`id` is not bytes in hex");
}

#[test]
fn a_name_outside_the_fingerprinted_code_is_unverified_in_every_output() {
    let (elf, log) = (elf(CODE), Run::of(ARM, &CODE).sampled("at=300").log());
    let files = [("log", log.as_bytes()), ("elf", &elf)];
    for line in [
        "report log --elf elf",
        "report log --elf elf --format csv",
        "report log --elf elf --format json",
        "report log --elf elf --format folded",
        "flame log --elf elf -o -",
        "diff log log --samples --old-elf elf --new-elf elf",
    ] {
        let ran = run(line, &files);
        ran.warns("Link with --build-id");
        ran.shows(UNVERIFIED);
    }
}

#[test]
fn a_log_against_itself_has_each_programs_doubts_on_its_own_side() {
    let log = Run::of(ARM, &CODE)
        .with("id=07070707")
        .sampled("at=300")
        .log();
    let (proven, unproven) = (identified(CODE, 7), elf(CODE));
    let files = [("log", log.as_bytes()), ("a", &proven), ("b", &unproven)];
    for (old, new, doubted, sound) in [("a", "b", "new", "old"), ("b", "a", "old", "new")] {
        let line = format!("diff log log --samples --old-elf {old} --new-elf {new}");
        let text = run(&line, &files).ok();
        has(&text, &format!("{doubted}: {UNVERIFIED}"));
        assert!(!text.contains(&format!("{sound}: names")), "{text}");
    }
}

#[test]
fn a_caller_outside_the_fingerprinted_code_is_unverified() {
    let functions = [
        ("work", &CODE[..], Some(&[][..])),
        ANCHOR,
        ("main", &[BL, 0], None),
    ];
    let log = Run::of(ARM, &CODE).sampled("at=100 stacks=ld:304").log();
    report_with(&program(Arm, &functions), &log, "--format folded")
        .prints(format!("[{UNVERIFIED}];main;work 1\n"));
}

#[test]
fn a_stripped_program_is_found_by_its_code() {
    for offset in [0, 0x8100_0000] {
        let log = log(CODE, offset);
        let ran = report_with(&stripped(elf(CODE)), &log, "--format folded");
        ran.warns("it is stripped");
        assert!(!ran.err.contains("does not cover"), "{ran:?}");
        ran.prints("[unknown] 1\n");
        report_with(&stripped(elf([BL, 1, 0x300, 4])), &log, "").refused("its code differs");
    }
}

#[test]
fn a_debug_file_is_vouched_for_only_by_its_build_id() {
    let debug = debug_file(identified(CODE, 0xAB));
    let folded = |run: Run<'_>| report_with(&debug, &run.log(), "--format folded");
    let run = || Run::of(ARM, &CODE).moved(0x5000);
    folded(run().with("id=abababab")).prints("work 1\n");
    folded(run().with("id=01010101")).refused("its build ID is abababab");
    folded(run()).prints(format!("[{UNVERIFIED}];work 1\n"));
    folded(run().with("id=abababab").sampled("at=5300 stacks=ld:5108"))
        .prints("[callers unverified];[cut short];work;other 1\n");
}

#[test]
fn a_stripped_program_is_read_with_the_debug_file_that_it_links() {
    let debug = debug_file(elf(CODE));
    let mut builder = builder(CODE);
    let link = [b"a.debug\0", &checksum(&debug).to_le_bytes()[..]].concat();
    builder.section(".gnu_debuglink", SectionKind::Other, &link);
    let (program, log) = (stripped(builder.linked()), log(CODE, 0x5000));
    let folded = |debug: &[u8]| {
        let files = [
            ("log", log.as_bytes()),
            ("elf", &program),
            ("a.debug", debug),
        ];
        run("report log --elf elf --format folded", &files)
    };
    folded(&debug).prints("work 1\n");
    let ran = folded(&debug_file(identified(CODE, 1)));
    ran.warns("a.debug is another build's debug file");
    ran.prints("[unknown] 1\n");
}

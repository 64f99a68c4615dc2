//! The right ELF file, for code that an SDK's tool or a loader has changed.

use object::Architecture::{self, Aarch64, Arm, PowerPc};
use object::write::{Relocation, SectionId};
use object::{RelocationFlags, SectionKind, elf};

use super::compiled::{Builder, report_with};
use super::identity::{ANCHOR, ARM, RETURN, Run, UNVERIFIED};

/// Keeps a relocation of `work`'s word at this index, against a section.
fn keep(builder: &mut Builder, index: u64, r_type: u32, to: SectionId) {
    let relocation = Relocation {
        offset: 0x100 + 4 * index,
        symbol: builder.file.section_symbol(to),
        addend: 0,
        flags: RelocationFlags::Elf { r_type },
    };
    (builder.file.add_relocation(builder.text, relocation)).unwrap();
}

fn builder(architecture: Architecture, work: &[u32]) -> Builder {
    Builder::new(architecture, &[("work", work, None), ANCHOR])
}

#[test]
fn kept_relocations_do_not_hide_two_swapped_functions() {
    let (physics, audio) = ([1, 2, RETURN], [3, 4, RETURN]);
    let elf = |first: (&str, &[u32]), second: (&str, &[u32])| {
        let functions = [(first.0, first.1, None), ANCHOR, (second.0, second.1, None)];
        let mut builder = Builder::new(Arm, &functions);
        let text = builder.text;
        keep(&mut builder, 3, elf::R_ARM_ABS32, text);
        builder.linked()
    };
    let log = Run::of(ARM, &physics).log();
    let own = elf(("physics", &physics), ("audio", &audio));
    report_with(&own, &log, "--format folded").prints("physics 1\n");
    let swapped = elf(("audio", &audio), ("physics", &physics));
    let ran = report_with(&swapped, &log, "--format folded");
    ran.warns("the log cannot vouch that this is the code that ran");
    ran.prints(format!("[{UNVERIFIED}];audio 1\n"));
}

#[test]
fn arm_code_is_compared_as_it_is_once_its_code_and_data_have_moved_apart() {
    // A literal of the code's 0x104. Then the data's 0xF008: `movw` and `movt` in A32 and in Thumb.
    let linked = [0x104, 0xE30F_3008, 0xE340_3000, 0x0208_F24F, 0x0200_F2C0];
    let loaded = [
        0x8104_0104,
        0xE301_3008,
        0xE348_3D24,
        0x0208_F241,
        0x5224_F6C8,
    ];
    let mut builder = builder(Arm, &linked);
    let (text, data) = (
        builder.text,
        builder.section(".data", SectionKind::Data, &[0; 8]),
    );
    builder.symbol("tickmark_notes", data, 0..0);
    keep(&mut builder, 0, elf::R_ARM_ABS32, text);
    keep(&mut builder, 1, elf::R_ARM_MOVW_ABS_NC, data);
    keep(&mut builder, 2, elf::R_ARM_MOVT_ABS, data);
    keep(&mut builder, 3, elf::R_ARM_THM_MOVW_ABS_NC, data);
    keep(&mut builder, 4, elf::R_ARM_THM_MOVT_ABS, data);
    let elf = builder.linked();
    let folded = |fields: &str| {
        let log = Run::of(ARM, &loaded).moved(0x8104_0000).with(fields).log();
        report_with(&elf, &log, "--format folded")
    };
    folded("data=8d232000").prints("work 1\n");
    folded("data=8d233000").shows(UNVERIFIED);
}

#[test]
fn a_vitas_import_stubs_may_hold_anything() {
    // A stub's last two words, which look like Thumb calls: a NID, and a `nop`.
    let linked = [1, 2, RETURN, 0xC123_F456, 0xE320_F000];
    let log = Run::of(ARM, &[1, 2, RETURN, 0xE1A0_0000, 0]).log();
    let elf = |name: &str| {
        let mut builder = builder(Arm, &linked);
        builder.section(name, SectionKind::Other, &[0; 8]);
        Builder::placed(builder.linked(), name, 0x10C)
    };
    report_with(&elf(".vitalink.fstubs.ScePerf"), &log, "--format folded").prints("work 1\n");
    report_with(&elf(".other"), &log, "").refused("its code differs");
}

#[test]
fn the_first_releases_log_of_a_switch_has_part_of_the_nro_header() {
    let homebrew = [0, 0, 0x454D_4F48, 0x5745_5242, 0];
    let mut elf = builder(Aarch64, &homebrew).linked();
    // It is position-independent, and is entered at 0x100.
    (elf[16], elf[25]) = (elf::ET_DYN as u8, 1);
    let mut loaded = homebrew;
    loaded[4] = 0x9412_3456;
    let log = Run::of(("cortex_a57", "aarch64"), &loaded).moved(0x7_1000_0000);
    report_with(&elf, &log.log(), "--format folded").prints("work 1\n");
}

#[test]
fn powerpc_code_is_compared_without_the_fields_that_the_wii_u_fills() {
    // `lis r3`, `lwz r3`, `bl` and `li r4`.
    let linked = [0x3C60_1000, 0x8063_0010, 0x4800_0101, 0x3880_0001];
    let loaded = [0x3C60_1234, 0x8063_5670, 0x4B12_3401, 0x3880_0001];
    let log = Run::of(("espresso", "powerpc"), &loaded).moved(0x40).log();
    report_with(&builder(PowerPc, &linked).linked(), &log, "--format folded").prints("work 1\n");
    for (index, other) in [(0, 0x3C80_1000), (1, 0x9063_0010), (3, 0x3880_0002)] {
        let (mut work, sample) = (linked, 0x140 + 4 * index);
        work[index] = other;
        let log = Run::of(("espresso", "powerpc"), &loaded).moved(0x40);
        let log = log.sampled(&format!("at={sample:x}")).log();
        report_with(&builder(PowerPc, &work).linked(), &log, "").shows(UNVERIFIED);
    }
}

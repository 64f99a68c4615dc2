//! The record that identifies the program: its fingerprints and its build ID.

use tickmark::report::log::{Program, fingerprint, fingerprint_calls};

use super::records;

#[test]
#[allow(unsafe_code)]
fn the_program_record_has_the_fingerprints_of_the_code_in_memory() {
    // SAFETY: a host maps all of a program's code.
    let written = records(|log| log.program(unsafe { Program::spanning(&[0, usize::MAX]) }));
    let field = |key: &str| {
        written[0]
            .split(' ')
            .find_map(|field| field.strip_prefix(key))
            .unwrap()
    };
    let start = usize::from_str_radix(field("start="), 16).unwrap();
    let [size, part] = ["size=", "part="].map(|key| field(key).parse::<usize>().unwrap());
    // SAFETY: the record's range is this program's code, which a host maps.
    let code = unsafe { std::slice::from_raw_parts(start as *const u32, size / 4) };
    let parts = code
        .chunks(part / 4)
        .map(|words| format!("{:x}", fingerprint(words.to_vec())));
    assert_eq!(field("code="), Vec::from_iter(parts).join(","));
    assert_eq!(field("calls=").split(',').count(), 16);

    // A hook has replaced the third word.
    let mut linked = code[..part / 4].to_vec();
    linked[2] = !linked[2];
    // SAFETY: a host maps all of a program's code.
    let program = unsafe { Program::spanning(&[]) }.with_original(start + 8, linked[2]);
    let (_, rest) = field("code=").split_once(',').unwrap();
    let wanted = format!(" code={:x},{rest}", fingerprint(linked));
    assert!(records(|log| log.program(program))[0].contains(&wanted));
}

/// A field of this program's `program` record, for these addresses.
#[allow(unsafe_code)]
fn program_field(addresses: &[usize], key: &str) -> Option<String> {
    // SAFETY: a host maps all of a program's code, and its headers before that.
    let written = records(|log| log.program(unsafe { Program::spanning(addresses) }));
    let mut fields = written[0].split(' ');
    fields.find_map(|field| Some(field.strip_prefix(key)?.into()))
}

#[test]
fn the_fingerprints_leave_out_the_header_that_elf2nro_writes() {
    let start = |addresses: &[usize]| {
        usize::from_str_radix(&program_field(addresses, "start=").unwrap(), 16).unwrap()
    };
    let entry = start(&[]) - 0x100;
    assert_eq!(start(&[entry]), entry + 0x80);
}

#[test]
#[cfg(all(target_os = "linux", target_endian = "little", not(miri)))]
fn the_program_record_has_the_build_id_of_the_file() {
    let file = std::fs::read(std::env::current_exe().unwrap()).unwrap();
    let is_note = |bytes: &[u8]| bytes[..4] == [4, 0, 0, 0] && bytes[8..] == *b"\x03\0\0\0GNU\0";
    let id = file[..4096].windows(16).position(is_note).map(|note| {
        let bytes = &file[note + 16..][..file[note + 4].into()];
        String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}")))
    });
    assert_eq!(program_field(&[], "id="), id);
}

#[test]
fn a_moved_call_changes_its_fingerprint_and_a_relocation_does_not() {
    // A call, and a word with an address in it, as linked and as loaded.
    for (architecture, linked, loaded) in [
        (
            "arm",
            [0xEB00_0010, 0x0010_F004],
            [0xEB00_0010, 0x8123_F004],
        ),
        (
            "arm",
            [0xF810_F000, 0x0004_F240],
            [0xF810_F000, 0x7004_F64F],
        ),
        (
            "powerpc",
            [0x4800_0011, 0x3C60_1000],
            [0x4A00_0011, 0x3C60_1234],
        ),
        (
            "mips",
            [0x0C00_0010, 0x3C04_0000],
            [0x0E20_0010, 0x3C04_0880],
        ),
    ] {
        let print = |words: [u32; 2]| fingerprint_calls(architecture, words);
        assert_eq!(print(linked), print(loaded));
        assert_ne!(print(linked), print([linked[1], linked[0]]));
    }
}

//! Every way of saving a log gives what the clean log gives.

use super::*;

/// The stored log, with each line in the place of the template's `{}`.
fn each_line(template: &str) -> Vec<u8> {
    let lines = V1.lines().map(|line| template.replace("{}", line));
    lines.collect::<String>().into()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn saved_forms_read_as_the_clean_log() {
    let marked = format!("\u{feff}{}", V1.replace('\n', "\r\n"));
    let (head, tail) = marked.split_at(marked.find("@tm1 20 ").unwrap());
    let wide_head = utf16(head, u16::to_le_bytes);
    let dolphin = "00:02:117 Core/HW/EXI/EXI_DeviceIPL.cpp:306 N[OSREPORT]: {}\r\n";
    let forms = vec![
        ("CRLF", each_line("{}\r\n")),
        ("CR", each_line("{}\r")),
        ("CR CR LF", each_line("{}\r\r\n")),
        ("LF CR", each_line("{}\n\r")),
        ("no line ends", each_line("{}")),
        ("no last line end", V1.trim_end().into()),
        (
            "other output",
            each_line("me@tmux: 2 * 3 @tm\n\nhp=3 {}ok\n"),
        ),
        ("timestamps", each_line("[2024-05-01 12:00:01.123] {}\n")),
        ("Dolphin", each_line(dolphin)),
        ("colour", each_line("\x1b[1;32m{}\x1b(B\x1b[m\n")),
        (
            "colour within",
            V1.replace("value", "\x1b[01;31m\x1b[Kvalue\x1b(B\x1b[m")
                .into(),
        ),
        (
            "titles within",
            V1.replace(" of", " \x1b]0;a title\x07o\x1b]8;;\x1b\\f")
                .into(),
        ),
        ("unfinished escapes", each_line("\x1b[{}\x1b]\n")),
        (
            "stray bytes",
            V1.bytes().flat_map(|byte| [0xFF, byte, 0x11, 0]).collect(),
        ),
        ("stray escapes", V1.replace("value", "v\x1bal\x07ue").into()),
        (
            "UTF-16 letters with line ends",
            utf16(&format!("\u{feff}\u{4e0a}\u{d0a}{V1}"), u16::to_le_bytes),
        ),
        ("every byte first", (0..=255).chain(V1.bytes()).collect()),
        ("UTF-8 with a mark", marked.clone().into()),
        ("UTF-16LE", utf16(&marked, u16::to_le_bytes)),
        ("UTF-16BE", utf16(&marked, u16::to_be_bytes)),
        ("UTF-16LE without a mark", utf16(V1, u16::to_le_bytes)),
        ("UTF-16BE without a mark", utf16(V1, u16::to_be_bytes)),
        ("UTF-16, then ASCII", [&wide_head, tail.as_bytes()].concat()),
        (
            "UTF-16 out of step",
            [wide_head, vec![0xEE], utf16(tail, u16::to_le_bytes)].concat(),
        ),
        (
            "UTF-32",
            marked
                .chars()
                .flat_map(|letter| u32::from(letter).to_le_bytes())
                .collect(),
        ),
    ];
    let clean = report(V1, "--format json");
    assert_eq!((clean.status, &*clean.err), (0, ""));
    for (name, bytes) in forms {
        assert_eq!(report(bytes, "--format json"), clean, "{name}");
    }
    assert_eq!(
        run("report - --format json", &[("log", V1.as_bytes())]),
        clean
    );
}

#[test]
fn line_numbers_are_an_editors() {
    let log = format!(
        "\u{feff}\u{4e09}\u{e9}\n\n{}",
        V1.replace("803002", "803003")
    );
    let forms = [
        log.clone().into_bytes(),
        log.replace('\n', "\r\n").into(),
        log.replace('\n', "\r\r\n").into(),
        log.replace('\n', "\n\r").into(),
        log.replace('\n', "\r").into(),
        utf16(&log.replace('\n', "\r\n"), u16::to_le_bytes),
        utf16(&log, u16::to_be_bytes),
    ];
    for bytes in forms {
        report(bytes, "").warns("log: line 12: skipped a damaged record");
    }
}

#[test]
fn a_line_over_a_mebibyte_is_skipped() {
    let (first, rest) = V1.split_once('\n').unwrap();
    let longest = "x".repeat((1 << 20) - first.len());
    let clean = report(V1, "");
    assert_eq!(report(format!("{longest}{first}\n{rest}"), ""), clean);

    let ran = report(format!("{first}\nx{longest}{first}\n{rest}"), "");
    assert_eq!(
        ran.err,
        "warning: log: line 2: skipped a line of over 1 MiB\n"
    );
    ran.prints(clean.out);
}

#[test]
fn the_last_boot_with_results_is_used_unless_another_is_chosen() {
    let log = [
        cycles("value=11"),
        without(&cycles("value=22"), &[5]),
        V1.into(),
        boot(&["clock hz=1"]),
    ]
    .concat();
    let ran = report(&log, "");
    ran.warns("log has 4 boots; using boot 3, the last with results (see --boot)");
    ran.prints(report(V1, "").ok());

    assert_eq!(report(&log, "--boot 1"), report(cycles("value=11"), ""));
    report(&log, "--boot 2").warns("boot 2 has no end record");
    report(&log, "--boot 4").refused("boot 4 of log has no results");
    report(&log, "--boot 5").refused("log has 4 boots, so there is no boot 5");
    report(&log, "--boot 0").refused("a number from 1");
    report(&log, "--boot all").shows("11 cycles boot 2: arm1176 ! no end record");
    let all = report(&log, "--boot all --format json").json();
    assert_eq!(all["boots"].as_array().unwrap().len(), 3);
    assert_eq!(all["boots_in_file"], 4);
}

#[test]
fn a_reset_in_mid_record_starts_another_boot() {
    let ran = report(format!("{}{V1}", &V1[..V1.find("803002").unwrap()]), "");
    ran.warns("line 10: skipped a record that is cut off");
    ran.prints(report(V1, "").ok());
}

#[test]
fn a_boot_that_lost_its_beginning_is_not_added_to_the_one_before() {
    for first in [cycles("value=11"), without(&cycles("value=11"), &[5])] {
        let log = first + &without(&cycles("value=22"), &[1]);
        let table = report(log, "").ok();
        has(
            &table,
            "unknown core ! the start of the run is missing counts \"a\" count event 22 cycles",
        );
        assert!(!table.contains("11"));
    }
}

/// The text's lines in pieces of this width.
fn pieces(text: &str, width: usize) -> impl Iterator<Item = &str> {
    let pieces = text
        .lines()
        .flat_map(move |line| line.as_bytes().chunks(width));
    pieces.map(|piece| std::str::from_utf8(piece).unwrap())
}

#[test]
fn wrapped_records_are_joined() {
    let clean = report(V1, "--format json");
    let stamped = String::from_utf8(each_line("[12:00:01.123] me@host: {}\n")).unwrap();
    for width in [17, 25, 26, 27, 40, 63, 80] {
        for log in [V1, &stamped] {
            let kept = pieces(log, width).map(|piece| format!("{piece}\r\n"));
            let trimmed = pieces(log, width).map(|piece| format!("{}\n", piece.trim_end()));
            for saved in [String::from_iter(kept), String::from_iter(trimmed)] {
                assert_eq!(report(saved, "--format json"), clean, "{width}");
            }
        }
    }
}

#[test]
fn an_emulators_line_for_each_write_is_joined() {
    let clean = report(V1, "--format json");
    let forms: [fn(usize, &str) -> String; 3] = [
        |_, piece| format!("{piece}\n"),
        |time, piece| format!("{time:08x} {piece}\n"),
        |time, piece| format!("[{time}.5] Debug svc.cpp:90: {piece}\n[{time}.6] Audio: *\n"),
    ];
    for form in forms {
        for width in [1, 7, 50] {
            let writes = pieces(V1, width).enumerate();
            let log = String::from_iter(writes.map(|(time, piece)| form(time, piece)));
            assert_eq!(report(log, "--format json"), clean, "{width}");
        }
    }
}

#[test]
fn pieces_that_fail_the_checksum_are_not_joined() {
    // The last outgrows the longest line.
    let far = format!("80\n{}3002", format!("{}\n", "x".repeat(999)).repeat(2000));
    for broken in ["803\n003", "80\n02", &far] {
        let ran = report(V1.replace("803002", broken), "");
        ran.warns("line 10: skipped a record that is cut off warning: log: 1 damaged");
        ran.shows("<lost> instructions");
    }
}

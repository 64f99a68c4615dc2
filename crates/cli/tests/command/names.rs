//! A region's name stays text everywhere.

use super::stacks::boxes;
use super::*;

const NAMES: [&str; 16] = [
    "=SUM(A1)",
    "+1",
    "-1",
    "@x",
    " \t=1",
    "a;=b",
    "quote\", comma",
    "two\nlines\r",
    "\x1b[2J\u{9b}\x07\x7f",
    "\u{202e}olleh\u{ffff}",
    "</title><script>alert(1)</script>&]]>",
    "level 1",
    "# boss",
    "#",
    "idle_[k]",
    "",
];

fn log() -> String {
    boot(&profile(1, 1, &NAMES.map(|name| (name, 100))))
}

#[test]
fn no_output_can_steer_a_terminal() {
    let log = log();
    let mut outputs = vec![flame(&log, "").ok()];
    for format in ["table", "csv", "json"] {
        outputs.push(diff(&log, &log, &format!("--format {format}")).ok());
        outputs.push(report(&log, &format!("--format {format}")).ok());
    }
    outputs.push(folded(&log).ok());
    for (at, output) in outputs.iter().enumerate() {
        // Inferno indents its script with tabs.
        let is_layout = |letter: char| letter == '\n' || (letter == '\t' && at == 0);
        let is_hazard = |letter: char| letter.is_control() || "\u{202e}\u{ffff}".contains(letter);
        assert!(
            !output.contains(|letter| is_hazard(letter) && !is_layout(letter)),
            "{output}"
        );
        has(output, "olleh");
    }
    report(&log, "").shows(r"two\x0alines\x0d");
}

#[test]
fn json_keeps_each_name_exactly() {
    let json = json_report(log());
    let regions = json["boots"][0]["profiles"][0]["regions"]
        .as_array()
        .unwrap();
    let names: Vec<_> = regions[1..]
        .iter()
        .map(|region| region["path"][0].as_str().unwrap())
        .collect();
    assert_eq!(names, NAMES);
}

#[test]
fn no_csv_cell_is_a_formula() {
    for ran in [
        report(log(), "--format csv"),
        diff(&log(), &log(), "--format csv"),
    ] {
        let rows = csv_rows(&ran.ok());
        let names: Vec<_> = rows[1..8].iter().map(|row| &*row["region"]).collect();
        assert_eq!(
            names,
            [
                "'=SUM(A1)",
                "'+1",
                "'-1",
                "'@x",
                r" \x09=1",
                "a;'=b",
                "quote\", comma"
            ]
        );
        assert_eq!(rows.len(), NAMES.len() + 1);
    }
}

#[test]
fn each_name_is_one_frame_and_one_box_of_the_right_width() {
    let folded = self::folded(log()).ok();
    assert_eq!(folded.lines().count(), NAMES.len());
    assert!(!folded.contains(';'));

    let boxes = boxes(&flame(log(), "").ok());
    let names: Vec<_> = boxes
        .iter()
        .filter_map(|title| title.strip_suffix(" (100 cycles, 6.25%)"))
        .collect();
    assert_eq!(names.len(), NAMES.len(), "{boxes:?}");
    for name in [NAMES[10], "\"level 1\"", "\"idle_[k]\""] {
        assert!(names.contains(&name), "{names:?}");
    }
}

#[test]
fn bytes_that_are_not_utf8_show_as_escapes() {
    let log = boot(&["counts label=caf%E9"]);
    report(log, "").shows(r#"counts "caf\xe9""#);
}

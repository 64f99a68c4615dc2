//! Each part of the gate is given breaks, which it must report, and harmless changes.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Output};

use serde_json::Value;

use super::{c, commands, facts, rust, tree};
use crate::dist::Header;
use crate::process;

/// Each case that the gate refuses, or else passes. A case is a line, and becomes a module.
fn cases(text: &str, refused: bool) -> Vec<&str> {
    let cases = Vec::from_iter(text.lines().skip(1));
    let document = |side: usize| -> Value {
        let mut source = String::from("#![no_std]");
        for (number, case) in cases.iter().enumerate() {
            let code = case.split(" ==> ").nth(side).unwrap();
            source += &format!("pub mod case_{number}_ {{ {code} }}\n");
        }
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.rs"), source).unwrap();
        let mut rustdoc = Command::new("rustdoc");
        rustdoc.args("a.rs --edition=2024 -Zunstable-options -wjson -o-".split(' '));
        rustdoc.env("RUSTC_BOOTSTRAP", "1").current_dir(&folder);
        serde_json::from_str(&process::output(&mut rustdoc).unwrap()).unwrap()
    };
    let breaks = facts::breaks(&document(0), &document(1)).concat();
    let chosen = (0..cases.len()).filter(|it| breaks.contains(&format!("case_{it}_")) == refused);
    chosen.map(|number| cases[number]).collect()
}

#[test]
fn rust_breaks_are_reported() {
    let missed = cases(include_str!("../../release/breaking.txt"), false);
    assert_eq!(missed, [""; 0]);
}

#[test]
fn harmless_rust_changes_pass() {
    let refused = cases(include_str!("../../release/harmless.txt"), true);
    assert_eq!(refused, [""; 0]);
}

#[test]
fn features_and_the_series_of_dependencies_stay() {
    let package = |feature: &str, version: &str| {
        let folder = tempfile::tempdir().unwrap();
        let manifest = format!(
            "package.name = 'tickmark'\nlib.path = 'a.rs'\nfeatures.{feature} = []\ndependencies.regs = '{version}'"
        );
        fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
        rust::package(folder.path()).unwrap()
    };
    let breaks = |today| rust::manifest_breaks(&package("defmt", "^0.10"), &today).len();
    assert_eq!(breaks(package("defmt", "^0.10.1")), 0);
    assert_eq!(breaks(package("defmt", "^0.11")), 1);
    assert_eq!(breaks(package("log", "^0.10")), 1);
}

#[test]
fn a_release_that_the_clone_lacks_is_named() {
    let error = tree::released("0000000", "test").unwrap_err();
    assert!(error.to_string().contains("--unshallow"));
}

#[test]
fn changes_to_the_header_are_reported() {
    let tree = tree::released("3de32de", "test").unwrap();
    let release = Header::of(&tree.join("crates/capi")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("same.c"), c::assertions(&release)).unwrap();
    let compiles = |from: &str, to: &str| {
        assert!(release.text.contains(from), "{from}");
        let header = release.text.replace(from, to);
        fs::write(folder.path().join("tickmark.h"), header).unwrap();
        let mut gcc = Command::new("gcc");
        gcc.args(c::COMPILE).args(["-I.", "same.c"]);
        c::errors(gcc.current_dir(&folder)).unwrap().is_empty()
    };
    assert!(compiles("uint64_t hz", "uint64_t hertz"));
    assert!(compiles("opaque[2]", "opaque_a, opaque_b"));
    for (from, to) in [
        ("uint64_t hz", "uint32_t hz"),
        ("tickmark_log_end(", "tickmark_log_finish("),
        ("opaque[142]", "opaque[143]"),
        ("uint16_t coverage", "int16_t coverage"),
        ("uint8_t has_value", "uint8_t is_counted"),
        ("uint64_t raw;", "uint64_t raw; uint64_t more;"),
        ("TICKMARK_MAX_EVENTS 16", "TICKMARK_MAX_EVENTS 17"),
        ("#define TICKMARK_MARK_SCALED", "#define TICKMARK_SCALED"),
        ("int32_t (*tickmark_write_fn)", "void (*tickmark_write_fn)"),
        ("tickmark_work_fn", "tickmark_job_fn"),
    ] {
        assert!(!compiles(from, to), "{from}");
    }
}

#[test]
fn other_figures_are_reported_and_additions_pass() {
    let output = |status, text: &str| Output {
        status: ExitStatus::from_raw(status),
        stdout: text.into(),
        stderr: Vec::new(),
    };
    let agree = |line, old, new| commands::differences(line, &old, &new).unwrap().is_empty();
    assert!(!agree("diff", output(256, ""), output(0, "")));
    // The command line, the release's output, one with additions, and some that break.
    for [line, release, grown, broken @ ..] in [
        [
            "--format json",
            r#"[{"a":1,"marks":[]}]"#,
            r#"[{"a":0},{"b":2,"a":1,"marks":[]}]"#,
            r#"[{"a":2,"marks":[]}]"#,
            r#"[{"a":1,"marks":["scaled"]}]"#,
            "[]",
        ],
        [
            "--format json",
            r#"{"a":null,"caveats":["x"]}"#,
            r#"{"a":null,"caveats":["y"]}"#,
            r#"{"a":null,"caveats":[]}"#,
            r#"{"caveats":["x"]}"#,
            "{",
        ],
        [
            "--format csv",
            "a,b\n1,2\n",
            "a,b,c\n0,0,0\n1,2,3\n",
            "a,b\n1,3\n",
            "b,a\n2,1\n",
            "a,b\n",
        ],
        [
            "--format folded",
            "a;b 1\n",
            "a 2\na;b 1\n",
            "a;b 2\n",
            "a;c 1\n",
            "",
        ],
        [
            "flame",
            "<title>a (1)</title>",
            "<g><title>a (1)</title>",
            "<title>a (2)</title>",
            "<title>b (1)</title>",
            "<g>",
        ],
        [
            "report",
            "1,200  cycles  +5%",
            "run 1\n 1,200 | cycles +5% (2)",
            "1,201 cycles +5%",
            "1,200 cycles -5%",
            "1,200\n+5%",
        ],
    ] {
        assert!(agree(line, output(0, release), output(0, grown)), "{grown}");
        for today in broken {
            assert!(
                !agree(line, output(0, release), output(0, today)),
                "{today}"
            );
        }
    }
}

#[test]
fn a_task_that_no_longer_parses_is_reported() {
    let page =
        "`cargo xtask run` and `cargo xtask run {wii|pi9} stat | less`\ncargo xtask cost --xml";
    assert_eq!(commands::unparsed_tasks(page).len(), 2);
}

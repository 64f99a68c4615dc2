//! No output destroys an input, or an earlier output.
#![cfg(unix)]

use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use itertools::Itertools;
use object::{Architecture, Endianness};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::elf::{Detail, program};
use super::frames::spike;
use super::*;

/// Runs a shell script beside a log, a program and an old picture. The first two must survive.
fn shell(script: &str) -> (Ran, TempDir) {
    let elf = program(Architecture::Arm, Endianness::Little, Detail::Symbols);
    let files = [("log", V1.as_bytes()), ("elf", &elf), ("a.svg", b"kept")];
    let (_, directory) = command("", &files);
    let mut shell = Command::new("sh");
    shell.env("tm", env!("CARGO_BIN_EXE_tickmark"));
    let ran = Ran::of(shell.args(["-ec", script]).current_dir(&directory));
    for (name, bytes) in &files[..2] {
        assert!(
            fs::read(directory.path().join(name)).unwrap() == *bytes,
            "{script}"
        );
    }
    (ran, directory)
}

#[test]
fn an_input_is_no_output_under_any_name() {
    for script in [
        "$tm flame log -o ./log",
        "$tm flame - -o log < log",
        "$tm flame /dev/stdin -o log < log",
        "ln log hard; $tm flame log -o hard",
        "ln -s log soft; $tm flame log -o soft",
        "ln -s log soft; $tm flame soft -o log",
        "ln elf hard; $tm flame log --elf elf -o hard",
        "$tm flame log -o - >> log",
        "$tm report - < log 1<> log",
        "$tm report log --elf elf >> elf",
        "cp log new; $tm diff new log >> log",
    ] {
        shell(script)
            .0
            .refused("is an input, and would be overwritten");
    }
    shell("cat log | $tm flame - -o log")
        .0
        .refused("log is a log");
    shell("cat elf | $tm flame log --elf /dev/stdin -o elf")
        .0
        .refused("elf is a program");
}

#[test]
fn a_failure_leaves_the_old_picture_and_nothing_else() {
    let full_disk = "trap '' XFSZ; ulimit -f 1;";
    for (script, error) in [
        (
            format!("{full_disk} $tm flame log -o a.svg"),
            "cannot write a.svg",
        ),
        (
            format!("{full_disk} $tm flame log -o b.svg"),
            "cannot write b.svg",
        ),
        ("$tm flame log -o no/a.svg".into(), "cannot write no/a.svg"),
        ("$tm flame /dev/null -o a.svg".into(), "it has no records"),
    ] {
        let (ran, directory) = shell(&script);
        ran.refused(error);
        assert_eq!(fs::read(directory.path().join("a.svg")).unwrap(), b"kept");
        assert_eq!(fs::read_dir(&directory).unwrap().count(), 3);
    }
}

#[test]
fn an_interruption_leaves_the_old_trace_and_nothing_else() {
    // Long enough that the signal comes while the trace is being written.
    let log = spike(10_000);
    let files = [("log", log.as_bytes()), ("old.json", b"kept")];
    for (signal, output) in [
        (SIGINT, "old.json"),
        (SIGINT, "new.json"),
        (SIGTERM, "new.json"),
    ] {
        let (mut command, directory) = command(&format!("trace log -o {output}"), &files);
        let names = || {
            let entries = fs::read_dir(&directory).unwrap().map(Result::unwrap);
            let names = entries.map(|entry| entry.file_name().into_string().unwrap());
            names.sorted().collect_vec()
        };
        let mut child = command.spawn().unwrap();
        while !names().iter().any(|name| name.starts_with('.')) {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(1));
        }
        let kill = format!("kill -{signal} {}", child.id());
        Ran::of(Command::new("sh").args(["-c", &kill])).exits(0);
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!(names(), ["log", "old.json"]);
        assert!(fs::read(directory.path().join("old.json")).unwrap() == b"kept");
    }
}

#[test]
fn a_picture_is_written_through_links_and_pipes_and_keeps_its_permissions() {
    let svg = flame(V1, "").ok();
    for script in [
        "$tm flame - -o a.svg < log; cat a.svg",
        "ln -s a.svg soft; $tm flame log -o soft; test -L soft; cat a.svg",
        "ln -s new.svg soft; $tm flame log -o soft; cat new.svg",
        "chmod 640 a.svg; $tm flame log -o a.svg; cat $(find a.svg -perm 640)",
        "umask 022; $tm flame log -o b.svg; cat $(find b.svg -perm 644)",
        "$tm flame log -o /dev/stdout | cat",
    ] {
        assert!(shell(script).0.ok() == svg, "{script}");
    }
}

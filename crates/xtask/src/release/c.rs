//! Checks a release's C header and test programs against today's headers and archives.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::tree;
use crate::dist::{self, Header, Platform};
use crate::process;
use crate::process::args;

/// One for each architecture. `dist` gives every other archive the same header and functions.
const PLATFORMS: [Platform; 4] = [
    Platform::Host,
    Platform::Armv7,
    Platform::Gamecube,
    Platform::Mips32,
];

pub fn check(commit: &str) -> Result<Vec<String>> {
    let tree = tree::released(commit, "c")?;
    let (old, new) = (Header::of(&tree.join("crates/capi"))?, Header::generate()?);
    fs::write(tree.join("tickmark.h"), &old.text)?;
    fs::write(tree.join("same.c"), assertions(&old))?;
    let mut breaks = Vec::new();
    for platform in PLATFORMS {
        let library = dist::build(platform, None, &new)?;
        let archive = library.join("libtickmark.a");
        let gcc = || {
            let mut gcc = platform.compiler("gcc")?;
            gcc.current_dir(&tree);
            anyhow::Ok(gcc)
        };
        let mut failures = errors(gcc()?.args(COMPILE).arg("-I").arg(&library).arg("same.c"))?;
        let functions = old.functions(platform == Platform::Host);
        let mut link = gcc()?;
        for function in functions {
            link.arg(format!("-Wl,--require-defined={function}"));
        }
        if platform == Platform::Host {
            link.args(["-I.", "crates/capi/tests/counting.c"]);
            failures.extend(run_tests(&tree, &old, &library)?);
        } else {
            link.args(["-nostdlib", "-static", "-Wl,--entry=tickmark_open"]);
        }
        failures.extend(errors(link.arg(archive))?);
        breaks.extend(failures.iter().map(|line| format!("{line} ({platform})")));
    }
    Ok(breaks)
}

pub const COMPILE: [&str; 4] = ["-std=c11", "-ffreestanding", "-fsyntax-only", "-Werror"];

/// C that compiles only if the header on the include path has all that `release` has: the same
/// constants, layouts, types and prototypes.
pub fn assertions(release: &Header) -> String {
    let old = |text: &str| {
        text.replace("tickmark_", "old_")
            .replace("TICKMARK_", "OLD_")
    };
    let same = |it: &str| format!("_Static_assert({it} == {}, \"{it} changed\");\n", old(it));
    let mut c = format!("#include <tickmark.h>\n{}\n", old(&release.text));

    // The generated part ends where the macros begin, and the release's tests use those.
    let lines = release.text.lines().map(str::trim);
    let lines = lines.take_while(|line| !line.starts_with("#define TICKMARK_INIT"));
    let lines = Vec::from_iter(lines.filter(|line| !line.starts_with("//")));

    // Repeating a declaration shows a change, but would make up for a loss.
    let words = lines
        .iter()
        .flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_'));
    for name in BTreeSet::from_iter(words.filter(|it| it.starts_with("tickmark_"))) {
        c += &format!("extern __typeof__({name}) *has_{name};\n");
    }
    let mut within = None;
    for line in lines {
        match (within, &Vec::from_iter(line.split(' '))[..]) {
            (_, ["#define", name, _, ..]) => c += &same(name),
            (_, ["typedef", "struct", name, "{"]) => {
                within = Some(*name);
                c += &(same(&format!("sizeof({name})")) + &same(&format!("_Alignof({name})")));
            }
            (_, ["}", ..]) => within = None,
            (Some(name), [.., last]) if last.ends_with(';') && !last.contains("opaque") => {
                let mut parts = last.trim_start_matches('*').split([';', '[']);
                let field = parts.next().unwrap_or(last);
                c += &same(&format!("__builtin_offsetof({name}, {field})"));
                let (head, tail) = line.rsplit_once(field).unwrap_or_default();
                c += &format!("extern {head}{name}__{field}{tail}\n");
                c += &format!("extern __typeof__((({name} *)0)->{field}) {name}__{field};\n");
            }
            (None, [first, ..]) if !first.starts_with('#') && *first != "extern" => {
                c += &format!("{line}\n");
            }
            _ => {}
        }
    }
    c
}

/// The release's tests pass on today's archive, whether built with their own header or today's.
fn run_tests(tree: &Path, release: &Header, library: &Path) -> Result<Vec<String>> {
    let tests = tree.join("crates/capi/tests");
    // Going on after a failure gives each one a line of its own.
    tree::edit(&tests.join("check.h"), &[("exit(1);", "")])?;
    let mut failures = Vec::new();
    for file in ["counting.c", "profiling.c", "refusals.c", "scope.cpp"] {
        for header in [tree, library] {
            let program = tree.join("test");
            let mut gcc = Platform::Host.tool(if file.ends_with(".c") { "gcc" } else { "g++" })?;
            gcc.arg(format!("-DSTATUSES={}", release.statuses().join(",")));
            gcc.args(args!("-Werror {file} -I {header} {library}/libtickmark.a"));
            let unbuilt = errors(gcc.arg("-o").arg(&program).current_dir(&tests))?;
            if unbuilt.is_empty() {
                let run = process::run_within(&mut Command::new(program), Duration::from_secs(60))?;
                let (status, stderr) = (run.status, run.stderr);
                let failed_checks = stderr.lines().filter(|it| it.contains(": on "));
                failures.extend(failed_checks.map(String::from));
                let is_unexplained = !stderr.is_empty() && !stderr.contains(": on ");
                if is_unexplained || !status.is_some_and(|it| it.success()) {
                    failures.push(format!("{file} ended with {status:?}: {stderr}"));
                }
            }
            failures.extend(unbuilt);
        }
    }
    failures.sort();
    failures.dedup();
    Ok(failures)
}

/// What a compiler or a linker said, if it failed.
pub fn errors(command: &mut Command) -> Result<Vec<String>> {
    let output = command.output()?;
    if output.status.success() {
        return Ok(Vec::new());
    }
    let text = String::from_utf8_lossy(&output.stderr);
    let lines = text
        .lines()
        .filter(|it| !it.starts_with(' ') && !it.contains("note:"));
    let mut lines = Vec::from_iter(lines.map(String::from));
    lines.push(format!("gcc ended with {}", output.status));
    Ok(lines)
}

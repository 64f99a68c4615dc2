//! Checks what the library brings into an image.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use object::{Object, ObjectSegment, ObjectSymbol};

use super::images;
use crate::cross::Target;
use crate::{process, tools};

/// An image that only measures has no formatting, panic or name table.
pub fn check_measure_only(target: Target) -> Result<()> {
    let found = baggage(&images::build(target, "measure_only")?)?;
    ensure!(
        found.is_empty(),
        "an image that only measures links {found:?}"
    );
    Ok(())
}

/// An image that uses the whole library, on arguments unknown to the compiler, cannot panic in it.
pub fn check_everything() -> Result<()> {
    let elf = images::build(Target::ARMV6, "everything")?;
    let found = baggage(&elf)?;
    ensure!(
        found.len() == 3,
        "the search for baggage is blind: it found only {found:?}"
    );
    check_no_panics(&elf, "everything")
}

/// Nothing of the library's or of this program's can panic, but for the program's function
/// `control`, which shows that the search works.
pub fn check_no_panics(elf: &Path, program: &str) -> Result<()> {
    let planted = format!("{program}::control");
    let mut objdump = tools::command("llvm-objdump-19")?;
    objdump.args(["--disassemble", "--demangle", "--no-show-raw-insn"]);
    let listing = process::output(objdump.arg(elf))?;
    let (control, others): (Vec<_>, Vec<_>) = routes_to_panic(&listing, program)
        .into_iter()
        .partition(|route| route.starts_with(&planted));
    ensure!(!control.is_empty(), "the search missed {planted}");
    let routes = others.join("\n");
    ensure!(routes.is_empty(), "the library can panic:\n{routes}");
    Ok(())
}

/// Which of formatting, panics and name tables the image links.
fn baggage(elf: &Path) -> Result<Vec<&'static str>> {
    let bytes = fs::read(elf)?;
    let file = object::File::parse(&*bytes)?;
    let has_symbol = |part: &str| {
        file.symbols()
            .any(|symbol| symbol.name().is_ok_and(|name| name.contains(part)))
    };
    let mut loaded = String::new();
    for segment in file.segments() {
        loaded += &String::from_utf8_lossy(segment.data()?);
    }
    // Each core's table has a name with CYCLE in it, and the presets' names are one table.
    let has_names = loaded.contains("CYCLE") || loaded.contains("branch-misses");
    let findings = [
        ("formatting", has_symbol("3fmt")),
        ("a panic", has_symbol("panicking")),
        ("names", has_names),
    ];
    Ok(Vec::from_iter(
        findings.iter().filter(|found| found.1).map(|found| found.0),
    ))
}

/// Each chain of direct calls from a function of ours, through `core` alone, to a panic.
/// `core::fmt` ends a chain: what it does with its own buffers is not the library's doing.
fn routes_to_panic(listing: &str, program: &str) -> Vec<String> {
    let mut callers: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    let mut current = "";
    for line in listing.lines() {
        let Some((_, name)) = line.split_once(" <") else {
            continue;
        };
        match (name.strip_suffix(">:"), name.rsplit_once('>')) {
            (Some(heading), _) => current = heading,
            (None, Some((callee, _))) => drop(callers.entry(callee).or_default().insert(current)),
            (None, None) => {}
        }
    }

    let is_ours = |name: &str| name.contains("tickmark") || name.contains(program);
    let panics = callers
        .keys()
        .filter(|name| name.starts_with("core::panicking::"));
    let mut open: Vec<_> = panics.map(|name| (*name, name.to_string())).collect();
    let mut seen: BTreeSet<_> = open.iter().map(|(name, _)| *name).collect();
    let mut routes = Vec::new();
    while let Some((callee, onward)) = open.pop() {
        for caller in callers.get(callee).into_iter().flatten() {
            let route = format!("{caller} -> {onward}");
            if is_ours(caller) {
                routes.push(route);
            } else if !caller.contains("core::fmt::") && seen.insert(caller) {
                open.push((caller, route));
            }
        }
    }
    routes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_traced_through_core_but_not_through_formatting() {
        let listing = "\
00000010 <tickmark::parse>:
   10: bl 0x30 <core::str::slice_error_fail> @ imm = #24
00000020 <tickmark::print>:
   20: bl 0x40 <core::fmt::write> @ imm = #24
00000030 <core::str::slice_error_fail>:
   30: bl 0x50 <core::panicking::panic_fmt> @ imm = #24
00000040 <core::fmt::write>:
   40: b 0x50 <core::panicking::panic_fmt> @ imm = #8
";
        assert_eq!(
            routes_to_panic(listing, "program"),
            ["tickmark::parse -> core::str::slice_error_fail -> core::panicking::panic_fmt"]
        );
    }
}

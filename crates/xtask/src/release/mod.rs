//! The release gate: what worked with a release must work with today's code.

mod c;
mod commands;
mod facts;
mod render;
mod rust;
#[cfg(test)]
mod tests;
mod tree;

use anyhow::{Result, ensure};

use crate::cross::Target;

/// The commit of each release. All else about it is read from the history.
const RELEASES: &[&str] = &["3de32de"];

/// Differences that the gate reports although they harm no user, such as a corrected result: the
/// start of the gate's line, and the reason.
const HARMLESS: &[(&str, &str)] = &[];

/// Compares the release at a commit with today's code, and returns a line for each break.
pub type Part = fn(&str) -> Result<Vec<String>>;

pub const PARTS: [(&str, Part); 7] = [
    ("rust host", |commit| rust::check(commit, None)),
    ("rust arm", |it| rust::check(it, Some(Target::ARMV7))),
    ("rust powerpc", |it| rust::check(it, Some(Target::POWERPC))),
    ("rust mips", |it| rust::check(it, Some(Target::MIPSEL))),
    ("rust programs", rust::check_programs),
    ("commands", commands::check),
    ("c", c::check),
];

pub fn check(part: Part) -> Result<()> {
    for commit in RELEASES {
        let mut breaks = part(commit)?;
        breaks.retain(|line| !HARMLESS.iter().any(|(start, _)| line.starts_with(start)));
        ensure!(
            breaks.is_empty(),
            "{} breaks with release {commit}:\n{}",
            breaks.len(),
            breaks[..breaks.len().min(40)].join("\n")
        );
    }
    Ok(())
}

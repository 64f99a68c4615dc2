//! Copies of the repository that the gate may edit and build.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::args;
use crate::{paths, process};

/// The files of a release, in a folder for one purpose.
pub fn released(commit: &str, purpose: &str) -> Result<PathBuf> {
    let name = format!("{commit}-{purpose}");
    let folder = empty_folder(&name)?;
    let tar = folder.join("release.tar");
    process::output(git().args(["archive", commit, "-o"]).arg(&tar)).with_context(|| {
        format!("release {commit} is not in this clone: try `git fetch --unshallow`")
    })?;
    process::run(Command::new("tar").args(args!("-xf {tar} -C {folder}")))?;
    stamp(&folder.join("Cargo.toml"), &name)?;
    Ok(folder)
}

/// Today's files, committed or not.
pub fn today(purpose: &str) -> Result<PathBuf> {
    let name = format!("today-{purpose}");
    let folder = empty_folder(&name)?;
    let files = process::output(git().args(["ls-files", "-coz", "--exclude-standard"]))?;
    for file in files.split('\0') {
        let (from, to) = (paths::root().join(file), folder.join(file));
        if from.is_file() {
            fs::create_dir_all(to.parent().unwrap_or(&folder))?;
            fs::copy(from, to)?;
        }
    }
    stamp(&folder.join("Cargo.toml"), &name)?;
    Ok(folder)
}

/// Gives a copied package a version of its own. Cargo would otherwise take it for the original,
/// with which it shares a build directory.
pub fn stamp(manifest: &Path, name: &str) -> Result<()> {
    let text = fs::read_to_string(manifest)?;
    let line = text.lines().find(|line| line.starts_with("version = \""));
    let line = line.with_context(|| format!("{} has no version", manifest.display()))?;
    let stamped = format!("{}+{name}\"", line.trim_end_matches('"'));
    Ok(fs::write(manifest, text.replacen(line, &stamped, 1))?)
}

/// Makes each replacement throughout a file.
pub fn edit(file: &Path, replacements: &[(&str, &str)]) -> Result<()> {
    let replace = |text: String, (from, to): &(&str, &str)| text.replace(from, to);
    let text = replacements.iter().fold(fs::read_to_string(file)?, replace);
    Ok(fs::write(file, text)?)
}

fn empty_folder(name: &str) -> Result<PathBuf> {
    let name = format!("gate/{name}");
    fs::remove_dir_all(paths::output(&name)?)?;
    paths::output(name)
}

fn git() -> Command {
    let mut git = Command::new("git");
    git.current_dir(paths::root());
    git
}

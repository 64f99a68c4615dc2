//! Checks a release's public Rust items, features and programs against today's library.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::{Dependency, DependencyKind, MetadataCommand, Package};
use serde_json::Value;

use super::{facts, tree};
use crate::board::Board;
use crate::cross::Target;
use crate::process::args;
use crate::toolchain::Toolchain;
use crate::{paths, process};

/// Compares the items: on the host with the release's features, and on a target with none.
pub fn check(commit: &str, target: Option<Target>) -> Result<Vec<String>> {
    let purpose = target.map_or("host", Target::name);
    let (release, today) = (tree::released(commit, purpose)?, tree::today(purpose)?);
    let before = package(&release)?;
    let breaks = manifest_breaks(&before, &package(&today)?);
    if !breaks.is_empty() {
        return Ok(breaks);
    }
    let features = features(&before).join(",");
    let features = if target.is_none() { &features } else { "" };
    let flags = ["--features", features, "--", "--document-hidden-items"];
    // A hidden item is no promise, but hiding an item breaks nothing.
    let before = document(&release, target, &flags[..3])?;
    Ok(facts::breaks(&before, &document(&today, target, &flags)?))
}

pub fn package(tree: &Path) -> Result<Package> {
    let metadata = MetadataCommand::new().no_deps().current_dir(tree).exec()?;
    let mut packages = metadata.packages.into_iter();
    let library = packages.find(|it| it.name == "tickmark");
    library.context("the workspace has no tickmark")
}

fn features(package: &Package) -> Vec<&str> {
    package.features.keys().map(String::as_str).collect()
}

/// Features stay. So does each dependency's series, since their traits are in our signatures.
pub fn manifest_breaks(release: &Package, today: &Package) -> Vec<String> {
    let mut lost = features(release);
    lost.retain(|it| !today.features.contains_key(*it));
    let mut breaks = Vec::from_iter(lost.iter().map(|it| format!("feature {it} is gone")));
    let is_normal = |it: &&Dependency| it.kind == DependencyKind::Normal;
    for old in release.dependencies.iter().filter(is_normal) {
        let (name, before) = (&old.name, series(old));
        let mut now = today.dependencies.iter().filter(is_normal);
        if now.any(|new| new.name == *name && series(new) != before) {
            breaks.push(format!("dependency {name:?} has left {before}"));
        }
    }
    breaks
}

fn series(dependency: &Dependency) -> String {
    let version = dependency.req.to_string();
    let parts = if version.starts_with("^0.") { 2 } else { 1 };
    Vec::from_iter(version.split('.').take(parts)).join(".")
}

/// The library's rustdoc JSON, with the items that a real build has.
fn document(tree: &Path, target: Option<Target>, flags: &[&str]) -> Result<Value> {
    // `cfg(any(doc, ...))` would show an item even on a target that has lost it.
    for file in paths::files(&tree.join("src"), "rs")? {
        let text = fs::read_to_string(&file)?;
        let pieces = text.split_inclusive("cfg(").enumerate().map(|(at, piece)| {
            let (condition, rest) = piece.split_at(piece.find(']').filter(|_| at > 0).unwrap_or(0));
            condition
                .replace("doc,", "any(),")
                .replace("doc)", "any())")
                + rest
        });
        fs::write(file, String::from_iter(pieces))?;
    }
    let (mut cargo, folder) = match target {
        Some(target) => (
            target.cargo("rustdoc")?,
            target.artifacts()?.with_file_name("doc"),
        ),
        None => (host_cargo("rustdoc")?, host_directory()?.join("doc")),
    };
    let json = folder.join("tickmark.json");
    // With no output to find, cargo cannot take the other tree's for this one's.
    fs::remove_file(&json).ok();
    cargo.args(args!(
        "--quiet --lib -Zunstable-options --output-format=json"
    ));
    cargo
        .args(flags)
        .args(["-Zunstable-options", "--cap-lints=allow"]);
    process::output(cargo.env("RUSTC_BOOTSTRAP", "1").current_dir(tree))?;
    Ok(serde_json::from_slice(&fs::read(json)?)?)
}

/// Type-checks the release's tests, examples and firmware, which use the macros and lean on
/// inference, as a list of items cannot show.
pub fn check_programs(commit: &str) -> Result<Vec<String>> {
    let tree = tree::released(commit, "programs")?;
    let library = format!("tickmark = {{ path = {:?}", paths::root());

    // The library's package becomes one that has no source, and depends on today's.
    let name = "name = \"programs\"\nautolib = false\nbuild = false";
    let package = package(&tree)?;
    let dependencies = format!(
        "[dependencies]\n{library}, features = {:?} }}",
        features(&package)
    );
    let replacements = [
        ("name = \"tickmark\"", name),
        ("members = [\"crates/*\"]", ""),
        ("[dependencies]", &dependencies),
    ];
    tree::edit(&tree.join("Cargo.toml"), &replacements)?;
    let mut tests = host_cargo("check")?;
    tests
        .args(["--all-features", "--all-targets"])
        .current_dir(&tree);
    let mut builds = vec![("tests".to_owned(), tests)];

    let manifest = tree.join("examples/firmware/Cargo.toml");
    tree::stamp(&manifest, commit)?;
    tree::edit(&manifest, &[("tickmark = { path = \"../..\"", &library)])?;
    for board in [Board::VirtA7, Board::Gamecube, Board::Malta74k] {
        let mut cargo = board.target().cargo("check")?;
        cargo.args(args!("--examples --manifest-path {manifest}"));
        cargo.arg(format!("--features={board}"));
        builds.push((format!("firmware for {board}"), cargo));
    }
    let failures = builds.into_iter().filter_map(|(name, mut cargo)| {
        let error = process::output(cargo.arg("--quiet")).err()?;
        Some(format!("{name}: {error}"))
    });
    Ok(failures.collect())
}

/// Cargo in a build directory of the gate's own, where unstable switches disturb no other build.
fn host_cargo(subcommand: &str) -> Result<Command> {
    let mut cargo = Toolchain::current().cargo(subcommand);
    cargo.env("CARGO_TARGET_DIR", host_directory()?);
    Ok(cargo)
}

fn host_directory() -> Result<PathBuf> {
    paths::output("gate/build")
}

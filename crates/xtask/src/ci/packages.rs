//! The crates that users need can be packaged, and installed from git.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Result, ensure};
use cargo_metadata::{MetadataCommand, Package};
use flate2::read::GzDecoder;

use crate::process::{self, args};
use crate::toolchain::Toolchain;
use crate::{firmware, paths};

const COMMAND: &str = "tickmark-cli";
const PACKAGES: [&str; 4] = ["tickmark", "tickmark-linux", "tickmark-std", COMMAND];
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A workspace for the unpacked packages. A line for each follows, to put it in the registry's place.
const WORKSPACE: &str = r#"
workspace = { members = ["tickmark-*"], resolver = "3" }
profile.dev.debug = "line-tables-only"

[patch.crates-io]
"#;

pub fn check() -> Result<()> {
    check_suggestion()?;
    // Together, since each would otherwise look for the others in a registry. Cargo would verify them
    // against the first copy that it ever cached of this version, so that is done below.
    let directory = paths::output("")?;
    let mut package = Toolchain::current().cargo("package");
    package.args(args!(
        "--locked --allow-dirty --no-verify --target-dir {directory}"
    ));
    process::output(package.args(PACKAGES.map(|name| format!("--package={name}"))))?;

    let folder = paths::output("package/unpacked")?;
    fs::remove_dir_all(&folder)?;
    let mut manifest = String::from(WORKSPACE);
    for name in PACKAGES {
        unpack(name, &folder)?;
        manifest += &format!("{name}.path = \"{name}-{VERSION}\"\n");
    }
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::copy(paths::root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
    // In the usual directory, most of their dependencies are compiled already.
    let mut check = Toolchain::current().cargo("check");
    check.args(args!(
        "--quiet --workspace --lib --bins --examples --target-dir {directory}"
    ));
    process::run(check.current_dir(folder))
}

fn unpack(name: &str, folder: &Path) -> Result<()> {
    let name = format!("{name}-{VERSION}");
    let file = File::open(paths::output("package")?.join(format!("{name}.crate")))?;
    let mut archive = tar::Archive::new(GzDecoder::new(file));
    // A package's dates are fixed, and Cargo would take its files for unchanged.
    archive.set_preserve_mtime(false);
    archive.unpack(folder)?;
    for file in ["LICENSE", "README.md"] {
        ensure!(
            folder.join(&name).join(file).is_file(),
            "{name} lacks {file}"
        );
    }
    Ok(())
}

/// Given no package, `cargo install --git` fails, and suggests the first by name that has a program.
fn check_suggestion() -> Result<()> {
    let fixtures = format!("{}/Cargo.toml", paths::FIXTURES);
    let mut names = Vec::new();
    for manifest in ["Cargo.toml", &fixtures, firmware::MANIFEST] {
        let programs = members(manifest)?.into_iter().filter(has_program);
        names.extend(programs.map(|package| package.name.to_string()));
    }
    names.sort();
    ensure!(
        names.first().is_some_and(|first| first == COMMAND),
        "`cargo install --git` would suggest the first of {names:?}, not {COMMAND}"
    );
    Ok(())
}

fn members(manifest: &str) -> Result<Vec<Package>> {
    let mut cargo = Toolchain::current().cargo("metadata");
    cargo.args(args!(
        "--format-version=1 --no-deps --manifest-path {manifest}"
    ));
    Ok(MetadataCommand::parse(process::output(&mut cargo)?)?.packages)
}

fn has_program(package: &Package) -> bool {
    package.targets.iter().any(|target| target.is_bin())
}

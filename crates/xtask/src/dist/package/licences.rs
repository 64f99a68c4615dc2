//! Finds the licences of all that is linked into an archive.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use cargo_metadata::{MetadataCommand, Package};

use crate::process::args;
use crate::toolchain::Toolchain;
use crate::{paths, process};

/// `core` has Unicode's tables, and the compiler's helpers descend from LLVM's.
const OF_RUST: [&str; 5] = [
    "COPYRIGHT-library.html",
    "licenses/Apache-2.0.txt",
    "licenses/LLVM-exception.txt",
    "licenses/MIT.txt",
    "licenses/Unicode-3.0.txt",
];

/// Each file, after the name of what it covers. tickmark's own has no name.
pub fn files() -> Result<Vec<(String, PathBuf)>> {
    let rust = Toolchain::current();
    let (docs, source) = (
        rust.sysroot()?.join("share/doc/rust"),
        rust.library_source()?,
    );
    let mut files = vec![(String::new(), paths::root().join("LICENSE"))];
    files.extend(OF_RUST.map(|file| ("rust-core".into(), docs.join(file))));
    let helpers = source.join("compiler-builtins/LICENSE.txt");
    files.push(("compiler-builtins".into(), helpers));
    for package in dependencies()? {
        let name = format!("{}-{}", package.name, package.version);
        let folder = package.manifest_path.parent().context("no folder")?;
        let before = files.len();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with("LICENSE") {
                files.push((name.clone(), entry.path()));
            }
        }
        ensure!(files.len() > before, "{name} has no LICENSE file to ship");
    }
    Ok(files)
}

/// The crates of others that the C library links.
fn dependencies() -> Result<Vec<Package>> {
    let cargo = |subcommand: &str| Toolchain::current().cargo(subcommand);
    let linked = args!("--package=tickmark-capi --edges=normal,no-proc-macro --prefix=none");
    let linked = process::output(cargo("tree").args(linked))?;
    let all = args!("--format-version=1 --filter-platform=host-tuple");
    let mut packages =
        MetadataCommand::parse(process::output(cargo("metadata").args(all))?)?.packages;
    packages.retain(|package| {
        let line = format!("{} v{}", package.name, package.version);
        package.source.is_some() && linked.lines().any(|package| package == line)
    });
    Ok(packages)
}

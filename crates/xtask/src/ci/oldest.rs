//! Builds the library on the oldest Rust that it supports.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::cross::{self, Target};
use crate::toolchain::Toolchain;
use crate::{paths, process};

pub fn check() -> Result<()> {
    const LIBRARY: [&str; 2] = ["--quiet", "--package=tickmark"];
    let toolchain: Toolchain = Toolchain::oldest()?;
    let directory: PathBuf = paths::output("oldest")?;
    let stable_build = || {
        let mut command: Command = toolchain.cargo("build");
        command.args(LIBRARY).env("CARGO_TARGET_DIR", &directory);
        command
    };
    process::run(&mut stable_build())?;

    // Compiling `core` takes unstable switches, which would also let the library use unstable
    // features. So that `core` goes into a sysroot, for a second build without them.
    let target: &str = Target::ARMV7.name();
    let unstable: PathBuf = directory.join("core");
    process::run(
        cross::build_std(&toolchain, "build")?
            .args(["--quiet", "--package=cfg-if", "--target", target])
            .env("CARGO_TARGET_DIR", &unstable),
    )?;
    let sysroot: PathBuf = directory.join("sysroot");
    copy_standard_crates(
        &unstable.join(target).join("release/deps"),
        &sysroot.join("lib/rustlib").join(target).join("lib"),
    )?;
    let flags: String = format!("--sysroot\x1f{}", sysroot.display());
    process::run(
        stable_build()
            .args(["--target", target])
            .env("CARGO_ENCODED_RUSTFLAGS", flags),
    )
}

fn copy_standard_crates(from: &Path, to: &Path) -> Result<()> {
    if to.exists() {
        fs::remove_dir_all(to)?;
    }
    fs::create_dir_all(to)?;
    let mut copied: usize = 0;
    for entry in fs::read_dir(from)? {
        let name: String = entry?.file_name().to_string_lossy().into_owned();
        if name.ends_with(".rlib") && !name.starts_with("libcfg_if") {
            fs::copy(from.join(&name), to.join(&name))?;
            copied += 1;
        }
    }
    ensure!(copied > 0, "cargo left no `core` in {}", from.display());
    Ok(())
}

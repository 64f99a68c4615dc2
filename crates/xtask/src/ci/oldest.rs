//! Builds the library on the oldest Rust that it supports. `floats` runs that compiler's windows.

use anyhow::Result;

use super::floats::UNOPTIMISED_LIBRARY;
use super::images;
use crate::cross::Target;
use crate::toolchain::Toolchain;
use crate::{paths, process};

pub fn check() -> Result<()> {
    let toolchain = Toolchain::oldest()?;
    let mut host = toolchain.cargo("build");
    host.args(["--quiet", "--package=tickmark"]);
    process::run(host.env("CARGO_TARGET_DIR", paths::output("oldest/host")?))?;

    // With unstable switches it stands for a nightly of its time, such as the one that wut pins.
    for target in [Target::ARMV7, Target::WIIU, Target::MIPSEL_LINUX] {
        let mut command = target.cargo_of(&toolchain, "rustc")?;
        command
            .args(["--quiet", "--manifest-path", images::MANIFEST])
            .args([
                UNOPTIMISED_LIBRARY,
                "--bin=measure_only",
                "--",
                "-Dwarnings",
            ]);
        process::run(command.args(images::LINK_FLAGS))?;
    }
    Ok(())
}

//! Builds the library on the oldest Rust that it supports. The `floats` jobs run what it compiles.

use anyhow::Result;

use super::floats::UNOPTIMISED_LIBRARY;
use super::images::{LINK_FLAGS, MANIFEST};
use crate::cross::Target;
use crate::process::args;
use crate::toolchain::Toolchain;
use crate::{paths, process};

pub fn check() -> Result<()> {
    let toolchain = Toolchain::oldest()?;
    let mut host = toolchain.cargo("build");
    host.args(["--quiet", "--package=tickmark", "--package=tickmark-linux"]);
    process::run(host.env("CARGO_TARGET_DIR", paths::output("oldest/host")?))?;
    // Apart from those, since it turns `global` on.
    let mut host = toolchain.cargo("check");
    host.args(["--quiet", "--package=tickmark-std"]);
    process::run(host.env("CARGO_TARGET_DIR", paths::output("oldest/host")?))?;

    // With unstable switches it stands for a nightly of its time, such as the one that wut pins.
    for target in [
        Target::ARMV7,
        Target::AARCH64_LINUX,
        Target::WIIU,
        Target::MIPSEL_LINUX,
    ] {
        let mut command = target.cargo_of(&toolchain, "rustc")?;
        command.args(args!(
            "--quiet --manifest-path {MANIFEST} {UNOPTIMISED_LIBRARY}"
        ));
        process::run(command.args(args!("--bin=measure_only -- -Dwarnings {LINK_FLAGS...}")))?;
    }
    Ok(())
}

//! Builds static Linux programs.

use std::process::Command;

use anyhow::Result;

use super::Guest;
use crate::firmware::MANIFEST;
use crate::process::args;
use crate::toolchain::Toolchain;
use crate::{paths, tools};

/// The large parts of the standard library. What a program inlines of them is still optimised.
const UNOPTIMISED: [&str; 5] = ["compiler_builtins", "core", "alloc", "std", "proc_macro"];

impl Guest {
    /// `cargo SUBCOMMAND` on the firmware package. It compiles `std` too, without its backtraces.
    pub fn cargo(&self, subcommand: &str) -> Result<Command> {
        tools::command(self.gcc)?;
        let (toolchain, target) = (Toolchain::current(), self.board.target().name());
        let flags = format!("-Clinker={} -Ctarget-feature=+crt-static", self.gcc);
        let mut command = toolchain.cargo(subcommand);
        command.args(args!(
            "--quiet --release --manifest-path {MANIFEST} --target {target}
            -Zbuild-std=std,panic_abort -Zbuild-std-features="
        ));
        for package in UNOPTIMISED {
            command.arg(format!(
                "--config=profile.release.package.{package}.opt-level=0"
            ));
        }
        command
            .env("RUSTC_BOOTSTRAP", "1")
            .env("__CARGO_TESTS_ONLY_SRC_ROOT", toolchain.library_source()?)
            .env("CARGO_PROFILE_RELEASE_DEBUG", "false")
            .env(
                "CARGO_TARGET_DIR",
                paths::output(format!("cross/{target}"))?,
            )
            .env("RUSTFLAGS", flags)
            .env_remove("CARGO_ENCODED_RUSTFLAGS");
        Ok(command)
    }
}

//! Finds the two Rust toolchains, and the source of their standard libraries.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::tools::RUN_SETUP;
use crate::{paths, process};

/// The release that stands for the library's `rust-version`.
pub const OLDEST: &str = "1.85.1";

const LIBRARY_SOURCE: &str = "lib/rustlib/src/rust/library";

pub struct Toolchain {
    cargo: PathBuf,
    rustc: PathBuf,
    pub is_oldest: bool,
}

impl Toolchain {
    /// The toolchain that runs this program.
    pub fn current() -> Self {
        let program = |variable: &str, name: &str| env::var_os(variable).unwrap_or(name.into());
        Self {
            cargo: program("CARGO", "cargo").into(),
            rustc: program("RUSTC", "rustc").into(),
            is_oldest: false,
        }
    }

    /// Rust [`OLDEST`], from the cache or from rustup.
    pub fn oldest() -> Result<Self> {
        let cached = Self::oldest_prefix()?.join("bin/cargo");
        let cargo: PathBuf = if cached.is_file() {
            cached
        } else {
            let mut rustup = Command::new("rustup");
            rustup.args(["which", "--toolchain", OLDEST, "cargo"]);
            let found = process::output(rustup.env("RUSTUP_AUTO_INSTALL", "0")).ok();
            let found = found.with_context(|| format!("Rust {OLDEST} is missing: {RUN_SETUP}"))?;
            found.trim().into()
        };
        Ok(Self {
            rustc: cargo.with_file_name("rustc"),
            cargo,
            is_oldest: true,
        })
    }

    /// Where `setup` puts Rust [`OLDEST`] when rustup cannot.
    pub fn oldest_prefix() -> Result<PathBuf> {
        Ok(paths::cache()?.join(format!("rust-{OLDEST}")))
    }

    /// `cargo SUBCOMMAND` in the repository's root, with nothing unstable switched on.
    pub fn cargo(&self, subcommand: &str) -> Command {
        let mut command = Command::new(&self.cargo);
        command
            .arg(subcommand)
            .current_dir(paths::root())
            .env("RUSTC", &self.rustc)
            .env_remove("RUSTC_BOOTSTRAP");
        command
    }

    /// The compiler, with nothing unstable switched on.
    pub fn rustc(&self) -> Command {
        let mut command = Command::new(&self.rustc);
        command.env_remove("RUSTC_BOOTSTRAP");
        command
    }

    /// Its version, such as `1.95.0`.
    pub fn version(&self) -> Result<String> {
        let banner = self.ask(&["--version"])?;
        let version = banner.split(' ').nth(1);
        Ok(version.context("rustc gives no version")?.to_owned())
    }

    /// Where `setup` puts `rust-src` when rustup cannot.
    pub fn source_prefix(&self) -> Result<PathBuf> {
        Ok(paths::cache()?.join(format!("rust-src-{}", self.version()?)))
    }

    /// The folder that it is installed in.
    pub fn sysroot(&self) -> Result<PathBuf> {
        Ok(self.ask(&["--print", "sysroot"])?.into())
    }

    /// The standard library's source, which `-Zbuild-std` compiles.
    pub fn library_source(&self) -> Result<PathBuf> {
        [self.sysroot()?, self.source_prefix()?]
            .map(|prefix| prefix.join(LIBRARY_SOURCE))
            .into_iter()
            .find(|source| source.join("core/Cargo.toml").is_file())
            .with_context(|| format!("the rust-src component is missing: {RUN_SETUP}"))
    }

    fn ask(&self, args: &[&str]) -> Result<String> {
        Ok(process::output(self.rustc().args(args))?.trim().into())
    }
}

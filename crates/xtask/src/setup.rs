//! Installs what is missing, and nothing else.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::toolchain::{OLDEST, Toolchain};
use crate::{process, tools};

pub fn run() -> Result<()> {
    install_packages()?;
    install_source(&Toolchain::current(), &[])?;
    if Toolchain::oldest().is_err() {
        rustup_or_conda(
            &[
                "toolchain",
                "install",
                OLDEST,
                "--profile=minimal",
                "--no-self-update",
            ],
            &format!("rust={OLDEST}"),
            &Toolchain::oldest_prefix()?,
        )?;
    }
    install_source(&Toolchain::oldest()?, &["--toolchain", OLDEST])?;
    eprintln!("everything is installed");
    Ok(())
}

fn install_packages() -> Result<()> {
    ensure!(
        tools::find("apt-get").is_some(),
        "setup needs Debian's apt; elsewhere, install the likes of: {}",
        tools::PACKAGES.join(" ")
    );
    let mut missing: Vec<&str> = tools::PACKAGES.to_vec();
    missing.retain(|package| !is_installed(package));
    if missing.is_empty() {
        return Ok(());
    }
    // One unreachable source fails the update, although the others may hold all that we need.
    if let Err(error) = process::run(apt_get()?.arg("update")) {
        eprintln!("warning: {error}");
    }
    process::run(
        apt_get()?
            .args(["install", "--yes", "--no-install-recommends"])
            .args(missing),
    )
}

fn is_installed(package: &str) -> bool {
    let mut query: Command = Command::new("dpkg-query");
    process::output(query.args(["--show", "--showformat=${db:Status-Status}\n", package]))
        .is_ok_and(|states| states.lines().any(|state| state == "installed"))
}

fn apt_get() -> Result<Command> {
    let is_root: bool = process::output(Command::new("id").arg("-u"))?.trim() == "0";
    let mut command: Command = if is_root {
        Command::new("env")
    } else {
        let mut sudo: Command =
            Command::new(tools::find("sudo").context("installing packages takes root or sudo")?);
        sudo.arg("env");
        sudo
    };
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
    Ok(command)
}

fn install_source(toolchain: &Toolchain, rustup_choice: &[&str]) -> Result<()> {
    if toolchain.library_source().is_err() {
        rustup_or_conda(
            &[&["component", "add", "rust-src"], rustup_choice].concat(),
            &format!("rust-src={}", toolchain.version()?),
            &toolchain.source_prefix()?,
        )?;
    }
    toolchain.library_source().map(drop)
}

/// Asks rustup, and where that cannot help, has conda-forge's `package` put in `prefix`.
fn rustup_or_conda(rustup_args: &[&str], package: &str, prefix: &Path) -> Result<()> {
    eprintln!("installing {package}");
    let Err(refusal) = process::output(Command::new("rustup").args(rustup_args)) else {
        return Ok(());
    };
    let micromamba = tools::find("micromamba").with_context(|| {
        format!("{package} needs a working rustup, or else micromamba on the path: {refusal:#}")
    })?;
    eprintln!("rustup cannot supply it: asking conda-forge");
    process::run(
        Command::new(micromamba)
            .args(["create", "--yes", "--quiet", "--override-channels"])
            .args(["--channel", "conda-forge", package, "--prefix"])
            .arg(prefix),
    )
}

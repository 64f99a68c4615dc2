//! `cargo xtask setup`: installs the packages and toolchains that are missing.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process::args;
use crate::toolchain::{OLDEST, Toolchain};
use crate::{process, tools};

pub fn run() -> Result<()> {
    install_packages()?;
    install_source(&Toolchain::current(), "")?;
    if Toolchain::oldest().is_err() {
        let rustup = format!("toolchain install {OLDEST} --profile=minimal --no-self-update");
        let prefix = Toolchain::oldest_prefix()?;
        rustup_or_conda(&rustup, &format!("rust={OLDEST}"), &prefix)?;
    }
    install_source(&Toolchain::oldest()?, &format!("--toolchain {OLDEST}"))?;
    // Only one check needs it, so its lack keeps nobody from the emulators.
    match install_actionlint() {
        Ok(()) => eprintln!("everything is installed"),
        Err(error) => eprintln!("warning: `cargo xtask ci workflows` will fail: {error:#}"),
    }
    Ok(())
}

fn install_actionlint() -> Result<()> {
    if tools::find("actionlint").is_none() {
        install_by_conda("actionlint", &tools::conda_prefix()?)?;
    }
    Ok(())
}

fn install_packages() -> Result<()> {
    ensure!(
        tools::find("apt-get").is_some(),
        "setup needs Debian's apt; elsewhere, install the likes of: {}",
        tools::PACKAGES.join(" ")
    );
    let mut missing = tools::PACKAGES.to_vec();
    missing.retain(|package| !is_installed(package));
    if missing.is_empty() {
        return Ok(());
    }
    // One unreachable source fails the update, although the others may hold all that we need.
    if let Err(error) = process::run(apt_get()?.arg("update")) {
        eprintln!("warning: {error}");
    }
    process::run(apt_get()?.args(args!("install --yes --no-install-recommends {missing...}")))
}

fn is_installed(package: &str) -> bool {
    let mut query = Command::new("dpkg-query");
    process::output(query.args(["--show", "--showformat=${db:Status-Status}\n", package]))
        .is_ok_and(|states| states.lines().any(|state| state == "installed"))
}

fn apt_get() -> Result<Command> {
    let is_root = process::output(Command::new("id").arg("-u"))?.trim() == "0";
    let mut command = Command::new("env");
    if !is_root {
        command =
            Command::new(tools::find("sudo").context("installing packages takes root or sudo")?);
        command.arg("env");
    }
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
    Ok(command)
}

fn install_source(toolchain: &Toolchain, rustup_choice: &str) -> Result<()> {
    if toolchain.library_source().is_err() {
        let rustup = format!("component add rust-src {rustup_choice}");
        let package = format!("rust-src={}", toolchain.version()?);
        rustup_or_conda(&rustup, &package, &toolchain.source_prefix()?)?;
    }
    toolchain.library_source().map(drop)
}

/// Runs rustup with these arguments. If that fails, installs conda-forge's `package` in `prefix`.
fn rustup_or_conda(rustup: &str, package: &str, prefix: &Path) -> Result<()> {
    eprintln!("installing {package}");
    let Err(refusal) = process::output(Command::new("rustup").args(rustup.split_whitespace()))
    else {
        return Ok(());
    };
    install_by_conda(package, prefix)
        .with_context(|| format!("rustup cannot supply {package} ({refusal:#})"))
}

fn install_by_conda(package: &str, prefix: &Path) -> Result<()> {
    let micromamba = tools::find("micromamba")
        .with_context(|| format!("installing {package} takes micromamba on the path"))?;
    eprintln!("asking conda-forge for {package}");
    let mut create = Command::new(micromamba);
    create.args(args!("create --yes --quiet --override-channels"));
    process::run(create.args(args!("--channel conda-forge {package} --prefix {prefix}")))
}

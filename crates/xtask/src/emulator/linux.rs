//! Boots a kernel with one program as its /init, and no disk or network.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use cpio::NewcBuilder;

use super::qemu::COUNTING;
use crate::guest::Guest;
use crate::process::{self, args};
use crate::tools::{self, RUN_SETUP};

/// Only the program prints, and QEMU ends if it dies. The ciphers' guest-tests take seconds.
const COMMAND_LINE: &str = "console=ttyAMA0 loglevel=0 panic=-1 cryptomgr.notests";

/// A command that runs `program`, with the console on its standard output.
pub fn command(
    guest: &Guest,
    program: &Path,
    cpu: Option<&str>,
    scratch: &Path,
) -> Result<Command> {
    let (kernel, archive) = (kernel(guest)?, scratch.join("initramfs.cpio"));
    let init = (
        NewcBuilder::new("init").mode(0o100_755),
        File::open(program)?,
    );
    cpio::write_cpio([init].into_iter(), File::create(&archive)?)?;

    let mut command = qemu(guest, cpu)?;
    if let Some(name) = guest.missing_node {
        command
            .arg("-dtb")
            .arg(device_tree(guest, cpu, name, scratch)?);
    }
    command.args(args!(
        "-serial stdio -no-reboot -kernel {kernel} -initrd {archive} -append {COMMAND_LINE}"
    ));
    Ok(command)
}

/// The installer's is the one kernel of another architecture that apt installs as it is.
fn kernel(guest: &Guest) -> Result<PathBuf> {
    let Guest { debian, kernel, .. } = guest;
    let path = format!(
        "/usr/lib/debian-installer/images/12/{debian}/text/debian-installer/{debian}/{kernel}"
    );
    ensure!(Path::new(&path).is_file(), "{path} is missing: {RUN_SETUP}");
    Ok(path.into())
}

fn qemu(guest: &Guest, cpu: Option<&str>) -> Result<Command> {
    let cpu = cpu.unwrap_or(guest.cpu);
    let mut command = tools::command(&format!("qemu-system-{}", guest.architecture))?;
    command.args(args!(
        "-M virt -cpu {cpu} -m 256M -display none -monitor none -nic none"
    ));
    command.args(COUNTING.split(' '));
    Ok(command)
}

/// QEMU's own tree, with a node for the counters and their interrupt.
fn device_tree(guest: &Guest, cpu: Option<&str>, name: &str, scratch: &Path) -> Result<PathBuf> {
    let tree = scratch.join("virt.dtb");
    process::output(
        qemu(guest, cpu)?
            .current_dir(scratch)
            .args(["-M", "dumpdtb=virt.dtb"]),
    )?;
    for property in [
        args!("--auto-path --type=s {tree} /pmu compatible {name}"),
        // Private interrupt 7 of the first core, by level.
        args!("--type=x {tree} /pmu interrupts 1 7 104"),
    ] {
        process::output(tools::command("fdtput")?.args(property))?;
    }
    Ok(tree)
}

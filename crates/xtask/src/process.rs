//! Runs child processes. None may write to our standard output, which is often a pipe.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use wait_timeout::ChildExt;

/// Arguments written as one line, such as `args!("-o {elf} {flags...}")`. A value in braces stays
/// one argument, and one with dots is a list. The line may not start with a list.
macro_rules! args {
    ($line:literal) => {{
        let shell = xshell::Shell::new()?;
        $crate::process::words(&xshell::cmd!(shell, $line).into())
    }};
}
pub(crate) use args;

/// Runs a command to a successful end, with all it prints on standard error.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.stdout(io::stderr()).status();
    let status = status.with_context(|| cannot_start(command))?;
    ensure!(status.success(), "`{}` failed: {status}", describe(command));
    Ok(())
}

/// Runs a command to a successful end and returns its standard output. Standard error shows only
/// in a failure's message.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| cannot_start(command))?;
    ensure!(
        output.status.success(),
        "`{}` failed: {}\n{}",
        describe(command),
        output.status,
        String::from_utf8_lossy(&output.stderr).trim_end()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The output and status of a command that had a time limit.
pub struct Finished {
    pub stdout: String,
    pub stderr: String,
    /// `None` if it ran out of time.
    pub status: Option<ExitStatus>,
}

/// Runs a command, and ends it once `limit` has gone by.
pub fn run_within(command: &mut Command, limit: Duration) -> Result<Finished> {
    // Files, unlike pipes, never fill up and stall the child.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut child = command
        .stdin(Stdio::null())
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn()
        .with_context(|| cannot_start(command))?;
    let status = child.wait_timeout(limit)?;
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    Ok(Finished {
        stdout: read_back(stdout)?,
        stderr: read_back(stderr)?,
        status,
    })
}

fn read_back(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().to_string_lossy())
}

fn describe(command: &Command) -> String {
    words(command).join(OsStr::new(" ")).display().to_string()
}

/// A command's program and arguments.
pub fn words(command: &Command) -> Vec<OsString> {
    let words = [command.get_program()]
        .into_iter()
        .chain(command.get_args());
    words.map(OsString::from).collect()
}

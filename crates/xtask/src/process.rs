//! Runs child processes. None may write to our standard output, which is often a pipe.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use wait_timeout::ChildExt;

/// Runs a command to a successful end, with all it prints on standard error.
pub fn run(command: &mut Command) -> Result<()> {
    let status: ExitStatus = command
        .stdout(io::stderr())
        .status()
        .with_context(|| cannot_start(command))?;
    ensure!(status.success(), "`{}` failed: {status}", describe(command));
    Ok(())
}

/// Runs a command to a successful end and returns its standard output. Standard error shows only
/// in a failure's message.
pub fn output(command: &mut Command) -> Result<String> {
    let output: Output = command.output().with_context(|| cannot_start(command))?;
    ensure!(
        output.status.success(),
        "`{}` failed: {}\n{}",
        describe(command),
        output.status,
        String::from_utf8_lossy(&output.stderr).trim_end()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// What a command under a time limit left behind.
pub struct Finished {
    pub stdout: String,
    pub stderr: String,
    /// `None` if it ran out of time.
    pub status: Option<ExitStatus>,
}

/// Runs a command, and ends it once `limit` has gone by.
pub fn run_within(command: &mut Command, limit: Duration) -> Result<Finished> {
    // Files, unlike pipes, never fill up and stall the child.
    let (stdout, stderr): (File, File) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut child: Child = command
        .stdin(Stdio::null())
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn()
        .with_context(|| cannot_start(command))?;
    let status: Option<ExitStatus> = child.wait_timeout(limit)?;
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
    let mut bytes: Vec<u8> = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().to_string_lossy())
}

fn describe(command: &Command) -> String {
    std::iter::once(command.get_program())
        .chain(command.get_args())
        .map(|word| word.to_string_lossy())
        .collect::<Vec<_>>()
        .join(" ")
}

//! Drives `tickmark top` in tmux, at 80 by 24: from a pipe, over loopback and on a serial device.

use std::fs;
use std::io::Write;
use std::net::TcpStream;
use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::board::Board;
use crate::{cli, examples, process, tools};

/// How often to look at the screen, and how many times before giving up.
const GLANCE: Duration = Duration::from_millis(100);
const PATIENCE: usize = 600;

/// What the `spike` example's 120 frames come to.
const WHOLE: &str = "frames 0-119, cycles: median";

pub fn check() -> Result<()> {
    let log = examples::run(Board::VirtA7, "spike")?;
    let tmux = Tmux(TempDir::new()?);
    fs::write(tmux.0.path().join("spike.log"), &log)?;
    from_a_pipe(&tmux).context("from a pipe")?;
    over_loopback(&tmux, &log).context("over loopback")?;
    on_a_serial_device(&tmux).context("on a serial device")
}

fn from_a_pipe(tmux: &Tmux) -> Result<()> {
    let pane = tmux.start("pipe", "cat spike.log | \"$TICKMARK\" top -")?;
    pane.shows(&[WHOLE, "ended", "▾ update", "physics", "per frame, over 120"])?;
    pane.press("-")?.shows(&["▸ update"])?;
    pane.press("2")?.shows(&["terrain"])?;
    pane.press("5")?.shows(&["grew most", "update/physics"])?;
    pane.press("Enter")?.shows(&["frame 77 alone", "PAUSED"])?;
    pane.press("Left")?.shows(&["frame 76 alone"])?;
    pane.press("?")?.shows(&["choose a view"])?;
    pane.press("q")?.has_left(0)
}

fn over_loopback(tmux: &Tmux, log: &str) -> Result<()> {
    let pane = tmux.start("tcp", "\"$TICKMARK\" top --tcp 0 --save saved.log")?;
    let screen = pane.shows(&[
        "listening on TCP 127.0.0.1:",
        "waiting for the first record",
    ])?;
    let mut words = screen.split_whitespace();
    let address = words.find(|word| word.starts_with("127.0.0.1:"));
    let address = address.context("it shows no address")?;
    let (head, tail) = log.as_bytes().split_at(log.len() / 2);
    TcpStream::connect(address)?.write_all(head)?;
    pane.shows(&["frames 0-", "disconnected"])?;

    pane.press("Space")?.shows(&["PAUSED"])?;
    TcpStream::connect(address)?.write_all(tail)?;
    let saved = || Ok(fs::read_to_string(tmux.0.path().join("saved.log"))?);
    wait_for("the whole log to be saved", saved, |saved| saved == log)?;
    let paused = pane.press("2")?.shows(&["PAUSED", "frames 0-"])?;
    ensure!(
        !paused.contains(WHOLE),
        "it went on while paused:\n{paused}"
    );
    pane.press("Space")?.shows(&[WHOLE, "ended"])?;
    pane.press("C-c")?.has_left(0)
}

/// Another pane's terminal stands for the device.
fn on_a_serial_device(tmux: &Tmux) -> Result<()> {
    tmux.start("line", "sleep 600")?;
    let device = tmux.run(&["display-message", "-p", "-t", "line:", "#{pane_tty}"])?;
    let top = format!(
        "sh -c 'echo $$ >pid; exec \"$TICKMARK\" top {}'",
        device.trim()
    );
    let pane = tmux.start("serial", &top)?;
    pane.shows(&["waiting for the first record"])?;
    tmux.run(&["load-buffer", "spike.log"])?;
    tmux.run(&["paste-buffer", "-t", "line:"])?;
    pane.shows(&[WHOLE, "ended"])?;
    let id = fs::read_to_string(tmux.0.path().join("pid"))?;
    process::run(Command::new("sh").args(["-c", "kill -TERM $0", id.trim()]))?;
    pane.has_left(128 + 15)
}

fn wait_for(
    what: &str,
    look: impl Fn() -> Result<String>,
    is_there: impl Fn(&str) -> bool,
) -> Result<String> {
    for _ in 0..PATIENCE {
        let seen = look()?;
        if is_there(&seen) {
            return Ok(seen);
        }
        thread::sleep(GLANCE);
    }
    bail!("waited in vain for {what}:\n{:.4000}", look()?)
}

/// A server of our own, whose socket is in this directory.
struct Tmux(TempDir);

impl Tmux {
    fn run(&self, arguments: &[&str]) -> Result<String> {
        let mut tmux = tools::command("tmux")?;
        tmux.current_dir(&self.0).env("SHELL", "/bin/sh");
        tmux.env("TICKMARK", cli::command()?.get_program());
        tmux.args(["-u", "-f", "/dev/null", "-S"]);
        process::output(tmux.arg(self.0.path().join("socket")).args(arguments))
    }

    /// Runs a shell's line, and then says how it left the terminal.
    fn start(&self, name: &str, line: &str) -> Result<Pane<'_>> {
        let script = format!(
            "echo before; modes=$(stty -g); {line}; echo status $?; \
             [ $modes = $(stty -g) ] && echo restored; sleep 600"
        );
        self.run(&["new-session", "-d", "-x80", "-y24", "-s", name, &script])?;
        let target = format!("{name}:");
        Ok(Pane { tmux: self, target })
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        let _ = self.run(&["kill-server"]);
    }
}

struct Pane<'t> {
    tmux: &'t Tmux,
    target: String,
}

impl Pane<'_> {
    fn press(&self, key: &str) -> Result<&Self> {
        self.tmux
            .run(&["send-keys", "-t", &self.target, "--", key])?;
        Ok(self)
    }

    /// Waits until the screen has all these words, and gives it.
    fn shows(&self, all: &[&str]) -> Result<String> {
        let screen = || self.tmux.run(&["capture-pane", "-p", "-t", &self.target]);
        let has_all = |screen: &str| all.iter().all(|words| screen.contains(words));
        wait_for(&format!("{all:?}"), screen, has_all)
    }

    /// It has exited, and the earlier screen and the terminal's modes are back.
    fn has_left(&self, status: u8) -> Result<()> {
        let status = format!("status {status}");
        self.shows(&["before", &status, "restored"]).map(drop)
    }
}

//! Brings bytes from standard input, a growing file or a serial device, on a thread of their own.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use same_file::Handle;
use serial2::SerialPort;

use super::arrivals::{Arrival, CHUNK, Link, Outlet, RETRY_PAUSE, forward, send, spawn};
use super::sockets;
use crate::logs::dash::{input_name, is_dash};

/// How many arrivals may wait to be read, before their source must.
const BACKLOG: usize = 256;
/// How long to wait for a file to grow.
const FILE_PAUSE: Duration = Duration::from_millis(50);
/// How many bytes to compare, to tell a file that has grown from one that was written anew.
const OVERLAP: usize = 256;
const USUAL_BAUD: u32 = 115_200;

#[derive(Debug, clap::Args)]
#[group(id = "source", required = true, multiple = false)]
pub struct Args {
    /// A file that is growing, a serial device, or - for standard input
    pub log: Option<PathBuf>,
    /// Accept connections here. A bare port is loopback: use 0.0.0.0:PORT for a console
    #[arg(long, value_name = "[ADDRESS:]PORT", value_parser = sockets::parse_local)]
    tcp: Option<String>,
    /// Receive datagrams here. A bare port is loopback: use 0.0.0.0:PORT for a console
    #[arg(long, value_name = "[ADDRESS:]PORT", value_parser = sockets::parse_local)]
    udp: Option<String>,
    /// Connect to a program that listens here, and again whenever the link drops
    #[arg(long, value_name = "ADDRESS:PORT", value_parser = sockets::parse_remote)]
    connect: Option<String>,
}

/// Starts the source. The channel closes when that has ended.
pub fn open(args: &Args, baud: Option<u32>) -> Result<Receiver<Arrival>> {
    let (outlet, arrivals) = mpsc::sync_channel(BACKLOG);
    match (&args.log, &args.tcp, &args.udp, &args.connect) {
        (Some(path), ..) => open_path(path, baud, outlet)?,
        (_, Some(address), ..) => sockets::accept(address, outlet)?,
        (.., Some(address), _) => sockets::receive(address, outlet)?,
        (.., address) => sockets::connect(address.as_deref().context("no source")?, outlet)?,
    }
    Ok(arrivals)
}

fn open_path(path: &Path, baud: Option<u32>, outlet: Outlet) -> Result<()> {
    let name = input_name(path);
    let failure = format!("cannot read {name}");
    send(&outlet, Arrival::Status(format!("reading {name}")))?;
    let link = Link {
        name,
        ..Link::default()
    };
    let (path, metadata) = (path.to_owned(), path.metadata());
    if !is_dash(&path) && (baud.is_some() || metadata.as_ref().is_ok_and(is_device)) {
        let baud = baud.unwrap_or(USUAL_BAUD);
        let failure = format!("cannot use {} as a serial device at {baud} baud", link.name);
        let port = SerialPort::open(&path, baud).context(failure)?;
        spawn(outlet, move |outlet| {
            listen(port, &path, baud, &link, outlet)
        });
        return Ok(());
    }
    ensure!(baud.is_none(), "--baud is for a serial device");
    let file = match is_dash(&path) {
        true => None,
        false => {
            let is_file = metadata.context(failure.clone())?.is_file();
            (is_file.then(|| File::open(&path)).transpose()).context(failure.clone())?
        }
    };
    spawn(outlet, move |outlet| {
        let outcome = match file {
            Some(file) => follow(file, &path, &link, outlet),
            None if is_dash(&path) => forward(io::stdin(), &link, outlet),
            // Opening a named pipe waits for its writer.
            None => File::open(&path).and_then(|pipe| forward(pipe, &link, outlet)),
        };
        outcome.context(failure)?;
        Ok(send(outlet, Arrival::Closed(link))?)
    });
    Ok(())
}

#[cfg(unix)]
fn is_device(metadata: &Metadata) -> bool {
    std::os::unix::fs::FileTypeExt::is_char_device(&metadata.file_type())
}

/// Elsewhere, `--baud` tells.
#[cfg(not(unix))]
fn is_device(_: &Metadata) -> bool {
    false
}

/// Reads a serial device, and opens it again after it has been unplugged.
fn listen(
    mut port: SerialPort,
    path: &Path,
    baud: u32,
    link: &Link,
    outlet: &Outlet,
) -> Result<()> {
    loop {
        let is_silent = |error: io::Error| error.kind() == ErrorKind::TimedOut;
        while forward(&mut port, link, outlet).is_err_and(is_silent) {}
        // While it is held, the device would come back under another name.
        drop(port);
        send(outlet, Arrival::Closed(link.clone()))?;
        send(
            outlet,
            Arrival::Status(format!("waiting for {} to come back", link.name)),
        )?;
        port = loop {
            thread::sleep(RETRY_PAUSE);
            if let Ok(port) = SerialPort::open(path, baud) {
                break port;
            }
        };
        send(outlet, Arrival::Status(format!("reading {}", link.name)))?;
    }
}

/// Reads a file as it grows, and from the start if it is replaced or written anew.
fn follow(mut file: File, path: &Path, link: &Link, outlet: &Outlet) -> io::Result<()> {
    // The last bytes that were passed on. Each read begins with them again.
    let (mut tail, mut position) = (Vec::new(), 0);
    loop {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(position - tail.len() as u64))?;
        (&file).take(CHUNK as u64).read_to_end(&mut bytes)?;
        match bytes.strip_prefix(&*tail) {
            Some([]) => {
                thread::sleep(FILE_PAUSE);
                let Ok(named) = Handle::from_path(path) else {
                    continue;
                };
                if named == Handle::from_file(file.try_clone()?)? {
                    continue;
                }
                file = named.as_file().try_clone()?;
            }
            Some(new) => {
                position += new.len() as u64;
                send(outlet, Arrival::Bytes(link.clone(), new.into()))?;
                tail = bytes.split_off(bytes.len().saturating_sub(OVERLAP));
                continue;
            }
            None => {}
        }
        (tail, position) = (Vec::new(), 0);
        send(outlet, Arrival::Closed(link.clone()))?;
    }
}

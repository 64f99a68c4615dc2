//! What the sources' threads send to the one that reads logs.

use std::io::{self, ErrorKind, Read};
use std::net::{IpAddr, TcpStream};
use std::sync::mpsc::SyncSender;
use std::thread;
use std::time::Duration;

use anyhow::Result;

/// The most bytes in one arrival. It holds any datagram.
pub const CHUNK: usize = 64 << 10;
/// How long to wait before trying a device or an address again.
pub const RETRY_PAUSE: Duration = Duration::from_millis(250);

/// One way in for bytes: a connection, the source of some datagrams, or the only input.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    pub name: String,
    pub host: Option<IpAddr>,
    /// An accepted connection's number, from 1. Other links have 0.
    pub serial: u64,
}

pub enum Arrival {
    Bytes(Link, Vec<u8>),
    /// A connection, so that it can be closed if there come to be too many.
    Accepted(Link, TcpStream),
    Closed(Link),
    /// What the source is doing, such as `listening on TCP 127.0.0.1:9000`.
    Status(String),
    Failed(anyhow::Error),
}

/// Sending fails only once the command is ending, so a source may stop at any error.
pub type Outlet = SyncSender<Arrival>;

/// Runs a source on a thread, and passes on its failure.
pub fn spawn(outlet: Outlet, source: impl FnOnce(&Outlet) -> Result<()> + Send + 'static) {
    thread::spawn(move || {
        if let Err(error) = source(&outlet) {
            let _ = outlet.send(Arrival::Failed(error));
        }
    });
}

/// Passes on all that there is to read.
pub fn forward(mut input: impl Read, link: &Link, outlet: &Outlet) -> io::Result<()> {
    let mut buffer = vec![0; CHUNK];
    loop {
        match input.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(length) => send(
                outlet,
                Arrival::Bytes(link.clone(), buffer[..length].into()),
            )?,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

pub fn send(outlet: &Outlet, arrival: Arrival) -> io::Result<()> {
    outlet
        .send(arrival)
        .map_err(|_| ErrorKind::BrokenPipe.into())
}

//! Brings bytes from the network.

use std::io;
use std::net::{IpAddr, SocketAddr, TcpListener, TcpStream, ToSocketAddrs, UdpSocket};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use socket2::{SockRef, TcpKeepalive};

use super::arrivals::{Arrival, CHUNK, Link, Outlet, RETRY_PAUSE, forward, send, spawn};

/// How long a new connection waits for the end of an earlier one from its host, which it may continue.
const HANDOVER: Duration = Duration::from_millis(200);
/// After this much silence, the system asks whether the other end is still there. A console that
/// was reset closes nothing.
const SILENCE: Duration = Duration::from_secs(3);
/// Room for the datagrams that come in a burst. The system may give less.
const DATAGRAM_BUFFER: usize = 4 << 20;

pub fn parse_local(text: &str) -> Result<String, &'static str> {
    match text.parse::<u16>() {
        Ok(port) => Ok(format!("127.0.0.1:{port}")),
        Err(_) => parse_remote(text).map_err(|_| "expected a port up to 65535, or ADDRESS:PORT"),
    }
}

pub fn parse_remote(text: &str) -> Result<String, &'static str> {
    match text.rsplit_once(':') {
        Some((host, port)) if !host.is_empty() && port.parse::<u16>().is_ok() => Ok(text.into()),
        _ => Err("expected ADDRESS:PORT, such as 127.0.0.1:9000"),
    }
}

fn link(peer: SocketAddr, serial: u64) -> Link {
    Link {
        name: peer.to_string(),
        host: Some(peer.ip()),
        serial,
    }
}

/// Reads a connection to its end. A failure is only another way for it to end.
fn drain(stream: &TcpStream, link: Link, outlet: &Outlet) -> io::Result<()> {
    let keepalive = TcpKeepalive::new().with_time(SILENCE);
    let _ = SockRef::from(stream).set_tcp_keepalive(&keepalive.with_interval(SILENCE));
    let _ = forward(stream, &link, outlet);
    send(outlet, Arrival::Closed(link))
}

pub fn accept(address: &str, outlet: Outlet) -> Result<()> {
    let listener = TcpListener::bind(address);
    let listener = listener.with_context(|| format!("cannot listen on TCP {address}"))?;
    let status = format!("listening on TCP {}", listener.local_addr()?);
    send(&outlet, Arrival::Status(status))?;
    spawn(outlet, move |outlet| {
        let mut open: Vec<(IpAddr, JoinHandle<_>)> = Vec::new();
        for serial in 1.. {
            let Ok((stream, peer)) = listener.accept() else {
                thread::sleep(RETRY_PAUSE);
                continue;
            };
            let accepted = Instant::now();
            if let Some((_, last)) = open.iter().rfind(|(host, _)| *host == peer.ip()) {
                while !last.is_finished() && accepted.elapsed() < HANDOVER {
                    thread::sleep(Duration::from_millis(1));
                }
            }
            open.retain(|(_, reader)| !reader.is_finished());
            let (link, outlet) = (link(peer, serial), outlet.clone());
            send(
                &outlet,
                Arrival::Accepted(link.clone(), stream.try_clone()?),
            )?;
            open.push((
                peer.ip(),
                thread::spawn(move || drain(&stream, link, &outlet)),
            ));
        }
        Ok(())
    });
    Ok(())
}

pub fn receive(address: &str, outlet: Outlet) -> Result<()> {
    let failure = format!("cannot listen on UDP {address}");
    let socket = UdpSocket::bind(address).context(failure.clone())?;
    let _ = SockRef::from(&socket).set_recv_buffer_size(DATAGRAM_BUFFER);
    let status = format!("listening on UDP {}", socket.local_addr()?);
    send(&outlet, Arrival::Status(status))?;
    spawn(outlet, move |outlet| {
        let mut buffer = vec![0; CHUNK];
        loop {
            match socket.recv_from(&mut buffer) {
                Ok((length, peer)) => send(
                    outlet,
                    Arrival::Bytes(link(peer, 0), buffer[..length].into()),
                )?,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error).context(failure),
            }
        }
    });
    Ok(())
}

pub fn connect(address: &str, outlet: Outlet) -> Result<()> {
    let peers = address.to_socket_addrs();
    let peers = Vec::from_iter(peers.with_context(|| format!("cannot find {address}"))?);
    send(&outlet, Arrival::Status(format!("connecting to {address}")))?;
    spawn(outlet, move |outlet| {
        for &peer in peers.iter().cycle() {
            match TcpStream::connect_timeout(&peer, SILENCE) {
                // On loopback, a socket can be given the very port that it asks for.
                Ok(stream) if stream.local_addr().ok() == Some(peer) => {}
                Ok(stream) => {
                    send(outlet, Arrival::Status(format!("connected to {peer}")))?;
                    drain(&stream, link(peer, 0), outlet)?;
                    send(outlet, Arrival::Status(format!("connecting to {peer}")))?;
                }
                Err(error) => send(
                    outlet,
                    Arrival::Status(format!("connecting to {peer}: {error}")),
                )?,
            }
            thread::sleep(RETRY_PAUSE);
        }
        Ok(())
    });
    Ok(())
}

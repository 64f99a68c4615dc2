//! Stands in for Tracy's viewer, on loopback: it says hello, and throws away all that it is sent.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

/// That of the `tracy-client-sys` in Cargo.lock.
const PROTOCOL: u32 = 83;
const WELCOME: u8 = 1;

pub fn free_port() -> Result<u16> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?
        .local_addr()?
        .port())
}

pub struct Viewer(TcpStream);

impl Drop for Viewer {
    fn drop(&mut self) {
        _ = self.0.shutdown(Shutdown::Both);
    }
}

impl Viewer {
    pub fn connect(port: u16) -> Result<Self> {
        let began = Instant::now();
        let mut stream = loop {
            match TcpStream::connect((Ipv4Addr::LOCALHOST, port)) {
                Err(_) if began.elapsed() < Duration::from_secs(10) => {
                    thread::sleep(Duration::from_millis(10))
                }
                outcome => break outcome?,
            }
        };
        stream.write_all(&[&b"TracyPrf"[..], &PROTOCOL.to_le_bytes()].concat())?;
        let mut answer = [0];
        stream.read_exact(&mut answer)?;
        ensure!(
            answer == [WELCOME],
            "Tracy does not speak protocol {PROTOCOL}"
        );
        let mut reader = io::BufReader::with_capacity(1 << 20, stream.try_clone()?);
        thread::spawn(move || io::copy(&mut reader, &mut io::sink()));
        Ok(Self(stream))
    }
}

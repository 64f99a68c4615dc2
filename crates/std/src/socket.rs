//! A connection that comes back when its viewer does.

use std::io::{self, Write};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::time::Duration;

const TIMEOUT: Duration = Duration::from_secs(1);

pub struct Socket {
    address: SocketAddr,
    stream: Option<TcpStream>,
}

impl Socket {
    pub fn connect(address: impl ToSocketAddrs) -> io::Result<Self> {
        let stream = TcpStream::connect(address)?;
        Ok(Self {
            address: stream.peer_addr()?,
            stream: Some(stream),
        })
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut stream = match self.stream.take() {
            Some(stream) => stream,
            None => TcpStream::connect_timeout(&self.address, TIMEOUT)?,
        };
        let outcome = stream.write(bytes);
        let is_broken = |error: &io::Error| error.kind() != io::ErrorKind::Interrupted;
        self.stream = (!outcome.as_ref().is_err_and(is_broken)).then_some(stream);
        outcome
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

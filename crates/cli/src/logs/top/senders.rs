//! Gives each sender a reader and a saved log of its own.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::net::{Shutdown, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::arrivals::{Arrival, CHUNK, Link};
use crate::logs::read::{Detail, Live};
use crate::text::Text;

/// Beyond this, one goes: one that has sent no record if there is any, and the longest silent.
const MOST_SENDERS: usize = 16;

pub struct Sender {
    /// From 1, in the order that they came.
    pub number: u64,
    pub link: Link,
    pub is_closed: bool,
    pub log: Live,
    /// Why some of its records cannot be read.
    pub fault: Option<String>,
    /// When it was last heard, by the count of arrivals.
    heard: u64,
    connection: Option<TcpStream>,
    /// Its file is opened at its first record, so that noise on a port makes none.
    unsaved: Vec<u8>,
    saved: Option<(PathBuf, File)>,
}

impl Drop for Sender {
    fn drop(&mut self) {
        if let Some(connection) = &self.connection {
            let _ = connection.shutdown(Shutdown::Both);
        }
    }
}

/// The files of `--save`.
struct Saving {
    path: PathBuf,
    /// The first is opened at once, so that a wrong path is found before the program runs.
    first: Option<File>,
    last_number: u64,
}

impl Saving {
    fn next(&mut self) -> Result<(PathBuf, File)> {
        if let Some(file) = self.first.take() {
            return Ok((self.path.clone(), file));
        }
        loop {
            self.last_number += 1;
            let mut path = self.path.clone();
            path.as_mut_os_string()
                .push(format!(".{}", self.last_number));
            match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                file => return Ok((path.clone(), file.with_context(|| cannot_write(&path))?)),
            }
        }
    }

    fn write(&mut self, sender: &mut Sender, bytes: &[u8]) -> Result<()> {
        sender.unsaved.extend(bytes);
        if sender.saved.is_none() && sender.log.records() > 0 {
            sender.saved = Some(self.next()?);
        }
        let mut done = sender.unsaved.len().saturating_sub(CHUNK);
        if let Some((path, file)) = &mut sender.saved {
            (file.write_all(&sender.unsaved)).with_context(|| cannot_write(path))?;
            done = sender.unsaved.len();
        }
        sender.unsaved.drain(..done);
        Ok(())
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", Text::of_path(path))
}

pub struct Senders {
    /// In the order that they came.
    pub all: Vec<Sender>,
    pub status: String,
    /// Whether the source has ended for good.
    pub has_ended: bool,
    /// It rises whenever there may be something new to show.
    pub arrivals: u64,
    last_number: u64,
    window: usize,
    detail: Detail,
    saving: Option<Saving>,
}

impl Senders {
    pub fn new(window: usize, detail: Detail, save: Option<PathBuf>) -> Result<Self> {
        let saving = save.map(|path| -> Result<_> {
            Ok(Saving {
                first: Some(File::create(&path).with_context(|| cannot_write(&path))?),
                path,
                last_number: 1,
            })
        });
        Ok(Self {
            all: Vec::new(),
            status: String::new(),
            has_ended: false,
            arrivals: 0,
            last_number: 0,
            window,
            detail,
            saving: saving.transpose()?,
        })
    }

    /// Takes what arrives within this time, or until the source ends.
    pub fn take_for(&mut self, arrivals: &Receiver<Arrival>, time: Duration) -> Result<()> {
        let start = Instant::now();
        while let Some(left) = time
            .checked_sub(start.elapsed())
            .filter(|_| !self.has_ended)
        {
            match arrivals.recv_timeout(left) {
                Ok(arrival) => self.take(arrival)?,
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => {
                    (self.has_ended, self.arrivals) = (true, self.arrivals + 1);
                    self.status = "the input has ended".into();
                }
            }
        }
        Ok(())
    }

    pub fn take(&mut self, arrival: Arrival) -> Result<()> {
        match arrival {
            Arrival::Status(status) if status == self.status => return Ok(()),
            Arrival::Status(status) => self.status = status,
            Arrival::Failed(error) => return Err(error),
            Arrival::Accepted(link, connection) => {
                let place = self.place_of(link);
                self.all[place].connection = Some(connection);
            }
            // A connection that was closed for being one too many may have more on its way.
            Arrival::Bytes(link, _) if self.was_dropped(&link) => {}
            Arrival::Bytes(link, bytes) => {
                let place = self.place_of(link);
                let sender = &mut self.all[place];
                sender.feed(&bytes);
                if let Some(saving) = &mut self.saving {
                    saving.write(sender, &bytes)?;
                }
            }
            Arrival::Closed(link) => {
                if let Some(sender) = self.all.iter_mut().find(|sender| sender.link == link) {
                    // Its last line may lack an end.
                    sender.feed(b"\n");
                    (sender.is_closed, sender.connection) = (true, None);
                }
            }
        }
        self.arrivals += 1;
        Ok(())
    }

    fn was_dropped(&self, link: &Link) -> bool {
        link.serial > 0 && self.all.iter().all(|sender| sender.link != *link)
    }

    /// A new link continues the sender on its host whose link closed last. If the program was
    /// reset in between, its log says so.
    fn place_of(&mut self, link: Link) -> usize {
        let places = || self.all.iter().enumerate();
        let same = places().find(|(_, sender)| sender.link == link);
        let closed =
            places().filter(|(_, sender)| sender.is_closed && sender.link.host == link.host);
        let known = same.or_else(|| closed.max_by_key(|(_, sender)| sender.heard));
        let place = (known.map(|(place, _)| place)).unwrap_or_else(|| self.add());
        let sender = &mut self.all[place];
        (sender.link, sender.is_closed, sender.heard) = (link, false, self.arrivals);
        place
    }

    fn add(&mut self) -> usize {
        let worth = |place: &usize| (self.all[*place].log.records() > 0, self.all[*place].heard);
        let least = (0..self.all.len()).min_by_key(worth);
        if let Some(place) = least.filter(|_| self.all.len() >= MOST_SENDERS) {
            self.all.remove(place);
        }
        self.last_number += 1;
        self.all.push(Sender {
            number: self.last_number,
            link: Link::default(),
            is_closed: false,
            log: Live::new(self.window, self.detail),
            fault: None,
            heard: 0,
            connection: None,
            unsaved: Vec::new(),
            saved: None,
        });
        self.all.len() - 1
    }
}

impl Sender {
    fn feed(&mut self, bytes: &[u8]) {
        if let Err(error) = self.log.feed(bytes) {
            self.fault = Some(format!("{}: {error}", self.link.name));
        }
    }
}

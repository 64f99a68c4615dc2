//! Prints JSON as it is made, so that no long list is ever held in memory.

use std::cell::RefCell;
use std::hash::Hash;
use std::io::{self, Write};

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use crate::text::is_hazard;

/// A list whose items are made while it is written. It can be written only once.
pub struct Streamed<'a, T>(RefCell<Box<dyn Iterator<Item = T> + 'a>>);

impl<'a, T> Streamed<'a, T> {
    pub fn new(items: impl Iterator<Item = T> + 'a) -> Self {
        Self(RefCell::new(Box::new(items)))
    }
}

impl<T: Serialize> Serialize for Streamed<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&mut *self.0.borrow_mut())
    }
}

/// An object whose keys are data, such as the names of events. It keeps their order.
pub struct Keyed<K, V>(IndexMap<K, V>);

impl<K: Hash + Eq, V> FromIterator<(K, V)> for Keyed<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(members: I) -> Self {
        Self(members.into_iter().collect())
    }
}

impl<K: Serialize, V: Serialize> Serialize for Keyed<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(&self.0)
    }
}

/// Prints a document, indented and in a form that is safe to show in a terminal too.
pub fn print(document: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(Escaping(out), document)?;
    writeln!(out)
}

/// Escapes the hazards that serde_json lets through. It writes whole characters at a time.
struct Escaping<'o>(&'o mut dyn Write);

impl Write for Escaping<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.iter().all(|byte| *byte <= b'~') {
            return self.0.write_all(bytes).map(|()| bytes.len());
        }
        for letter in String::from_utf8_lossy(bytes).chars() {
            match is_hazard(letter) {
                true => write!(self.0, "\\u{:04x}", u32::from(letter))?,
                false => write!(self.0, "{letter}")?,
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

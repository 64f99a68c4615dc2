//! JSON that is written as it is made, so that no long list is ever held in memory.

use std::cell::RefCell;
use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::text::is_hazard;

/// A JSON object whose lists of objects are iterators.
#[derive(Default)]
pub struct Object<'a>(Vec<(String, Member<'a>)>);

enum Member<'a> {
    Value(Value),
    List(RefCell<Box<dyn Iterator<Item = Object<'a>> + 'a>>),
}

impl<'a> Object<'a> {
    /// Adds the members of a JSON object.
    pub fn and(mut self, members: Value) -> Self {
        if let Value::Object(members) = members {
            self.0.extend(
                members
                    .into_iter()
                    .map(|(key, it)| (key, Member::Value(it))),
            );
        }
        self
    }

    /// Adds a list, whose items are made when it is written.
    pub fn list<T: Into<Self> + 'a>(
        mut self,
        key: &str,
        items: impl Iterator<Item = T> + 'a,
    ) -> Self {
        let items = Box::new(items.map(T::into));
        self.0.push((key.into(), Member::List(RefCell::new(items))));
        self
    }

    /// Prints it in a form that is safe to show in a terminal too.
    pub fn print(self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(Escaping(out), &self)?;
        writeln!(out)
    }
}

impl From<Value> for Object<'_> {
    fn from(members: Value) -> Self {
        Self::default().and(members)
    }
}

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, member)| (key, member)))
    }
}

impl Serialize for Member<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Value(value) => value.serialize(serializer),
            Self::List(items) => serializer.collect_seq(&mut *items.borrow_mut()),
        }
    }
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

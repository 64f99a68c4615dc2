//! Chrome's trace event format, written an event to a line as the events are made.

use std::io::{self, Write};

use serde::Serialize;

use crate::json::Keyed;

#[derive(Serialize)]
pub struct Event<'e> {
    #[serde(rename = "ph")]
    pub phase: Phase,
    pub name: &'e str,
    pub pid: u64,
    pub tid: u64,
    #[serde(rename = "ts")]
    pub microseconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<EventArgs>,
}

#[derive(Clone, Copy, Serialize)]
pub enum Phase {
    #[serde(rename = "B")]
    Begin,
    #[serde(rename = "E")]
    End,
    #[serde(rename = "i")]
    Instant,
    #[serde(rename = "C")]
    Counter,
    #[serde(rename = "M")]
    Metadata,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum EventArgs {
    /// What to call a process or a thread.
    Name { name: String },
    /// A frame's figures for people, by event.
    Figures(Keyed<String, String>),
    /// A counter's value, under the name of its series.
    Counter(Keyed<String, u64>),
}

#[derive(Serialize)]
struct OtherData<'c> {
    caveats: &'c [String],
}

/// The events come from a visit to each frame, so the object around them is written in two halves.
pub struct TraceFile<'o> {
    out: &'o mut dyn Write,
    pub events: u64,
}

impl<'o> TraceFile<'o> {
    pub fn begin(out: &'o mut dyn Write) -> io::Result<Self> {
        out.write_all(b"{\"traceEvents\":[")?;
        Ok(Self { out, events: 0 })
    }

    pub fn add(&mut self, event: &Event<'_>) -> io::Result<()> {
        let separator = if self.events == 0 { "\n" } else { ",\n" };
        self.events += 1;
        self.out.write_all(separator.as_bytes())?;
        Ok(serde_json::to_writer(&mut self.out, event)?)
    }

    pub fn end(&mut self, caveats: &[String]) -> io::Result<()> {
        (self.out).write_all(b"\n],\"displayTimeUnit\":\"ns\",\"otherData\":")?;
        serde_json::to_writer(&mut self.out, &OtherData { caveats })?;
        writeln!(self.out, "}}")
    }
}

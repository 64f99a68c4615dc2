//! The output formats of the commands about events.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;
use tickmark::{CounterId, Counters};

use crate::json;

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Table,
    /// For programs
    Json,
}

/// A command's result, which prints as a table or as JSON.
pub trait Answer {
    fn json(&self) -> impl Serialize;
    fn table(&self, out: &mut dyn Write) -> io::Result<()>;
}

impl Format {
    pub fn print(self, answer: &impl Answer, out: &mut dyn Write) -> Result<()> {
        match self {
            Self::Table => answer.table(out)?,
            Self::Json => json::print(&answer.json(), out)?,
        }
        Ok(())
    }
}

/// A set of counters in JSON.
#[derive(Serialize)]
pub struct CountersJson {
    /// The numbers of the event counters.
    counters: Vec<u8>,
    cycle_counter: bool,
}

impl From<Counters> for CountersJson {
    fn from(counters: Counters) -> Self {
        let event_counters = counters.difference(Counters::CYCLES);
        Self {
            counters: event_counters.ids().map(CounterId::number).collect(),
            cycle_counter: counters.contains(Counters::CYCLES),
        }
    }
}

/// The counters as a list, such as `0,1,cycle`.
pub fn counter_list(counters: Counters) -> String {
    let name = |id: CounterId| match id {
        CounterId::CYCLES => "cycle".to_owned(),
        _ => id.number().to_string(),
    };
    counters.ids().map(name).collect::<Vec<_>>().join(",")
}

/// The cell's text, or `-` if it has none.
pub fn or_dash(cell: Option<String>) -> String {
    cell.filter(|text| !text.is_empty()).unwrap_or("-".into())
}

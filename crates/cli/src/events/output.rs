//! The output formats of the commands about events.

use std::io::{self, Write};

use anyhow::Result;
use serde_json::Value;
use tickmark::{CounterId, Counters};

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
    fn json(&self) -> Value;
    fn table(&self, out: &mut dyn Write) -> io::Result<()>;
}

impl Format {
    pub fn print(self, answer: &dyn Answer, out: &mut dyn Write) -> Result<()> {
        match self {
            Self::Table => answer.table(out)?,
            Self::Json => writeln!(out, "{:#}", answer.json())?,
        }
        Ok(())
    }
}

/// The numbers of the event counters. The cycle counter is not one of them.
pub fn counter_numbers(counters: Counters) -> Vec<u8> {
    let event_counters = counters.difference(Counters::CYCLES);
    event_counters.ids().map(CounterId::number).collect()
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

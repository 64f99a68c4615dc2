//! One operation's figures, and the table that shows them.

use serde::{Deserialize, Serialize};

use super::count::Cost;

const HEADER: &str = "\
| family  | operation          | instructions |  bytes | C instructions | C bytes | ratio |
|---------|--------------------|-------------:|-------:|---------------:|--------:|------:|
";

/// One operation on one family: the worse of our builds, and its C twin if it has one.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Row {
    pub family: String,
    pub operation: String,
    pub instructions: u64,
    pub bytes: u64,
    pub c_instructions: Option<u64>,
    pub c_bytes: Option<u64>,
}

impl Row {
    pub fn new(family: &str, operation: &str, ours: Cost, twin: Option<Cost>) -> Self {
        Self {
            family: family.into(),
            operation: operation.into(),
            instructions: ours.instructions,
            bytes: ours.bytes,
            c_instructions: twin.map(|twin| twin.instructions),
            c_bytes: twin.map(|twin| twin.bytes),
        }
    }

    /// Finds an operation's row on the same family as this one.
    pub fn sibling<'a>(&self, operation: &str, rows: &'a [Self]) -> Option<&'a Self> {
        (rows.iter()).find(|row| row.family == self.family && row.operation == operation)
    }
}

/// The rows as a Markdown table.
pub fn table(rows: &[Row]) -> String {
    HEADER.to_owned() + &String::from_iter(rows.iter().map(line))
}

fn line(row: &Row) -> String {
    let cell = |value: Option<u64>| value.map(|value| value.to_string()).unwrap_or_default();
    let ratio = match row.c_instructions {
        None => String::new(),
        Some(twin) if twin == row.instructions => "1.00".into(),
        Some(twin) => format!("{:.2}", row.instructions as f64 / twin as f64),
    };
    format!(
        "| {:7} | {:18} | {:12} | {:6} | {:>14} | {:>7} | {ratio:>5} |\n",
        row.family,
        row.operation,
        row.instructions,
        row.bytes,
        cell(row.c_instructions),
        cell(row.c_bytes),
    )
}

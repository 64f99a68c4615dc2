//! Prints CSV whose columns are members of the JSON output, so that the two always agree.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use super::model::Boot;
use crate::text::{Text, joined};

/// Prints CSV a row at a time.
pub struct Csv<'o> {
    columns: Vec<String>,
    writer: csv::Writer<&'o mut dyn Write>,
}

impl<'o> Csv<'o> {
    /// Prints the headings, which spaces separate, and `cpu` if any of the boots has one.
    pub fn new<'b>(
        columns: &str,
        mut boots: impl Iterator<Item = &'b Boot>,
        out: &'o mut dyn Write,
    ) -> io::Result<Self> {
        let cpu = boots.any(|boot| boot.origin.cpu.is_some()).then_some("cpu");
        let columns: Vec<_> = columns.split(' ').chain(cpu).map(String::from).collect();
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(&columns).map_err(io_error)?;
        Ok(Self { columns, writer })
    }

    /// Takes a tuple of structs, and each column from the first of them that has it.
    pub fn row(&mut self, parts: impl Serialize) -> io::Result<()> {
        let parts = serde_json::to_value(parts)?;
        let cells = self.columns.iter().map(|column| {
            let mut parts = parts.as_array().into_iter().flatten();
            let value = parts.find_map(|part| part.get(column));
            value.map(csv_cell).unwrap_or_default()
        });
        self.writer.write_record(cells).map_err(io_error)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Converts the error and keeps its kind, so that a closed pipe is still recognised.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

fn csv_cell(value: &Value) -> String {
    let text = match value {
        Value::Null => return String::new(),
        Value::String(text) => Text::from(text.as_str()).to_string(),
        Value::Array(items) => joined(items.iter().map(csv_cell), " "),
        _ => return value.to_string(),
    };
    // Where `;` separates lists, a spreadsheet starts a cell after each.
    let pieces = text.split(';').map(|piece| {
        let start =
            piece.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '"');
        let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("{}{piece}", if is_formula { "'" } else { "" })
    });
    joined(pieces, ";")
}

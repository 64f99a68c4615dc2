//! Warnings, headings and CSV for the commands that read logs.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, Write};

use serde_json::Value;

use super::model::Boot;
use super::text::{Text, at, joined};

thread_local! {
    /// What [`tell`] has been given within [`quietly`].
    static UNTOLD: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// Gives the warnings and notes of some work, which would spoil a screen if they were printed.
pub fn quietly<T>(work: impl FnOnce() -> T) -> (T, Vec<String>) {
    UNTOLD.set(Some(Vec::new()));
    (work(), UNTOLD.take().unwrap_or_default())
}

/// Prints a warning or a note on standard error, unless that is closed.
pub fn tell(level: &str, message: impl Display) {
    UNTOLD.with_borrow_mut(|untold| match untold {
        Some(untold) => untold.push(message.to_string()),
        None => _ = writeln!(io::stderr(), "{level}: {message}"),
    });
}

/// Prints a title, with its caveats under it.
pub fn heading(title: &str, caveats: &[String], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{title}")?;
    caveats
        .iter()
        .try_for_each(|caveat| writeln!(out, "  ! {caveat}"))
}

/// Prints the heading of the boot at this position among those shown.
pub fn boot_heading(boots: &[&Boot], position: usize, out: &mut dyn Write) -> io::Result<()> {
    let boot = boots[position];
    if position > 0 {
        writeln!(out)?;
    }
    if !Boot::are_one_run(boots) {
        write!(out, "boot {}: ", boot.number)?;
    }
    let title = format!("{}{}{}", boot.core_name(), boot.origin, at(boot.clock_hz));
    heading(&title, &boot.caveats(), out)
}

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

    /// Takes each column from the first of these flat JSON objects that has it.
    pub fn row(&mut self, parts: &[&Value]) -> io::Result<()> {
        let value = |column| parts.iter().find_map(|part| part.get(column));
        let cells = self
            .columns
            .iter()
            .map(|it| value(it).map(csv_cell).unwrap_or_default());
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
        let start = piece.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("{}{piece}", if is_formula { "'" } else { "" })
    });
    joined(pieces, ";")
}

/// `base` with the members of `more` added.
pub fn merged(mut base: Value, more: Value) -> Value {
    if let (Value::Object(members), Value::Object(more)) = (&mut base, more) {
        members.extend(more);
    }
    base
}

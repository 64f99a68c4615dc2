//! The costs as a Markdown table, which is also how `docs/costs.md` records them.

use std::fmt::Write;

use super::Row;

const HEADER: &str = "\
| family  | operation        | instructions | bytes | C instructions | C bytes | ratio |
|---------|------------------|-------------:|------:|---------------:|--------:|------:|
";

pub fn write(rows: &[Row]) -> String {
    let mut text = String::from(HEADER);
    for row in rows {
        let cell = |value: Option<u64>| value.map(|value| value.to_string()).unwrap_or_default();
        let ratio = match row.c_instructions {
            None => String::new(),
            Some(twin) if twin == row.instructions => "1.00".into(),
            Some(twin) => format!("{:.2}", row.instructions as f64 / twin as f64),
        };
        let (family, operation) = (&row.family, &row.operation);
        let (instructions, bytes) = (row.instructions, row.bytes);
        let (c_instructions, c_bytes) = (cell(row.c_instructions), cell(row.c_bytes));
        writeln!(text, "| {family:7} | {operation:16} | {instructions:12} | {bytes:5} | {c_instructions:>14} | {c_bytes:>7} | {ratio:>5} |").ok();
    }
    text
}

/// The rows of any such table in a page.
pub fn read(page: &str) -> Vec<Row> {
    let row = |line: &str| -> Option<Row> {
        let cells = Vec::from_iter(line.split('|').map(str::trim));
        let ["", family, operation, ours, bytes, twin, c_bytes, _, ""] = cells[..] else {
            return None;
        };
        Some(Row {
            family: family.into(),
            operation: operation.into(),
            instructions: ours.parse().ok()?,
            bytes: bytes.parse().ok()?,
            c_instructions: twin.parse().ok(),
            c_bytes: c_bytes.parse().ok(),
        })
    };
    page.lines().filter_map(row).collect()
}

//! Fails a cost that is over its budget, or higher than the one on record.

use anyhow::{Result, ensure};

use super::{Row, inline, table};
use crate::paths;

const RECORD: &str = "docs/costs.md";

pub fn check(rows: &[Row]) -> Result<()> {
    let recorded = table::read(&paths::read(RECORD)?);
    let faults = Vec::from_iter(rows.iter().filter_map(|row| fault(row, &recorded)));
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

fn fault(row: &Row, recorded: &[Row]) -> Option<String> {
    let (figure, budget) = match (&*row.operation, &*row.family) {
        ("read" | "start" | "stop" | "window" | "c-inline-window", _) => {
            (row.instructions, Some(row.c_instructions.unwrap_or(0)))
        }
        ("c-inline", _) => (
            row.instructions,
            Some(row.c_instructions.unwrap_or(0) + inline::ALLOWANCE),
        ),
        ("measure", "armv6") => (row.instructions, Some(30)),
        ("firmware", "armv6") => (row.bytes, Some(256)),
        ("region", "armv6") => (row.instructions, Some(80)),
        ("traced" | "c-traced", _) => (
            row.instructions,
            plain_region(row, recorded).map(|it| it + 30),
        ),
        ("region-off", _) => (row.instructions, Some(0)),
        ("sample", "armv6" | "armv7") => (row.instructions, Some(50)),
        _ => (row.instructions, None),
    };
    let record = recorded
        .iter()
        .find(|old| (&old.family, &old.operation) == (&row.family, &row.operation));
    let fault = match (budget, record) {
        (Some(budget), _) if figure > budget => format!("{figure} is over the budget of {budget}"),
        (_, None) => format!("{RECORD} has no figure"),
        (_, Some(old)) if row.instructions > old.instructions || row.bytes > old.bytes => format!(
            "{} instructions and {} bytes, up from {} and {} in {RECORD}",
            row.instructions, row.bytes, old.instructions, old.bytes
        ),
        _ => return None,
    };
    Some(format!("{} {}: {fault}", row.family, row.operation))
}

/// What a region that is not traced costs on the row's family.
fn plain_region(row: &Row, recorded: &[Row]) -> Option<u64> {
    let plain = row.operation.replace("traced", "region");
    let is_its = |old: &&Row| old.family == row.family && old.operation == plain;
    recorded.iter().find(is_its).map(|old| old.instructions)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_fails_over_its_budget_or_its_record() {
        let row = |operation: &str, instructions, bytes| Row {
            family: "armv6".into(),
            operation: operation.into(),
            instructions,
            bytes,
            c_instructions: Some(3),
            c_bytes: None,
        };
        let rows = [row("start", 9, 36), row("measure", 25, 100)];
        let recorded = table::read(&table::write(&rows));
        assert_eq!(recorded, rows);

        let fails = |row| fault(&row, &recorded).is_some();
        assert!(!fails(row("start", 3, 12)) && fails(row("start", 4, 12)));
        assert!(!fails(row("measure", 25, 100)));
        assert!(fails(row("measure", 26, 100)) && fails(row("measure", 25, 104)));
        assert!(fails(row("stop", 1, 4)), "it has no record");
    }
}

//! The figures on record, above which no cost may rise.

use anyhow::{Context, Result};

use super::row::Row;
use crate::paths;

/// By its path from the root.
pub const FILE: &str = "crates/xtask/costs.csv";

pub fn read() -> Result<Vec<Row>> {
    parse(&paths::read(FILE)?).with_context(|| format!("{FILE} is damaged"))
}

/// Replaces the figures of the families that were measured, and keeps the others'.
pub fn update(measured: &[Row], families: &[String]) -> Result<()> {
    let rows = merge(&read()?, measured, families);
    let mut writer = csv::Writer::from_path(paths::root().join(FILE))?;
    rows.iter().try_for_each(|row| writer.serialize(row))?;
    Ok(writer.flush()?)
}

/// Says how a row has risen above its record, if it has. A dearer twin would loosen a budget, so
/// that is a rise too.
pub fn rise(row: &Row, recorded: &[Row]) -> Option<String> {
    let Some(old) = row.sibling(&row.operation, recorded) else {
        return Some(format!("{FILE} has no figure"));
    };
    let figures = [
        (
            "instructions",
            Some(row.instructions),
            Some(old.instructions),
        ),
        ("bytes", Some(row.bytes), Some(old.bytes)),
        ("instructions in C", row.c_instructions, old.c_instructions),
        ("bytes in C", row.c_bytes, old.c_bytes),
    ];
    let (unit, now, before) = figures.into_iter().find(|(_, now, before)| now > before)?;
    let (now, before) = (now.unwrap_or(0), before.unwrap_or(0));
    Some(format!("{now} {unit}, up from {before} in {FILE}"))
}

fn parse(text: &str) -> csv::Result<Vec<Row>> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    reader.deserialize().collect()
}

/// The rows of each of `families` in turn: those measured, or else those recorded.
fn merge(recorded: &[Row], measured: &[Row], families: &[String]) -> Vec<Row> {
    let rows_of = |family: &String| {
        let was_measured = measured.iter().any(|row| row.family == *family);
        let mut rows = if was_measured { measured } else { recorded }.to_vec();
        rows.retain(|row| row.family == *family);
        rows
    };
    families.iter().flat_map(rows_of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(lines: &str) -> Vec<Row> {
        let header = "family,operation,instructions,bytes,c_instructions,c_bytes";
        parse(&format!("{header}\n{lines}")).unwrap()
    }

    #[test]
    fn any_higher_figure_is_a_rise() {
        let recorded = rows("armv6,measure,25,100,20,80\nmips,stop,4,16,,");
        let rises = |line: &str| rise(&rows(line)[0], &recorded).is_some();
        assert!(!rises("armv6,measure,25,100,20,80") && !rises("armv6,measure,24,96,19,76"));
        assert!(rises("armv6,measure,26,100,20,80") && rises("armv6,measure,25,104,20,80"));
        assert!(rises("armv6,measure,25,100,21,80"), "the twin rose");
        assert!(rises("armv6,stop,1,4,,"), "it has no record");
    }

    #[test]
    fn recording_one_family_keeps_the_others() {
        let recorded = rows("armv6,stop,1,4,,\narmv6,gone,1,4,,\nmips,stop,4,16,,");
        let families = ["armv6", "mips"].map(String::from);
        assert_eq!(
            merge(&recorded, &rows("armv6,stop,2,8,,"), &families),
            rows("armv6,stop,2,8,,\nmips,stop,4,16,,")
        );
    }
}

//! Fails a cost that is over its budget, or higher than the one on record.

use anyhow::{Result, ensure};

use super::{FAMILIES, Row, inline, table};
use crate::dist::Platform;
use crate::paths;

const RECORD: &str = "docs/costs.md";

pub fn check(rows: &[Row]) -> Result<()> {
    let recorded = table::read(&paths::read(RECORD)?);
    let faults = Vec::from_iter(rows.iter().filter_map(|row| fault(row, &recorded)));
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

/// The rows that are known to be over their budgets, as `RECORD` explains. They must still not rise.
const MISSED: &[(&str, &[&str])] = &[
    ("measure", &["armv7", "powerpc", "mips", "aarch64"]),
    ("region", BARE_METAL),
    ("of-20", BARE_METAL),
    ("frame", &["armv7", "powerpc", "mips", "aarch64"]),
    ("frame-kept", BARE_METAL),
    ("overlay-parent", &["armv6", "armv7"]),
    ("last-frame", &["powerpc", "mips"]),
    ("c-span", &["armv7"]),
    ("c-region", BARE_METAL),
    ("c-of-20", BARE_METAL),
    ("c-frame", &["armv7"]),
    ("c-frame-kept", &["armv6", "armv7", "powerpc", "mips"]),
    ("c-overlay", &["armv6", "armv7", "powerpc", "mips"]),
    ("c-overlay-parent", &["armv6", "armv7", "powerpc", "mips"]),
    ("c-last-frame", &["powerpc", "mips"]),
    ("c-log-frame", BARE_METAL),
    ("c-log-call", BARE_METAL),
    ("c-log-call bytes", &["armv6", "armv7", "mips", "aarch64"]),
    ("c-log-call bytes", &["3ds", "vita", "wiiu", "switch"]),
    ("c-log-stack", BARE_METAL),
    ("c-stack", &["aarch64", "switch"]),
    ("c-firmware", BARE_METAL),
    ("c-firmware", &["3ds", "vita", "wiiu", "switch"]),
];
const BARE_METAL: &[&str] = &["armv6", "armv7", "powerpc", "mips", "aarch64"];

/// The most that these may add to a log.
const WIRE_BYTES: [(&str, u64); 3] = [
    ("c-log-frame", 320),
    ("c-log-call", 12),
    ("c-log-stack", 40),
];

/// The row's figure that has a budget, and that budget.
fn budget(row: &Row, recorded: &[Row]) -> Option<(u64, u64)> {
    let family = FAMILIES.iter().position(|it| it.name == row.family);
    // A console has the same budgets plus its system's calls, which nothing here can tell apart.
    let by_family = |budgets: [u64; 5]| family.map(|at| budgets[at]);
    let twin = row.c_instructions.unwrap_or(0);
    let instructions = match &*row.operation {
        "read" | "start" | "stop" | "window" | "c-inline-window" => twin,
        "c-inline" => twin + inline::ALLOWANCE,
        "measure" => by_family([30, 58, 65, 55, 58])?,
        "region" => by_family([75, 105, 95, 95, 105])?,
        "of-20" | "c-of-20" => by_family([100; 5])?,
        "traced" | "c-traced" => beside(row, "traced", "region", recorded)? + 25,
        "frame" | "c-frame" => by_family([1500; 5])?,
        "frame-kept" | "c-frame-kept" => by_family([1800; 5])?,
        "frame-of-400" | "c-frame-of-400" => beside(row, "-of-400", "", recorded)? * 11 / 10,
        "overlay" | "overlay-parent" | "last-frame" => 500,
        "c-overlay" | "c-overlay-parent" | "c-last-frame" => by_family([500; 5])?,
        "region-off" => 0,
        "sample" if matches!(&*row.family, "armv6" | "armv7" | "aarch64") => 50,
        "c-span" => by_family([200; 5])?,
        "c-window" => by_family([60; 5])?,
        "c-read" => by_family([250; 5])?,
        "c-region" => by_family([120; 5])?,
        "c-log" => 200,
        "c-log-frame" => by_family([30_000; 5])?,
        "c-log-call" => by_family([320; 5])?,
        "c-log-stack" => by_family([900; 5])?,
        "firmware" if row.family == "armv6" => return Some((row.bytes, 256)),
        "c-stack" | "install-stack" => return Some((row.bytes, 1536)),
        "c-firmware" => {
            let platform = family.and_then(|at| Platform::of(FAMILIES[at].board).ok());
            let further = platform.map_or(0, |it| it.cores().len().saturating_sub(1));
            return Some((row.bytes, 1024 * (16 + 5 * further as u64)));
        }
        _ => return None,
    };
    Some((row.instructions, instructions))
}

fn is_listed(name: &str, row: &Row) -> bool {
    (MISSED.iter()).any(|(missed, on)| *missed == name && on.contains(&&*row.family))
}

fn fault(row: &Row, recorded: &[Row]) -> Option<String> {
    let is_missed = is_listed(&row.operation, row);
    let record = recorded
        .iter()
        .find(|old| (&old.family, &old.operation) == (&row.family, &row.operation));
    let wire = WIRE_BYTES.iter().find(|(name, _)| *name == row.operation);
    let is_too_long = wire.is_some_and(|(_, most)| row.bytes > *most);
    let fault = match (budget(row, recorded), record) {
        _ if is_too_long != is_listed(&format!("{} bytes", row.operation), row) => {
            format!(
                "{} bytes of log, which the list of those missed contradicts",
                row.bytes
            )
        }
        (Some((figure, budget)), _) if figure > budget && !is_missed => {
            format!("{figure} is over the budget of {budget}")
        }
        (Some((figure, budget)), _) if figure <= budget && is_missed => {
            "it meets its budget now, so take it off the list of those missed".into()
        }
        (_, None) => format!("{RECORD} has no figure"),
        (_, Some(old)) if row.instructions > old.instructions || row.bytes > old.bytes => format!(
            "{} instructions and {} bytes, up from {} and {} in {RECORD}",
            row.instructions, row.bytes, old.instructions, old.bytes
        ),
        _ => return None,
    };
    Some(format!("{} {}: {fault}", row.family, row.operation))
}

/// The instructions of the row on the same family whose name has `other` in place of `own`.
fn beside(row: &Row, own: &str, other: &str, recorded: &[Row]) -> Option<u64> {
    let plain = row.operation.replace(own, other);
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

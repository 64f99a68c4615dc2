//! The most that each operation may cost, and the rows that are known to cost more.

use super::inline;
use super::row::Row;

use Unit::{Bytes, Instructions};

const KB: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Unit {
    Instructions,
    Bytes,
}

const BARE_METAL: &[&str] = &["armv6", "armv7", "powerpc", "mips", "aarch64"];
const BARE_METAL_32: &[&str] = &["armv6", "armv7", "powerpc", "mips"];
const CONSOLES: &[&str] = &["3ds", "vita", "wiiu", "switch"];

/// The figures that are over their budgets. The record still keeps them from rising.
#[rustfmt::skip]
const MISSED: &[(&str, Unit, &[&str])] = &[
    ("start", Instructions, &["riscv32", "riscv64", "cortex-m"]),
    ("capture-ram", Bytes, &["riscv32", "cortex-m"]),
    ("measure", Instructions, BARE_METAL),
    ("region", Instructions, BARE_METAL),
    ("of-20", Instructions, BARE_METAL),
    ("frame", Instructions, &["armv7", "powerpc", "mips"]),
    ("frame-kept", Instructions, BARE_METAL),
    ("overlay-parent", Instructions, &["armv6", "armv7"]),
    ("last-frame", Instructions, &["powerpc", "mips"]),
    ("c-span", Instructions, &["armv7"]),
    ("c-region", Instructions, &["armv7", "powerpc", "mips", "aarch64"]),
    ("c-of-20", Instructions, BARE_METAL),
    ("c-frame-kept", Instructions, BARE_METAL_32),
    ("c-overlay", Instructions, BARE_METAL_32),
    ("c-overlay-parent", Instructions, BARE_METAL_32),
    ("c-last-frame", Instructions, &["powerpc", "mips"]),
    ("c-log-frame", Instructions, BARE_METAL),
    ("c-log-call", Instructions, BARE_METAL),
    ("c-log-call", Bytes, &["armv6", "armv7", "mips", "aarch64"]),
    ("c-log-call", Bytes, CONSOLES),
    ("c-log-stack", Instructions, BARE_METAL),
    ("c-stack", Bytes, &["aarch64", "switch"]),
    ("c-firmware", Bytes, &["armv6", "powerpc", "mips", "aarch64"]),
    ("c-firmware", Bytes, CONSOLES),
    ("c-capture-firmware", Bytes, &["armv6", "powerpc", "mips"]),
];

/// Says how a row breaks a budget, or belies the list of those missed. `rows` are all that were
/// measured, for some budgets follow from another row.
pub fn faults(row: &Row, rows: &[Row]) -> impl Iterator<Item = String> {
    let figures = [
        (Instructions, row.instructions, most_instructions(row, rows)),
        (Bytes, row.bytes, most_bytes(row)),
    ];
    figures.into_iter().filter_map(|(unit, figure, budget)| {
        let (budget, name) = (budget?, format!("{unit:?}").to_lowercase());
        match (figure > budget, is_missed(row, unit)) {
            (true, false) => Some(format!("{figure} {name}, over the budget of {budget}")),
            (false, true) => Some(format!(
                "{figure} {name} meets the budget of {budget}, so take it off MISSED"
            )),
            _ => None,
        }
    })
}

fn is_missed(row: &Row, unit: Unit) -> bool {
    MISSED.iter().any(|&(operation, missed, families)| {
        operation == row.operation && missed == unit && families.contains(&&*row.family)
    })
}

fn most_instructions(row: &Row, rows: &[Row]) -> Option<u64> {
    // A console has the same budgets plus its system's calls, which nothing here can tell apart.
    // The microcontrollers have only those that follow from a twin.
    let family = BARE_METAL.iter().position(|family| *family == row.family);
    let by_family = |budgets: [u64; 5]| family.map(|index| budgets[index]);
    let bare_metal = |budget: u64| family.and(Some(budget));
    let sibling = |operation: &str| Some(row.sibling(operation, rows)?.instructions);
    let twin = row.c_instructions.unwrap_or(0);
    Some(match &*row.operation {
        "read" | "start" | "stop" | "window" | "c-inline-window" => twin,
        "c-inline" => twin + inline::ALLOWANCE,
        "measure" => by_family([30, 94, 85, 89, 84])?.min(twin * 5 / 4),
        "region" => by_family([75, 105, 95, 95, 105])?,
        "region-off" => 0,
        "of-20" | "c-of-20" => bare_metal(100)?,
        "traced" => sibling("region")? + 25,
        "c-traced" => sibling("c-region")? + 25,
        "frame" | "c-frame" => bare_metal(1500)?,
        "frame-kept" | "c-frame-kept" => bare_metal(1800)?,
        "frame-of-400" => sibling("frame")? * 11 / 10,
        "c-frame-of-400" => sibling("c-frame")? * 11 / 10,
        "overlay" | "overlay-parent" | "last-frame" => 500,
        "c-overlay" | "c-overlay-parent" | "c-last-frame" => bare_metal(500)?,
        "sample" if matches!(&*row.family, "armv6" | "armv7" | "aarch64") => 50,
        "c-span" => bare_metal(200)?,
        "c-window" => bare_metal(60)?,
        "c-read" => bare_metal(250)?,
        "c-region" => bare_metal(120)?,
        "c-log" => 200,
        "c-log-frame" => bare_metal(30_000)?,
        "c-log-call" => bare_metal(320)?,
        "c-log-stack" => bare_metal(900)?,
        _ => return None,
    })
}

/// The bytes are of code and data, of stack or of log, as the operation says.
fn most_bytes(row: &Row) -> Option<u64> {
    Some(match (&*row.operation, &*row.family) {
        ("firmware", "armv6") => 256,
        ("c-firmware", "armv6" | "powerpc") => 20 * KB,
        ("c-firmware", "armv7" | "mips" | "aarch64") => 32 * KB,
        ("c-firmware", _) => 16 * KB,
        ("c-capture-firmware", "armv6" | "powerpc") => 48 * KB,
        ("c-capture-firmware", "mips") => 64 * KB,
        // Pointers, saved registers and counts take twice the room.
        ("c-stack" | "install-stack", "aarch64" | "switch") => 2048,
        ("c-stack" | "install-stack", _) => 1536,
        ("capture-ram", "cortex-m" | "riscv32") => 4 * KB,
        ("c-log-frame", _) => 320,
        ("c-log-call", _) => 12,
        ("c-log-stack", _) => 40,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(family: &str, operation: &str, figure: u64, twin: u64) -> Row {
        Row {
            family: family.into(),
            operation: operation.into(),
            instructions: figure,
            bytes: figure,
            c_instructions: Some(twin),
            c_bytes: None,
        }
    }

    fn fails(family: &str, operation: &str, figure: u64, twin: u64) -> bool {
        faults(&row(family, operation, figure, twin), &[]).count() > 0
    }

    #[test]
    fn a_dear_twin_raises_the_budget_of_measure_only_so_far() {
        let budget = |twin| most_instructions(&row("armv7", "measure", 0, twin), &[]);
        assert_eq!([budget(60), budget(100)], [Some(75), Some(94)]);
    }

    #[test]
    fn a_figure_fails_over_its_budget() {
        assert!(!fails("armv6", "start", 3, 3) && fails("armv6", "start", 4, 3));
        assert!(!fails("aarch64", "install-stack", 2048, 0));
        assert!(fails("aarch64", "install-stack", 2049, 0));
        assert!(fails("mips", "install-stack", 1537, 0));
    }

    #[test]
    fn a_missed_figure_fails_once_it_meets_its_budget() {
        for &(operation, _, families) in MISSED {
            for family in families {
                assert!(fails(family, operation, 0, 0), "{family} {operation}");
            }
        }
    }
}

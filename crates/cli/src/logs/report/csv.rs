//! A report for spreadsheets. Each row carries every caveat that applies to it, so that none is
//! lost to a filter.

use std::io::Write;

use anyhow::Result;
use serde_json::{Value, json};

use super::hot::Hot;
use super::{Report, json};
use crate::logs::model::{Boot, Kind, Sampling, Source, Table, path_name};
use crate::logs::output::{merged, write_csv};

const COLUMNS: &str = "boot core kind label region stat event calls value self worst raw marks \
    coverage seconds metric metric_value metric_marks samples share function file line \
    address caveats";

pub fn print(reports: &[Report<'_>], out: &mut dyn Write) -> Result<()> {
    let mut rows: Vec<Value> = Vec::new();
    for Report { boot, samplings } in reports {
        for table in &boot.tables {
            add_table(&mut rows, boot, table);
        }
        for (source, sampling, hot) in samplings {
            add_sampling(&mut rows, boot, source, sampling, hot);
        }
    }
    write_csv(COLUMNS, &rows, out)
}

fn context(boot: &Boot, label: &str, caveats: Vec<String>) -> Value {
    let caveats: String = [boot.caveats(), caveats].concat().join(", ");
    json!({"boot": boot.number, "core": boot.core, "label": label, "caveats": caveats})
}

fn add_table(rows: &mut Vec<Value>, boot: &Boot, table: &Table) {
    let context: Value = context(boot, table.label.raw(), table.caveats());
    for row in table.rows.values() {
        let is_profile: bool = matches!(table.kind, Kind::Profile { .. });
        let place: Value = json!({
            "kind": table.kind.name(),
            "region": is_profile.then(|| path_name(&row.path)),
            "stat": row.stat,
            "calls": row.calls,
        });
        let place: Value = merged(context.clone(), place);
        for (name, event) in &table.events {
            rows.push(merged(place.clone(), json::figures(boot, row, name, event)));
        }
    }
}

fn add_sampling(
    rows: &mut Vec<Value>,
    boot: &Boot,
    source: &Source,
    sampling: &Sampling,
    hot: &Hot,
) {
    let mut context: Value = context(boot, &source.to_string(), sampling.caveats());
    context["event"] = json!(source.name());
    let mut add = |kind: &str, figures: Value| {
        rows.push(merged(
            merged(context.clone(), json!({"kind": kind})),
            figures,
        ));
    };
    add("sampling", json!({"samples": sampling.total}));
    let lists: Value = json::sampling(source, sampling, hot);
    let entries = |list: &str| lists[list].as_array().into_iter().flatten().cloned();
    for (entry, (path, _)) in entries("regions").zip(&hot.regions) {
        add("region", merged(entry, json!({"region": path_name(path)})));
    }
    for (kind, list) in [
        ("function", "functions"),
        ("inlined", "inlined"),
        ("line", "lines"),
        ("address", "addresses"),
    ] {
        entries(list).for_each(|entry| add(kind, entry));
    }
}

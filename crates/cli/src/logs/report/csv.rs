//! A report for spreadsheets. Each row carries every caveat that applies to it, so that none is
//! lost to a filter.

use std::io::{self, Write};

use serde_json::json;

use super::{Report, json};
use crate::logs::output::Csv;

const COLUMNS: &str = "boot core kind label region stat event calls value self worst raw marks \
    coverage seconds metric metric_value metric_marks samples share function file line \
    address caveats";

pub fn print(reports: &[Report<'_>], out: &mut dyn Write) -> io::Result<()> {
    let mut csv = Csv::new(COLUMNS, reports.iter().map(|it| it.boot), out)?;
    for Report { boot, samplings } in reports {
        let context = |label: &str, caveats: Vec<String>| {
            let caveats = [boot.caveats(), caveats].concat().join(", ");
            json!({
                "boot": boot.number, "core": boot.core, "cpu": boot.origin.cpu,
                "label": label, "caveats": caveats,
            })
        };
        for table in &boot.tables {
            let context = context(table.label.raw(), table.caveats());
            for row in table.rows.values() {
                let place = json!({
                    "kind": table.kind.name(),
                    "region": table.is_profile().then(|| row.path.to_string()),
                    "stat": row.stat,
                    "calls": row.calls,
                });
                for figures in json::figures(table, row) {
                    csv.row(&[&figures, &place, &context])?;
                }
            }
        }
        for (source, sampling, hot) in samplings {
            let mut context = context(&source.to_string(), sampling.caveats());
            context["event"] = json!(source.name());
            csv.row(&[
                &json!({"kind": "sampling", "samples": sampling.total}),
                &context,
            ])?;
            for (path, hits) in &hot.regions {
                let place = json!({"kind": "region", "region": path.to_string()});
                csv.row(&[&json::hits(place, *hits, sampling), &context])?;
            }
            for (kind, _, entries) in json::code_lists(sampling, hot) {
                context["kind"] = kind.into();
                for entry in entries {
                    csv.row(&[&entry, &context])?;
                }
            }
        }
    }
    csv.finish()
}

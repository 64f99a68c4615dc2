//! A report for spreadsheets. Each row carries every caveat that applies to it, so that none is
//! lost to a filter.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::hot::Hot;
use super::{Report, flat, json};
use crate::logs::model::{Sampling, Table, present};
use crate::logs::output::Csv;

const COLUMNS: &str = "boot core kind label region stat event calls value self worst raw marks \
    coverage seconds metric metric_value metric_marks samples share function file line \
    address caveats";

pub fn print(reports: &[Report<'_>], out: &mut dyn Write) -> io::Result<()> {
    let mut samplings = reports.iter().flat_map(|it| &it.samplings);
    let mut tables = reports.iter().flat_map(|it| &it.boot.tables);
    let has_more = samplings.any(|it| it.all.has_stacks || !it.threads.is_empty())
        || tables.clone().any(|it| it.thread.is_some());
    let is_flat = reports.iter().any(|report| report.flat.is_some());
    let columns = String::from_iter(present([
        (true, COLUMNS),
        (has_more, " thread thread_name caller"),
        (
            is_flat || tables.clone().any(Table::has_own_marks),
            " self_marks",
        ),
        (is_flat, " paths calls_per_frame per_frame self_per_frame"),
        (
            tables.clone().any(|table| table.threads.is_some()),
            " threads",
        ),
        (tables.any(Table::has_time), " unit"),
    ]));
    let mut csv = Csv::new(&columns, reports.iter().map(|it| it.boot), out)?;
    for Report {
        boot,
        samplings,
        flat,
    } in reports
    {
        let context = |label: &str, caveats: Vec<String>| {
            let caveats = [boot.caveats(), caveats].concat().join(", ");
            json!({
                "boot": boot.number, "core": boot.core, "cpu": boot.origin.cpu,
                "label": label, "caveats": caveats,
            })
        };
        for table in &boot.tables {
            let mut context = context(table.label.raw(), table.caveats());
            if let Some(thread) = table.thread {
                context["thread"] = json!(thread.number);
                context["thread_name"] = json!(boot.threads.name(thread));
            }
            context["threads"] = json!(table.threads.as_ref().map(|(threads, _)| threads));
            if let Some(flat) = flat.filter(|_| table.is_profile()) {
                for named in flat.list(table) {
                    let place = json!({"kind": "name", "region": named.row.path.to_string()});
                    let head = flat::head(table, &named);
                    for figures in flat::figures(table, &named) {
                        csv.row(&[&figures, &own_marks(&figures), &place, &head, &context])?;
                    }
                }
                continue;
            }
            for row in table.rows.values() {
                let place = json!({
                    "kind": table.kind.name(),
                    "region": table.is_profile().then(|| row.path.to_string()),
                    "stat": row.stat,
                    "calls": row.calls,
                });
                for figures in json::figures(table, row) {
                    csv.row(&[&figures, &own_marks(&figures), &place, &context])?;
                }
            }
        }
        for sampled in samplings {
            let (source, sampling) = (sampled.source, sampled.sampling);
            let mut context = context(&source.to_string(), sampled.caveats());
            context["event"] = json!(source.name());
            csv.row(&[
                &json!({"kind": "sampling", "samples": sampling.total}),
                &context,
            ])?;
            if sampled.threads.is_empty() {
                print_samples(sampling, &sampled.all, &context, &mut csv)?;
            }
            for (thread, hot) in &sampled.threads {
                context["thread"] = json!(thread.number);
                context["thread_name"] = json!(boot.threads.name(*thread));
                let total = json::share(hot.samples, sampling);
                csv.row(&[&json!({"kind": "thread"}), &total, &context])?;
                print_samples(sampling, hot, &context, &mut csv)?;
            }
        }
    }
    csv.finish()
}

/// An empty cell must mean no marks, so it cannot also mean the total's.
fn own_marks(figures: &Value) -> Value {
    json!({"self_marks": figures.get("self").and(figures.get("marks"))})
}

fn print_samples(all: &Sampling, hot: &Hot, context: &Value, csv: &mut Csv<'_>) -> io::Result<()> {
    for (path, hits) in &hot.regions {
        let place = json!({"kind": "region", "region": path.to_string()});
        csv.row(&[&json::hits(place, *hits, all), context])?;
    }
    for (kind, _, entries) in json::code_lists(all, hot) {
        for entry in entries {
            csv.row(&[&entry, &json!({"kind": kind}), context])?;
        }
    }
    for it in &hot.inclusive {
        let place = json!({"kind": "inclusive", "function": it.function});
        csv.row(&[&json::hits(place, it.hits, all), context])?;
        for (caller, hits) in &it.callers {
            let place = json!({"kind": "caller", "function": it.function, "caller": caller});
            csv.row(&[&place, &json::share(hits.total, all), context])?;
        }
    }
    Ok(())
}

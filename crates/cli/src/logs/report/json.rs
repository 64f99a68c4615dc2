//! A report for programs.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tickmark::Count;

use super::Report;
use super::hot::{Hits, Hot};
use crate::logs::model::{Boot, Cell, Event, Kind, Row, Sampling, Source, Table};
use crate::logs::output::merged;
use crate::logs::read::Log;
use crate::logs::text::{Text, percent};

pub fn log(log: &Log, reports: &[Report<'_>]) -> Value {
    let boots: Value = reports.iter().map(report).collect();
    let head: Value = json!({"boots": boots, "boots_in_file": log.boots_seen});
    merged(head, log.problems.json())
}

fn report(Report { boot, samplings }: &Report<'_>) -> Value {
    let tables = |kind: &str| -> Value {
        let tables = boot.tables.iter().filter(|it| it.kind.name() == kind);
        tables.map(|it| table(boot, it)).collect()
    };
    let samplings = samplings
        .iter()
        .map(|(source, it, hot)| sampling(source, it, hot));
    let results: Value = json!({
        "counts": tables("counts"),
        "benchmarks": tables("benchmark"),
        "profiles": tables("profile"),
        "samplings": samplings.collect::<Value>(),
    });
    merged(boot.json(), results)
}

fn table(boot: &Boot, table: &Table) -> Value {
    let events = |row: &Row| -> Value {
        let events = table.events.iter();
        events
            .map(|(name, event)| figures(boot, row, name, event))
            .collect()
    };
    let body: Value = match table.kind {
        Kind::Counts => json!({"events": table.rows.get(&0).map(events)}),
        Kind::Benchmark { repeats } => {
            let stats = table
                .rows
                .values()
                .map(|row| (row.stat.unwrap_or(""), events(row)));
            merged(json!({"repeats": repeats}), stats.collect())
        }
        Kind::Profile { frames, drops } => {
            let probes = table.events.iter().filter_map(|(name, event)| {
                Some(merged(json!({"event": name}), json!(event.probe?)))
            });
            let regions = table.rows.iter().map(|(id, row)| {
                json!({"id": id, "path": row.path, "calls": row.calls, "events": events(row)})
            });
            json!({
                "frames": frames,
                "drops": drops,
                "probes": probes.collect::<Value>(),
                "regions": regions.collect::<Value>(),
            })
        }
    };
    let head: Value =
        json!({"label": table.label, "complete": table.is_whole(), "caveats": table.caveats()});
    merged(head, body)
}

/// One event's figures in one row. What is not known is null.
pub fn figures(boot: &Boot, row: &Row, name: &Text, event: &Event) -> Value {
    let cell: &Cell = row.cell(name);
    let coverage = |count: Count| percent(count.coverage().into(), Count::FULL_COVERAGE.into());
    let mut figures: Value = json!({
        "event": name,
        "value": cell.value(),
        "raw": cell.count.map(Count::raw),
        "marks": cell.mark_names(),
        "coverage": cell.count.and_then(coverage),
    });
    if let Some((own, worst)) = cell.value().and(cell.own.zip(cell.worst)) {
        figures = merged(figures, json!({"self": own, "worst": worst}));
    }
    if let Some(elapsed) = row.elapsed(name, event, boot.clock_hz) {
        figures["seconds"] = elapsed.duration().as_secs_f64().into();
    }
    if let Some((metric, per)) = row.metric(name, event) {
        let marks: BTreeSet<Text> = [cell, per].into_iter().flat_map(Cell::mark_names).collect();
        figures["metric"] = metric.kind().name().into();
        figures["metric_value"] = (metric.hundredths() as f64 / 100.0).into();
        figures["metric_marks"] = json!(marks);
    }
    figures
}

pub fn sampling(source: &Source, sampling: &Sampling, hot: &Hot) -> Value {
    fn list<K>(list: &[(K, Hits)], all: u64, key: impl Fn(&K) -> Value) -> Value {
        let entry = |(name, hits): &(K, Hits)| -> Value {
            let share: Option<f64> =
                percent(hits.total, all).map(|it| (it * 100.0).round() / 100.0);
            merged(
                key(name),
                json!({"samples": hits.total, "self": hits.own, "share": share}),
            )
        };
        list.iter().map(entry).collect()
    }
    let source: Value = match source {
        Source::Overflow { event, period } => json!({"event": event, "period": period}),
        Source::Timer { hz } => json!({"event": source.name(), "hz": hz}),
    };
    let all: u64 = sampling.total;
    let samples: Value = json!({
        "samples": all,
        "lost_on_device": sampling.lost_on_device,
        "lost_in_log": sampling.lost_in_log,
        "regions": list(&hot.regions, all, |path| json!({"path": path})),
        "functions": list(&hot.functions, all, |it| json!({"function": it})),
        "inlined": list(&hot.inlined, all, |it| json!({"function": it})),
        "lines": list(&hot.lines, all, |it| json!({"file": it.file, "line": it.number, "function": it.function})),
        "addresses": list(&hot.addresses, all, |it| json!({"address": format!("{it:#010x}")})),
    });
    merged(source, samples)
}

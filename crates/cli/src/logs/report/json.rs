//! Prints a report as JSON.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Value, json};
use tickmark::Count;

use super::Report;
use super::flat::{self, Flat};
use super::hot::{Hits, Hot, Sampled};
use crate::logs::json::Object;
use crate::logs::model::{Boot, Cell, History, Kind, Row, Sampling, Source, Table};
use crate::logs::output::merged;
use crate::logs::read::Log;
use crate::logs::text::{Text, percent};

pub fn log<'r>(log: &Log, reports: &'r [Report<'_>]) -> Object<'r> {
    Object::default()
        .list("boots", reports.iter().map(report))
        .and(json!({"boots_in_file": log.boots_seen}))
        .and(log.problems.json())
}

fn report<'r>(
    Report {
        boot,
        samplings,
        flat,
    }: &'r Report<'_>,
) -> Object<'r> {
    let tables = |kind: &'static str| {
        let tables = boot.tables.iter().filter(move |it| it.kind.name() == kind);
        tables.map(|it| table(it, boot.clock_hz, *flat))
    };
    let samplings = samplings.iter().map(|it| sampling(boot, it));
    Object::from(boot.json())
        .list("counts", tables("counts"))
        .list("benchmarks", tables("benchmark"))
        .list("profiles", tables("profile"))
        .list("samplings", samplings)
        .list("histories", boot.histories.iter().map(History::json))
}

fn table(table: &Table, boot_hz: Option<u64>, flat: Option<Flat>) -> Object<'_> {
    let is_complete = table.is_whole() && !table.is_ambiguous && !table.lacks_frames();
    let mut head =
        json!({"label": table.label, "complete": is_complete, "caveats": table.caveats()});
    if let Some(thread) = table.thread {
        head["thread"] = thread.number.into();
    }
    if let Some((threads, _)) = table.threads {
        head["threads"] = threads.into();
    }
    if table.clock_hz != boot_hz {
        head["clock_hz"] = table.clock_hz.into();
    }
    if let Kind::Benchmark { repeats } = table.kind {
        head["repeats"] = repeats.into();
    }
    let Kind::Profile { frames, drops } = table.kind else {
        return table.rows.values().fold(head.into(), |object, row| {
            object.list(row.stat.unwrap_or("events"), figures(table, row))
        });
    };
    let probes = table
        .events
        .iter()
        .filter_map(|(name, event)| Some(merged(event.unit.json(name), json!(event.probe?))));
    let regions = table.rows.iter().map(|(id, row)| {
        Object::from(json!({"id": id, "path": row.path, "calls": row.calls}))
            .list("events", figures(table, row))
    });
    let sizes = match &table.summed {
        Some(summed) => json!({"frames": frames, "drops": null, "summed": summed}),
        None => json!({"frames": frames, "drops": drops}),
    };
    let object = Object::from(head).and(sizes).list("probes", probes);
    let Some(flat) = flat else {
        return object.list("regions", regions);
    };
    let names = flat.list(table).into_iter().map(|named| {
        let events = flat::figures(table, &named).into_iter();
        Object::from(flat::head(table, &named)).list("events", events)
    });
    object.list("names", names)
}

/// Each event's figures in one row. What is not known is null.
pub fn figures<'t>(table: &'t Table, row: &'t Row) -> impl Iterator<Item = Value> {
    let coverage = |count: Count| percent(count.coverage().into(), Count::FULL_COVERAGE.into());
    table.events.iter().map(move |(name, event)| {
        let cell = row.cell(name);
        let mut figures = json!({
            "event": name,
            "value": cell.value(),
            "raw": cell.count.map(Count::raw),
            "marks": cell.mark_names(),
            "coverage": cell.count.and_then(coverage),
        });
        if cell.value().and(cell.own).is_some() {
            figures["self"] = cell.own_value().into();
            figures["worst"] = cell.worst.into();
        }
        if let Some(own) = &cell.with_own_marks {
            figures["self_marks"] = json!(own.mark_names());
        }
        if let Some(elapsed) = row.elapsed(name, event, table.clock_hz) {
            figures["seconds"] = elapsed.duration().as_secs_f64().into();
        }
        if let Some(unit) = event.unit.name() {
            figures["unit"] = unit.into();
            figures["seconds"] = json!(
                cell.value()
                    .map(|it| Duration::from_nanos(it).as_secs_f64())
            );
        }
        if let Some((metric, per)) = row.metric(name, event) {
            let marks: BTreeSet<_> = [cell, per].into_iter().flat_map(Cell::mark_names).collect();
            figures["metric"] = metric.kind().name().into();
            figures["metric_value"] = (metric.hundredths() as f64 / 100.0).into();
            figures["metric_marks"] = json!(marks);
        }
        figures
    })
}

fn sampling<'s>(boot: &'s Boot, sampled: &'s Sampled<'_>) -> Object<'s> {
    let (source, sampling) = (sampled.source, sampled.sampling);
    let mut head = match source {
        Source::Overflow { event, period } => json!({"event": event, "period": period}),
        Source::Timer { hz } => json!({"event": source.name(), "hz": hz}),
    };
    head["samples"] = sampling.total.into();
    head["lost_on_device"] = sampling.lost_on_device.into();
    head["lost_in_log"] = sampling.lost_in_log.into();
    if sampling.possibly_lost > 0 {
        head["possibly_lost"] = sampling.possibly_lost.into();
    }
    if let Some(frames) = sampling.frames {
        head["frames"] = json!(frames);
        head["caveats"] = json!(sampled.caveats());
    }
    let object = lists(head, sampling, &sampled.all);
    let threads = sampled.threads.iter().map(|(thread, hot)| {
        let head = json!({"thread": thread.number, "name": boot.threads.name(*thread)});
        lists(merged(head, share(hot.samples, sampling)), sampling, hot)
    });
    match sampled.threads.is_empty() {
        true => object,
        false => object.list("threads", threads),
    }
}

/// `head`, followed by each list of these samples.
fn lists<'s>(head: Value, sampling: &'s Sampling, hot: &'s Hot) -> Object<'s> {
    let regions = entries(&hot.regions, sampling, |path| json!({"path": path}));
    let mut object = Object::from(head).list("regions", regions);
    for (_, key, list) in code_lists(sampling, hot) {
        object = object.list(key, list);
    }
    if hot.inclusive.is_empty() {
        return object;
    }
    let inclusive = hot.inclusive.iter().map(|it| {
        let callers = it
            .callers
            .iter()
            .map(|(caller, hits)| merged(json!({"function": caller}), share(hits.total, sampling)));
        let function = hits(json!({"function": it.function}), it.hits, sampling);
        Object::from(function).list("callers", callers)
    });
    let cuts = hot.cuts.iter().map(|(cut, it)| (cut.name(), *it));
    let object = object.and(json!({"cut_short": Value::from_iter(cuts)}));
    object.list("inclusive", inclusive)
}

type Entries<'s> = Box<dyn Iterator<Item = Value> + 's>;

/// The lists of functions, lines and addresses, each with its `kind` in CSV and its key in JSON.
pub fn code_lists<'s>(
    sampling: &'s Sampling,
    hot: &'s Hot,
) -> [(&'static str, &'static str, Entries<'s>); 4] {
    let function = |name: &Text| json!({"function": name});
    let lines = entries(&hot.lines, sampling, |frame| {
        let (file, line) = frame.line.clone().unzip();
        json!({"file": file, "line": line, "function": frame.function})
    });
    let addresses = entries(
        &hot.addresses,
        sampling,
        |it| json!({"address": format!("{it:#010x}")}),
    );
    [
        (
            "function",
            "functions",
            entries(&hot.functions, sampling, function),
        ),
        (
            "inlined",
            "inlined",
            entries(&hot.inlined, sampling, function),
        ),
        ("line", "lines", lines),
        ("address", "addresses", addresses),
    ]
}

fn entries<'s, K>(list: &'s [(K, Hits)], all: &'s Sampling, place: fn(&K) -> Value) -> Entries<'s> {
    Box::new(list.iter().map(move |(key, it)| hits(place(key), *it, all)))
}

/// `place`, with the samples that fell there.
pub fn hits(place: Value, hits: Hits, all: &Sampling) -> Value {
    let figures = json!({"samples": hits.total, "self": hits.own});
    merged(merged(place, figures), share(hits.total, all))
}

pub fn share(samples: u64, all: &Sampling) -> Value {
    let share = percent(samples, all.total).map(|it| (it * 100.0).round() / 100.0);
    json!({"samples": samples, "share": share})
}

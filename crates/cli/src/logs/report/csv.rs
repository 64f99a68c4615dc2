//! A report for spreadsheets. Each row carries every caveat that applies to it, so that none is
//! lost to a filter.

use std::io::{self, Write};

use serde::Serialize;

use super::contents::Report;
use super::figures::{Entries, Entry, Figures, NameFigures, Share};
use super::flat::Flat;
use super::hot::Sampled;
use crate::logs::csv::Csv;
use crate::logs::model::{Boot, Table, Thread};
use crate::text::{Text, applicable};

const COLUMNS: &str = "boot core kind label region stat event calls value self worst raw marks \
    coverage seconds metric metric_value metric_marks samples share function file line \
    address caveats";

/// The columns that all the rows of a table or of a sampling share.
#[derive(Serialize)]
struct Context<'b> {
    boot: u64,
    core: &'b Option<Text>,
    cpu: Option<u64>,
    label: &'b str,
    caveats: String,
    thread: Option<u64>,
    thread_name: Option<&'b Text>,
    threads: Option<u64>,
    event: Option<Text>,
}

impl<'b> Context<'b> {
    fn new(boot: &'b Boot, label: &'b str, thread: Option<Thread>, caveats: Vec<String>) -> Self {
        Self {
            boot: boot.number,
            core: &boot.core,
            cpu: boot.origin.cpu,
            label,
            caveats: [boot.caveats(), caveats].concat().join(", "),
            thread: thread.map(|thread| thread.number),
            thread_name: thread.and_then(|thread| boot.threads.name(thread)),
            threads: None,
            event: None,
        }
    }
}

/// The columns that say what a row stands for, where JSON says so by nesting.
#[derive(Default, Serialize)]
struct Subject<'b> {
    kind: &'static str,
    region: Option<String>,
    stat: Option<&'static str>,
    calls: Option<u64>,
    samples: Option<u64>,
    caller: Option<&'b Text>,
}

impl Subject<'_> {
    fn new(kind: &'static str) -> Self {
        Self {
            kind,
            ..Self::default()
        }
    }
}

pub fn print(reports: &[Report<'_>], out: &mut dyn Write) -> io::Result<()> {
    let boots = reports.iter().map(|report| report.boot);
    let mut csv = Csv::new(&columns(reports), boots, out)?;
    for report in reports {
        for table in &report.boot.tables {
            print_table(report.boot, table, report.flat, &mut csv)?;
        }
        for sampled in &report.samplings {
            print_sampling(report.boot, sampled, &mut csv)?;
        }
    }
    csv.finish()
}

fn columns(reports: &[Report<'_>]) -> String {
    let mut samplings = reports.iter().flat_map(|report| &report.samplings);
    let tables = reports.iter().flat_map(|report| &report.boot.tables);
    let any_table = |test: fn(&Table) -> bool| tables.clone().any(test);
    let has_threads_or_stacks = any_table(|table| table.thread.is_some())
        || samplings.any(|sampled| sampled.all.has_stacks || !sampled.threads.is_empty());
    let is_flat = reports.iter().any(|report| report.flat.is_some());
    String::from_iter(applicable([
        (true, COLUMNS),
        (has_threads_or_stacks, " thread thread_name caller"),
        (is_flat || any_table(Table::has_own_marks), " self_marks"),
        (is_flat, " paths calls_per_frame per_frame self_per_frame"),
        (any_table(|table| table.threads.is_some()), " threads"),
        (any_table(Table::has_time), " unit"),
    ]))
}

/// An empty cell must mean no marks, so a self cost repeats those of its total.
fn print_table(
    boot: &Boot,
    table: &Table,
    flat: Option<Flat>,
    csv: &mut Csv<'_>,
) -> io::Result<()> {
    let context = Context {
        threads: table.threads.as_ref().map(|(threads, _)| *threads),
        ..Context::new(boot, table.label.raw(), table.thread, table.caveats())
    };
    if let Some(flat) = flat.filter(|_| table.is_profile()) {
        for named in flat.list(table) {
            let name = NameFigures::of(table, &named);
            let subject = Subject {
                region: Some(named.row.path.to_string()),
                ..Subject::new("name")
            };
            for figures in Figures::of_name(table, &named) {
                csv.row((figures.with_self_marks(), &name, &subject, &context))?;
            }
        }
        return Ok(());
    }
    for row in table.rows.values() {
        let subject = Subject {
            region: table.is_profile().then(|| row.path.to_string()),
            stat: row.stat,
            calls: row.calls,
            ..Subject::new(table.kind.name())
        };
        for figures in Figures::of_row(table, row) {
            csv.row((figures.with_self_marks(), &subject, &context))?;
        }
    }
    Ok(())
}

fn print_sampling(boot: &Boot, sampled: &Sampled<'_>, csv: &mut Csv<'_>) -> io::Result<()> {
    let (label, all) = (sampled.source.to_string(), sampled.sampling);
    let context = |thread| Context {
        event: Some(sampled.source.name()),
        ..Context::new(boot, &label, thread, sampled.caveats())
    };
    let subject = Subject {
        samples: Some(all.total),
        ..Subject::new("sampling")
    };
    csv.row((subject, context(None)))?;
    if sampled.threads.is_empty() {
        let hot = &sampled.all;
        return print_samples(Entries { hot, all }, &context(None), csv);
    }
    for (thread, hot) in &sampled.threads {
        let context = context(Some(*thread));
        csv.row((
            Share::new(hot.samples, all),
            Subject::new("thread"),
            &context,
        ))?;
        print_samples(Entries { hot, all }, &context, csv)?;
    }
    Ok(())
}

fn print_samples(entries: Entries<'_>, context: &Context<'_>, csv: &mut Csv<'_>) -> io::Result<()> {
    let Entries { hot, all } = entries;
    for (path, hits) in &hot.regions {
        let subject = Subject {
            region: Some(path.to_string()),
            ..Subject::new("region")
        };
        csv.row((Share::of_hits(*hits, all), subject, context))?;
    }
    let mut row = |subject: Subject<'_>, entry: Entry<'_>| csv.row((entry, subject, context));
    (entries.functions()).try_for_each(|entry| row(Subject::new("function"), entry))?;
    (entries.inlined()).try_for_each(|entry| row(Subject::new("inlined"), entry))?;
    (entries.lines()).try_for_each(|entry| row(Subject::new("line"), entry))?;
    (entries.addresses()).try_for_each(|entry| row(Subject::new("address"), entry))?;
    for callee in &hot.inclusive {
        let entry = |share| Entry::of_function(&callee.function, share);
        row(
            Subject::new("inclusive"),
            entry(Share::of_hits(callee.hits, all)),
        )?;
        for (caller, hits) in &callee.callers {
            let subject = Subject {
                caller: Some(caller),
                ..Subject::new("caller")
            };
            row(subject, entry(Share::new(hits.total, all)))?;
        }
    }
    Ok(())
}

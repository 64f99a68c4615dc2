//! A report for people.

use std::io::{self, Write};

use super::hot::{Hits, Hot};
use super::{Report, brief};
use crate::grid::Grid;
use crate::logs::model::{Boot, Cell, Event, Kind, MEDIAN, Path, Row, STATS, Sampling, Table};
use crate::logs::output::heading;
use crate::logs::text::{Text, counted, grouped, joined, percent};

pub fn print(reports: &[Report<'_>], out: &mut dyn Write) -> io::Result<()> {
    for (position, Report { boot, samplings }) in reports.iter().enumerate() {
        if reports.len() > 1 {
            let gap = if position == 0 { "" } else { "\n" };
            write!(out, "{gap}boot {}: ", boot.number)?;
        }
        let title = format!("{}{}{}", boot.core_name(), boot.origin, at(boot.clock_hz));
        heading(&title, &boot.caveats(), out)?;
        for table in &boot.tables {
            print_table(boot, table, out)?;
        }
        for (number, (source, sampling, hot)) in (1..).zip(samplings) {
            let samples = counted(sampling.total, "sample");
            heading(
                &format!("\nsampling {number}: {samples}, {source}"),
                &sampling.caveats(),
                out,
            )?;
            print_samples(sampling, hot, out)?;
        }
    }
    Ok(())
}

fn at(clock_hz: Option<u64>) -> String {
    clock_hz.map_or_else(String::new, |hz| format!(" at {} MHz", hz as f64 / 1e6))
}

fn print_table(boot: &Boot, table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let (size, figures): (_, &[&str]) = match table.kind {
        Kind::Counts => (String::new(), &["count"]),
        Kind::Benchmark { repeats } => (format!(", {}", counted(repeats, "repeat")), &STATS),
        Kind::Profile { frames, .. } => (format!(", {}", counted(frames, "frame")), &[]),
    };
    let clock = at(table.clock_hz.filter(|_| boot.clock_hz.is_none()));
    heading(
        &format!("\n{}{size}{clock}", table.title()),
        &table.caveats(),
        out,
    )?;
    if let Kind::Profile { .. } = table.kind {
        // One row is enough to say that an event has no figures, if another event shows the tree.
        let is_blank = !table.events.keys().any(|name| table.has_values(name));
        for (position, (name, event)) in table.events.iter().enumerate() {
            let shows_tree = table.has_values(name) || (is_blank && position == 0);
            print_tree(table, name, event, shows_tree, out)?;
        }
        return Ok(());
    }
    let mut grid = Grid::new(figures, &["event", "metric", "notes"]);
    for (name, event) in &table.events {
        let rows = || table.rows.values();
        let typical = rows().filter(|row| row.stat.is_none_or(|stat| stat == MEDIAN));
        let metric: String = typical.map(|row| metric(table, row, name, event)).collect();
        let notes = rows().map(|row| (row.stat, notes(row, name, event)));
        let notes = notes.filter(|(_, notes)| !notes.is_empty());
        let notes = notes.map(|(stat, notes)| joined(stat.into_iter().chain([&*notes]), " "));
        let figures = rows().map(|row| row.cell(name).figure());
        grid.push(figures.chain([name.to_string(), metric, joined(notes, "  ")]));
    }
    grid.print(out)
}

fn print_tree(
    table: &Table,
    name: &Text,
    event: &Event,
    shows_tree: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let title = name.to_string();
    let mut grid = Grid::new(
        &["calls", "total", "share", "self", "worst"],
        &[&title, "metric", "notes"],
    );
    let whole = table.rows.get(&0).and_then(|row| row.cell(name).value());
    for row in table
        .rows
        .values()
        .take(if shows_tree { usize::MAX } else { 1 })
    {
        let cell = row.cell(name);
        let figure =
            |figure: Option<u64>| cell.value().and(figure).map(grouped).unwrap_or_default();
        grid.push([
            row.calls.map_or_else(|| Cell::LOST.figure(), grouped),
            cell.figure(),
            cell.value()
                .zip(whole)
                .map(|(part, whole)| share(part, whole))
                .unwrap_or_default(),
            figure(cell.own),
            figure(cell.worst),
            indented(row.path),
            metric(table, row, name, event),
            notes(row, name, event),
        ]);
    }
    writeln!(out)?;
    grid.print(out)
}

/// The event's ratio, or the time that its cycles took.
fn metric(table: &Table, row: &Row, name: &Text, event: &Event) -> String {
    let time = || Some(format!("{:#}", row.elapsed(name, event, table.clock_hz)?));
    let ratio = row.metric(name, event).map(|(it, _)| format!("{it:#}"));
    ratio.or_else(time).unwrap_or_default()
}

fn notes(row: &Row, name: &Text, event: &Event) -> String {
    let notes = row.cell(name).notes();
    // The denominator may have faults that this count has not.
    let of_ratio = row.metric(name, event).map(|(_, per)| per.notes());
    match of_ratio.filter(|it| !it.is_empty() && *it != notes) {
        Some(of_ratio) => format!("{notes}  ratio {of_ratio}").trim_start().into(),
        None => notes,
    }
}

fn share(part: u64, whole: u64) -> String {
    percent(part, whole).map_or_else(String::new, |percent| format!("{percent:.1}%"))
}

fn indented(path: Path) -> String {
    let name = path
        .last()
        .map_or_else(|| path.to_string(), Text::to_string);
    "  ".repeat(path.depth()) + &name
}

fn print_samples(sampling: &Sampling, hot: &Hot, out: &mut dyn Write) -> io::Result<()> {
    let mut list = |has_own: bool, words: &[&str], rows: Vec<(Hits, Vec<String>)>| {
        if rows.is_empty() {
            return Ok(());
        }
        let mut grid = Grid::new(&["samples", "share", "self"], words);
        for (hits, words) in rows {
            let own = if has_own {
                grouped(hits.own)
            } else {
                String::new()
            };
            let figures = [grouped(hits.total), share(hits.total, sampling.total), own];
            grid.push(figures.into_iter().chain(words));
        }
        writeln!(out)?;
        grid.print(out)
    };
    list(
        true,
        &["region"],
        described(&hot.regions, |path| vec![indented(*path)]),
    )?;
    let short = |function: &Text| brief::function(&function.to_string());
    for (title, functions) in [
        ("function", &hot.functions),
        ("inlined function", &hot.inlined),
    ] {
        list(true, &[title], described(functions, |it| vec![short(it)]))?;
    }
    let lines = described(&hot.lines, |line| {
        vec![
            format!("{}:{}", brief::file(&line.file.to_string()), line.number),
            short(&line.function),
        ]
    });
    list(false, &["line", "function"], lines)?;
    let addresses = described(&hot.addresses, |address| vec![format!("{address:#010x}")]);
    list(
        false,
        &["address (give --elf for functions and lines)"],
        addresses,
    )
}

fn described<K>(list: &[(K, Hits)], words: impl Fn(&K) -> Vec<String>) -> Vec<(Hits, Vec<String>)> {
    list.iter().map(|(key, hits)| (*hits, words(key))).collect()
}

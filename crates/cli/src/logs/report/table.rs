//! Prints a report as tables.

use std::io::{self, Write};

use super::brief;
use super::cells::{metric, notes, share};
use super::contents::Report;
use super::flat::Flat;
use super::hot::{Hits, Hot, Sampled};
use crate::grid::Grid;
use crate::logs::model::{Boot, Cell, Event, Kind, Path, STATS, Sampling, Table};
use crate::logs::output::{boot_heading, heading};
use crate::logs::symbols::Frame;
use crate::text::{Text, at, counted, grouped, joined};

pub fn print(reports: &[Report<'_>], out: &mut dyn Write) -> io::Result<()> {
    let boots = Vec::from_iter(reports.iter().map(|report| report.boot));
    for (
        position,
        Report {
            boot,
            samplings,
            flat,
        },
    ) in reports.iter().enumerate()
    {
        boot_heading(&boots, position, out)?;
        for table in &boot.tables {
            print_table(boot, table, *flat, out)?;
        }
        for history in &boot.histories {
            let (name, frames) = (
                history.name(&boot.threads),
                counted(history.frames, "frame"),
            );
            let title = format!("\nframes {name}, {frames}: see `tickmark frames`");
            heading(&title, &history.caveats(), out)?;
        }
        for (number, sampled) in (1..).zip(samplings) {
            print_sampling(boot, number, sampled, out)?;
        }
    }
    Ok(())
}

fn print_table(
    boot: &Boot,
    table: &Table,
    flat: Option<Flat>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (size, figures): (_, &[&str]) = match table.kind {
        Kind::Counts => (String::new(), &["count"]),
        Kind::Benchmark { repeats } => (format!(", {}", counted(repeats, "repeat")), &STATS),
        Kind::Profile { frames, .. } if table.summed.is_some() => {
            let (frames, chosen) = (counted(frames, "frame"), table.chosen());
            let chosen = chosen.map(|chosen| format!(" ({chosen})"));
            (
                format!(", summed from {frames}{}", chosen.unwrap_or_default()),
                &[],
            )
        }
        Kind::Profile { frames, .. } => (format!(", {}", counted(frames, "frame")), &[]),
    };
    let clock = at(table.clock_hz.filter(|_| boot.clock_hz.is_none()));
    let title = format!("\n{}{size}{clock}", table.title());
    heading(&title, &table.caveats(), out)?;
    if table.is_profile() {
        // One row is enough to say that an event has no figures, if another event shows the tree.
        let is_blank = !table.events.keys().any(|name| table.has_values(name));
        for (position, (name, event)) in table.events.iter().enumerate() {
            let shows_tree = table.has_values(name) || (is_blank && position == 0);
            let rows = if shows_tree { usize::MAX } else { 1 };
            writeln!(out)?;
            match flat.filter(|_| shows_tree) {
                Some(flat) => flat.print(table, (name, event), out)?,
                None => tree(table, name, event, rows).print(out)?,
            }
        }
        return Ok(());
    }
    let mut grid = Grid::new(figures, &["event", "metric", "notes"]);
    for (name, event) in &table.events {
        let rows = || table.rows.values();
        let typical = rows().filter(|row| row.is_typical());
        let metric: String = typical
            .map(|row| metric(table, row, name, event, 1))
            .collect();
        let notes = rows().map(|row| (row.stat, notes(row, name, event)));
        let notes = notes.filter(|(_, notes)| !notes.is_empty());
        let notes = notes.map(|(stat, notes)| joined(stat.into_iter().chain([&*notes]), " "));
        let figures = rows().map(|row| row.cell(name).figure());
        grid.push(figures.chain([name.to_string(), metric, joined(notes, "  ")]));
    }
    grid.print(out)
}

/// The first `rows` regions of a profile, for one event.
fn tree(table: &Table, name: &Text, event: &Event, rows: usize) -> Grid {
    let figures = ["calls", "total", "share", "self", "worst"];
    let mut grid = Grid::new(&figures, &[&name.to_string(), "metric", "notes"]);
    let whole = table.rows.get(&0).and_then(|row| row.cell(name).value());
    for row in table.rows.values().take(rows) {
        let cell = row.cell(name);
        let figure =
            |value: Option<u64>| value.map(|value| cell.unit.show(value)).unwrap_or_default();
        let shares = cell.value().zip(whole);
        grid.push([
            row.calls.map_or_else(|| Cell::LOST.figure(), grouped),
            cell.figure(),
            shares.map_or_else(String::new, |(part, whole)| share(part, whole)),
            figure(cell.own_value()),
            figure(cell.value().and(cell.worst)),
            indented(row.path),
            metric(table, row, name, event, 1),
            notes(row, name, event),
        ]);
    }
    grid
}

fn indented(path: Path) -> String {
    let name = path.last().map_or(Path::ROOT.to_string(), Text::to_string);
    "  ".repeat(path.depth()) + &name
}

fn print_sampling(
    boot: &Boot,
    number: u64,
    sampled: &Sampled<'_>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (sampling, source) = (sampled.sampling, sampled.source);
    let samples = counted(sampling.total, "sample");
    let frames = sampling.frames.map(|frames| format!(" ({frames})"));
    let title = format!(
        "\nsampling {number}: {samples}, {source}{}",
        frames.unwrap_or_default()
    );
    heading(&title, &sampled.caveats(), out)?;
    if sampled.threads.is_empty() {
        return print_samples(sampling, &sampled.all, out);
    }
    let mut grid = Grid::new(&["samples", "share"], &["thread"]);
    for (thread, Hot { samples, .. }) in &sampled.threads {
        let share = share(*samples, sampling.total);
        grid.push([grouped(*samples), share, boot.threads.title(*thread)]);
    }
    writeln!(out)?;
    grid.print(out)?;
    sampled.threads.iter().try_for_each(|(thread, hot)| {
        writeln!(out, "\nsampling {number}, {}", boot.threads.title(*thread))?;
        print_samples(sampling, hot, out)
    })
}

fn print_callers(sampling: &Sampling, hot: &Hot, out: &mut dyn Write) -> io::Result<()> {
    let heading = "function with all that it calls";
    let mut grid = Grid::new(&["inclusive", "share", "self"], &[heading]);
    let mut row = |samples: u64, own: String, prefix: &str, name: &Text| {
        let name = format!("{prefix}{}", brief::function(&name.to_string()));
        grid.push([grouped(samples), share(samples, sampling.total), own, name]);
    };
    for callee in &hot.inclusive {
        row(
            callee.hits.total,
            grouped(callee.hits.own),
            "",
            &callee.function,
        );
        for (caller, hits) in &callee.callers {
            row(hits.total, String::new(), "  from ", caller);
        }
    }
    writeln!(out)?;
    grid.print(out)
}

fn print_samples(sampling: &Sampling, hot: &Hot, out: &mut dyn Write) -> io::Result<()> {
    let function = |name: &Text| vec![brief::function(&name.to_string())];
    let line = |frame: &Frame| {
        let (file, number) = frame.line.clone().unwrap_or_default();
        let place = format!("{}:{number}", brief::file(&file.to_string()));
        [vec![place], function(&frame.function)].concat()
    };
    let regions = described(&hot.regions, |path| vec![indented(*path)]);
    let addresses = described(&hot.addresses, |address| vec![format!("{address:#010x}")]);
    let address = match hot.has_stacks {
        true => "address (give --elf for functions, lines and callers)",
        false => "address (give --elf for functions and lines)",
    };
    let lists: [(&[&str], _, _); 5] = [
        (&["region"], regions, true),
        (&["function"], described(&hot.functions, function), true),
        (
            &["inlined function"],
            described(&hot.inlined, function),
            true,
        ),
        (&["line", "function"], described(&hot.lines, line), false),
        (&[address], addresses, false),
    ];
    for (headings, rows, has_own) in lists.into_iter().filter(|(_, rows, _)| !rows.is_empty()) {
        let mut grid = Grid::new(&["samples", "share", "self"], headings);
        for (hits, words) in rows {
            let own = has_own.then_some(hits.own).map(grouped).unwrap_or_default();
            let figures = [grouped(hits.total), share(hits.total, sampling.total), own];
            grid.push(figures.into_iter().chain(words));
        }
        writeln!(out)?;
        grid.print(out)?;
    }
    match hot.inclusive.is_empty() {
        true => Ok(()),
        false => print_callers(sampling, hot, out),
    }
}

fn described<K>(list: &[(K, Hits)], words: impl Fn(&K) -> Vec<String>) -> Vec<(Hits, Vec<String>)> {
    list.iter().map(|(key, hits)| (*hits, words(key))).collect()
}

//! Prints a summary each second, where the output is no terminal.

use std::io::Write;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::arrivals::Arrival;
use super::controls::{Controls, View};
use super::elf_file::ElfFile;
use super::page::Page;
use super::senders::Senders;
use super::sheet::{Kind, Sheet};
use super::snapshot::Snapshot;
use crate::grid::Grid;
use crate::logs::output::heading;
use crate::logs::symbols::Program;
use crate::text::counted;

const PERIOD: Duration = Duration::from_secs(1);
const MOST_SUBJECTS: usize = 16;

/// The views in a summary, each with how many of its rows.
const VIEWS: [(View, usize); 3] = [(View::Flat, 5), (View::Slowest, 1), (View::Functions, 5)];

pub fn run(
    arrivals: &Receiver<Arrival>,
    senders: &mut Senders,
    elf: &mut ElfFile<'_>,
    mut controls: Controls,
    out: &mut dyn Write,
) -> Result<()> {
    // Whoever waits for a port to open learns of it at once.
    senders.take(arrivals.recv()?)?;
    writeln!(out, "{}", senders.status)?;
    let mut seen = None;
    while !senders.has_ended {
        out.flush()?;
        senders.take_for(arrivals, PERIOD)?;
        if seen.replace(senders.arrivals) == Some(senders.arrivals) {
            writeln!(out, "{}: nothing new", senders.status)?;
            continue;
        }
        elf.refresh();
        let snapshot = Snapshot::of(senders, &elf.program, &controls.waits)?;
        if senders.has_ended && snapshot.runs.is_empty() {
            let page = Page::of(&snapshot, &controls, &elf.program)?;
            bail!("{}", page.caveats.first().unwrap_or(&page.summary));
        }
        summarise(&snapshot, &mut controls, &elf.program, out)?;
    }
    Ok(())
}

fn summarise(
    snapshot: &Snapshot,
    controls: &mut Controls,
    program: &Program,
    out: &mut dyn Write,
) -> Result<()> {
    let subjects = snapshot.subjects();
    if subjects.is_empty() {
        let page = Page::of(snapshot, controls, program)?;
        heading(
            &format!("{}: {}", page.title, page.summary),
            &page.caveats,
            out,
        )?;
    }
    for (place, subject) in subjects.iter().enumerate().take(MOST_SUBJECTS) {
        controls.subject = Some(subject.key());
        // Samples are of the whole run, so they come once.
        let is_first = place == 0 || !std::ptr::eq(subjects[place - 1].run, subject.run);
        let mut pages = Vec::new();
        for (view, rows) in VIEWS
            .into_iter()
            .filter(|(view, _)| is_first || *view != View::Functions)
        {
            controls.view = view;
            pages.push((Page::of(snapshot, controls, program)?, rows));
        }
        let caveats = pages.iter().flat_map(|(page, _)| page.caveats.clone());
        let Page {
            title,
            state,
            summary,
            ..
        } = &pages[0].0;
        heading(
            &format!("\n{title}: {state}"),
            &Vec::from_iter(caveats.unique()),
            out,
        )?;
        if !summary.is_empty() {
            writeln!(out, "  {summary}")?;
        }
        for (page, rows) in pages
            .iter()
            .filter(|(page, _)| !page.sheet.lines.is_empty())
        {
            grid(&page.sheet, *rows).print(out)?;
        }
    }
    if let Some(more @ 1..) = subjects.len().checked_sub(MOST_SUBJECTS) {
        writeln!(out, "\nand {}", counted(more as u64, "more table"))?;
    }
    Ok(())
}

/// A sheet's first rows, with the figures before the words as in a report.
fn grid(sheet: &Sheet, rows: usize) -> Grid {
    let (figures, words): (Vec<_>, Vec<_>) =
        (0..sheet.columns.len()).partition(|column| sheet.columns[*column].1 == Kind::Figure);
    let headings =
        |columns: &[usize]| Vec::from_iter(columns.iter().map(|column| &*sheet.columns[*column].0));
    let mut grid = Grid::new(&headings(&figures), &headings(&words));
    for line in sheet.lines.iter().take(rows) {
        grid.push((figures.iter().chain(&words)).map(|column| line.entries[*column].text.clone()));
    }
    grid
}

//! A comparison of counts for programs: as JSON, and as CSV of the same fields.

use std::io::{self, Write};

use serde::Serialize;

use super::compare::{Change, Section, Side, Verdict};
use super::comparison::{Comparison, boot_caveats};
use super::outcome::Conclusion;
use crate::json::{self, Streamed};
use crate::logs::csv::Csv;
use crate::logs::model::{Boot, Path, Table};
use crate::logs::summaries::BootSummary;
use crate::text::{Text, applicable, joined};

const COLUMNS: &str = "kind label region event per_frame old new change_percent \
    self_change_percent old_calls new_calls old_marks new_marks verdict reason caveats";

#[derive(Serialize)]
struct Document<'c> {
    #[serde(flatten)]
    conclusion: Conclusion,
    caveats: Vec<String>,
    #[serde(flatten)]
    first: BootPair<'c>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cpus: Option<Vec<BootPair<'c>>>,
    changes: Streamed<'c, ChangeJson<'c>>,
}

#[derive(Serialize)]
struct BootPair<'c> {
    old: BootSummary<'c>,
    new: BootSummary<'c>,
}

impl<'c> BootPair<'c> {
    fn of(boots: &[&'c Boot; 2]) -> Self {
        let [old, new] = boots.map(BootSummary::of);
        Self { old, new }
    }
}

#[derive(Serialize)]
struct ChangeJson<'c> {
    #[serde(flatten)]
    fields: Fields<'c>,
    path: Option<Path>,
    caveats: Vec<String>,
}

/// CSV's forms of the path and the caveats.
#[derive(Serialize)]
struct CsvFields<'c> {
    region: Option<String>,
    caveats: &'c str,
}

#[derive(Serialize)]
struct Fields<'c> {
    kind: &'static str,
    label: &'c Text,
    event: &'c Text,
    per_frame: bool,
    verdict: &'static str,
    reason: Option<&'static str>,
    change_percent: Option<f64>,
    self_change_percent: Option<f64>,
    old: Option<Figure>,
    old_calls: Option<Figure>,
    old_marks: Option<Vec<Text>>,
    new: Option<Figure>,
    new_calls: Option<Figure>,
    new_marks: Option<Vec<Text>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cpu: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thread: Option<u64>,
}

impl<'c> Fields<'c> {
    fn of(section: &Section<'c>, change: &Change<'c>) -> Self {
        let sides = change.sides;
        let [old, new] = sides.map(|side| Figure::of(side?, side?.cell.value()));
        let [old_calls, new_calls] = sides.map(|side| Figure::of(side?, side?.row.calls));
        let [old_marks, new_marks] = sides.map(|side| Some(side?.cell.mark_names()));
        Self {
            kind: section.table.kind.name(),
            label: &section.table.label,
            event: change.event,
            per_frame: section.is_per_frame,
            verdict: change.verdict.name(),
            reason: match change.verdict {
                Verdict::Unknown(reason) => Some(reason),
                _ => None,
            },
            change_percent: change.percent,
            self_change_percent: change.own_percent,
            old,
            old_calls,
            old_marks,
            new,
            new_calls,
            new_marks,
            unit: sides
                .iter()
                .flatten()
                .find_map(|side| side.cell.unit.name()),
            cpu: section.boots[1].origin.cpu,
            thread: section.table.thread.map(|thread| thread.number),
        }
    }
}

/// A whole run's figure, or one frame's if the runs differ in length.
#[derive(Serialize)]
#[serde(untagged)]
enum Figure {
    Total(u64),
    PerFrame(f64),
}

impl Figure {
    fn of(side: Side<'_>, total: Option<u64>) -> Option<Self> {
        Some(match side.divisor {
            0 | 1 => Self::Total(total?),
            frames => Self::PerFrame(total? as f64 / frames as f64),
        })
    }
}

pub fn print(comparison: &Comparison<'_>, out: &mut dyn Write) -> io::Result<()> {
    let changes = comparison.sections.iter().flat_map(|section| {
        let caveats = section.caveats();
        section.changes.iter().map(move |change| ChangeJson {
            fields: Fields::of(section, change),
            path: section.table.is_profile().then_some(change.path),
            caveats: caveats.clone(),
        })
    });
    let (pairs, has_several) = (&comparison.boots, comparison.boots.len() > 1);
    let caveats = pairs.iter().flat_map(|boots| {
        let origin = joined(has_several.then_some(boots[1].origin), "");
        let caveats = boot_caveats(*boots).into_iter();
        caveats.map(move |caveat| format!("{caveat}{origin}"))
    });
    let document = Document {
        conclusion: comparison.conclusion(),
        caveats: caveats.collect(),
        first: BootPair::of(&pairs[0]),
        cpus: has_several.then(|| pairs.iter().map(BootPair::of).collect()),
        changes: Streamed::new(changes),
    };
    json::print(&document, out)
}

pub fn print_csv(comparison: &Comparison<'_>, out: &mut dyn Write) -> io::Result<()> {
    let sections = &comparison.sections;
    let mut tables = sections.iter().flat_map(|section| section.tables).flatten();
    let has_threads = (sections.iter()).any(|section| section.table.thread.is_some());
    let columns = String::from_iter(applicable([
        (true, COLUMNS),
        (has_threads, " thread"),
        (tables.any(Table::has_time), " unit"),
    ]));
    let mut csv = Csv::new(&columns, comparison.boots.iter().map(|[_, new]| *new), out)?;
    for section in sections {
        let caveats = [boot_caveats(section.boots), section.caveats()];
        let caveats = &caveats.concat().join(", ");
        for change in &section.changes {
            let region = section.region(change);
            csv.row((Fields::of(section, change), CsvFields { region, caveats }))?;
        }
    }
    csv.finish()
}

//! A comparison as a table, as JSON and as CSV.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::Comparison;
use super::compare::{Change, Section, Side, Verdict};
use crate::grid::Grid;
use crate::logs::json::Object;
use crate::logs::model::{Boot, Kind, Table, Unit, present};
use crate::logs::output::{Csv, heading, merged};
use crate::logs::text::{grouped, joined};

const SIDES: [&str; 2] = ["old", "new"];
const COLUMNS: &str = "kind label region event per_frame old new change_percent \
    self_change_percent old_calls new_calls old_marks new_marks verdict reason caveats";

/// Both runs' caveats, each with `old:` or `new:` before it.
pub fn by_side(caveats: [Vec<String>; 2]) -> Vec<String> {
    let named = |side: usize| {
        caveats[side]
            .iter()
            .map(move |it| format!("{}: {it}", SIDES[side]))
    };
    named(0).chain(named(1)).collect()
}

/// The caveats that apply to the whole comparison of two boots.
fn caveats(boots @ [old, new]: [&Boot; 2]) -> Vec<String> {
    let mut caveats = by_side(boots.map(Boot::caveats));
    caveats.extend(clock_change([old.clock_hz, new.clock_hz]));
    if boots.iter().any(|boot| !boot.samplings.is_empty()) {
        caveats.push("samples are not compared".into());
    }
    if std::ptr::eq(old, new) {
        caveats.push("old and new are the same boot of the same log".into());
    }
    caveats
}

fn clock_change([old, new]: [Option<u64>; 2]) -> Option<String> {
    let (old, new) = (grouped(old?), grouped(new?));
    (old != new).then(|| format!("the clock went from {old} to {new} Hz"))
}

impl Section<'_> {
    fn caveats(&self) -> Vec<String> {
        let mut caveats = by_side(self.tables.map(|it| it.map_or(vec![], Table::caveats)));
        let are_summed = self
            .tables
            .map(|table| table.map(|table| table.summed.is_some()));
        if let [Some(old), Some(new)] = are_summed
            && old != new
        {
            caveats.push(format!("{}: summed from frames", SIDES[usize::from(new)]));
        }
        if self.boots.iter().any(|boot| boot.clock_hz.is_none()) {
            caveats.extend(clock_change(self.tables.map(|table| table?.clock_hz)));
        }
        caveats
    }

    fn region(&self, change: &Change<'_>) -> Option<String> {
        self.table.is_profile().then(|| change.path.to_string())
    }

    fn fields(&self, change: &Change<'_>) -> Value {
        let mut fields = json!({
            "kind": self.table.kind.name(),
            "label": self.table.label,
            "event": change.event,
            "per_frame": self.is_per_frame,
            "verdict": change.verdict.name(),
            "reason": if let Verdict::Unknown(reason) = change.verdict { Some(reason) } else { None },
            "change_percent": change.percent,
            "self_change_percent": change.own_percent,
        });
        for (name, side) in SIDES.into_iter().zip(change.sides) {
            let share =
                |figure: Option<u64>| json!(side.zip(figure).map(|(side, it)| side.share(it)));
            fields[name] = share(side.and_then(|it| it.cell.value()));
            fields[format!("{name}_calls")] = share(side.and_then(|it| it.row.calls));
            fields[format!("{name}_marks")] = json!(side.map(|it| it.cell.mark_names()));
        }
        if let Some(unit) = change
            .sides
            .iter()
            .flatten()
            .find_map(|it| it.cell.unit.name())
        {
            fields["unit"] = unit.into();
        }
        if let Some(cpu) = self.boots[1].origin.cpu {
            fields["cpu"] = cpu.into();
        }
        if let Some(thread) = self.table.thread {
            fields["thread"] = thread.number.into();
        }
        fields
    }
}

impl Side<'_> {
    /// A figure, for one frame if the runs differ in length.
    fn share(self, figure: u64) -> Value {
        match self.divisor {
            0 | 1 => figure.into(),
            frames => (figure as f64 / frames as f64).into(),
        }
    }

    /// The figure of [`Self::share`], formatted for a table.
    fn shown(self, figure: u64, unit: Unit) -> String {
        let frames: u128 = self.divisor.max(1).into();
        let hundredths = (100 * u128::from(figure) + frames / 2) / frames;
        let whole = unit.show((hundredths / 100) as u64);
        match frames == 1 || unit.is_time() {
            true => whole,
            false => format!("{whole}.{:02}", hundredths % 100),
        }
    }
}

pub fn table(comparison: &Comparison<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut sections = comparison.sections.iter().peekable();
    for boots @ [_, new] in &comparison.boots {
        let title = format!("{}{}", new.core_name(), new.origin);
        heading(&title, &caveats(*boots), out)?;
        while let Some(section) = sections.next_if(|it| std::ptr::eq(it.boots[1], *new)) {
            print_section(section, out)?;
        }
        writeln!(out)?;
    }
    writeln!(out, "{}", comparison.summary())
}

fn print_section(section: &Section<'_>, out: &mut dyn Write) -> io::Result<()> {
    let basis = match section.table.kind {
        Kind::Benchmark { .. } => ", medians",
        _ if section.is_per_frame => ", per frame",
        _ => "",
    };
    let title = format!("\n{}{basis}", section.table.title());
    heading(&title, &section.caveats(), out)?;
    let figures = ["old", "new", "change", "self"];
    let mut grid = Grid::new(&figures, &["event", "region", "notes"]);
    let figure = |side: Side<'_>| match side.cell.value() {
        Some(value) => side.shown(value, side.cell.unit),
        None => side.cell.figure(),
    };
    for change in &section.changes {
        let [old, new] = change.sides.map(|side| side.map_or("-".into(), figure));
        grid.push([
            old,
            new,
            signed(change.percent),
            signed(change.own_percent),
            change.event.to_string(),
            section.region(change).unwrap_or_default(),
            notes(change),
        ]);
    }
    grid.print(out)
}

pub fn signed(percent: Option<f64>) -> String {
    match percent {
        None => String::new(),
        Some(f64::INFINITY) => "from 0".into(),
        Some(0.0) => "0".into(),
        Some(percent) => format!("{percent:+.2}%"),
    }
}

fn notes(change: &Change<'_>) -> String {
    let verdict = match change.verdict {
        Verdict::Within => String::new(),
        Verdict::Over => "OVER THE LIMIT".into(),
        Verdict::Unknown(reason) => format!("NOT COMPARABLE: {reason}"),
        other => other.name().into(),
    };
    let calls = match change
        .sides
        .map(|side| Some(side?.shown(side?.row.calls?, Unit::Events)))
    {
        [Some(old), Some(new)] if old.trim_end_matches(".00") != new.trim_end_matches(".00") => {
            format!("calls {old} to {new}")
        }
        _ => String::new(),
    };
    let marks = change
        .sides
        .map(|side| side.map(|side| side.cell.notes_with_own()));
    let marks = match marks.map(Option::unwrap_or_default) {
        [old, new] if old == new => [old, String::new()],
        notes => [0, 1].map(|side| match notes[side].as_str() {
            "" => String::new(),
            notes => format!("{} {notes}", SIDES[side]),
        }),
    };
    let notes = [verdict, calls].into_iter().chain(marks);
    joined(notes.filter(|it| !it.is_empty()), "  ")
}

pub fn json<'c>(comparison: &'c Comparison<'_>) -> Object<'c> {
    let changes = comparison.sections.iter().flat_map(|section| {
        let caveats = section.caveats();
        section.changes.iter().map(move |change| {
            let path = section.table.is_profile().then_some(change.path);
            let place = json!({"path": path, "caveats": caveats});
            merged(section.fields(change), place)
        })
    });
    let has_several = comparison.boots.len() > 1;
    let caveats = comparison.boots.iter().flat_map(|boots| {
        let origin = joined(has_several.then_some(boots[1].origin), "");
        let caveats = caveats(*boots).into_iter();
        caveats.map(move |it| format!("{it}{origin}"))
    });
    let pair = |[old, new]: &[&Boot; 2]| json!({"old": old.json(), "new": new.json()});
    let mut object = Object::from(json!({
        "outcome": comparison.outcome().name(),
        "summary": comparison.summary(),
        "limit_percent": comparison.args.fail_above,
        "caveats": caveats.collect::<Value>(),
    }))
    .and(pair(&comparison.boots[0]));
    if has_several {
        object = object.list("cpus", comparison.boots.iter().map(pair));
    }
    object.list("changes", changes)
}

pub fn csv(comparison: &Comparison<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut tables = comparison
        .sections
        .iter()
        .flat_map(|it| it.tables)
        .flatten();
    let columns = String::from_iter(present([
        (true, COLUMNS),
        (
            comparison
                .sections
                .iter()
                .any(|it| it.table.thread.is_some()),
            " thread",
        ),
        (tables.any(Table::has_time), " unit"),
    ]));
    let mut csv = Csv::new(&columns, comparison.boots.iter().map(|[_, new]| *new), out)?;
    for section in &comparison.sections {
        let caveats = [caveats(section.boots), section.caveats()];
        let caveats = caveats.concat().join(", ");
        for change in &section.changes {
            let place = json!({"region": section.region(change), "caveats": caveats});
            csv.row(&[&section.fields(change), &place])?;
        }
    }
    csv.finish()
}

//! The views of hot functions, of threads, and of the slowest frames.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::sheet::{Entry, Kind, Line, Sheet, Target};
use super::snapshot::{Run, Snapshot, with_warnings};
use crate::logs::frames::print;
use crate::logs::frames::slowest::Findings;
use crate::logs::model::{Boot, FrameRange, Thread};
use crate::logs::report::hot::Sampled;
use crate::logs::report::{brief, cells};
use crate::logs::symbols::Program;
use crate::text::{counted, grouped, joined};

fn share(part: u64, whole: u64) -> Entry {
    Entry::figure(cells::share(part, whole), part)
}

/// The functions of a boot's recent samples, or their addresses, with any warnings.
pub fn functions(boot: &Boot, program: &Program) -> (Sheet, Vec<String>) {
    if boot.samplings.is_empty() {
        return (Sheet::empty("no samples have come"), Vec::new());
    }
    let (symbols, mut warnings) = with_warnings(program, || program.symbols(&[boot]));
    let mut sheet = Sheet::default();
    let name = match symbols {
        Some(_) => "function",
        None => "address (give --elf for functions)",
    };
    sheet.add_column(name, Kind::Name);
    for heading in ["samples", "share", "with callees"] {
        sheet.add_column(heading, Kind::Figure);
    }
    sheet.add_column("sampled", Kind::Words);
    for (source, sampling) in &boot.samplings {
        let sampled = Sampled::new(boot, (source, sampling), symbols.as_ref(), usize::MAX, true);
        warnings.extend(sampled.caveats());
        let hot = &sampled.all;
        let mut push = |name: String, samples: u64, inclusive: Option<u64>| {
            let inclusive = inclusive.map(|samples| share(samples, sampling.total));
            let sampled = (boot.samplings.len() > 1).then(|| source.to_string());
            sheet.lines.push(Line {
                target: Target::Name(format!("{name} {source}")),
                entries: vec![
                    brief::function(&name).into(),
                    Entry::figure(grouped(samples), samples),
                    share(samples, sampling.total),
                    inclusive.unwrap_or_default(),
                    sampled.unwrap_or_default().into(),
                ],
            });
        };
        let inclusive = hot.inclusive.iter();
        let mut callers =
            HashMap::<_, _>::from_iter(inclusive.map(|one| (&one.function, one.hits.total)));
        for (function, hits) in &hot.functions {
            push(function.to_string(), hits.total, callers.remove(function));
        }
        for caller in hot
            .inclusive
            .iter()
            .filter(|one| callers.contains_key(&one.function))
        {
            push(caller.function.to_string(), 0, Some(caller.hits.total));
        }
        for (address, hits) in &hot.addresses {
            push(format!("{address:#010x}"), hits.total, None);
        }
    }
    let samplings = boot.samplings.iter();
    let samplings =
        samplings.map(|(source, all)| format!("{}, {source}", counted(all.total, "sample")));
    sheet.caption = joined(samplings, "; ");
    sheet.drop_empty_columns();
    (sheet, warnings)
}

/// Every table of every sender, and the threads that have only samples.
pub fn threads(snapshot: &Snapshot, event: Option<&str>) -> Result<Sheet> {
    let mut sheet = Sheet::empty("Enter shows one");
    sheet.add_column("table and thread", Kind::Name);
    for heading in ["frames", "median", "worst"] {
        sheet.add_column(heading, Kind::Figure);
    }
    sheet.add_column("of", Kind::Words);
    sheet.add_column("samples", Kind::Figure);
    sheet.add_column("sender", Kind::Words);
    let subjects = snapshot.subjects();
    for subjects in subjects.chunk_by(|a, b| std::ptr::eq(a.run, b.run)) {
        let Run { boot, link, .. } = subjects[0].run;
        let link = Some(link.as_str()).filter(|_| snapshot.has_several_senders());
        let sender = format!("{}{}", link.unwrap_or(""), boot.origin);
        let mut samples = BTreeMap::<Thread, u64>::new();
        for (sample, hits) in boot.samplings.values().flat_map(|sampling| &sampling.hits) {
            *samples.entry(sample.thread).or_default() += hits;
        }
        let all = samples.values().sum();
        let mut push = |target, name: String, figures: [Entry; 4], hits: Option<u64>| {
            let mut entries = vec![name.into()];
            entries.extend(figures);
            entries.push(hits.map(|hits| share(hits, all)).unwrap_or_default());
            entries.push(sender.trim().to_owned().into());
            sheet.lines.push(Line { target, entries });
        };
        for subject in subjects {
            let mut figures: [Entry; 4] = Default::default();
            let frames = subject.history.map(|history| history.frames);
            if let Some(frames) = frames.or(subject.table.and_then(|table| table.frames())) {
                figures[0] = Entry::figure(grouped(frames), frames);
            }
            if let Some(track) = subject.track(FrameRange::ALL)?
                && let Ok(measure) = track.choose(event).or_else(|_| track.choose(None))
            {
                for (place, percent) in [(1, 50), (2, 100)] {
                    let value = track.series(measure).percentile(percent).unwrap_or(0);
                    figures[place] = Entry::figure(track.show(measure, value), value);
                }
                figures[3] = track.name(measure).to_string().into();
            }
            let hits = samples.remove(&subject.thread());
            push(
                Target::Subject(subject.key()),
                subject.name(),
                figures,
                hits,
            );
        }
        for (thread, hits) in samples {
            let name = boot.threads.title(thread);
            push(
                Target::Name(name.clone()),
                name,
                Default::default(),
                Some(hits),
            );
        }
    }
    sheet.drop_empty_columns();
    Ok(sheet)
}

/// The table of `tickmark frames`.
pub fn slowest(findings: &Findings<'_>) -> Sheet {
    let mut sheet = Sheet::empty("Enter opens one");
    let mut rows = print::slowest(findings).into_rows().into_iter();
    let mut kind = Kind::Figure;
    for heading in rows.next().unwrap_or_default() {
        kind = match kind {
            _ if heading == "grew most" => Kind::Path,
            Kind::Figure => Kind::Figure,
            _ => Kind::Words,
        };
        sheet.add_column(heading, kind);
    }
    for (frame, row) in findings.slowest.iter().zip(rows) {
        let mut entries = Vec::from_iter(row.into_iter().map(Entry::from));
        let ranks = [
            Some(frame.number),
            Some(frame.value),
            Some(frame.value),
            frame.waited,
            frame.ticks,
        ];
        (entries.iter_mut().zip(ranks)).for_each(|(entry, rank)| entry.rank = rank);
        let target = Target::Frame(frame.number);
        sheet.lines.push(Line { target, entries });
    }
    sheet.drop_empty_columns();
    sheet
}

//! Prints a report as JSON.

use std::io::{self, Write};

use serde::Serialize;

use super::contents::Report;
use super::figures::{Entries, Entry, Figures, NameFigures, Share};
use super::flat::Flat;
use super::hot::Sampled;
use crate::json::{self, Keyed, Streamed};
use crate::logs::model::{Boot, Drops, FrameRange, Kind, Path, Probe, Source, Summed, Table};
use crate::logs::read::Overview;
use crate::logs::summaries::{BootSummary, HistorySummary, OfEvent};
use crate::text::Text;

#[derive(Serialize)]
struct Document<'r> {
    boots: Streamed<'r, BootJson<'r>>,
    #[serde(flatten)]
    overview: &'r Overview,
}

pub fn print(reports: &[Report<'_>], overview: &Overview, out: &mut dyn Write) -> io::Result<()> {
    let boots = Streamed::new(reports.iter().map(BootJson::of));
    json::print(&Document { boots, overview }, out)
}

#[derive(Serialize)]
struct BootJson<'r> {
    #[serde(flatten)]
    summary: BootSummary<'r>,
    counts: Streamed<'r, TableJson<'r>>,
    benchmarks: Streamed<'r, TableJson<'r>>,
    profiles: Streamed<'r, TableJson<'r>>,
    samplings: Streamed<'r, SamplingJson<'r>>,
    histories: Streamed<'r, HistorySummary<'r>>,
}

impl<'r> BootJson<'r> {
    fn of(report: &'r Report<'_>) -> Self {
        let (boot, samplings) = (report.boot, report.samplings.iter());
        let tables = |is_wanted: fn(Kind) -> bool| {
            let tables = (boot.tables.iter()).filter(move |table| is_wanted(table.kind));
            Streamed::new(tables.map(move |table| TableJson::of(table, boot, report.flat)))
        };
        Self {
            summary: BootSummary::of(boot),
            counts: tables(|kind| matches!(kind, Kind::Counts)),
            benchmarks: tables(|kind| matches!(kind, Kind::Benchmark { .. })),
            profiles: tables(|kind| matches!(kind, Kind::Profile { .. })),
            samplings: Streamed::new(samplings.map(move |sampled| SamplingJson::of(boot, sampled))),
            histories: Streamed::new(boot.histories.iter().map(HistorySummary::of)),
        }
    }
}

#[derive(Serialize)]
struct TableJson<'t> {
    label: &'t Text,
    complete: bool,
    caveats: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thread: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    threads: Option<u64>,
    /// Left out if it is the boot's.
    #[serde(skip_serializing_if = "Option::is_none")]
    clock_hz: Option<Option<u64>>,
    #[serde(flatten)]
    rows: Rows<'t>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Rows<'t> {
    Counts {
        events: Vec<Figures<'t>>,
    },
    Benchmark {
        repeats: u64,
        #[serde(flatten)]
        stats: Keyed<&'static str, Vec<Figures<'t>>>,
    },
    Profile {
        frames: u64,
        /// Null for a sum of frames, which does not say why its calls were dropped.
        drops: Option<Drops>,
        #[serde(skip_serializing_if = "Option::is_none")]
        summed: Option<&'t Summed>,
        probes: Vec<OfEvent<Probe>>,
        #[serde(flatten)]
        regions: Regions<'t>,
    },
}

#[derive(Serialize)]
enum Regions<'t> {
    #[serde(rename = "regions")]
    ByPath(Streamed<'t, RegionJson<'t>>),
    #[serde(rename = "names")]
    ByName(Streamed<'t, NameJson<'t>>),
}

#[derive(Serialize)]
struct RegionJson<'t> {
    id: u64,
    path: Path,
    calls: Option<u64>,
    events: Vec<Figures<'t>>,
}

#[derive(Serialize)]
struct NameJson<'t> {
    #[serde(flatten)]
    name: NameFigures,
    events: Vec<Figures<'t>>,
}

impl<'t> TableJson<'t> {
    fn of(table: &'t Table, boot: &Boot, flat: Option<Flat>) -> Self {
        Self {
            label: &table.label,
            complete: table.is_whole() && !table.is_ambiguous && !table.lacks_frames(),
            caveats: table.caveats(),
            thread: table.thread.map(|thread| thread.number),
            threads: table.threads.as_ref().map(|(threads, _)| *threads),
            clock_hz: (table.clock_hz != boot.clock_hz).then_some(table.clock_hz),
            rows: Rows::of(table, flat),
        }
    }
}

impl<'t> Rows<'t> {
    fn of(table: &'t Table, flat: Option<Flat>) -> Self {
        let (rows, figures) = (table.rows.values(), |row| Figures::of_row(table, row));
        match table.kind {
            Kind::Counts => Self::Counts {
                events: rows.flat_map(figures).collect(),
            },
            Kind::Benchmark { repeats } => Self::Benchmark {
                repeats,
                stats: (rows.filter_map(|row| Some((row.stat?, figures(row))))).collect(),
            },
            Kind::Profile { frames, drops } => Self::Profile {
                frames,
                drops: table.summed.is_none().then_some(drops),
                summed: table.summed.as_ref(),
                probes: Vec::from_iter(table.events.iter().filter_map(|(name, event)| {
                    Some(OfEvent::new(name.clone(), event.unit, event.probe?))
                })),
                regions: Regions::of(table, flat),
            },
        }
    }
}

impl<'t> Regions<'t> {
    fn of(table: &'t Table, flat: Option<Flat>) -> Self {
        let Some(flat) = flat else {
            let regions = table.rows.iter().map(|(id, row)| RegionJson {
                id: *id,
                path: row.path,
                calls: row.calls,
                events: Figures::of_row(table, row),
            });
            return Self::ByPath(Streamed::new(regions));
        };
        let names = flat.list(table).into_iter().map(|named| NameJson {
            name: NameFigures::of(table, &named),
            events: Figures::of_name(table, &named),
        });
        Self::ByName(Streamed::new(names))
    }
}

#[derive(Serialize)]
struct SamplingJson<'s> {
    event: Text,
    #[serde(flatten)]
    rate: Rate,
    samples: u64,
    lost_on_device: u64,
    lost_in_log: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    possibly_lost: Option<u64>,
    #[serde(flatten)]
    chosen: Option<ChosenFrames>,
    #[serde(flatten)]
    lists: Lists<'s>,
    #[serde(skip_serializing_if = "Option::is_none")]
    threads: Option<Streamed<'s, ThreadJson<'s>>>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Rate {
    Period(u64),
    Hz(u64),
}

#[derive(Serialize)]
struct ChosenFrames {
    frames: FrameRange,
    caveats: Vec<String>,
}

#[derive(Serialize)]
struct ThreadJson<'s> {
    thread: u64,
    name: Option<&'s Text>,
    #[serde(flatten)]
    share: Share,
    #[serde(flatten)]
    lists: Lists<'s>,
}

impl<'s> SamplingJson<'s> {
    fn of(boot: &'s Boot, sampled: &'s Sampled<'_>) -> Self {
        let all = sampled.sampling;
        let threads = sampled.threads.iter().map(move |(thread, hot)| ThreadJson {
            thread: thread.number,
            name: boot.threads.name(*thread),
            share: Share::new(hot.samples, all),
            lists: Lists::of(Entries { hot, all }),
        });
        Self {
            event: sampled.source.name(),
            rate: match *sampled.source {
                Source::Overflow { period, .. } => Rate::Period(period),
                Source::Timer { hz } => Rate::Hz(hz),
            },
            samples: all.total,
            lost_on_device: all.lost_on_device,
            lost_in_log: all.lost_in_log,
            possibly_lost: (all.possibly_lost > 0).then_some(all.possibly_lost),
            chosen: all.frames.map(|frames| ChosenFrames {
                frames,
                caveats: sampled.caveats(),
            }),
            lists: Lists::of(Entries {
                hot: &sampled.all,
                all,
            }),
            threads: (!sampled.threads.is_empty()).then(|| Streamed::new(threads)),
        }
    }
}

#[derive(Serialize)]
struct Lists<'s> {
    regions: Streamed<'s, Entry<'s>>,
    functions: Streamed<'s, Entry<'s>>,
    inlined: Streamed<'s, Entry<'s>>,
    lines: Streamed<'s, Entry<'s>>,
    addresses: Streamed<'s, Entry<'s>>,
    #[serde(flatten)]
    stacks: Option<StackLists<'s>>,
}

#[derive(Serialize)]
struct StackLists<'s> {
    cut_short: Keyed<&'static str, u64>,
    inclusive: Streamed<'s, InclusiveJson<'s>>,
}

#[derive(Serialize)]
struct InclusiveJson<'s> {
    #[serde(flatten)]
    function: Entry<'s>,
    callers: Streamed<'s, Entry<'s>>,
}

impl<'s> Lists<'s> {
    fn of(entries @ Entries { hot, all }: Entries<'s>) -> Self {
        let inclusive = hot.inclusive.iter().map(move |callee| InclusiveJson {
            function: Entry::of_function(&callee.function, Share::of_hits(callee.hits, all)),
            callers: Streamed::new(callee.callers.iter().map(move |(caller, hits)| {
                Entry::of_function(caller, Share::new(hits.total, all))
            })),
        });
        let cuts = hot.cuts.iter().map(|(cut, stacks)| (cut.name(), *stacks));
        Self {
            regions: Streamed::new(entries.regions()),
            functions: Streamed::new(entries.functions()),
            inlined: Streamed::new(entries.inlined()),
            lines: Streamed::new(entries.lines()),
            addresses: Streamed::new(entries.addresses()),
            stacks: (!hot.inclusive.is_empty()).then(|| StackLists {
                cut_short: cuts.collect(),
                inclusive: Streamed::new(inclusive),
            }),
        }
    }
}

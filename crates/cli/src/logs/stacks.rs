//! Stacks of threads, regions, then functions, for `--format folded` and `flame`.

use std::collections::{BTreeMap, HashMap};
use std::iter::repeat;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use tickmark::Count;

use super::folded::{Folded, Frame, Prefix, Role, quoted};
use super::model::{AMBIGUOUS, Boot, Cell, Path, Sample, Sampling, Source, Table, Unit};
use super::output::tell;
use super::symbols::{CUT_SHORT, Symbols, Trace};
use crate::text::{Text, counted, joined, sum};

/// Which figures give the stacks their widths.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Stacks")]
#[group(id = "stacks")]
pub struct Args {
    /// Use this event's samples, or else its region costs; `timer` stands for a timer's samples
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// Use this set of samples, as `report` numbers them [default: 1]
    #[arg(long, value_name = "NUMBER", conflicts_with_all = ["event", "regions"])]
    sampling: Option<usize>,
    /// Use the regions' self costs, even if the log has samples
    #[arg(long)]
    regions: bool,
}

impl Args {
    pub fn is_given(&self) -> bool {
        self.event.is_some() || self.sampling.is_some() || self.regions
    }

    fn allows(&self, event: &Text) -> bool {
        let wanted = self.event.as_ref();
        wanted.is_none_or(|wanted| wanted.eq_ignore_ascii_case(event.raw()))
    }
}

const SAMPLES: &str = "samples";
const NO_REGION: &str = "(no region)";

/// The most caveats to list, since folded stacks repeat them on every line.
const MOST_CAVEATS: usize = 20;

#[derive(Debug, Default)]
pub struct Stacks {
    /// What was measured, such as `samples every 1,000 cycles`.
    pub measure: String,
    pub unit: String,
    pub caveats: Vec<String>,
    /// The type of core of each boot that has stacks.
    pub cores: Vec<String>,
    pub folded: Folded,
}

/// One boot's stacks as they are added to those of all.
struct Part<'f> {
    measure: String,
    unit: String,
    caveats: Vec<String>,
    folded: &'f mut Folded,
    /// The frame that they all begin with, if there are several boots.
    base: Option<Frame>,
}

impl Stacks {
    /// Builds the stacks of these boots. With several, each stack begins with its boot's name.
    pub fn of<'b>(boots: &[&'b Boot], symbols: Option<&Symbols<'b>>, args: &Args) -> Result<Self> {
        let mut all = match boots {
            [boot] => {
                let mut folded = Folded::default();
                let Part {
                    measure,
                    unit,
                    caveats,
                    ..
                } = Part::of(boot, None, &mut folded, symbols, args)?;
                Self {
                    measure,
                    unit,
                    caveats,
                    cores: vec![boot.core_name()],
                    folded,
                }
            }
            _ => Self::side_by_side(boots, symbols, args)?,
        };
        if all.caveats.len() > MOST_CAVEATS {
            all.caveats
                .sort_by_key(|caveat| !caveat.ends_with(AMBIGUOUS));
            let rest = all.caveats.split_off(MOST_CAVEATS).len();
            all.caveats.push(counted(rest as u64, "more caveat"));
        }
        Ok(all)
    }

    fn side_by_side<'b>(
        boots: &[&'b Boot],
        symbols: Option<&Symbols<'b>>,
        args: &Args,
    ) -> Result<Self> {
        let mut all = Self::default();
        let mut left_out = Vec::new();
        let mut measures = Vec::new();
        let are_cores = boots.iter().map(|boot| boot.origin.cpu).all_unique();
        for boot in boots {
            let name = match boot.origin.cpu {
                Some(cpu) if Boot::are_one_run(boots) => format!("(cpu {cpu})"),
                _ => boot.name(),
            };
            let base = Some(all.folded.frame(&name, Role::Other));
            let named = |caveat: &String| format!("{name}: {caveat}");
            let one = match Part::of(boot, base, &mut all.folded, symbols, args) {
                Ok(one) => one,
                Err(lack) => {
                    // Damage may be why it has nothing.
                    all.caveats.extend(boot.caveats().iter().map(named));
                    left_out.push(format!("{name}: {lack}"));
                    continue;
                }
            };
            let (this, before) = (&one.measure, &all.measure);
            // Each core has its own sampler, and need not set it as the others do.
            let are_samples = are_cores && one.unit == SAMPLES && all.unit == SAMPLES;
            ensure!(
                all.cores.is_empty() || this == before || are_samples,
                "{name} has {this}, and those before it {before}: choose one with --boot or --cpu"
            );
            all.caveats.extend(one.caveats.iter().map(named));
            all.cores.push(boot.core_name());
            measures.push((name, one.measure.clone()));
            (all.measure, all.unit) = (one.measure, one.unit);
        }
        ensure!(!all.cores.is_empty(), "{}", left_out.join("; "));
        if !measures.iter().map(|(_, measure)| measure).all_equal() {
            let each = measures
                .iter()
                .map(|(name, measure)| format!("{name} has {measure}"));
            let caveat = format!(
                "the cores' widths do not compare: {}",
                joined(each, " and ")
            );
            all.caveats.insert(0, caveat);
            all.measure = SAMPLES.into();
        }
        for lack in left_out {
            tell("note", format_args!("leaving out {lack}"));
        }
        Ok(all)
    }

    /// The folded lines, each with the caveats as its first frame: the format has no comments.
    pub fn lines_with_caveats(&self) -> impl Iterator<Item = String> {
        let base = match self.caveats.as_slice() {
            [] => String::new(),
            caveats => quoted(format!("[{}]", caveats.join(", "))) + ";",
        };
        let lines = self.folded.lines(0.0, |_| "");
        lines.map(move |line| format!("{base}{line}"))
    }
}

impl<'f> Part<'f> {
    /// Fails only if the boot has nothing of what `args` asks for.
    fn of<'b>(
        boot: &'b Boot,
        base: Option<Frame>,
        folded: &'f mut Folded,
        symbols: Option<&Symbols<'b>>,
        args: &Args,
    ) -> Result<Self> {
        let earlier = folded.len();
        let mut part = Self {
            measure: String::new(),
            unit: String::new(),
            caveats: boot.caveats(),
            folded,
            base,
        };
        match choose_sampling(boot, args)? {
            Some((source, sampling)) => part.add_samples(boot, source, sampling, symbols),
            None => part.add_regions(boot, args)?,
        }
        let (is_empty, measure) = (part.folded.len() == earlier, &part.measure);
        ensure!(
            !is_empty,
            "there is nothing to stack: the {measure} come to 0"
        );
        Ok(part)
    }

    /// The boot's frame, then those of a thread or a label, then one for each region in the path.
    fn prefix(&mut self, owners: &[String], path: Path) -> Prefix {
        let mut frames = Vec::from_iter(self.base);
        frames.extend(
            owners
                .iter()
                .map(|owner| self.folded.frame(owner, Role::Other)),
        );
        frames.extend(
            path.names()
                .iter()
                .map(|name| self.folded.frame(name, Role::Region)),
        );
        self.folded.prefix(frames)
    }

    /// Adds a stack that has only this frame of its own.
    fn add_other(&mut self, name: &str, weight: u64) {
        let (prefix, frame) = (
            self.prefix(&[], Path::ROOT),
            self.folded.frame(name, Role::Other),
        );
        self.folded.add(prefix, &[frame], weight);
    }

    fn add_samples<'b>(
        &mut self,
        boot: &'b Boot,
        source: &'b Source,
        sampling: &Sampling,
        symbols: Option<&Symbols<'b>>,
    ) {
        (self.measure, self.unit) = (format!("samples {source}"), SAMPLES.into());
        let has_regions = sampling.hits.keys().any(|sample| sample.region != 0);
        let has_threads = sampling.has_threads();
        let mut prefixes = HashMap::new();
        let mut add = |part: &mut Self, sample: &Sample, rest: &[Frame], hits| {
            let (thread, path) = (
                has_threads.then_some(sample.thread),
                boot.regions.path(sample),
            );
            if thread.is_none() && path == Path::ROOT && rest.is_empty() {
                return part.add_other(NO_REGION, hits);
            }
            let prefix = *prefixes.entry((thread, path)).or_insert_with(|| {
                part.prefix(
                    thread.map(|thread| boot.threads.title(thread)).as_slice(),
                    path,
                )
            });
            part.folded.add(prefix, rest, hits);
        };
        if let Some(symbols) = symbols {
            let mut known = HashMap::new();
            for (sample, trace, hits) in symbols.traces(boot, source) {
                let frames = functions(&trace).map(|key @ (name, role)| {
                    *(known.entry(key)).or_insert_with(|| self.folded.frame(Text::from(name), role))
                });
                let frames = Vec::from_iter(frames);
                add(self, sample, &frames, hits);
            }
        } else {
            for (sample, hits) in &sampling.hits {
                let address = (!has_regions).then(|| format!("{:#x}", sample.address));
                let address = address.map(|address| self.folded.frame(address, Role::Function));
                add(self, sample, address.as_slice(), *hits);
            }
        }
        // As a stack of their own, they keep the others' widths true.
        let lost = sum([sampling.lost_on_device, sampling.lost_in_log]);
        self.add_other("[lost samples]", lost);
        self.caveats.extend(sampling.doubt());
        self.caveats.extend(sampling.excess());
        if symbols.is_none() && sampling.has_stacks() {
            tell(
                "note",
                "the samples have stacks: give --elf for their callers",
            );
        }
    }

    fn add_regions(&mut self, boot: &Boot, args: &Args) -> Result<()> {
        let profiles: Vec<_> = boot
            .tables
            .iter()
            .filter(|table| table.is_profile())
            .collect();
        let (event, unit) = choose_event(boot, &profiles, args)?;
        self.measure = format!("{event} by region");
        self.unit = unit.name().map_or_else(|| event.to_string(), String::from);
        let by_thread = profiles.iter().counts_by(|profile| profile.thread);
        for profile in &profiles {
            let label = (by_thread[&profile.thread] > 1).then(|| profile.label.to_string());
            let owners = Vec::from_iter(profile.thread_title.iter().cloned().chain(label));
            let mut caveats = profile.caveats();
            // The least covered cell speaks for all that have the same marks.
            let mut marked: BTreeMap<_, &Cell> = BTreeMap::new();
            for row in profile.rows.values() {
                let cell = row.cell(event);
                let own = cell.own_value().unwrap_or(0);
                if owners.is_empty() && row.path == Path::ROOT {
                    self.add_other(NO_REGION, own);
                } else {
                    let prefix = self.prefix(&owners, row.path);
                    self.folded.add(prefix, &[], own);
                }
                for cell in [cell, cell.as_own()] {
                    let worst = marked.entry(cell.mark_names()).or_insert(cell);
                    *worst =
                        std::cmp::min_by_key(*worst, cell, |cell| cell.count.map(Count::coverage));
                }
            }
            caveats.extend(marked.values().filter_map(|cell| match cell.value() {
                _ if !profile.events.contains_key(event) => Some(format!("no {event}")),
                Some(_) if cell.notes().is_empty() => None,
                Some(_) => Some(cell.notes().replace(['(', ')'], "")),
                None => Some(format!("regions left out as {}", cell.figure())),
            }));
            let owner = String::from_iter(owners.iter().map(|owner| format!("{owner}: ")));
            let caveats = caveats.iter().map(|caveat| format!("{owner}{caveat}"));
            self.caveats.extend(caveats);
        }
        Ok(())
    }
}

/// A sample's callers and its own function, each followed by those inlined there.
fn functions<'s>(trace: &Trace<'s>) -> impl Iterator<Item = (&'s str, Role)> {
    let calls = trace.callers.iter().rev().copied();
    calls.chain([Some(trace.interrupted)]).flat_map(|call| {
        let names = call.into_iter().flatten().map(|frame| frame.function.raw());
        let roles = [Role::Function].into_iter().chain(repeat(Role::Inlined));
        (names.zip(roles)).chain(call.is_none().then_some((CUT_SHORT, Role::Other)))
    })
}

fn choose_sampling<'b>(boot: &'b Boot, args: &Args) -> Result<Option<(&'b Source, &'b Sampling)>> {
    if let Some(number) = args.sampling {
        let chosen = boot.samplings.get_index(number.wrapping_sub(1));
        let sets = boot.samplings.len();
        let missing = || format!("there is no sampling {number}: the log has {sets}");
        return chosen.map(Some).with_context(missing);
    }
    let mut fitting = boot.samplings.iter().filter(|(source, sampling)| {
        !args.regions && sampling.total > 0 && args.allows(&source.name())
    });
    let chosen = fitting.next();
    if let Some(((source, _), _)) = chosen.zip(fitting.next()) {
        let advice = "the log has others (see --sampling)";
        tell("note", format_args!("using the samples {source}; {advice}"));
    }
    Ok(chosen)
}

/// Chooses the event for region costs: cycles if counted, or else time, or else the first that was.
fn choose_event<'b>(boot: &Boot, profiles: &[&'b Table], args: &Args) -> Result<(&'b Text, Unit)> {
    let events = profiles.iter().flat_map(|profile| {
        profile
            .events
            .iter()
            .filter(|(name, _)| profile.has_values(name))
    });
    let allowed = events.clone().filter(|(name, _)| args.allows(name));
    if let Some((name, event)) = allowed.min_by_key(|(_, event)| event.rank()) {
        return Ok((name, event.unit));
    }
    let sampled = boot
        .samplings
        .iter()
        .filter(|(_, sampling)| sampling.total > 0);
    let sampled = sampled
        .filter(|_| !args.regions)
        .map(|(source, _)| source.name());
    let offered = sampled.chain(events.map(|(name, _)| name.clone()));
    let offered = offered.sorted().dedup().join(", ");
    match &args.event {
        Some(wanted) if !offered.is_empty() => {
            bail!("there are no figures for `{wanted}`, only for {offered}")
        }
        _ if args.regions => bail!("there are no regions with figures"),
        _ => bail!("there are no samples, and no regions with figures"),
    }
}

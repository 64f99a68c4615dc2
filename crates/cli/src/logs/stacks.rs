//! Stacks of threads, regions, then functions, for `--format folded` and `flame`.

use std::collections::{BTreeMap, HashMap};
use std::iter::repeat;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use tickmark::Count;

use super::model::{AMBIGUOUS, Boot, Cell, Path, Sampling, Source, Table, Unit};
use super::output::tell;
use super::symbols::{CUT_SHORT, Symbols, Trace};
use super::text::{Text, counted, joined, sum};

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

/// What a frame stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Region,
    Function,
    Inlined,
    /// A boot, a thread, a profile's label, or what is lost or outside every region.
    Other,
}

type Stack = Path<(String, Role)>;

const SAMPLES: &str = "samples";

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
    weights: HashMap<Stack, u64>,
    /// The frames that all of a boot's stacks begin with.
    base: Stack,
    /// The results of [`Self::regions`], so that a deep path is walked only once.
    converted: HashMap<(Stack, Path), Stack>,
}

impl Stacks {
    /// Builds the stacks of these boots. With several, each stack begins with its boot's name.
    pub fn of(boots: &[&Boot], symbols: Option<&Symbols<'_>>, args: &Args) -> Result<Self> {
        let mut all = match boots {
            [boot] => Self::of_boot(boot, Stack::ROOT, symbols, args)?,
            _ => Self::side_by_side(boots, symbols, args)?,
        };
        if all.caveats.len() > MOST_CAVEATS {
            all.caveats.sort_by_key(|it| !it.ends_with(AMBIGUOUS));
            let rest = all.caveats.split_off(MOST_CAVEATS).len();
            all.caveats.push(counted(rest as u64, "more caveat"));
        }
        Ok(all)
    }

    fn side_by_side(boots: &[&Boot], symbols: Option<&Symbols<'_>>, args: &Args) -> Result<Self> {
        let mut all = Self::default();
        let mut left_out = Vec::new();
        let mut measures = Vec::new();
        let are_cores = boots.iter().map(|boot| boot.origin.cpu).all_unique();
        for boot in boots {
            let name = match boot.origin.cpu {
                Some(cpu) if Boot::are_one_run(boots) => format!("(cpu {cpu})"),
                _ => boot.name(),
            };
            let base = Stack::ROOT.child(frame(&name, Role::Other));
            let named = |caveat: &String| format!("{name}: {caveat}");
            let one = match Self::of_boot(boot, base, symbols, args) {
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
                all.weights.is_empty() || this == before || are_samples,
                "{name} has {this}, and those before it {before}: choose one with --boot or --cpu"
            );
            all.caveats.extend(one.caveats.iter().map(named));
            all.cores.extend(one.cores);
            all.weights.extend(one.weights);
            measures.push((name, one.measure.clone()));
            (all.measure, all.unit) = (one.measure, one.unit);
        }
        ensure!(!all.weights.is_empty(), "{}", left_out.join("; "));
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

    /// Fails only if the boot has nothing of what `args` asks for.
    fn of_boot(
        boot: &Boot,
        base: Stack,
        symbols: Option<&Symbols<'_>>,
        args: &Args,
    ) -> Result<Self> {
        let mut stacks = Self {
            caveats: boot.caveats(),
            cores: vec![boot.core_name()],
            base,
            ..Self::default()
        };
        match choose_sampling(boot, args)? {
            Some((source, sampling)) => stacks.add_samples(boot, source, sampling, symbols),
            None => stacks.add_regions(boot, args)?,
        }
        let (is_empty, measure) = (stacks.weights.is_empty(), &stacks.measure);
        ensure!(
            !is_empty,
            "there is nothing to stack: the {measure} come to 0"
        );
        Ok(stacks)
    }

    fn add(&mut self, mut stack: Stack, weight: u64) {
        if stack == self.base {
            stack = stack.child(frame("(no region)", Role::Other));
        }
        if weight > 0 {
            let total = self.weights.entry(stack).or_default();
            *total = total.saturating_add(weight);
        }
    }

    /// `base`, followed by a frame for each region in the path.
    fn regions(&mut self, base: Stack, path: Path) -> Stack {
        let known = |path| self.converted.get(&(base, path)).copied();
        let mut stack = path.ancestors().find_map(known).unwrap_or(base);
        let unknown = path.ancestors().take_while(|it| known(*it).is_none());
        let steps: Vec<_> = unknown.filter_map(|it| Some((it, it.last()?))).collect();
        for (path, name) in steps.into_iter().rev() {
            stack = stack.child(frame(name, Role::Region));
            self.converted.insert((base, path), stack);
        }
        stack
    }

    fn add_samples(
        &mut self,
        boot: &Boot,
        source: &Source,
        sampling: &Sampling,
        symbols: Option<&Symbols<'_>>,
    ) {
        (self.measure, self.unit) = (format!("samples {source}"), SAMPLES.into());
        let has_regions = sampling.hits.keys().any(|sample| sample.region != 0);
        let has_threads = sampling.has_threads();
        for (sample, &hits) in &sampling.hits {
            let thread = || {
                self.base
                    .child(frame(boot.threads.title(sample.thread), Role::Other))
            };
            let base = if has_threads { thread() } else { self.base };
            let mut stack = self.regions(base, boot.regions.path(sample));
            let address = sample.address;
            match symbols {
                Some(symbols) => stack = functions(stack, &symbols.trace(boot, sample)),
                None if has_regions => {}
                None => stack = stack.child(frame(format!("{address:#x}"), Role::Function)),
            }
            self.add(stack, hits);
        }
        // As a stack of their own, they keep the others' widths true.
        let lost = sum([sampling.lost_on_device, sampling.lost_in_log]);
        self.add(self.base.child(frame("[lost samples]", Role::Other)), lost);
        self.caveats.extend(sampling.doubt());
        if symbols.is_none() && sampling.has_stacks() {
            tell(
                "note",
                "the samples have stacks: give --elf for their callers",
            );
        }
    }

    fn add_regions(&mut self, boot: &Boot, args: &Args) -> Result<()> {
        let profiles: Vec<_> = boot.tables.iter().filter(|it| it.is_profile()).collect();
        let (event, unit) = choose_event(boot, &profiles, args)?;
        self.measure = format!("{event} by region");
        self.unit = unit.name().map_or_else(|| event.to_string(), String::from);
        let by_thread = profiles.iter().counts_by(|it| it.thread);
        for profile in &profiles {
            let label = (by_thread[&profile.thread] > 1).then(|| profile.label.to_string());
            let owners = Vec::from_iter(profile.thread_title.iter().cloned().chain(label));
            let mut caveats = profile.caveats();
            // The least covered cell speaks for all that have the same marks.
            let mut marked: BTreeMap<_, &Cell> = BTreeMap::new();
            let base =
                (owners.iter()).fold(self.base, |base, it| base.child(frame(it, Role::Other)));
            for row in profile.rows.values() {
                let cell = row.cell(event);
                let stack = self.regions(base, row.path);
                self.add(stack, cell.own_value().unwrap_or(0));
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
            let owner = String::from_iter(owners.iter().map(|it| format!("{it}: ")));
            let caveats = caveats.iter().map(|it| format!("{owner}{it}"));
            self.caveats.extend(caveats);
        }
        Ok(())
    }

    /// The sum of all the weights, or `None` if it takes more than 64 bits.
    pub fn total(&self) -> Option<u64> {
        self.weights.values().copied().try_fold(0, u64::checked_add)
    }

    /// The names of the frames that are neither regions nor functions.
    pub fn others(&self) -> impl Iterator<Item = &str> {
        let frames = self.tree().into_iter().filter_map(Stack::last);
        frames
            .filter(|it| it.1 == Role::Other)
            .map(|it| it.0.as_str())
    }

    /// All stacks and their prefixes, sorted frame by frame so that each frame's stay together.
    fn tree(&self) -> Vec<Stack> {
        Stack::tree(self.weights.keys().copied(), Stack::last)
    }

    /// The folded lines, such as `frame;update;physics 120`, with `ending` after each name.
    pub fn lines(
        &self,
        ending: fn(Role) -> &'static str,
    ) -> impl DoubleEndedIterator<Item = String> {
        self.tree().into_iter().filter_map(move |stack| {
            let weight = self.weights.get(&stack)?;
            let frame = |(name, role): &(String, Role)| format!("{name}{}", ending(*role));
            let frames = stack.names().into_iter().map(frame).join(";");
            Some(format!("{frames} {weight}"))
        })
    }

    /// The folded lines, each with the caveats as its first frame: the format has no comments.
    pub fn lines_with_caveats(&self) -> impl Iterator<Item = String> {
        let base = match self.caveats.as_slice() {
            [] => String::new(),
            caveats => frame(format!("[{}]", caveats.join(", ")), Role::Other).0 + ";",
        };
        self.lines(|_| "").map(move |line| format!("{base}{line}"))
    }
}

/// `stack`, followed by a sample's callers and its own function, each with those inlined there.
fn functions(stack: Stack, trace: &Trace<'_>) -> Stack {
    let calls = trace.callers.iter().rev().copied();
    calls
        .chain([Some(trace.interrupted)])
        .fold(stack, |stack, call| {
            let Some(frames) = call else {
                return stack.child(frame(CUT_SHORT, Role::Other));
            };
            let roles = [Role::Function].into_iter().chain(repeat(Role::Inlined));
            let functions = frames.iter().zip(roles);
            functions
                .map(|(it, role)| frame(&it.function, role))
                .fold(stack, Stack::child)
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
    if let Some((name, event)) = allowed.min_by_key(|(_, it)| (!it.is_cycles, !it.unit.is_time())) {
        return Ok((name, event.unit));
    }
    let sampled = boot.samplings.iter().filter(|(_, it)| it.total > 0);
    let sampled = sampled.filter(|_| !args.regions).map(|it| it.0.name());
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

/// Makes a frame, quoting a name that would be misread as a count, comment or colour.
fn frame(name: impl ToString, role: Role) -> (String, Role) {
    let name = name.to_string();
    let is_number = |word: &str| word.chars().all(|it| it.is_ascii_digit() || it == '.');
    // `level 1 500` would be two counts.
    let ends_in_count = name.rsplit_once(' ').is_some_and(|it| is_number(it.1));
    let is_comment = name == "#" || name.starts_with("# ");
    let mut colours = ["_[k]", "_[w]", "_[i]", "_[j]"].into_iter();
    let picks_colour = colours.any(|ending| name.ends_with(ending));
    let would_be_trimmed = name.is_empty() || name.trim() != name;
    let name = name.replace(';', ":");
    match ends_in_count || is_comment || picks_colour || would_be_trimmed {
        true => (format!("\"{name}\""), role),
        false => (name, role),
    }
}

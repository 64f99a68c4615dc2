//! `tickmark diff`: compares two logs, and fails on a regression.

mod clones;
mod compare;
mod print;
mod print_samples;
mod samples;

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

use self::compare::{Change, Section, Verdict};
use super::files::{DASH, check_output};
use super::model::{Boot, Table, present};
use super::output::tell;
use super::read::{Boots, Choice, Detail, Log};
use super::text::{counted, grouped, joined, parse_percent};

/// The status for an error, and for figures that cannot be compared. 1 is for a regression.
pub const TROUBLE: u8 = 2;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Exit status: 0 if nothing is over the limit, 1 if something is, and 2 if \
                        the logs cannot be read or compared."
)]
pub struct Args {
    /// The log from before the change, or - for standard input
    old: PathBuf,
    /// The log from after it, or -
    new: PathBuf,
    /// Fail if any figure rose by more than this, or cannot be compared
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent, allow_negative_numbers = true)]
    fail_above: Option<f64>,
    /// Compare only these events
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    event: Vec<String>,
    /// Let figures that cannot be compared pass, and logs that may undercount, lack frames or hide a reset; they are still listed
    #[arg(long, requires = "fail_above")]
    allow_incomparable: bool,
    /// The boot of OLD to use: a number from 1, or `last`, the last with results
    #[arg(long, value_name = "BOOT", default_value = "last", value_parser = parse_boot)]
    old_boot: Boots,
    /// The boot of NEW to use
    #[arg(long, value_name = "BOOT", default_value = "last", value_parser = parse_boot)]
    new_boot: Boots,
    /// Use only this core of OLD, where each writes a log of its own
    #[arg(long, value_name = "NUMBER")]
    old_cpu: Option<u64>,
    /// Use only this core of NEW
    #[arg(long, value_name = "NUMBER")]
    new_cpu: Option<u64>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    sampled: samples::Args,
}

impl Args {
    /// Whether any doubt keeps the comparison from passing.
    fn is_strict(&self) -> bool {
        self.fail_above.is_some() && !self.allow_incomparable
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Table,
    /// One row for each pair of figures
    Csv,
    /// For programs
    Json,
}

fn parse_boot(text: &str) -> Result<Boots, &'static str> {
    let choice: Option<Boots> = text.parse().ok().filter(|boots| *boots != Boots::All);
    choice.ok_or("expected a number from 1, or `last`")
}

/// The result of a whole comparison. Its number is the exit status.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Outcome {
    Pass = 0,
    Fail = 1,
    Inconclusive = TROUBLE,
}

impl Outcome {
    /// From the numbers of figures that are over the limit, not comparable, and within it.
    fn of(args: &Args, [over, unknown]: [u64; 2], within: u64, boots: &[&Boot]) -> Self {
        let is_ambiguous = boots.iter().any(|boot| boot.is_ambiguous);
        let is_in_doubt = unknown > 0 || !doubts(args, boots).is_empty();
        if over > 0 {
            Self::Fail
        } else if within == 0 || is_ambiguous || (args.is_strict() && is_in_doubt) {
            Self::Inconclusive
        } else {
            Self::Pass
        }
    }

    /// The summary, after this outcome unless nothing was at stake.
    fn heads(self, limit: Option<f64>, summary: &str) -> String {
        match (self, limit) {
            (Self::Pass, None) => summary.into(),
            _ => format!("{}: {summary}", self.name().to_uppercase()),
        }
    }

    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// What keeps a gate from passing, whatever the figures are. Its summary ends with these.
fn doubts(args: &Args, boots: &[&Boot]) -> Vec<String> {
    let any =
        |test: fn(&Boot) -> bool| args.fail_above.is_some() && boots.iter().copied().any(test);
    let lacks_frames = |boot: &Boot| boot.tables.iter().any(Table::lacks_frames);
    let doubts = present([
        (
            any(Boot::may_undercount),
            "the counters may have missed events",
        ),
        (
            any(lacks_frames) && !args.sampled.samples,
            "frames are missing from a sum",
        ),
        (
            any(|boot| boot.may_hide_reset),
            "lost lines may hide a reset",
        ),
    ]);
    doubts.map(String::from).collect()
}

struct Comparison<'b> {
    /// Old, then new: one pair for each core.
    boots: Vec<[&'b Boot; 2]>,
    sections: Vec<Section<'b>>,
    args: &'b Args,
}

impl<'b> Comparison<'b> {
    fn new(boots: Vec<[&'b Boot; 2]>, args: &'b Args) -> Result<Self> {
        let mut sections = Vec::new();
        for pair in &boots {
            sections.extend(compare::sections(*pair, args));
        }
        for event in &args.event {
            let mut changes = sections.iter().flat_map(|section| &section.changes);
            let is_there = changes.any(|it| event.eq_ignore_ascii_case(it.event.raw()));
            ensure!(is_there, "neither log has counts of `{event}`");
        }
        Ok(Self {
            boots,
            sections,
            args,
        })
    }

    fn changes(&self) -> impl Iterator<Item = &Change<'b>> {
        self.sections.iter().flat_map(|section| &section.changes)
    }

    /// The number of changes whose verdict is of this kind.
    fn count(&self, verdict: Verdict) -> u64 {
        self.changes()
            .filter(|it| it.verdict.name() == verdict.name())
            .count() as u64
    }

    fn outcome(&self) -> Outcome {
        Outcome::of(
            self.args,
            [Verdict::Over, Verdict::UNKNOWN].map(|it| self.count(it)),
            self.count(Verdict::Within),
            self.boots.as_flattened(),
        )
    }

    /// The last line, such as `FAIL: 12 figures compared, 1 up by more than 5%, 2 added`.
    fn summary(&self) -> String {
        let over = self.count(Verdict::Over);
        let mut parts = vec![counted(self.count(Verdict::Within) + over, "figure") + " compared"];
        let limit = self.args.fail_above;
        parts.extend(limit.map(|it| format!("{} up by more than {it}%", grouped(over))));
        let estimates = self.changes().filter(|change| change.is_estimate());
        let others = [
            (estimates.count() as u64, "compared from estimates"),
            (self.count(Verdict::UNKNOWN), "not comparable"),
            (self.count(Verdict::Uncounted), "without a count"),
            (self.count(Verdict::Added), "added"),
            (self.count(Verdict::Removed), "removed"),
        ];
        let others = others.into_iter().filter(|(figures, _)| *figures > 0);
        parts.extend(others.map(|(figures, state)| format!("{} {state}", grouped(figures))));
        parts.extend(doubts(self.args, self.boots.as_flattened()));
        self.outcome().heads(limit, &joined(parts, ", "))
    }
}

/// Pairs the boots of the two logs by their `cpu`, unless there is only one of each.
fn pair_cores(mut sides: [Vec<&Boot>; 2]) -> Result<Vec<[&Boot; 2]>> {
    let cpus = sides.each_mut().map(|boots| -> Vec<_> {
        boots.sort_by_key(|boot| boot.origin.cpu);
        boots.iter().map(|boot| boot.origin.cpu).collect()
    });
    let is_paired = cpus[0] == cpus[1] && cpus[0].is_sorted_by(|a, b| a < b);
    let list = |boots: &[&Boot]| joined(boots.iter().map(|it| it.name()), " and ");
    let [old, new] = sides;
    ensure!(
        is_paired || (old.len() == 1 && new.len() == 1),
        "cannot pair the logs by cpu: the old has {}, and the new {}. Choose with --old-cpu and --new-cpu, or --old-boot and --new-boot",
        list(&old),
        list(&new)
    );
    Ok(old.into_iter().zip(new).map(Into::into).collect())
}

fn check_alike(old: &Boot, new: &Boot) -> Result<()> {
    match (&old.core, &new.core) {
        // The result says so, and nothing in it is compared.
        _ if old.is_ambiguous || new.is_ambiguous => {}
        (Some(old), Some(new)) => ensure!(
            old == new,
            "cannot compare different cores: the old log is from {old}, and the new from {new}"
        ),
        (core, _) => bail!(
            "cannot tell that the cores are the same: the {} log has lost its `begin` record",
            if core.is_none() { "old" } else { "new" }
        ),
    }
    ensure!(
        old.is_modelled == new.is_modelled,
        "cannot compare a modelled run with one that is not: only the {} log is modelled",
        if old.is_modelled { "old" } else { "new" }
    );
    Ok(())
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<ExitCode> {
    let inputs = [&args.old, &args.new]
        .into_iter()
        .chain(args.sampled.paths());
    check_output(DASH.as_ref(), inputs.map(PathBuf::as_path))?;
    let programs = args.sampled.open()?;
    let [old_choice, new_choice] = [(args.old_boot, args.old_cpu), (args.new_boot, args.new_cpu)]
        .map(|(boot, cpu)| Choice { boot, cpu });
    let detail = Detail::stacks_if(args.sampled.samples);
    let mut old = Log::read(&args.old, &[old_choice, new_choice], detail)?;
    // Two boots of one log, which may be a pipe, take one reading.
    let new = (args.new != args.old).then(|| Log::read(&args.new, &[new_choice], detail));
    let mut new = new.transpose()?;
    if !args.sampled.samples {
        programs[0].name_functions(&mut old, old_choice)?;
        programs[1].name_functions(new.as_mut().unwrap_or(&mut old), new_choice)?;
    }
    let new = new.as_ref().unwrap_or(&old);
    let old = old.choose(old_choice, "--old-boot")?;
    let boots = pair_cores([old, new.choose(new_choice, "--new-boot")?])?;
    (boots.iter()).try_for_each(|[old, new]| check_alike(old, new))?;
    let (printed, summary, outcome) = if args.sampled.samples {
        let comparison = samples::Comparison::new(&boots, &programs, args)?;
        let printed = match args.format {
            Format::Table => print_samples::table(&comparison, out),
            Format::Csv => print_samples::csv(&comparison, out),
            Format::Json => print_samples::json(&comparison).print(out),
        };
        (printed, comparison.summary(), comparison.outcome())
    } else {
        let comparison = Comparison::new(boots, args)?;
        let printed = match args.format {
            Format::Table => print::table(&comparison, out),
            Format::Csv => print::csv(&comparison, out),
            Format::Json => print::json(&comparison).print(out),
        };
        (printed, comparison.summary(), comparison.outcome())
    };
    // A reader that leaves early must not turn a failure into a pass.
    match printed.and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => return Err(error.into()),
        _ => {}
    }
    if args.format == Format::Csv {
        tell("note", summary);
    }
    Ok((outcome as u8).into())
}

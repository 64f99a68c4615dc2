//! `tickmark diff`: compares two logs, and fails on a regression.

mod args;
mod clones;
mod compare;
mod comparison;
mod json;
mod outcome;
mod print;
mod print_samples;
mod samples;
mod sides;

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

pub use self::args::Args;
use self::args::Format;
use self::comparison::Comparison;
pub use self::outcome::TROUBLE;
use super::dash::DASH;
use super::files::check_output;
use super::model::Boot;
use super::output::tell;
use super::read::{Choice, Detail, Log};
use crate::text::joined;

/// Pairs the boots of the two logs by their `cpu`, unless there is only one of each.
fn pair_cores(mut sides: [Vec<&Boot>; 2]) -> Result<Vec<[&Boot; 2]>> {
    let cpus = sides.each_mut().map(|boots| -> Vec<_> {
        boots.sort_by_key(|boot| boot.origin.cpu);
        boots.iter().map(|boot| boot.origin.cpu).collect()
    });
    let is_paired = cpus[0] == cpus[1] && cpus[0].is_sorted_by(|a, b| a < b);
    let list = |boots: &[&Boot]| joined(boots.iter().map(|boot| boot.name()), " and ");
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
    let (printed, conclusion) = if args.sampled.samples {
        let comparison = samples::Comparison::new(&boots, &programs, args)?;
        let printed = match args.format {
            Format::Table => print_samples::table(&comparison, out),
            Format::Csv => print_samples::csv(&comparison, out),
            Format::Json => print_samples::json(&comparison, out),
        };
        (printed, comparison.conclusion())
    } else {
        let comparison = Comparison::new(boots, args)?;
        let printed = match args.format {
            Format::Table => print::table(&comparison, out),
            Format::Csv => json::print_csv(&comparison, out),
            Format::Json => json::print(&comparison, out),
        };
        (printed, comparison.conclusion())
    };
    // A reader that leaves early must not turn a failure into a pass.
    match printed.and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => return Err(error.into()),
        _ => {}
    }
    if args.format == Format::Csv {
        tell("note", conclusion.summary);
    }
    Ok((conclusion.outcome as u8).into())
}

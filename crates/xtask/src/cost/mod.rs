//! Counts each operation's instructions and bytes beside hand-written C.

mod archive;
mod budget;
mod count;
mod family;
mod inline;
mod table;

use anyhow::{Result, bail};
use rayon::prelude::*;
use serde::Serialize;

use crate::dist::Platform;

pub use family::MANIFEST;
use family::{FAMILIES, Family, OPT_LEVELS};

#[derive(clap::Args)]
pub struct Args {
    /// Count only these families or consoles, such as `aarch64` or `vita`
    only: Vec<String>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
}

/// One operation on one family: the worse of our builds, and its C twin if it has one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
struct Row {
    family: String,
    operation: String,
    instructions: u64,
    bytes: u64,
    c_instructions: Option<u64>,
    c_bytes: Option<u64>,
}

pub fn run(args: Args) -> Result<()> {
    let rows = measure(&args.only)?;
    if args.json {
        println!("{}", serde_json::to_string_pretty(&rows)?);
    } else {
        print!("{}", table::write(&rows));
    }
    budget::check(&rows)
}

pub fn check() -> Result<()> {
    FAMILIES.iter().try_for_each(Family::lint)?;
    let rows = measure(&[])?;
    eprint!("{}", table::write(&rows));
    budget::check(&rows)
}

fn measure(only: &[String]) -> Result<Vec<Row>> {
    let mut known = FAMILIES.map(|family| family.name.to_owned()).to_vec();
    known.extend(archive::CONSOLES.map(|console| console.to_string()));
    if let Some(name) = only.iter().find(|name| !known.contains(name)) {
        bail!(
            "there is no `{name}`: the costs are of {}",
            known.join(", ")
        );
    }
    let is_wanted = |name: &str| only.is_empty() || only.iter().any(|it| it == name);
    let (families, consoles) = rayon::join(
        || {
            FAMILIES
                .par_iter()
                .filter(|family| is_wanted(family.name))
                .map(of_family)
                .collect::<Result<Vec<_>>>()
        },
        || {
            archive::CONSOLES
                .par_iter()
                .filter(|console| is_wanted(&console.to_string()))
                .map(|it| Ok(archive::rows(&it.to_string(), *it)?.collect()))
                .collect::<Result<Vec<_>>>()
        },
    );
    Ok([families?, consoles?].concat().concat())
}

fn of_family(family: &Family) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    let twins = count::twinned(family, &family.build_twins()?)?;
    let [fast, small] = OPT_LEVELS.map(|level| count::ours(family, level));
    for ((operation, fast), (_, small)) in fast?.into_iter().zip(small?) {
        let twin = twins.iter().find(|it| it.0 == operation).map(|it| it.1);
        rows.push(Row {
            family: family.name.into(),
            operation: operation.into(),
            instructions: fast.instructions.max(small.instructions),
            bytes: fast.bytes.max(small.bytes),
            c_instructions: twin.map(|cost| cost.instructions),
            c_bytes: twin.map(|cost| cost.bytes),
        });
    }
    rows.extend(inline::rows(family)?);
    rows.extend(archive::rows(family.name, Platform::of(family.board)?)?);
    Ok(rows)
}

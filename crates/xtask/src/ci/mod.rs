//! Every cross check.

use anyhow::Result;

use crate::board::Board;
use crate::cross::Target;
use crate::{cost, dist, firmware, parse_cost, process, profile_checks};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<()> {
    for target in Target::ALL {
        eprintln!("{}", target.name());
        process::run(target.cargo("build")?.arg("--package=tickmark"))?;
    }
    for board in Board::all() {
        firmware::run(board, "stat")?;
    }
    profile_checks::check()?;
    parse_cost::check()?;
    dist::check()?;
    cost::check()
}

//! `--wait`: makes waits of the regions that the user names.

use anyhow::{Result, bail};
use itertools::Itertools;

use crate::logs::model::History;
use crate::text::{Text, joined};

/// How many names an error offers.
const OFFERED: usize = 5;

/// Each name must be a region's in at least one of the tables.
pub fn declare(names: &[String], histories: &mut [&mut History]) -> Result<()> {
    for name in names {
        let mut is_there = false;
        for history in histories.iter_mut() {
            is_there |= history.declare_wait(name);
        }
        if is_there {
            continue;
        }
        let regions = histories
            .iter()
            .flat_map(|history| history.regions.values());
        let nearest = nearest(name, regions.filter_map(|region| region.path.last()));
        let help = match nearest.is_empty() {
            true => "the frames have no regions".into(),
            false => format!("the nearest are: {}", joined(nearest, ", ")),
        };
        bail!(
            "--wait: no region is named `{}`; {help}",
            Text::from(&**name)
        );
    }
    Ok(())
}

/// First the names that hold what was typed or are in it, as a function's or a path's may.
fn nearest<'n>(typed: &str, names: impl Iterator<Item = &'n Text>) -> Vec<&'n Text> {
    let typed = typed.to_lowercase();
    let mut names = Vec::from_iter(names.unique());
    names.sort_by_cached_key(|name| {
        let name = name.raw().to_lowercase();
        let is_part = name.contains(&typed) || typed.ends_with(&name);
        (!is_part, strsim::osa_distance(&typed, &name))
    });
    names.truncate(OFFERED);
    names
}

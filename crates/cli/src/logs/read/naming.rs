//! The names of a table of frames. Each may come again, and then mends what its loss left.

use std::collections::HashMap;

use anyhow::{Result, ensure};

use super::fields;
use super::record::Record;
use crate::logs::model::{Clash, DEEPEST, History, Path, Region};

/// The most events in a table, which is four times what a profiler takes.
pub const MOST_EVENTS: usize = 64;

/// A region whose record is lost gets a stand-in.
pub fn place_of(history: &mut History, id: u64) -> usize {
    // Unless a record is lost, the place is the id.
    let guess = usize::try_from(id).unwrap_or(0);
    if history
        .regions
        .get_index(guess)
        .is_some_and(|(known, _)| *known == id)
    {
        return guess;
    }
    let entry = history.regions.entry(id);
    let place = entry.index();
    entry.or_insert_with(|| Region {
        path: Path::ROOT.child(format!("(lost region {id})").into()),
        is_orphan: true,
        ..Region::default()
    });
    place
}

pub fn describe_event(history: &mut History, record: &Record<'_>) -> Result<()> {
    let index = usize::try_from(record.number("index")?).unwrap_or(usize::MAX);
    let (name, event) = (record.text("name")?, fields::event(record)?);
    ensure!(index < MOST_EVENTS, "`index` is {MOST_EVENTS} or more");
    if let Some(known) = history.events.get(&index) {
        let is_same = *known == name
            && history.unit(index) == event.unit
            && history.metrics.get(&index) == event.metric.as_ref();
        ensure!(is_same, Clash("its event was described otherwise"));
        return Ok(());
    }
    history.events.insert(index, name);
    if event.is_cycles {
        history.cycles.get_or_insert(index);
    }
    (history.metrics).extend(event.metric.map(|metric| (index, metric)));
    if event.unit.is_time() {
        history.times.insert(index);
    }
    Ok(())
}

/// The places of the children of each region below a lost record, whose paths change with its own.
#[derive(Default)]
pub struct Orphans(HashMap<usize, Vec<usize>>);

impl Orphans {
    pub fn describe_region(&mut self, history: &mut History, record: &Record<'_>) -> Result<()> {
        let (id, parent) = (record.number("id")?, record.number("parent")?);
        let name = record.text("name")?;
        let is_wait = record
            .optional_number("wait")?
            .is_some_and(|wait| wait != 0);
        ensure!(id != parent, Clash("its region is within itself"));
        if let Some(known) = history
            .regions
            .get(&id)
            .filter(|known| !known.is_stand_in())
        {
            let is_same = history.regions.get_index_of(&parent) == Some(known.parent)
                && known.path.last() == Some(&name)
                && known.is_wait == is_wait;
            ensure!(is_same, Clash("its region was described otherwise"));
            return Ok(());
        }
        let parent = place_of(history, parent);
        let above = history.regions[parent];
        let region = Region {
            path: above.path.child(name),
            parent,
            is_orphan: above.is_orphan,
            is_wait,
        };
        // A record that is refused changes nothing, so all the paths are worked out first.
        let place = (history.regions.get_index_of(&id)).unwrap_or(history.regions.len());
        let (mut pending, mut moved) = (vec![(place, region.path)], Vec::new());
        while let Some((place, path)) = pending.pop() {
            ensure!(place != parent, Clash("its region is within itself"));
            ensure!(path.depth() <= DEEPEST, "it is over {DEEPEST} deep");
            for &child in self.0.get(&place).into_iter().flatten() {
                let name = history.regions[child].path.last().cloned();
                pending.push((child, path.child(name.unwrap_or_default())));
            }
            moved.push((place, path));
        }
        history.regions.insert(id, region);
        for (place, path) in moved {
            let below = &mut history.regions[place];
            (below.path, below.is_orphan) = (path, region.is_orphan);
        }
        if region.is_orphan {
            self.0.entry(parent).or_default().push(place);
        }
        Ok(())
    }
}

//! Names the regions that are functions, which the log knows only by address.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;

use super::elf::Elf;
use super::frame::Frame;
use super::lookup;
use super::program::Program;
use crate::logs::model::{Boot, Path};
use crate::logs::output::tell;
use crate::logs::read::{Choice, Log};
use crate::text::{Text, counted};

impl Program {
    /// Renames them throughout the chosen boots. One that the ELF file lacks keeps its address.
    pub fn name_functions(&self, log: &mut Log, choice: Choice) -> Result<()> {
        self.name_functions_of(log.chosen_mut(choice))
    }

    pub fn name_functions_of<'b>(&self, boots: impl Iterator<Item = &'b mut Boot>) -> Result<()> {
        let mut boots = Vec::from_iter(boots.filter(|boot| !boot.functions.is_empty()));
        if boots.is_empty() {
            return Ok(());
        }
        let Some(files) = &self.files else {
            tell(
                "note",
                "functions show as addresses: give the ELF file to name them",
            );
            return Ok(());
        };
        let elf = files.elf()?;
        for boot in &mut boots {
            let names = self.names(&elf, boot)?;
            let rows = boot
                .tables
                .iter_mut()
                .flat_map(|table| table.rows.values_mut());
            let regions =
                (boot.histories.iter_mut()).flat_map(|history| history.regions.values_mut());
            let paths = (rows.map(|row| &mut row.path))
                .chain(regions.map(|region| &mut region.path))
                .chain(boot.regions.paths_mut());
            let mut done = HashMap::from([(Path::ROOT, Path::ROOT)]);
            paths.for_each(|path| *path = renamed(*path, &names, &mut done));
        }
        Ok(())
    }

    fn names(&self, elf: &Elf<'_>, boot: &mut Boot) -> Result<HashMap<Text, Text>> {
        let identity = self.identify(elf, boot)?;
        let (logged, addresses): (Vec<_>, Vec<_>) = (boot.functions.drain())
            .map(|(name, address)| (name, elf.linked_address(address, identity.offset)))
            .unzip();
        let doubted = addresses
            .iter()
            .filter(|address| identity.doubts(elf, **address));
        let counts = [doubted.count() as u64, addresses.len() as u64];
        self.doubt(elf, boot, counts, "profiled function");
        let found = lookup::frames(elf, &addresses, |message| self.warn(message));
        // An address within a function is no function's, and shows a wrong file or offset.
        let is_start = |address: u64| {
            elf.function_start(address)
                .is_none_or(|start| start == address)
        };
        let name = |(frames, address): (&Vec<Frame>, &u64)| {
            let function = &frames.first()?.function;
            (function.raw() != Frame::UNKNOWN && is_start(*address)).then(|| function.clone())
        };
        let names = Vec::from_iter(found.iter().zip(&addresses).map(name));
        let uses = names.iter().counts();
        if let Some(strays) = uses.get(&None) {
            self.warn(&format!(
                "it lacks {}, shown by address. Is it the program that ran, and does that need \
                 --load-offset?",
                counted(*strays as u64, "profiled function")
            ));
        }
        // Siblings must differ in name.
        let distinct = |(logged, name): (Text, &Option<Text>)| {
            let name = match (name.as_ref()?, uses[name]) {
                (name, 1) => name.clone(),
                (name, _) => format!("{} ({logged})", name.raw()).into(),
            };
            Some((logged, name))
        };
        Ok(logged
            .into_iter()
            .zip(&names)
            .filter_map(distinct)
            .collect())
    }
}

/// `done` holds the earlier results, so that a deep path is walked only once.
fn renamed(path: Path, names: &HashMap<Text, Text>, done: &mut HashMap<Path, Path>) -> Path {
    let pending = Vec::from_iter(
        path.ancestors()
            .take_while(|above| !done.contains_key(above)),
    );
    let known = path.ancestors().find_map(|above| done.get(&above).copied());
    let mut new = known.unwrap_or_default();
    for (old, name) in pending
        .into_iter()
        .rev()
        .filter_map(|old| Some((old, old.last()?)))
    {
        new = new.child(names.get(name).unwrap_or(name).clone());
        done.insert(old, new);
    }
    new
}

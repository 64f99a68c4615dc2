//! Keeps apart the functions that have one name.
//!
//! A static C function has a bare name, and so has every inlined Rust function in a build with only
//! line tables. Where that would merge two, each gets its file, and if need be a line.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::frame::Frame;
use crate::text::Text;

/// The entry of the debug information that declares a function. Each unit has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Declaration {
    pub offset: usize,
    /// Its first line, which line tables alone do not give.
    pub line: Option<u32>,
}

/// A frame, and its function's declaration if that has only a bare name.
pub type Declared = (Frame, Option<Declaration>);

/// The lines of a file that a function is known to have.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Extent {
    file: Text,
    first: u32,
    last: u32,
}

/// `shared` has the names that are known to be several functions', whichever were sampled.
pub fn tell_apart(addresses: Vec<Vec<Declared>>, shared: &HashSet<Text>) -> Vec<Vec<Frame>> {
    let mut extents: BTreeMap<&Text, HashMap<Declaration, Extent>> = BTreeMap::new();
    for (frame, declaration) in addresses.iter().flatten() {
        // Line 0 is code that the compiler made up.
        if let Some((declaration, (file, line @ 1..))) = declaration.zip(frame.line.clone()) {
            let line = declaration.line.unwrap_or(line);
            let (first, last) = (line, line);
            let extent = extents
                .entry(&frame.function)
                .or_default()
                .entry(declaration);
            let extent = extent.or_insert(Extent { file, first, last });
            (extent.first, extent.last) = (extent.first.min(line), extent.last.max(line));
        }
    }
    let mut labels = HashMap::new();
    for (name, extents) in extents {
        let functions = merged(extents);
        if functions.len() > 1 || shared.contains(name) {
            let places = places(&Vec::from_iter(functions.iter().map(|(extent, _)| extent)));
            for ((_, declarations), place) in functions.iter().zip(places) {
                let label = Text::from(format!("{} ({place})", name.raw()));
                labels.extend(
                    declarations
                        .iter()
                        .map(|declaration| (*declaration, label.clone())),
                );
            }
        }
    }
    let labelled =
        |(frame, declaration): Declared| match declaration.and_then(|key| labels.get(&key)) {
            Some(label) => Frame {
                function: label.clone(),
                ..frame
            },
            None => frame,
        };
    let all = addresses.into_iter();
    all.map(|frames| frames.into_iter().map(labelled).collect())
        .collect()
}

/// Declarations whose lines overlap are copies of one function.
fn merged(extents: HashMap<Declaration, Extent>) -> Vec<(Extent, Vec<Declaration>)> {
    let mut extents = Vec::from_iter(extents);
    extents.sort_by(|a, b| a.1.cmp(&b.1));
    let mut functions: Vec<(Extent, Vec<Declaration>)> = Vec::new();
    for (declaration, extent) in extents {
        match functions.last_mut() {
            Some((known, all)) if known.file == extent.file && extent.first <= known.last => {
                known.last = known.last.max(extent.last);
                all.push(declaration);
            }
            _ => functions.push((extent, vec![declaration])),
        }
    }
    functions
}

/// For each, the fewest names from the end of its path that differ from other files', and its line
/// if it shares the file.
fn places(extents: &[&Extent]) -> Vec<String> {
    let tail = |file: &Text, names: usize| -> String {
        let separator = file.raw().rmatch_indices(['/', '\\']).nth(names);
        file.raw()[separator.map_or(0, |(at, _)| at + 1)..].into()
    };
    let mut files: HashMap<&Text, usize> = HashMap::new();
    extents
        .iter()
        .for_each(|extent| *files.entry(&extent.file).or_default() += 1);
    let is_distinct = |names: &usize| {
        HashSet::<_>::from_iter(files.keys().map(|file| tail(file, *names))).len() == files.len()
    };
    let names = (0..).find(is_distinct).unwrap_or(0);
    let place = |extent: &&Extent| match files[&extent.file] {
        1 => tail(&extent.file, names),
        _ => format!("{}:{}", tail(&extent.file, names), extent.first),
    };
    extents.iter().map(place).collect()
}

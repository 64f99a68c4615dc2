//! Weighted stacks, and their lines in the folded format.
//!
//! A log may have millions of frames that no two stacks share, so each takes only four bytes.

use std::collections::HashMap;

use indexmap::IndexSet;
use itertools::{Itertools, chain};

use crate::text::sum;

/// What a frame stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Region,
    Function,
    Inlined,
    /// A boot, a thread, a profile's label, or what is lost or outside every region.
    Other,
}

/// A frame's place among the names.
pub type Frame = u32;

/// The frames that many stacks begin with, such as a thread and its regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Prefix(usize);

#[derive(Debug, Default)]
pub struct Folded {
    names: IndexSet<(String, Role)>,
    prefixes: IndexSet<Vec<Frame>>,
    weights: HashMap<(Prefix, Box<[Frame]>), u64>,
}

/// A stack in two parts, and its weight.
#[derive(Clone, Copy)]
struct Line<'f> {
    prefix: &'f [Frame],
    rest: &'f [Frame],
    weight: u64,
}

impl<'f> Line<'f> {
    fn frames(self) -> impl Iterator<Item = &'f Frame> {
        chain!(self.prefix, self.rest)
    }

    fn at(&self, depth: usize) -> Option<&Frame> {
        (self.prefix.get(depth)).or_else(|| self.rest.get(depth - self.prefix.len()))
    }

    fn truncate(&mut self, depth: usize) {
        self.prefix = &self.prefix[..depth.min(self.prefix.len())];
        self.rest = &self.rest[..(depth - self.prefix.len()).min(self.rest.len())];
    }
}

impl Folded {
    pub fn frame(&mut self, name: impl ToString, role: Role) -> Frame {
        self.names.insert_full((quoted(name), role)).0 as Frame
    }

    pub fn prefix(&mut self, frames: Vec<Frame>) -> Prefix {
        Prefix(self.prefixes.insert_full(frames).0)
    }

    pub fn add(&mut self, prefix: Prefix, rest: &[Frame], weight: u64) {
        if weight > 0 {
            let total = self.weights.entry((prefix, rest.into())).or_default();
            *total = total.saturating_add(weight);
        }
    }

    /// How many different stacks there are.
    pub fn len(&self) -> usize {
        self.weights.len()
    }

    /// The sum of all the weights, or `None` if it takes more than 64 bits.
    pub fn total(&self) -> Option<u64> {
        self.weights.values().copied().try_fold(0, u64::checked_add)
    }

    /// The names of the frames that are neither regions nor functions.
    pub fn others(&self) -> impl Iterator<Item = &str> {
        let others = self.names.iter().filter(|(_, role)| *role == Role::Other);
        others.map(|(name, _)| name.as_str())
    }

    /// The lines, such as `frame;update;physics 120`, with `ending` after each name. A stack stops
    /// short of its first frame that weighs less than `least` in all, and keeps its place.
    pub fn lines(
        &self,
        least: f64,
        ending: fn(Role) -> &'static str,
    ) -> impl DoubleEndedIterator<Item = String> {
        let mut lines = self.sorted();
        prune(&mut lines, least);
        lines.dedup_by(|later, earlier| {
            let is_same = later.frames().eq(earlier.frames());
            if is_same {
                earlier.weight = earlier.weight.saturating_add(later.weight);
            }
            is_same
        });
        lines.into_iter().map(move |line| {
            let names = line.frames().map(|frame| &self.names[*frame as usize]);
            let names = names.format_with(";", |(name, role), write| {
                write(&format_args!("{name}{}", ending(*role)))
            });
            format!("{names} {}", line.weight)
        })
    }

    /// Sorted frame by frame, so that each frame's stacks stay together.
    fn sorted(&self) -> Vec<Line<'_>> {
        let mut lines = Vec::from_iter(self.weights.iter().map(|((prefix, rest), weight)| Line {
            prefix: &self.prefixes[prefix.0],
            rest,
            weight: *weight,
        }));
        let name = |frame: &Frame| &self.names[*frame as usize];
        lines.sort_unstable_by(|a, b| {
            let shared = a
                .frames()
                .zip(b.frames())
                .take_while(|(a, b)| a == b)
                .count();
            a.at(shared).map(name).cmp(&b.at(shared).map(name))
        });
        lines
    }
}

/// Cuts off the frames that weigh less than `least`, except the first: the format has no empty stack.
fn prune(lines: &mut [Line<'_>], least: f64) {
    let mut pending = vec![(lines, 0)];
    while let Some((lines, depth)) = pending.pop() {
        for siblings in lines.chunk_by_mut(|a, b| a.at(depth) == b.at(depth)) {
            if (sum(siblings.iter().map(|line| line.weight)) as f64) < least {
                (siblings.iter_mut()).for_each(|line| line.truncate(depth.max(1)));
            } else if siblings[0].at(depth).is_some() {
                pending.push((siblings, depth + 1));
            }
        }
    }
}

/// Quotes a name that would be misread as a count, comment or colour.
pub fn quoted(name: impl ToString) -> String {
    let name = name.to_string();
    let is_number = |word: &str| {
        word.chars()
            .all(|letter| letter.is_ascii_digit() || letter == '.')
    };
    // `level 1 500` would be two counts.
    let ends_in_count = name
        .rsplit_once(' ')
        .is_some_and(|(_, last)| is_number(last));
    let is_comment = name == "#" || name.starts_with("# ");
    let mut colours = ["_[k]", "_[w]", "_[i]", "_[j]"].into_iter();
    let picks_colour = colours.any(|ending| name.ends_with(ending));
    let would_be_trimmed = name.is_empty() || name.trim() != name;
    let name = name.replace(';', ":");
    match ends_in_count || is_comment || picks_colour || would_be_trimmed {
        true => format!("\"{name}\""),
        false => name,
    }
}

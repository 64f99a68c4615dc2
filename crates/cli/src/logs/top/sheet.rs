//! The rows and columns of a view, whether they are drawn or printed.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::snapshot::Key;
use crate::logs::model::Path;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// The column that takes whatever width the others leave. If cut, it keeps its start.
    Name,
    /// A name that keeps its end.
    Path,
    Figure,
    Words,
}

#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub text: String,
    /// What a figure is sorted by.
    pub rank: Option<u64>,
}

impl Entry {
    pub fn figure(text: String, rank: u64) -> Self {
        let rank = Some(rank);
        Self { text, rank }
    }
}

impl From<String> for Entry {
    fn from(text: String) -> Self {
        Self { text, rank: None }
    }
}

/// What a row stands for, so that the cursor can stay with it.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Region(Path),
    Frame(u64),
    Subject(Key),
    Name(String),
}

#[derive(Debug)]
pub struct Line {
    pub target: Target,
    pub entries: Vec<Entry>,
}

#[derive(Debug, Default)]
pub struct Sheet {
    pub columns: Vec<(String, Kind)>,
    pub lines: Vec<Line>,
    /// The column that the lines are in order of, once they are sorted.
    pub sorted_by: Option<usize>,
    /// What the figures are of, or why there are none.
    pub caption: String,
}

impl Sheet {
    pub fn empty(caption: &str) -> Self {
        Self {
            caption: caption.into(),
            ..Self::default()
        }
    }

    pub fn add_column(&mut self, heading: impl Into<String>, kind: Kind) {
        self.columns.push((heading.into(), kind));
    }

    pub fn drop_empty_columns(&mut self) {
        for column in (0..self.columns.len()).rev() {
            if (self.lines.iter()).all(|line| line.entries[column].text.is_empty()) {
                self.columns.remove(column);
                (self.lines.iter_mut()).for_each(|line| _ = line.entries.remove(column));
            }
        }
    }

    /// The place of a column, by its heading and by how many before it have that too.
    pub fn find(&self, (heading, namesakes): &(String, usize)) -> Option<usize> {
        let mut places = self.columns.iter().positions(|(own, _)| own == heading);
        places.nth(*namesakes)
    }

    /// What [`find`](Self::find) takes. Places would not do, since columns come and go.
    pub fn column_name(&self, column: usize) -> (String, usize) {
        let heading = &self.columns[column].0;
        let namesakes = self.columns[..column]
            .iter()
            .filter(|(own, _)| own == heading);
        (heading.clone(), namesakes.count())
    }

    /// Puts figures in falling order, and words in rising order.
    pub fn sort(&mut self, column: usize) {
        let order = |line: &Line| {
            let entry = &line.entries[column];
            (Reverse(entry.rank), entry.text.to_lowercase())
        };
        self.lines.sort_by_cached_key(order);
        self.sorted_by = Some(column);
    }

    /// Puts each region under its parent, indented, and leaves out those below a folded one.
    /// Siblings keep their order.
    pub fn nest(&mut self, folded: &HashSet<Path>) {
        let lines = std::mem::take(&mut self.lines).into_iter().enumerate();
        let mut lines =
            HashMap::<_, _>::from_iter(lines.filter_map(|(place, line)| match line.target {
                Target::Region(path) => Some((path, (place, line))),
                _ => None,
            }));
        let place = |path| lines.get(&path).map(|(place, _)| *place);
        let tree = Path::tree(lines.keys().copied(), place);
        for (position, path) in tree.iter().enumerate() {
            let is_hidden = path
                .ancestors()
                .skip(1)
                .any(|above| folded.contains(&above));
            let Some((_, mut line)) = lines.remove(path).filter(|_| !is_hidden) else {
                continue;
            };
            let sign = match tree.get(position + 1) {
                Some(next) if next.depth() > path.depth() && folded.contains(path) => '▸',
                Some(next) if next.depth() > path.depth() => '▾',
                _ => ' ',
            };
            let name = &mut line.entries[0].text;
            *name = format!("{}{sign} {name}", " ".repeat(path.depth()));
            self.lines.push(line);
        }
    }
}

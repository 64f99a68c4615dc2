//! Lays one frame's regions out along one of its columns, as entries and exits that nest.

use std::collections::HashMap;

use crate::logs::model::{Frame, History};

/// A region opens or ends.
pub struct Edge {
    pub region: usize,
    pub is_entry: bool,
    /// The events since the frame began.
    pub at: u64,
    /// Which of the frame's calls it belongs to, if it is one's.
    pub call: Option<usize>,
}

/// The traced calls, where they were.
pub fn of_calls(history: &History, frame: &Frame, column: usize) -> Vec<Edge> {
    let extent = |call: usize| {
        let (before, within) = frame.extents[call * frame.raw.len() + column];
        (before, before.saturating_add(within))
    };
    let depth = |call: usize| history.regions[frame.calls[call]].path.depth();
    let edge = |call: usize, is_entry| Edge {
        region: frame.calls[call],
        is_entry,
        at: if is_entry {
            extent(call).0
        } else {
            extent(call).1
        },
        call: Some(call),
    };
    // Calls come in the order that they ended, so backwards each follows the one around it.
    let (mut edges, mut open) = (Vec::new(), Vec::new());
    for call in (0..frame.calls.len()).rev() {
        let is_outside = |outer: &mut usize| {
            let ((entry, exit), (outer_entry, _)) = (extent(call), extent(*outer));
            entry < outer_entry || (exit == outer_entry && depth(call) <= depth(*outer))
        };
        while let Some(later) = open.pop_if(is_outside) {
            edges.push(edge(later, true));
        }
        edges.push(edge(call, false));
        open.push(call);
    }
    edges.extend(open.into_iter().rev().map(|call| edge(call, true)));
    edges.reverse();
    edges
}

/// Each region once, as long as all its calls, and its children end to end from its start.
pub fn of_sums(history: &History, frame: &Frame, column: usize) -> Vec<Edge> {
    let own = frame
        .costs(column)
        .map(|(region, own)| (region, own.value.unwrap_or(0)));
    let own: HashMap<_, _> = own.collect();
    let mut children: HashMap<usize, Vec<usize>> = HashMap::new();
    for region in frame
        .regions
        .iter()
        .filter(|region| **region != History::ROOT)
    {
        let parent =
            Some(history.regions[*region].parent).filter(|parent| own.contains_key(parent));
        let siblings = children.entry(parent.unwrap_or(History::ROOT)).or_default();
        siblings.push(*region);
    }
    let mut entries_within = |region| {
        let children = children.remove(&region).unwrap_or_default();
        children.into_iter().rev().map(|child| (child, true))
    };
    let (mut edges, mut at) = (Vec::new(), 0_u64);
    let mut pending = Vec::from_iter(entries_within(History::ROOT));
    while let Some((region, is_entry)) = pending.pop() {
        if is_entry {
            pending.push((region, false));
            pending.extend(entries_within(region));
        } else {
            at = at.saturating_add(own[&region]);
        }
        edges.push(Edge {
            region,
            is_entry,
            at,
            call: None,
        });
    }
    edges
}

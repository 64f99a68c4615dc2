//! A core's names, aliases and presets as a hash table, built while compiling.
//!
//! It holds no descriptions, so firmware that parses events links none.

use core::marker::PhantomData;

use super::syntax::spells;
use crate::event::EventInfo;
use crate::{Core, Event, Preset};

type Slot<C> = Option<(&'static str, Event<C>)>;

pub(super) struct Index<C>(PhantomData<C>);

impl<C: Core> Index<C> {
    /// A power of two that leaves a quarter of the slots free, so every search ends soon.
    const LEN: usize = {
        let mut keys: usize = Preset::ALL.len();
        let mut rows: &[EventInfo] = C::EVENTS;
        while let [row, rest @ ..] = rows {
            keys += 1 + row.aliases.len();
            rows = rest;
        }
        let len: usize = (keys + keys / 3).next_power_of_two();
        assert!(len <= 1024, "the core has too many event names to index");
        if len < 64 { 64 } else { len }
    };

    /// An array's length cannot depend on `C`, so this picks among fixed ones.
    const SLOTS: &'static [Slot<C>] = match Self::LEN {
        64 => &Self::build::<64>(),
        128 => &Self::build::<128>(),
        256 => &Self::build::<256>(),
        512 => &Self::build::<512>(),
        _ => &Self::build::<1024>(),
    };

    const fn build<const N: usize>() -> [Slot<C>; N] {
        let mut slots: [Slot<C>; N] = [None; N];
        let mut rows: &[EventInfo] = C::EVENTS;
        while let [row, rest @ ..] = rows {
            Self::insert(&mut slots, row.name, row.event());
            let mut aliases: &[&str] = row.aliases;
            while let [alias, others @ ..] = aliases {
                Self::insert(&mut slots, alias, row.event());
                aliases = others;
            }
            rows = rest;
        }
        let mut presets: &[Preset] = Preset::ALL;
        while let [preset, rest @ ..] = presets {
            Self::insert(&mut slots, preset.name(), C::PRESETS.get(*preset));
            presets = rest;
        }
        slots
    }

    /// Runs only while compiling.
    const fn insert(slots: &mut [Slot<C>], name: &'static str, event: Event<C>) {
        let mut at: usize = hash(name.as_bytes());
        while slots[at % slots.len()].is_some() {
            at += 1;
        }
        slots[at % slots.len()] = Some((name, event));
    }

    /// The event that `text` spells. Where a row and a preset share a name, as `CYCLES` and
    /// `cycles` do, it is the preset only in the preset's very spelling: so both parse back.
    pub(super) fn named(text: &[u8]) -> Option<Event<C>> {
        let mut found: Option<Event<C>> = None;
        let mut at: usize = hash(text);
        while let Some(Some((name, event))) = Self::SLOTS.get(at % Self::LEN) {
            if spells(text, name) && (found.is_none() || text == name.as_bytes()) {
                found = Some(*event);
            }
            at = at.wrapping_add(1);
        }
        found
    }

    /// The table's rows, in no order, and once for each name.
    pub(super) fn rows() -> impl Iterator<Item = Event<C>> {
        let events = Self::SLOTS.iter().flatten().map(|(_, event)| *event);
        events.filter(|event| event.preset().is_none())
    }
}

/// The same for every spelling of a name: bit 5 is a letter's case, and `-` is taken as `_`.
const fn hash(mut text: &[u8]) -> usize {
    let mut hash: u32 = 0;
    while let [byte, rest @ ..] = text {
        let byte: u8 = if *byte == b'-' { b'_' } else { *byte };
        hash = (hash ^ (byte | 0x20) as u32).wrapping_mul(0x9E37_79B1);
        text = rest;
    }
    (hash >> 16) as usize
}

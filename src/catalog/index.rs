//! A core's names, aliases and presets as a hash table, built while compiling.
//!
//! It holds no descriptions, so firmware that parses events links none.

use core::marker::PhantomData;

use super::names::{self, Bucket};
use crate::{Core, Event, Preset};

pub(super) struct Index<C>(PhantomData<C>);

impl<C: Core> Index<C> {
    /// A power of two that leaves a quarter of the buckets free, so every search ends soon.
    const LEN: usize = {
        let mut keys = Preset::ALL.len();
        let mut rows = C::EVENTS;
        while let [row, rest @ ..] = rows {
            keys += 1 + row.aliases.len();
            rows = rest;
        }
        let len = (keys + keys / 3).next_power_of_two();
        assert!(len <= 1024, "the core has too many event names to index");
        if len < 64 { 64 } else { len }
    };

    /// An array's length cannot depend on `C`, so this picks among fixed ones.
    const BUCKETS: &'static [Bucket<Event<C>>] = match Self::LEN {
        64 => &Self::build::<64>(),
        128 => &Self::build::<128>(),
        256 => &Self::build::<256>(),
        512 => &Self::build::<512>(),
        _ => &Self::build::<1024>(),
    };

    const fn build<const N: usize>() -> [Bucket<Event<C>>; N] {
        let mut buckets: [Bucket<Event<C>>; N] = [None; N];
        let mut rows = C::EVENTS;
        while let [row, rest @ ..] = rows {
            names::insert(&mut buckets, row.name, row.aliases, row.event());
            rows = rest;
        }
        let mut presets = Preset::ALL;
        while let [preset, rest @ ..] = presets {
            names::insert(&mut buckets, preset.name(), &[], C::PRESETS.get(*preset));
            presets = rest;
        }
        buckets
    }

    /// The event that `text` names. Where a row and a preset share a name, as `CYCLES` and `cycles`
    /// do, only the preset's exact spelling gives the preset. So each parses back from its name.
    pub(super) fn named(text: &[u8]) -> Option<Event<C>> {
        names::find(Self::BUCKETS, text)
    }

    /// The table's rows, in no order, and once for each name.
    pub(super) fn rows() -> impl Iterator<Item = Event<C>> {
        let events = Self::BUCKETS.iter().flatten().map(|(_, event)| *event);
        events.filter(|event| event.preset().is_none())
    }
}

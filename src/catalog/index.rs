//! All that parsing needs of a core, with its names as a hash table that is built while compiling.
//!
//! It holds no descriptions, so firmware that parses events links none.

use core::marker::PhantomData;

use super::aliases::aliases_of;
use super::names::{self, Bucket, spells};
use crate::event::{AnyEvent, EventName, Facts};
use crate::{Core, Preset};

/// A name's number counts through the rows, then the aliases, then the presets.
pub(super) struct Index {
    pub(super) core: &'static Facts,
    name: &'static str,
    other_names: &'static [&'static str],
    pub(super) rows: &'static [EventName],
    aliases: &'static [EventName],
    presets: &'static [AnyEvent],
    buckets: &'static [Bucket],
}

impl Index {
    pub(super) const fn of<C: Core>() -> &'static Self {
        const {
            &Self {
                buckets: Buckets::<C>::ALL,
                ..Self::unhashed::<C>()
            }
        }
    }

    const fn unhashed<C: Core>() -> Self {
        Self {
            core: Facts::of::<C>(),
            name: C::NAME,
            other_names: aliases_of::<C>(),
            rows: C::NAMES,
            aliases: C::ALIASES,
            presets: const { &C::PRESETS.untyped() },
            buckets: &[],
        }
    }

    #[inline(always)]
    const fn entry(&self, mut number: usize) -> Option<(&'static str, AnyEvent)> {
        let mut table = self.rows;
        if number >= table.len() {
            (number, table) = (number - table.len(), self.aliases);
        }
        if number < table.len() {
            return Some((table[number].name, table[number].event()));
        }
        number -= table.len();
        match number < self.presets.len() && number < Preset::ALL.len() {
            true => Some((Preset::ALL[number].name(), self.presets[number])),
            false => None,
        }
    }

    #[inline]
    pub(super) fn named(&self, text: &[u8]) -> Option<AnyEvent> {
        names::find(self.buckets, text, |number| self.entry(number))
    }

    pub(super) fn is_for(&self, core: &[u8]) -> bool {
        spells(core, self.name) || self.other_names.iter().any(|name| spells(core, name))
    }
}

struct Buckets<C>(PhantomData<C>);

impl<C: Core> Buckets<C> {
    const ALL: &'static [Bucket] = {
        let keys = C::NAMES.len() + C::ALIASES.len() + Preset::ALL.len();
        match keys + keys / 3 {
            ..=64 => &Self::build::<64>(),
            65..=128 => &Self::build::<128>(),
            129..=256 => &Self::build::<256>(),
            257..=512 => &Self::build::<512>(),
            513..=1024 => &Self::build::<1024>(),
            _ => panic!("the core has too many event names to index"),
        }
    };

    const fn build<const N: usize>() -> [Bucket; N] {
        let (index, mut buckets, mut number) = (Index::unhashed::<C>(), [None; N], 0);
        while let Some((name, _)) = index.entry(number) {
            names::insert(&mut buckets, name, number);
            number += 1;
        }
        buckets
    }
}

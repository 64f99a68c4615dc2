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

    /// The row or the alias with this number, or else the position of its preset.
    #[inline(always)]
    const fn row(&self, mut number: usize) -> Result<&'static EventName, usize> {
        let mut table = self.rows;
        if number >= table.len() {
            (number, table) = (number - table.len(), self.aliases);
        }
        match number < table.len() {
            true => Ok(&table[number]),
            false => Err(number - table.len()),
        }
    }

    /// Empty beyond the last.
    #[inline]
    const fn name_of(&self, number: usize) -> &'static str {
        match self.row(number) {
            Ok(row) => row.name,
            Err(preset) if preset < Preset::ALL.len() => Preset::ALL[preset].name(),
            Err(_) => "",
        }
    }

    #[inline(always)]
    pub(super) fn named(&self, text: &[u8]) -> Option<AnyEvent> {
        let number = names::find(self.buckets, text, |number| self.name_of(number))?;
        match self.row(number) {
            Ok(row) => Some(row.event()),
            Err(preset) => self.presets.get(preset).copied(),
        }
    }

    pub(super) fn is_for(&self, core: &[u8]) -> bool {
        spells(core, self.name) || self.other_names.iter().any(|name| spells(core, name))
    }
}

struct Buckets<C>(PhantomData<C>);

impl<C: Core> Buckets<C> {
    const KEYS: usize = C::NAMES.len() + C::ALIASES.len() + Preset::ALL.len();

    const ALL: &'static [Bucket] = {
        match Self::KEYS + Self::KEYS / 3 {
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
        while number < Self::KEYS {
            names::insert(&mut buckets, index.name_of(number), number);
            number += 1;
        }
        buckets
    }
}

//! A short cut to a core's usual names: a hash table that is built while compiling.
//!
//! It serves [`Encoding`](super::Encoding). Firmware has fewer bytes than instructions to spare, so
//! a [`Member`](crate::event::Member) searches from end to end.

use core::marker::PhantomData;

use super::names::{self, Bucket};
use crate::event::EventName;
use crate::{Core, Event, Preset};

/// The hash table of core `C`. A name's number counts through the rows, then the aliases, then the
/// basic presets.
pub(super) struct Hashed<C>(PhantomData<C>);

impl<C: Core> Hashed<C> {
    const KEYS: usize = C::NAMES.len() + C::ALIASES.len() + Preset::BASIC.len();

    const BUCKETS: &'static [Bucket] = {
        match Self::KEYS + Self::KEYS / 3 {
            ..=64 => &Self::build::<64>(),
            65..=128 => &Self::build::<128>(),
            129..=256 => &Self::build::<256>(),
            257..=512 => &Self::build::<512>(),
            513..=1024 => &Self::build::<1024>(),
            _ => panic!("the core has too many event names to index"),
        }
    };

    #[inline(always)]
    pub(super) fn named(text: &[u8]) -> Option<Event<C>> {
        match Self::row(names::find(Self::BUCKETS, text, Self::name_of)?) {
            Ok(row) => Some(row.event().cast()),
            Err(preset) => Preset::BASIC
                .get(preset)
                .copied()
                .map(|preset| Event::basic(preset, 0)),
        }
    }

    /// The row or the alias with this number, or else the position of its preset.
    #[inline(always)]
    const fn row(mut number: usize) -> Result<&'static EventName, usize> {
        let mut table = C::NAMES;
        if number >= table.len() {
            (number, table) = (number - table.len(), C::ALIASES);
        }
        match number < table.len() {
            true => Ok(&table[number]),
            false => Err(number - table.len()),
        }
    }

    /// The name with this number, or "" if there is none.
    #[inline]
    const fn name_of(number: usize) -> &'static str {
        match Self::row(number) {
            Ok(row) => row.name,
            Err(preset) if preset < Preset::BASIC.len() => Preset::BASIC[preset].name(),
            Err(_) => "",
        }
    }

    const fn build<const N: usize>() -> [Bucket; N] {
        let (mut buckets, mut number) = ([None; N], 0);
        while number < Self::KEYS {
            names::insert(&mut buckets, Self::name_of(number), number);
            number += 1;
        }
        buckets
    }
}

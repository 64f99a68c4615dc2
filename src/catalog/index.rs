//! Makes a core into data, and looks names up in it.

use core::marker::PhantomData;

use super::aliases::aliases_of;
use super::names::spells;
use super::pmu_names::{is_among, is_any_cores, pmus_of};
use super::spellings::preset_named;
use crate::event::{AnyEvent, Facts, Member};
use crate::{Core, Preset};

impl Member {
    /// Core `C` as data. It needs the `catalog` feature.
    pub const fn of<C: Core>() -> &'static Self {
        const {
            &Self {
                core: Facts::of::<C>(),
                name: C::NAME,
                ids: C::IDS,
                other_names: aliases_of::<C>(),
                pmus: pmus_of(C::NAME),
                rows: C::NAMES,
                aliases: C::ALIASES,
                presets: Supported::<C>::ALL,
                predictions: C::PRESETS.predictions().cast(),
            }
        }
    }

    /// The event of a row or a preset. Where `text` spells both, it is the row, unless it is the
    /// preset's name to the letter: so each prints as it was typed.
    pub(super) fn named(&self, text: &[u8]) -> Option<AnyEvent> {
        let preset = preset_named(text);
        let is_exact =
            (preset.and_then(Preset::whole_name)).is_some_and(|name| name.iter().eq(text));
        for table in [self.rows, self.aliases] {
            if let Some(row) = table.iter().find(|row| !is_exact && spells(text, row.name)) {
                return Some(row.event());
            }
        }
        Some(self.preset(preset?))
    }

    pub(super) fn is_for(&self, core: &[u8]) -> bool {
        spells(core, self.name)
            || self.other_names.iter().any(|name| spells(core, name))
            || is_among(core, self.pmus)
            || (self.is_linux() && is_any_cores(core))
    }

    /// Whether this is the Linux monitor's generic core, which stands for whatever the machine has.
    #[inline(always)]
    pub(super) fn is_linux(&self) -> bool {
        // Firmware cannot have that core, and is short of bytes.
        let is_hosted = cfg!(any(
            target_os = "linux",
            target_os = "android",
            target_vendor = "apple",
            windows
        ));
        is_hosted && self.name == "linux"
    }
}

struct Supported<C>(PhantomData<C>);

impl<C: Core> Supported<C> {
    /// An array's length cannot depend on the core, so this is the shortest of a few that will do.
    const ALL: &'static [AnyEvent] = match Self::list::<0>().1 {
        ..=14 => &Self::list::<14>().0,
        15..=20 => &Self::list::<20>().0,
        21..=26 => &Self::list::<26>().0,
        27..=34 => &Self::list::<34>().0,
        _ => &Self::list::<{ Preset::ALL.len() }>().0,
    };

    /// The first `N` of them, and how many there are in all.
    const fn list<const N: usize>() -> ([AnyEvent; N], usize) {
        let (mut events, mut len, mut presets) = ([AnyEvent::NONE; N], 0, Preset::ALL);
        let known = &C::PRESETS;
        while let [preset, rest @ ..] = presets {
            let event = known.get(*preset);
            if event.is_supported() {
                if len < N {
                    events[len] = event.cast();
                }
                len += 1;
            }
            presets = rest;
        }
        (events, len)
    }
}

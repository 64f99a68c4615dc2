//! A core as data, so that one driver can serve several.

use super::{AnyEvent, Core, EventName, Facts, IdPattern, Preset};

/// A core as data: one of the [`MEMBERS`](Core::MEMBERS) of a type that stands for several.
///
/// It has the core's names but no descriptions, so firmware that parses events links none.
#[derive(Debug)]
pub struct Member {
    pub(crate) core: &'static Facts,
    pub(crate) name: &'static str,
    pub(crate) ids: &'static [IdPattern],
    /// What else an event string may call the core, and what Linux calls its monitor.
    pub(crate) other_names: &'static [&'static str],
    pub(crate) pmus: &'static [&'static str],
    pub(crate) rows: &'static [EventName],
    pub(crate) aliases: &'static [EventName],
    /// The presets that the core has, and perhaps some filling.
    pub(crate) presets: &'static [AnyEvent],
    pub(crate) predictions: AnyEvent,
}

impl Member {
    /// `C`'s member with this number, or its first. `None` if `C` is one core.
    #[inline(always)]
    pub(crate) const fn at<C: Core>(number: u8) -> Option<&'static Self> {
        match C::MEMBERS {
            [] => None,
            members if (number as usize) < members.len() => Some(members[number as usize]),
            [first, ..] => Some(first),
        }
    }

    /// The name of core `C`, or of its member with this number.
    #[inline(always)]
    pub const fn name_of<C: Core>(number: u8) -> &'static str {
        match Self::at::<C>(number) {
            Some(member) => member.name,
            None => C::NAME,
        }
    }

    /// Whether that core has this ID, or has none and so is generic.
    #[inline(always)]
    pub(crate) fn admits<C: Core>(number: u8, id: u32) -> bool {
        let ids = Self::at::<C>(number).map_or(C::IDS, |member| member.ids);
        ids.is_empty() || IdPattern::any_match(ids, id)
    }

    /// The event behind a preset, which has no counter if the core lacks it.
    #[inline(never)]
    pub(crate) const fn preset(&self, preset: Preset) -> AnyEvent {
        let mut events = self.presets;
        while let [event, rest @ ..] = events {
            if matches!(event.preset(), Some(found) if found as u8 == preset as u8) {
                return *event;
            }
            events = rest;
        }
        AnyEvent::NONE.labelled(preset)
    }
}

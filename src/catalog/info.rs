//! [`CoreInfo`], which describes a core at run time.

use core::fmt;

use super::aliases::own_aliases_of;
use super::error::Fault;
use super::listed::{CORES, Which};
use super::names::{self, Bucket};
use super::syntax::Item;
use super::{Encoding, Listed, Visitor};
use crate::event::{EventInfo, IdPattern, Layout};
use crate::{Counters, Modes, Preset};

/// A family of cores, which share a driver and its registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Family {
    /// [`armv6`](crate::armv6).
    Armv6,
    /// [`armv7`](crate::armv7).
    Armv7,
    /// [`powerpc`](crate::powerpc).
    PowerPc,
    /// [`mips`](crate::mips).
    Mips,
    /// [`aarch64`](crate::aarch64).
    Aarch64,
}

/// A core's names, counters and events, for programs that choose a core at run time.
///
/// ```
/// use tickmark::catalog::CoreInfo;
///
/// let core = CoreInfo::named("WiiU").unwrap();
/// assert_eq!(core.name(), "espresso");
/// for event in core.events() {
///     println!("{:#04x} {}: {}", event.code, event.name, event.description);
/// }
/// ```
pub struct CoreInfo {
    pub(super) which: Which,
    pub(super) name: &'static str,
    pub(super) aliases: &'static [&'static str],
    pub(super) description: &'static str,
    pub(super) family: Family,
    pub(super) ids: &'static [IdPattern],
    pub(super) layout: Layout,
    pub(super) events: &'static [EventInfo],
    pub(super) has_export: bool,
    pub(super) is_multithreaded: bool,
    pub(super) encode: for<'t> fn(&Item<'t>) -> Result<Encoding, Fault<'t>>,
}

/// Every name and alias, with its core.
static NAMES: [(&str, &CoreInfo); 64] = {
    let (mut all, mut len, mut cores) = ([("", CORES[0]); 64], 0, CORES);
    while let [core, rest @ ..] = cores {
        let mut aliases = core.aliases;
        (all[len], len) = ((core.name, *core), len + 1);
        while let [alias, others @ ..] = aliases {
            (all[len], len, aliases) = ((*alias, *core), len + 1, others);
        }
        cores = rest;
    }
    all
};

static BY_NAME: [Bucket; 128] = {
    let (mut buckets, mut number) = ([None; 128], 0);
    while number < NAMES.len() && !NAMES[number].0.is_empty() {
        names::insert(&mut buckets, NAMES[number].0, number);
        number += 1;
    }
    buckets
};

impl CoreInfo {
    pub(super) const fn new<C: Listed>(family: Family, which: Which, text: &'static str) -> Self {
        Self {
            which,
            name: C::NAME,
            aliases: own_aliases_of::<C>(),
            description: text,
            family,
            ids: C::IDS,
            layout: C::LAYOUT,
            events: C::EVENTS,
            has_export: false,
            is_multithreaded: false,
            encode: Encoding::of_item_for::<C>,
        }
    }

    /// Every core, family by family.
    pub fn all() -> impl DoubleEndedIterator<Item = &'static Self> + Clone {
        CORES.iter().copied()
    }

    /// The core with this name or alias, in either case and with `-` for `_`.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::named_by_bytes(name.as_bytes())
    }

    pub(super) fn named_by_bytes(text: &[u8]) -> Option<&'static Self> {
        let name_of = |number: usize| NAMES.get(number).map_or("", |entry| entry.0);
        Some(NAMES.get(names::find(&BY_NAME, text, name_of)?)?.1)
    }

    /// The core's name in canonical event strings and in logs.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The core's other names: libpfm4's, and those of machines that have it, such as `pi1`.
    pub const fn aliases(&self) -> &'static [&'static str] {
        self.aliases
    }

    /// A description of the core, in a few words.
    pub const fn description(&self) -> &'static str {
        self.description
    }

    /// The core's family.
    pub const fn family(&self) -> Family {
        self.family
    }

    /// The core's counters and their limits.
    pub const fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Whether it stands for any core of its family that has no table of its own.
    pub const fn is_generic(&self) -> bool {
        self.ids.is_empty()
    }

    /// Whether it can export events to a trace unit.
    pub const fn has_export(&self) -> bool {
        self.has_export
    }

    /// Whether it is known to have threads to filter by.
    pub const fn is_multithreaded(&self) -> bool {
        self.is_multithreaded
    }

    /// The core's events, in no set order.
    pub const fn events(&self) -> &'static [EventInfo] {
        self.events
    }

    /// The first event that `code` selects on any of these counters.
    pub fn event_on(&self, counters: Counters, code: u16) -> Option<&'static EventInfo> {
        let mut events = self.events.iter();
        events.find(|event| event.code == code && event.counters.intersects(counters))
    }

    /// The presets of [`Preset::ALL`] that the core has, each with its encoding.
    pub fn presets(&'static self) -> impl Iterator<Item = (Preset, Encoding)> {
        let encoded = move |preset: Preset| Encoding::parse(preset.name(), Some(self)).ok();
        (Preset::ALL.iter()).filter_map(move |preset| Some((*preset, encoded(*preset)?)))
    }

    /// The mode modifiers that its events take, each as its letter and its mode.
    pub fn modifiers(&self) -> impl Iterator<Item = (char, Modes)> + use<> {
        let filter = self.layout.modes;
        let letters = Modes::LETTERS.into_iter();
        letters.filter_map(move |(mode, letter)| filter.contains(mode).then_some((letter, mode)))
    }

    /// Runs generic code with this core's type.
    ///
    /// ```
    /// use tickmark::Plan;
    /// use tickmark::catalog::{CoreInfo, Listed, Visitor};
    ///
    /// struct Fits(&'static str);
    ///
    /// impl Visitor for Fits {
    ///     type Output = bool;
    ///
    ///     fn visit<C: Listed>(self) -> bool {
    ///         Plan::<C, 7>::parse(self.0).is_ok()
    ///     }
    /// }
    ///
    /// let list = "instructions,branches,branch-misses";
    /// assert!(CoreInfo::named("vita").unwrap().visit(Fits(list)));
    /// assert!(!CoreInfo::named("3ds").unwrap().visit(Fits(list)));
    /// ```
    pub fn visit<V: Visitor>(&self, visitor: V) -> V::Output {
        self.which.visit(visitor)
    }
}

impl PartialEq for CoreInfo {
    fn eq(&self, other: &Self) -> bool {
        self.which == other.which
    }
}

impl Eq for CoreInfo {}

impl fmt::Debug for CoreInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CoreInfo").field(&self.name).finish()
    }
}

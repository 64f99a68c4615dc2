//! An event's encodings: its canonical string, its control word and its form for Linux.

use core::{fmt, iter};

use super::error::Fault;
use super::hashed::Hashed;
use super::index::Index;
use super::modifiers::COUNTER;
use super::syntax::{Item, Rest, bytes_of, only_item};
use super::{CoreInfo, Family, Listed, ParseError, ParseErrorKind, pmu_form, setup};
use crate::event::EventInfo;
use crate::{Counters, Error, Event, Feature, Modes};

/// An event of any core, with the numbers that select it.
///
/// It prints in canonical form, which parses back.
///
/// ```
/// use tickmark::catalog::Encoding;
///
/// let encoding = Encoding::parse("mips_74k::icache_misses:u", None)?;
/// assert_eq!(encoding.to_string(), "mips_74k::ICACHE_MISSES:k=0:u=1:s=0:e=0");
/// assert_eq!(encoding.control, Some(0xC8));
/// assert_eq!(encoding.perf().map(|perf| perf.config), Some(0x86));
/// # Ok::<(), tickmark::catalog::ParseError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Encoding {
    /// The core that has the event.
    pub core: &'static CoreInfo,
    /// The code that goes in the event field.
    pub code: u16,
    /// The counters that can count it.
    pub counters: Counters,
    /// The modes that it counts in.
    pub modes: Modes,
    /// Whether its counts are known to be inexact.
    pub approximate: bool,
    /// The word for its counter's own control register: PerfCtl or PMXEVTYPER. ARM11 and PowerPC
    /// have none, since their counters share registers: [`Listed::setup`] gives those.
    pub control: Option<u32>,
}

/// The fields of Linux's `perf_event_attr` that choose an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PerfEvent {
    /// `type`: always 4, `PERF_TYPE_RAW`.
    pub kind: u32,
    /// The code. On MIPS, 0x80 is added for an event of the odd counters.
    pub config: u64,
    /// Whether user mode is left out.
    pub exclude_user: bool,
    /// Whether kernel mode is left out. On MIPS, Linux counts exception level along with it.
    pub exclude_kernel: bool,
    /// Whether Hyp mode is left out, or on MIPS supervisor mode.
    pub exclude_hv: bool,
}

impl Encoding {
    /// Encodes the event of a string, for the core that the string names or else for `default`.
    ///
    /// # Errors
    /// If the string is malformed, has no core, or names something that its core lacks.
    pub fn parse(text: &str, default: Option<&'static CoreInfo>) -> Result<Self, ParseError> {
        only_item(text, |item| Self::of_item(item, default))
    }

    /// Encodes each item of a comma-separated list, as [`parse`](Self::parse) does one.
    ///
    /// ```
    /// use tickmark::catalog::{CoreInfo, Encoding};
    ///
    /// let list = Encoding::parse_list("instructions, vita::instructions", CoreInfo::named("pi1"))?;
    /// let codes = list.map(|item| item.map(|encoding| encoding.code));
    /// assert_eq!(codes.collect::<Result<Vec<_>, _>>()?, [0x07, 0x68]);
    /// # Ok::<(), tickmark::catalog::ParseError>(())
    /// ```
    ///
    /// # Errors
    /// If the list is too long. Each item has its own result.
    pub fn parse_list(
        list: &str,
        default: Option<&'static CoreInfo>,
    ) -> Result<impl Iterator<Item = Result<Self, ParseError>>, ParseError> {
        let mut items = Rest(Some(bytes_of(list)?));
        let encode = move |item| Self::of_item(item, default).map_err(|fault| fault.within(list));
        Ok(iter::from_fn(move || items.item()).map(encode))
    }

    /// Encodes a typed event: `None` for a preset that the core lacks.
    ///
    /// ```
    /// use tickmark::{Event, armv7::CortexA7, catalog::Encoding};
    ///
    /// let encoding = Encoding::of(Event::<CortexA7>::BRANCH_MISSES).unwrap();
    /// assert_eq!(encoding.to_string(), "cortex_a7::BR_MIS_PRED:k=1:u=1");
    /// ```
    pub fn of<C: Listed>(event: Event<C>) -> Option<Self> {
        event.is_supported().then(|| Self {
            core: C::INFO,
            code: event.code(),
            counters: event.counters(),
            modes: event.modes(),
            approximate: event.is_approximate(),
            control: setup::control(C::INFO, event.code(), event.modes()),
        })
    }

    fn of_item<'t>(whole: &'t [u8], default: Option<&'static CoreInfo>) -> Result<Self, Fault<'t>> {
        let item = Item::new(whole)?;
        let core = match item.core {
            Some(name) => match CoreInfo::named_by_bytes(name) {
                Some(core) => core,
                None => pmu_form::core_of(name, default).map_err(|kind| Fault::new(kind, name))?,
            },
            None => default.ok_or(Fault::new(ParseErrorKind::MissingCore, whole))?,
        };
        (core.encode)(&item)
    }

    pub(super) fn of_item_for<'t, C: Listed>(item: &Item<'t>) -> Result<Self, Fault<'t>> {
        let index = Index::of::<C>();
        let named = Hashed::<C>::named(item.name).map(Event::cast);
        let event = index.resolve(item, named.or_else(|| index.named(item.name)))?;
        Self::of::<C>(event.cast()).ok_or_else(|| match event.preset() {
            Some(preset) if preset.is_software() => {
                Fault::new(ParseErrorKind::SoftwareEvent, item.name)
            }
            _ => Fault::new(Error::Lacks(Feature::Preset), item.name),
        })
    }

    /// Its row in the core's table: `None` for a raw code that the table lacks.
    pub fn event(&self) -> Option<&'static EventInfo> {
        self.core.event_on(self.counters, self.code)
    }

    /// The event for `perf_event_open`, or `None` if Linux cannot be asked for it.
    ///
    /// That is so for the 750 family, for which it has no driver, and for exception level without
    /// kernel mode. On the generic MIPS32 core it is so for whatever needs bit 7, whose meaning
    /// to Linux depends on the core.
    pub fn perf(&self) -> Option<PerfEvent> {
        const PERF_TYPE_RAW: u32 = 4;
        const ODD_MARK: u16 = 0x80;

        let lacks = |mode: Modes| !self.modes.contains(mode);
        let (config, exclude_hv) = match self.core.family() {
            Family::Armv6 | Family::Armv7 | Family::Aarch64 => (self.code, lacks(Modes::KERNEL)),
            Family::PowerPc => return None,
            Family::Mips => {
                let is_odd = !self.counters.intersects(Counters::C0 | Counters::C2);
                let is_marked = is_odd && self.code > 1;
                let is_unclear = self.core.is_generic() && (is_marked || self.code >= ODD_MARK);
                if is_unclear || (lacks(Modes::KERNEL) && !lacks(Modes::EXCEPTION)) {
                    return None;
                }
                let mark = if is_marked { ODD_MARK } else { 0 };
                (self.code | mark, lacks(Modes::SUPERVISOR))
            }
        };
        Some(PerfEvent {
            kind: PERF_TYPE_RAW,
            config: config.into(),
            exclude_user: lacks(Modes::USER),
            exclude_kernel: lacks(Modes::KERNEL),
            exclude_hv,
        })
    }
}

/// The core, the table's name, the counter if it is pinned, and every mode that the core filters.
impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::", self.core.name())?;
        let event = self.event();
        match event {
            Some(event) => f.write_str(event.name)?,
            None => write!(f, "r{:x}", self.code)?,
        }
        let unpinned = event.map_or(self.core.layout().event_counters(), |row| row.counters);
        if self.counters != unpinned {
            write!(f, ":{COUNTER}={}", self.counters.bits().trailing_zeros())?;
        }
        self.core.modifiers().try_for_each(|(letter, mode)| {
            write!(f, ":{letter}={}", u8::from(self.modes.contains(mode)))
        })
    }
}

//! What sets each modelled core apart. None of it comes from the drivers or the cores' types.

use crate::armv6::{Arm11MpCore, Arm1136, Arm1176};
use crate::armv7::{Armv7, CortexA7, CortexA9, CortexA53};
use crate::mips::{Mips24k, Mips32, Mips34k, Mips74k, Mips1004k};
use crate::powerpc::{Broadway, Espresso, Gekko, Ppc750};
use crate::{Core, Event};

/// A core that [`Cpu`](super::Cpu) can model: every core of this crate.
pub trait Model: Core + Described + super::driven::Driven {}

/// Seals [`Model`]: the crate does not export it.
pub trait Described {
    const SPEC: &'static Spec;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    Armv6,
    Armv7,
    PowerPc,
    Mips,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug)]
    pub(super) struct Has: u8 {
        const EXPORT = 1 << 0;
        const USER_ACCESS = 1 << 1;
        const MODE_FILTERS = 1 << 2;
        /// The cycle counter's filter is junk after reset too.
        const JUNK_CYCLE_FILTER = 1 << 3;
        const LONG_CYCLES = 1 << 4;
        const THREADS = 1 << 5;
        const LOST_FLAGS = 1 << 6;
        const UNFILTERED_EVENTS = 1 << 7;
    }
}

/// An event as the counters see it: a code, and the lanes on which the code means this event.
#[derive(Clone, Copy, Debug)]
pub(super) struct Signal {
    pub code: u16,
    pub lanes: u8,
}

impl Signal {
    pub const fn reaches(self, lane: usize, selected: u32) -> bool {
        self.lanes >> lane & 1 == 1 && self.code as u32 == selected
    }
}

const EVEN: u8 = 0b0101;
const ODD: u8 = 0b1010;

const fn on(lanes: u8, code: u16) -> Signal {
    Signal { code, lanes }
}

pub(super) const fn anywhere(code: u16) -> Signal {
    on(u8::MAX, code)
}

/// A set of codes below 64, from ranges that include their ends.
const fn codes(mut ranges: &[(u32, u32)]) -> u64 {
    let mut set: u64 = 0;
    while let [(first, last), rest @ ..] = ranges {
        set |= (u64::MAX << *first) & (u64::MAX >> (63 - *last));
        ranges = rest;
    }
    set
}

pub(super) const fn holds(set: u64, code: u32) -> bool {
    code < u64::BITS && set >> code & 1 == 1
}

#[derive(Debug)]
pub struct Spec {
    pub(super) family: Family,
    pub(super) id: u32,
    pub(super) counters: u8,
    pub(super) has: Has,
    pub(super) cycles: u16,
    pub(super) instructions: &'static [Signal],
    /// What the known loop's one branch and one load raise.
    pub(super) turn: &'static [Signal],
    /// Codes that never count.
    pub(super) missing: &'static [u16],
    /// ARM11: the codes besides 0xFF that mean something.
    pub(super) listed: u64,
    /// MIPS and PowerPC: the codes that mean one event on every counter.
    pub(super) common: u64,
    /// MIPS: the even and the odd codes that belong to the core, not to a thread or its mode.
    pub(super) core_wide: [u64; 2],
    pub(super) cycles_per_tick: u32,
}

impl Spec {
    /// An event that a plan pinned to one counter is still seen by all that can count it.
    pub(super) fn signal<C: Core>(&self, event: Event<C>) -> Signal {
        let named: u8 = event.counters().bits() as u8;
        let parity = |lanes: u8| if named & lanes == 0 { 0 } else { lanes };
        let lanes: u8 = match self.family {
            _ if holds(self.common, event.code().into()) => u8::MAX,
            Family::Armv6 | Family::Armv7 => u8::MAX,
            Family::PowerPc => named,
            Family::Mips => parity(EVEN) | parity(ODD),
        };
        on(lanes, event.code())
    }
}

const ARM1136: Spec = Spec {
    family: Family::Armv6,
    id: 0x4117_B363,
    counters: 2,
    has: Has::EXPORT,
    cycles: 0xFF,
    instructions: &[anywhere(0x07)],
    turn: &[anywhere(0x05), anywhere(0x09), anywhere(0x0A)],
    missing: &[],
    listed: codes(&[(0x00, 0x07), (0x09, 0x0D), (0x0F, 0x12), (0x20, 0x22)]),
    common: 0,
    core_wide: [0; 2],
    cycles_per_tick: 1,
};

const ARMV7: Spec = Spec {
    family: Family::Armv7,
    // A Cortex-A15, which has no type of its own.
    id: 0x412F_C0F1,
    counters: 6,
    has: Has::MODE_FILTERS,
    cycles: 0x11,
    instructions: &[anywhere(0x08), anywhere(0x1B)],
    turn: &[
        anywhere(0x0C),
        anywhere(0x0D),
        anywhere(0x12),
        anywhere(0x04),
        anywhere(0x06),
        anywhere(0x13),
    ],
    ..ARM1136
};

const PPC750: Spec = Spec {
    family: Family::PowerPc,
    id: 0x0008_0301,
    counters: 4,
    has: Has::empty(),
    cycles: 1,
    instructions: &[anywhere(2), anywhere(4)],
    turn: &[on(0b0100, 0x08), on(0b0010, 0x0B)],
    common: codes(&[(1, 4)]),
    cycles_per_tick: 12,
    ..ARM1136
};

const MIPS32: Spec = Spec {
    family: Family::Mips,
    // A microAptiv, which has no type of its own.
    id: 0x0001_9E28,
    counters: 2,
    has: Has::empty(),
    cycles: 0,
    instructions: &[anywhere(1)],
    turn: &[],
    common: codes(&[(0, 1)]),
    core_wide: [1; 2],
    cycles_per_tick: 2,
    ..ARM1136
};

const BOTH_WIDE: u64 = codes(&[
    (0, 0),
    (0x15, 0x16),
    (0x19, 0x19),
    (0x27, 0x27),
    (0x32, 0x37),
]);
const EVEN_WIDE: u64 = BOTH_WIDE | 1 << 0x12 | 1 << 0x2C;
const ODD_WIDE: u64 = BOTH_WIDE | 1 << 0x2E | 1 << 0x30;
const COHERENT_WIDE: u64 = codes(&[(0x24, 0x24), (0x38, 0x3B), (0x3D, 0x3E)]);

const MIPS34K: Spec = Spec {
    id: 0x0001_9555,
    has: Has::THREADS,
    turn: &[on(EVEN, 0x02), on(EVEN, 0x0A), on(EVEN, 0x0F)],
    common: codes(&[(0, 1), (0x0B, 0x0B)]),
    core_wide: [EVEN_WIDE, ODD_WIDE],
    ..MIPS32
};

macro_rules! models {
    ($($core:ident = $base:ident { $($field:ident: $value:expr),* $(,)? })*) => {$(
        impl Described for $core {
            const SPEC: &'static Spec = &Spec { $($field: $value,)* ..$base };
        }
    )*};
}

models! {
    Arm1136 = ARM1136 {}
    Arm1176 = ARM1136 {
        id: 0x410F_B767,
        has: Has::EXPORT.union(Has::USER_ACCESS),
        listed: ARM1136.listed | codes(&[(0x23, 0x26)]),
    }
    Arm11MpCore = ARM1136 {
        id: 0x410F_B024,
        has: Has::empty(),
        instructions: &[anywhere(0x08)],
        turn: &[anywhere(0x05), anywhere(0x0A)],
        listed: codes(&[(0x00, 0x14)]),
    }

    Armv7 = ARMV7 {}
    CortexA7 = ARMV7 {
        id: 0x410F_C075,
        counters: 4,
        has: Has::MODE_FILTERS.union(Has::JUNK_CYCLE_FILTER),
    }
    CortexA9 = ARMV7 {
        id: 0x412F_C09A,
        has: Has::LOST_FLAGS,
        instructions: &[anywhere(0x68)],
        turn: &[
            anywhere(0x0C),
            anywhere(0x0D),
            anywhere(0x12),
            anywhere(0x04),
            anywhere(0x06),
            anywhere(0x72),
        ],
        missing: &[0x08, 0x0E],
    }
    CortexA53 = ARMV7 {
        id: 0x410F_D034,
        has: Has::MODE_FILTERS.union(Has::JUNK_CYCLE_FILTER).union(Has::LONG_CYCLES),
    }

    Ppc750 = PPC750 {}
    Gekko = PPC750 { id: 0x0008_3214 }
    Broadway = PPC750 { id: 0x0008_7102 }
    Espresso = PPC750 { id: 0x7001_0201, cycles_per_tick: 20 }

    Mips32 = MIPS32 { counters: 4 }
    Mips24k = MIPS34K {
        id: 0x0001_9374,
        has: Has::UNFILTERED_EVENTS,
        core_wide: [EVEN_WIDE | 1 << 0x23 | 1 << 0x3D, ODD_WIDE | 1 << 0x3D],
    }
    Mips34k = MIPS34K {}
    Mips74k = MIPS32 {
        id: 0x0001_974C,
        counters: 4,
        turn: &[on(EVEN, 0x25), on(EVEN, 0x27), on(EVEN, 0x29), anywhere(0x17)],
    }
    Mips1004k = MIPS34K {
        id: 0x0001_992F,
        core_wide: [EVEN_WIDE | COHERENT_WIDE, ODD_WIDE | COHERENT_WIDE | 1 << 0x3C],
    }
}

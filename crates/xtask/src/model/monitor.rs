//! Maps the register numbers in an instruction to the mock's registers.

use tickmark::mips::{self, Pair};
use tickmark::mock::{Cpu, Model};
use tickmark::{CounterId, aarch64, armv6, armv7, powerpc};

use crate::decode::Place;

/// A core whose mock takes raw instructions. `None` means that it has no such register.
pub trait Monitor: Model {
    fn read(cpu: &Cpu<'_, Self>, place: Place) -> Option<u64>;
    fn write(cpu: &Cpu<'_, Self>, place: Place, value: u64) -> Option<()>;
    fn barrier(cpu: &Cpu<'_, Self>);
}

macro_rules! monitors {
    ($($family:ident { $($_name:ident: $core:ident, $_text:tt, $_aliases:tt;)* })*) => {$($(
        #[allow(clippy::useless_conversion, reason = "one family's words are 64 bits wide")]
        impl Monitor for $family::$core {
            fn read(cpu: &Cpu<'_, Self>, place: Place) -> Option<u64> {
                Register::at(place).map(|register| $family::Coprocessor::read(cpu, register).into())
            }

            fn write(cpu: &Cpu<'_, Self>, place: Place, value: u64) -> Option<()> {
                let value = value.try_into().ok()?;
                Register::at(place).map(|register| $family::Coprocessor::write(cpu, register, value))
            }

            fn barrier(cpu: &Cpu<'_, Self>) {
                barrier!($family, cpu);
            }
        }
    )*)*};
}

macro_rules! barrier {
    (armv6, $cpu:ident) => {
        let _ = $cpu;
    };
    ($family:ident, $cpu:ident) => {
        $family::Coprocessor::barrier($cpu)
    };
}

tickmark::with_every_core!(monitors);

/// A family's registers.
trait Register: Sized {
    fn at(place: Place) -> Option<Self>;
}

impl Register for armv6::Register {
    fn at(place: Place) -> Option<Self> {
        use armv6::Register::*;
        Some(match place {
            Place::Cp15(0, 0, 0) => Midr,
            Place::Cp15(15, 9, 0) => AccessControl,
            Place::Cp15(15, 12, op2) => *[Pmcr, Ccnt, Pmn0, Pmn1].get(op2 as usize)?,
            _ => return None,
        })
    }
}

impl Register for armv7::Register {
    fn at(place: Place) -> Option<Self> {
        use armv7::Register::*;
        let Place::Cp15(crn, crm, op2) = place else {
            return None;
        };
        let by_op2: &[_] = match (crn, crm) {
            (0, 0) => &[Midr],
            (9, 12) => &[Pmcr, Pmcntenset, Pmcntenclr, Pmovsr, Pmswinc, Pmselr],
            (9, 13) => &[Pmccntr, Pmxevtyper, Pmxevcntr],
            (9, 14) => &[Pmuserenr, Pmintenset, Pmintenclr],
            _ => &[],
        };
        by_op2.get(op2 as usize).copied()
    }
}

impl Register for aarch64::Register {
    fn at(place: Place) -> Option<Self> {
        use aarch64::Register::*;
        let Place::System([3, op1, crn, crm, op2]) = place else {
            return None;
        };
        let counter = aarch64::EventCounter::of(CounterId::new(op2 as u8));
        let at = |registers: &[Self], first: u32| {
            registers.get(op2.checked_sub(first)? as usize).copied()
        };
        match (op1, crn, crm) {
            (0, 0, 0) => at(&[Midr], 0),
            (0, 0, 5) => at(&[IdAa64dfr0], 0),
            (0, 4, 2) => at(&[CurrentEl], 2),
            (0, 9, 14) => at(&[Pmintenset, Pmintenclr], 1),
            (3, 9, 12) if op2 < 4 => at(&[Pmcr, Pmcntenset, Pmcntenclr, Pmovsclr], 0),
            (3, 9, 12) => at(&[Pmswinc, Pmselr, Pmceid0, Pmceid1], 4),
            (3, 9, 13) => at(&[Pmccntr, Pmxevtyper, Pmxevcntr], 0),
            (3, 9, 14) => at(&[Pmuserenr], 0).or(at(&[Pmovsset], 3)),
            (3, 14, 8) => counter.map(Pmevcntr),
            (3, 14, 12) => counter.map(Pmevtyper),
            (3, 14, 15) => at(&[Pmccfiltr], 7),
            (4, 1, 1) => at(&[MdcrEl2], 1),
            _ => None,
        }
    }
}

impl Register for powerpc::Register {
    fn at(place: Place) -> Option<Self> {
        use powerpc::Register::*;
        Some(match place {
            Place::Tbr(268) => Tbl,
            Place::Tbr(269) => Tbu,
            Place::Spr(287) => Pvr,
            Place::Spr(number @ 936..=942) => {
                [Ummcr0, Upmc1, Upmc2, Usia, Ummcr1, Upmc3, Upmc4][number as usize - 936]
            }
            Place::Spr(number @ 952..=958) => {
                [Mmcr0, Pmc1, Pmc2, Sia, Mmcr1, Pmc3, Pmc4][number as usize - 952]
            }
            _ => return None,
        })
    }
}

impl Register for mips::Register {
    fn at(place: Place) -> Option<Self> {
        use mips::Register::*;
        Some(match place {
            Place::Cp0(2, 2) => TcBind,
            Place::Cp0(9, 0) => Count,
            Place::Cp0(12, 0) => Status,
            Place::Cp0(15, 0) => PrId,
            Place::Cp0(16, 1) => Config1,
            Place::Cp0(16, 2) => Config2,
            Place::Cp0(16, 3) => Config3,
            Place::Cp0(16, 7) => Config7,
            Place::Cp0(25, select) if select % 2 == 0 => PerfCtl(Pair::ALL[select as usize / 2]),
            Place::Cp0(25, select) => PerfCnt(Pair::ALL[select as usize / 2]),
            _ => return None,
        })
    }
}

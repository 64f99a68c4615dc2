//! The registers that `decode` knows, with the fields that each core has in them.

mod aarch64;

use tickmark::armv7::{CortexA53, CortexA72};
use tickmark::catalog::{CoreInfo, Family, Id, Listed};
use tickmark::{CounterId, Counters, armv6, armv7, mips, powerpc};

#[derive(Clone, Debug)]
pub struct Register {
    pub name: String,
    pub fields: Vec<Field>,
    /// For an ID register, makes a core's ID from its value.
    pub id: Option<fn(u32) -> Id>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub shift: u32,
    pub width: u32,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, Debug)]
pub enum Meaning {
    /// A plain number.
    Number,
    /// What the field means when it is not zero.
    Set(&'static str),
    /// What each value means, from 0. Those beyond are reserved.
    Choice(&'static [&'static str]),
    /// The event code of one of these counters.
    Event(Counters),
    /// A bit for each event that exists, from this code up.
    Events(u16),
}

use Meaning::{Choice, Event, Number, Set};

impl Field {
    fn new(name: impl Into<String>, shift: u32, width: u32, meaning: Meaning) -> Self {
        Self {
            name: name.into(),
            shift,
            width,
            meaning,
        }
    }

    /// The mask of the field's bits within the register.
    pub fn mask(&self) -> u64 {
        u64::MAX >> (u64::BITS - self.width) << self.shift
    }
}

/// Fields, with their positions taken from a layout in the library's `regs`.
macro_rules! fields {
    ($layout:ident { $($field:ident: $meaning:expr),* $(,)? }) => {
        vec![$(Field::new(
            stringify!($field),
            $layout::$field.shift as u32,
            $layout::$field.mask.count_ones(),
            $meaning,
        )),*]
    };
}
use fields;

fn register(name: impl Into<String>, fields: Vec<Field>) -> Register {
    Register {
        name: name.into(),
        fields,
        id: None,
    }
}

fn id_register(name: &str, id: fn(u32) -> Id, fields: Vec<Field>) -> Register {
    Register {
        id: Some(id),
        ..register(name, fields)
    }
}

/// A register for each counter (`name0`, `name1`), and `name` for an unknown counter.
fn one_per_counter(
    name: &str,
    core: &CoreInfo,
    fields: impl Fn(Counters) -> Vec<Field>,
) -> Vec<Register> {
    let all = core.layout().event_counters();
    let one =
        |id: CounterId| register(format!("{name}{}", id.number()), fields(Counters::only(id)));
    all.ids()
        .map(one)
        .chain([register(name, fields(all))])
        .collect()
}

pub fn of(core: &CoreInfo) -> Vec<Register> {
    match core.family() {
        Family::Armv6 => of_armv6(core),
        Family::Armv7 => of_armv7(core),
        Family::PowerPc => of_powerpc(),
        Family::Mips => of_mips(core),
        Family::Aarch64 => aarch64::registers(core),
        _ => Vec::new(),
    }
}

const DIVIDER: Meaning = Set("the cycle counter ticks once in 64 cycles");
const EXPORT: Meaning = Set("events go to the trace unit");
const ZERO_EVENTS: Meaning = Set("a write zeroes the event counters");
const ZERO_CYCLES: Meaning = Set("a write zeroes the cycle counter");

fn midr() -> Register {
    use armv6::regs::MIDR;
    let fields = fields!(MIDR {
        Revision: Number,
        PartNum: Number,
        Architecture: Number,
        Variant: Number,
        Implementer: Number,
    });
    id_register("MIDR", Id::Midr, fields)
}

fn of_armv6(core: &CoreInfo) -> Vec<Register> {
    use armv6::regs::PMCR;
    let mut pmcr = fields!(PMCR {
        E: Set("all three counters run"),
        P: ZERO_EVENTS,
        C: ZERO_CYCLES,
        D: DIVIDER,
        EC0: Set("counter 0 may interrupt"),
        EC1: Set("counter 1 may interrupt"),
        ECC: Set("the cycle counter may interrupt"),
        CR0: Set("counter 0 overflowed; a write clears that"),
        CR1: Set("counter 1 overflowed; a write clears that"),
        CCR: Set("the cycle counter overflowed; a write clears that"),
        EvtCount1: Event(Counters::C1),
        EvtCount0: Event(Counters::C0),
    });
    if core.has_export() {
        pmcr.extend(fields!(PMCR { X: EXPORT }));
    }
    vec![register("PMCR", pmcr), midr()]
}

fn of_armv7(core: &CoreInfo) -> Vec<Register> {
    use armv7::regs::{PMSELR, PMUSERENR, PMXEVTYPER};
    let is_armv8 = [CortexA53::INFO, CortexA72::INFO].contains(&core);
    let pmcr = pmcr_fields(is_armv8 || core.is_generic());

    let mut filters = Vec::new();
    if !core.layout().modes.is_empty() || core.is_generic() {
        filters = fields!(PMXEVTYPER {
            NSH: Set("counts in Hyp mode"),
            U: Set("does not count in user mode"),
            P: Set("does not count at PL1"),
        });
        // The driver has no use for these two, so the library's layout lacks them.
        filters.push(Field::new("NSU", 28, 1, Set("inverts U when Non-secure")));
        filters.push(Field::new("NSK", 29, 1, Set("inverts P when Non-secure")));
    }
    let mut registers = one_per_counter("PMXEVTYPER", core, |counters| {
        [vec![event_field(core, counters)], filters.clone()].concat()
    });
    if !filters.is_empty() {
        registers.push(register("PMXEVTYPER31", filters));
    }

    registers.extend(counter_sets(core, "PMOVSR"));
    let selector = fields!(PMSELR { SEL: Number });
    let access = fields!(PMUSERENR {
        EN: Set("user mode may reach the monitor"),
    });
    registers.extend([
        register("PMCR", pmcr),
        register("PMSELR", selector),
        register("PMUSERENR", access),
        midr(),
    ]);
    registers
}

/// The event in a type register, which is as wide as the core has it.
fn event_field(core: &CoreInfo, counters: Counters) -> Field {
    let width = core.layout().code_bits[0].into();
    Field::new("EvtCount", 0, width, Event(counters))
}

/// The control register of ARMv7, or of ARMv8 in either state.
fn pmcr_fields(is_armv8: bool) -> Vec<Field> {
    use armv7::regs::PMCR;
    let mut pmcr = fields!(PMCR {
        E: Set("the enabled counters run"),
        P: ZERO_EVENTS,
        C: ZERO_CYCLES,
        D: DIVIDER,
        X: EXPORT,
        DP: Set("cycles stop where event counting is prohibited"),
        N: Set("the number of event counters"),
        IDCODE: Number,
        IMP: Number,
    });
    if is_armv8 {
        pmcr.extend(fields!(PMCR {
            LC: Set("the cycle counter overflows at 64 bits"),
        }));
    }
    pmcr
}

/// The registers that have a bit for each counter, in both of ARM's later families.
fn counter_sets(core: &CoreInfo, flags: &str) -> [Register; 6] {
    let (all, events) = (core.layout().counters, core.layout().event_counters());
    let sets = [
        ("PMCNTENSET", all, "enabled"),
        ("PMCNTENCLR", all, "enabled; a write disables it"),
        (flags, all, "overflowed; a write clears that"),
        ("PMINTENSET", all, "may interrupt"),
        ("PMINTENCLR", all, "may interrupt; a write ends that"),
        ("PMSWINC", events, "a write increments it"),
    ];
    sets.map(|(name, counters, set)| register(name, bits_of(counters, set)))
}

/// One bit for each counter, under the ARM manual's names.
fn bits_of(counters: Counters, set: &'static str) -> Vec<Field> {
    let bit = |id: CounterId| {
        let name = match id {
            CounterId::CYCLES => "C".into(),
            _ => format!("P{}", id.number()),
        };
        Field::new(name, id.number().into(), 1, Set(set))
    };
    counters.ids().map(bit).collect()
}

fn of_powerpc() -> Vec<Register> {
    use powerpc::regs::{MMCR0, MMCR1, PMC, PVR};
    const TIME_BASE_BITS: &[&str] = &[
        "time base bit 0",
        "time base bit 8",
        "time base bit 12",
        "time base bit 16",
    ];
    let mmcr0 = fields!(MMCR0 {
        PMC2SELECT: Event(Counters::C1),
        PMC1SELECT: Event(Counters::C0),
        PMCTRIGGER: Set("PMC2 to PMC4 wait for PMC1 to overflow"),
        PMCINTCONTROL: Set("an overflow of PMC2 to PMC4 interrupts"),
        PMC1INTCONTROL: Set("an overflow of PMC1 interrupts"),
        THRESHOLD: Set("the latency beyond which SLOW_L1_MISSES counts"),
        INTONBITTRANS: Set("a rise of the time base bit interrupts"),
        RTCSELECT: Choice(TIME_BASE_BITS),
        DISCOUNT: Set("the counters freeze once the interrupt is signalled"),
        ENINT: Set("the interrupt may be signalled"),
        DMR: Set("no counting while MSR[PM] is 0"),
        DMS: Set("no counting while MSR[PM] is 1"),
        DU: Set("no counting in user mode"),
        DP: Set("no counting in supervisor mode"),
        DIS: Set("no counting at all"),
    });
    let mmcr1 = fields!(MMCR1 {
        PMC4SELECT: Event(Counters::C3),
        PMC3SELECT: Event(Counters::C2),
    });
    let count = fields!(PMC {
        VALUE: Number,
        OV: Set("overflowed"),
    });
    let mut registers = vec![register("MMCR0", mmcr0), register("MMCR1", mmcr1)];
    registers.extend((1..=4).map(|number| register(format!("PMC{number}"), count.clone())));
    for original in registers.clone() {
        registers.push(register(format!("U{}", original.name), original.fields));
    }
    let version = fields!(PVR {
        REVISION: Number,
        VERSION: Number,
    });
    registers.push(id_register("PVR", Id::Pvr, version));
    registers
}

fn of_mips(core: &CoreInfo) -> Vec<Register> {
    use mips::regs::{PERFCTL, PRID};
    const THREADS: &[&str] = &["every thread", "the VPE in VPEID", "the thread in TCID"];
    let mut controls = fields!(PERFCTL {
        EXL: Set("counts at exception level"),
        K: Set("counts in kernel mode"),
        S: Set("counts in supervisor mode"),
        U: Set("counts in user mode"),
        IE: Set("interrupts while the count's top bit is set"),
        PCTD: Set("kept out of the trace"),
        W: Set("the count is 64 bits wide"),
        M: Set("another pair follows"),
    });
    if core.is_multithreaded() || core.is_generic() {
        controls.extend(fields!(PERFCTL {
            VPEID: Number,
            MT_EN: Choice(THREADS),
            TCID: Number,
        }));
    }
    let (shift, width) = (PERFCTL::Event.shift as u32, core.layout().code_bits[0]);
    let mut registers = one_per_counter("PerfCtl", core, |counters| {
        let event = Field::new("Event", shift, width.into(), Event(counters));
        [controls.clone(), vec![event]].concat()
    });
    let mut identity = fields!(PRID {
        Revision: Number,
        Implementation: Number,
        Company: Number,
    });
    identity.push(Field::new("Options", 24, 8, Number));
    registers.push(id_register("PRId", Id::Prid, identity));
    registers
}

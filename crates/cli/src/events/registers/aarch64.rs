//! The registers of PMUv3, in 64-bit state.

use tickmark::aarch64::regs::{PMCEID, PMCR, PMEVTYPER, PMSELR, PMUSERENR};
use tickmark::catalog::CoreInfo;

use super::Meaning::{Events, Number, Set};
use super::{Field, Register, bits_of, counter_sets, event_field, fields};
use super::{midr, one_per_counter, pmcr_fields, register};

pub fn registers(core: &CoreInfo) -> Vec<Register> {
    let mut pmcr = pmcr_fields(true);
    if core.is_generic() {
        pmcr.extend(fields!(PMCR {
            LP: Set("the event counters overflow at 64 bits"),
        }));
    }
    let filters = fields!(PMEVTYPER {
        M: Set("inverts P at EL3"),
        NSH: Set("counts at EL2"),
        NSU: Set("inverts U when Non-secure"),
        NSK: Set("inverts P when Non-secure"),
        U: Set("does not count at EL0"),
        P: Set("does not count at EL1"),
    });
    let kind = |counters| [vec![event_field(core, counters)], filters.clone()].concat();
    let common_events = |first: u16| {
        fields!(PMCEID {
            ID: Events(first),
            IDhi: Events(0x4000 + first),
        })
    };
    let access = fields!(PMUSERENR {
        EN: Set("EL0 may reach the monitor"),
        SW: Set("EL0 may write PMSWINC_EL0"),
        CR: Set("EL0 may read the cycle counter"),
        ER: Set("EL0 may read the event counters"),
    });
    let flags = bits_of(core.layout().counters, "overflowed; a write sets that");

    let mut registers = one_per_counter("PMEVTYPER", core, kind);
    registers.extend(counter_sets(core, "PMOVSCLR"));
    registers.extend([
        register("PMOVSSET", flags),
        register("PMXEVTYPER", kind(core.layout().event_counters())),
        register("PMCCFILTR", filters),
        register("PMCEID0", common_events(0)),
        register("PMCEID1", common_events(0x20)),
        register("PMCR", pmcr),
        register("PMSELR", fields!(PMSELR { SEL: Number })),
        register("PMUSERENR", access),
        midr(),
    ]);
    for Register { name, .. } in &mut registers {
        let is_privileged = name.starts_with("PMINTEN") || name == "MIDR";
        *name += if is_privileged { "_EL1" } else { "_EL0" };
    }
    registers
}

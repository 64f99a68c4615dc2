//! How each of a Cortex's two states spells an access to the monitor's registers.

use tickmark::CounterId;
use tickmark::catalog::{CoreInfo, Family};

use crate::events::header::code::{Asm, hex};

/// A register's operands for `mrc` and `mcr`, and its name for `mrs` and `msr`.
#[derive(Clone, Copy)]
pub struct Register(&'static str, &'static str);

pub const MIDR: Register = Register("c0, c0, 0", "midr_el1");
pub const PMCR: Register = Register("c9, c12, 0", "pmcr_el0");
pub const PMCNTENSET: Register = Register("c9, c12, 1", "pmcntenset_el0");
pub const PMCNTENCLR: Register = Register("c9, c12, 2", "pmcntenclr_el0");
pub const PMOVSR: Register = Register("c9, c12, 3", "pmovsclr_el0");
pub const PMUSERENR: Register = Register("c9, c14, 0", "pmuserenr_el0");
const PMSELR: Register = Register("c9, c12, 5", "pmselr_el0");
const PMCCNTR: Register = Register("c9, c13, 0", "pmccntr_el0");
const PMXEVTYPER: Register = Register("c9, c13, 1", "pmxevtyper_el0");
const PMXEVCNTR: Register = Register("c9, c13, 2", "pmxevcntr_el0");

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Aarch32,
    Aarch64,
}

impl State {
    pub fn of(core: &CoreInfo) -> Self {
        match core.family() {
            Family::Aarch64 => Self::Aarch64,
            _ => Self::Aarch32,
        }
    }

    /// A constant that fills its register. The high half of a narrower one is undefined.
    pub fn constant(self, word: u32) -> String {
        match self {
            Self::Aarch32 => hex(word),
            Self::Aarch64 => hex(word) + "l",
        }
    }

    /// The instruction that reads a register into the operand `to`.
    fn load(self, Register(operands, name): Register) -> String {
        match self {
            Self::Aarch32 => format!("mrc p15, 0, %[to], {operands}"),
            Self::Aarch64 => format!("mrs %[to], {name}"),
        }
    }

    /// The instruction that writes an operand to a register.
    pub fn store(self, Register(operands, name): Register, operand: &str) -> String {
        match self {
            Self::Aarch32 => format!("mcr p15, 0, %[{operand}], {operands}"),
            Self::Aarch64 => format!("msr {name}, %[{operand}]"),
        }
    }

    pub fn read(self, register: Register, place: &str) -> Asm {
        Asm::of([self.load(register)]).output("to", place)
    }

    /// Writes PMCR, between barriers.
    pub fn switch(self, word: &str) -> Asm {
        Asm::of(["isb", &self.store(PMCR, "word"), "isb"]).input("word", word)
    }

    pub fn read_counter(self, id: CounterId, place: &str) -> Asm {
        match self {
            _ if id.is_cycles() => self.read(PMCCNTR, place),
            Self::Aarch32 => self.selected(id, &self.load(PMXEVCNTR)).output("to", place),
            Self::Aarch64 => mrs(&format!("pmevcntr{}_el0", id.number()), place),
        }
    }

    /// The name that a plan gives the register with a counter's event and filter.
    pub fn type_register(self, id: CounterId) -> String {
        match self {
            Self::Aarch32 => format!("PMXEVTYPER{}", id.number()),
            Self::Aarch64 if id.is_cycles() => "PMCCFILTR_EL0".into(),
            Self::Aarch64 => format!("PMEVTYPER{}_EL0", id.number()),
        }
    }

    pub fn write_type(self, id: CounterId, word: &str) -> Asm {
        let write = match self {
            Self::Aarch32 => self.selected(id, &self.store(PMXEVTYPER, "type")),
            Self::Aarch64 => {
                let name = self.type_register(id).to_lowercase();
                Asm::of([format!("msr {name}, %[type]")])
            }
        };
        write.input("type", word)
    }

    /// One instruction on the register that PMSELR points at.
    fn selected(self, id: CounterId, access: &str) -> Asm {
        let lines = [&self.store(PMSELR, "counter"), "isb", access];
        Asm::of(lines).input("counter", format!("{}u", id.number()))
    }
}

/// Reads a register that only AArch64 has.
pub fn mrs(name: &str, place: &str) -> Asm {
    Asm::of([format!("mrs %[to], {name}")]).output("to", place)
}

//! The register writes that start a selection of events counting, for each family.

use core::iter;

use super::{CoreInfo, Family};
use crate::armv6::{self, Arm11Core};
use crate::cortex::regs::{ENABLE, LONG_CYCLES, ZERO_COUNTERS, event_type};
use crate::driver::Selection;
use crate::powerpc::{self, PowerPcCore};
use crate::{Core, CounterId, Modes, mips};

/// A register's name, and the word for it.
pub(super) type Write = (&'static str, u32);

/// The word for a counter's own control register, in the families that have one.
pub(super) const fn control(core: &CoreInfo, code: u16, modes: Modes) -> Option<u32> {
    let has_filters = !core.layout().modes.is_empty();
    match core.family() {
        Family::Armv6 | Family::PowerPc => None,
        Family::Armv7 => Some(event_type(code, modes, has_filters)),
        Family::Aarch64 => Some(event_type(code, modes, true)),
        Family::Mips => Some(mips::regs::control_word(code, modes)),
    }
}

pub(super) fn armv6<C: Arm11Core>(selection: &Selection<C>) -> impl Iterator<Item = Write> {
    iter::once(("PMCR", armv6::regs::start_word(selection)))
}

pub(super) fn armv7<C: Core>(selection: &Selection<C>) -> impl Iterator<Item = Write> {
    const TYPES: &[&str] = &[
        "PMXEVTYPER0",
        "PMXEVTYPER1",
        "PMXEVTYPER2",
        "PMXEVTYPER3",
        "PMXEVTYPER4",
        "PMXEVTYPER5",
    ];
    let has_filters = !C::LAYOUT.modes.is_empty();
    let word = move |code: u16, modes: Modes| event_type(code, modes, has_filters);
    let cycle_filter = (has_filters && selection.counters().has(CounterId::CYCLES))
        .then(|| ("PMXEVTYPER31", word(0, selection.modes(CounterId::CYCLES))));
    let running = selection.running().bits();
    each_counter(selection, TYPES, word)
        .chain(cycle_filter)
        .chain([
            ("PMOVSR", running),
            ("PMCNTENSET", running),
            ("PMCR", ZERO_COUNTERS | ENABLE),
        ])
}

pub(super) fn aarch64<C: Core>(selection: &Selection<C>) -> impl Iterator<Item = Write> {
    const TYPES: &[&str] = &[
        "PMEVTYPER0_EL0",
        "PMEVTYPER1_EL0",
        "PMEVTYPER2_EL0",
        "PMEVTYPER3_EL0",
        "PMEVTYPER4_EL0",
        "PMEVTYPER5_EL0",
    ];
    let counters = selection.counters();
    let word = |code: u16, modes: Modes| event_type(code, modes, true);
    let cycle_filter = (counters.has(CounterId::CYCLES))
        .then(|| ("PMCCFILTR_EL0", word(0, selection.modes(CounterId::CYCLES))));
    each_counter(selection, TYPES, word)
        .chain(cycle_filter)
        .chain([
            ("PMOVSCLR_EL0", counters.bits()),
            ("PMCNTENSET_EL0", counters.bits()),
            ("PMCR_EL0", LONG_CYCLES | ZERO_COUNTERS | ENABLE),
        ])
}

pub(super) fn powerpc<C: PowerPcCore>(selection: &Selection<C>) -> impl Iterator<Item = Write> {
    let words = powerpc::regs::start_words(selection);
    [("MMCR1", words.mmcr1), ("MMCR0", words.mmcr0)].into_iter()
}

pub(super) fn mips<C: Core>(selection: &Selection<C>) -> impl Iterator<Item = Write> {
    const CONTROLS: &[&str] = &["PerfCtl0", "PerfCtl1", "PerfCtl2", "PerfCtl3"];
    each_counter(selection, CONTROLS, mips::regs::control_word)
}

fn each_counter<C: Core>(
    selection: &Selection<C>,
    registers: &'static [&'static str],
    word: impl Fn(u16, Modes) -> u32,
) -> impl Iterator<Item = Write> {
    selection.counters().ids().filter_map(move |id| {
        let register = *registers.get(usize::from(id.number()))?;
        Some((register, word(selection.code(id)?, selection.modes(id))))
    })
}

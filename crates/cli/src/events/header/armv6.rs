//! The header for an ARM11.

use anyhow::Result;
use tickmark::CounterId;
use tickmark::armv6::Arm11Core;
use tickmark::armv6::regs::PMCR;

use super::code::{Asm, Parts, count_field, hex, is_sealed, mask};
use super::setup::Setup;

pub fn parts<C: Arm11Core>(setup: &Setup) -> Result<Parts> {
    let mut parts = Parts::default();
    parts.notes.push(match C::HAS_USER_ACCESS {
        true => "It needs a privileged mode, or a kernel that has opened the monitor to user mode."
            .into(),
        false => "It needs a privileged mode.".into(),
    });
    parts.refuse(
        "!defined(__arm__) || __ARM_ARCH >= 7 || defined(__ARM_ARCH_6M__)",
        "this is for an ARM11. Compile for ARMv6, or give tickmark plan another --core",
    );
    parts.refuse(
        "defined(__thumb__) && !defined(__thumb2__)",
        "Thumb-1 cannot reach the counters. Compile this file with -marm",
    );
    parts.refuse_applications("__3DS__", "3ds");
    parts.fields.push(("stop", "PMCR for the stop"));

    let start = &mut parts.start;
    start.add("w.stop = 0;");
    start.add("/* PMCR: selects, zeroes, clears the flags and starts all three counters. */");
    start.asm(
        Asm::of(["mcr p15, 0, %[start], c15, c12, 0"])
            .keeping("stop")
            .input("start", hex(setup.word("PMCR")?)),
    );

    let stop = &mut parts.stop;
    stop.add("uint32_t flags;");
    stop.asm(Asm::of(["mcr p15, 0, %[stop], c15, c12, 0"]).input("stop", "w->stop"));
    let read = |op2: u8, place: &str| {
        Asm::of([format!("mrc p15, 0, %[to], c15, c12, {op2}")]).output("to", place)
    };
    for id in setup.running.ids() {
        let op2 = if id.is_cycles() { 1 } else { 2 + id.number() };
        stop.asm(read(op2, &format!("w->{}", count_field(id))));
    }
    stop.asm(read(0, "flags"));
    // The cycle counter runs in every window, whatever the list.
    let mut cycles = "w->cycles";
    if !setup.running.has(CounterId::CYCLES) {
        cycles = "cycles";
        stop.add("uint32_t cycles;");
        stop.asm(read(1, cycles));
    }
    stop.seal(["mcr p15, 0, %[seal], c15, c12, 1"]);
    stop.give_up_if(setup, &is_sealed(cycles));
    // A counter without an event runs too, so its flag means nothing.
    stop.mark_flagged(setup, setup.running, flag_of);
    Ok(parts)
}

fn flag_of(id: CounterId) -> u32 {
    match id.number() {
        0 => mask!(PMCR::CR0),
        1 => mask!(PMCR::CR1),
        _ => mask!(PMCR::CCR),
    }
}

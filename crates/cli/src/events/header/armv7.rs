//! The header for an ARMv7 core.

use anyhow::Result;
use tickmark::armv7::regs::{PMCR, PMXEVTYPER};
use tickmark::{Core, CounterId, Counters};

use super::Setup;
use super::code::{Asm, Code, MOST, Parts, count_field, hex, mask, safe_bits};

const SELECT: [&str; 2] = ["mcr p15, 0, %[counter], c9, c12, 5", "isb"];

pub fn parts<C: Core>(setup: &Setup) -> Result<Parts> {
    let mut parts = Parts::default();
    parts.notes.push(
        "It needs a privileged mode, or a kernel that has opened the monitor to user mode. It leaves \
         the counters' interrupt enables as they are. In the Secure state, the event counters may \
         stand still."
            .into(),
    );
    let (profile, march) = match setup.core.name().starts_with("cortex_r") {
        true => ("ARMv7-R", "armv7-r"),
        false => ("ARMv7-A", "armv7-a"),
    };
    parts.refuse(
        "!defined(__arm__) || __ARM_ARCH < 7 || __ARM_ARCH_PROFILE == 'M'",
        format!("this is for a 32-bit {profile} core. Compile with -march={march}, or give tickmark plan another --core"),
    );
    parts.refuse_applications("__vita__", "vita");
    parts.fields.push(("stop", "PMCR for the stop"));

    let is_generic = setup.core.is_generic();
    let needed = Some(setup.counters_needed()).filter(|count| is_generic && *count > 0);
    if is_generic {
        parts.notes.push(
            "Each start reads MIDR, to learn whether there are mode filters to set. User mode \
             cannot: there, define TICKMARK_USER_MODE."
                .into(),
        );
        find_filters(&mut parts.start);
    }
    if let Some(count) = needed {
        parts.notes.push(format!(
            "It takes {count} of the event counters. On a core with fewer, every value is 0 and \
             every bit of c.wrapped is set."
        ));
        parts
            .fields
            .push(("present", "How many event counters there are"));
        let (start, field) = (&mut parts.start, PMCR::N);
        start.asm(read("c9, c12, 0", "w.present"));
        start.add(format!(
            "w.present = w.present >> {} & {:#x}u;
             if (w.present >= {count}) {{",
            field.shift, field.mask
        ));
    }
    program(&mut parts.start, setup)?;
    if needed.is_some() {
        parts.start.add("}");
    }
    parts
        .start
        .add("w.stop = 0;\n/* PMCR: zeroes and starts. */");
    (parts.start).asm(switch(&hex(setup.word("PMCR")?)).keeping("stop"));

    let stop = &mut parts.stop;
    stop.add("uint32_t enabled, flags;");
    stop.asm(switch("w->stop"));
    let clear = "mcr p15, 0, %[enabled], c9, c12, 2";
    stop.take_enables(setup, read("c9, c12, 1", "enabled"), clear);
    if let Some(count) = needed {
        stop.add(format!("if (w->present < {count}) return;"));
    }
    collect(stop, setup);
    match C::LAYOUT.loses_flags {
        true => mark_by_cycles(stop, setup),
        false => stop.mark_flagged(setup, setup.running, flag_of),
    }
    Ok(parts)
}

fn flag_of(id: CounterId) -> u32 {
    Counters::only(id).bits()
}

fn read(register: &str, place: &str) -> Asm {
    Asm::of([format!("mrc p15, 0, %[to], {register}")]).output("to", place)
}

/// Writes PMCR, between barriers.
fn switch(word: &str) -> Asm {
    Asm::of(["isb", "mcr p15, 0, %[word], c9, c12, 0", "isb"]).input("word", word)
}

/// One instruction on the register that PMSELR points at.
fn selected(id: CounterId, access: &str) -> Asm {
    Asm::of(SELECT.into_iter().chain([access])).input("counter", format!("{}u", id.number()))
}

/// Declares `filter`, which is not 0 on a core that is known to have mode filters.
fn find_filters(start: &mut Code) {
    start.add("uint32_t filter = 0;\n#ifndef TICKMARK_USER_MODE\nuint32_t id;");
    start.asm(read("c0, c0, 0", "id"));
    start.add(format!(
        "/* Arm's A7, A12, A15, A17 and ARMv8 cores count in Hyp mode only if told to. */
         id &= 0xff00fff0u;
         if (id == 0x4100c070u || id - 0x4100c0d0u <= 0x20u || id >> 12 == 0x4100du) filter = {};
         #endif",
        hex(mask!(PMXEVTYPER::NSH))
    ));
}

fn program(start: &mut Code, setup: &Setup) -> Result<()> {
    let is_generic = setup.core.is_generic();
    let write_type = |start: &mut Code, id: CounterId, word: &str| {
        start.asm(selected(id, "mcr p15, 0, %[type], c9, c13, 1").input("type", word));
    };
    for id in setup.running.ids() {
        let word = setup.word(&format!("PMXEVTYPER{}", id.number()));
        match (id.is_cycles(), is_generic) {
            (false, false) => write_type(start, id, &hex(word?)),
            (false, true) => write_type(start, id, &format!("{} | filter", hex(word?))),
            (true, true) => {
                start.add("if (filter != 0) {");
                write_type(start, id, "filter");
                start.add("}");
            }
            // Without filters the cycle counter has no type, and selecting it is unpredictable.
            (true, false) if setup.core.layout().modes.is_empty() => {}
            (true, false) => write_type(start, id, &hex(word?)),
        }
    }
    start.add("/* PMCNTENSET enables, and PMOVSR clears the flags. */");
    start.asm(
        Asm::of([
            "mcr p15, 0, %[set], c9, c12, 1",
            "mcr p15, 0, %[set], c9, c12, 3",
        ])
        .input("set", hex(setup.word("PMCNTENSET")?)),
    );
    Ok(())
}

fn collect(stop: &mut Code, setup: &Setup) {
    for id in setup.running.ids() {
        let place = format!("w->{}", count_field(id));
        stop.asm(match id.is_cycles() {
            true => read("c9, c13, 0", &place),
            false => selected(id, "mrc p15, 0, %[to], c9, c13, 2").output("to", place),
        });
    }
    stop.asm(read("c9, c12, 3", "flags"));
}

fn mark_by_cycles(stop: &mut Code, setup: &Setup) {
    let events = setup.running - Counters::CYCLES;
    stop.add(format!(
        "/* An event counter may lose its flag, so the cycle counter bounds what it counted. */
         if (flags & {:#x}u) return;",
        flag_of(CounterId::CYCLES)
    ));
    stop.mark_flagged(setup, events, flag_of);
    let bits = safe_bits(setup, 1);
    if bits < u32::BITS && !events.is_empty() {
        stop.add(format!(
            "if (__builtin_expect(w->cycles >> {bits} != 0, 0)) {{
             {MOST}
             const uint64_t cycles = w->cycles;"
        ));
        stop.mark_had_time(setup, events);
        stop.add("}");
    }
}

//! The header for an AArch64 core.

use anyhow::Result;
use tickmark::aarch64::regs::{ID_AA64DFR0, PMCR};
use tickmark::{Core, CounterId, Counters};

use super::Setup;
use super::code::{Asm, Code, Parts, count_field, mask};

/// The highest event code before PMUv3p1.
const SHORT_CODES: u16 = 0x3FF;
const AT_EL0: &str = "defined(TICKMARK_USER_MODE) || defined(__SWITCH__)";

#[expect(
    clippy::extra_unused_type_parameters,
    reason = "one macro names every family's writer"
)]
pub fn parts<C: Core>(setup: &Setup) -> Result<Parts> {
    let mut parts = Parts {
        is_wide: true,
        ..Parts::default()
    };
    parts.notes.push(access_note(setup));
    parts.refuse(
        "!defined(__aarch64__) || !defined(__LP64__)",
        "this is for AArch64, with a 64-bit long. For a core in 32-bit state, give tickmark plan another --core",
    );
    (parts.fields).push(("stop", "PMCR for the stop, or 0 if nothing started"));

    let (start, is_generic) = (&mut parts.start, setup.core.is_generic());
    start.add(format!(
        "uint64_t stop = {};\nw.stop = 0;",
        word(mask!(PMCR::LC))
    ));
    at_el0(start, setup, |start| {
        start.add("uint64_t access;");
        start.asm(read("pmuserenr_el0", "access"));
        start.add("if ((access & 1) == 0) return w;");
    });
    if is_generic {
        discover(&mut parts, setup);
    }
    program(&mut parts.start, setup)?;

    let (stop, skip) = (&mut parts.stop, "if (w->stop == 0) return;");
    stop.add("uint64_t enabled, flags;");
    match is_generic {
        true => stop.add(skip),
        false => at_el0(stop, setup, |stop| stop.add(skip)),
    }
    stop.asm(switch("w->stop"));
    let clear = "msr pmcntenclr_el0, %[enabled]";
    stop.take_enables(setup, read("pmcntenset_el0", "enabled"), clear);
    collect(stop, setup);
    stop.mark_flagged(setup, setup.running, |id| Counters::only(id).bits());
    if is_generic {
        mark_missing(stop, setup);
    }
    Ok(parts)
}

fn access_note(setup: &Setup) -> String {
    let level = match setup.is_for_switch {
        true => {
            "It runs at EL0, on a thread that is pinned to one core. Unless exosphere.ini has \
             enable_user_pmu_access=1, every value is 0 and every bit of c.wrapped is set."
        }
        false => {
            "It needs EL1 or EL2. For EL0, define TICKMARK_USER_MODE: while the monitor is closed \
             to that level, every value is then 0 and every bit of c.wrapped is set."
        }
    };
    format!(
        "{level} The cycle counter has 64 bits, and most cores' event counters 32. It leaves the \
         counters' interrupt enables as they are."
    )
}

/// Adds code that only EL0 needs.
fn at_el0(code: &mut Code, setup: &Setup, add: impl FnOnce(&mut Code)) {
    if setup.is_for_switch {
        return add(code);
    }
    code.add(format!("#if {AT_EL0}"));
    add(code);
    code.add("#endif");
}

/// A constant that fills its register. The high half of a narrower one is undefined.
fn word(value: impl Into<u64>) -> String {
    format!("{:#010x}ul", value.into())
}

fn read(register: &str, place: &str) -> Asm {
    Asm::of([format!("mrs %[to], {register}")]).output("to", place)
}

/// Writes PMCR, between barriers.
fn switch(word: &str) -> Asm {
    Asm::of(["isb", "msr pmcr_el0, %[word]", "isb"]).input("word", word)
}

/// Has a generic core's start give up before it touches a register that the core lacks.
fn discover(parts: &mut Parts, setup: &Setup) {
    use ID_AA64DFR0::PMUVer::Value as Version;

    parts.notes.push(
        "Each start looks at the monitor's version and counts its counters. If they do not suffice, \
         every value is 0 and every bit of c.wrapped is set. The bit of a common event that the \
         core does not list is set too."
            .into(),
    );
    let mut least = Version::V3;
    if setup.events.iter().any(|event| event.code > SHORT_CODES) {
        least = Version::V3p1;
        parts.refuse(
            AT_EL0,
            "EL0 cannot tell whether this core takes event codes above 0x3ff. Name the core to tickmark plan",
        );
    }
    let (start, version, count) = (&mut parts.start, ID_AA64DFR0::PMUVer, PMCR::N);
    start.add(format!("#if !({AT_EL0})\nuint64_t version;"));
    start.asm(read("id_aa64dfr0_el1", "version"));
    start.add(format!(
        "version = version >> {} & {:#x}u;
         if (version < {} || version == {}) return w;
         /* From PMUv3p5, the event counters have 64 bits too. */
         if (version >= {}) stop |= {};
         #endif",
        version.shift,
        version.mask,
        least as u8,
        Version::Other as u8,
        Version::V3p5 as u8,
        word(mask!(PMCR::LP)),
    ));
    if let needed @ 1.. = setup.counters_needed() {
        start.add("uint64_t control;");
        start.asm(read("pmcr_el0", "control"));
        start.add(format!(
            "if ((control >> {} & {:#x}u) < {needed}) return w;",
            count.shift, count.mask
        ));
    }
}

fn program(start: &mut Code, setup: &Setup) -> Result<()> {
    for id in setup.running.ids() {
        let register = match id {
            CounterId::CYCLES => "PMCCFILTR_EL0".into(),
            _ => format!("PMEVTYPER{}_EL0", id.number()),
        };
        let write = Asm::of([format!("msr {}, %[type]", register.to_lowercase())]);
        start.asm(write.input("type", word(setup.word(&register)?)));
    }
    start.asm(
        Asm::of(["msr pmcntenset_el0, %[set]", "msr pmovsclr_el0, %[set]"])
            .input("set", word(setup.word("PMCNTENSET_EL0")?)),
    );
    start.add("w.stop = stop;\n/* PMCR: zeroes and starts. */");
    let go = word(mask!(PMCR::E) | mask!(PMCR::P) | mask!(PMCR::C));
    start.asm(switch(&format!("stop | {go}")).keeping("stop"));
    Ok(())
}

fn collect(stop: &mut Code, setup: &Setup) {
    for id in setup.running.ids() {
        let place = format!("w->{}", count_field(id));
        if id.is_cycles() {
            stop.asm(read("pmccntr_el0", &place));
            continue;
        }
        stop.asm(read(&format!("pmevcntr{}_el0", id.number()), &place));
        // A later monitor than it seems carries past the 32 bits at which its flag rises.
        if setup.core.is_generic() {
            let long = word(mask!(PMCR::LP));
            stop.add(format!(
                "if ((w->stop & {long}) == 0) {place} &= 0xffffffffu;"
            ));
        }
    }
    stop.asm(read("pmovsclr_el0", "flags"));
}

/// Marks each event that PMCEID could list, and does not.
fn mark_missing(stop: &mut Code, setup: &Setup) {
    const EXTENDED: u16 = 0x4000;
    let is_common = |code: u16| code & !EXTENDED < 0x40;
    for event in setup.by_counter() {
        if event.counter.is_cycles() || !is_common(event.code) {
            continue;
        }
        let high = if event.code & EXTENDED == 0 { 0 } else { 32 };
        let (list, bit) = (event.code >> 5 & 1, event.code % 32 + high);
        stop.asm(read(&format!("pmceid{list}_el0"), "flags"));
        stop.mark_if(setup, event.counter, &format!("(flags >> {bit} & 1) == 0"));
    }
}

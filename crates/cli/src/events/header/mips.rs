//! The header for a MIPS32 core.

use anyhow::Result;
use itertools::chain;
use tickmark::mips::MipsCore;
use tickmark::mips::regs::{CONFIG1, CONFIG3, CONFIG7, PERFCTL, STATUS, TCBIND};
use tickmark::{CounterId, Counters};

use super::Setup;
use super::code::{Asm, Code, MOST, Parts, count_field, hex, mask, safe_bits};

const CYCLES_PER_COUNT: u32 = 2;
/// The pairs that each of two VPEs gets, where they share four.
const SHARE: u8 = 2;
/// `first_pair` on a core with too few counters.
const NO_PAIR: u8 = 4;

pub fn parts<C: MipsCore>(setup: &Setup) -> Result<Parts> {
    let mut parts = Parts::default();
    let is_generic = setup.core.is_generic();
    describe(&mut parts, setup, C::MULTITHREADED);
    parts.fields.push(("opened", "Count at the start"));

    let may_have_threads = C::MULTITHREADED || is_generic;
    let may_be_upper = may_have_threads && setup.counters_needed() <= SHARE.into();
    let choice = Choice {
        is_made: may_have_threads,
        may_be_upper,
        may_be_none: is_generic,
    };
    if may_have_threads {
        parts
            .fields
            .push(("first_pair", "The pair that serves as counter 0"));
        parts
            .start
            .add("uint32_t word, vpe, thread = 0;\nw.first_pair = 0;");
        match is_generic {
            true => discover(&mut parts.start, setup),
            false => find_thread(&mut parts.start, ""),
        }
    }
    // A generic core's event field may be too short, so the highest code is read back.
    let highest = setup.by_counter().max_by_key(|event| event.code);
    let read_back = highest.filter(|event| is_generic && event.code > 1);
    if read_back.is_some() {
        parts
            .fields
            .push(("held", "What PerfCtl kept of the highest code"));
        parts.start.add("w.held = 0;");
    }

    let mut controls = Vec::new();
    for id in setup.running.ids() {
        let word = hex(setup.word(&format!("PerfCtl{}", id.number()))?);
        controls.push((
            id,
            if may_have_threads {
                word + " | thread"
            } else {
                word
            },
        ));
    }
    parts.start.asm(read(9, 0, "w.opened"));
    parts.start.add(
        "/* Zeroing comes last: it is the true start, even of events that ignore the mode bits. */",
    );
    choice.branch(&mut parts.start, "w.", |start, first| {
        start.asm(open(&controls, first, read_back.map(|event| event.counter)));
    });

    let stop = &mut parts.stop;
    stop.add("uint32_t ticks, status;");
    choice.branch(stop, "w->", |stop, first| {
        close(stop, setup, first, C::MAY_IGNORE_MODES)
    });
    if is_generic {
        stop.add(format!("if (w->first_pair == {NO_PAIR}) return;"));
    }
    if let Some(event) = read_back {
        let (field, code) = (
            mask!(PERFCTL::Event),
            PERFCTL::Event.val(event.code.into()).value,
        );
        stop.add(format!("if ((w->held & {field:#x}u) != {code:#x}u) {{"));
        (setup.running.ids()).for_each(|id| stop.add(format!("w->{} = 0;", count_field(id))));
        stop.add("return;\n}");
    }
    mark_by_time(stop, setup);
    Ok(parts)
}

fn describe(parts: &mut Parts, setup: &Setup, is_multithreaded: bool) {
    parts.notes.push(
        "It needs kernel mode, or Status.CU0. The counters start and stop one instruction apart. \
         There are no overflow flags, so a count is marked if Count shows that it had the time to \
         wrap. Count itself comes round after 2^33 cycles: keep a window shorter than that, and \
         let nothing write or stop Count. Nothing counts under Status.ERL, and every bit of \
         c.wrapped is then set."
            .into(),
    );
    if is_multithreaded || setup.core.is_generic() {
        parts.notes.push(
            "On a multithreaded core it counts for the caller's VPE. Which registers are that \
             VPE's is known only at run time, so the window also holds the branch that picks them."
                .into(),
        );
    }
    if setup.core.is_generic() {
        parts.notes.push(format!(
            "It takes {} of the counters. On a core with fewer, or whose event field is too short \
             for a code, every value is 0 and every bit of c.wrapped is set.",
            setup.counters_needed()
        ));
    }
    parts.refuse(
        "!defined(__mips__) || __mips != 32",
        "this is for a MIPS32 core. Compile with -march=mips32r2, or give tickmark plan another --core",
    );
    parts.refuse(
        "defined(__mips16)",
        "MIPS16 cannot reach the counters. Compile this file with -mno-mips16",
    );
}

/// Which pairs a window may run on. A select is part of its instruction, so each needs its own code.
#[derive(Clone, Copy)]
struct Choice {
    /// Whether `first_pair` chooses at all.
    is_made: bool,
    may_be_upper: bool,
    may_be_none: bool,
}

impl Choice {
    fn branch(self, code: &mut Code, window: &str, body: impl Fn(&mut Code, u8)) {
        if !self.is_made {
            return body(code, 0);
        }
        code.add(format!(
            "if (__builtin_expect({window}first_pair == 0, 1)) {{"
        ));
        body(code, 0);
        if self.may_be_upper {
            code.add(match self.may_be_none {
                true => format!("}} else if ({window}first_pair == {SHARE}) {{"),
                false => "} else {".into(),
            });
            body(code, SHARE);
        }
        code.add("}");
    }
}

fn read(register: u8, select: u8, place: &str) -> Asm {
    Asm::of([format!("mfc0 %[to], ${register}, {select}")]).output("to", place)
}

/// The select of a counter's PerfCtl. Its PerfCnt's is the next.
fn select(id: CounterId, first_pair: u8) -> u8 {
    2 * (first_pair + id.number())
}

/// Sets `thread` and `first_pair` for the caller's VPE. `if_shared` runs where VPEs share the pairs.
fn find_thread(start: &mut Code, if_shared: &str) {
    start.add("/* TCBind names the VPE, and Config7 says whether two VPEs share four pairs. */");
    start.asm(read(2, 2, "vpe"));
    start.asm(read(16, 7, "word"));
    start.add(format!(
        "vpe &= {:#x}u;
         thread = {} | vpe << {};
         if (!(word & {:#x}u)) {{
         if (vpe == 1) w.first_pair = {SHARE};",
        mask!(TCBIND::CurVPE),
        hex(PERFCTL::MT_EN::Vpe.value),
        PERFCTL::VPEID.shift,
        mask!(CONFIG7::PTC),
    ));
    start.add(if_shared);
    start.add("}");
}

/// Counts a generic core's pairs and looks for threads, reading no register that may not exist.
fn discover(start: &mut Code, setup: &Setup) {
    let more = mask!(PERFCTL::M);
    start.add("uint32_t config, pairs;\n/* Config1 says whether there is a pair, and each pair whether another follows. */");
    start.asm(read(16, 1, "config"));
    start.add(format!("pairs = config >> {} & 1u;", CONFIG1::PC.shift));
    for pair in 1..NO_PAIR {
        start.add(format!("if (pairs == {pair}) {{"));
        start.asm(read(25, 2 * (pair - 1), "word"));
        start.add(format!("if (word & {more:#x}u) pairs++;\n}}"));
    }
    start.add(
        "/* Config3, if Config1 and Config2 lead on to it, says whether there are threads. */",
    );
    start.add("word = 0;\nif (config >> 31) {");
    start.asm(read(16, 2, "config"));
    start.add("if (config >> 31) {");
    start.asm(read(16, 3, "word"));
    start.add(format!("}}\n}}\nif (word & {:#x}u) {{", mask!(CONFIG3::MT)));
    find_thread(
        start,
        &format!("if (vpe != 1 && pairs > {SHARE}) pairs = {SHARE};"),
    );
    start.add(format!(
        "}}\nif (pairs < w.first_pair + {}) w.first_pair = {NO_PAIR};",
        setup.counters_needed()
    ));
}

fn open(controls: &[(CounterId, String)], first: u8, read_back: Option<CounterId>) -> Asm {
    let operand = |id: CounterId| format!("control{}", id.number());
    let ids = || controls.iter().map(|(id, _)| *id);
    let mut asm = Asm::of(chain!(
        ids().map(|id| format!("mtc0 %[{}], $25, {}", operand(id), select(id, first))),
        ["ehb".into()],
        read_back.map(|id| format!("mfc0 %[held], $25, {}", select(id, first))),
        ids().map(|id| format!("mtc0 $0, $25, {}", select(id, first) + 1)),
    ));
    if read_back.is_some() {
        asm = asm.output("held", "w.held");
    }
    (controls.iter()).fold(asm, |asm, (id, word)| asm.input(&operand(*id), word))
}

fn close(stop: &mut Code, setup: &Setup, first: u8, may_run_on: bool) {
    let ids = || setup.running.ids();
    let reads = ids().map(|id| {
        format!(
            "mfc0 %[{}], $25, {}",
            count_field(id),
            select(id, first) + 1
        )
    });
    let disables = ids().map(|id| format!("mtc0 $0, $25, {}", select(id, first)));
    let disables = disables.chain(["ehb".into()]);
    let asm = if may_run_on {
        stop.add("/* Some events may never stop, so reading them is the true stop. */");
        Asm::of(reads.chain(disables))
    } else {
        Asm::of(disables.chain(reads))
    };
    let fields = ids().map(count_field);
    stop.asm(fields.fold(asm, |asm, field| asm.output(&field, format!("w->{field}"))));
}

fn mark_by_time(stop: &mut Code, setup: &Setup) {
    stop.asm(read(9, 0, "ticks"));
    stop.asm(read(12, 0, "status"));
    stop.add(format!(
        "ticks -= w->opened;
         w->wrapped = 0;
         if (__builtin_expect((ticks >> {} | (status & {erl:#x}u)) != 0, 0)) {{
         {MOST}
         uint64_t cycles = ticks;
         cycles = cycles * {CYCLES_PER_COUNT}u + {}u;",
        safe_bits(setup, CYCLES_PER_COUNT),
        CYCLES_PER_COUNT - 1,
        erl = mask!(STATUS::ERL),
    ));
    stop.mark_had_time(setup, Counters::all());
    stop.add(format!(
        "if (status & {:#x}u) w->wrapped = {:#x}u;\n}}",
        mask!(STATUS::ERL),
        setup.bits(Counters::all())
    ));
}

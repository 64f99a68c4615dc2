//! The header for a PowerPC 750.

use anyhow::Result;
use itertools::chain;
use tickmark::catalog::Listed;
use tickmark::powerpc::regs::MMCR0;
use tickmark::powerpc::{Espresso, PowerPcCore, Ppc750, Register};
use tickmark::{CounterId, Counters};

use super::code::{Asm, Code, MOST, Parts, count_field, hex, is_sealed, mask, safe_bits};
use super::setup::Setup;

/// The top half of an Espresso's PVR.
const ESPRESSO: u32 = 0x7001;
const STATED_RATIO: &str = "TICKMARK_CYCLES_PER_TICK";
/// devkitPPC defines `GEKKO` for a GameCube or Wii.
const RECOMPILE: &str = r#"
#ifdef GEKKO
/* Dolphin's JIT counts only in code that it compiled while MMCR0 was not 0. So this sets DIS, and
   empties the instruction cache if that is on and not locked. */
static __attribute__((__constructor__)) void @NAME@_before_main(void) {
  uint32_t mmcr0, hid0;
  __asm__ __volatile__("mfspr %0, 952\n\tmfspr %1, 1008" : "=r"(mmcr0), "=r"(hid0));
  if (mmcr0 == 0 && (hid0 & 0xa000u) == 0x8000u) {
    __asm__ __volatile__("mtspr 952, %0\n\tisync\n\tmtspr 1008, %1\n\tisync"
                         :
                         : "r"(0x80000000u), "r"((hid0 & ~0x400u) | 0x800u));
  }
}
#endif
"#;

pub fn parts<C: PowerPcCore + Listed>(setup: &Setup) -> Result<Parts> {
    let mut parts = Parts {
        before_main: RECOMPILE,
        ..Parts::default()
    };
    let ratio = C::CYCLES_PER_TICK;
    parts.notes.push(
        "It needs supervisor mode. A start turns the monitor's interrupt off, and sets THRESHOLD \
         and RTCSELECT to 0. There are no overflow flags, so a count is marked if the time base \
         shows that it had the time to wrap."
            .into(),
    );
    parts.refuse(
        "!(defined(__powerpc__) || defined(__PPC__)) || defined(__powerpc64__)",
        "this is for a PowerPC 750. Compile with -mcpu=750, or give tickmark plan another --core",
    );
    parts.refuse_applications("__WIIU__", "wiiu");
    // Only a console's clocks are known.
    let takes_ratio = C::INFO == Ppc750::INFO;
    if takes_ratio {
        parts.notes.push(format!(
            "It allows {ratio} cycles to a tick, which marks long windows for nothing. Define \
             {STATED_RATIO} as your core's clock over its time base's, rounded up."
        ));
        parts.refuse(
            format!("defined({STATED_RATIO}) && ({STATED_RATIO} < 2 || {STATED_RATIO} > {ratio})"),
            format!("{STATED_RATIO} must be from 2 to {ratio}"),
        );
    }
    parts.fields.extend([
        ("stop0, stop1", "MMCR0 and MMCR1 for the stop"),
        (
            "high",
            "The time base's high word at the start. The first count holds its low word",
        ),
    ]);
    start(&mut parts.start, setup)?;
    stop(&mut parts.stop, setup);
    mark_by_time(&mut parts.stop, setup, ratio, takes_ratio);
    Ok(parts)
}

/// Registers go by number, since assemblers get their mnemonics wrong.
fn write(register: Register, operand: &str) -> String {
    format!("mtspr {}, %[{operand}]", register as u32)
}

fn read(register: Register, place: &str) -> Asm {
    Asm::of([format!("mfspr %[to], {}", register as u32)]).output("to", place)
}

/// Clang would assemble `mftb` as an `mfspr` of later cores, and GNU as refuses the word that stands
/// for it under `-mregnames`.
fn read_time_base(halves: [(Register, &str); 2]) -> impl Iterator<Item = String> {
    let as_words = halves.map(|(half, to)| {
        let opcode = if half == Register::Tbu {
            "0x7c0d42e6"
        } else {
            "0x7c0c42e6"
        };
        format!(".long {opcode} | (%[{to}] << 21)")
    });
    let by_name = halves.map(|(half, to)| {
        let mnemonic = if half == Register::Tbu {
            "mftbu"
        } else {
            "mftb"
        };
        format!("{mnemonic} %[{to}]")
    });
    chain!(
        ["#ifdef __clang__".into()],
        as_words,
        ["#else".into()],
        by_name,
        ["#endif".into()]
    )
}

fn counter(id: CounterId) -> Register {
    match id.number() {
        0 => Register::Pmc1,
        1 => Register::Pmc2,
        2 => Register::Pmc3,
        _ => Register::Pmc4,
    }
}

/// Until the stop, this field holds the time base's low word. With one of its own for that, a window
/// could pass 32 bytes, and unoptimised code would call `memcpy` to return it.
fn first_count(setup: &Setup) -> String {
    count_field(setup.running.ids().next().unwrap_or(CounterId::new(0)))
}

fn start(start: &mut Code, setup: &Setup) -> Result<()> {
    let (mmcr0, mmcr1) = (setup.word("MMCR0")?, setup.word("MMCR1")?);
    start.add(format!(
        "/* Dolphin ignores DIS, so a stop clears every selector too. */
         w.stop0 = {};
         w.stop1 = 0;
         /* Stops, zeroes, notes the time, then writes MMCR1 and MMCR0. */",
        hex(mask!(MMCR0::DIS))
    ));
    let lines = chain!(
        [
            write(Register::Mmcr0, "stop0"),
            write(Register::Mmcr1, "stop1")
        ],
        setup.running.ids().map(|id| write(counter(id), "stop1")),
        // A carry between the two halves, here or at the stop, only makes the window look longer.
        read_time_base([(Register::Tbu, "high"), (Register::Tbl, "low")]),
        [
            write(Register::Mmcr1, if mmcr1 == 0 { "stop1" } else { "start1" }),
            "isync".into()
        ],
        [write(Register::Mmcr0, "start0"), "isync".into()],
    );
    let asm = Asm::of(lines).keeping("stop0").keeping("stop1");
    let asm = asm
        .output("high", "w.high")
        .output("low", format!("w.{}", first_count(setup)));
    let asm = asm.input("start0", hex(mmcr0));
    start.asm(if mmcr1 == 0 {
        asm
    } else {
        asm.input("start1", hex(mmcr1))
    });
    Ok(())
}

/// Leaves the window's length in `laps` and `ticks`.
fn stop(stop: &mut Code, setup: &Setup) {
    stop.add("uint32_t laps, ticks;");
    let (first, second) = (
        write(Register::Mmcr0, "stop0"),
        write(Register::Mmcr1, "stop1"),
    );
    stop.asm(
        Asm::of(["isync", &first, "isync", &second, "isync"])
            .input("stop0", "w->stop0")
            .input("stop1", "w->stop1"),
    );
    let elapsed = Asm::of(chain!(
        read_time_base([(Register::Tbl, "ticks"), (Register::Tbu, "laps")]),
        ["subfc %[ticks], %[low], %[ticks]".into()],
        ["subfe %[laps], %[high], %[laps]".into()],
    ));
    let elapsed = elapsed.output("laps", "laps").output("ticks", "ticks");
    stop.asm(
        elapsed
            .input("high", "w->high")
            .input("low", format!("w->{}", first_count(setup)))
            .changing_carry(),
    );
    for id in setup.running.ids() {
        stop.asm(read(counter(id), &format!("w->{}", count_field(id))));
    }
    // This stop has frozen all four, and a window around it may count on any.
    let all = Counters::first(4).ids();
    stop.seal(all.map(|id| write(counter(id), "seal")));
    stop.give_up_if(setup, &is_sealed(&format!("w->{}", first_count(setup))));
}

fn mark_by_time(stop: &mut Code, setup: &Setup, ratio: u32, takes_ratio: bool) {
    let fastest = ratio.max(Espresso::CYCLES_PER_TICK);
    stop.add(format!(
        "w->wrapped = 0;
         if (__builtin_expect((laps | ticks >> {}) != 0, 0)) {{
         {MOST}
         uint64_t cycles = laps != 0 ? most : ticks;
         uint32_t per_tick = {ratio};",
        safe_bits(setup, fastest)
    ));
    if takes_ratio {
        stop.add(format!(
            "#ifdef {STATED_RATIO}\nper_tick = {STATED_RATIO};\n#endif"
        ));
    } else if fastest > ratio {
        stop.add("/* The program may find itself on a Wii U. */\nuint32_t id;");
        stop.asm(read(Register::Pvr, "id"));
        stop.add(format!(
            "if (id >> 16 == {ESPRESSO:#x}u) per_tick = {fastest};"
        ));
    }
    stop.add("cycles = cycles * per_tick + (per_tick - 1);");
    stop.mark_had_time(setup, Counters::all());
    stop.add("}");
}

//! Whose events are counted, which, and how many.

use std::arch::asm;
use std::thread;

use board::{Outcome, ensure, println, work};
use tickmark::measure::Totals;
use tickmark::{Error, Event, Marks, Plan, Pmu, plan};
use tickmark_linux::{Monitor, Raw};

use crate::{counts_exactly, instructions};

/// Each thread has its own count, though they take turns on one core.
pub fn threads() -> Outcome {
    let count = |turns| instructions(&mut Monitor::native()?, || work::spin(turns));
    let [first, second] = [5_000_000, 8_000_000].map(|turns| thread::spawn(move || count(turns)));
    let mut theirs = Vec::new();
    let ours = instructions(&mut Monitor::native()?, || {
        theirs.extend([first, second].map(|thread| thread.join().unwrap()));
    })?;
    for (count, wanted) in theirs.into_iter().zip([20_000_000, 32_000_000]) {
        let count = count?;
        println!("  a thread took {count}");
        ensure!(
            count
                .exact()
                .is_some_and(|value| value.abs_diff(wanted) < 32),
            "not {wanted}"
        );
    }
    println!("  the one that waited took {ours}");
    ensure!(ours.exact().is_some_and(|value| value < 10_000), "{ours:?}");
    Ok(())
}

/// The child can neither read nor stop its parent's counters, and then counts for itself.
pub fn fork() -> Outcome {
    let (mut pmu, plan) = (Monitor::native()?, plan![Event::INSTRUCTIONS]);
    let mut totals = Totals::new(&plan);
    totals.start(&mut pmu)?;
    // SAFETY: no other thread runs.
    let child = unsafe { libc::fork() };
    if child == 0 {
        work::spin(1_000_000);
        let is_refused = totals.stop(&mut pmu).err() == Some(Error::Disturbed);
        let passed = is_refused && counts_exactly(&mut pmu).is_ok();
        // SAFETY: it takes no pointer.
        unsafe { libc::_exit((!passed).into()) };
    }
    let mut status = -1;
    // SAFETY: it writes only `status`.
    unsafe { libc::waitpid(child, &mut status, 0) };
    ensure!(status == 0, "the child ended with {status:#x}");
    work::spin(100_000);
    let count = totals.stop(&mut pmu)?.get(Event::INSTRUCTIONS);
    println!("  the parent took {count}");
    ensure!(
        count
            .exact()
            .is_some_and(|value| (400_000..410_000).contains(&value)),
        "{count:?}"
    );
    Ok(())
}

/// One window holds more than the hardware's 32 bits do.
pub fn wide() -> Outcome {
    const TURNS: u64 = 5_000_000;
    const LENGTH: u64 = 1000;
    let count = instructions(&mut Monitor::native()?, || {
        // SAFETY: it touches only its own register. QEMU takes next to no time over a `nop`.
        unsafe {
            asm!(
                "2: .rept {nops}", "nop", ".endr", "subs {turns}, {turns}, #1", "bne 2b",
                nops = const LENGTH - 2,
                turns = inout(reg) TURNS as usize => _,
                options(nomem, nostack),
            );
        }
    })?;
    println!("  {count}");
    ensure!(
        count
            .exact()
            .is_some_and(|value| value.abs_diff(TURNS * LENGTH) < 8),
        "{count:?}"
    );
    Ok(())
}

/// ARM has no `ref-cycles`. QEMU counts no branch misses, whether or not the kernel knows that.
pub fn missing_event() -> Outcome {
    let plan = plan![
        Event::REF_CYCLES,
        Event::INSTRUCTIONS,
        Event::BRANCH_MISSES,
        Event::TASK_CLOCK
    ];
    let ((), counts) = Monitor::native()?.measure(&plan, || work::spin(1000))?;
    println!("{counts}");
    ensure!(
        counts.get(Event::REF_CYCLES).marks() == Marks::UNSUPPORTED,
        "it has a count"
    );
    ensure!(
        counts.get(Event::BRANCH_MISSES).value().is_none(),
        "a false zero"
    );
    for event in [Event::INSTRUCTIONS, Event::TASK_CLOCK] {
        ensure!(counts.get(event).exact() > Some(4000), "{event} is spoilt");
    }
    Ok(())
}

/// A plan for bare metal counts by raw code.
pub fn own_table() -> Outcome {
    #[cfg(feature = "linux-a53")]
    use tickmark::aarch64::{CortexA53 as Core, cortex_a53::*};
    #[cfg(feature = "linux-a7")]
    use tickmark::armv7::{CortexA7 as Core, cortex_a7::*};

    const PLAN: Plan<Raw<Core>, 3> = Raw::plan(&plan![CPU_CYCLES, INST_RETIRED, L1D_CACHE_REFILL]);
    let mut pmu = Monitor::native_core(Core)?;
    let ((), counts) = pmu.measure(&PLAN, || work::spin(1000))?;
    println!("{counts}");
    ensure!(
        counts.get(Raw::event(CPU_CYCLES)).exact() > Some(4000),
        "no cycles"
    );
    ensure!(
        counts.get(Raw::event(L1D_CACHE_REFILL)).value().is_none(),
        "a false zero"
    );
    counts_exactly(&mut pmu)
}

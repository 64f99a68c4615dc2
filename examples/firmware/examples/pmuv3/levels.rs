//! Counting at the levels below the firmware's own.

use core::arch::asm;

use board::level::{self, call_at};
use board::{Outcome, ensure, println, work};
use tickmark::aarch64::{Aarch64, Monitor};
use tickmark::{Error, Event, Modes, Pmu};

use crate::{TURNS, check_loop, count, growth, open};

pub fn check(pmu: &mut Monitor<Aarch64>) -> Outcome {
    check_closed(pmu)?;
    pmu.set_user_access(true)?;
    call_at(0, || check_loop(&mut open_at_el0()?))?;
    println!("EL0, opened: counts");
    check_closed(pmu)?;
    check_filters(pmu)?;
    if level::current() == 2 {
        check_el1(pmu)?;
    }
    Ok(())
}

fn open_at_el0() -> Result<Monitor<Aarch64>, Error> {
    // SAFETY: one core runs, and the other monitor is idle meanwhile.
    unsafe { Monitor::native_user_mode() }
}

fn check_closed(pmu: &mut Monitor<Aarch64>) -> Outcome {
    pmu.set_user_access(false)?;
    let refusal = call_at(0, || open_at_el0().err());
    println!("EL0, closed: {refusal:?}");
    ensure!(refusal == Some(Error::AccessClosed), "that is wrong");
    Ok(())
}

/// Of a loop that runs once at EL0 and three times above it, each filter sees only its own share.
fn check_filters(pmu: &mut Monitor<Aarch64>) -> Outcome {
    let filters = [
        ("u", Modes::USER, 1),
        ("k", Modes::KERNEL, 3),
        ("uk", Modes::USER | Modes::KERNEL, 4),
    ];
    for event in [Event::INSTRUCTIONS, Event::CYCLES] {
        for (letters, modes, loops) in filters {
            let more = growth(TURNS, 2 * TURNS, |turns| {
                count(pmu, event.in_modes(modes), || {
                    call_at(0, || work::spin(turns));
                    work::spin(3 * turns);
                })
            })?;
            println!("{event}:{letters} grows by {more}");
            let expected = loops * 4 * u64::from(TURNS);
            ensure!(more == expected, "that is not {expected}");
        }
    }
    Ok(())
}

/// EL1 gets every counter, although EL2 had trapped its accesses and kept all but one for itself.
fn check_el1(pmu: &mut Monitor<Aarch64>) -> Outcome {
    const TRAPS_AND_ONE_COUNTER: u64 = 0b11 << 5 | 1;
    // SAFETY: this is EL2, and the register affects only the counters and debugging.
    unsafe { asm!("msr mdcr_el2, {}", "isb", in(reg) TRAPS_AND_ONE_COUNTER, options(nostack)) };
    pmu.open_to_el1()?;
    let found = call_at(1, || -> Outcome<_> {
        let mut below = open::<Aarch64>()?;
        check_loop(&mut below)?;
        Ok(below.counters())
    })?;
    ensure!(found == pmu.counters(), "EL1 has only {found:?}");
    println!("EL1, opened: counts");
    Ok(())
}

//! Real refusals. They change the guest's settings, which end with it.

use std::{fs, thread};

use board::{Outcome, ensure, println, work};
use tickmark::armv7::CortexA9;
use tickmark::{Error, Event, Modes, Pmu, plan};
use tickmark_linux::{Monitor, Refusal};

use crate::counts_exactly;

fn expect<T, E: Into<Error>>(outcome: Result<T, E>, wanted: Refusal) -> Outcome {
    let found = outcome.err().map(Into::into);
    ensure!(found == Some(wanted.into()), "{found:?}, and not: {wanted}");
    println!("  {wanted}");
    Ok(())
}

/// Runs `check` as an ordinary user, with `perf_event_paranoid` at `level`.
fn as_user(level: i32, check: impl FnOnce() -> Outcome) -> Outcome {
    const NOBODY: libc::uid_t = 65534;
    fs::write("/proc/sys/kernel/perf_event_paranoid", level.to_string())?;
    // SAFETY: it takes no pointer.
    let act_as = |user| unsafe { libc::seteuid(user) } == 0;
    ensure!(act_as(NOBODY), "cannot give up root");
    let outcome = check();
    ensure!(act_as(0), "cannot return to root");
    outcome
}

pub fn paranoid() -> Outcome {
    const BOTH: Event<tickmark_linux::Generic> = Event::INSTRUCTIONS.in_modes(Modes::DEFAULT);
    let plan = plan![Event::INSTRUCTIONS, BOTH];
    for level in [4, 3] {
        as_user(level, || {
            expect(Monitor::native(), Refusal::Paranoid(level))
        })?;
    }
    as_user(2, || {
        let mut pmu = Monitor::native()?;
        expect(pmu.measure(&plan, || ()), Refusal::KernelMode(2))?;
        counts_exactly(&mut pmu)
    })?;
    as_user(1, || {
        let ((), counts) = Monitor::native()?.measure(&plan, || work::spin(1000))?;
        println!("{counts}");
        let [user, both] = [Event::INSTRUCTIONS, BOTH].map(|event| counts.get(event).exact());
        ensure!(
            Some(4000) < user && user < both,
            "the kernel's share is missing"
        );
        Ok(())
    })
}

pub fn open_files() -> Outcome {
    let mut pmu = Monitor::native()?;
    let files = Vec::from_iter(std::iter::from_fn(|| fs::File::open("/init").ok()));
    expect(Monitor::native(), Refusal::TooManyFiles)?;
    expect(
        pmu.measure(&plan![Event::CYCLES], || ()),
        Refusal::TooManyFiles,
    )?;
    drop(files);
    counts_exactly(&mut pmu)
}

/// One thread gets a filter that answers `perf_event_open` as Docker's does.
pub fn seccomp() -> Outcome {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_LD, BPF_RET, BPF_W};

    let filtered = thread::spawn(|| {
        let step = |code: u32, k, skips_if_not| libc::sock_filter {
            code: code as u16,
            jt: 0,
            jf: skips_if_not,
            k,
        };
        let mut steps = [
            step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
            step(BPF_JMP | BPF_JEQ, libc::SYS_perf_event_open as u32, 1),
            step(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32, 0),
            step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
        ];
        let program = libc::sock_fprog {
            len: steps.len() as u16,
            filter: steps.as_mut_ptr(),
        };
        let mode = libc::c_ulong::from(libc::SECCOMP_MODE_FILTER);
        // SAFETY: it only reads the program.
        let result = unsafe { libc::prctl(libc::PR_SET_SECCOMP, mode, &program) };
        ensure!(result == 0, "the kernel refused the filter");
        expect(Monitor::native(), Refusal::Seccomp)
    });
    filtered.join().unwrap()
}

pub fn wrong_core() -> Outcome {
    let midr = if cfg!(feature = "linux-a7") {
        0x410F_C075
    } else {
        0x410F_D034
    };
    expect(Monitor::native_core(CortexA9), Refusal::WrongCore(midr))
}

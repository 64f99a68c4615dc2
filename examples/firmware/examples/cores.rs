//! Two cores profile and sample themselves at once, through one `Threads` that is told nothing of
//! them. It prints records for `tickmark report`.

#![no_std]
#![no_main]

use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::{Acquire, Release};

use board::work::{self, WITNESS};
use board::{Console, Monitor, Outcome, cores, ensure};
use tickmark::profile::{OverflowSampler, Sampler, Threads};
use tickmark::report::log::{Log, Origin};
use tickmark::{Event, region};

board::entry!(main);

static THREADS: Threads<Monitor, 4, 2> = Threads::new();
static SAMPLERS: [OverflowSampler<Monitor, 4096>; 2] = [const { Sampler::new() }; 2];
/// How many cores have written their logs. They share the console, so they take turns.
static LOGGED: AtomicUsize = AtomicUsize::new(0);

/// Each core's region.
const REGIONS: [&str; 2] = ["update", "mix"];
const FRAMES: u64 = 20;
/// A prime, so that the samples do not fall in step with the loop.
const PERIOD: u32 = 4999;

fn main() -> Outcome {
    // SAFETY: the handler only samples, and each core's has its own sampler.
    unsafe {
        board::interrupt::install(on_interrupt);
        cores::start_second(second_main)?;
    }
    run(0)?;
    wait_for_logs(2);
    Ok(())
}

extern "C" fn second_main() {
    run(1).expect("core 1 failed");
}

fn on_interrupt(address: usize) {
    SAMPLERS[cores::number()].on_overflow(address, THREADS.current());
}

fn run(core: usize) -> Outcome {
    let (sampler, name) = (&SAMPLERS[core], REGIONS[core]);
    // SAFETY: the firmware is privileged, and each core opens one monitor.
    let mut pmu = unsafe { Monitor::native() }?;
    // SAFETY: only this core and its handler use this sampler.
    unsafe { sampler.install() };
    sampler.start(&mut pmu, Event::CYCLES, PERIOD)?;
    // SAFETY: no code moves between the cores, and nothing switches threads.
    unsafe { THREADS.install(pmu, &[WITNESS]) }?;
    // These are of the set-up.
    sampler.drain().for_each(drop);

    for _ in 0..FRAMES {
        {
            region!(THREADS, name);
            work::spin(50_000);
        }
        THREADS.frame()?;
    }
    sampler.stop();

    wait_for_logs(core);
    let profile = THREADS.profile()?;
    let mut log = Log::begin_from(Console, Origin::cpu(core as u32))?;
    log.profile(board::NAME, &profile)?;
    let mut table = log.sampling(Event::CYCLES, PERIOD)?;
    log.samples(&mut table, sampler)?;
    log.end()?;

    let calls = profile.find(&[name]).map(|path| path.calls());
    ensure!(calls == Some(FRAMES), "{name} lacks calls:\n{profile}");
    ensure!(sampler.lost() == 0, "{} samples were lost", sampler.lost());
    LOGGED.store(core + 1, Release);
    Ok(())
}

fn wait_for_logs(count: usize) {
    while LOGGED.load(Acquire) < count {
        cores::give_way();
    }
}

//! The work that every profiler is given: regions with next to nothing in them.

use std::hint::black_box;
use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use cpu_time::ProcessTime;

pub struct Case {
    pub name: &'static str,
    pub title: &'static str,
    /// With none, the thread that ends the frames has the regions.
    workers: u32,
    /// Each thread has one region around so many runs of nine.
    runs: u32,
    pub frames: u32,
}

pub const CASES: [Case; 2] = [
    Case {
        name: "small",
        title: "10 regions",
        workers: 0,
        runs: 1,
        frames: 50_000,
    },
    Case {
        name: "large",
        title: "8 threads of 1,000 regions",
        workers: 8,
        runs: 111,
        frames: 300,
    },
];

/// These frames come first, and are not timed.
pub const WARM_UP: u32 = 20;
/// Longer than any profiler's own threads sleep between two looks for work.
const GLANCE: Duration = Duration::from_millis(30);

/// Microseconds a frame.
pub struct Times {
    /// Until the last frame has ended.
    pub wall: f64,
    /// Of all the process's threads, until the log is complete.
    pub cpu: f64,
}

pub trait Profiler: Sync + Sized {
    /// One thread's part of a frame, which [`regions!`] writes.
    fn work(&self, thread: u32, runs: u32);

    fn frame(&self) {}

    /// Completes the log.
    fn finish(self) -> Result<()> {
        Ok(())
    }
}

/// The body of [`Profiler::work`]. `$region!(index, name)` opens a region until its scope ends.
macro_rules! regions {
    ($region:ident, $runs:expr) => {
        $crate::game::regions!($region, $runs, 1 "input" 2 "scripts" 3 "physics" 4 "animation"
            5 "particles" 6 "audio" 7 "culling" 8 "drawing" 9 "interface")
    };
    ($region:ident, $runs:expr, $($index:literal $name:literal)*) => {{
        $region!(0, "update");
        for _ in 0..$runs {
            $({
                $region!($index, $name);
                std::hint::black_box($index);
            })*
        }
    }};
}
pub(crate) use regions;

pub fn play(case: &Case, profiler: impl Profiler) -> Result<Times> {
    let barrier = Barrier::new(case.workers as usize + 1);
    let frame = || {
        if case.workers == 0 {
            profiler.work(0, black_box(case.runs));
        } else {
            barrier.wait();
            barrier.wait();
        }
        profiler.frame();
    };
    let (wall, cpu) = thread::scope(|scope| {
        for thread in 1..=case.workers {
            let (barrier, profiler) = (&barrier, &profiler);
            scope.spawn(move || {
                for _ in 0..WARM_UP + case.frames {
                    barrier.wait();
                    profiler.work(thread, black_box(case.runs));
                    barrier.wait();
                }
            });
        }
        (0..WARM_UP).for_each(|_| frame());
        settle();
        let (cpu, wall) = (ProcessTime::now(), Instant::now());
        (0..case.frames).for_each(|_| frame());
        (wall.elapsed(), cpu)
    });
    profiler.finish()?;
    settle();
    let each = |time: Duration| time.as_secs_f64() * 1e6 / f64::from(case.frames);
    Ok(Times {
        wall: each(wall),
        cpu: each(cpu.elapsed()),
    })
}

/// Waits until the process has nothing to do. Tracy reads the kernel's symbols as any of them starts.
fn settle() {
    let mut quiet = 0;
    while quiet < 2 {
        let before = ProcessTime::now();
        thread::sleep(GLANCE);
        quiet = if before.elapsed() < GLANCE / 60 {
            quiet + 1
        } else {
            0
        };
    }
}

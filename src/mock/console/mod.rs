//! Models of the three console systems, each on top of its core's model.

mod n3ds;
mod vita;
mod wiiu;

pub use n3ds::N3ds;
pub use vita::{PerfModule, Reply, Vita};
pub use wiiu::WiiU;

use core::cell::Cell;

use super::{Cpu, Mode, Model};

/// A core in user mode, after `boot` has run on it in kernel mode.
fn booted<'h, C: Model>(seed: usize, boot: impl FnOnce(&Cpu<'h, C>)) -> Cpu<'h, C> {
    let cpu = Cpu::with_seed(seed as u64);
    boot(&cpu);
    cpu.clear_log();
    cpu.set_mode(Mode::User);
    cpu
}

/// Counts a system's calls, and fails those that a test picks.
#[derive(Debug, Default)]
struct Calls {
    made: Cell<usize>,
    /// The first call to fail, how many do, and their result.
    failing: Cell<(usize, usize, i32)>,
}

impl Calls {
    fn fail(&self, after: usize, count: usize, result: i32) {
        let first = self.made.get().saturating_add(after);
        self.failing.set((first, count, result));
    }

    fn admit(&self) -> Result<(), i32> {
        let number = self.made.replace(self.made.get().saturating_add(1));
        let (first, count, result) = self.failing.get();
        match number.checked_sub(first) {
            Some(since) if since < count => Err(result),
            _ => Ok(()),
        }
    }
}

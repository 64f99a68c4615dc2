//! Sends a log over defmt, with other messages among its records.

use core::fmt::{self, Write};

use tickmark::armv6::Arm1176;
use tickmark::profile::{Interrupted, Registers, Stack, StackSampler, TimerStackSampler, Walk};
use tickmark::report::log::{Log, OverDefmt};
use tickmark::{Count, Event, Tally};

/// Logs between any two pieces of a record, as a handler might.
struct Chatty<'a>(OverDefmt<'a>);

impl Write for Chatty<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        defmt::println!("chatter");
        self.0.write_str(text)
    }
}

pub fn send() -> Option<()> {
    defmt::println!("records");
    let mut line = [0; 768];
    let mut log = Log::<Arm1176, _>::begin(Chatty(OverDefmt::new(&mut line))).ok()?;
    let tally = Tally::new([(Event::CYCLES, Count::new(1_234_567))]);
    log.counts("{braces} and spaces", &tally).ok()?;

    let sampler: TimerStackSampler<256> = StackSampler::new();
    // SAFETY: there is one thread, and no handler.
    unsafe { sampler.install() };
    let mut table = log.timer_sampling(1000).ok()?;
    // The second is too long for the line.
    for (depth, fits) in [(32, true), (120, false), (32, true)] {
        let stack = Stack::of_words(0, &[u32::MAX; 120]).with_walk(Walk::Copy);
        let interrupted = Interrupted::new(<Registers>::default(), stack.with_depth(depth));
        sampler.record(&interrupted);
        (log.stacks(&mut table, &sampler).is_ok() == fits).then_some(())?;
    }
    log.end().ok().map(drop)
}

//! The monitor over `std::time`.

use std::thread::sleep;
use std::time::{Duration, Instant};

use tickmark::clock::{Monitor, TIME};
use tickmark::{Pmu, plan};

#[test]
fn a_window_lies_between_its_sleep_and_what_std_saw() {
    let (mut pmu, nap) = (Monitor::system().unwrap(), Duration::from_millis(2));
    let (plan, began) = (plan![TIME], Instant::now());
    let ((), counts) = pmu.measure(&plan, || sleep(nap)).unwrap();
    let time = Duration::from_nanos(counts.get(TIME).exact().unwrap());
    assert!(nap <= time && time <= began.elapsed());
}

//! The static cell behind the `critical-section` crate.

#![allow(unsafe_code)]

use tickmark::{CriticalSection, Error, Shared};

#[test]
fn threads_take_turns_inside_the_critical_section() {
    static CELL: Shared<u32, CriticalSection> = Shared::new();
    // SAFETY: no other thread has started, and the mask keeps each out while another is in.
    let install = |value| unsafe { CELL.install(value, CriticalSection) };
    assert_eq!(
        [install(0), install(9)],
        [Ok(()), Err(Error::AlreadyInstalled)]
    );

    let add = |value: &mut u32| {
        std::thread::yield_now();
        *value += 1;
    };
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..100).for_each(|_| CELL.with(add).unwrap()));
        }
    });
    assert_eq!(CELL.with(|value| *value), Ok(400));
}

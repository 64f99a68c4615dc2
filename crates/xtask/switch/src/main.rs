//! The page's switch, and every other method over whichever monitor it chooses.

#![cfg_attr(any(target_os = "none", target_os = "horizon"), no_std, no_main)]
#![cfg_attr(
    target_os = "horizon",
    allow(dead_code, reason = "it is only type-checked")
)]

#[cfg(target_os = "none")]
mod cortex_m;
mod methods;

include!(concat!(env!("RECIPES"), "/switch.rs"));

fn run_all(out: &mut impl Write) -> Result<(), Error> {
    run(out)?;
    methods::run(out)
}

cfg_if::cfg_if! {
    if #[cfg(target_os = "none")] {
        use cortex_m::step_world;
    } else {
        fn step_world() {
            (0..1000).for_each(|step| _ = core::hint::black_box(step));
        }
    }
}

cfg_if::cfg_if! {
    if #[cfg(any(target_os = "none", target_os = "horizon"))] {
        #[panic_handler]
        fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
            loop {
                core::hint::spin_loop();
            }
        }
    } else {
        fn main() -> Result<(), Error> {
            let mut text = String::new();
            run_all(&mut text).map(|()| print!("{text}"))
        }
    }
}

/// The search for panics must find this one.
#[cfg(target_os = "none")]
#[inline(never)]
fn control(index: usize) -> u8 {
    [1, 2, 3][index]
}

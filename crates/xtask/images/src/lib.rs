//! What every image needs in order to link.

#![no_std]

/// Makes `$main` the image's entry, which keeps all that it reaches.
#[macro_export]
macro_rules! entry {
    ($main:path) => {
        #[unsafe(no_mangle)]
        extern "C" fn _start() {
            let _ = ::core::hint::black_box($main());
        }
    };
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}

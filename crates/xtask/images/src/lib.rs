//! What every image needs in order to link.

#![no_std]

/// Makes `$main` the image's entry, which keeps all that it reaches.
#[macro_export]
macro_rules! entry {
    ($main:path) => {
        #[cfg_attr(target_arch = "mips", unsafe(export_name = "__start"))]
        #[cfg_attr(not(target_arch = "mips"), unsafe(export_name = "_start"))]
        extern "C" fn start() {
            ::core::hint::black_box($main());
        }
    };
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}

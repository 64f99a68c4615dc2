//! The running system.

#![allow(unsafe_code)]

cfg_if::cfg_if! {
    if #[cfg(any(target_os = "linux", target_os = "android"))] {
        mod calls;
        #[cfg(test)]
        pub mod elsewhere;
        pub use calls::Native;

        cfg_if::cfg_if! {
            if #[cfg(any(
                target_arch = "x86",
                target_arch = "x86_64",
                target_arch = "aarch64",
                target_arch = "riscv64",
            ))] {
                use perf_event_open_sys as sys;
                #[cfg(test)]
                mod agreement;
                #[cfg(test)]
                mod unbound;
            } else {
                mod unbound;
                use unbound as sys;
            }
        }
    } else {
        pub mod elsewhere;
        pub use elsewhere::Native;
    }
}

//! Turns the platform that `cargo xtask dist` asks for into `cfg`s. With none, this is the host's
//! code as an ordinary library, for the workspace's lints.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=TICKMARK_PLATFORM");
    println!("cargo::rerun-if-env-changed=TICKMARK_CORE");
    println!("cargo::rustc-check-cfg=cfg(archive, one_core)");
    println!("cargo::rustc-check-cfg=cfg(platform, values(any()))");

    let platform = env::var("TICKMARK_PLATFORM").ok();
    if platform.is_some() {
        println!("cargo::rustc-cfg=archive");
    }
    if env::var_os("TICKMARK_CORE").is_some() {
        println!("cargo::rustc-cfg=one_core");
    }
    let name = platform.as_deref().unwrap_or("host");
    println!(r#"cargo::rustc-cfg=platform="{name}""#);
}

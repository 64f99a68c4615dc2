//! Turns the platform that `cargo xtask dist` asks for into `cfg`s. With none, this is the host's
//! code as an ordinary library, for the workspace's lints.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=TICKMARK_PLATFORM");
    println!("cargo::rustc-check-cfg=cfg(archive)");
    println!("cargo::rustc-check-cfg=cfg(platform, values(any()))");

    let platform = env::var("TICKMARK_PLATFORM").ok();
    if platform.is_some() {
        println!("cargo::rustc-cfg=archive");
    }
    let name = platform.as_deref().unwrap_or("host");
    println!(r#"cargo::rustc-cfg=platform="{name}""#);
}

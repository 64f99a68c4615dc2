//! Decides which inline assembly the target and the compiler can take.

use std::env;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=RUSTC_BOOTSTRAP");
    println!(r#"cargo::rustc-check-cfg=cfg(native, values("arm", "powerpc", "mips"))"#);
    println!("cargo::rustc-check-cfg=cfg(has_isb, thumb1, unstable_asm)");
    println!(r#"cargo::rustc-check-cfg=cfg(float, values("soft", "d16", "any"))"#);

    match variable("CARGO_CFG_TARGET_ARCH").as_str() {
        "arm" => configure_arm(),
        "powerpc" => configure_late_arch("powerpc", Some(95)),
        "mips" => configure_late_arch("mips", None),
        _ => {}
    }
}

/// Stable rustc hides the ARM features, so the target's name stands in for them. A JSON target's
/// name may say nothing, but it needs nightly, which shows the features.
fn configure_arm() {
    let target: String = variable("TARGET");
    let features: String = variable("CARGO_CFG_TARGET_FEATURE");
    let has = |feature: &str| features.split(',').any(|listed| listed == feature);
    let arch: &str = target.split('-').next().unwrap_or_default();
    let version: &str = ["thumb", "armeb", "arm"]
        .iter()
        .find_map(|prefix| arch.strip_prefix(prefix))
        .unwrap_or_default();
    let named = |versions: &[&str]| versions.iter().any(|name| version.starts_with(name));

    let features_shown: bool = has("v6");
    let has_no_monitor: bool = if features_shown {
        has("mclass")
    } else {
        named(&["v4", "v5", "v6m", "v7m", "v7em", "v8m"])
    };
    if has_no_monitor {
        return;
    }
    println!(r#"cargo::rustc-cfg=native="arm""#);

    if has("v7") || named(&["v7", "v8"]) {
        println!("cargo::rustc-cfg=has_isb");
    }

    let flags: String = variable("CARGO_ENCODED_RUSTFLAGS");
    let soft_float: bool = if features_shown {
        has("soft-float")
    } else {
        !target.ends_with("hf") && !target.contains("android") && !flags.contains("-soft-float")
    };
    let only_d16: bool = if features_shown {
        has("vfp2") && !has("d32")
    } else {
        target.ends_with("hf")
            && target.contains("linux")
            && !arch.contains("neon")
            && !flags.contains("target-")
    };
    let float: &str = match (soft_float, only_d16) {
        (true, _) => "soft",
        (_, true) => "d16",
        _ => "any",
    };
    println!(r#"cargo::rustc-cfg=float="{float}""#);

    let thumb1: bool = if features_shown {
        has("thumb-mode") && !has("thumb2")
    } else {
        (arch.starts_with("thumb") || flags.contains("+thumb-mode")) && !named(&["v7", "v8"])
    };
    if thumb1 {
        println!("cargo::rustc-cfg=thumb1");
    }
}

/// For an architecture whose `asm!` became stable in Rust 1.`stable_from`, or not yet.
fn configure_late_arch(arch: &str, stable_from: Option<u32>) {
    let version: String = Command::new(variable("RUSTC"))
        .arg("--version")
        .output()
        .map(|output| String::from_utf8_lossy(&output.stdout).into_owned())
        .unwrap_or_default();
    let minor: Option<u32> = version.split('.').nth(1).and_then(|text| text.parse().ok());
    let takes_features: bool = version.contains("nightly")
        || version.contains("-dev")
        || variable("RUSTC_BOOTSTRAP") == "1";

    if stable_from.is_none_or(|first| minor < Some(first)) {
        if !takes_features {
            println!(
                "cargo::warning=this compiler has no stable asm! for {arch}: no native monitor"
            );
            return;
        }
        println!("cargo::rustc-cfg=unstable_asm");
    }
    println!(r#"cargo::rustc-cfg=native="{arch}""#);
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

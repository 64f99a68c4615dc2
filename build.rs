//! Decides which inline assembly the target and the compiler can take.
//!
//! A wrong answer may fail the build or cost a few instructions, but must never lose a register.
//! So `measure` leaves a float register out of its clobbers only when the compiler has said that
//! it does not use it. The target's name is never evidence of that.

use std::env;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=RUSTC_BOOTSTRAP");
    println!(
        r#"cargo::rustc-check-cfg=cfg(native, values("arm", "aarch64", "powerpc", "mips", "riscv"))"#
    );
    println!("cargo::rustc-check-cfg=cfg(has_isb, m_profile, rv32e, thumb1, thumb2, unstable_asm)");
    println!(r#"cargo::rustc-check-cfg=cfg(float, values("any", "d16", "soft", "unknown"))"#);
    println!(r#"cargo::rustc-check-cfg=cfg(target_os, values("cafe"))"#);

    match variable("CARGO_CFG_TARGET_ARCH").as_str() {
        "arm" => configure_arm(&Compiler::new()),
        "aarch64" => set(r#"native="aarch64""#),
        "riscv32" | "riscv64" => configure_riscv(),
        "powerpc" => configure_powerpc(&Compiler::new()),
        "mips" => configure_late_arch(&Compiler::new(), "mips", false),
        _ => {}
    }
}

/// What the assembly depends on, in an ARM target.
struct Arm {
    /// ARMv6 or later, and no microcontroller.
    has_monitor: bool,
    has_isb: bool,
    /// 0 for A32 code.
    thumb_version: u8,
    /// Which clobbers the compiler takes: see `src/arm/calling.rs`.
    float: &'static str,
}

impl Arm {
    /// From the features, if the compiler lists them all. Only a nightly does.
    fn from_features(compiler: &Compiler) -> Option<Self> {
        if !compiler.is_nightly || !has_feature("v6") {
            return None;
        }
        let is_hard_abi = variable("CARGO_CFG_TARGET_ABI") == "eabihf";
        let float = match () {
            () if !has_feature("vfp2") && !is_hard_abi => "any",
            () if has_feature("soft-float") => "soft",
            // An older compiler does not list that feature.
            () if !compiler.is_recent && !is_hard_abi => "unknown",
            () if has_feature("d32") => "any",
            () => "d16",
        };
        Some(Self {
            has_monitor: !has_feature("mclass"),
            // `+v7` alone, on a generic ARM, does not bring the barriers.
            has_isb: has_feature("v7") && (has_feature("aclass") || has_feature("rclass")),
            thumb_version: thumb_version(has_feature("thumb-mode"), has_feature("thumb2")),
            float,
        })
    }

    /// From what the compiler makes of single instructions, if it can compile for ARMv6 here.
    fn from_trials(compiler: &Compiler) -> Option<Self> {
        let takes = |instruction: &str| compiler.try_asm(&format!("{instruction:?}")).compiled;
        // ARMv6 brought the first, and microcontrollers lack the second.
        if !takes("rev r0, r0\nsetend le") {
            return None;
        }
        let call = compiler.try_asm(r#""nop", clobber_abi("C")"#);
        let float = match call.compiled {
            true if call.messages.contains("reserved registers: D16") => "d16",
            true => "any",
            false if call.messages.contains("allocate output register") => "soft",
            false => "unknown",
        };
        let is_thumb = !takes("rsc r0, r0, r0");
        Some(Self {
            has_monitor: true,
            has_isb: takes("isb"),
            thumb_version: thumb_version(is_thumb, takes("mrc p15, 0, r0, c0, c0, 0")),
            float,
        })
    }

    /// From the target's name, when the compiler has told us nothing.
    fn from_name() -> Self {
        let target = variable("TARGET");
        let version = ["thumb", "armeb", "arm"]
            .iter()
            .find_map(|prefix| target.strip_prefix(prefix))
            .unwrap_or_default();
        let named = |versions: &[&str]| versions.iter().any(|name| version.starts_with(name));
        let is_v7 = named(&["v7", "v8"]);
        Self {
            has_monitor: !named(&["v4", "v5", "v6m", "v7m", "v7em", "v8m"]),
            has_isb: is_v7,
            thumb_version: thumb_version(target.starts_with("thumb"), is_v7),
            float: "unknown",
        }
    }
}

fn thumb_version(is_thumb: bool, has_thumb2: bool) -> u8 {
    u8::from(is_thumb) + u8::from(is_thumb && has_thumb2)
}

fn configure_arm(compiler: &Compiler) {
    let arm = Arm::from_features(compiler)
        .or_else(|| Arm::from_trials(compiler))
        .unwrap_or_else(Arm::from_name);
    if !arm.has_monitor {
        let target = variable("TARGET");
        let is_named = ["v6m", "v7m", "v7em", "v8m"].map(|name| format!("thumb{name}"));
        if has_feature("mclass") || is_named.iter().any(|name| target.starts_with(name)) {
            set("m_profile");
        }
        return;
    }
    set(r#"native="arm""#);
    if arm.has_isb {
        set("has_isb");
    }
    if arm.thumb_version != 0 {
        set(&format!("thumb{}", arm.thumb_version));
    }
    // Thumb-1 code and the A32 code that it calls may differ in their use of the FPU.
    let float = match arm.thumb_version {
        1 => "unknown",
        _ => arm.float,
    };
    set(&format!("float={float:?}"));
}

fn configure_riscv() {
    set(r#"native="riscv""#);
    // The oldest Rust does not name this ABI.
    if variable("CARGO_CFG_TARGET_ABI") == "ilp32e" || variable("TARGET").starts_with("riscv32e") {
        set("rv32e");
    }
}

fn configure_powerpc(compiler: &Compiler) {
    let is_stable = compiler.is_recent;
    configure_late_arch(compiler, "powerpc", is_stable);
    // Before it was stable, `asm!` could not always name the link register. And VSX widens even
    // the float registers that a call preserves, by halves that it does not.
    let has_vsx = || match compiler.is_nightly {
        true => has_feature("vsx"),
        false => compiler.try_asm(r#""nop", in("vs0") 0_f64"#).compiled,
    };
    if !is_stable || has_vsx() {
        set(r#"float="unknown""#);
    }
}

/// For an architecture whose `asm!` became stable late, or not yet.
fn configure_late_arch(compiler: &Compiler, arch: &str, is_stable: bool) {
    if !is_stable {
        if !compiler.is_nightly {
            println!(
                "cargo::warning=this compiler has no stable asm! for {arch}: no native monitor"
            );
            return;
        }
        set("unstable_asm");
    }
    set(&format!("native={arch:?}"));
}

struct Compiler {
    /// Whether it has all of Rust 1.95, where PowerPC's `asm!` is stable and ARM's `soft-float`
    /// feature is listed. A nightly of that number may not.
    is_recent: bool,
    /// Whether it takes unstable features.
    is_nightly: bool,
}

/// What came of compiling one block of assembly.
#[derive(Default)]
struct Trial {
    compiled: bool,
    messages: String,
}

impl Compiler {
    fn new() -> Self {
        let version = Command::new(variable("RUSTC"))
            .arg("--version")
            .output()
            .map(|output| String::from_utf8_lossy(&output.stdout).into_owned())
            .unwrap_or_default();
        let minor = version.split('.').nth(1).and_then(|text| text.parse().ok());
        let is_release = !version.contains("nightly") && !version.contains("-dev");
        Self {
            is_recent: minor >= Some(if is_release { 95_u32 } else { 96 }),
            is_nightly: match variable("RUSTC_BOOTSTRAP").as_str() {
                "1" => true,
                "-1" => false,
                _ => !is_release,
            },
        }
    }

    /// Compiles `asm!(arguments)` with the library's target and flags.
    fn try_asm(&self, arguments: &str) -> Trial {
        let directory = PathBuf::from(variable("OUT_DIR"));
        let source = directory.join("trial.rs");
        let text = format!(
            "#![no_std] #![allow(warnings)] #[unsafe(no_mangle)]
            pub unsafe fn trial() {{ unsafe {{ core::arch::asm!({arguments}) }} }}"
        );
        let flags = variable("CARGO_ENCODED_RUSTFLAGS");
        let mut rustc = Command::new(variable("RUSTC"));
        rustc
            .args(flags.split('\x1f').filter(|flag| !flag.is_empty()))
            // Unlike an object file, this goes through the code generator even under LTO.
            .args(["--emit=asm", "--crate-type=lib", "--edition=2024"])
            .args(["--target", &variable("TARGET"), "--out-dir"])
            .args([&directory, &source]);
        fs::write(&source, text)
            .and_then(|()| rustc.output())
            .map(|output| Trial {
                compiled: output.status.success(),
                messages: String::from_utf8_lossy(&output.stderr).into_owned(),
            })
            .unwrap_or_default()
    }
}

fn has_feature(feature: &str) -> bool {
    let features = variable("CARGO_CFG_TARGET_FEATURE");
    features.split(',').any(|listed| listed == feature)
}

fn set(cfg: &str) {
    println!("cargo::rustc-cfg={cfg}");
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

//! Runs `build.rs` for every target that rustc knows, as a stable and as a nightly compiler.
//!
//! On ARM those two find their answers in different ways, and must agree. The clobbers that they
//! choose must then compile in silence. A `core` of a few lines stands in for the real one.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::process::args;
use crate::toolchain::Toolchain;
use crate::{paths, process};

const CORE: &str = r#"
    #![feature(no_core, lang_items, rustc_attrs, decl_macro)]
    #![no_core]
    #[lang = "pointee_sized"] pub trait PointeeSized {}
    #[lang = "meta_sized"] pub trait MetaSized: PointeeSized {}
    #[lang = "sized"] pub trait Sized: MetaSized {}
    #[lang = "copy"] pub trait Copy {}
    impl Copy for u32 {}
    impl Copy for f64 {}
    pub mod prelude { pub mod rust_2024 {} }
    pub mod arch { #[rustc_builtin_macro] pub macro asm() {} }
"#;
const BUILTINS: &str = "#![feature(no_core, compiler_builtins)] #![no_core] #![compiler_builtins]";
const CALLER: &str = r#"
    use calling::calling_asm;
    extern "C" fn run() {}
    #[unsafe(no_mangle)]
    #[cfg_attr(thumb1, instruction_set(arm::a32))]
    pub fn window() -> u32 {
        let found;
        unsafe { calling_asm!("bl {run}"; run, 0_u32, 0_u32, 0_u32 => found) };
        found
    }
"#;

/// Targets and flags, and the answer that the target's definition calls for.
#[rustfmt::skip]
const KNOWN: &[(&str, &str, &str)] = &[
    ("arm-unknown-linux-gnueabi", "-Ctarget-cpu=arm1176jzf-s", "float=d16 native=arm"),
    ("arm-unknown-linux-musleabi", "-Ctarget-cpu=arm1176jzf-s -Dwarnings", "float=d16 native=arm"),
    ("arm-unknown-linux-musleabi", "-Ctarget-cpu=cortex-a7", "float=any has_isb native=arm"),
    ("arm-unknown-linux-musleabi", "-Ctarget-cpu=arm1156t2f-s -Ctarget-feature=+thumb-mode", "float=d16 native=arm thumb2"),
    ("armv5te-unknown-linux-gnueabi", "-Ctarget-cpu=arm1176jzf-s", "float=soft native=arm"),
    ("armv6-none-eabi", "-Ctarget-feature=+thumb-mode", "float=unknown native=arm thumb1"),
    ("armv6-unknown-freebsd", "", "float=d16 native=arm"),
    ("armv7a-none-eabi", "", "float=soft has_isb native=arm"),
    ("armv7a-none-eabi", "-Ctarget-feature=+neon", "float=soft has_isb native=arm"),
    ("armv7a-none-eabi", "-Ctarget-feature=-soft-float -Clinker-plugin-lto", "float=any has_isb native=arm"),
    ("armv7r-none-eabi", "-Ctarget-cpu=cortex-r5", "float=d16 has_isb native=arm"),
    ("armv7r-none-eabihf", "-Ctarget-feature=-fp64", "float=d16 has_isb native=arm"),
    ("armv7-sony-vita-newlibeabihf", "", "float=any has_isb native=arm thumb2"),
    ("armv5te-none-eabi", "", ""),
    ("thumbv7em-none-eabihf", "", "m_profile"),
    // Its `target_os` is the 3DS's, whose system calls come only with `native=arm`.
    ("aarch64-nintendo-switch-freestanding", "", "native=aarch64"),
    ("powerpc-unknown-linux-gnu", "-Ctarget-cpu=7400", "native=powerpc"),
    ("powerpc-unknown-linux-gnu", "-Ctarget-cpu=pwr8", "float=unknown native=powerpc"),
];

pub fn check() -> Result<()> {
    let bench = Bench::new()?;
    for &(target, flags, expected) in KNOWN {
        let answer = bench.check(target, flags)?;
        ensure!(
            answer == expected,
            "{target} {flags}: {answer:?}, not {expected:?}"
        );
    }
    let targets = process::output(bench.toolchain.rustc().arg("--print=target-list"))?;
    ensure!(targets.lines().count() > 200, "rustc lists few targets");
    targets
        .lines()
        .try_for_each(|target| bench.check(target, "").map(drop))
}

struct Bench {
    toolchain: Toolchain,
    /// Holds the compiled build script, and is the sysroot.
    scratch: TempDir,
}

impl Bench {
    fn new() -> Result<Self> {
        let (toolchain, scratch) = (Toolchain::current(), tempfile::tempdir()?);
        let bench = Self { toolchain, scratch };
        let mut rustc = bench.toolchain.rustc();
        let (root, script) = (paths::root(), bench.file("build"));
        process::run(rustc.args(args!("--edition=2024 {root}/build.rs -o {script}")))?;

        let calling = root.join("src/arm/calling.rs");
        let module = format!("#[allow(unused)] #[path = {calling:?}] mod calling;");
        let caller = format!("#![no_std] {module} {CALLER}");
        fs::write(bench.file("caller.rs"), caller)?;
        fs::write(bench.file("core.rs"), CORE)?;
        fs::write(bench.file("compiler_builtins.rs"), BUILTINS)?;
        Ok(bench)
    }

    fn file(&self, name: impl AsRef<Path>) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Returns the stable compiler's answer, once it has passed.
    fn check(&self, target: &str, flags: &str) -> Result<String> {
        let sysroot = format!("--sysroot={}", self.scratch.path().display());
        let flags = Vec::from_iter(flags.split_whitespace().chain([&*sysroot]));
        let check = || {
            let stable_cfg = self.cfg(target, &flags, false)?;
            let arch = values(&stable_cfg, "target_arch");
            if matches!(&*arch, "arm" | "powerpc") {
                self.build_core(target)?;
            }
            let stable = self.answer(target, &flags, &stable_cfg, false)?;
            let nightly = || self.answer(target, &flags, &self.cfg(target, &flags, true)?, true);
            match &*arch {
                "arm" | "powerpc" => {
                    ensure!(stable == nightly()?, "{stable:?}, but {:?}", nightly()?)
                }
                "mips" => ensure!(stable.is_empty() && nightly()? == "native=mips unstable_asm"),
                "aarch64" => ensure!(stable == "native=aarch64" && nightly()? == stable),
                "riscv32" if target.starts_with("riscv32e") => {
                    ensure!(stable == "native=riscv rv32e" && nightly()? == stable)
                }
                "riscv32" | "riscv64" => ensure!(stable == "native=riscv" && nightly()? == stable),
                _ => ensure!(stable.is_empty(), "{stable:?} on {arch}"),
            }
            if stable.contains("native=arm") {
                self.compile_caller(target, &flags, &stable)?;
            }
            Ok(stable)
        };
        check().with_context(|| format!("{target} {flags:?}"))
    }

    fn rustc(&self, target: &str, is_nightly: bool) -> Command {
        let mut rustc = self.toolchain.rustc();
        rustc.args(["--edition=2024", "--crate-type=lib", "--target", target]);
        rustc.env("RUSTC_BOOTSTRAP", bootstrap(is_nightly));
        rustc
    }

    fn cfg(&self, target: &str, flags: &[&str], is_nightly: bool) -> Result<String> {
        let mut rustc = self.rustc(target, is_nightly);
        process::output(rustc.args(flags).arg("--print=cfg"))
    }

    fn build_core(&self, target: &str) -> Result<()> {
        let libraries = self.file(format!("lib/rustlib/{target}/lib"));
        if libraries.exists() {
            return Ok(());
        }
        for source in ["core.rs", "compiler_builtins.rs"].map(|name| self.file(name)) {
            let mut rustc = self.rustc(target, true);
            process::output(rustc.args(args!("{source} --out-dir {libraries}")))?;
        }
        Ok(())
    }

    /// The cfgs that the build script sets, in order and without quotes.
    fn answer(&self, target: &str, flags: &[&str], cfg: &str, is_nightly: bool) -> Result<String> {
        let mut script = Command::new(self.file("build"));
        for key in ["target_arch", "target_abi", "target_feature"] {
            let variable = format!("CARGO_CFG_{}", key.to_uppercase());
            script.env(variable, values(cfg, key));
        }
        script
            .env("RUSTC", self.toolchain.rustc().get_program())
            .env("RUSTC_BOOTSTRAP", bootstrap(is_nightly))
            .env("TARGET", target)
            .env("OUT_DIR", self.scratch.path())
            .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
        let printed = process::output(&mut script)?.replace('"', "");
        let set = printed
            .lines()
            .filter_map(|line| line.strip_prefix("cargo::rustc-cfg="));
        Ok(Vec::from_iter(BTreeSet::from_iter(set)).join(" "))
    }

    fn compile_caller(&self, target: &str, flags: &[&str], answer: &str) -> Result<()> {
        let cfgs = answer.split(' ').map(|cfg| match cfg.split_once('=') {
            Some((key, value)) => format!("--cfg={key}={value:?}"),
            None => format!("--cfg={cfg}"),
        });
        let output = (self.rustc(target, false).args(flags).args(cfgs))
            .args(["--emit=asm", "--out-dir"])
            .args([self.scratch.path(), &self.file("caller.rs")])
            .output()?;
        let messages = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success() && !messages.contains("inline asm"),
            "with {answer}: {messages}"
        );
        Ok(())
    }
}

fn bootstrap(is_nightly: bool) -> &'static str {
    if is_nightly { "1" } else { "-1" }
}

/// The values that `--print=cfg` gave a key, as Cargo passes them on.
fn values(cfg: &str, key: &str) -> String {
    let values = cfg
        .lines()
        .filter_map(|line| line.strip_prefix(key)?.strip_prefix('='));
    Vec::from_iter(values.map(|value| value.trim_matches('"'))).join(",")
}

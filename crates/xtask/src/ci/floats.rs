//! Checks that floats keep their values across `measure`, for each FPU and each way to enable it.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::images::{LINK_FLAGS, MANIFEST};
use crate::cross::{self, REPORT_PROGRAMS, Target, USE_LLD};
use crate::process::args;
use crate::toolchain::Toolchain;
use crate::{paths, process, tools};

/// Saves time. The window is generic, and so is optimised with the program.
pub const UNOPTIMISED_LIBRARY: &str = "--config=profile.release.package.tickmark.opt-level=0";

const TIME_LIMIT: Duration = Duration::from_secs(20);
const BUILD_LIMIT: Duration = Duration::from_secs(1200);
const A7: &str = "qemu-arm -cpu cortex-a7";
const A53: &str = "qemu-aarch64 -cpu cortex-a53";
const PPC750: &str = "qemu-ppc -cpu 750";

/// How a build is given its flags.
#[derive(Clone, Copy, Debug)]
enum Way {
    /// To every crate, on a compiler with nothing unstable, which hides most target features.
    Stable,
    /// To the program alone, on such a compiler, so that the build script never sees them.
    StableLate,
    /// To the program alone, with `-Zbuild-std`.
    UnstableLate,
}
use Way::*;

/// A way, flags, and the emulator that runs the result. With no emulator it must only build.
type Case = (Way, &'static str, Option<&'static str>);

/// The builds that share one `core`.
#[derive(Clone, Copy)]
pub struct Group {
    target: Target,
    on_oldest: bool,
    cases: &'static [Case],
}

const fn current(target: Target, cases: &'static [Case]) -> Group {
    Group {
        target,
        on_oldest: false,
        cases,
    }
}

const fn oldest(target: Target, cases: &'static [Case]) -> Group {
    Group {
        on_oldest: true,
        ..current(target, cases)
    }
}

#[rustfmt::skip]
pub const GROUPS: [Group; 12] = [
    // Floats travel in core registers, and the name does not say whether there is an FPU.
    current(Target::ARMV6_MUSL, &[
        (Stable, "-Ctarget-cpu=arm1176jzf-s", Some(A7)),
        (Stable, "-Ctarget-cpu=cortex-a7 -Ctarget-feature=+thumb-mode", Some(A7)),
        (Stable, "", Some(A7)),
        (StableLate, "-Ctarget-cpu=cortex-a7", Some(A7)),
        (UnstableLate, "-Ctarget-cpu=cortex-a7", Some(A7)),
    ]),
    current(Target::ARMV6_LINUX, &[
        (Stable, "", Some(A7)),
        (StableLate, "-Ctarget-cpu=cortex-a7", Some(A7)),
        (UnstableLate, "", Some(A7)),
    ]),
    current(Target::ARMV7, &[
        (Stable, "", Some(A7)),
        (Stable, "-Ctarget-feature=-soft-float", Some(A7)),
        (UnstableLate, "-Ctarget-feature=+neon", Some(A7)),
    ]),
    current(Target::THUMBV6, &[(Stable, "-Ctarget-cpu=arm1176jzf-s", Some(A7))]),
    current(Target::AARCH64, &[(UnstableLate, "", Some(A53))]),
    // On a core with SVE, the clobbers take in its registers too.
    current(Target::AARCH64_LINUX, &[
        (UnstableLate, "", Some(A53)),
        (UnstableLate, "-Ctarget-feature=+sve", Some("qemu-aarch64 -cpu max")),
    ]),
    // This `core` passes floats in the FPU, so the programs that have none cannot be run.
    current(Target::POWERPC, &[
        (UnstableLate, "", Some(PPC750)),
        (UnstableLate, "-Ctarget-cpu=7400", Some("qemu-ppc -cpu 7400")),
        (UnstableLate, "-Ctarget-feature=-hard-float", None),
    ]),
    current(Target::MIPSEL, &[(UnstableLate, "", Some("qemu-mipsel"))]),
    oldest(Target::ARMV7, &[
        (Stable, "", Some(A7)),
        (UnstableLate, "", Some(A7)),
        (UnstableLate, "-Ctarget-feature=-soft-float", Some(A7)),
    ]),
    oldest(Target::AARCH64_LINUX, &[(UnstableLate, "", Some(A53))]),
    oldest(Target::WIIU, &[(UnstableLate, "", Some(PPC750))]),
    oldest(Target::MIPSEL_LINUX, &[(UnstableLate, "", Some("qemu-mipsel"))]),
];

impl Group {
    pub fn name(self) -> String {
        let age = if self.on_oldest { " on old rust" } else { "" };
        format!("floats {}{age}", self.target)
    }

    pub fn check(self) -> Result<()> {
        let toolchain = match self.on_oldest {
            true => Toolchain::oldest()?,
            false => Toolchain::current(),
        };
        let sysroot = self.target.sysroot(&toolchain)?;
        for &case @ (way, flags, emulator) in self.cases {
            self.cargo(&toolchain, &sysroot, case)
                .and_then(|cargo| build_and_run(cargo, emulator))
                .with_context(|| format!("{way:?} with {flags:?}"))?;
        }
        Ok(())
    }

    fn cargo(self, toolchain: &Toolchain, sysroot: &Path, case: Case) -> Result<Command> {
        let (way, flags, _) = case;
        let flags = Vec::from_iter(flags.split_whitespace());
        let (early, late) = match way {
            Stable => (&flags[..], &[][..]),
            StableLate | UnstableLate => (&[][..], &flags[..]),
        };
        let mut command = if let UnstableLate = way {
            self.target.cargo_of(toolchain, "rustc")?
        } else {
            let sysroot_flag = format!("--sysroot={}", sysroot.display());
            let everywhere = [&[&*sysroot_flag], early].concat();
            let name = sysroot.file_name().context("the sysroot has no name")?;
            let directory = paths::output(Path::new("floats").join(name))?;
            let mut command = toolchain.cargo("rustc");
            command
                .args(["--release", "--target", self.target.name()])
                .env("CARGO_PROFILE_RELEASE_PANIC", "abort")
                .env("CARGO_TARGET_DIR", directory)
                .env("CARGO_ENCODED_RUSTFLAGS", everywhere.join("\x1f"));
            command
        };
        command.args(args!(
            "--quiet --manifest-path {MANIFEST} {UNOPTIMISED_LIBRARY}"
        ));
        command.args(args!(
            "{REPORT_PROGRAMS} --bin=floats -- {LINK_FLAGS...} {USE_LLD...}"
        ));
        command.args((self.target == Target::ARMV6_MUSL).then_some("-Clink-self-contained=no"));
        command.args(late);
        Ok(command)
    }
}

fn build_and_run(mut cargo: Command, emulator: Option<&str>) -> Result<()> {
    let elf = cross::build_program(&mut cargo)?;
    // LLVM's warnings are no lints, so they cannot be denied. Cargo repeats them from its cache.
    let warnings = process::run_within(&mut cargo, BUILD_LIMIT)?.stderr;
    ensure!(!warnings.contains("inline asm"), "{warnings}");

    let mut words = emulator.unwrap_or_default().split_whitespace();
    let Some(program) = words.next() else {
        return Ok(());
    };
    let run = process::run_within(tools::command(program)?.args(words).arg(elf), TIME_LIMIT)?;
    let status = run.status.context("the program never ended")?;
    ensure!(status.code() != Some(1), "a float or a turn was lost");
    ensure!(status.success(), "{status}: {}", run.stderr);
    Ok(())
}

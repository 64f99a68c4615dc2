//! Checks that each archive does what `docs/c.md` promises.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use tickmark::catalog::CoreInfo;

use super::archive::{self, ARCHIVE};
use super::example::{Example, FUNCTIONS, WARNINGS};
use super::header::Header;
use super::platform::Platform;
use super::{build, capture, for_each, gnu, package, source, symbols};
use crate::board::Board;
use crate::firmware::boot;
use crate::marking_checks::check_functions;
use crate::process::{self, args};
use crate::{profile_checks, stack_checks, tools};

/// Makes the linker take the other Rust archive's code.
const LINK_BOTH: &str = "-Wl,--require-defined=neighbour_digits";

pub fn check() -> Result<()> {
    check_platforms(Platform::all())
}

pub fn check_platforms(platforms: &[Platform]) -> Result<()> {
    let header = Header::generate()?;
    for_each(platforms, |platform| {
        let checks = Checks {
            platform,
            header: &header,
            library: build(platform, None, &header)?,
            scratch: tempfile::tempdir()?,
        };
        checks.lint()?;
        symbols::check(platform, &header, &checks.library.join(ARCHIVE))?;
        if platform.architecture() == "aarch64" {
            super::aarch64::check(platform, &checks.library, checks.scratch.path())?;
        } else if platform.is_bare_metal() {
            symbols::check_no_floats(platform, &checks.library.join(ARCHIVE))?;
        }
        checks.compile_header()?;
        package::check(platform, &checks.library, &header)?;
        gnu::check_sdk_suffices(platform)?;
        match platform.board() {
            Some(board) => checks.run_examples(board),
            None => (checks.run_tests()).and_then(|()| capture::check(&checks.library)),
        }
    })
}

struct Checks<'a> {
    platform: Platform,
    header: &'a Header,
    library: PathBuf,
    scratch: TempDir,
}

impl Checks<'_> {
    fn lint(&self) -> Result<()> {
        let (mut clippy, _) = archive::cargo(self.platform, "clippy")?;
        // With the flags of the library's own lint, which is then not repeated.
        process::run(clippy.args(["--package=tickmark-capi", "--", "-Dwarnings"]))
    }

    fn compiler(&self, standard: &str) -> Result<Command> {
        let is_cpp = standard.contains("++");
        let mut compiler = self.platform.compiler(if is_cpp { "g++" } else { "gcc" })?;
        compiler.args(args!("-std={standard} {WARNINGS...} -I"));
        compiler.arg(&self.library);
        Ok(compiler)
    }

    /// The header is clean C and C++, and its macro leaves no trace when switched off.
    fn compile_header(&self) -> Result<()> {
        let standards: &[_] = match self.platform.architecture() {
            "host" | "arm" => &["c99", "c17", "c++98", "c++20"],
            _ => &["c99"],
        };
        for standard in standards {
            for is_on in [true, false] {
                let mut compiler = self.compiler(standard)?;
                compiler
                    .args(["-ffreestanding", "-Wshadow", "-O0", "-S", "-o-"])
                    .args((!is_on).then_some("-DTICKMARK_NO_REGIONS"));
                let code = process::output(compiler.arg(source("tests/header.c")))?;
                ensure!(
                    code.contains("tickmark_region") == is_on && code.contains("outer") == is_on,
                    "TICKMARK_REGION ignores its switch in {standard}"
                );
                let is_chosen = is_on.then_some("-DTICKMARK_GLOBAL");
                let mut compiler = self.compiler(standard)?;
                compiler.args(args!("-ffreestanding -Wshadow -S -o- {is_chosen...}"));
                let code = process::output(compiler.arg(source("tests/header.c")))?;
                ensure!(
                    code.contains("tickmark_global") == is_on && code.contains("library") == is_on,
                    "TICKMARK_GLOBAL_REGION ignores its switch in {standard}"
                );
            }
        }
        Ok(())
    }

    fn build_neighbour(&self) -> Result<String> {
        let (mut cargo, artifacts) = archive::cargo(self.platform, "build")?;
        let manifest = source("tests/neighbour/Cargo.toml");
        process::run(cargo.arg("--manifest-path").arg(manifest))?;
        Ok(artifacts.join("libneighbour.a").display().to_string())
    }

    fn link(&self, name: &str, abi: &str, more: &[&str]) -> Result<PathBuf> {
        let elf = self.scratch.path().join("example.elf");
        let example = Example {
            name,
            platform: self.platform,
            library: &self.library,
            abi,
        };
        example.link(more, &elf).map(|()| elf)
    }

    fn run_examples(&self, board: Board) -> Result<()> {
        let abi = self.platform.abis()[0];
        for other in self.platform.abis().iter().skip(1) {
            self.link("c-stat", other, &[])?;
        }
        if matches!(self.platform, Platform::N3ds | Platform::Vita) {
            let soft = abi.replace("-mfloat-abi=hard", "-mfloat-abi=softfp");
            let refusal = self.link("c-stat", &soft, &[]).err();
            ensure!(
                refusal.is_some_and(|error| error.to_string().contains("VFP register arguments")),
                "the archive does not say that it is hard-float"
            );
        }
        if self.platform == Platform::Vita {
            super::libperf::check(&self.library, self.scratch.path())?;
            let untimed = "-Wl,--defsym=tickmark_open_vita=tickmark_open_vita_counters_";
            let timed_log = boot(board, &self.link("c-stat", abi, &[])?)?;
            let untimed_log = boot(board, &self.link("c-stat", abi, &[untimed])?)?;
            ensure!(
                untimed_log.contains("wraps unchecked") && !timed_log.contains("wraps unchecked"),
                "only the time base should show wraps:\n{timed_log}\n{untimed_log}"
            );
        }
        let neighbour = self.build_neighbour()?;
        self.link("c-stat", abi, &[LINK_BOTH, &neighbour])?;
        symbols::check_no_panics(&self.library.join(ARCHIVE), Path::new(&neighbour))?;

        let elf = self.link("c-stat", abi, &[])?;
        symbols::check_unused_is_dropped(&elf)?;
        // No board here is big-endian MIPS.
        if self.platform != Platform::Mips32eb {
            expect_report(&boot(board, &elf)?, &["loop", "cycles"])?;
            check_functions(board, &self.link(FUNCTIONS, abi, &[])?)?;
        }
        if self.platform == Platform::Arm11 {
            let on_pi = Example {
                name: "c-stat",
                platform: self.platform,
                library: &self.library,
                abi,
            };
            on_pi.link_for(Board::Pi1, &[], &elf)?;
            expect_report(&boot(Board::Pi1, &elf)?, &["arm1176", "loop", "cycles"])?;
            let name = FUNCTIONS;
            Example { name, ..on_pi }.link_for(Board::Pi1, &[], &elf)?;
            check_functions(Board::Pi1, &elf)?;
        }
        if matches!(board, Board::VirtA7 | Board::VirtA53 | Board::Gamecube) {
            stack_checks::check_c(board, |flags| self.link("c-callers", abi, flags))?;
        }
        if matches!(board, Board::VirtA7 | Board::VirtA53) {
            let elf = self.link("c-profile", abi, &[])?;
            expect_report(&boot(board, &elf)?, &["physics", "render", "samples"])?;
        }
        if board == Board::VirtA7 {
            self.run_one_core(Board::VirtA15, abi)?;
            self.run_one_core(Board::CortexR5, abi)?;
        }
        Ok(())
    }

    /// A core that the archive lacks opens as the generic one. An archive of that core alone opens
    /// it by name, and has no other core.
    fn run_one_core(&self, board: Board, abi: &str) -> Result<()> {
        let alone = build(self.platform, Some(board.core()), self.header)?;
        let elf = self.scratch.path().join("example.elf");
        for (library, core) in [(&self.library, "armv7"), (&alone, board.core())] {
            let example = Example {
                name: "c-stat",
                platform: self.platform,
                library,
                abi,
            };
            example.link_for(board, &[], &elf)?;
            let log = boot(board, &elf)?;
            let opened = format!("self-test, core {core}\n");
            ensure!(log.contains(&opened), "{board} did not open {core}:\n{log}");
        }
        let has_a9 = |library: &Path| {
            let archive = fs::read(library.join(ARCHIVE));
            archive.map(|bytes| String::from_utf8_lossy(&bytes).contains("cortex_a9"))
        };
        ensure!(
            has_a9(&self.library)? && !has_a9(&alone)?,
            "--core left the other cores in"
        );
        Ok(())
    }

    /// Runs the C tests under valgrind, each linked beside a Rust archive that has `std`.
    fn run_tests(&self) -> Result<()> {
        let neighbour = self.build_neighbour()?;
        let cores = Vec::from_iter(CoreInfo::all().map(|core| format!("{:?}", core.name())));
        let run_test = |file: &str, standard: &str| -> Result<String> {
            let program = self.scratch.path().join("test");
            let mut compiler = self.compiler(standard)?;
            compiler
                .arg(format!("-DCORES={}", cores.join(",")))
                .arg(format!("-DSTATUSES={}", self.header.statuses().join(",")))
                .args([source("tests").join(file), self.library.join(ARCHIVE)])
                .args(["-g", "-Wl,--fatal-warnings", LINK_BOTH, &neighbour, "-o"]);
            compiler.arg(&program);
            if file == "functions.cpp" {
                compiler.args(["-O2", "-finstrument-functions"]);
                compiler.arg("-finstrument-functions-exclude-file-list=check.h,/usr/");
                compiler.arg(self.library.join("tickmark_functions.c"));
                compiler.arg(self.library.join(ARCHIVE));
            }
            process::output(&mut compiler)?;
            let mut valgrind = tools::command("valgrind")?;
            valgrind.args(["--quiet", "--error-exitcode=2"]);
            process::output(valgrind.arg(&program)).with_context(|| format!("in {file}"))
        };
        run_test("counting.c", "c99")?;
        run_test("wide.c", "c99")?;
        run_test("refusals.c", "c99")?;
        run_test("promise.c", "c99")?;
        expect_report(
            &run_test("logs.c", "c99")?,
            &["cpu 1, run 7", "4,321", "9,000", "18 samples lost"],
        )?;
        expect_report(
            &run_test("stacks.c", "c99")?,
            &["audio (thread 7)", "(thread 0)", "0x00008120"],
        )?;
        crate::frame_checks::check_spike(&run_test("frames.c", "c99")?, true)?;
        crate::frame_checks::check_capture(&run_test("capture.c", "c99")?, 120)?;
        expect_report(&run_test("clock.c", "c99")?, &["6.000 s", "physics"])?;
        run_test("pthreads.c", "c99")?;
        run_test("scope.cpp", "c++11")?;
        expect_report(
            &run_test("threads.c", "c99")?,
            &["(thread 3)", "4,321", "2 calls left out"],
        )?;
        expect_report(
            &run_test("functions.cpp", "c++11")?,
            &["0x", "named", "4,321", "1 call left out"],
        )?;
        expect_report(
            &run_test("profiling.c", "c99")?,
            &["start up", "1,234,567", "physics", "8120"],
        )
    }
}

/// `tickmark report` reads the log, and shows these words.
pub(super) fn expect_report(log: &str, words: &[&str]) -> Result<()> {
    let shown = profile_checks::report(log, &[])?;
    let missing = Vec::from_iter(words.iter().filter(|word| !shown.contains(**word)));
    ensure!(missing.is_empty(), "the report lacks {missing:?}:\n{shown}");
    Ok(())
}

//! Builds and runs the examples of `examples/firmware`.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::board::Board;
use crate::cross::{self, Target};
use crate::emulator::Emulator;
use crate::linux::Guest;
use crate::{dist, paths, process, tools};

pub const MANIFEST: &str = "examples/firmware/Cargo.toml";

#[derive(clap::Args)]
pub struct BuildArgs {
    board: Board,
    /// A program in examples/firmware/examples, such as `stat`, or a C example such as `c-stat`
    example: String,
    /// Build Thumb-1 code (pi1 and mpcore)
    #[arg(long)]
    thumb: bool,
}

#[derive(clap::Args)]
pub struct RunArgs {
    #[command(flatten)]
    image: BuildArgs,
    /// Boot on QEMU instead of the model, although nothing counts there
    #[arg(long)]
    qemu: bool,
    /// Boot on Dolphin's JIT instead of its interpreter (gamecube and wii)
    #[arg(long, conflicts_with = "qemu")]
    jit: bool,
    /// Give QEMU another processor than the board's, such as `max`
    #[arg(long)]
    cpu: Option<String>,
}

pub fn build_command(args: &BuildArgs) -> Result<()> {
    let elf = build_as_asked(args)?;
    let boot_file = match args.board {
        Board::Pi1 => Some("kernel.img"),
        Board::Pi3 => Some("kernel8.img"),
        _ => None,
    };
    if let Some(name) = boot_file {
        let folder = elf.with_extension("");
        fs::create_dir_all(&folder)?;
        let kernel = folder.join(name);
        write_raw_image(&elf, &kernel)?;
        print(&format!("{}\n", kernel.display()))?;
    }
    print(&format!("{}\n", elf.display()))
}

/// Writes the bytes that a Pi's boot code loads.
pub fn write_raw_image(elf: &Path, image: &Path) -> Result<()> {
    let mut objcopy = tools::command("llvm-objcopy-19")?;
    process::run(objcopy.args(["-O", "binary"]).args([elf, image]))
}

pub fn run_command(args: &RunArgs) -> Result<()> {
    let board = args.image.board;
    let emulator = match Emulator::of(board) {
        _ if args.qemu => Emulator::Qemu,
        Emulator::Dolphin if args.jit => Emulator::DolphinJit,
        _ if args.jit => bail!("--jit is for gamecube and wii"),
        usual => usual,
    };
    let elf = build_as_asked(&args.image)?;
    let run = emulator.run_with(board, &elf, args.cpu.as_deref())?;
    print(&run.output)?;
    run.verdict()
}

fn build_as_asked(args: &BuildArgs) -> Result<PathBuf> {
    if !args.thumb {
        return build(args.board, &args.example);
    }
    ensure!(
        args.board.target() == Target::ARMV6,
        "--thumb is for pi1 and mpcore"
    );
    build_for(Target::THUMBV6, args.board, &args.example)
}

/// Writes to standard output. A closed pipe is no error.
fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Builds an example, runs it where the board counts, and returns its output if it passed.
pub fn run(board: Board, example: &str) -> Result<String> {
    boot(board, &build(board, example)?).with_context(|| format!("{example} on {board}"))
}

/// Runs an ELF where the board counts, and returns its output if it passed.
pub fn boot(board: Board, elf: &Path) -> Result<String> {
    Emulator::of(board).run(board, elf)?.passed()
}

/// Builds an example, in Rust or in C, and returns its ELF.
pub fn build(board: Board, example: &str) -> Result<PathBuf> {
    if example.starts_with("c-") {
        dist::build_example(board, example)
    } else {
        build_for(board.target(), board, example)
    }
}

/// Builds a Rust example for a target that need not be the board's usual one.
pub fn build_for(target: Target, board: Board, example: &str) -> Result<PathBuf> {
    let is_usual = target == board.target();
    let variant = if is_usual { "" } else { "-thumb" };
    let folder = paths::output(format!("firmware/{board}{variant}"))?;

    // Boards that share a target overwrite each other's image, so hold them off until it is copied.
    let lock = File::create(folder.with_file_name(format!("{target}.lock")))?;
    lock.lock()?;
    let mut command = cargo(target, board, "build")?;
    command.args([cross::REPORT_PROGRAMS, "--example", example]);
    let built = cross::build_program(&mut command)?;
    let elf = folder.join(format!("{example}.elf"));
    fs::copy(built, &elf)?;
    Ok(elf)
}

/// `cargo SUBCOMMAND` on the firmware package, set up for one board.
pub fn cargo(target: Target, board: Board, subcommand: &str) -> Result<Command> {
    let mut command = match Guest::of(board) {
        Some(guest) => guest.cargo(subcommand)?,
        None => target.cargo_on(MANIFEST, subcommand)?,
    };
    command.arg(format!("--features={board}"));
    if target == Target::AARCH64 {
        // For stacks. The link script drops unwind tables, and keeps their debug form. Only this
        // package takes the flags, so that it shares `core` and the library with other builds.
        let flags = r#"["-Cforce-frame-pointers=yes", "-Cforce-unwind-tables=no"]"#;
        let setting = format!("profile.release.package.tickmark-firmware.rustflags={flags}");
        command.args(["-Zprofile-rustflags", "--config", &setting]);
    }
    Ok(command)
}

impl Board {
    /// Its core's name in the catalogue.
    pub fn core(self) -> &'static str {
        match self {
            Self::VirtA7 | Self::LinuxA7 => "cortex_a7",
            Self::VirtA15 => "cortex_a15",
            Self::VirtA53 | Self::Pi3 | Self::LinuxA53 => "cortex_a53_64",
            Self::VirtA53In32 => "cortex_a53",
            Self::VirtA72 => "cortex_a72",
            Self::CortexR5 => "cortex_r5",
            Self::Gamecube => "gekko",
            Self::Wii => "broadway",
            Self::Pi1 => "arm1176",
            Self::Mpcore | Self::N3ds => "arm11mpcore",
            Self::Malta74k => "mips_74k",
            Self::Vita => "cortex_a9",
            Self::Wiiu => "espresso",
        }
    }

    /// Whether CI runs the examples at large on it, and not only the self-test.
    pub fn runs_all_examples(self) -> bool {
        !matches!(self, Self::VirtA53In32 | Self::CortexR5 | Self::Pi3)
    }

    pub fn target(self) -> Target {
        match self {
            // The R5 has every A32 instruction that this target's code holds.
            Self::VirtA7 | Self::VirtA15 | Self::VirtA53In32 | Self::CortexR5 => Target::ARMV7,
            Self::VirtA53 | Self::VirtA72 | Self::Pi3 => Target::AARCH64,
            Self::Gamecube => Target::POWERPC,
            Self::Wii => Target::WII,
            Self::Pi1 | Self::Mpcore => Target::ARMV6,
            Self::Malta74k => Target::MIPSEL,
            Self::N3ds => Target::N3DS,
            Self::Vita => Target::VITA,
            Self::Wiiu => Target::WIIU,
            Self::LinuxA7 => Target::ARMV7_LINUX,
            Self::LinuxA53 => Target::AARCH64_LINUX,
        }
    }
}

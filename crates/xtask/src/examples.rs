//! Builds and runs an example by its name, in Rust or in C: `cargo xtask build` and `run`.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use crate::board::Board;
use crate::cross::Target;
use crate::emulator::Emulator;
use crate::{dist, firmware, raw_image};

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
        raw_image::write(&elf, &kernel)?;
        print(&format!("{}\n", kernel.display()))?;
    }
    print(&format!("{}\n", elf.display()))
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
    firmware::build(Target::THUMBV6, args.board, &args.example)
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
    firmware::boot(board, &build(board, example)?).with_context(|| format!("{example} on {board}"))
}

/// Builds an example, in Rust or in C, and returns its ELF.
pub fn build(board: Board, example: &str) -> Result<PathBuf> {
    if example.starts_with("c-") {
        dist::build_example(board, example)
    } else {
        firmware::build(board.target(), board, example)
    }
}

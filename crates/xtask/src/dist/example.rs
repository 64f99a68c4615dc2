//! Compiles and links the C examples with gcc.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::archive::ARCHIVE;
use super::platform::Platform;
use super::source;
use crate::board::Board;
use crate::process::args;
use crate::{paths, process};

pub const WARNINGS: [&str; 4] = ["-Wall", "-Wextra", "-Werror", "-pedantic"];

/// One example, for one board.
pub struct Example<'a> {
    pub name: &'a str,
    pub platform: Platform,
    /// The folder that holds the archive and the header.
    pub library: &'a Path,
    pub abi: &'a str,
}

impl Example<'_> {
    /// Links it, with `more` arguments for gcc before the archive.
    pub fn link(&self, more: &[&str], elf: &Path) -> Result<()> {
        let board = self.platform.board().context("the host is no board")?;
        let boards = source("examples/boards");
        let firmware = paths::root().join("examples/firmware");
        let (code, address) = support(board)?;
        let (architecture, library) = (self.platform.architecture(), self.library);
        let vectors = (board == Board::VirtA7).then(|| firmware.join("start/arm_vectors.S"));
        let program = program(self.name, board)?;
        let mut gcc = self.platform.tool("gcc")?;
        gcc.args(self.abi.split_whitespace());
        gcc.arg(format!("-Wl,--defsym=__load_address={address:#x}"));
        gcc.arg(format!("-DWII={}", u8::from(board == Board::Wii)));
        // The PowerPC EABI aligns the stack to only 8 bytes, and the library must cope with that.
        gcc.arg("-DSTACK_OFFSET=8").args(args!(
            "-std=c99 {WARNINGS...} -O2 -g -ffreestanding -fno-pic -fno-stack-protector -nostdlib
            -static -no-pie -Wl,--gc-sections,--fatal-warnings,--build-id=none
            -Wl,--no-warn-rwx-segments,-z,noexecstack -T {firmware}/link.x -I {library}
            {firmware}/start/{architecture}.S {vectors...} {boards}/{code} {boards}/common.c
            {program} {more...} {library}/{ARCHIVE} -o {elf}"
        ));
        process::output(&mut gcc).map(drop)
    }
}

/// The source of `c-NAME`.
pub fn program(name: &str, board: Board) -> Result<PathBuf> {
    support(board)?;
    let file = source(&format!("examples/{}.c", name.trim_start_matches("c-")));
    ensure!(
        file.is_file(),
        "there is no `{name}`: the C examples are c-stat and c-profile"
    );
    ensure!(
        name != "c-profile" || board == Board::VirtA7,
        "c-profile needs an interrupt handler, which only virt-a7 has in C"
    );
    Ok(file)
}

/// A board's C file and load address.
fn support(board: Board) -> Result<(&'static str, u32)> {
    Ok(match board {
        Board::VirtA7 => ("virt_a7.c", 0x4010_0000),
        Board::Gamecube | Board::Wii => ("dolphin.c", 0x8000_4000),
        Board::Mpcore => ("mpcore.c", 0x1_0000),
        Board::Malta74k => ("malta.c", 0x8010_0000),
        Board::N3ds => ("n3ds.c", 0x10_0000),
        Board::Vita => ("vita.c", 0x8100_0000),
        Board::Wiiu => ("wiiu.c", 0x0200_0000),
        Board::Pi1 => bail!("the C examples have no start-up code for pi1: mpcore is their ARM11"),
    })
}

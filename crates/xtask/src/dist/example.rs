//! Compiles and links the C examples with gcc.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::archive::ARCHIVE;
use super::platform::Platform;
use super::source;
use crate::board::Board;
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
        let board: Board = self.platform.board().context("the host is no board")?;
        let boards: PathBuf = source("examples/boards");
        let (code, address): (&str, u32) = support(board)?;
        let mut gcc: Command = self.platform.tool("gcc")?;
        gcc.args(self.abi.split_whitespace())
            .args(WARNINGS)
            .args(["-std=c99", "-O2", "-g", "-ffreestanding", "-fno-pic"])
            .args(["-fno-stack-protector", "-nostdlib", "-static", "-no-pie"])
            .args(["-Wl,--gc-sections,--fatal-warnings,--build-id=none"])
            .args(["-Wl,--no-warn-rwx-segments,-z,noexecstack"])
            .arg(format!("-Wl,--defsym=__load_address={address:#x}"))
            .args((board == Board::Wii).then_some("-DWII"))
            .arg("-T")
            .arg(paths::root().join("examples/firmware/link.x"))
            .arg("-I")
            .arg(self.library)
            .arg(boards.join(format!("start_{}.S", self.platform.architecture())))
            .args([boards.join(code), boards.join("common.c")])
            .arg(program(self.name, board)?)
            .args(more)
            .arg(self.library.join(ARCHIVE));
        process::output(gcc.arg("-o").arg(elf)).map(drop)
    }
}

/// The source of `c-NAME`.
pub fn program(name: &str, board: Board) -> Result<PathBuf> {
    support(board)?;
    let file: PathBuf = source(&format!("examples/{}.c", name.trim_start_matches("c-")));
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

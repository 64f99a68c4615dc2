//! The program's ELF file, which is read again when it has been rebuilt.

use std::time::SystemTime;

use anyhow::Result;

use crate::logs::output::quietly;
use crate::logs::symbols::{Args, Program};

pub struct ElfFile<'a> {
    args: &'a Args,
    pub program: Program,
    modified: Option<SystemTime>,
}

impl<'a> ElfFile<'a> {
    pub fn open(args: &'a Args) -> Result<Self> {
        Ok(Self {
            args,
            modified: modified(args),
            program: Program::open(args)?,
        })
    }

    /// A file that the linker is still writing does not open, and the old one stays.
    pub fn refresh(&mut self) {
        if modified(self.args) != self.modified
            && let (Ok(rebuilt), _) = quietly(|| Self::open(self.args))
        {
            *self = rebuilt;
        }
    }
}

fn modified(args: &Args) -> Option<SystemTime> {
    args.path()?.metadata().ok()?.modified().ok()
}

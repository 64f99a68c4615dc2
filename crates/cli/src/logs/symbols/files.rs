//! Reads an ELF file, and the debug file that was split from it.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use object::Object;
use tickmark::report::log::checksum;

use super::elf::Elf;
use crate::logs::output::tell;
use crate::text::Text;

pub struct Files {
    pub name: Text,
    program: Vec<u8>,
    debug: Option<Vec<u8>>,
}

impl Files {
    pub fn read(path: &Path) -> Result<Self> {
        let name = Text::of_path(path);
        let read = || -> Result<Self> {
            let program = fs::read(path)?;
            let debug = linked_debug_file(&Elf::parse(&program, None)?, path);
            let name = name.clone();
            Ok(Self {
                name,
                program,
                debug,
            })
        };
        read().with_context(|| format!("cannot use {name}"))
    }

    pub fn elf(&self) -> Result<Elf<'_>> {
        Elf::parse(&self.program, self.debug.as_deref())
    }
}

/// The file that `.gnu_debuglink` names, beside the program or in `.debug` there, as gdb finds it.
fn linked_debug_file(elf: &Elf<'_>, path: &Path) -> Option<Vec<u8>> {
    let (name, sum) = elf.file.gnu_debuglink().ok()??;
    let name = Path::new(OsStr::new(str::from_utf8(name).ok()?)).file_name()?;
    let places = [name.into(), Path::new(".debug").join(name)];
    let places = places.map(|place| path.with_file_name(place));
    let mut found = places.iter().filter(|place| *place != path);
    found.find_map(|place| {
        let bytes = fs::read(place).ok()?;
        let is_own = checksum(&bytes) == sum;
        if !is_own {
            let name = Text::of_path(place);
            tell(
                "warning",
                format_args!("{name} is another build's debug file, and is not used"),
            );
        }
        is_own.then_some(bytes)
    })
}

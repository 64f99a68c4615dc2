//! Generates `tickmark.h`.

mod checks;
mod declarations;
mod switch;

use std::fs;
use std::path::Path;

use anyhow::{Result, anyhow};

use super::source;
use crate::paths;

pub use checks::check;

/// The copy that is committed, by its path from the root.
const COMMITTED: &str = "crates/capi/include/tickmark.h";

/// `cargo xtask header`.
pub fn rewrite() -> Result<()> {
    let file = paths::root().join(COMMITTED);
    Ok(fs::write(file, Header::generate()?.shipped()?)?)
}

pub struct Header {
    /// The declarations and the macros, without what `TICKMARK_DISABLE` puts in their place.
    pub text: String,
}

impl Header {
    pub fn generate() -> Result<Self> {
        Self::of(&source(""))
    }

    /// The header of the C library whose package is in this folder.
    pub fn of(package: &Path) -> Result<Self> {
        let folder = package.join("header");
        let mut config =
            cbindgen::Config::from_file(folder.join("cbindgen.toml")).map_err(|e| anyhow!(e))?;
        config.header = Some(fs::read_to_string(folder.join("preamble.h"))?);
        config.trailer = Some(fs::read_to_string(folder.join("macros.h"))?);
        let mut text = Vec::new();
        cbindgen::Builder::new()
            .with_config(config)
            .with_src(package.join("src/lib.rs"))
            .generate()?
            .write(&mut text);
        Ok(Self {
            text: String::from_utf8(text)?,
        })
    }

    /// The whole file, as users get it.
    pub fn shipped(&self) -> Result<String> {
        switch::add(&self.text)
    }

    /// The functions that an archive must define. Only the host's has the mock.
    pub fn functions(&self, with_mock: bool) -> Vec<&str> {
        let declarations = self
            .text
            .lines()
            .take_while(|line| !line.starts_with("#define TICKMARK_INIT"))
            .filter(|line| !line.starts_with([' ', '/', '#']) && !line.starts_with("typedef"));
        declarations
            .filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next())
            .filter(|name| with_mock || !name.starts_with("tickmark_mock_"))
            .collect()
    }

    /// The name of every status.
    pub fn statuses(&self) -> Vec<&str> {
        let names = self
            .text
            .lines()
            .filter_map(|line| line.strip_prefix("#define ")?.split(' ').next());
        names
            .filter(|name| *name == "TICKMARK_OK" || name.starts_with("TICKMARK_ERROR_"))
            .collect()
    }
}

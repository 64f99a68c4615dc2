//! Generates `tickmark.h`: cbindgen's declarations, within the hand-written parts in `header/`.

mod checks;

use std::fs;

use anyhow::{Result, anyhow};

use super::source;
use crate::paths;

pub use checks::check;

/// The copy that is committed, by its path from the root.
const COMMITTED: &str = "crates/capi/include/tickmark.h";

/// `cargo xtask header`.
pub fn rewrite() -> Result<()> {
    let file = paths::root().join(COMMITTED);
    Ok(fs::write(file, Header::generate()?.text)?)
}

pub struct Header {
    /// The whole file, as users get it.
    pub text: String,
    functions: Vec<String>,
    constants: Vec<String>,
}

impl Header {
    pub fn generate() -> Result<Self> {
        let part = |name: &str| fs::read_to_string(source("header").join(name));
        let config = cbindgen::Config::from_file(source("header/cbindgen.toml"));
        let mut config = config.map_err(|message| anyhow!(message))?;
        config.header = Some(part("preamble.h")?);
        config.trailer = Some([part("disabled.h")?, part("macros.h")?].join("\n"));
        let bindings = cbindgen::Builder::new()
            .with_config(config)
            .with_src(source("src/lib.rs"))
            .generate()?;
        let mut text = Vec::new();
        bindings.write(&mut text);
        let (functions, constants) = (bindings.functions.iter(), bindings.constants.iter());
        Ok(Self {
            text: String::from_utf8(text)?,
            functions: Vec::from_iter(functions.map(|function| function.path.to_string())),
            constants: Vec::from_iter(constants.map(|constant| constant.path.to_string())),
        })
    }

    /// The functions that an archive must define. Only the host's has the mock.
    pub fn functions(&self, with_mock: bool) -> Vec<&str> {
        (self.functions.iter().map(String::as_str))
            .filter(|name| with_mock || !name.starts_with("tickmark_mock_"))
            .collect()
    }

    /// The name of every status.
    pub fn statuses(&self) -> Vec<&str> {
        (self.constants.iter().map(String::as_str))
            .filter(|name| *name == "TICKMARK_OK" || name.starts_with("TICKMARK_ERROR_"))
            .collect()
    }
}

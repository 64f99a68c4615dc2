//! The arguments that name a program's ELF file.

use std::path::PathBuf;

#[derive(Debug, clap::Args)]
#[group(id = "symbols")]
pub struct Args {
    /// The program that wrote the log, to name the functions and lines of its samples
    #[arg(long, value_name = "FILE")]
    pub(super) elf: Option<PathBuf>,
    /// How far the program was moved from the addresses in its ELF file, such as 0x81000000
    /// [default: as the log shows, or else 0]
    #[arg(
        long,
        value_name = "OFFSET",
        requires = "elf",
        allow_hyphen_values = true
    )]
    #[arg(value_parser = parse_offset)]
    pub(super) load_offset: Option<i64>,
    /// Charge inlined code to the function and the line that called it
    #[arg(long, requires = "elf")]
    pub(super) no_inline: bool,
    /// Use the ELF file even if the log shows that it is another build
    #[arg(long, requires = "elf")]
    pub(super) force: bool,
}

impl Args {
    /// For a command that needs no inlined functions.
    pub fn new(elf: Option<PathBuf>, load_offset: Option<i64>, force: bool) -> Self {
        Self {
            elf,
            load_offset,
            no_inline: true,
            force,
        }
    }

    pub fn path(&self) -> Option<&PathBuf> {
        self.elf.as_ref()
    }
}

pub fn parse_offset(text: &str) -> Result<i64, &'static str> {
    let (sign, size) = text
        .strip_prefix('-')
        .map_or((1i64, text), |size| (-1, size));
    let size = size.replace('_', "").to_ascii_lowercase();
    let size = match size.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => size.parse(),
    };
    // Addresses wrap, so an offset into the upper half is the same as a negative one.
    size.map(|size| sign.wrapping_mul(size as i64))
        .map_err(|_| "expected up to 64 bits, in decimal or as hex after 0x")
}

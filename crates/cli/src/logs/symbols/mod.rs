//! Turns sampled addresses into functions and lines.

mod discarded;
mod elf;
mod lookup;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::{Context, Result};

use self::elf::Elf;
use super::model::Boot;
use super::output::tell;
use super::text::{Text, counted, grouped, sum};

#[derive(Debug, clap::Args)]
#[group(id = "symbols")]
pub struct Args {
    /// The program that wrote the log, to name the functions and lines of its samples
    #[arg(long, value_name = "FILE")]
    elf: Option<PathBuf>,
    /// How far the program was moved from the addresses in its ELF file, such as 0x81000000
    #[arg(
        long,
        value_name = "OFFSET",
        requires = "elf",
        allow_hyphen_values = true
    )]
    #[arg(value_parser = parse_offset)]
    load_offset: Option<i64>,
    /// Charge inlined code to the function and the line that called it
    #[arg(long, requires = "elf")]
    no_inline: bool,
}

impl Args {
    pub fn path(&self) -> Option<&PathBuf> {
        self.elf.as_ref()
    }
}

fn parse_offset(text: &str) -> Result<i64, &'static str> {
    let (sign, size) = text.strip_prefix('-').map_or((1, text), |size| (-1, size));
    let size = size.replace('_', "").to_ascii_lowercase();
    let size = match size.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => size.parse(),
    };
    size.map(|size| sign * i64::from(size))
        .map_err(|_| "expected up to 32 bits, in decimal or as hex after 0x")
}

/// A function, and the line within it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Frame {
    pub line: Option<(Text, u32)>,
    pub function: Text,
}

impl Frame {
    const UNKNOWN: &str = "[unknown]";

    fn unknown() -> Self {
        Self {
            function: Self::UNKNOWN.into(),
            line: None,
        }
    }
}

/// The frames at each sampled address.
#[derive(Debug)]
pub struct Symbols {
    frames: HashMap<u64, Vec<Frame>>,
}

impl Symbols {
    /// The function, then those inlined into it, outermost first.
    pub fn frames(&self, address: u64) -> &[Frame] {
        self.frames.get(&address).map_or(&[], Vec::as_slice)
    }
}

/// The ELF file that the user gave, if any.
pub struct Program {
    file: Option<(Text, Vec<u8>)>,
    load_offset: i64,
    /// The most frames to keep for an address.
    depth: usize,
}

impl Program {
    /// Reads and checks the ELF file. Call it first, so that a wrong path does not waste a piped
    /// log.
    pub fn open(args: &Args) -> Result<Self> {
        let read = |path: &PathBuf| -> Result<(Text, Vec<u8>)> {
            let name = Text::of_path(path);
            let bytes = std::fs::read(path).map_err(Into::into);
            let checked = bytes.and_then(|bytes| Elf::parse(&bytes).map(drop).map(|()| bytes));
            let bytes = checked.with_context(|| format!("cannot use {name}"))?;
            Ok((name, bytes))
        };
        Ok(Self {
            file: args.elf.as_ref().map(read).transpose()?,
            load_offset: args.load_offset.unwrap_or(0),
            depth: if args.no_inline { 1 } else { usize::MAX },
        })
    }

    pub fn symbols(&self, boots: &[&Boot]) -> Result<Option<Symbols>> {
        let Some((name, bytes)) = &self.file else {
            return Ok(None);
        };
        let elf = Elf::parse(bytes)?;
        boots
            .iter()
            .try_for_each(|boot| elf.check_against(boot))
            .with_context(|| format!("cannot use {name}"))?;
        let samplings = || boots.iter().flat_map(|boot| boot.samplings.values());
        let hits = || samplings().flat_map(|sampling| &sampling.hits);
        let sampled: BTreeSet<_> = hits().map(|(sample, _)| sample.address).collect();
        let linked = |address: u64| elf.linked_address(address, self.load_offset);
        let warn = |message: &str| tell("warning", format_args!("{name}: {message}"));
        let mut frames = lookup::frames(
            &elf,
            &Vec::from_iter(sampled.iter().map(|it| linked(*it))),
            warn,
        );
        frames.iter_mut().for_each(|it| it.truncate(self.depth));

        let strays = hits().filter(|(sample, _)| !elf.has_code_at(linked(sample.address)));
        let strays = sum(strays.map(|(_, hits)| *hits));
        if strays > 0 {
            let all = counted(sum(hits().map(|(_, hits)| *hits)), "sample");
            warn(&format!(
                "its code does not cover {} of {all}, which show as {}. Is it the program that \
                 ran, and does that need --load-offset?",
                grouped(strays),
                Frame::UNKNOWN
            ));
        }
        let frames: HashMap<u64, Vec<Frame>> = sampled.into_iter().zip(frames).collect();
        Ok(Some(Symbols { frames }))
    }
}

//! Turns sampled addresses into functions, lines and callers.

mod aarch64;
mod cfi;
mod discarded;
mod elf;
mod functions;
mod identity;
mod lookup;
mod machine;
mod namesakes;
mod unwind;

use std::cell::{LazyCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::{Context, Result};

use self::cfi::{Cfi, Sections};
use self::elf::Elf;
use self::unwind::{Callers, Unwinder};
use super::model::{Boot, Cut, Sample};
use super::output::tell;
use super::text::{Text, counted, grouped};

#[derive(Debug, clap::Args)]
#[group(id = "symbols")]
pub struct Args {
    /// The program that wrote the log, to name the functions and lines of its samples
    #[arg(long, value_name = "FILE")]
    elf: Option<PathBuf>,
    /// How far the program was moved from the addresses in its ELF file, such as 0x81000000
    /// [default: as the log shows, or else 0]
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
    /// Use the ELF file even if the log shows that it is another build
    #[arg(long, requires = "elf")]
    force: bool,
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

/// What stands for the callers that a stack lacks.
pub const CUT_SHORT: &str = "[cut short]";

/// The functions and callers of some boots' samples.
#[derive(Debug, Default)]
pub struct Symbols<'b> {
    /// By address in the ELF file.
    frames: HashMap<u64, Vec<Frame>>,
    /// Each sample's address in the ELF file, and its callers, by its boot's number.
    samples: HashMap<(u64, &'b Sample), (u64, Callers)>,
}

/// A sample's stack. Each call has its function, then those inlined into it, outermost first.
pub struct Trace<'s> {
    pub interrupted: &'s [Frame],
    /// Innermost first, with `None` where some are missing.
    pub callers: Vec<Option<&'s [Frame]>>,
    pub cut: Option<Cut>,
}

impl<'b> Symbols<'b> {
    /// The sample must be one of those that were looked up.
    pub fn trace(&self, boot: &Boot, sample: &'b Sample) -> Trace<'_> {
        let (address, callers) = &self.samples[&(boot.number, sample)];
        let frames = |address: u64| self.frames[&address].as_slice();
        Trace {
            interrupted: frames(*address),
            callers: callers.calls.iter().map(|it| it.map(frames)).collect(),
            cut: callers.cut,
        }
    }
}

/// The ELF file that the user gave, if any.
pub struct Program {
    file: Option<(Text, Vec<u8>)>,
    load_offset: Option<i64>,
    is_forced: bool,
    /// Regions and samples are looked up apart, and may have the same faults.
    warnings: RefCell<BTreeSet<String>>,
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
            load_offset: args.load_offset,
            is_forced: args.force,
            warnings: RefCell::default(),
            depth: if args.no_inline { 1 } else { usize::MAX },
        })
    }

    fn name(&self) -> Text {
        self.file
            .as_ref()
            .map(|it| it.0.clone())
            .unwrap_or_default()
    }

    fn warn(&self, message: &str) {
        if self.warnings.borrow_mut().insert(message.into()) {
            tell("warning", format_args!("{}: {message}", self.name()));
        }
    }

    /// How far the boot's program was moved, if this is that program.
    fn offset(&self, elf: &Elf<'_>, boot: &Boot) -> Result<i64> {
        let warn = |message: &str| self.warn(message);
        let offset = elf.check_against(boot).and_then(|()| {
            identity::load_offset(elf, boot, self.load_offset, self.is_forced, warn)
        });
        offset.with_context(|| format!("cannot use {}", self.name()))
    }

    pub fn symbols<'b>(&self, boots: &[&'b Boot]) -> Result<Option<Symbols<'b>>> {
        let Some((_, bytes)) = &self.file else {
            return Ok(None);
        };
        let elf = Elf::parse(bytes)?;
        let warn = |message: &str| self.warn(message);
        let sections = LazyCell::new(|| Sections::of(&elf));
        let mut cfi = None;
        let mut symbols = Symbols::default();
        let (mut all, mut strays) = (0, 0);
        for boot in boots {
            let offset = self.offset(&elf, boot)?;
            for (sample, hits) in boot.samplings.values().flat_map(|it| &it.hits) {
                let address = elf.linked_address(sample.address, offset);
                let callers = sample.stack.as_ref().map(|stack| {
                    let cfi = cfi.get_or_insert_with(|| Cfi::new(&elf, &sections));
                    Unwinder::callers(&elf, cfi, offset, address, stack)
                });
                let found = (address, callers.unwrap_or_default());
                symbols.samples.insert((boot.number, sample), found);
                all += hits;
                strays += if elf.has_code_at(address) { 0 } else { *hits };
            }
        }

        let found = symbols.samples.values();
        let addresses = found.flat_map(|(at, callers)| callers.calls.iter().flatten().chain([at]));
        let addresses = Vec::from_iter(BTreeSet::from_iter(addresses.copied()));
        let mut frames = lookup::frames(&elf, &addresses, warn);
        frames.iter_mut().for_each(|it| it.truncate(self.depth));
        symbols.frames = addresses.into_iter().zip(frames).collect();

        if strays > 0 {
            let advice = match boots.iter().all(|boot| boot.build.is_some()) {
                true => "",
                false => ". Is it the program that ran, and does that need --load-offset?",
            };
            warn(&format!(
                "its code does not cover {} of {}, which show as {}{advice}",
                grouped(strays),
                counted(all, "sample"),
                Frame::UNKNOWN
            ));
        }
        Ok(Some(symbols))
    }
}

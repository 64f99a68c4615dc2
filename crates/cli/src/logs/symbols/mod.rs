//! Turns sampled addresses into functions, lines and callers.

mod aarch64;
mod cfi;
mod derived;
mod discarded;
mod elf;
mod files;
pub mod folded;
mod functions;
mod identity;
mod loader;
mod lookup;
mod machine;
mod namesakes;
mod start_up;
mod unwind;

use std::cell::{LazyCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::{Context, Result};
use itertools::Itertools;

use self::cfi::{Cfi, Sections};
use self::elf::Elf;
use self::files::Files;
use self::identity::Identity;
use self::unwind::{Callers, Unwinder};
use super::model::{Boot, Cut, Sample, Source};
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
    /// The hits of each sampling, by its boot's place and its source.
    samples: HashMap<(u64, &'b Source), HashMap<Located<'b>, u64>>,
}

/// A sample, its address in the ELF file, and its callers.
type Located<'b> = (&'b Sample, u64, Callers);

/// A sample's stack. Each call has its function, then those inlined into it, outermost first.
pub struct Trace<'s> {
    pub interrupted: &'s [Frame],
    /// Innermost first, with `None` where some are missing.
    pub callers: Vec<Option<&'s [Frame]>>,
    pub cut: Option<Cut>,
}

impl<'b> Symbols<'b> {
    fn add(&mut self, boot: &Boot, source: &'b Source, mut located: Located<'b>, hits: u64) {
        located.2.calls.shrink_to_fit();
        let samples = self.samples.entry((boot.place, source)).or_default();
        *samples.entry(located).or_default() += hits;
    }

    /// A sampling's samples, each with a stack that it had and how often.
    pub fn traces(
        &self,
        boot: &Boot,
        source: &'b Source,
    ) -> impl Iterator<Item = (&'b Sample, Trace<'_>, u64)> {
        let samples = self.samples.get(&(boot.place, source));
        samples
            .into_iter()
            .flatten()
            .map(|((sample, address, callers), hits)| {
                let frames = |address: u64| self.frames[&address].as_slice();
                let trace = Trace {
                    interrupted: frames(*address),
                    callers: callers.calls.iter().map(|call| call.map(frames)).collect(),
                    cut: callers.cut,
                };
                (*sample, trace, *hits)
            })
    }
}

/// The ELF file that the user gave, if any.
pub struct Program {
    files: Option<Files>,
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
        Ok(Self {
            files: args.elf.as_deref().map(Files::read).transpose()?,
            load_offset: args.load_offset,
            is_forced: args.force,
            warnings: RefCell::default(),
            depth: if args.no_inline { 1 } else { usize::MAX },
        })
    }

    fn name(&self) -> Text {
        (self.files.as_ref()).map_or_else(Text::default, |files| files.name.clone())
    }

    /// Lets each warning be given again.
    pub fn forget_warnings(&self) {
        self.warnings.take();
    }

    fn warn(&self, message: &str) {
        if self.warnings.borrow_mut().insert(message.into()) {
            tell("warning", format_args!("{}: {message}", self.name()));
        }
    }

    /// Where the boot's program was, if this is that program.
    fn identify(&self, elf: &Elf<'_>, boot: &Boot) -> Result<Identity> {
        let warn = |message: &str| self.warn(message);
        let identity = elf
            .check_against(boot)
            .and_then(|()| Identity::of(elf, boot, self.load_offset, self.is_forced, warn));
        identity.with_context(|| format!("cannot use {}", self.name()))
    }

    /// Marks a boot's results, if its log cannot vouch for the names of some of these things.
    fn doubt(&self, elf: &Elf<'_>, boot: &Boot, [doubted, all]: [u64; 2], noun: &str) {
        if doubted == 0 {
            return;
        }
        let share = format!("{} of {}", grouped(doubted), counted(all, noun));
        boot.doubt(format!("names unverified for {share}"));
        let remedy = match elf.has_instructions() {
            true => "Link with --build-id, or have the log's `program` record span all the code",
            false => "It has no code to compare: give the program, or link with --build-id",
        };
        self.warn(&format!(
            "the log cannot vouch that this is the code that ran, so the names of {share} may be \
             wrong. {remedy}"
        ));
    }

    pub fn symbols<'b>(&self, boots: &[&'b Boot]) -> Result<Option<Symbols<'b>>> {
        let Some(files) = &self.files else {
            return Ok(None);
        };
        let elf = files.elf()?;
        let warn = |message: &str| self.warn(message);
        let sections = LazyCell::new(|| Sections::of(&elf));
        let mut cfi = None;
        let mut symbols = Symbols::default();
        let (mut all, mut strays) = (0, 0);
        for boot in boots {
            let identity = self.identify(&elf, boot)?;
            let (offset, earlier, mut doubted) = (identity.offset, all, 0);
            for item in boot.samples() {
                let (source, sample, stack, hits) = &item?;
                let address = elf.linked_address(sample.address, offset);
                let callers = stack.as_ref().map(|stack| {
                    let cfi = cfi.get_or_insert_with(|| Cfi::new(&elf, &sections));
                    Unwinder::callers(&elf, cfi, offset, address, stack)
                });
                if callers.is_some() && !elf.has_instructions() {
                    boot.doubt("callers unverified".into());
                    warn(
                        "it is a debug file, and callers cannot be checked without the code. Give \
                         the program, with this file beside it and named by its .gnu_debuglink",
                    );
                }
                let callers = callers.unwrap_or_default();
                let is_doubted = identity.doubts(&elf, address)
                    || (callers.calls.iter().flatten())
                        .any(|call| identity.doubts_call(&elf, *call));
                doubted += if is_doubted { *hits } else { 0 };
                symbols.add(boot, source, (sample, address, callers), *hits);
                all += hits;
                strays += if elf.has_code_at(address) { 0 } else { *hits };
            }
            self.doubt(&elf, boot, [doubted, all - earlier], "sample");
        }

        let found = symbols.samples.values().flat_map(HashMap::keys);
        let addresses =
            found.flat_map(|(_, at, callers)| callers.calls.iter().flatten().chain([at]));
        let addresses = Vec::from_iter(addresses.copied().unique().sorted());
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

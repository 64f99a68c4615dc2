//! An ELF file's architecture, code and symbol table.

use std::collections::HashSet;
use std::ops::Range;

use addr2line::gimli::RunTimeEndian;
use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use object::{Architecture, File, Object, ObjectKind, ObjectSection, ObjectSegment, ObjectSymbol};
use object::{SectionFlags, SymbolKind, elf};
use tickmark::catalog::{CoreInfo, Family};

use super::aarch64;
use crate::logs::model::Boot;
use crate::logs::output::tell;
use crate::logs::text::Text;

/// The log's names for the architectures that it can come from.
const ARCHITECTURES: [(Architecture, &str); 4] = [
    (Architecture::Aarch64, "aarch64"),
    (Architecture::Arm, "arm"),
    (Architecture::PowerPc, "powerpc"),
    (Architecture::Mips, "mips"),
];

pub struct Elf<'f> {
    pub file: File<'f>,
    /// The sections that hold code, sorted by address.
    code: Vec<Range<u64>>,
    /// Sorted by address, with the best of any aliases last.
    symbols: Vec<Symbol<'f>>,
    /// What the file puts in memory, each piece with its address.
    loaded: Vec<(u64, &'f [u8])>,
    /// AArch64: each address where data or instructions start, and whether it is data. Sorted.
    mapping: Vec<(u64, bool)>,
    /// AArch64: whether any function signs its return address.
    pub signs_returns: bool,
}

struct Symbol<'f> {
    range: Range<u64>,
    is_sized: bool,
    is_global: bool,
    /// Whether it is Thumb, MIPS16 or microMIPS code.
    is_compact: bool,
    name: &'f [u8],
}

impl<'f> Elf<'f> {
    pub fn parse(bytes: &'f [u8]) -> Result<Self> {
        ensure!(
            bytes.starts_with(&elf::ELFMAG),
            "it is not an ELF file. Give the linker's output, not an image made from it"
        );
        let file = File::parse(bytes).context("the ELF file is damaged or cut off")?;
        ensure!(
            matches!(file.kind(), ObjectKind::Executable | ObjectKind::Dynamic),
            "it is not a linked program. Give the linker's output, not an object file or an RPX"
        );
        let is_code = |flags: SectionFlags| matches!(flags, SectionFlags::Elf { sh_flags } if sh_flags & u64::from(elf::SHF_EXECINSTR) != 0);
        let sections = file.sections().filter(|section| is_code(section.flags()));
        let mut code: Vec<_> = sections.map(|it| range(it.address(), it.size())).collect();
        code.sort_by_key(|section| (section.start, section.end));
        // Overlays share addresses, and a search needs the ends in order too.
        code.dedup_by(|later, earlier| later.end <= earlier.end);
        let segments = file.segments().map(|it| (it.address(), it.data()));
        let sections = file.sections().filter(|section| is_code(section.flags()));
        let pieces = segments.chain(sections.map(|it| (it.address(), it.data())));
        let loaded = pieces.filter_map(|(at, bytes)| Some((at, bytes.ok()?)));
        let mut elf = Self {
            loaded: loaded.collect(),
            mapping: aarch64::mapping(&file),
            signs_returns: false,
            file,
            code,
            symbols: Vec::new(),
        };
        let symbols = elf.file.symbols().chain(elf.file.dynamic_symbols());
        let mut symbols: Vec<_> = symbols.filter_map(|it| elf.function(&it)).collect();
        symbols.sort_by_key(|it| (it.range.start, it.is_sized, it.is_global));
        // A label within a function is not a function.
        let mut covered_to = 0;
        symbols.retain(|symbol| {
            if symbol.is_sized {
                covered_to = covered_to.max(symbol.range.end);
            }
            symbol.is_sized || symbol.range.start >= covered_to
        });
        elf.symbols = symbols;
        elf.signs_returns = elf.is_aarch64() && {
            let mut code = elf
                .code
                .iter()
                .filter_map(|it| elf.bytes(it.start, it.end - it.start));
            code.any(aarch64::signs_returns)
        };
        Ok(elf)
    }

    /// The symbol as a function, if it may be one. One without a size runs to the next symbol.
    fn function(&self, symbol: &impl ObjectSymbol<'f>) -> Option<Symbol<'f>> {
        let name = symbol.name_bytes().ok()?;
        // `$a`, `$t`, `$x` and `$d` only say what kind of code follows.
        let is_named = !matches!(name, [] | [b'$', ..] | [b'.', b'L', ..]);
        let may_be_code = matches!(symbol.kind(), SymbolKind::Text | SymbolKind::Unknown);
        symbol.section_index().filter(|_| is_named && may_be_code)?;
        let start = self.linked_address(symbol.address(), 0);
        let section = self.section_at(start)?;
        Some(Symbol {
            range: match symbol.size() {
                0 => start..section.end,
                size => range(start, size),
            },
            is_sized: symbol.size() > 0,
            is_global: symbol.is_global(),
            is_compact: symbol.address() != start,
            name,
        })
    }

    /// Refuses a file that cannot be the program that wrote this boot's log.
    pub fn check_against(&self, boot: &Boot) -> Result<()> {
        // A PC names no architecture, whatever core it plays. Its fingerprints tell more anyway.
        if boot.arch.is_none() && boot.build.is_some() && self.file.is_64() {
            return Ok(());
        }
        let found = self.file.architecture();
        let found = match self.architecture() {
            Some(name) => name.into(),
            None => format!("{found:?}").to_lowercase(),
        };
        match expected_architecture(boot) {
            Some(expected) if expected != found => bail!(
                "it is for another architecture: {found}, where the log is from {expected} ({})",
                boot.core_name()
            ),
            Some(_) => {}
            None => tell(
                "warning",
                format_args!("the log names no known architecture, so {found} is taken on trust"),
            ),
        }
        Ok(())
    }

    /// The log's name for its architecture.
    pub fn architecture(&self) -> Option<&'static str> {
        let mut known = ARCHITECTURES.iter();
        Some(known.find(|it| it.0 == self.file.architecture())?.1)
    }

    pub fn is_aarch64(&self) -> bool {
        self.file.architecture() == Architecture::Aarch64
    }

    /// The bytes in an address, and in a word of the stack.
    pub fn word_size(&self) -> u8 {
        if self.file.is_64() { 8 } else { 4 }
    }

    pub fn byte_order(&self) -> RunTimeEndian {
        match self.file.is_little_endian() {
            true => RunTimeEndian::Little,
            false => RunTimeEndian::Big,
        }
    }

    /// The bytes at these addresses, if the file has them all in one piece.
    pub fn bytes(&self, address: u64, size: u64) -> Option<&'f [u8]> {
        self.loaded.iter().find_map(|(start, bytes)| {
            let offset = usize::try_from(address.checked_sub(*start)?).ok()?;
            bytes.get(offset..)?.get(..size.try_into().ok()?)
        })
    }

    /// Where an address of the running program is in the file.
    pub fn linked_address(&self, address: u64, load_offset: i64) -> u64 {
        let width = u64::MAX >> (64 - 8 * self.word_size());
        // Its low half might pass for an address in this file.
        if address > width {
            return address;
        }
        let moved = address.wrapping_add_signed(load_offset.wrapping_neg()) & width;
        match self.file.architecture() {
            // Bit 0 marks Thumb, MIPS16 or microMIPS code.
            Architecture::Arm | Architecture::Mips => moved & !1,
            _ => moved,
        }
    }

    fn section_at(&self, address: u64) -> Option<&Range<u64>> {
        let at = self.code.partition_point(|code| code.end <= address);
        self.code.get(at).filter(|code| code.contains(&address))
    }

    pub fn has_code_at(&self, address: u64) -> bool {
        self.section_at(address).is_some()
    }

    /// Whether a mapping symbol says that this is data among the code.
    pub fn is_literal(&self, address: u64) -> bool {
        let after = self.mapping.partition_point(|it| it.0 <= address);
        after.checked_sub(1).is_some_and(|at| self.mapping[at].1)
    }

    /// The lowest address of any code.
    pub fn code_start(&self) -> u64 {
        self.code.first().map_or(0, |it| it.start)
    }

    /// Whether a symbol says that a function of this name, mangled or not, fills `0..size`.
    pub fn starts_with_function(&self, name: &str, size: u64) -> bool {
        let bare = name.split('<').next().unwrap_or(name);
        let mut first = self.symbols.iter().take_while(|it| it.range.start == 0);
        first.any(|it| it.range.end == size && String::from_utf8_lossy(it.name).contains(bare))
    }

    pub fn has_symbols(&self) -> bool {
        !self.symbols.is_empty()
    }

    fn symbol(&self, address: u64) -> Option<&Symbol<'f>> {
        let after = self.symbols.partition_point(|it| it.range.start <= address);
        let symbol = self.symbols.get(after.checked_sub(1)?)?;
        symbol.range.contains(&address).then_some(symbol)
    }

    pub fn symbol_at(&self, address: u64) -> Option<Text> {
        self.symbol(address).map(|it| Text::from_bytes(it.name))
    }

    pub fn function_start(&self, address: u64) -> Option<u64> {
        self.symbol(address).map(|it| it.range.start)
    }

    pub fn is_thumb(&self, address: u64) -> bool {
        let is_arm = self.file.architecture() == Architecture::Arm;
        is_arm && self.symbol(address).is_some_and(|it| it.is_compact)
    }

    /// Whether this is in the entry point or in `main`, whose callers nobody misses.
    pub fn is_outermost(&self, address: u64) -> bool {
        let entry = self.linked_address(self.file.entry(), 0);
        let symbol = self.symbol(address);
        symbol.is_some_and(|it| it.range.start == entry || it.name == b"main")
    }

    /// The addresses of the functions that have this in their names.
    pub fn functions_named(&self, part: &str) -> impl Iterator<Item = u64> {
        let has_part = move |it: &&Symbol<'_>| String::from_utf8_lossy(it.name).contains(part);
        self.symbols
            .iter()
            .filter(has_part)
            .map(|it| it.range.start)
    }

    /// The names that several functions have, as static ones may.
    pub fn shared_names(&self) -> HashSet<Text> {
        let distinct = self.symbols.iter().map(|it| (it.name, it.range.start));
        let names = distinct.unique().map(|it| it.0).duplicates();
        names.map(Text::from_bytes).collect()
    }
}

fn range(start: u64, size: u64) -> Range<u64> {
    start..start.saturating_add(size)
}

/// The architecture that the log names, or else the one that its core implies.
fn expected_architecture(boot: &Boot) -> Option<&'static str> {
    if let Some(arch) = &boot.arch {
        let mut names = ARCHITECTURES.iter().map(|(_, name)| *name);
        return names.find(|name| *name == arch.raw());
    }
    match CoreInfo::named(boot.core.as_ref()?.raw())?.family() {
        Family::Armv6 | Family::Armv7 => Some("arm"),
        Family::PowerPc => Some("powerpc"),
        Family::Mips => Some("mips"),
        _ => None,
    }
}

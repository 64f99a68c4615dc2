//! What an SDK's tools and a loader do to a program's code before it runs.

use std::collections::HashMap;
use std::ops::Range;

use addr2line::gimli::Endianity;
use object::{Architecture, Object, ObjectKind, ObjectSection, ObjectSymbol};
use object::{RelocationFlags, RelocationTarget, elf};
use tickmark::report::log::{DATA_ANCHOR, PROGRAM_HEADER};

use super::elf::Elf;
use super::sections::has_flag;

pub struct Loader<'e, 'f> {
    pub elf: &'e Elf<'f>,
    /// The code that is written over with what no ELF file has.
    overwritten: Vec<Range<u64>>,
    /// ARM and AArch64: the relocations that the linker kept, sorted by address.
    relocations: Vec<Relocation>,
    /// Where the linker put the variable whose address is a `program` record's `data`.
    data_anchor: Option<u64>,
    /// Whether its code is the same wherever it is loaded, as 64-bit code can be at no cost.
    is_position_independent: bool,
}

/// A place in the code that holds an address, or half of one.
struct Relocation {
    address: u64,
    kind: u32,
    /// Whether that is an address of data, which the Vita moves apart from the code.
    is_to_data: bool,
    /// For an upper half, the lower one, which may carry into it.
    low: u32,
}

impl<'e, 'f> Loader<'e, 'f> {
    pub fn of(elf: &'e Elf<'f>) -> Self {
        let file = &elf.file;
        // vita-elf-create rewrites the import stubs, and the console does so again.
        let is_stubs = |name: &str| name.starts_with(".vitalink.fstubs");
        let stubs = (file.sections()).filter(|section| section.name().is_ok_and(is_stubs));
        let stubs = stubs.map(|section| (section.address(), section.size()));
        // elf2nro's header. Only the first release's logs fingerprint any of it.
        let is_nro = elf.bytes(file.entry().wrapping_add(8), 8) == Some(b"HOMEBREW");
        let header = is_nro.then_some((file.entry(), PROGRAM_HEADER as u64));
        let overwritten = stubs.chain(header);
        let overwritten = overwritten.map(|(start, size)| start..start.saturating_add(size));

        let mut dynamic = file.dynamic_relocations().into_iter().flatten();
        let is_dynamic = file.is_64() && file.kind() == ObjectKind::Dynamic;
        Self {
            elf,
            overwritten: overwritten.collect(),
            relocations: arm_relocations(elf),
            data_anchor: (elf.described().symbol_by_name(DATA_ANCHOR))
                .map(|symbol| symbol.address()),
            is_position_independent: is_dynamic
                && !dynamic.any(|(address, _)| elf.has_code_at(address)),
        }
    }

    /// Whether it can be loaded anywhere. The consoles' SDKs link with their relocations kept, and
    /// stripping leaves no sign of those.
    pub fn may_move(&self) -> bool {
        let file = &self.elf.file;
        let has = |name| file.section_by_name(name).is_some();
        file.kind() == ObjectKind::Dynamic
            || has(".rel.text")
            || has(".rela.text")
            || !has(".symtab")
    }

    /// Whether the addresses in its code may have been changed.
    pub fn relocates(&self, offset: i64) -> bool {
        (offset != 0 || self.may_move()) && !self.is_position_independent
    }

    pub fn overwrites(&self, range: &Range<u64>) -> bool {
        (self.overwritten.iter()).any(|other| other.start < range.end && range.start < other.end)
    }

    /// These addresses' words once loaded, as far as that can be told, and how many the file lacks.
    /// `data` is the `program` record's.
    pub fn words(&self, range: &Range<u64>, offset: i64, data: Option<u64>) -> (Vec<u32>, usize) {
        let (elf, size) = (self.elf, range.end - range.start);
        let mut missing = 0;
        let mut bytes = match elf.bytes(range.start, size) {
            Some(bytes) => bytes.to_vec(),
            None => {
                let word = |address| {
                    let word = elf.bytes(address, 4);
                    missing += usize::from(word.is_none());
                    word.unwrap_or(&[0; 4])
                };
                range.clone().step_by(4).flat_map(word).copied().collect()
            }
        };
        let data_offset = (data.zip(self.data_anchor)).map(|(ran, own)| ran.wrapping_sub(own));
        let offsets = [offset as u64, data_offset.unwrap_or(offset as u64)];
        // A Thumb instruction or a 64-bit address may lie across either end.
        let first = (self.relocations)
            .partition_point(|relocation| relocation.address.saturating_add(8) <= range.start);
        let within = self.relocations[first..].iter();
        for relocation in within.take_while(|relocation| relocation.address < range.end) {
            let loaded = relocation.loaded(elf, offsets).unwrap_or_default();
            for (index, byte) in (0..).zip(loaded) {
                let at = (relocation.address.wrapping_add(index)).wrapping_sub(range.start);
                if let Some(place) = bytes.get_mut(at as usize) {
                    *place = byte;
                }
            }
        }
        let words = bytes.chunks_exact(4);
        let words = words.map(|word| elf.byte_order().read_u32(word));
        (words.collect(), missing)
    }
}

fn word_at(elf: &Elf<'_>, address: u64) -> Option<u32> {
    Some(u32::from_le_bytes(*elf.bytes(address, 4)?.first_chunk()?))
}

fn arm_relocations(elf: &Elf<'_>) -> Vec<Relocation> {
    // Stripping leaves them in the debug file.
    let file = elf.described();
    let is_arm = file.architecture() == Architecture::Arm || elf.is_aarch64();
    if !is_arm || !file.is_little_endian() {
        return Vec::new();
    }
    let code = (file.sections()).filter(|section| has_flag(section, elf::SHF_EXECINSTR));
    let all = code.flat_map(|section| Vec::from_iter(section.relocations()));
    // The latest lower half of each symbol in each register.
    let mut lows = HashMap::new();
    let mut relocations = Vec::from_iter(all.filter_map(|(address, relocation)| {
        let (RelocationFlags::Elf { r_type: kind }, RelocationTarget::Symbol(index)) =
            (relocation.flags(), relocation.target())
        else {
            return None;
        };
        // An undefined or absolute symbol stays where it is.
        let symbol = file.symbol_by_index(index).ok()?;
        let section = file.section_by_index(symbol.section_index()?).ok()?;
        let mut low = symbol.address() as u32 & 0xFFFF;
        if let Some(half) = Half::of(kind) {
            let word = word_at(elf, address)?;
            let key = (index, word >> half.register & 15);
            if !half.is_upper {
                lows.insert(key, half.read(word));
            }
            low = lows.get(&key).copied().unwrap_or(low);
        }
        Some(Relocation {
            address,
            kind,
            is_to_data: has_flag(&section, elf::SHF_WRITE),
            low,
        })
    }));
    relocations.sort_by_key(|relocation| relocation.address);
    relocations
}

impl Relocation {
    /// Its bytes once the code and the data have moved this far, if that changes them.
    fn loaded(&self, elf: &Elf<'_>, [code, data]: [u64; 2]) -> Option<Vec<u8>> {
        let moved = if self.is_to_data { data } else { code };
        if self.kind == elf::R_AARCH64_ABS64 {
            let address = u64::from_le_bytes(*elf.bytes(self.address, 8)?.first_chunk()?);
            return Some(address.wrapping_add(moved).to_le_bytes().into());
        }
        let (word, moved, code) = (word_at(elf, self.address)?, moved as u32, code as u32);
        let word = match (self.kind, Half::of(self.kind)) {
            (elf::R_ARM_ABS32 | elf::R_ARM_TARGET1, _) => word.wrapping_add(moved),
            (elf::R_ARM_REL32, _) => word.wrapping_add(moved).wrapping_sub(code),
            (_, Some(half)) if half.is_upper => {
                let address = half.read(word) << 16 | self.low;
                half.written(word, address.wrapping_add(moved) >> 16)
            }
            (_, Some(half)) => half.written(word, self.low.wrapping_add(moved)),
            _ => return None,
        };
        Some(word.to_le_bytes().into())
    }
}

/// Where `movw` or `movt` has its half of an address.
#[derive(Clone, Copy)]
struct Half {
    is_upper: bool,
    /// The lowest bit of the register's number.
    register: u32,
    /// Each field's lowest bit in the instruction and in the value, and its width.
    fields: &'static [(u32, u32, u32)],
}

impl Half {
    fn of(kind: u32) -> Option<Self> {
        let (register, fields): (_, &[_]) = match kind {
            elf::R_ARM_MOVW_ABS_NC | elf::R_ARM_MOVT_ABS => (12, &[(0, 0, 12), (16, 12, 4)]),
            elf::R_ARM_THM_MOVW_ABS_NC | elf::R_ARM_THM_MOVT_ABS => {
                (24, &[(16, 0, 8), (28, 8, 3), (10, 11, 1), (0, 12, 4)])
            }
            _ => return None,
        };
        Some(Self {
            is_upper: matches!(kind, elf::R_ARM_MOVT_ABS | elf::R_ARM_THM_MOVT_ABS),
            register,
            fields,
        })
    }

    fn read(self, word: u32) -> u32 {
        let field = |&(at, to, width): &(u32, u32, u32)| (word >> at & ((1 << width) - 1)) << to;
        self.fields.iter().map(field).sum()
    }

    fn written(self, word: u32, value: u32) -> u32 {
        self.fields.iter().fold(word, |word, &(at, from, width)| {
            let mask = (1 << width) - 1;
            word & !(mask << at) | (value >> from & mask) << at
        })
    }
}

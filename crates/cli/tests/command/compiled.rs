//! Small linked programs, written as machine code with its call-frame information.

use std::ops::Range;

use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, DebugFrame, EndianVec,
    FrameDescriptionEntry, FrameTable,
};
use gimli::{Encoding, Format, Register, RunTimeEndian};
use object::Object as _;
use object::read::elf::ElfFile32;
use object::write::{Object, SectionId, StandardSection, Symbol, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, SectionKind, SymbolFlags, SymbolKind, SymbolScope,
};

use super::{Ran, run};

/// Each function starts at a multiple of this, and the first at 0x100.
const SPACING: usize = 0x100;

/// A function's name, its code, and the rules that take effect after so many instructions. Without
/// rules it has no call-frame information.
pub type Function<'a> = (&'a str, &'a [u32], Option<&'a [(u32, Rule)]>);

#[derive(Clone, Copy)]
pub enum Rule {
    /// The canonical frame address is this register plus this.
    Cfa(u16, i32),
    Saved(u16, i32),
    Restored(u16),
    /// AArch64: the return address has been signed.
    Signed,
}

pub fn program(architecture: Architecture, functions: &[Function<'_>]) -> Vec<u8> {
    Builder::new(architecture, functions).linked()
}

/// A program to which a test may still add.
pub struct Builder {
    pub file: Object<'static>,
    pub text: SectionId,
    order: Endianness,
}

impl Builder {
    pub fn new(architecture: Architecture, functions: &[Function<'_>]) -> Self {
        let (order, endian, sp, link) = match architecture {
            Architecture::PowerPc => (Endianness::Big, RunTimeEndian::Big, 1, 65),
            Architecture::Aarch64 => (Endianness::Little, RunTimeEndian::Little, 31, 30),
            Architecture::Mips => (Endianness::Little, RunTimeEndian::Little, 29, 31),
            _ => (Endianness::Little, RunTimeEndian::Little, 13, 14),
        };
        let encoding = Encoding {
            format: Format::Dwarf32,
            version: 3,
            address_size: architecture.address_size().unwrap().bytes(),
        };
        let mut common = CommonInformationEntry::new(encoding, 4, -4, Register(link));
        common.add_instruction(CallFrameInstruction::Cfa(Register(sp), 0));
        let mut table = FrameTable::default();
        let common = table.add_cie(common);

        let mut file = Object::new(BinaryFormat::Elf, architecture, order);
        let text = file.section_id(StandardSection::Text);
        let mut builder = Self { file, text, order };
        let mut code = vec![0; SPACING];
        for (name, words, rules) in functions {
            let (start, size) = (code.len() as u64, 4 * words.len() as u32);
            code.extend(words.iter().flat_map(|word| match order {
                Endianness::Big => word.to_be_bytes(),
                Endianness::Little => word.to_le_bytes(),
            }));
            code.resize(start as usize + SPACING, 0);
            builder.symbol(name, text, start..start + u64::from(size));
            let Some(rules) = rules else { continue };
            let mut entry = FrameDescriptionEntry::new(Address::Constant(start), size);
            for &(after, rule) in *rules {
                let instruction = match rule {
                    Rule::Cfa(base, offset) => CallFrameInstruction::Cfa(Register(base), offset),
                    Rule::Saved(number, offset) => {
                        CallFrameInstruction::Offset(Register(number), offset)
                    }
                    Rule::Restored(number) => CallFrameInstruction::Restore(Register(number)),
                    Rule::Signed => CallFrameInstruction::NegateRaState,
                };
                entry.add_instruction(4 * after, instruction);
            }
            table.add_fde(common, entry);
        }
        builder.file.append_section_data(text, &code, 4);
        let mut frames = DebugFrame(EndianVec::new(endian));
        table.write_debug_frame(&mut frames).unwrap();
        builder.section(".debug_frame", SectionKind::Debug, frames.slice());
        builder
    }

    pub fn section(&mut self, name: &str, kind: SectionKind, bytes: &[u8]) -> SectionId {
        let section = self.file.add_section(vec![], name.into(), kind);
        self.file.append_section_data(section, bytes, 4);
        section
    }

    pub fn symbol(&mut self, name: &str, section: SectionId, range: Range<u64>) {
        self.file.add_symbol(Symbol {
            name: name.as_bytes().into(),
            value: range.start,
            size: range.end - range.start,
            kind: SymbolKind::Text,
            scope: SymbolScope::Compilation,
            weak: false,
            section: SymbolSection::Section(section),
            flags: SymbolFlags::None,
        });
    }

    pub fn linked(&self) -> Vec<u8> {
        super::elf::linked(&self.file, self.order)
    }

    /// Gives an address to a section of an ARM program.
    pub fn placed(elf: Vec<u8>, section: &str, address: u32) -> Vec<u8> {
        with_header_word(elf, section, 3, address)
    }

    /// Gives a type to a section of an ARM program.
    pub fn retyped(elf: Vec<u8>, section: &str, kind: u32) -> Vec<u8> {
        with_header_word(elf, section, 1, kind)
    }
}

fn with_header_word(mut elf: Vec<u8>, section: &str, index: usize, word: u32) -> Vec<u8> {
    let file = ElfFile32::<Endianness>::parse(&*elf).unwrap();
    let header = file.section_by_name(section).unwrap().elf_section_header();
    let at = std::ptr::from_ref(header).addr() - elf.as_ptr().addr() + 4 * index;
    elf[at..at + 4].copy_from_slice(&word.to_le_bytes());
    elf
}

pub fn report_with(elf: &[u8], log: &str, options: &str) -> Ran {
    let files = [("log", log.as_bytes()), ("elf", elf)];
    run(&format!("report log --elf elf {options}"), &files)
}

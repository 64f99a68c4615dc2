//! A tiny linked program, for any architecture.
//!
//! | addresses | symbol | debug information |
//! |---|---|---|
//! | 0x100..0x140 | `game::heavy`, Rust | game.rs:10, and from 0x120 `step` at :30, inlined at :12 |
//! | 0x140..0x160 | `World::draw(int)`, C++ | |
//! | 0x160..0x170 | `f`, C, with a label at 0x164 | |
//! | 0x170..0x180 | | |
//! | 0x180..0x200 | `memcpy`, assembly without type or size | |

use gimli::write::{
    Address, AttributeValue as Value, DwarfUnit, EndianVec, LineProgram, LineString, Sections,
};
use gimli::{Encoding, Format, RunTimeEndian};
use object::write::{Object, StandardSection, Symbol, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, SectionKind, SymbolFlags, SymbolKind, SymbolScope,
};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Detail {
    Stripped,
    Symbols,
    Debug,
    /// With the debug information of a function of 0x110 bytes that the linker discarded.
    Discarded,
    FaultyDebug,
    /// With two functions called `next` inlined into `heavy`: from 0x100 and 0x110, at :10 and :20.
    Namesakes,
}

pub fn program(architecture: Architecture, order: Endianness, detail: Detail) -> Vec<u8> {
    let mut file = Object::new(BinaryFormat::Elf, architecture, order);
    let text = file.section_id(StandardSection::Text);
    file.append_section_data(text, &[0; 0x200], 4);
    let thumb = u64::from(architecture == Architecture::Arm);
    let heavy = "_ZN4game5heavy17h0123456789abcdefE";
    let symbols = [
        (heavy, 0x100 + thumb, 0x40, SymbolKind::Text),
        ("_ZN5World4drawEi", 0x140 + thumb, 0x20, SymbolKind::Text),
        ("f", 0x160, 0x10, SymbolKind::Text),
        ("again", 0x164, 0, SymbolKind::Label),
        ("memcpy", 0x180, 0, SymbolKind::Label),
        ("$d", 0x190, 0, SymbolKind::Label),
    ];
    for (name, value, size, kind) in symbols.into_iter().filter(|_| detail > Detail::Stripped) {
        file.add_symbol(Symbol {
            name: name.into(),
            value,
            size,
            kind,
            scope: SymbolScope::Compilation,
            weak: false,
            section: SymbolSection::Section(text),
            flags: SymbolFlags::None,
        });
    }
    if detail >= Detail::Debug {
        let endian = match order {
            Endianness::Big => RunTimeEndian::Big,
            Endianness::Little => RunTimeEndian::Little,
        };
        let mut sections = Sections::new(EndianVec::new(endian));
        debug_information(detail).write(&mut sections).unwrap();
        let added = sections.for_each(|id, data| {
            let kept = data.slice().len() >> u8::from(detail == Detail::FaultyDebug);
            let section = file.add_section(vec![], id.name().into(), SectionKind::Debug);
            file.append_section_data(section, &data.slice()[..kept], 1);
            Ok::<(), ()>(())
        });
        added.unwrap();
    }
    linked(&file, order)
}

/// The writer makes object files. With its code at 0, one differs from a program only in type.
pub fn linked(file: &Object<'_>, order: Endianness) -> Vec<u8> {
    let mut bytes = file.write().unwrap();
    bytes[16 + usize::from(order == Endianness::Big)] = object::elf::ET_EXEC as u8;
    bytes
}

fn debug_information(detail: Detail) -> DwarfUnit {
    let encoding = Encoding {
        format: Format::Dwarf32,
        version: 4,
        address_size: 4,
    };
    let string = |text: &str| LineString::String(text.into());
    let mut lines = LineProgram::new(
        encoding,
        Default::default(),
        string("/src"),
        None,
        string("game.rs"),
        None,
    );
    let file = lines.add_file(string("game.rs"), lines.default_directory(), None);
    lines.begin_sequence(Some(Address::Constant(0x100)));
    let middle = if detail == Detail::Namesakes { 20 } else { 10 };
    for (offset, line) in [(0, 10), (0x10, middle), (0x20, 30)] {
        let row = lines.row();
        (row.address_offset, row.file, row.line) = (offset, file, line);
        lines.generate_row();
    }
    lines.end_sequence(0x40);

    let mut dwarf = DwarfUnit::new(encoding);
    dwarf.unit.line_program = lines;
    let root = dwarf.unit.root();
    let heavy = dwarf.unit.add(root, gimli::DW_TAG_subprogram);
    let step = dwarf.unit.add(heavy, gimli::DW_TAG_inlined_subroutine);
    let mut entries = vec![
        (root, "game.rs", 0x100..0x140),
        (heavy, "heavy", 0x100..0x140),
        (step, "_RNvCs1234_4game4step", 0x120..0x140),
    ];
    if detail == Detail::Discarded {
        let unused = dwarf.unit.add(root, gimli::DW_TAG_subprogram);
        entries.push((unused, "_ZN6unusedE", 0..0x110));
    }
    for start in [0x100, 0x110]
        .into_iter()
        .filter(|_| detail == Detail::Namesakes)
    {
        let next = dwarf.unit.add(heavy, gimli::DW_TAG_inlined_subroutine);
        entries.push((next, "next", start..start + 0x10));
    }
    for (id, name, range) in entries {
        let (entry, start) = (dwarf.unit.get_mut(id), Address::Constant(range.start));
        entry.set(gimli::DW_AT_name, Value::String(name.into()));
        entry.set(gimli::DW_AT_low_pc, Value::Address(start));
        entry.set(gimli::DW_AT_high_pc, Value::Udata(range.end - range.start));
    }
    let step = dwarf.unit.get_mut(step);
    step.set(gimli::DW_AT_call_file, Value::FileIndex(Some(file)));
    step.set(gimli::DW_AT_call_line, Value::Udata(12));
    dwarf
}

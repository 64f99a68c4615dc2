//! Looks addresses up in the debug information, and in the symbol table where that is silent.

use std::borrow::Cow;

use addr2line::gimli::{self, AttributeValue, DwarfSections, EndianSlice, RunTimeEndian};
use addr2line::gimli::{SectionId, UnitOffset};
use anyhow::Result;
use object::{Object, ObjectSection};

use super::elf::Elf;
use super::frame::Frame;
use super::namesakes::{Declaration, Declared, tell_apart};
use super::{discarded, folded};
use crate::text::Text;

type Context<'d> = addr2line::Context<EndianSlice<'d, RunTimeEndian>>;

/// Above this address, the search for discarded functions is not worth its time.
const LARGEST_FUNCTION: u64 = 16 << 20;

/// At least one frame for each address, outermost first. Faulty debug information costs only the
/// lines and the inlined functions, with a warning.
pub fn frames(elf: &Elf<'_>, addresses: &[u64], warn: impl Fn(&str)) -> Vec<Vec<Frame>> {
    let load = |id: SectionId| match elf.section(id.name()) {
        Some(section) => section.uncompressed_data(),
        None => Ok(Cow::Borrowed(&[][..])),
    };
    let order = elf.byte_order();
    let sections = DwarfSections::load(load);
    let mut shadowed = 0..0;
    let context = sections
        .as_ref()
        .map_err(|error| anyhow::Error::from(*error));
    let context = context.and_then(|sections| {
        let dwarf = sections.borrow(|bytes| EndianSlice::new(bytes, order));
        if addresses.iter().any(|address| *address < LARGEST_FUNCTION) {
            shadowed.end = discarded::end(elf, &dwarf)?;
        }
        Ok(Context::from_dwarf(dwarf)?)
    });
    let is_shadowed = |address: &u64| shadowed.contains(address) && elf.has_code_at(*address);
    if addresses.iter().any(is_shadowed) {
        warn(&format!(
            "the debug information of discarded functions lies over its code below {:#x}, so \
             samples there have no lines or inlined functions. Link it above that address, or \
             without --gc-sections",
            shadowed.end
        ));
    }
    let mut fault = context.as_ref().err().map(ToString::to_string);
    let at = |address: u64| {
        if !elf.has_code_at(address) {
            return vec![(Frame::unknown(), None)];
        }
        if is_shadowed(&address) {
            return named(Vec::new(), elf, address);
        }
        let described = context.as_ref().map(|context| described(context, address));
        let described = described.unwrap_or(Ok(Vec::new())).unwrap_or_else(|error| {
            fault = Some(error.to_string());
            Vec::new()
        });
        named(described, elf, address)
    };
    let frames = addresses.iter().copied().map(at).collect();
    let frames = tell_apart(frames, &elf.shared_names());

    let has_lines = frames.iter().flatten().any(|frame| frame.line.is_some());
    match fault {
        Some(fault) => warn(&format!("its debug information is faulty: {fault}")),
        None if has_lines || frames.is_empty() || elf.described().has_debug_symbols() => {}
        None if elf.has_symbols() => warn(
            "it has no debug information, so there are no lines or inlined functions. Build with \
             `-g`, or `debug = true` in Cargo's profile",
        ),
        None => warn("it is stripped, so no function can be named"),
    }
    frames
}

/// What the debug information says, with the names still mangled.
fn described(context: &Context<'_>, address: u64) -> Result<Vec<Declared>> {
    let mut found = context.find_frames(address).skip_all_loads()?;
    let mut frames = Vec::new();
    while let Some(frame) = found.next()? {
        let line = |place: addr2line::Location<'_>| Some((place.file?.into(), place.line?));
        let function = frame
            .function
            .map(|function| Text::from_bytes(function.name.slice()));
        let function = function.unwrap_or_else(|| Frame::UNKNOWN.into());
        let entry = frame.dw_die_offset.filter(|_| !is_mangled(&function));
        let line = frame.location.and_then(line);
        let declaration = entry.and_then(|entry| declaration(context, address, entry));
        frames.push((Frame { function, line }, declaration));
    }
    frames.reverse();
    Ok(frames)
}

/// What declares the function of which this entry, in the unit of `address`, is a copy.
fn declaration(context: &Context<'_>, address: u64, entry: UnitOffset) -> Option<Declaration> {
    let unit = context.find_dwarf_and_unit(address).skip_all_loads()?;
    let attribute = |entry, name| unit.entry(entry).ok()?.attr_value(name).ok()?;
    let entry = match attribute(entry, gimli::DW_AT_abstract_origin) {
        Some(AttributeValue::UnitRef(origin)) => origin,
        Some(AttributeValue::DebugInfoRef(origin)) => {
            let (offset, line) = (origin.0, None);
            return Some(Declaration { offset, line });
        }
        _ => entry,
    };
    let line = attribute(entry, gimli::DW_AT_decl_line).and_then(|value| value.udata_value());
    Some(Declaration {
        offset: entry.to_debug_info_offset(&unit.header)?.0,
        line: line.and_then(|line| line.try_into().ok()),
    })
}

fn named(mut frames: Vec<Declared>, elf: &Elf<'_>, address: u64) -> Vec<Declared> {
    if frames.is_empty() {
        frames.push((Frame::unknown(), None));
    }
    // Line tables and static functions have bare names, where a mangled symbol has the whole path.
    if let Some(((outermost, declaration), symbol)) = frames.first_mut().zip(elf.symbol_at(address))
    {
        let name = &outermost.function;
        if name.raw() == Frame::UNKNOWN || (is_mangled(&symbol) && !is_mangled(name)) {
            (outermost.function, *declaration) = (symbol, None);
        }
    }
    for (frame, _) in &mut frames {
        frame.function = demangled(frame.function.clone());
    }
    // The debug information describes only one of the functions that share this code.
    if let Some(name) = folded::name(elf.symbols_at(address).map(demangled)) {
        (frames[0].0.function, frames[0].1) = (name, None);
    }
    frames
}

fn demangled(name: Text) -> Text {
    match is_mangled(&name) {
        true => (addr2line::demangle_auto(name.raw().into(), None).into_owned()).into(),
        false => name,
    }
}

/// Whether to demangle a name. Otherwise a C function `f` would become the C++ type `float`.
fn is_mangled(name: &Text) -> bool {
    name.raw().starts_with("_Z") || name.raw().starts_with("_R")
}

//! The call-frame information: where a function has its return address, at each instruction.

use std::borrow::Cow;
use std::collections::HashMap;
use std::rc::Rc;

use addr2line::gimli::{
    BaseAddresses, CfaRule, CieOrFde, DebugFrame, EhFrame, EndianSlice, FrameDescriptionEntry,
    Register, RegisterRule, RunTimeEndian, UnwindContext, UnwindSection, Vendor,
};
use object::{Object, ObjectSection};

use super::elf::Elf;
use super::machine::Step;
use super::row::Row;
use super::{aarch64, derived};

type Bytes<'d> = EndianSlice<'d, RunTimeEndian>;

/// The contents of `.debug_frame` and `.eh_frame`.
pub struct Sections<'f>([Cow<'f, [u8]>; 2]);

impl<'f> Sections<'f> {
    pub fn of(elf: &Elf<'f>) -> Self {
        Self([".debug_frame", ".eh_frame"].map(|name| {
            let section = elf.section(name);
            (section.and_then(|section| section.uncompressed_data().ok())).unwrap_or_default()
        }))
    }
}

pub struct Cfi<'d> {
    elf: &'d Elf<'d>,
    debug: Table<'d, DebugFrame<Bytes<'d>>>,
    eh: Table<'d, EhFrame<Bytes<'d>>>,
    rows: HashMap<u64, Option<Rc<Row>>>,
}

impl<'d> Cfi<'d> {
    pub fn new(elf: &'d Elf<'d>, Sections([debug, eh]): &'d Sections<'_>) -> Self {
        let mut debug = DebugFrame::new(debug, elf.byte_order());
        let mut eh = EhFrame::new(eh, elf.byte_order());
        debug.set_address_size(elf.word_size());
        eh.set_address_size(elf.word_size());
        if elf.is_aarch64() {
            // For the instruction that marks a signed return address.
            debug.set_vendor(Vendor::AArch64);
            eh.set_vendor(Vendor::AArch64);
        }
        Self {
            elf,
            debug: Table::new(elf, debug),
            eh: Table::new(elf, eh),
            rows: HashMap::new(),
        }
    }

    /// The frame of a function whose call covers this address.
    pub fn row(&mut self, address: u64) -> Option<Rc<Row>> {
        let row = self.rows.entry(address).or_insert_with(|| {
            let (_, fp) = self.elf.pointers(address);
            let row = self.debug.row(address, fp);
            let row = row.or_else(|| self.eh.row(address, fp));
            let mut row = row.or_else(|| derived::row(self.elf, address))?;
            if self.elf.is_aarch64() {
                row.links_record = aarch64::links_record(self.elf, &row.function);
            }
            Some(Rc::new(row))
        });
        row.clone()
    }

    /// The frame of a function that was interrupted here, which may be in its prologue or epilogue.
    pub fn interrupted_row(&mut self, address: u64) -> Option<Row> {
        let mut row = Row::clone(&*self.row(address)?);
        if self.elf.is_aarch64() {
            return Some(aarch64::interrupted_row(self.elf, address, row));
        }
        let (sp, _) = self.elf.pointers(address);
        match self.elf.last_step(address) {
            Some(Step::Pushed(size)) if (row.base, row.offset) == (sp, 0) => row.offset = size,
            Some(Step::Popped) => (row.base, row.offset, row.saved) = (sp, 0, Vec::new()),
            Some(Step::Restored) if row.link.is_some() => {
                (row.base, row.offset, row.saved, row.link) = (sp, 0, Vec::new(), None);
            }
            _ => {}
        }
        Some(row)
    }
}

/// One section's functions, sorted by address.
struct Table<'d, S> {
    section: S,
    bases: BaseAddresses,
    functions: Vec<FrameDescriptionEntry<Bytes<'d>>>,
}

impl<'d, S: UnwindSection<Bytes<'d>>> Table<'d, S> {
    fn new(elf: &Elf<'_>, section: S) -> Self {
        let address = |name| {
            elf.file
                .section_by_name(name)
                .map_or(0, |section| section.address())
        };
        let bases = BaseAddresses::default()
            .set_eh_frame(address(".eh_frame"))
            .set_text(address(".text"))
            .set_got(address(".got"));
        let mut functions = Vec::new();
        let mut entries = section.entries(&bases);
        // A fault costs the functions after it, whose stacks are then counted as cut.
        while let Ok(Some(entry)) = entries.next() {
            if let CieOrFde::Fde(partial) = entry {
                functions.extend(partial.parse(S::cie_from_offset));
            }
        }
        // The linker leaves discarded functions at 0.
        functions.retain(|function| function.initial_address() > 1);
        functions.sort_by_key(FrameDescriptionEntry::initial_address);
        Self {
            section,
            bases,
            functions,
        }
    }

    fn row(&self, address: u64, fp: Register) -> Option<Row> {
        let after =
            (self.functions).partition_point(|function| function.initial_address() <= address);
        let function = self.functions.get(after.checked_sub(1)?)?;
        let link = function.cie().return_address_register();
        let mut context = UnwindContext::new();
        let mut rows = function
            .rows(&self.section, &self.bases, &mut context)
            .ok()?;
        let mut found: Option<Row> = None;
        let mut has_had_pointer = false;
        while let Some(row) = rows.next_row().ok()? {
            let &CfaRule::RegisterAndOffset { register, offset } = row.cfa() else {
                continue;
            };
            if let Some(found) = &mut found {
                found.is_prologue |= register == fp && !has_had_pointer;
                continue;
            }
            has_had_pointer |= register == fp;
            if row.contains(address) {
                let saved = row.registers().filter_map(|(register, rule)| match rule {
                    RegisterRule::Offset(offset) => Some((*register, *offset)),
                    _ => None,
                });
                let (links, saved): (Vec<_>, _) =
                    saved.partition(|(register, _)| *register == link);
                found = Some(Row {
                    base: register,
                    offset,
                    link: links.first().map(|(_, place)| *place),
                    saved,
                    is_prologue: false,
                    function: function.initial_address()..function.end_address(),
                    links_record: false,
                });
            }
        }
        found
    }
}

//! Finds the addresses that the debug information of discarded functions lies over.
//!
//! A linker that drops a function, as `--gc-sections` does, keeps its debug information and gives
//! it the address 0. In a program that has code there, it cannot be told from the real code's.

use addr2line::gimli::{self, Dwarf, Reader};

use super::elf::Elf;

/// The end of the largest discarded function, or 0 if there is none.
pub fn end<R: Reader>(elf: &Elf<'_>, dwarf: &Dwarf<R>) -> gimli::Result<u64> {
    let (mut end, mut has_real_one) = (0, false);
    let mut headers = dwarf.units();
    while let Some(header) = headers.next()? {
        let unit = dwarf.unit(header)?;
        let mut entries = unit.entries();
        while let Some((_, entry)) = entries.next_dfs()? {
            if entry.tag() != gimli::DW_TAG_subprogram {
                continue;
            }
            let mut ranges = dwarf.die_ranges(&unit, entry)?;
            while let Some(range) = ranges.next()? {
                if elf.linked_address(range.begin, 0) != 0 {
                    continue;
                }
                let name = entry.attr_value(gimli::DW_AT_name)?;
                let name = name
                    .map(|name| dwarf.attr_string(&unit, name))
                    .transpose()?;
                let name = name.as_ref().map(R::to_string_lossy).transpose()?;
                let size = range.end.saturating_sub(range.begin);
                match name {
                    Some(name) if !has_real_one && elf.starts_with_function(&name, size) => {
                        has_real_one = true;
                    }
                    _ => end = end.max(range.end),
                }
            }
        }
    }
    Ok(end)
}

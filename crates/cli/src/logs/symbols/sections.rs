//! What an ELF file's sections hold: code, data among the code, and signed returns.

use itertools::Itertools;
use object::elf::SHF_EXECINSTR;
use object::{Architecture, File, Object, ObjectSection, ObjectSymbol, Section, SectionFlags};

pub fn has_flag(section: &Section<'_, '_>, flag: u32) -> bool {
    matches!(section.flags(), SectionFlags::Elf { sh_flags } if sh_flags & u64::from(flag) != 0)
}

/// AArch64: each address in the code where data or instructions start, and whether it is data.
/// They are sorted.
pub fn mapping(file: &File<'_>) -> Vec<(u64, bool)> {
    if file.architecture() != Architecture::Aarch64 {
        return Vec::new();
    }
    let is_code = |index| {
        file.section_by_index(index)
            .is_ok_and(|section| has_flag(&section, SHF_EXECINSTR))
    };
    let marks = file.symbols().filter_map(|symbol| {
        let is_data = match symbol.name().ok()?.split('.').next()? {
            "$d" => true,
            "$x" => false,
            _ => return None,
        };
        // Debug sections have such symbols too, at addresses that mean nothing.
        is_code(symbol.section_index()?).then(|| (symbol.address(), is_data))
    });
    marks
        .sorted_by_key(|&(address, is_data)| (address, !is_data))
        .collect()
}

/// AArch64: whether this code has a `paciasp` or a `pacibsp`.
pub fn signs_returns(code: &[u8]) -> bool {
    let (words, _) = code.as_chunks();
    (words.iter()).any(|word| matches!(u32::from_le_bytes(*word), 0xD503_233F | 0xD503_237F))
}

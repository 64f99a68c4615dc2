//! Names code that several functions share, as when a linker or a compiler folds identical ones.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::text::Text;

/// Generic code can be folded hundreds of times.
const MOST_NAMES: usize = 4;
const BETWEEN: &str = " or ";

/// One name for the symbols of one function's code, such as `a or b`. `None` if they have one name.
pub fn name(demangled: impl Iterator<Item = Text>) -> Option<Text> {
    let names = demangled.map(|name| name.raw().to_owned());
    let mut names = BTreeSet::from_iter(names.filter(|name| !name.contains(".localalias")));
    // A C library gives one function several names, such as `memcpy` and `__aeabi_memcpy`.
    let is_reserved = |name: &String| name.starts_with("__") || name.starts_with("_IO_");
    if !names.iter().all(is_reserved) {
        names.retain(|name| !is_reserved(name));
    }
    let shown = names.iter().take(MOST_NAMES).join(BETWEEN);
    match names.len() {
        0 | 1 => None,
        2..=MOST_NAMES => Some(shown.into()),
        count => Some(format!("{shown} or {} more", count - MOST_NAMES).into()),
    }
}

/// The names that [`name`] shows, or the one name of a function that is not folded.
pub fn shown(name: &str) -> impl Iterator<Item = &str> {
    name.split(BETWEEN).filter(|part| !part.ends_with(" more"))
}

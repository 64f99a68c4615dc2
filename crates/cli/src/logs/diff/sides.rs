//! The names of the two logs in a comparison.

pub const SIDES: [&str; 2] = ["old", "new"];

/// Both runs' caveats, each with `old:` or `new:` before it.
pub fn by_side(caveats: [Vec<String>; 2]) -> Vec<String> {
    let named = |side: usize| {
        caveats[side]
            .iter()
            .map(move |caveat| format!("{}: {caveat}", SIDES[side]))
    };
    named(0).chain(named(1)).collect()
}

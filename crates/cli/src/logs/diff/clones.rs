//! Finds the function of which a compiler made a copy. Which copies exist, and their numbers,
//! change with unrelated code.

const KINDS: [&str; 4] = ["constprop", "isra", "part", "cold"];

/// The name less the suffixes of copies, as in `f.isra.0.cold` or `f(int) [clone .part.1]`.
pub fn original(mut name: &str) -> &str {
    while let Some(shorter) = without_suffix(name) {
        name = shorter;
    }
    name
}

fn without_suffix(name: &str) -> Option<&str> {
    if let Some((function, suffix)) = name
        .strip_suffix(']')
        .and_then(|rest| rest.rsplit_once(" [clone "))
    {
        return original(suffix).is_empty().then_some(function);
    }
    let unnumbered = match name.rsplit_once('.')? {
        (rest, number) if number.parse::<u64>().is_ok() => rest,
        _ => name,
    };
    let (function, kind) = unnumbered.rsplit_once('.')?;
    KINDS.contains(&kind).then_some(function)
}

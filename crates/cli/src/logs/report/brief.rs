//! Shorter names for tables. The other formats keep them whole.

use std::path::Path;

const WIDEST_FUNCTION: usize = 80;
const WIDEST_FILE: usize = 50;

/// Leaves out generic arguments, innermost first, until the name fits or has none left.
pub fn function(name: &str) -> String {
    let mut brief: String = name.into();
    for depth in (0..3).rev() {
        if brief.len() > WIDEST_FUNCTION {
            brief = elided(name, depth).unwrap_or(brief);
        }
    }
    brief
}

/// With `..` for the arguments below `depth`. `None` if the brackets do not pair, as with
/// `operator<`.
fn elided(name: &str, depth: usize) -> Option<String> {
    // The bracket that opens `<T as Trait>::f` holds no arguments.
    let mut kept_depth = depth + usize::from(name.starts_with('<'));
    let (mut brief, mut open, mut previous) = (String::new(), 0_usize, ' ');
    for letter in name.chars() {
        if letter == '>' && previous != '-' {
            open = open.checked_sub(1)?;
            kept_depth = if open == 0 { depth } else { kept_depth };
        }
        if open <= kept_depth {
            brief.push(letter);
        }
        if letter == '<' {
            brief.push_str(if open == kept_depth { ".." } else { "" });
            open += 1;
        }
        previous = letter;
    }
    (open == 0).then_some(brief)
}

/// Relative to the working directory if it is below it, and without as much of its start as it
/// takes to fit.
pub fn file(path: &str) -> String {
    let here = std::env::current_dir().ok();
    let relative = here.and_then(|here| Path::new(path).strip_prefix(here).ok()?.to_str());
    let path = relative.unwrap_or(path);
    let mut tails = path.match_indices(['/', '\\']).map(|(at, _)| &path[at..]);
    let tail = tails.find(|tail| tail.len() + "...".len() <= WIDEST_FILE);
    match tail {
        Some(tail) if path.len() > WIDEST_FILE => format!("...{tail}"),
        _ => path.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_go_from_the_inside_out() {
        let name = "<Map<Iter<u8>, fn() -> u8> as Iterator>::fold::<Sum<u8>>";
        assert_eq!(function(name), name);
        assert_eq!(
            elided(name, 1).unwrap(),
            "<Map<Iter<..>, fn() -> u8> as Iterator>::fold::<Sum<..>>"
        );
        assert_eq!(
            elided(name, 0).unwrap(),
            "<Map<..> as Iterator>::fold::<..>"
        );
        assert_eq!(function(&format!("f<A<{}>>", "b".repeat(80))), "f<A<..>>");
    }

    #[test]
    fn an_operator_is_no_bracket() {
        for operator in ["<", ">>"] {
            let name = format!("{}<int>::operator{operator}(int)", "a".repeat(80));
            assert_eq!(function(&name), name);
        }
    }

    #[test]
    fn a_path_keeps_its_end() {
        let here = std::env::current_dir().unwrap();
        assert_eq!(file(here.join("game.rs").to_str().unwrap()), "game.rs");
        assert_eq!(
            file(&format!("/{}/src/cmp.rs", "a".repeat(50))),
            ".../src/cmp.rs"
        );
    }
}

//! Finds the name that a typo was meant to be. Where it may have meant another, there is none.

use std::collections::HashSet;

use itertools::Itertools;

/// A line that offers the one of `names` that `typed` is a slip for, or else nothing.
pub fn suggest<'n>(typed: &str, names: impl Iterator<Item = &'n str>) -> String {
    let names = Vec::from_iter(names);
    let vocabulary = Vocabulary::new(names.iter().copied());
    let slips = names.iter().filter(|name| vocabulary.is_slip(typed, name));
    offer(slips.unique_by(|name| folded(name)).exactly_one().ok())
}

pub fn offer(name: Option<&&str>) -> String {
    name.map(|name| format!("\nhelp: the nearest valid name is {name}"))
        .unwrap_or_default()
}

/// The name in upper case with `_` for `-`, for comparing.
pub fn folded(name: &str) -> String {
    name.to_ascii_uppercase().replace('-', "_")
}

/// The words that valid names are made of. Whoever types one of them means it.
pub struct Vocabulary(HashSet<String>);

impl Vocabulary {
    pub fn new<'n>(names: impl Iterator<Item = &'n str>) -> Self {
        Self(names.flat_map(words).collect())
    }

    /// Whether `typed` has the words of `name`, but for their separators or for a slip in each.
    pub fn is_slip(&self, typed: &str, name: &str) -> bool {
        let (typed, name) = (words(typed), words(name));
        let is_alike = |(typed, word): (&String, &String)| {
            is_same_noun(typed, word) || (!self.0.contains(typed) && is_misspelt(typed, word))
        };
        typed.concat() == name.concat()
            || (typed.len() == name.len() && typed.iter().zip(&name).all(is_alike))
    }
}

fn words(name: &str) -> Vec<String> {
    folded(name).split(['_', ' ']).map(String::from).collect()
}

/// Whether they are the same, or one is the other's plural.
fn is_same_noun(one: &str, other: &str) -> bool {
    let is_plural = |long: &str, short: &str| {
        short.len() >= 4 && matches!(long.strip_prefix(short), Some("S" | "ES"))
    };
    one == other || is_plural(one, other) || is_plural(other, one)
}

/// One edit is no slip where it may change the meaning: in a number, as from `L1` to `L2`; in the
/// first letter, as from `DTLB` to `ITLB`; or in an abbreviation, as from `DCM` to `DCA`.
fn is_misspelt(typed: &str, word: &str) -> bool {
    let digits = |text: &str| String::from_iter(text.chars().filter(char::is_ascii_digit));
    let is_numbered = !digits(word).is_empty();
    let lacks_suffix = is_numbered && word.strip_suffix(char::is_alphabetic) == Some(typed);
    let has_o_for_zero = is_numbered && typed.replace('O', "0") == word;
    let is_near = word.len() >= 5
        && typed.chars().next() == word.chars().next()
        && digits(typed) == digits(word)
        && strsim::osa_distance(typed, word) <= 1 + usize::from(word.len() >= 10);
    lacks_suffix || has_o_for_zero || is_near
}

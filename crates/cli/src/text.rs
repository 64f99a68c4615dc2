//! Safe printing of names from a log or an ELF file, and formatting of numbers.

use std::fmt::{self, Write};

use itertools::Itertools;
use serde::Serialize;
use tickmark::Count;
use tickmark::report::Figure;

/// A name from a file. It prints with escapes for whatever could steer a terminal or break XML,
/// and serializes as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Text(String);

impl Text {
    /// Decodes a name. Bytes that are not UTF-8 become escapes, so different names stay different.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut text = String::new();
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
        }
        Self(text)
    }

    pub fn of_path(path: &std::path::Path) -> Self {
        Self(path.display().to_string())
    }

    /// The name without escapes: for comparing, not for printing.
    pub fn raw(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            _ if !is_hazard(letter) => f.write_char(letter),
            ..='\u{ff}' => write!(f, "\\x{:02x}", u32::from(letter)),
            _ => write!(f, "{}", letter.escape_unicode()),
        })
    }
}

/// Whether it is a control, a line separator, a change of writing direction, or forbidden in XML.
pub fn is_hazard(letter: char) -> bool {
    letter.is_control()
        || matches!(
            letter,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
        )
        || matches!(letter, '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

pub fn joined(items: impl IntoIterator<Item = impl fmt::Display>, separator: &str) -> String {
    items.into_iter().join(separator)
}

/// The number with thousands separators.
pub fn grouped(number: u64) -> String {
    Figure(Count::new(number)).to_string()
}

/// A number and its noun, such as `1 record` or `2,000 records`.
pub fn counted(number: u64, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", grouped(number))
}

/// A clock for a heading, such as ` at 700 MHz`.
pub fn at(clock_hz: Option<u64>) -> String {
    clock_hz.map_or_else(String::new, |hz| format!(" at {} MHz", hz as f64 / 1e6))
}

/// `part` as a percentage of `whole`, or `None` if `whole` is 0.
pub fn percent(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| 100.0 * part as f64 / whole as f64)
}

pub fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent: Option<f64> = text.strip_suffix('%').unwrap_or(text).parse().ok();
    let percent = percent.filter(|percent| percent.is_finite() && *percent >= 0.0);
    percent.ok_or("expected a percentage of 0 or more, such as 5 or 2.5")
}

/// A sum that stops at the largest number, since a log may hold any.
pub fn sum(terms: impl IntoIterator<Item = u64>) -> u64 {
    terms.into_iter().fold(0, u64::saturating_add)
}

/// The mean of a total over so many frames, to the nearest whole number.
pub fn rounded(total: u64, frames: u64) -> u64 {
    total / frames + u64::from(total % frames >= frames.div_ceil(2))
}

/// The items whose conditions hold, such as the caveats that apply.
pub fn applicable<T, const N: usize>(items: [(bool, T); N]) -> impl Iterator<Item = T> {
    (items.into_iter()).filter_map(|(applies, item)| applies.then_some(item))
}

//! The path `-`, which stands for standard input or output.

use std::path::Path;

use crate::text::Text;

pub const DASH: &str = "-";

pub fn is_dash(path: &Path) -> bool {
    path == Path::new(DASH)
}

/// What messages call an input.
pub fn input_name(path: &Path) -> String {
    match is_dash(path) {
        true => "standard input".into(),
        false => Text::of_path(path).to_string(),
    }
}

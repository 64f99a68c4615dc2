//! A place in a program's source.

use crate::text::Text;

/// A function, and the line within it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Frame {
    pub line: Option<(Text, u32)>,
    pub function: Text,
}

impl Frame {
    pub(super) const UNKNOWN: &str = "[unknown]";

    pub(super) fn unknown() -> Self {
        Self {
            function: Self::UNKNOWN.into(),
            line: None,
        }
    }
}

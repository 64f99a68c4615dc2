//! A range of frames, by their numbers.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

/// The numbers of the first frame and the last.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FrameRange {
    pub first: u64,
    pub last: u64,
}

impl FrameRange {
    pub const ALL: Self = Self::new(0, u64::MAX);

    pub const fn new(first: u64, last: u64) -> Self {
        Self { first, last }
    }

    /// How many frames it has, as far as that can be counted.
    pub fn count(self) -> u64 {
        (self.last - self.first).saturating_add(1)
    }

    pub fn holds(self, other: Self) -> bool {
        self.within(other) == Some(other)
    }

    /// The shortest that has both.
    pub fn with(self, other: Self) -> Self {
        Self::new(self.first.min(other.first), self.last.max(other.last))
    }

    /// The frames that both have, if any.
    pub fn within(self, other: Self) -> Option<Self> {
        let (first, last) = (self.first.max(other.first), self.last.min(other.last));
        (first <= last).then_some(Self { first, last })
    }
}

/// Prints as `frames 70 to 80`, or as `frame 77`.
impl fmt::Display for FrameRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.first == self.last {
            true => write!(f, "frame {}", self.first),
            false => write!(f, "frames {} to {}", self.first, self.last),
        }
    }
}

impl FromStr for FrameRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let last = match last {
            "" => Ok(u64::MAX),
            _ => last.parse(),
        };
        match (first.parse(), last) {
            (Ok(first), Ok(last)) if first <= last => Ok(Self { first, last }),
            _ => Err("expected frames such as 70-80, 1000- or 77"),
        }
    }
}

//! The sign that a record is from another run.

use std::fmt;

/// The error for a record that contradicts earlier ones, and so is from another run.
#[derive(Debug)]
pub struct Clash(pub &'static str);

impl fmt::Display for Clash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

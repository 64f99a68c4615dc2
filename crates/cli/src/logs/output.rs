//! Warnings and headings for the commands that read logs.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, Write};

use super::model::Boot;
use crate::text::at;

thread_local! {
    /// What [`tell`] has been given within [`quietly`].
    static UNTOLD: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// Gives the warnings and notes of some work, which would spoil a screen if they were printed.
pub fn quietly<T>(work: impl FnOnce() -> T) -> (T, Vec<String>) {
    UNTOLD.set(Some(Vec::new()));
    (work(), UNTOLD.take().unwrap_or_default())
}

/// Prints a warning or a note on standard error, unless that is closed.
pub fn tell(level: &str, message: impl Display) {
    UNTOLD.with_borrow_mut(|untold| match untold {
        Some(untold) => untold.push(message.to_string()),
        None => _ = writeln!(io::stderr(), "{level}: {message}"),
    });
}

/// Prints a title, with its caveats under it.
pub fn heading(title: &str, caveats: &[String], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{title}")?;
    caveats
        .iter()
        .try_for_each(|caveat| writeln!(out, "  ! {caveat}"))
}

/// Prints the heading of the boot at this position among those shown.
pub fn boot_heading(boots: &[&Boot], position: usize, out: &mut dyn Write) -> io::Result<()> {
    let boot = boots[position];
    if position > 0 {
        writeln!(out)?;
    }
    if !Boot::are_one_run(boots) {
        write!(out, "boot {}: ", boot.number)?;
    }
    let title = format!("{}{}{}", boot.core_name(), boot.origin, at(boot.clock_hz));
    heading(&title, &boot.caveats(), out)
}

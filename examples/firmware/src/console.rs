//! Prints to the board's UART or debug output.

use core::fmt;

use crate::boards;

/// The board's serial port, or its emulator's log.
#[derive(Clone, Copy, Debug)]
pub struct Console;

impl Console {
    /// Prints text without any of the formatting machinery.
    pub fn print(text: &str) {
        boards::write(text.as_bytes());
    }

    #[doc(hidden)]
    pub fn print_line(line: fmt::Arguments<'_>) {
        if fmt::write(&mut Self, line).is_err() {
            Self::print("<formatting failed>");
        }
        Self::print("\n");
    }
}

impl fmt::Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        Self::print(text);
        Ok(())
    }
}

/// Prints a line on the [`Console`].
#[macro_export]
macro_rules! println {
    () => {
        $crate::Console::print("\n")
    };
    ($($format:tt)+) => {
        $crate::Console::print_line(::core::format_args!($($format)+))
    };
}

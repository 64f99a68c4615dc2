//! Compiles the recipe in the file that `RECIPE` names, with stand-ins for the reader's own code.

#![no_std]
#![allow(dead_code, reason = "it is only type-checked")]

/// Stands in for `std`'s, which would take longer to compile than all the rest.
macro_rules! println {
    ($($argument:tt)*) => {{ let _ = format_args!($($argument)*); }};
}

fn update_world() {}

include!(env!("RECIPE"));

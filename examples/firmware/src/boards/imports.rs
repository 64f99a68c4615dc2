//! Stands in for an SDK's stub library. A backend that misspells an import fails to link.

/// Defines each name as a function that only returns. The runner does the work on the way.
macro_rules! stubs {
    ($preamble:literal, $return:literal; $($name:ident)*) => {
        core::arch::global_asm!(
            ".pushsection .imports, \"ax\"",
            $preamble,
            $(
                concat!(".global ", stringify!($name)),
                concat!(".type ", stringify!($name), ", \"function\""),
                concat!(stringify!($name), ": ", $return),
            )*
            ".popsection",
        );
    };
}
pub(super) use stubs;

//! Compiles the filled scaffolds, which the file that `PAGES` names has as modules.

#![allow(
    clippy::redundant_closure,
    dead_code,
    unreachable_code,
    unused_imports,
    unused_mut,
    unused_variables,
    reason = "an example shows only part of a program"
)]

mod reader;
mod sdks;

include!(env!("PAGES"));

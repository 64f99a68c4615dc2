//! The family's cores, one file each.

mod common;

pub mod cortex_a53;
pub mod cortex_a7;
pub mod cortex_a9;
pub mod generic;

pub use cortex_a7::CortexA7;
pub use cortex_a9::CortexA9;
pub use cortex_a53::CortexA53;
pub use generic::Armv7;

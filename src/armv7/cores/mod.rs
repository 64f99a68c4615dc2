//! The family's cores, one file each.

mod cortex_r;

pub mod cortex_a15;
pub mod cortex_a17;
pub mod cortex_a5;
pub mod cortex_a53;
pub mod cortex_a7;
pub mod cortex_a72;
pub mod cortex_a8;
pub mod cortex_a9;
pub mod cortex_r4;
pub mod cortex_r5;
pub mod generic;

pub use cortex_a5::CortexA5;
pub use cortex_a7::CortexA7;
pub use cortex_a8::CortexA8;
pub use cortex_a9::CortexA9;
pub use cortex_a15::CortexA15;
pub use cortex_a17::CortexA17;
pub use cortex_a53::CortexA53;
pub use cortex_a72::CortexA72;
pub use cortex_r4::CortexR4;
pub use cortex_r5::CortexR5;
pub use generic::Armv7;

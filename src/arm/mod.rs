//! What the ARM families share.

#[cfg(any(doc, native = "arm"))]
pub(crate) mod calling;
pub(crate) mod events;
#[cfg(any(doc, native = "arm"))]
pub(crate) mod native;
pub(crate) mod presets;
pub(crate) mod regs;

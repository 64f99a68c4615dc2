//! The traits that tie a core's type to its model.

use super::chip::Spec;
use crate::Core;

/// A core that [`Cpu`](super::Cpu) can model: every core of this crate.
pub trait Model: Core + Described + super::driven::Driven {}

/// A core with a description of its hardware. This seals [`Model`]: the crate does not export it.
pub trait Described {
    const SPEC: &'static Spec;
}

/// Describes each core as a base `Spec` and the fields in which the core differs from it.
macro_rules! models {
    ($($core:ty = $base:ident { $($field:ident: $value:expr),* $(,)? })*) => {$(
        impl $crate::mock::model::Described for $core {
            const SPEC: &'static Spec = &Spec { $($field: $value,)* ..$base };
        }
    )*};
}
pub(super) use models;

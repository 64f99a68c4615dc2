//! Proof that ScePerf is loaded, and which of its calls work.

use crate::console::check;
use crate::{Error, Feature};

/// A ScePerf module that is known to have loaded.
///
/// It is taken for the older replacement module, which has no time base and whose software
/// increment is broken, until the two `with_` methods say otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Module {
    pub(super) has_time_base: bool,
    pub(super) has_software_increment: bool,
}

impl Module {
    /// From what `sceKernelLoadStartModule` returned, and the status that it stored.
    ///
    /// # Errors
    /// [`Error::System`] if either is negative, and [`Error::Lacks`] if the module did not stay.
    pub fn started(id: i32, status: i32) -> Result<Self, Error> {
        check(id)?;
        Self::loaded(status)
    }

    /// From what `sceSysmoduleLoadModule` returned, on a unit where the stock module loads.
    ///
    /// # Errors
    /// [`Error::System`] if it is negative, and [`Error::Lacks`] if it is anything else but 0.
    pub fn loaded(result: i32) -> Result<Self, Error> {
        check(result)?;
        if result != 0 {
            return Err(Error::Lacks(Feature::SystemModule));
        }
        Ok(Self {
            has_time_base: false,
            has_software_increment: false,
        })
    }

    /// Says that the module exports the two time base calls.
    #[must_use]
    pub const fn with_time_base(mut self) -> Self {
        self.has_time_base = true;
        self
    }

    /// Says that the module's software increment works.
    #[must_use]
    pub const fn with_software_increment(mut self) -> Self {
        self.has_software_increment = true;
        self
    }
}

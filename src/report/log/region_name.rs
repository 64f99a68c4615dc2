//! The fields that name a region.

use core::fmt;

use super::wire::Record;
use crate::profile::Name;

impl Record<'_> {
    /// Writes a region's name. A function's is its address, which an older reader shows as it is.
    pub(super) fn region_name(&mut self, name: Name) -> fmt::Result {
        let Some(address) = name.as_function() else {
            self.bytes("name", name.as_bytes())?;
            return self.unless_zero("wait", name.is_wait().into());
        };
        self.text("name", &name)?;
        self.number("function", address as u64)
    }
}

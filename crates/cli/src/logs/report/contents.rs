//! What a report shows of one boot, in whichever format.

use super::flat::Flat;
use super::hot::Sampled;
use crate::logs::model::Boot;

/// A boot, with its samples looked up.
pub struct Report<'b> {
    pub boot: &'b Boot,
    pub samplings: Vec<Sampled<'b>>,
    /// Present if its profiles are to be shown by name.
    pub flat: Option<Flat>,
}

//! What a log says of the program that wrote it.

/// The contents of a `program` record. Addresses are those that the program ran at.
#[derive(Clone, Debug, PartialEq)]
pub struct Build {
    pub anchor: u64,
    /// ARM: the address of a variable, which shows how far the data moved.
    pub data: Option<u64>,
    /// The GNU build ID.
    pub id: Option<Vec<u8>>,
    pub parts: Vec<Part>,
}

/// A stretch of code, and its fingerprints.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub start: u64,
    pub size: u64,
    pub calls: u32,
    pub code: u32,
    /// Only PowerPC code has this one.
    pub fixed: Option<u32>,
}

//! What a log says of the program that wrote it.

/// The contents of a `program` record. Addresses are those that the program ran at.
#[derive(Debug, PartialEq)]
pub struct Build {
    pub anchor: u64,
    pub parts: Vec<Part>,
}

/// A stretch of code, and its fingerprints.
#[derive(Debug, PartialEq)]
pub struct Part {
    pub start: u64,
    pub size: u64,
    pub calls: u32,
    pub code: u32,
}

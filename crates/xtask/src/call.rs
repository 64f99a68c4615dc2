//! The JSON that `model trace` prints and the tasks read.

use serde::{Deserialize, Serialize};
use serde_tuple::{Deserialize_tuple, Serialize_tuple};

/// One call of a function.
#[derive(Deserialize, Serialize)]
pub struct Call {
    pub name: String,
    pub address: u32,
    pub size: u32,
    pub stack: u32,
    pub result: u32,
    pub executed: Vec<Executed>,
}

/// One executed instruction. It goes as an array, since a trace has a million of them.
#[derive(Deserialize_tuple, Serialize_tuple)]
pub struct Executed {
    pub address: u32,
    pub size: u32,
    pub word: u32,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Read,
    Write,
    Barrier,
    Branch,
    Other,
}

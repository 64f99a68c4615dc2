//! What a sample holds of its stack, before a program gives it meaning.

use serde::{Deserialize, Serialize};

/// How the device found a stack's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Walk {
    LinkRegister,
    BackChain,
    /// `height` is the frame pointer less the stack pointer.
    FramePointers {
        height: u64,
    },
    Copy {
        sp: u64,
        fp: u64,
    },
    /// A later version's.
    Unknown,
}

/// Why a stack lacks callers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Cut {
    Deep,
    Broken,
    LinkOnly,
    /// A function has no frame record, or no call-frame information.
    Undescribed,
    /// The handler took 64-bit code for 32-bit code, or the reverse.
    WordSize,
}

impl Cut {
    /// Its key in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Deep => "depth",
            Self::Broken => "broken",
            Self::LinkOnly => "link_register",
            Self::Undescribed => "undescribed",
            Self::WordSize => "word_size",
        }
    }

    pub fn cause(self) -> &'static str {
        match self {
            Self::Deep => "at the depth limit",
            Self::Broken => "where the walk left the stack or met no return address",
            Self::LinkOnly => "since only the link register was kept",
            Self::Undescribed => "by a function with no frame pointer or call-frame information",
            Self::WordSize => {
                "since its words are not as wide as the program's: 64-bit code needs the wide calls"
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stack {
    pub walk: Walk,
    /// Whether its words have 64 bits.
    pub is_wide: bool,
    /// `None` if the walk reached the outermost frame.
    pub cut: Option<Cut>,
    pub link: u64,
    pub words: Vec<u64>,
}

//! What a sample holds of its stack, before a program gives it meaning.

/// How the device found a stack's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cut {
    Deep,
    Broken,
    LinkOnly,
    /// A function has no frame record, or no call-frame information.
    Undescribed,
}

impl Cut {
    /// Its key in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Deep => "depth",
            Self::Broken => "broken",
            Self::LinkOnly => "link_register",
            Self::Undescribed => "undescribed",
        }
    }

    pub fn cause(self) -> &'static str {
        match self {
            Self::Deep => "at the depth limit",
            Self::Broken => "where the walk left the stack or met no return address",
            Self::LinkOnly => "since only the link register was kept",
            Self::Undescribed => "by a function with no frame pointer or call-frame information",
        }
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Stack {
    pub walk: Walk,
    /// `None` if the walk reached the outermost frame.
    pub cut: Option<Cut>,
    pub link: u64,
    pub words: Vec<u64>,
}

//! The names that recipes take from crates that only build with their SDKs.
//!
//! These let our part of a recipe be checked. They prove nothing about the real crates.

pub mod ctru {
    pub mod prelude {
        use std::cell::{RefCell, RefMut};
        use std::io::Result;

        pub struct Apt;
        pub struct Console;
        pub struct Gfx {
            pub top_screen: RefCell<()>,
        }

        impl Apt {
            pub fn new() -> Result<Self> {
                Ok(Self)
            }

            pub fn main_loop(&self) -> bool {
                false
            }
        }

        impl Console {
            pub fn new(screen: RefMut<'_, ()>) -> Self {
                Self
            }
        }

        impl Gfx {
            pub fn new() -> Result<Self> {
                let top_screen = RefCell::new(());
                Ok(Self { top_screen })
            }

            pub fn wait_for_vblank(&self) {}
        }
    }
}

pub mod ogc_rs {
    pub mod prelude {
        pub struct Video;

        impl Video {
            pub fn wait_vsync() {}
        }
    }
}

pub mod wut {
    pub mod prelude {
        pub use attributes::main;
    }

    pub mod process {
        pub fn running() -> bool {
            false
        }
    }
}

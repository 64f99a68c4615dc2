//! Lets a native monitor's type be named in a build for another architecture, such as a PC's.
//!
//! Its constructors refuse there, so no value of it exists, and none of these methods can run.

/// The required methods of a coprocessor or a system.
macro_rules! never_called {
    ($(fn $name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {$(
        fn $name(self $(, _: $argument)*) $(-> $result)? {
            Default::default()
        }
    )*};
}

/// Constructors that fail with [`Error::OtherArchitecture`](crate::Error::OtherArchitecture).
macro_rules! refusing {
    ($(fn $name:ident($($argument:ty),*);)*) => {$(
        /// Fails, since the program is built for another architecture.
        ///
        /// # Errors
        /// Always [`OtherArchitecture`](crate::Error::OtherArchitecture).
        ///
        /// # Safety
        /// Any call is safe here. It is `unsafe` as it is on its own machine.
        #[allow(unsafe_code)]
        pub unsafe fn $name($(_: $argument),*) -> Result<Self, $crate::Error> {
            Err($crate::Error::OtherArchitecture)
        }
    )*};
}

/// All that a family needs: `$core` is its cores' trait.
macro_rules! family {
    ($core:ident; constructors { $($constructors:tt)* } methods { $($methods:tt)* }) => {
        impl<C: super::$core> super::Monitor<C> {
            $crate::driver::foreign::refusing! { $($constructors)* }
        }

        impl $crate::InterruptMask for super::Native {
            fn masked<R>(self, body: impl FnOnce() -> R) -> R {
                body()
            }
        }

        impl super::Coprocessor for super::Native {
            $crate::driver::foreign::never_called! { $($methods)* }
        }
    };
}

pub(crate) use {family, never_called, refusing};

//! Gives a family's registers types, with `tock-registers`.

#[doc(inline)]
pub use crate::{__mask as mask, __typed_registers as typed_registers};

/// Declares a struct for each line `Name: access Layout;`, which reaches `Register::Name` through a
/// `Coprocessor` with `read` and `write` methods. Both of those names must be in scope.
///
/// The words have 32 bits, unless the list begins with `u64;`.
///
/// The access is `read_only`, `write_only`, `read_write` or `write_one`.
/// A `write_one` register has bits that act when 1 is written. It gets a plain `write` and not
/// `Writeable`, which would bring a `modify` that writes those bits back.
#[doc(hidden)]
#[macro_export]
macro_rules! __typed_registers {
    (u64; $($rows:tt)*) => { $crate::driver::regs::typed_registers!(@rows u64; $($rows)*); };
    ($($(#[$doc:meta])* $name:ident $(($index:ty))?: $access:ident $layout:ty;)*) => {
        $crate::driver::regs::typed_registers!(
            @rows u32; $($(#[$doc])* $name $(($index))?: $access $layout;)*
        );
    };
    (@rows $word:ty; $($(#[$doc:meta])* $name:ident $(($index:ty))?: $access:ident $layout:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<B>(pub B $(, pub $index)?);

        impl<B> $name<B> {
            #[inline(always)]
            const fn register(&self) -> Register {
                Register::$name $(({ let index: $index = self.1; index }))?
            }
        }

        $crate::driver::regs::typed_registers!(@$access $name, $word, $layout);
    )*};
    (@read_only $name:ident, $word:ty, $layout:ty) => {
        impl<B: Coprocessor> $crate::tock_registers::interfaces::Readable for $name<B> {
            type T = $word;
            type R = $layout;

            #[inline(always)]
            fn get(&self) -> $word {
                self.0.read(self.register())
            }
        }
    };
    (@write_only $name:ident, $word:ty, $layout:ty) => {
        impl<B: Coprocessor> $crate::tock_registers::interfaces::Writeable for $name<B> {
            type T = $word;
            type R = $layout;

            #[inline(always)]
            fn set(&self, value: $word) {
                self.0.write(self.register(), value);
            }
        }
    };
    (@read_write $name:ident, $word:ty, $layout:ty) => {
        $crate::driver::regs::typed_registers!(@read_only $name, $word, $layout);
        $crate::driver::regs::typed_registers!(@write_only $name, $word, $layout);
    };
    (@write_one $name:ident, $word:ty, $layout:ty) => {
        $crate::driver::regs::typed_registers!(@read_only $name, $word, $layout);

        impl<B: Coprocessor> $name<B> {
            /// Writes these fields, and zero to the rest. There is no `modify`, which would act on
            /// every bit that read as 1.
            #[inline(always)]
            pub fn write(&self, fields: $crate::tock_registers::fields::FieldValue<$word, $layout>) {
                self.0.write(self.register(), fields.value);
            }
        }
    };
}

/// The bits of these fields, in place, as a constant.
#[doc(hidden)]
#[macro_export]
macro_rules! __mask {
    ($($field:expr),+) => {
        $(($field.mask << $field.shift))|+
    };
}

/// `word` with the bits of `mask` all set or all clear.
#[inline(always)]
pub const fn with_bits(word: u32, mask: u32, set: bool) -> u32 {
    if set { word | mask } else { word & !mask }
}

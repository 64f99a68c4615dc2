//! Typed handles on a family's registers, for its `regs` module.

/// Declares one struct for each named `Register` variant, over the family's `Coprocessor`.
///
/// A `write_one` register has bits that act when 1 is written. It gets a plain `write` and not
/// `Writeable`, which would bring a `modify` that writes those bits back.
macro_rules! typed_registers {
    ($($(#[$doc:meta])* $name:ident $(($index:ty))?: $access:ident $layout:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<B>(pub B $(, pub $index)?);

        impl<B> $name<B> {
            #[inline(always)]
            const fn register(&self) -> Register {
                Register::$name $(({ let index: $index = self.1; index }))?
            }
        }

        $crate::driver::regs::typed_registers!(@$access $name, $layout);
    )*};
    (@read_only $name:ident, $layout:ty) => {
        impl<B: Coprocessor> tock_registers::interfaces::Readable for $name<B> {
            type T = u32;
            type R = $layout;

            #[inline(always)]
            fn get(&self) -> u32 {
                self.0.read(self.register())
            }
        }
    };
    (@write_only $name:ident, $layout:ty) => {
        impl<B: Coprocessor> tock_registers::interfaces::Writeable for $name<B> {
            type T = u32;
            type R = $layout;

            #[inline(always)]
            fn set(&self, value: u32) {
                self.0.write(self.register(), value);
            }
        }
    };
    (@read_write $name:ident, $layout:ty) => {
        $crate::driver::regs::typed_registers!(@read_only $name, $layout);
        $crate::driver::regs::typed_registers!(@write_only $name, $layout);
    };
    (@write_one $name:ident, $layout:ty) => {
        $crate::driver::regs::typed_registers!(@read_only $name, $layout);

        impl<B: Coprocessor> $name<B> {
            /// Writes these fields, and zero to the rest. There is no `modify`, which would act on
            /// every bit that read as 1.
            #[inline(always)]
            pub fn write(&self, fields: tock_registers::fields::FieldValue<u32, $layout>) {
                self.0.write(self.register(), fields.value);
            }
        }
    };
}
pub(crate) use typed_registers;

/// The bits of these fields, in place, as a constant.
macro_rules! mask {
    ($($field:expr),+) => {
        $(($field.mask << $field.shift))|+
    };
}
pub(crate) use mask;

/// `word` with the bits of `mask` all set or all clear.
#[inline(always)]
pub(crate) const fn with_bits(word: u32, mask: u32, set: bool) -> u32 {
    if set { word | mask } else { word & !mask }
}

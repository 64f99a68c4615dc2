//! In place of `native.rs` on another architecture, so that a program still compiles there.

use super::Register;

crate::driver::foreign::family! {
    Armv7Core;
    constructors {
        fn native();
        fn native_user_mode();
    }
    methods {
        fn read(Register) -> u32;
        fn write(Register, u32);
        fn barrier();
        fn is_privileged() -> bool;
        fn spin(u32);
    }
}

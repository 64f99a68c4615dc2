//! How a program starts and ends. Its last line is always `verdict: pass` or `verdict: fail`.

use crate::{Console, boards, println};

/// What `main` usually returns. `?` on any error prints it and fails the run.
pub type Outcome<T = ()> = Result<T, Failure>;

/// A failure whose cause has been printed.
#[derive(Clone, Copy, Debug)]
pub struct Failure;

impl<E: core::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        println!("error: {error}");
        Self
    }
}

/// What `main` may return.
pub trait Verdict {
    /// Whether the run passed.
    fn passed(self) -> bool;
}

impl Verdict for Outcome {
    fn passed(self) -> bool {
        self.is_ok()
    }
}

impl Verdict for bool {
    fn passed(self) -> bool {
        self
    }
}

/// Names the function that the board runs once it has started.
#[macro_export]
macro_rules! entry {
    ($main:path) => {
        #[unsafe(no_mangle)]
        extern "C" fn firmware_main() -> ! {
            $crate::run($main)
        }
    };
}

/// Prints the message and returns a [`Failure`].
#[macro_export]
macro_rules! fail {
    ($($message:tt)+) => {{
        $crate::println!("failed: {}", ::core::format_args!($($message)+));
        return Err($crate::Failure);
    }};
}

/// [`fail!`], unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            $crate::fail!($($message)+);
        }
    };
}

#[doc(hidden)]
pub fn run<V: Verdict>(main: fn() -> V) -> ! {
    // SAFETY: `entry!` calls this once, straight from the start-up code.
    unsafe { boards::init() };
    finish(main().passed())
}

pub(crate) fn finish(passed: bool) -> ! {
    Console::print(if passed {
        "verdict: pass\n"
    } else {
        "verdict: fail\n"
    });
    boards::exit()
}

#[cfg(not(feature = "linux"))]
#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    println!("{info}");
    finish(false)
}

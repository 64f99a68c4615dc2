//! The known loop.

#![allow(unsafe_code)]

/// Runs `turns` turns of a load, a subtraction and a branch.
pub fn spin(turns: u32) {
    if turns > 0 {
        run(turns as usize, &0);
    }
}

/// Defines `run` for the first architecture that matches.
macro_rules! loops {
    ($($condition:meta => $($line:literal)+;)*) => {
        cfg_if::cfg_if! {
            $(if #[cfg($condition)] {
                fn run(turns: usize, word: &usize) {
                    // SAFETY: it only reads `word`.
                    unsafe {
                        std::arch::asm!(
                            $($line,)+
                            turns = inout(reg) turns => _,
                            word = in(reg) word,
                            value = out(reg) _,
                            options(nostack, readonly),
                        );
                    }
                }
            } else)* {
                fn run(turns: usize, word: &usize) {
                    for _ in 0..turns {
                        // SAFETY: a reference is valid to read.
                        unsafe { std::ptr::read_volatile(word) };
                    }
                }
            }
        }
    };
}

loops! {
    any(target_arch = "x86", target_arch = "x86_64") =>
        "2: mov {value}, [{word}]" "sub {turns}, 1" "jnz 2b";
    any(target_arch = "arm", target_arch = "aarch64") =>
        "2: ldr {value}, [{word}]" "subs {turns}, {turns}, #1" "bne 2b";
}

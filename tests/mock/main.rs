//! The models themselves, at register level and with the manuals' own numbers. No driver runs here.

mod aarch64;
mod armv6;
mod armv7;
mod common;
mod mips;
mod powerpc;

use tickmark::CounterId;

const C0: CounterId = CounterId::new(0);
const C1: CounterId = CounterId::new(1);
const C2: CounterId = CounterId::new(2);
const C3: CounterId = CounterId::new(3);
const CYCLES: CounterId = CounterId::CYCLES;

//! Parses and encodes one event string, for `cargo xtask parse-cost` to count under callgrind.

use std::env;
use std::hint::black_box;
use std::process::ExitCode;

use tickmark::catalog::{Encoding, ParseError, PerfEvent};

/// Callgrind counts what runs between this function's entry and its return.
#[inline(never)]
fn parse_and_encode(text: &str) -> Result<(Encoding, Option<PerfEvent>), ParseError> {
    Encoding::parse(text, None).map(|encoding| (encoding, encoding.perf()))
}

fn main() -> ExitCode {
    let text = env::args().nth(1).unwrap_or_default();
    match black_box(parse_and_encode(black_box(&text))) {
        Ok((encoding, _)) => {
            println!("{encoding} {:#x}", encoding.control.unwrap_or(0));
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("usage: parse_cost CORE::EVENT\n{error}");
            ExitCode::FAILURE
        }
    }
}

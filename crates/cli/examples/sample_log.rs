//! Writes a log with as many made-up samples as asked for, to time the commands that read it.
//!
//! `cargo run --release -p tickmark-cli --example sample_log -- 1000000 > million.log`

use std::io::{self, Write};

use anyhow::{Context, Result};
use tickmark::report::log::{MARKER, VERSION, checksum};

const ADDRESSES: u64 = 20_000;
const FIRST_ADDRESS: u64 = 0x4000_0000;
const REGIONS: u64 = 8;
const SAMPLES_PER_RECORD: usize = 16;

fn main() -> Result<()> {
    let samples: Option<u64> = std::env::args().nth(1).and_then(|it| it.parse().ok());
    let samples: u64 = samples.context("give the number of samples")?;
    let head = [
        "begin core=cortex_a7 arch=arm",
        "sampling event=cycles period=4999",
    ];
    let body = (0..samples).step_by(SAMPLES_PER_RECORD).map(|before| {
        let at: Vec<String> = (before..samples)
            .take(SAMPLES_PER_RECORD)
            .map(sample)
            .collect();
        format!("samples of=1 before={before} lost=0 at={}", at.join(","))
    });
    let records = head
        .map(String::from)
        .into_iter()
        .chain(body)
        .chain(["end".into()]);

    let mut out: io::BufWriter<io::StdoutLock<'_>> = io::BufWriter::new(io::stdout().lock());
    for (sequence, record) in records.enumerate() {
        let text: String = format!("{MARKER}{VERSION} {sequence} {record} ");
        writeln!(out, "{text}*{:08x}", checksum(text.as_bytes()))?;
    }
    Ok(out.flush()?)
}

/// A prime stride visits every address, in an order that is of no help to a cache.
fn sample(number: u64) -> String {
    let index: u64 = number % ADDRESSES * 7919 % ADDRESSES;
    format!("{:x}:{}", FIRST_ADDRESS + 4 * index, 1 + index % REGIONS)
}

//! Writes a large made-up log, to time the commands that read it.
//!
//! `cargo run --release -p tickmark-cli --example sample_log -- SIZE [SHAPE]`
//!
//! The shape `program` is no log, but ARM assembly for the functions in `stacks` and `copies`.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io::{self, Write};

use anyhow::{Context, Result, bail};
use tickmark::report::log::{MARKER, VERSION, checksum};

const ADDRESSES: u64 = 20_000;
const FIRST_ADDRESS: u64 = 0x4000_0000;
const REGIONS: u64 = 8;
const SAMPLES_PER_RECORD: usize = 16;
/// The functions in stacks, each of four instructions.
const FUNCTIONS: u64 = 2_000;
const FIRST_FUNCTION: u64 = 0x8000;

struct Records {
    out: io::BufWriter<io::Stdout>,
    written: u64,
}

fn main() -> Result<()> {
    let size = std::env::args().nth(1).and_then(|text| text.parse().ok());
    let size = size.context(
        "give the size, then samples, tables, deep, wide, frames, stacks, copies or program",
    )?;
    if std::env::args().nth(2).as_deref() == Some("program") {
        return program(size);
    }
    let out = io::BufWriter::new(io::stdout());
    let mut log = Records { out, written: 0 };
    log.add("begin core=cortex_a7 arch=arm".into())?;
    match std::env::args().nth(2).as_deref() {
        None | Some("samples") => log.samples(size, REGIONS)?,
        Some("tables") => (0..size).try_for_each(|number| log.counts(number))?,
        Some("wide") => log.profile(size, 16, |_| 0)?,
        Some("deep") => {
            log.profile(size, 1, |id| id - 1)?;
            log.samples(size, size)?;
        }
        Some("frames") => log.frames(size)?,
        Some("stacks") => log.stacks(size, size, 28, 0)?,
        Some("copies") => log.stacks(size, 50, 10, 100)?,
        Some(other) => bail!("there is no shape `{other}`"),
    }
    log.add("end".into())?;
    Ok(log.out.flush()?)
}

fn program(functions: u64) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout());
    writeln!(out, ".cfi_sections .debug_frame; .global _start; _start:")?;
    for number in 0..functions {
        writeln!(
            out,
            ".type function_{number}, %function; function_{number}: .cfi_startproc; push {{lr}}; \
             .cfi_def_cfa_offset 4; .cfi_offset lr, -4; bl function_0; nop; pop {{pc}}; \
             .cfi_endproc; .size function_{number}, 16"
        )?;
    }
    Ok(out.flush()?)
}

/// A number that looks random, and is the same each time.
fn scrambled(seed: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(seed)
}

impl Records {
    /// Copied stacks, of so many chains of callers, with so many words of other data above them.
    fn stacks(&mut self, samples: u64, chains: u64, depth: u64, data: u64) -> Result<()> {
        let of = self.add("sampling hz=997".into())?;
        for before in 0..samples {
            let function = |level: u64| scrambled((before % chains, level)) % FUNCTIONS;
            let after_call = |level| FIRST_FUNCTION + 16 * function(level) + 8;
            let data = (0..data).map(|word| scrambled((before, word)) >> 32);
            let words = (1..=depth).map(after_call).chain([0]).chain(data);
            let words = String::from_iter(words.map(|word| format!(":{word:x}")));
            let at = after_call(0);
            self.add(format!(
                "samples of={of} before={before} lost=0 at={at:x} stacks=cw:0:7000:0{words}"
            ))?;
        }
        Ok(())
    }

    /// Frames of 50 regions and three events.
    fn frames(&mut self, frames: u64) -> Result<()> {
        let of = self.add("frames label=game".into())?;
        for (index, name) in ["cycles", "instructions", "branches"].iter().enumerate() {
            self.add(format!("frame-event of={of} index={index} name={name}"))?;
        }
        for id in 1..50 {
            self.add(format!(
                "frame-region of={of} id={id} parent={} name=r{id}",
                id / 4
            ))?;
        }
        for frame in 0..frames {
            let costs = Vec::from_iter((0..50).map(|id| 1000 + scrambled((frame, id)) % 9000));
            let all: u64 = costs.iter().sum();
            self.add(format!(
                "frame of={of} number={frame} before={frame} total={all},{all},{all} \
                 raw={all},{all},{all} regions=50"
            ))?;
            let item = |(id, cost)| format!("{id}:1:{cost}:{cost}:{cost}");
            for items in Vec::from_iter(costs.iter().enumerate().map(item)).chunks(4) {
                self.add(format!(
                    "frame-costs of={of} frame={frame} at={}",
                    items.join(",")
                ))?;
            }
        }
        Ok(())
    }

    /// Gives the record's sequence number.
    fn add(&mut self, record: String) -> Result<u64> {
        let text = format!("{MARKER}{VERSION} {} {record} ", self.written);
        writeln!(self.out, "{text}*{:08x}", checksum(text.as_bytes()))?;
        self.written += 1;
        Ok(self.written - 1)
    }

    fn counts(&mut self, number: u64) -> Result<()> {
        let of = self.add(format!("counts label=t{number}"))?;
        self.add(format!("event of={of} name=cycles"))?;
        self.add(format!("count of={of} event=cycles value=100"))?;
        Ok(())
    }

    fn profile(&mut self, regions: u64, events: u64, parent: fn(u64) -> u64) -> Result<()> {
        let drops = "table-full=0 too-deep=0 unread=0 misnested=0";
        let of = self.add(format!("profile label=p frames=1 {drops}"))?;
        for event in 0..events {
            self.add(format!("event of={of} name=e{event}"))?;
        }
        for id in 0..=regions {
            let parent = (id > 0).then(|| format!(" parent={}", parent(id)));
            let parent = parent.unwrap_or_default();
            self.add(format!("region of={of} id={id}{parent} name=r{id} calls=1"))?;
            for event in 0..events {
                let cost = "value=10 self=10 worst=10";
                self.add(format!("cost of={of} region={id} event=e{event} {cost}"))?;
            }
        }
        Ok(())
    }

    fn samples(&mut self, samples: u64, regions: u64) -> Result<()> {
        // A prime stride visits every address, in an order that is of no help to a cache.
        let sample = |number| {
            let index = number % ADDRESSES * 7919 % ADDRESSES;
            format!("{:x}:{}", FIRST_ADDRESS + 4 * index, 1 + number % regions)
        };
        let of = self.add("sampling event=cycles period=4999".into())?;
        for before in (0..samples).step_by(SAMPLES_PER_RECORD) {
            let at = (before..samples).take(SAMPLES_PER_RECORD).map(sample);
            let at = Vec::from_iter(at).join(",");
            self.add(format!("samples of={of} before={before} lost=0 at={at}"))?;
        }
        Ok(())
    }
}

//! Writes a large made-up log, to time the commands that read it.
//!
//! `cargo run --release -p tickmark-cli --example sample_log -- SIZE [samples|tables|deep|wide]`

use std::io::{self, Write};

use anyhow::{Context, Result, bail};
use tickmark::report::log::{MARKER, VERSION, checksum};

const ADDRESSES: u64 = 20_000;
const FIRST_ADDRESS: u64 = 0x4000_0000;
const REGIONS: u64 = 8;
const SAMPLES_PER_RECORD: usize = 16;

struct Records {
    out: io::BufWriter<io::Stdout>,
    written: u64,
}

fn main() -> Result<()> {
    let size = std::env::args().nth(1).and_then(|it| it.parse().ok());
    let size = size.context("give the size, then samples, tables, deep or wide")?;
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
        Some(other) => bail!("there is no shape `{other}`"),
    }
    log.add("end".into())?;
    Ok(log.out.flush()?)
}

impl Records {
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

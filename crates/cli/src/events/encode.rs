//! `tickmark encode`: shows the code, control word and Linux form of event strings.

use std::io::{self, Write};

use anyhow::Result;
use serde_json::{Value, json};
use tickmark::Counters;
use tickmark::catalog::{Encoding, PerfEvent};

use super::names;
use super::output::{Answer, Format, counter_list, counter_numbers, or_dash};
use crate::grid::columns;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Event strings, such as mips_74k::DCACHE_MISSES:u, or comma-separated lists of them
    #[arg(value_name = "SPEC", required = true)]
    specs: Vec<String>,
    /// The core for strings that name none
    #[arg(long)]
    core: Option<String>,
    /// How to print it
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    let default = args.core.as_deref().map(names::core).transpose()?;
    let mut encodings = Vec::new();
    for spec in &args.specs {
        encodings.extend(names::encodings(spec, default)?);
    }
    args.format.print(&Encodings(encodings), out)
}

struct Encodings(Vec<Encoding>);

fn exclusions(perf: &PerfEvent) -> [(&'static str, bool); 3] {
    [
        ("exclude_user", perf.exclude_user),
        ("exclude_kernel", perf.exclude_kernel),
        ("exclude_hv", perf.exclude_hv),
    ]
}

impl Answer for Encodings {
    fn json(&self) -> Value {
        let perf = |perf: PerfEvent| {
            let mut fields = json!({ "type": perf.kind, "config": perf.config });
            for (name, is_set) in exclusions(&perf) {
                fields[name] = is_set.into();
            }
            fields
        };
        let entry = |encoding: &Encoding| {
            json!({
                "canonical": encoding.to_string(),
                "code": encoding.code,
                "counters": counter_numbers(encoding.counters),
                "cycle_counter": encoding.counters.contains(Counters::CYCLES),
                "control": encoding.control,
                "perf": encoding.perf().map(perf),
            })
        };
        self.0.iter().map(entry).collect()
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let perf = |perf: PerfEvent| {
            let set = exclusions(&perf).into_iter().filter(|(_, is_set)| *is_set);
            let start = format!("type={} config={:#x}", perf.kind, perf.config);
            set.fold(start, |text, (name, _)| text + " " + name)
        };
        let row = |encoding: &Encoding| {
            [
                encoding.to_string(),
                format!("{:#04x}", encoding.code),
                counter_list(encoding.counters),
                or_dash(encoding.control.map(|word| format!("{word:#x}"))),
                or_dash(encoding.perf().map(perf)),
            ]
        };
        let heading = ["EVENT", "CODE", "COUNTERS", "CONTROL", "LINUX"];
        columns(out, heading, self.0.iter().map(row))
    }
}

//! `tickmark plan`: assigns events to passes and counters, and shows the register words.

use std::io::{self, Write};

use anyhow::{Result, anyhow, ensure};
use serde_json::{Map, Value, json};
use tickmark::catalog::{CoreInfo, Listed, Visitor};
use tickmark::measure::Passes;
use tickmark::{CounterId, Counters, Event, Plan};

use super::names;
use super::output::{Answer, Format, counter_list};
use crate::grid::columns;

/// The most events in a plan: twice as many as any core has.
const MOST_EVENTS: usize = 256;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The core to plan for
    #[arg(long)]
    core: String,
    /// Comma-separated event strings. Several lists are planned as one
    #[arg(value_name = "LIST", required = true)]
    lists: Vec<String>,
    /// Use only the first N event counters, as on a generic core that has fewer
    #[arg(long, value_name = "N")]
    counters: Option<u8>,
    /// How to print it
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    let schedule = names::core(&args.core)?.visit(args)?;
    args.format.print(&schedule, out)
}

impl Visitor for &Args {
    type Output = Result<Schedule>;

    fn visit<C: Listed>(self) -> Result<Schedule> {
        let mut events = Vec::new();
        for list in &self.lists {
            let mut storage = [Event::<C>::CYCLES; MOST_EVENTS];
            events.extend(
                Event::parse_list(list, &mut storage)
                    .map_err(|error| names::explain(&error, list, Some(C::INFO)))?,
            );
            // The typed route lets a preset that the core lacks pass, but it has no words.
            names::encodings(list, Some(C::INFO))?;
        }
        let passes: Passes<C, MOST_EVENTS> =
            Passes::on(self.counters_of(C::INFO)?, &events).map_err(|error| anyhow!("{error}"))?;
        Ok(Schedule(passes.iter().map(Pass::new).collect()))
    }
}

impl Args {
    fn counters_of(&self, core: &CoreInfo) -> Result<Counters> {
        let most = core.layout().event_counters().bits().count_ones();
        let Some(count) = self.counters else {
            return Ok(core.layout().counters);
        };
        ensure!(
            u32::from(count) <= most,
            "{} has at most {most} event counters",
            core.name()
        );
        Ok(core.layout().counters & (Counters::first(count) | Counters::CYCLES))
    }
}

#[derive(Debug)]
pub struct Schedule(Vec<Pass>);

#[derive(Debug)]
struct Pass {
    counters: Vec<(String, CounterId)>,
    registers: Vec<(&'static str, u32)>,
}

impl Pass {
    fn new<C: Listed>(plan: Plan<C, MOST_EVENTS>) -> Self {
        let mut counters = Vec::new();
        for (event, counter) in plan.iter().filter_map(|(event, id)| Some((event, id?))) {
            let mut name = event.to_string();
            // One event pinned to two counters prints the same twice, and JSON keys must differ.
            if counters
                .iter()
                .any(|(other, id)| *other == name && *id != counter)
            {
                name += &format!(":counter={}", counter.number());
            }
            if !counters.contains(&(name.clone(), counter)) {
                counters.push((name, counter));
            }
        }
        counters.sort_by_key(|(_, counter)| *counter);
        Self {
            counters,
            registers: C::setup(&plan).collect(),
        }
    }
}

impl Answer for Schedule {
    fn json(&self) -> Value {
        let pass = |pass: &Pass| {
            let counters: Map<String, Value> = (pass.counters.iter())
                .map(|(event, counter)| (event.clone(), counter.number().into()))
                .collect();
            let registers: Value = pass.registers.iter().copied().collect();
            json!({ "counters": counters, "registers": registers })
        };
        json!({ "passes": self.0.iter().map(pass).collect::<Value>() })
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let counter = |(event, counter): &(String, CounterId)| {
            [counter_list(Counters::only(*counter)), event.clone()]
        };
        let register = |(name, word): &(&str, u32)| [name.to_string(), format!("{word:#010x}")];
        for (index, pass) in self.0.iter().enumerate() {
            let gap = if index == 0 { "" } else { "\n" };
            writeln!(out, "{gap}pass {} of {}", index + 1, self.0.len())?;
            columns(out, ["COUNTER", "EVENT"], pass.counters.iter().map(counter))?;
            columns(out, ["WRITE", "WORD"], pass.registers.iter().map(register))?;
        }
        Ok(())
    }
}

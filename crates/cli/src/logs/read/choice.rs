//! Which of a file's boots and cores to use, and how much of them.

use std::str::FromStr;

use crate::logs::model::Boot;

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Choice {
    /// The boot to use: a number from 1, `all`, or `last`, the last with results
    #[arg(long, default_value = "last")]
    pub boot: Boots,
    /// Use only the records of this core, where each writes a log of its own
    #[arg(long, value_name = "NUMBER")]
    pub cpu: Option<u64>,
}

impl Choice {
    /// `last` has the places that [`Boots::Last`] stands for, in order.
    pub(super) fn takes(self, boot: &Boot, last: &[u64]) -> bool {
        let is_of_cpu = self.cpu.is_none() || self.cpu == boot.origin.cpu;
        is_of_cpu
            && match self.boot {
                Boots::Last => last.binary_search(&boot.place).is_ok(),
                Boots::Number(number) => number == boot.number,
                Boots::All => true,
            }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Boots {
    /// The last that has results, and those of the other cores that go with it.
    Last,
    Number(u64),
    All,
}

impl FromStr for Boots {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (text, text.parse()) {
            ("last", _) => Ok(Self::Last),
            ("all", _) => Ok(Self::All),
            (_, Ok(number @ 1..)) => Ok(Self::Number(number)),
            _ => Err("expected a number from 1, `last` or `all`"),
        }
    }
}

/// What a command needs beside the totals. Both kinds may take a temporary file.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Detail {
    #[default]
    None,
    Frames,
    Stacks,
}

impl Detail {
    pub fn stacks_if(are_needed: bool) -> Self {
        if are_needed { Self::Stacks } else { Self::None }
    }
}

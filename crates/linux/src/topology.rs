//! The machine's kinds of core, from /proc and /sys.

use std::ops::RangeInclusive;

use tickmark::event::IdPattern;

use crate::Refusal;
use crate::kernel::Kernel;

const DEVICES: &str = "/sys/bus/event_source/devices";

/// The number that Linux gave one kind of core, or `None` to let it choose.
pub type Target = Option<u32>;

#[derive(Debug)]
pub struct Topology {
    kinds: Vec<Kind>,
    /// Each ARM processor's number and MIDR.
    processors: Vec<(u32, u32)>,
}

/// A driver that serves some of the processors. A PC whose cores are all alike lists none.
#[derive(Debug)]
struct Kind {
    number: u32,
    processors: Vec<RangeInclusive<u32>>,
}

impl Topology {
    pub fn of(kernel: &impl Kernel) -> Self {
        let kind = |name: String| {
            let text = |file| kernel.text(&format!("{DEVICES}/{name}/{file}"));
            Some(Kind {
                processors: text("cpus")?
                    .trim()
                    .split(',')
                    .map(range)
                    .collect::<Option<_>>()?,
                number: text("type")?.trim().parse().ok()?,
            })
        };
        let mut kinds = Vec::from_iter(kernel.names(DEVICES).into_iter().filter_map(kind));
        kinds.sort_by_key(|kind| kind.number);
        let cpuinfo = kernel.text("/proc/cpuinfo").unwrap_or_default();
        let processors = cpuinfo.split("\n\n").filter_map(processor).collect();
        Self { kinds, processors }
    }

    /// Whether Linux has a driver for an ARM core here.
    pub fn has_arm_driver(&self) -> bool {
        !self.kinds.is_empty() && !self.processors.is_empty()
    }

    /// Each ARM processor's MIDR.
    pub fn ids(&self) -> impl Iterator<Item = u32> {
        self.processors.iter().map(|(_, midr)| *midr)
    }

    pub fn every_target(&self) -> Vec<Target> {
        match self.kinds.len() {
            0 | 1 => vec![None],
            _ => self.kinds.iter().map(|kind| Some(kind.number)).collect(),
        }
    }

    /// The kinds that serve only cores with these IDs.
    pub fn targets_of(&self, ids: &[IdPattern]) -> Result<Vec<Target>, Refusal> {
        let is_it = |(_, midr): &&(u32, u32)| IdPattern::any_match(ids, *midr);
        if self.processors.is_empty() {
            return Err(Refusal::NotArm);
        }
        let Some((_, other)) = self.processors.iter().find(|processor| !is_it(processor)) else {
            return Ok(self.every_target());
        };
        let serves_only_it = |kind: &&Kind| {
            let serves = |number| kind.processors.iter().any(|range| range.contains(number));
            let mut served = self
                .processors
                .iter()
                .filter(|processor| serves(&processor.0))
                .peekable();
            served.peek().is_some() && served.all(|processor| is_it(&processor))
        };
        let targets = Vec::from_iter(
            self.kinds
                .iter()
                .filter(serves_only_it)
                .map(|kind| Some(kind.number)),
        );
        match targets.is_empty() {
            true => Err(Refusal::WrongCore(*other)),
            false => Ok(targets),
        }
    }
}

/// From `4` or `0-3`.
fn range(text: &str) -> Option<RangeInclusive<u32>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some(first.parse().ok()?..=last.parse().ok()?)
}

/// From one processor's lines of /proc/cpuinfo. An old kernel gives one ID for all, with no number.
fn processor(lines: &str) -> Option<(u32, u32)> {
    const ARCHITECTURE: u32 = 0xF << 16;
    let field = |wanted: &str| {
        let mut fields = lines.lines().filter_map(|line| line.split_once(':'));
        let value = fields.find(|(name, _)| name.trim() == wanted)?.1.trim();
        match value.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok(),
            None => value.parse().ok(),
        }
    };
    let model = field("CPU implementer")? << 24 | ARCHITECTURE | field("CPU part")? << 4;
    let version = field("CPU variant").unwrap_or(0) << 20 | field("CPU revision").unwrap_or(0);
    Some((field("processor").unwrap_or(0), model | version))
}

//! `defmt::Format` for the profiler's results.

use defmt::{Display2Format, Format, Formatter, write};

use crate::profile::{CallPath, Name, Profile, RegionId};
use crate::report::TimeFigure;
use crate::{Count, Pmu};

as_displayed! {
    [P: Pmu, const GROUPS: usize] Profile<'_, '_, P, GROUPS>;
}

/// One line: the name, the calls, and the cost of each event.
impl<P: Pmu, const GROUPS: usize> Format for CallPath<'_, '_, P, GROUPS> {
    fn format(&self, f: Formatter<'_>) {
        match self.parent() {
            Some(_) => write!(f, "{}: calls {}", self.name(), Count::new(self.calls())),
            None => write!(f, "(all): frames {}", Count::new(self.calls())),
        }
        for event in self.events() {
            let cost = self.cost(*event);
            let counts = [cost.total, cost.own, cost.worst];
            let has_value = cost.total.value().is_some();
            match event.is_time() {
                true => write_cost(f, event, counts.map(TimeFigure), has_value),
                false => write_cost(f, event, counts, has_value),
            }
        }
    }
}

fn write_cost<T: Format>(f: Formatter<'_>, event: impl Format, counts: [T; 3], has_value: bool) {
    let [total, own, worst] = counts;
    write!(f, "; {}: total {}", event, total);
    if has_value {
        write!(f, ", self {}, worst {}", own, worst);
    }
}

impl Format for Name {
    fn format(&self, f: Formatter<'_>) {
        if let Some(address) = self.as_function() {
            return write!(f, "{=usize:#010x}", address);
        }
        for chunk in self.as_bytes().utf8_chunks() {
            for piece in chunk.valid().split_inclusive(char::is_control) {
                let mut letters = piece.chars();
                match letters.next_back().filter(|last| last.is_control()) {
                    Some(last) => write!(f, "{=str}\\x{=u8:02x}", letters.as_str(), last as u8),
                    None => write!(f, "{=str}", piece),
                }
            }
            for byte in chunk.invalid() {
                write!(f, "\\x{=u8:02x}", *byte);
            }
        }
    }
}

impl Format for RegionId<'_> {
    fn format(&self, f: Formatter<'_>) {
        write!(f, "RegionId({=u32})", self.number());
    }
}

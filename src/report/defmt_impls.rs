//! `defmt::Format` for the types that have a `Display`, in the same words.

use defmt::{Display2Format, Format, Formatter, write};

use crate::measure::{Benchmark, SelfTest};
use crate::profile::{CallPath, Name, Profile};
use crate::{
    Core, Count, CounterId, Counts, Error, Event, Feature, Marks, Modes, PlanError, Pmu, Tally,
};

macro_rules! as_displayed {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<$($generics)*> Format for $type {
            fn format(&self, f: Formatter<'_>) {
                write!(f, "{}", Display2Format(self));
            }
        }
    )*};
}

as_displayed! {
    [] Count;
    [] CounterId;
    [] Error;
    [] Feature;
    [] Modes;
    [] Name;
    [] SelfTest;
    [C: Core] Event<C>;
    [C: Core] PlanError<C>;
    [C: Core, const N: usize] Benchmark<C, N>;
    [C: Core, const N: usize] Counts<'_, C, N>;
    [C: Core, const N: usize] Tally<C, N>;
    [P: Pmu, const GROUPS: usize] Profile<'_, '_, P, GROUPS>;
}

impl Format for Marks {
    fn format(&self, f: Formatter<'_>) {
        write!(f, "{}", defmt::Debug2Format(self));
    }
}

impl<P: Pmu, const GROUPS: usize> Format for CallPath<'_, '_, P, GROUPS> {
    fn format(&self, f: Formatter<'_>) {
        write!(f, "{}: {=u64} calls", self.name(), self.calls());
    }
}

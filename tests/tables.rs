//! The event tables, and the check that guards them.

use tickmark::catalog::{CoreInfo, Family, Listed, TableError, Visitor, validate};
use tickmark::event::{IdPattern, Layout, Presets};
use tickmark::powerpc::{Broadway, Espresso, Gekko, PowerPcCore, Ppc750};
use tickmark::{Core, Counters, Event, Preset};

#[test]
fn every_table_is_valid() {
    struct Validate;
    impl Visitor for Validate {
        type Output = (&'static str, Result<(), TableError>);
        fn visit<C: Listed>(self) -> Self::Output {
            (C::NAME, validate::<C>())
        }
    }
    for core in CoreInfo::all() {
        assert_eq!(core.visit(Validate), (core.name(), Ok(())));
    }
}

#[test]
fn every_event_is_described_in_sentences() {
    for event in CoreInfo::all().flat_map(CoreInfo::events) {
        let text = event.description;
        assert!(text.ends_with('.') && !text.contains("  "), "{event:?}");
    }
}

#[test]
fn cycles_add_one_a_cycle_and_alone_use_the_cycle_counter() {
    for core in CoreInfo::all() {
        let (preset, cycles) = core.presets().next().unwrap();
        let able = match core.name() {
            "cortex_r4" | "cortex_r5" => Counters::CYCLES,
            _ => core.layout().counters,
        };
        assert_eq!((preset, cycles.counters), (Preset::Cycles, able));
        for event in core.events() {
            let is_cycles = Some(event) == cycles.event();
            let on_arm = matches!(core.family(), Family::Armv6 | Family::Armv7);
            assert_eq!(
                event.counters.contains(Counters::CYCLES),
                is_cycles && on_arm
            );
            if is_cycles || event.description.starts_with("Cycles") {
                assert_eq!(event.most_per_cycle, 1, "{event:?}");
            }
        }
    }
}

#[test]
fn a_powerpc_successor_has_every_event_of_its_forerunner() {
    fn check<C: PowerPcCore + Listed>(expected: [bool; 3]) {
        let later = [
            (0x0008_3214, Gekko::INFO),
            (0x0008_7102, Broadway::INFO),
            (0x7001_0201, Espresso::INFO),
        ];
        for ((pvr, core), is_successor) in later.into_iter().zip(expected) {
            assert_eq!(IdPattern::any_match(C::SUCCESSORS, pvr), is_successor);
            assert!(!is_successor || C::EVENTS.iter().all(|row| core.events().contains(row)));
        }
    }
    check::<Ppc750>([true, true, true]);
    check::<Gekko>([false, true, true]);
    check::<Broadway>([false, false, true]);
    check::<Espresso>([false, false, false]);
}

/// A test that a two-counter core with 4-bit codes, whose `cycles` is code 1, has this fault.
macro_rules! faulty {
    ($name:ident, $fault:expr, $($rows:tt)*) => {
        #[test]
        fn $name() {
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            struct Faulty;
            impl Core for Faulty {
                const NAME: &'static str = "faulty";
                const IDS: &'static [IdPattern] = &[];
                const LAYOUT: Layout = Layout::new(BOTH, 4);
                const PRESETS: Presets<Self> =
                    Presets::new(&[(Preset::Cycles, Event::listed(1, BOTH))]);
                type Words = [u32; 2];
            }
            tickmark::event_table! { Faulty; $($rows)* }
            assert_eq!(validate::<Faulty>(), Err($fault));
        }
    };
}

const BOTH: Counters = Counters::first(2);

faulty! { an_empty_name_is_found, TableError::EmptyName(2),
    /// A.
    A as "" = 2, BOTH;
}
faulty! { a_name_with_a_separator_is_found, TableError::UnusableName("A.B"),
    /// A.
    A as "A.B" = 2, BOTH;
}
faulty! { a_name_that_reads_as_a_code_is_found, TableError::UnusableName("RACE"),
    /// A.
    RACE = 2, BOTH;
}
faulty! { a_name_repeated_in_another_spelling_is_found, TableError::RepeatedName("A_B"),
    /// A.
    A | A_B = 1, BOTH;
    /// B.
    B as "a-b" = 2, BOTH;
}
faulty! { an_alias_that_repeats_its_name_is_found, TableError::RepeatedName("A"),
    /// A.
    A | a = 1, BOTH;
}
faulty! { a_name_that_hides_a_preset_is_found, TableError::RepeatedName("cycles"),
    /// A.
    A = 1, BOTH;
    /// B.
    CYCLES = 2, BOTH;
}
faulty! { codes_clash_only_on_a_shared_counter, TableError::ClashingCodes("B", "C"),
    /// A.
    A = 2, Counters::C0;
    /// B.
    B = 2, Counters::C1;
    /// C.
    C = 2, Counters::C1;
}
faulty! { a_wide_code_is_found, TableError::CodeTooWide("B"),
    /// A.
    A = 15, BOTH;
    /// B.
    B = 16, BOTH;
}
faulty! { a_counter_that_the_core_lacks_is_found, TableError::BadCounters("A"),
    /// A.
    A = 1, Counters::first(3);
}
faulty! { an_event_without_a_counter_is_found, TableError::BadCounters("A"),
    /// A.
    A = 1, Counters::empty();
}
faulty! { a_preset_outside_the_table_is_found, TableError::UnlistedPreset(Preset::Cycles),
    /// A.
    A = 2, BOTH;
}

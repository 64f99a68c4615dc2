//! No string panics the parser, and every event survives print and parse.

use std::iter;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use tickmark::catalog::{CoreInfo, Encoding, Listed, ParseError, Visitor};
use tickmark::{Event, Modes, Plan, Preset};

/// Every choice of modes that a string can give on the core.
fn modes<C: Listed>() -> impl Iterator<Item = Modes> + Clone {
    let filter = C::LAYOUT.modes;
    (0..16).map(Modes::from_bits_retain).filter(move |modes| {
        *modes == Modes::DEFAULT || (!filter.is_empty() && filter.contains(*modes))
    })
}

fn assert_canonical_form_survives<C: Listed>(event: Event<C>) {
    let Some(encoding) = Encoding::of(event) else {
        return assert!(!event.is_supported());
    };
    let text = encoding.to_string();
    let back = Encoding::parse(&text, None).unwrap_or_else(|error| panic!("{text}: {error}"));
    assert_eq!(
        (back.core, back.code, back.counters, back.modes),
        (C::INFO, event.code(), event.counters(), event.modes()),
        "{text}"
    );
}

struct RoundTrip;

impl Visitor for RoundTrip {
    type Output = ();

    fn visit<C: Listed>(self) {
        let mut events: Vec<Event<C>> = Preset::ALL.iter().map(|&preset| preset.into()).collect();
        for row in C::EVENTS {
            let event = Event::<C>::parse(row.name).unwrap();
            assert_eq!(
                (
                    event.code(),
                    event.counters(),
                    event.most_per_cycle(),
                    event.is_approximate()
                ),
                (row.code, row.counters, row.most_per_cycle, row.approximate)
            );
            for name in iter::once(&row.name).chain(row.aliases) {
                let respelt = name.to_lowercase().replace('_', "-");
                assert!(
                    Event::parse(&respelt).unwrap().counts_same_as(event),
                    "{name}"
                );
            }
            events.push(event);
        }
        for event in events
            .iter()
            .flat_map(|event| modes::<C>().map(|modes| event.in_modes(modes)))
        {
            assert_eq!(event.to_string().parse(), Ok(event));
            assert_canonical_form_survives(event);
        }

        let ids = C::LAYOUT.counters.ids();
        let pinned = ids
            .clone()
            .flat_map(|id| events.iter().flat_map(move |event| event.on(id)));
        let raw = ids.flat_map(|id| {
            (0..256)
                .chain([0x3FF])
                .flat_map(move |code| Event::raw_on(id, code))
        });
        for event in pinned.chain(raw) {
            // An event prints a counter only where its meaning hangs on it.
            let back = Event::<C>::parse(&event.to_string()).unwrap();
            assert_eq!(back.code(), event.code());
            assert!(
                back.counts_same_as(event) || !C::LAYOUT.codes_differ,
                "{event:?}"
            );
            assert_canonical_form_survives(event);
        }
    }
}

#[test]
fn every_event_survives_print_and_parse() {
    CoreInfo::all().for_each(|core| core.visit(RoundTrip));
}

fn assert_points_into(text: &str, error: &ParseError) {
    assert!(text.get(error.span()).is_some(), "{text:?}: {error}");
    assert_eq!(error.underline(text).to_string().lines().count(), 2);
}

/// Gives a string to every entry point.
struct Feed<'t>(&'t str);

impl Visitor for Feed<'_> {
    type Output = ();

    fn visit<C: Listed>(self) {
        let text = self.0;
        let (typed, encoded) = (
            Event::<C>::parse(text),
            Encoding::parse(text, Some(C::INFO)),
        );
        if let Ok(event) = typed {
            assert_eq!(Encoding::of(event), encoded.ok());
            assert_canonical_form_survives(event);
        }
        let items = Encoding::parse_list(text, Some(C::INFO))
            .into_iter()
            .flatten();
        let errors = [typed.err(), encoded.err(), Plan::<C, 3>::parse(text).err()];
        for error in items
            .filter_map(Result::err)
            .chain(errors.into_iter().flatten())
        {
            assert_points_into(text, &error);
        }
    }
}

/// Strings near the grammar, which reach further into the parser than noise does.
fn near_misses() -> impl Strategy<Value = String> {
    let item = "( |pi2::|wii::|mips_74k::|::|cpu/|armv8_pmuv3_0/|/)?\
                (cycles|branches|ITLB_MISSES|r[0-9a-f]{0,2}|rf{9}|é|cs|LLC(-miss|-write|-){0,3}|event=(0x)?[0-9]{0,3})\
                (,name=é)?/?([:.](k|u|s|e|ku|uk|counter|)(=(0|1|y|3|31|999|€|))?){0,3} ?";
    prop::collection::vec(item, 1..5).prop_map(|items| items.join(","))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(74),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_string_panics(
        core in select(CoreInfo::all().collect::<Vec<_>>()),
        text in prop_oneof![4 => near_misses(), 1 => "(?s).{0,120}", 1 => "[:.,=/ rkué]{0,12}"],
    ) {
        core.visit(Feed(&text));
    }

    #[test]
    fn no_cpuinfo_panics(
        text in "((CPU implementer|CPU part|revision|cpu model|é)\t?:( |0x|41|f{9}|MIPS |7|€|\\(pvr |\\)){0,6}\n){0,4}",
    ) {
        // None of these words is a part number or a model.
        prop_assert_eq!(CoreInfo::from_cpuinfo(&text), None);
    }
}

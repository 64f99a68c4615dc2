//! Metrics and tables.

use proptest::prelude::*;
use tickmark::armv6::{Arm1176, arm1176::*};
use tickmark::armv7::cortex_a9;
use tickmark::powerpc::Gekko;
use tickmark::report::{Elapsed, Metric, MetricKind};
use tickmark::{Count, Event, Marks, Modes, Tally};

use crate::support::runner;

#[test]
fn the_published_pi_figures_come_out() {
    let tally = Tally::new(
        [
            (CPU_CYCLES, 11_577_399_763),
            (INSTR_EXEC, 3_590_951_918),
            (IBUF_STALL, 1_285_911_727),
            (BR_EXEC, 491_596_173),
            (BR_MISPREDICT, 12_319_210),
        ]
        .map(|(event, value)| (event, Count::new(value))),
    );
    let metrics = [INSTR_EXEC, IBUF_STALL, BR_MISPREDICT]
        .map(|event| tally.metric(event).unwrap().to_string());
    assert_eq!(
        metrics,
        ["0.31 per cycle", "11.11% of cycles", "2.51% of branches"]
    );
    assert_eq!(
        Elapsed::new(tally.get(CPU_CYCLES), 700_000_000)
            .unwrap()
            .to_string(),
        "16.539 s"
    );
}

#[test]
fn a_table_shows_each_count_with_its_quality() {
    let tally = Tally::<Arm1176, 4>::new([
        (Event::CYCLES, Count::new(1_204_311)),
        (Event::INSTRUCTIONS, Count::new(803_002)),
        (Event::L1_DCACHE_LOAD_MISSES, Count::new(2055).scaled(1, 2)),
        (
            Event::BRANCH_MISSES,
            Count::new(0).marked(Marks::NOT_COUNTING),
        ),
    ]);
    assert_eq!(
        tally.to_string(),
        "     1,204,311  cycles
       803,002  instructions             #  0.67 per cycle
         4,110  L1-dcache-load-misses    #  5.12 per 1000 instructions   (scaled, 50% covered)
<not counting>  branch-misses"
    );
}

#[test]
fn a_ratio_inherits_its_denominators_marks() {
    use cortex_a9::*;
    let tally = Tally::new([
        (INST_RENAME, Count::new(2000).marked(Marks::APPROXIMATE)),
        (DCACHE_MISS, Count::new(3)),
    ]);
    assert_eq!(
        tally.metric(DCACHE_MISS).unwrap().to_string(),
        "1.50 per 1000 instructions (approximate)"
    );
    assert!(
        tally
            .to_string()
            .ends_with("#  1.50 per 1000 instructions   ratio (approximate)")
    );
    let time = Elapsed::new(Count::new(1).scaled(1, 1000), 1_000_000_000).unwrap();
    assert_eq!(time.to_string(), "1.000 us (scaled, <1% covered)");
}

#[test]
fn each_core_divides_by_the_right_event() {
    use cortex_a9::{BRANCH_MISPREDICT, PREDICT_BRANCH};
    assert_eq!(
        MetricKind::of(BRANCH_MISPREDICT),
        Some((MetricKind::OfBranches, PREDICT_BRANCH))
    );
    let user = Event::<Gekko>::INSTRUCTIONS.in_modes(Modes::USER);
    assert_eq!(
        MetricKind::of(user),
        Some((MetricKind::PerCycle, Event::CYCLES.in_modes(Modes::USER)))
    );
    let tally = Tally::new([(user, Count::new(1)), (Event::CYCLES, Count::new(2))]);
    assert_eq!(
        tally.metric(user),
        None,
        "cycles in other modes are no denominator"
    );
}

#[test]
fn no_values_overflow_a_metric() {
    let value = || prop_oneof![Just(0), Just(1), Just(u64::MAX), any::<u64>(), 0..10_000u64];
    let outcome = runner(500).run(&(value(), value()), |(top, bottom)| {
        let kind = MetricKind::PerThousandInstructions;
        let metric = Metric::new(kind, Count::new(top), Count::new(bottom));
        let expected = (2 * 100_000 * u128::from(top) + u128::from(bottom))
            .checked_div(2 * u128::from(bottom));
        assert_eq!(
            metric.map(|metric| u128::from(metric.hundredths())),
            expected.map(|value| value.min(u64::MAX.into()))
        );
        assert_eq!(Elapsed::new(Count::new(top), bottom).is_some(), bottom != 0);

        let scaled = Count::new(top).scaled(bottom, top);
        assert_eq!(scaled.is_exact(), bottom >= top);
        assert_eq!(scaled.coverage() == Count::FULL_COVERAGE, scaled.is_exact());
        let table =
            Tally::new([(CPU_CYCLES, Count::new(bottom)), (INSTR_EXEC, scaled)]).to_string();
        assert_eq!(table.lines().count(), 2);
        Ok(())
    });
    outcome.unwrap();
}

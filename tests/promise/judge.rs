//! Holds a profiler's figures against the truth.

use tickmark::profile::Frame;
use tickmark::{Count, Event, Marks};

use crate::oracle::Oracle;
use crate::rig::plan;
use crate::support::Driven;
use crate::truth::{Row, TrueFrame, Truth};

/// How often each kind of check was made. A test that made none would prove nothing.
#[derive(Debug, Default)]
pub struct Score {
    pub exact: u32,
    pub within_slack: u32,
    pub preempted: u32,
    pub otherwise_marked: u32,
    pub exempt: u32,
    pub traced: u32,
    pub frozen: u64,
    pub overwritten: u64,
    pub bypassed: u64,
}

pub struct Judge<'s, C: Driven> {
    pub oracle: Oracle<C>,
    /// The work so far, which tells whether anything may have wrapped.
    pub worked: u64,
    pub score: &'s mut Score,
}

impl<C: Driven> Judge<'_, C> {
    fn count(&mut self, count: Count, truth: u64, slack: u64, is_preempted: bool) {
        let score = &mut *self.score;
        if self.oracle.blind.is_some() {
            return score.exempt += 1;
        }
        let Some(value) = count.exact() else {
            let mut fair = Marks::empty();
            fair.set(Marks::PREEMPTED, is_preempted);
            fair.set(Marks::POSSIBLY_WRAPPED, self.worked >= 1 << 29);
            let is_fair = self.oracle.was_touched || truth == 0 || fair.contains(count.marks());
            assert!(is_fair, "{count:?} has no cause for its marks");
            return match count.marks().contains(Marks::PREEMPTED) {
                true => score.preempted += 1,
                false => score.otherwise_marked += 1,
            };
        };
        assert!(
            value.abs_diff(truth) <= slack,
            "{count:?} for {truth} ± {slack}"
        );
        match slack {
            0 => score.exact += u32::from(truth > 0),
            _ => score.within_slack += 1,
        }
    }

    pub fn row(
        &mut self,
        row: &Row,
        (calls, may_lack_calls): (u64, bool),
        counts: impl Fn(Event<C>) -> [Count; 2],
    ) {
        // A frame that a pause had to fold lacks the calls before it, and its marks must say so.
        let is_marked = !counts(Event::CYCLES)[0].is_exact();
        assert!(
            calls == row.calls || may_lack_calls && is_marked && calls < row.calls,
            "{calls} calls for {row:?}"
        );
        for (position, event) in plan::<C>().events().iter().enumerate() {
            let [total, own] = counts(*event);
            self.count(
                total,
                row.total[position],
                row.slack,
                row.is_total_preempted,
            );
            self.count(own, row.own[position], row.slack, row.is_own_preempted);
        }
    }

    pub fn frame(&mut self, frame: Frame<C>, truth: &Truth) {
        let rows = &truth.frames[frame.number() as usize].rows;
        for region in frame.regions() {
            let row = rows.get(region.id().number() as usize);
            let counts = |event| [region.total(event), region.own(event)];
            self.row(
                &row.copied().unwrap_or_default(),
                (region.calls().into(), true),
                counts,
            );
        }
    }

    /// A trace keeps a frame's latest calls, and says how many it lacks.
    pub fn trace(&mut self, records: &[&str], truth: &TrueFrame) {
        let lists = records.iter().filter(|line| line.contains(" frame-calls "));
        let calls = Vec::from_iter(lists.flat_map(|line| field(line, "at=").split(',')));
        let lacking: usize = field(records[0], "untraced=").parse().unwrap();
        let is_marked = field(records[0], "total=").contains('~');
        if is_marked && calls.is_empty() {
            return assert!(lacking <= truth.pieces.len(), "{records:#?}");
        }
        assert_eq!(calls.len() + lacking, truth.pieces.len(), "{records:#?}");
        for (call, piece) in calls.iter().zip(&truth.pieces[lacking..]) {
            let numbers = Vec::from_iter(call.split(':').map(|text| text.parse::<u64>().unwrap()));
            assert_eq!(numbers[0], piece.path as u64, "{records:#?}");
            let has_cycles = !field(records[0], "total=").starts_with('~');
            if has_cycles && self.oracle.blind.is_none() {
                let is_right =
                    numbers[2] == piece.cycles || piece.has_overhead && numbers[2] > piece.cycles;
                assert!(is_right, "{piece:?} in {records:#?}");
                self.score.traced += 1;
            }
        }
    }
}

pub fn field<'l>(line: &'l str, key: &str) -> &'l str {
    let mut words = line.split(' ');
    words.find_map(|word| word.strip_prefix(key)).unwrap()
}

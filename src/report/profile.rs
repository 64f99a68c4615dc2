//! A profile as tables for people.

use core::fmt::{self, Write};

use super::figure::with_figure;
use super::{Figure, Notes};
use crate::profile::{CallPath, Cost, Drops, Profile};
use crate::{Count, Event, Pmu};

/// A table for each event, then a line for each kind of drop. The last line has no newline.
impl<P: Pmu, const GROUPS: usize> fmt::Display for Profile<'_, '_, P, GROUPS> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, event) in self.events().iter().enumerate() {
            f.write_str(if position == 0 { "" } else { "\n\n" })?;
            write!(
                f,
                "{:>10} {:>15} {:>15} {:>13}  {event}",
                "calls", "total", "self", "worst"
            )?;
            // One row is enough to say that there are no figures.
            let rows = if is_counted(self, *event) {
                usize::MAX
            } else {
                1
            };
            for path in self.paths().take(rows) {
                write_row(f, path, *event)?;
            }
        }
        write_drops(f, self.drops())
    }
}

#[inline(never)]
fn is_counted<P: Pmu, const GROUPS: usize>(
    profile: &Profile<'_, '_, P, GROUPS>,
    event: Event<P::Core>,
) -> bool {
    (profile.paths()).any(|path| path.cost(event).total.value().is_some())
}

#[inline(never)]
fn write_row<P: Pmu, const GROUPS: usize>(
    f: &mut fmt::Formatter<'_>,
    path: CallPath<'_, '_, P, GROUPS>,
    event: Event<P::Core>,
) -> fmt::Result {
    let Cost { total, own, worst } = path.cost(event);
    with_figure!(figure for event => {
        write!(f, "\n{:10} {:15} ", Figure(Count::new(path.calls())), figure(total))?;
        match total.value() {
            Some(_) => write!(f, "{:15} {:13}  ", figure(own), figure(worst))?,
            None => write!(f, "{:31}", "")?,
        }
    });
    (0..path.depth()).try_for_each(|_| f.write_str("  "))?;
    match path.parent() {
        Some(_) => write!(f, "{}", path.name())?,
        None => f.write_str("(all)")?,
    }
    if Notes(total).is_empty() {
        return Ok(());
    }
    write!(f, "   {}", Notes(total))
}

fn write_drops(f: &mut fmt::Formatter<'_>, drops: Drops) -> fmt::Result {
    let kinds = [
        (drops.table_full, "dropped: the table is full"),
        (drops.too_deep, "dropped: nested too deep"),
        (drops.unread, "dropped: the counters could not be read"),
        (drops.misnested, "ended by an enclosing region"),
        (drops.foreign, "left out: from another thread or a handler"),
    ];
    for (calls, reason) in kinds.into_iter().filter(|(calls, _)| *calls > 0) {
        f.write_char('\n')?;
        write!(f, "{:10} {reason}", Figure(Count::new(calls)))?;
    }
    Ok(())
}

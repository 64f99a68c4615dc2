//! A frame as a table for a narrow screen.

use core::fmt::{self, Display, Write};

use super::figure::{pad, width_of};
use super::{Figure, Grouped, Notes};
use crate::profile::{Frame, FrameRegion};
use crate::{Core, Count, Event, Marks};

/// One less than a console of 40, which would wrap a full line before its newline.
const WIDTH: usize = 39;
/// With the heading and the notes, this fits a console of 25 lines.
const ROWS: usize = 20;
const CALLS: usize = 5;
const FIGURE: usize = 8;
/// What is left, less a column for the sign of a mark.
const NAME: usize = WIDTH - CALLS - 2 * FIGURE - 1;
/// Deeper regions are indented no further.
const DEEPEST: usize = 8;
/// Counts below this fit their column unrounded.
const EXACT_COUNTS: u64 = 1_000_000;

impl<C: Core> Frame<'_, '_, C> {
    /// A table of the regions' counts of `event` in this frame, in lines of at most 39 characters.
    /// Long names are cut, and counts from a million up are rounded. A `~` follows those with
    /// marks, which the last lines name. The last line has no newline.
    ///
    /// On a [clock](crate::clock), which has no other event to show, it is always the table of time.
    ///
    /// It has 20 regions at most, so that it fits a screen: see [`table_of`](Self::table_of).
    pub fn table(&self, event: Event<C>) -> impl Display {
        self.table_of(event, ROWS)
    }

    /// The frame's [`table`](Self::table) with no more than `rows` regions, counting the whole
    /// frame. If there are more, those that did not run are left out, and then the last. A line
    /// says how many.
    pub fn table_of(&self, event: Event<C>, rows: usize) -> impl Display {
        let event = C::TIME.filter(|_| !event.is_supported()).unwrap_or(event);
        Overlay {
            frame: self,
            event,
            rows,
        }
    }
}

struct Overlay<'f, 'a, C: Core> {
    frame: &'f Frame<'f, 'a, C>,
    event: Event<C>,
    rows: usize,
}

impl<C: Core> Display for Overlay<'_, '_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (number, event) = (Grouped(self.frame.number()), self.event);
        cut(f, WIDTH, format_args!("frame {number}: {event}"))?;
        let total = self.frame.total(event);
        if total.value().is_none() {
            return write!(f, "\n{}", Figure(total));
        }
        write!(
            f,
            "\n{:NAME$}{:>CALLS$}{:>FIGURE$}{:>FIGURE$}",
            "region", "calls", "total", "self"
        )?;
        let mut marks = Marks::empty();
        let all = self.frame.regions().count();
        let shown = (self.frame.regions()).filter(|region| all <= self.rows || region.has_run());
        let mut left = all;
        for region in shown.take(self.rows) {
            marks |= write_row(f, self.frame, &region, event)?;
            left -= 1;
        }
        if left > 0 {
            write!(f, "\nand {} more", Grouped(left as u64))?;
        }
        // A mark that takes the value away shows as a dash.
        let notes = marks.iter().map(|mark| Notes(Count::new(0).marked(mark)));
        (notes.filter(|notes| !notes.is_empty())).try_for_each(|notes| write!(f, "\n~ {notes}"))
    }
}

/// Returns the marks of the row.
fn write_row<C: Core>(
    f: &mut fmt::Formatter<'_>,
    frame: &Frame<'_, '_, C>,
    region: &FrameRegion<'_, '_, C>,
    event: Event<C>,
) -> Result<Marks, fmt::Error> {
    let indent = region.depth().min(DEEPEST);
    f.write_char('\n')?;
    pad(f, indent)?;
    let left = match region.parent() {
        Some(_) => cut(f, NAME - indent, format_args!("{}", region.name()))?,
        None => cut(f, NAME, format_args!("(all)"))?,
    };
    let counts = event
        .position_in(frame.events())
        .and_then(|position| region.counts_apart(position));
    let [total, own] = counts.unwrap_or([Count::absent(event); 2]);
    let cells = [
        (left + CALLS, Some(region.calls().into()), 10_000),
        (FIGURE, total.value(), EXACT_COUNTS),
        (FIGURE, own.value(), EXACT_COUNTS),
    ];
    for (width, value, exact_below) in cells {
        if let Some(time) = value.filter(|_| event.is_time() && exact_below == EXACT_COUNTS) {
            pad(f, width.saturating_sub(width_of(ShortTime(time))))?;
            ShortTime(time).fmt(f)?;
            continue;
        }
        let figure = Short { value, exact_below };
        pad(f, width.saturating_sub(width_of(&figure)))?;
        figure.fmt(f)?;
    }
    let marks = total.marks() | own.marks();
    f.write_str(if marks.is_empty() { "" } else { "~" })?;
    Ok(marks)
}

/// A number in at most seven characters, or in four if it is exact only below 10,000.
struct Short {
    value: Option<u64>,
    exact_below: u64,
}

impl Display for Short {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_narrow = self.exact_below <= 10_000;
        let mut value = match self.value {
            None => return f.write_str("-"),
            Some(value) if value >= self.exact_below => value,
            Some(value) if is_narrow => return write!(f, "{value}"),
            Some(value) => return Grouped(value).fmt(f),
        };
        // From here on, `value` is in thousandths of the unit.
        let mut units = "kMGTPE".chars();
        while value >= 999_500 {
            value /= 1000;
            units.next();
        }
        let (unit, hundredths) = (units.next().unwrap_or('?'), (value + 5) / 10);
        match is_narrow {
            true => write!(f, "{}{unit}", (value + 500) / 1000),
            false => write!(f, "{}.{:02}{unit}", hundredths / 100, hundredths % 100),
        }
    }
}

/// Nanoseconds in at most seven characters, to four digits: `870ns`, `16.67ms`.
struct ShortTime(u64);

impl Display for ShortTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // From here on, `time` is in thousandths of the unit.
        let (time, unit) = match self.0 {
            time @ ..1000 => return write!(f, "{time}ns"),
            time @ ..999_950 => (time, "us"),
            time @ ..999_950_000 => ((time + 500) / 1000, "ms"),
            time => (time.saturating_add(500_000) / 1_000_000, "s"),
        };
        let (hundredths, tenths) = ((time + 5) / 10, (time + 50) / 100);
        match time {
            ..10_000 => write!(f, "{}.{:03}{unit}", time / 1000, time % 1000),
            10_000..99_995 => write!(f, "{}.{:02}{unit}", hundredths / 100, hundredths % 100),
            99_995..999_950 => write!(f, "{}.{}{unit}", tenths / 10, tenths % 10),
            _ => {
                let (value, exact_below) = (Some((time + 500) / 1000), 10_000);
                write!(f, "{}{unit}", Short { value, exact_below })
            }
        }
    }
}

/// Writes at most `width` characters of `text`, and returns how many it did not need.
fn cut(out: &mut dyn Write, width: usize, text: fmt::Arguments<'_>) -> Result<usize, fmt::Error> {
    struct Cut<'o>(&'o mut dyn Write, usize);
    impl Write for Cut<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            text.chars().take(self.1).try_for_each(|letter| {
                self.1 = self.1.saturating_sub(1);
                self.0.write_char(letter)
            })
        }
    }
    let mut cut = Cut(out, width);
    cut.write_fmt(text).map(|()| cut.1)
}

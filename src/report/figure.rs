//! How a count prints: its digits and its notes.

use core::fmt::{self, Write};

use super::Elapsed;
use crate::{Count, Marks};

/// A count's value with thousands separators, or why it has none. It honours a width, aligned
/// right. Print its [`Notes`] beside it, as a count's own `Display` does.
#[derive(Clone, Copy, Debug)]
pub struct Figure(pub Count);

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let marks = self.0.marks();
        let width = f.width().unwrap_or(0);
        let absence = match self.0.value() {
            Some(value) => {
                pad(f, width.saturating_sub(width_of(Grouped(value))))?;
                return Grouped(value).fmt(f);
            }
            None if marks.contains(Marks::UNSUPPORTED) => "<unsupported>",
            None if marks.contains(Marks::DISTURBED) => "<disturbed>",
            None if marks.contains(Marks::NOT_COUNTING) => "<not counting>",
            None => "<not scheduled>",
        };
        pad(f, width.saturating_sub(absence.len()))?;
        f.write_str(absence)
    }
}

/// The [`Figure`] of an event that [is time](crate::Event::is_time), in the unit that suits it.
///
/// ```
/// use tickmark::{Count, report::TimeFigure};
///
/// let times = [870, 16_500, 1_720_444, 90_000_000_000];
/// let shown = times.map(|time| TimeFigure(Count::new(time)).to_string());
/// assert_eq!(shown, ["870 ns", "16.500 us", "1.720 ms", "90.000 s"]);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct TimeFigure(pub Count);

impl fmt::Display for TimeFigure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut aligned = |text: fmt::Arguments<'_>| {
            pad(f, f.width().unwrap_or(0).saturating_sub(width_of(text)))?;
            f.write_fmt(text)
        };
        match self.0.value() {
            None => Figure(self.0).fmt(f),
            Some(time @ ..1000) => aligned(format_args!("{time} ns")),
            Some(_) => aligned(format_args!("{:#}", Elapsed::of_nanoseconds(self.0))),
        }
    }
}

/// Evaluates `$body` with `$figure` as the form that suits the event: [`TimeFigure`] or [`Figure`].
/// On a core that counts no time, only the second is compiled in.
macro_rules! with_figure {
    ($figure:ident for $event:expr => $body:expr) => {
        if $event.is_time() {
            let $figure = $crate::report::TimeFigure;
            $body
        } else {
            let $figure = $crate::report::Figure;
            $body
        }
    };
}
pub(super) use with_figure;

/// A count's marks in words, in brackets. An exact count has none, and prints nothing.
#[derive(Clone, Copy, Debug)]
pub struct Notes(pub Count);

impl Notes {
    /// Whether there are no notes to print.
    pub fn is_empty(&self) -> bool {
        self.0.value().is_none() || self.0.marks().is_empty()
    }
}

impl fmt::Display for Notes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const WORDS: [(Marks, &str); 6] = [
            (Marks::SCALED, "scaled"),
            (Marks::APPROXIMATE, "approximate"),
            (Marks::POSSIBLY_WRAPPED, "possibly wrapped"),
            (Marks::WRAP_UNKNOWN, "wraps unchecked"),
            (Marks::DISTURBED, "disturbed"),
            (Marks::PREEMPTED, "preempted"),
        ];
        if self.is_empty() {
            return Ok(());
        }
        f.write_char('(')?;
        let present = WORDS
            .iter()
            .filter(|(mark, _)| self.0.marks().contains(*mark));
        for (index, (mark, word)) in present.enumerate() {
            write!(f, "{}{word}", if index == 0 { "" } else { ", " })?;
            match (*mark == Marks::SCALED, self.0.coverage() / 100) {
                (true, 0) => f.write_str(", <1% covered")?,
                (true, percent) => write!(f, ", {percent}% covered")?,
                (false, _) => {}
            }
        }
        f.write_char(')')
    }
}

/// The [`Figure`], then any [`Notes`].
impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Figure(*self).fmt(f)?;
        if Notes(*self).is_empty() {
            return Ok(());
        }
        write!(f, " {}", Notes(*self))
    }
}

/// A number with thousands separators.
pub(crate) struct Grouped(pub(crate) u64);

impl fmt::Display for Grouped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Without `write!`, each level of which takes stack.
        let mut reversed = [0; 26];
        let (mut left, mut len) = (self.0, 0);
        for place in &mut reversed {
            len += 1;
            if len % 4 == 0 {
                *place = b',';
                continue;
            }
            (*place, left) = (b'0' + (left % 10) as u8, left / 10);
            if left == 0 {
                break;
            }
        }
        let mut text = reversed.iter().take(len).rev();
        text.try_for_each(|byte| f.write_char(char::from(*byte)))
    }
}

/// How many characters `item` prints.
pub(crate) fn width_of(item: impl fmt::Display) -> usize {
    struct Ruler(usize);
    impl Write for Ruler {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0 = self.0.saturating_add(text.chars().count());
            Ok(())
        }
    }
    let mut ruler = Ruler(0);
    write!(ruler, "{item}").map_or(0, |()| ruler.0)
}

/// Writes spaces. A width in a format string would do, but panics if it is large.
pub(crate) fn pad(f: &mut impl Write, spaces: usize) -> fmt::Result {
    (0..spaces).try_for_each(|_| f.write_char(' '))
}

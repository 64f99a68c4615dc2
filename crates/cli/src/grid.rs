//! The table printer that all the commands use.

use std::io::{self, Write};

/// The widest that a report pads a column, so that one long name cannot push every row aside.
const WIDEST: usize = 60;

/// Rows of text, printed in aligned columns under headings.
pub struct Grid {
    /// For a report, the number of leading columns that are figures.
    figures: Option<usize>,
    rows: Vec<Vec<String>>,
}

impl Grid {
    /// A report's table: indented, with its figures aligned right and its empty columns left out.
    pub fn new(figures: &[&str], words: &[&str]) -> Self {
        let rows = vec![
            figures
                .iter()
                .chain(words)
                .map(|&heading| heading.into())
                .collect(),
        ];
        let figures = Some(figures.len());
        Self { figures, rows }
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = String>) {
        self.rows.push(row.into_iter().collect());
    }

    /// The headings, then the rows.
    pub fn into_rows(self) -> Vec<Vec<String>> {
        self.rows
    }

    pub fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        let widths = (0..self.rows[0].len()).map(|column| {
            let mut widths = self.rows.iter().map(|row| row[column].chars().count());
            let (heading, widest) = (widths.next()?, widths.max().unwrap_or(0));
            match self.figures {
                Some(_) => (widest > 0).then(|| widest.max(heading).min(WIDEST)),
                None => Some(widest.max(heading)),
            }
        });
        let widths: Vec<_> = widths.collect();
        for row in &self.rows {
            let mut line = String::from(self.figures.map_or("", |_| "  "));
            for (column, cell) in row.iter().enumerate() {
                line += &match widths[column] {
                    Some(width) if Some(column) < self.figures => format!("{cell:>width$}  "),
                    Some(width) => format!("{cell:width$}  "),
                    None => continue,
                };
            }
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

/// Prints a plain listing: every column, aligned left and as wide as its widest cell.
pub fn columns<const N: usize>(
    out: &mut dyn Write,
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> io::Result<()> {
    let mut grid = Grid::new(&[], &headings);
    grid.figures = None;
    rows.into_iter().for_each(|row| grid.push(row));
    grid.print(out)
}

//! What each key does to the controls.

use ratatui::crossterm::event::KeyCode;

use super::controls::{Controls, Overlay, View};
use super::page::Page;
use super::sheet::Target;

/// How many rows Page Up and Page Down move by.
const LEAP: usize = 10;

pub const KEYS: [(&str, &str); 14] = [
    ("1 to 5, Tab", "choose a view"),
    (
        "Up, Down, j, k",
        "move the cursor; also Page Up, Page Down, Home, End",
    ),
    (
        "Enter",
        "fold a region, open a slow frame, or show a thread",
    ),
    ("-, +", "fold to the outermost regions, or unfold all"),
    ("Left, Right", "open the frame before or after, and pause"),
    ("w", "open the worst frame, and pause"),
    ("Esc", "close the frame, and go on"),
    (
        "Space, p",
        "pause or go on; the log is still read and saved",
    ),
    ("s, S", "sort by the next column, or the one before"),
    ("e", "rank frames by the next event, and put it first"),
    ("t", "show the next thread or sender"),
    ("!", "list the caveats; a figure with * has marks"),
    ("?", "list the keys"),
    ("q, Ctrl-C", "quit; Ctrl-L draws the screen again"),
];

impl Controls {
    pub fn row(&self, page: &Page) -> usize {
        let (lines, (row, target)) = (&page.sheet.lines, &self.cursor);
        let moved = (lines.iter()).position(|line| Some(&line.target) == target.as_ref());
        moved.unwrap_or(*row).min(lines.len().saturating_sub(1))
    }

    /// Acts on a key, and gives whether the page must be worked out again.
    pub fn press(&mut self, key: KeyCode, page: &Page) -> bool {
        if self.overlay.take().is_some() {
            return false;
        }
        let row = self.row(page);
        let row = match key {
            KeyCode::Up | KeyCode::Char('k') => row.saturating_sub(1),
            KeyCode::Down | KeyCode::Char('j') => row + 1,
            KeyCode::PageUp => row.saturating_sub(LEAP),
            KeyCode::PageDown => row + LEAP,
            KeyCode::Home => 0,
            KeyCode::End => usize::MAX,
            _ => return self.choose(key, page),
        };
        let lines = &page.sheet.lines;
        let row = row.min(lines.len().saturating_sub(1));
        self.cursor = (row, lines.get(row).map(|line| line.target.clone()));
        false
    }

    fn choose(&mut self, key: KeyCode, page: &Page) -> bool {
        let views = View::ALL.len();
        let frames = || page.bars.iter().map(|bar| bar.frame);
        match key {
            KeyCode::Char(digit @ '1'..='5') => self.show(digit as usize - '1' as usize),
            KeyCode::Tab => self.show((self.view as usize + 1) % views),
            KeyCode::BackTab => self.show((self.view as usize + views - 1) % views),
            KeyCode::Enter => self.enter(page),
            KeyCode::Char('-') => {
                let paths = page
                    .sheet
                    .lines
                    .iter()
                    .filter_map(|line| match line.target {
                        Target::Region(path) => Some(path).filter(|path| path.depth() == 1),
                        _ => None,
                    });
                self.folded.extend(paths);
            }
            KeyCode::Char('+' | '=') => self.folded.clear(),
            KeyCode::Left => {
                self.open(frames().rfind(|frame| self.frame.is_none_or(|open| *frame < open)))
            }
            KeyCode::Right if self.frame.is_none() => self.open(frames().next_back()),
            KeyCode::Right => self.open(frames().find(|frame| Some(*frame) > self.frame)),
            KeyCode::Char('w') => {
                let worst = page.bars.iter().rev().max_by_key(|bar| bar.value);
                self.open(worst.map(|bar| bar.frame));
            }
            KeyCode::Esc => (self.frame, self.is_paused) = (None, false),
            KeyCode::Char(' ' | 'p') => (self.frame, self.is_paused) = (None, !self.is_paused),
            KeyCode::Char('s') => self.sort(page, false),
            KeyCode::Char('S') => self.sort(page, true),
            KeyCode::Char('e') => self.event = next(&page.measures).or(self.event.take()),
            KeyCode::Char('t') => (self.subject, self.frame) = (next(&page.subjects), None),
            KeyCode::Char('?') => self.overlay = Some(Overlay::Keys),
            KeyCode::Char('!') => self.overlay = Some(Overlay::Caveats),
            _ => return false,
        }
        true
    }

    fn show(&mut self, view: usize) {
        (self.view, self.cursor) = (View::ALL[view].0, (0, None));
    }

    fn enter(&mut self, page: &Page) {
        let line = page.sheet.lines.get(self.row(page));
        match line.map(|line| &line.target) {
            Some(Target::Region(path)) if self.folded.contains(path) => {
                _ = self.folded.remove(path)
            }
            Some(Target::Region(path)) => _ = self.folded.insert(*path),
            Some(Target::Frame(frame)) => self.open(Some(*frame)),
            Some(Target::Subject(key)) => {
                (self.subject, self.frame) = (Some(key.clone()), None);
                self.show(View::Tree as usize);
            }
            Some(Target::Name(_)) | None => {}
        }
    }

    /// It pauses, or the frame would soon leave the window.
    fn open(&mut self, frame: Option<u64>) {
        if frame.is_some() {
            (self.frame, self.is_paused) = (frame, true);
            if !matches!(self.view, View::Tree | View::Flat) {
                self.show(View::Tree as usize);
            }
        }
    }

    /// Goes through the columns, and then back to the view's own order.
    fn sort(&mut self, page: &Page, is_backwards: bool) {
        let sheet = &page.sheet;
        let column = match (self.order().and_then(|name| sheet.find(name)), is_backwards) {
            (column, false) => Some(column.map_or(0, |column| column + 1)),
            (column, true) => column.unwrap_or(sheet.columns.len()).checked_sub(1),
        };
        match column.filter(|column| *column < sheet.columns.len()) {
            Some(column) => self.orders.insert(self.view, sheet.column_name(column)),
            None => self.orders.remove(&self.view),
        };
    }
}

/// The choice after the one at this place, or else the first.
fn next<T: Clone>((choices, place): &(Vec<T>, usize)) -> Option<T> {
    choices.get(place + 1).or(choices.first()).cloned()
}

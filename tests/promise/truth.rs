//! What each call path really cost, in all and frame by frame.

use tickmark::profile::Name;

#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    pub calls: u64,
    pub total: [u64; 2],
    pub own: [u64; 2],
    /// The most that the profiler's own work can have moved its figures by.
    pub slack: u64,
    /// Whether another thread ran within it, and whether outside its children.
    pub is_total_preempted: bool,
    pub is_own_preempted: bool,
}

/// A call, or the part of it that lies in one frame.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub path: usize,
    pub cycles: u64,
    /// Whether anything but its work ran within it, which a trace does not take out.
    pub has_overhead: bool,
}

#[derive(Clone, Debug, Default)]
pub struct TrueFrame {
    pub rows: Vec<Row>,
    /// In the order that they ended.
    pub pieces: Vec<Piece>,
}

/// Paths are numbered as a profiler numbers them: the root is 0, and the rest follow by first call.
pub struct Truth {
    /// Each one's parent and name.
    pub paths: Vec<(usize, Name)>,
    pub totals: Vec<Row>,
    pub frames: Vec<TrueFrame>,
    frame: TrueFrame,
    /// From the root inwards.
    open: Vec<Piece>,
}

impl Truth {
    pub fn new() -> Self {
        let mut truth = Self {
            paths: Vec::new(),
            totals: Vec::new(),
            frames: Vec::new(),
            frame: TrueFrame::default(),
            open: Vec::new(),
        };
        truth.enter(Name::new(""));
        truth
    }

    fn innermost(&self) -> usize {
        self.open.last().map_or(0, |piece| piece.path)
    }

    /// The number that the path of this region has, or would get.
    pub fn number_of(&self, name: Name) -> usize {
        let wanted = (self.innermost(), name);
        let found = self.paths.iter().position(|path| *path == wanted);
        found.unwrap_or(self.paths.len())
    }

    pub fn enter(&mut self, name: Name) {
        let path = self.number_of(name);
        if path == self.paths.len() {
            self.paths.push((self.innermost(), name));
            self.totals.push(Row::default());
            self.frame.rows.push(Row::default());
        }
        self.open.push(Piece::new(path));
    }

    pub fn exit(&mut self) {
        let piece = self.open.pop().unwrap();
        self.totals[piece.path].calls += 1;
        self.frame.rows[piece.path].calls += 1;
        self.frame.pieces.push(piece);
    }

    /// Gives `change` the rows of each open path, and whether it is the innermost.
    fn charge(&mut self, change: impl Fn(&mut Row, bool)) {
        let innermost = self.innermost();
        for Piece { path, .. } in &self.open {
            change(&mut self.totals[*path], *path == innermost);
            change(&mut self.frame.rows[*path], *path == innermost);
        }
    }

    pub fn work(&mut self, amounts: [u64; 2]) {
        self.charge(|row, is_innermost| {
            for (position, amount) in amounts.into_iter().enumerate() {
                row.total[position] += amount;
                row.own[position] += amount * u64::from(is_innermost);
            }
        });
        (self.open.iter_mut()).for_each(|piece| piece.cycles += amounts[0]);
    }

    pub fn note_overhead(&mut self) {
        (self.open.iter_mut()).for_each(|piece| piece.has_overhead = true);
    }

    pub fn loosen(&mut self, slack: u64) {
        self.charge(|row, _| row.slack += slack);
        if slack > 0 {
            self.note_overhead();
        }
    }

    pub fn preempt(&mut self) {
        self.note_overhead();
        self.charge(|row, is_innermost| {
            row.is_total_preempted = true;
            row.is_own_preempted |= is_innermost;
        });
    }

    pub fn end_frame(&mut self) {
        self.totals[0].calls += 1;
        self.frame.rows[0].calls += 1;
        self.frame.pieces.extend(self.open[1..].iter().rev());
        self.frames.push(self.frame.clone());
        self.restart_frame();
    }

    pub fn restart_frame(&mut self) {
        self.frame.rows.fill(Row::default());
        self.frame.pieces.clear();
        (self.open.iter_mut()).for_each(|piece| *piece = Piece::new(piece.path));
    }

    pub fn reset(&mut self) {
        self.totals.fill(Row::default());
        self.restart_frame();
    }
}

impl Piece {
    fn new(path: usize) -> Self {
        Self {
            path,
            cycles: 0,
            has_overhead: false,
        }
    }
}

//! Screens, drawn on ratatui's test backend from logs that go through the reader.

use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::KeyCode::{self, Char, Down, Enter, Esc, Left, Right};
use ratatui::style::Color;
use ratatui::widgets::TableState;
use tickmark::report::log::checksum;

use super::arrivals::{Arrival, Link};
use super::controls::Controls;
use super::keys::KEYS;
use super::page::Page;
use super::screen;
use super::senders::Senders;
use super::snapshot::Snapshot;
use crate::logs::read::Detail;
use crate::logs::symbols::{self, Program};

/// A log of `update`, `draw`, and `copy` within each, in which frame 7 has a spike in `update/copy`.
fn game(label: &str, frames: u64) -> Vec<String> {
    let mut records = Vec::from(
        [
            "begin core=arm1176 arch=arm",
            "clock hz=1000000",
            &format!("frames label={label} tick-cycles=1"),
            "frame-event of=2 index=0 name=cycles preset=cycles",
            "frame-event of=2 index=1 name=instructions metric=per-cycle per=cycles",
            "frame-region of=2 id=1 parent=0 name=update",
            "frame-region of=2 id=2 parent=1 name=copy",
            "frame-region of=2 id=3 parent=0 name=draw",
            "frame-region of=2 id=4 parent=3 name=copy",
        ]
        .map(String::from),
    );
    for frame in 0..frames {
        let copy = if frame == 7 { 5200 } else { 200 };
        let (all, half) = (copy + 1800, copy / 2 + 900);
        records.extend([
            format!(
                "frame of=2 number={frame} before={frame} start={frame}0000 ticks={all} \
                 total={all},{half} raw={all},{half} regions=4"
            ),
            format!(
                "frame-costs of=2 frame={frame} at=1:1:100:50,2:2:{copy}:{},3:1:700:350,4:1:1000:500",
                copy / 2
            ),
        ]);
    }
    records
}

fn sealed(records: &[String]) -> Vec<String> {
    let seal = |(sequence, record)| {
        let text = format!("@tm1 {sequence} {record} ");
        format!("{text}*{:08x}\n", checksum(text.as_bytes()))
    };
    records.iter().enumerate().map(seal).collect()
}

fn replaced(records: Vec<String>, old: &str, new: &str) -> Vec<String> {
    Vec::from_iter(records.iter().map(|record| record.replace(old, new)))
}

fn link(port: u16) -> Link {
    Link {
        name: format!("port {port}"),
        ..Link::default()
    }
}

struct Viewer {
    senders: Senders,
    program: Program,
    controls: Controls,
}

impl Viewer {
    fn new(window: usize) -> Self {
        Self {
            senders: Senders::new(window, Detail::None, None).unwrap(),
            program: Program::open(&symbols::Args::new(None, None, false)).unwrap(),
            controls: Controls::default(),
        }
    }

    fn of(records: &[String]) -> Self {
        let mut viewer = Self::new(300);
        viewer.hear(1, &sealed(records).concat());
        viewer
    }

    /// In pieces that end anywhere within a line.
    fn hear(&mut self, port: u16, log: &str) {
        for piece in log.as_bytes().chunks(37) {
            let arrival = Arrival::Bytes(link(port), piece.into());
            self.senders.take(arrival).unwrap();
        }
    }

    fn page(&self) -> Page {
        let snapshot = Snapshot::of(&self.senders, &self.program, &self.controls.waits).unwrap();
        Page::of(&snapshot, &self.controls, &self.program).unwrap()
    }

    fn press(&mut self, keys: &[KeyCode]) -> &Self {
        for key in keys {
            let page = self.page();
            self.controls.press(*key, &page);
        }
        self
    }

    fn draw(&self, width: u16, height: u16) -> TestBackend {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        let (page, mut scroll) = (self.page(), TableState::new());
        let drawn = terminal.draw(|frame| screen::draw(frame, &page, &self.controls, &mut scroll));
        drawn.unwrap();
        terminal.backend().clone()
    }

    /// The screen at 80 by 24, with one space between words and ` | ` between rows.
    fn text(&self) -> String {
        let backend = self.draw(80, 24);
        let rows = backend.buffer().content.chunks(80);
        let rows = rows.map(|row| String::from_iter(row.iter().map(|cell| cell.symbol())));
        let text = Vec::from_iter(rows).join(" | ");
        Vec::from_iter(text.split_whitespace()).join(" ")
    }

    #[track_caller]
    fn shows(&self, words: &str) -> &Self {
        assert!(
            self.text().contains(words),
            "no `{words}` in\n{}",
            self.draw(80, 24)
        );
        self
    }

    #[track_caller]
    fn lacks(&self, words: &str) -> &Self {
        assert!(
            !self.text().contains(words),
            "`{words}` in\n{}",
            self.draw(80, 24)
        );
        self
    }
}

#[test]
fn the_tree_has_each_event_and_its_metric_per_frame() {
    Viewer::of(&game("game", 10))
        .shows("\"game\" on arm1176 at 1 MHz running")
        .shows("frames 0-9, cycles: median 2,000, 95th 7,000, worst 7,000")
        .shows("region calls cycles self time instructions cycle")
        .shows("▾ (all) 1 2,500 0 2.500 ms 1,250 0.50 | ▾ update 1 800 100 800.000 us 400 0.50")
        .shows("| copy 2 700 700 700.000 us 350 0.50 | ▾ draw 1 1,700 700");
}

#[test]
fn the_flat_view_adds_up_a_name_on_all_its_paths() {
    let mut viewer = Viewer::of(&game("game", 10));
    (viewer.press(&[Char('2')])).shows("| copy 3 1,700 1,700 1.700 ms 850 0.50 | draw 1 1,700 700");
}

#[test]
fn only_the_window_counts() {
    let mut viewer = Viewer::new(20);
    viewer.hear(1, &sealed(&game("game", 3000)).concat());
    (viewer.shows("frames 2980-2999, cycles: median 2,000, 95th 2,000, worst 2,000"))
        .shows("(all) 1 2,000")
        .lacks("!");
}

#[test]
fn a_spike_stays_in_the_strip_among_more_frames_than_columns() {
    let backend = Viewer::of(&game("game", 300)).draw(80, 24);
    let top =
        Vec::from_iter((0..80).filter(|column| backend.buffer()[(*column, 2)].symbol() != " "));
    assert_eq!(top, [2]);
    assert_eq!(
        [2, 3].map(|column| backend.buffer()[(column, 4)].fg),
        [Color::Red, Color::Green]
    );
}

#[test]
fn a_slow_frame_names_what_grew_and_opens() {
    let mut viewer = Viewer::of(&game("game", 10));
    (viewer.press(&[Char('5')]))
        .shows("7 7,000 +5,000 7.000 ms update/copy +5,000 cycles (x26.00)");
    let opened = viewer.press(&[Enter]).shows("PAUSED");
    (opened.shows("frame 7: time 7.000 ms, cycles 7,000, instructions 3,500"))
        .shows("copy 2 5,200 5,200");
    viewer
        .press(&[Left])
        .shows("frame 6 alone")
        .shows("copy 2 200 200");
    viewer
        .press(&[Right, Right, Right, Right])
        .shows("frame 9 alone");
    viewer.press(&[Char('w')]).shows("frame 7 alone");
    viewer
        .press(&[Esc])
        .shows("per frame, over 10")
        .lacks("PAUSED");
}

#[test]
fn regions_fold_and_siblings_sort() {
    let mut viewer = Viewer::of(&game("game", 10));
    viewer
        .press(&[Down, Enter])
        .shows("▸ update 1 800 100 800.000 us 400 0.50 | ▾ draw");
    let by_cycles = [Char('+'), Char('s'), Char('s'), Char('s')];
    (viewer.press(&by_cycles)).shows("0.50 | copy 1 1,000 1,000 1.000 ms 500 0.50 | ▾ update");
    // The cursor has gone with its region.
    viewer.press(&[Enter]).shows("▸ update").shows("▾ draw");
    viewer.press(&[Char('-')]).lacks("copy");
}

#[test]
fn another_event_comes_first_and_ranks_the_frames() {
    (Viewer::of(&game("game", 10)).press(&[Char('e')]))
        .shows("frames 0-9, instructions: median 1,000")
        .shows("region calls instructions self cycle cycles time");
}

#[test]
fn a_wait_is_left_out_and_a_misspelt_one_is_reported() {
    let mut viewer = Viewer::of(&game("game", 10));
    viewer.controls.waits = vec!["draw".into()];
    viewer
        .shows("cycles: median 300,")
        .shows("! waits are left out: draw");
    viewer.controls.waits = vec!["drew".into()];
    viewer.shows("no region is named `drew`");
}

#[test]
fn a_mark_shows_on_its_figure_and_in_words() {
    let mut viewer = Viewer::of(&replaced(
        game("game", 10),
        "4:1:1000:500",
        "4:1:1000:500~2",
    ));
    (viewer
        .press(&[KeyCode::End])
        .shows("copy 1 1,000 1,000 1.000 ms *500"))
    .shows("instructions (approximate)");
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let named = replaced(
        game("%1B]0;x%07", 10),
        "name=copy",
        "name=%1B[2J%C2%9B%E2%80%AE",
    );
    let mut viewer = Viewer::of(&replaced(named, "cycles preset", "c%1Bc preset"));
    viewer.shows("\\x1b]0;x\\x07").shows("\\x1b[2J\\x9b");
    for key in "12345!".chars() {
        let text = viewer.press(&[Char(key)]).text();
        assert!(!text.contains(crate::text::is_hazard), "{text:?}");
    }
}

#[test]
fn junk_and_lost_lines_cost_only_their_frames() {
    let mut lines = sealed(&game("game", 10));
    lines[12] = "printf: \u{1b}[31mhello\0\u{ff}\r\n".into();
    lines[16] = lines[16].replace("700", "701");
    let mut viewer = Viewer::new(300);
    viewer.hear(1, &lines.concat());
    viewer
        .shows("per frame, over 8")
        .shows("! 2 records lost or damaged");
    viewer
        .press(&[Char('!')])
        .shows("! 2 frames lost in the log");
}

#[test]
fn a_reset_starts_the_view_afresh_even_in_mid_record() {
    let (mut viewer, old) = (Viewer::new(300), sealed(&game("old", 10)).concat());
    viewer.hear(1, &old[..old.len() - 20]);
    viewer.shows("frames 0-8");
    viewer.hear(1, &sealed(&game("new", 3)).concat());
    viewer
        .shows("\"new\" on arm1176 at 1 MHz, boot 2")
        .shows("frames 0-2")
        .lacks("!");
}

#[test]
fn a_late_viewer_waits_for_names() {
    let mut viewer = Viewer::new(300);
    viewer.shows("waiting for the first record");
    viewer.hear(1, &sealed(&game("game", 10))[11..].concat());
    viewer.shows("joined a running program: waiting for its names");
    viewer.hear(1, &sealed(&game("game", 10))[0]);
    viewer.shows("waiting for one that opens a table of frames");
}

#[test]
fn two_senders_in_step_stay_apart() {
    let mut viewer = Viewer::new(300);
    let other = replaced(game("two", 10), "name=update", "name=think");
    for (one, two) in sealed(&game("one", 10)).iter().zip(sealed(&other)) {
        viewer.hear(1, one);
        viewer.hear(2, &two);
    }
    viewer.shows("from port 2 2 of 2").shows("think").lacks("!");
    viewer
        .press(&[Char('t')])
        .shows("from port 1")
        .shows("update");
    (viewer.press(&[Char('4')])).shows("\"one\" 10 2,000 7,000 cycles port 1 | \"two\" 10");
    viewer.press(&[Down, Enter]).shows("think");
}

#[test]
fn noise_from_many_ports_does_not_push_a_program_out() {
    let mut viewer = Viewer::of(&game("game", 10));
    (2..200).for_each(|port| viewer.hear(port, "noise\n"));
    assert_eq!(viewer.senders.all.len(), 16);
    viewer.shows("frames 0-9");
}

#[test]
fn threads_have_their_frames_and_their_share_of_samples() {
    let mut records = game("game", 10);
    records.extend(
        [
            "thread id=5 name=audio",
            "frames label=mix thread=5",
            "frame-event of=30 index=0 name=cycles preset=cycles",
            "frame of=30 number=0 before=0 total=40 raw=40 regions=1",
            "frame-costs of=30 frame=0 at=1:1:40",
            "sampling hz=100",
            "samples of=34 before=0 lost=0 at=100,100,100,200 threads=0,0,5,6",
        ]
        .map(String::from),
    );
    let mut viewer = Viewer::of(&records);
    (viewer
        .press(&[Char('4')])
        .shows("\"game\" 10 2,000 7,000 cycles 50.0%"))
    .shows("\"mix\" audio (thread 5) 1 40 40 cycles 25.0% | (thread 6) 25.0%");
    viewer
        .press(&[Char('3')])
        .shows("0x00000100 3 75.0% | 0x00000200 1 25.0%");
}

#[test]
fn the_keys_all_fit_at_80_by_24() {
    let mut viewer = Viewer::of(&game("game", 10));
    viewer.press(&[Char('?')]);
    for (keys, action) in KEYS {
        viewer.shows(&format!("{keys} {action}"));
    }
    viewer.press(&[Esc]).lacks("choose a view");
}

#[test]
fn a_tiny_screen_and_the_largest_figures_are_drawn() {
    let most = u64::MAX.to_string();
    let mut viewer = Viewer::of(&replaced(
        replaced(game("game", 10), "total=7000", &format!("total={most}")),
        "5200",
        &most,
    ));
    viewer.shows("95th 18,446,744,073,709,551,615");
    for key in "12345w?".chars() {
        viewer.press(&[Char(key)]);
        for (width, height) in [(0, 0), (1, 1), (7, 30), (30, 5), (500, 200)] {
            assert_eq!(viewer.draw(width, height).buffer().area.width, width);
        }
    }
}

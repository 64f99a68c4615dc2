//! Runs the screen: reads keys and arrivals, and draws a few times a second.

use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use ratatui::widgets::TableState;

use super::arrivals::Arrival;
use super::controls::Controls;
use super::elf_file::ElfFile;
use super::page::Page;
use super::screen;
use super::senders::Senders;
use super::snapshot::Snapshot;
use crate::logs::interrupt::DeferredSignals;

/// The longest that a key waits, and the shortest time between snapshots.
const KEY_DELAY: Duration = Duration::from_millis(25);
const REFRESH: Duration = Duration::from_millis(250);

/// A snapshot that is slow to work out is followed by this many times as long for reading.
const READING_SHARE: u32 = 4;

pub fn run(
    arrivals: &Receiver<Arrival>,
    senders: &mut Senders,
    elf: &mut ElfFile<'_>,
    controls: Controls,
) -> Result<()> {
    // A signal ends the process only once the terminal is as it was.
    let signals = DeferredSignals::new()?;
    let outcome = ratatui::try_init()
        .context("cannot take over the terminal")
        .and_then(|mut terminal| watch(&mut terminal, &signals, arrivals, senders, elf, controls));
    ratatui::restore();
    outcome
}

fn watch(
    terminal: &mut DefaultTerminal,
    signals: &DeferredSignals,
    arrivals: &Receiver<Arrival>,
    senders: &mut Senders,
    elf: &mut ElfFile<'_>,
    mut controls: Controls,
) -> Result<()> {
    let (mut snapshot, mut page) = (Snapshot::default(), Page::default());
    let (mut seen, mut due, mut scroll) = (None, Instant::now(), TableState::new());
    loop {
        signals.check()?;
        senders.take_for(arrivals, KEY_DELAY)?;
        let mut has_changed = false;
        if !controls.is_paused && seen != Some(senders.arrivals) && Instant::now() >= due {
            let (start, was_waiting) = (Instant::now(), page.is_waiting());
            elf.refresh();
            snapshot = Snapshot::of(senders, &elf.program, &controls.waits)?;
            page = Page::of(&snapshot, &controls, &elf.program)?;
            due = Instant::now() + REFRESH.max(READING_SHARE * start.elapsed());
            (seen, has_changed) = (Some(senders.arrivals), true);
            // Whatever feeds the pipe may have written on the screen, as cargo does while it builds.
            if was_waiting || senders.has_ended {
                wipe(terminal)?;
            }
        }
        let mut patience = if senders.has_ended {
            KEY_DELAY
        } else {
            Duration::ZERO
        };
        while event::poll(std::mem::take(&mut patience))? {
            has_changed = true;
            let Event::Key(key) = event::read()? else {
                continue;
            };
            match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
                _ if key.kind == KeyEventKind::Release => {}
                (KeyCode::Char('q'), false) | (KeyCode::Char('c'), true) => return Ok(()),
                (KeyCode::Char('l'), true) => wipe(terminal)?,
                (code, false) if controls.press(code, &page) => {
                    page = Page::of(&snapshot, &controls, &elf.program)?;
                }
                _ => {}
            }
        }
        if has_changed {
            terminal.draw(|frame| screen::draw(frame, &page, &controls, &mut scroll))?;
        }
    }
}

/// Makes the next drawing a whole one. `Terminal::clear` would wait to be told where the cursor is.
fn wipe(terminal: &mut DefaultTerminal) -> Result<()> {
    let area = terminal.size()?.into();
    Ok(terminal.resize(area)?)
}

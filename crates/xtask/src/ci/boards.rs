//! Runs the examples, and checks their output beyond their own verdicts.

use anyhow::{Context, Result, ensure};

use crate::board::Board;
use crate::cross::Target;
use crate::emulator::Emulator;
use crate::firmware;

const EXAMPLES: [&str; 7] = [
    "stat",
    "turns",
    "exact",
    "wrap",
    "passes",
    "disturbed",
    "selftest",
];
const WORKING: &str = "counters: working";

/// Runs the board's examples on the emulator that implements its counters.
pub fn check(board: Board, target: Target) -> Result<()> {
    for example in examples(board) {
        let elf = firmware::build_for(target, board, example)?;
        let output = firmware::boot(board, &elf).context(example)?;
        check_output(board, example, &output)
            .context(output)
            .context(example)?;
    }
    Ok(())
}

fn examples(board: Board) -> Vec<&'static str> {
    match board {
        _ if !board.runs_all_examples() => vec!["selftest"],
        _ if Emulator::of(board) == Emulator::Qemu => [&EXAMPLES[..], &["alarm"]].concat(),
        _ => EXAMPLES.into(),
    }
}

/// On QEMU these boards count nothing, and the self-test must say so.
pub fn check_on_qemu(board: Board) -> Result<()> {
    let expected = match board {
        Board::Pi1 | Board::Mpcore => "counters: not counting",
        Board::Malta74k => "counters: absent",
        _ => return Ok(()),
    };
    let elf = firmware::build(board, "selftest")?;
    let output = Emulator::Qemu.run(board, &elf)?.passed()?;
    has_line(&output, expected).context(output)
}

fn check_output(board: Board, example: &str, output: &str) -> Result<()> {
    let emulator = Emulator::of(board);
    ensure!(
        output.starts_with("modelled:") == (emulator == Emulator::Model),
        "a run must be marked as modelled if, and only if, it is"
    );
    let witness = match emulator {
        Emulator::Dolphin => "loads-and-stores",
        _ => "instructions",
    };
    match example {
        "stat" => check_stat(emulator, witness, output),
        "exact" => {
            has_line(output, &format!("1,000  {witness}"))?;
            has_line(output, &format!("0  {witness}"))
        }
        "wrap" if emulator == Emulator::Qemu => has_line(output, "by interrupt"),
        "alarm" => has_line(output, "counter 3: "),
        "selftest" => has_line(output, WORKING),
        _ => Ok(()),
    }
}

/// `stat` passes where nothing counts too, so see that both its tables have figures.
fn check_stat(emulator: Emulator, witness: &str, output: &str) -> Result<()> {
    for event in ["cycles", witness] {
        let figures = output.lines().filter(|line| {
            let mut words = line.split_whitespace();
            let is_figure = words
                .next()
                .is_some_and(|word| word.contains(char::is_numeric));
            is_figure && words.next() == Some(event)
        });
        ensure!(figures.count() == 2, "a table has no count of {event}");
    }
    if emulator == Emulator::Dolphin {
        has_line(output, "<not counting>  instructions")?;
    }
    Ok(())
}

fn has_line(output: &str, start: &str) -> Result<()> {
    let is_found = output.lines().any(|it| it.trim_start().starts_with(start));
    ensure!(is_found, "no line starts with {start:?}");
    Ok(())
}

//! Times a capture beside other profilers. Each turn is a process of its own, and the turns of all
//! the profilers alternate, so that whatever else the machine does falls on them alike.

mod game;
mod profilers;
mod viewer;

use std::env;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::game::{CASES, Case, Times};
use crate::profilers::{CONTENDERS, Contender};
use crate::viewer::Viewer;

const USUAL_ROUNDS: usize = 21;

fn main() -> Result<()> {
    let args = Vec::from_iter(env::args().skip(1));
    match &Vec::from_iter(args.iter().map(String::as_str))[..] {
        [] => compare(USUAL_ROUNDS),
        [rounds] => compare(rounds.parse().context("the rounds must be a number")?),
        ["turn", case, contender] => {
            let case = CASES.iter().find(|known| known.name == *case);
            let contender = CONTENDERS.iter().find(|known| known.name == *contender);
            let times =
                (contender.context("no such profiler")?.play)(case.context("no such case")?)?;
            println!("{} {}", times.wall, times.cpu);
            Ok(())
        }
        _ => bail!("usage: rivals [ROUNDS], or rivals turn CASE PROFILER"),
    }
}

fn compare(rounds: usize) -> Result<()> {
    ensure!(rounds > 0, "there must be a round");
    for case in &CASES {
        let mut turns = CONTENDERS.map(|_| Vec::new());
        for round in 0..rounds {
            for step in 0..CONTENDERS.len() {
                let index = (round + step) % CONTENDERS.len();
                turns[index].push(turn(case, &CONTENDERS[index])?);
            }
        }
        print_table(case, &turns);
    }
    Ok(())
}

fn turn(case: &Case, contender: &Contender) -> Result<Times> {
    let port = viewer::free_port()?;
    let mut child = Command::new(env::current_exe()?)
        .args(["turn", case.name, contender.name])
        .env("TRACY_PORT", port.to_string())
        .stdout(Stdio::piped())
        .spawn()?;
    let viewer = contender.has_viewer.then(|| Viewer::connect(port));
    let mut text = String::new();
    BufReader::new(child.stdout.take().context("a turn has no output")?).read_line(&mut text)?;
    // Tracy does not let a program end until its viewer has gone.
    let viewed = viewer.transpose().map(drop);
    let status = child.wait()?;
    viewed?;
    ensure!(status.success(), "{} failed", contender.name);
    let (wall, cpu) = text
        .trim()
        .split_once(' ')
        .context("a turn gave no times")?;
    Ok(Times {
        wall: wall.parse()?,
        cpu: cpu.parse()?,
    })
}

/// The first contender is the game alone, and the second is ours.
fn print_table(case: &Case, turns: &[Vec<Times>]) {
    println!(
        "\n{}: µs a frame, and what ours adds to the game over what each adds\n",
        case.title
    );
    println!("| profiler | wall, median | least | ratio | CPU, median | least | ratio |");
    println!("|---|---|---|---|---|---|---|");
    for (index, contender) in CONTENDERS.iter().enumerate() {
        print!("| {} |", contender.name);
        for pick in [|times: &Times| times.wall, |times: &Times| times.cpu] {
            let [alone, ours, (median, least)] = [0, 1, index].map(|index| {
                let mut times = Vec::from_iter(turns[index].iter().map(pick));
                times.sort_by(f64::total_cmp);
                (times[times.len() / 2], times[0])
            });
            print!(" {median:.2} | {least:.2} |");
            match index {
                0 | 1 => print!(" |"),
                _ => print!(" {:.2} |", (ours.0 - alone.0) / (median - alone.0)),
            }
        }
        println!();
    }
}

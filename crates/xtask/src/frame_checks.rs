//! Runs the `spike` and `capture` examples through the commands that read frames.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::board::Board;
use crate::examples;
use crate::profile_checks::tickmark;

pub fn check() -> Result<()> {
    let mut boards = Board::all().filter(|board| board.runs_all_examples());
    boards.try_for_each(|board| {
        let log = examples::run(board, "spike")?;
        let has_clock = matches!(
            board,
            Board::Gamecube | Board::Wii | Board::Malta74k | Board::Wiiu
        );
        check_spike(&log, has_clock).with_context(|| format!("spike on {board}"))?;
        eprintln!("spike on {board}: frame 77 is the slowest, by update/physics");
        Ok(())
    })
}

/// Pipes the `capture` example to `top`, from Rust and from C.
pub fn check_capture_on(board: Board) -> Result<()> {
    for example in ["capture", "c-capture"] {
        let log = examples::run(board, example)?;
        let check = || {
            let summary = tickmark("top", &log, &[])?;
            let wanted = ["frames 0-299", "left out: vsync", "77  ", "update/physics"];
            let is_whole = wanted.iter().all(|words| summary.contains(words));
            ensure!(is_whole, "top should show {wanted:?}:\n{summary}");
            check_capture(&log, 300)
        };
        check().with_context(|| format!("{example} on {board}"))?;
    }
    Ok(())
}

/// The log has so many frames, which a wait makes equally long, and `update/physics` is slow in frame 77.
pub fn check_capture(log: &str, frames: u64) -> Result<()> {
    let found: Value = serde_json::from_str(&tickmark("frames", log, &["--format", "json"])?)?;
    let slowest = &found["slowest"][0];
    ensure!(
        slowest["frame"] == 77 && slowest["region"] == "update/physics",
        "the slowest frame is {slowest:#}"
    );
    let report = tickmark("report", log, &[])?;
    ensure!(
        report.contains(&format!("{frames} frames")) && !report.contains("lost"),
        "the totals lack frames:\n{report}"
    );
    Ok(())
}

/// The log has 120 traced frames, and `update/physics` does five times its work in frame 77.
pub fn check_spike(log: &str, has_clock: bool) -> Result<()> {
    let found: Value = serde_json::from_str(&tickmark("frames", log, &["--format", "json"])?)?;
    let (slowest, history) = (&found["slowest"][0], &found["histories"][0]);
    ensure!(
        slowest["frame"] == 77 && slowest["region"] == "update/physics",
        "the slowest frame is {slowest:#}"
    );
    let events = slowest["events"].as_array().context("no events grew")?;
    let is_fivefold = |event: &Value| {
        let times = event["self"].as_f64().zip(event["median"].as_f64());
        times.is_some_and(|(own, median)| (4.8..5.2).contains(&(own / median)))
    };
    ensure!(
        events.len() == 2 && events.iter().all(is_fivefold),
        "both events should have grown fivefold: {slowest:#}"
    );
    // With a clock, a caveat would show if the pauses for logging were timed.
    ensure!(
        history["frames"] == 120 && history["caveats"] == json!([]),
        "frames are missing, or in doubt: {history:#}"
    );
    ensure!(
        slowest["seconds"].is_f64() == has_clock,
        "the time is wrong: {slowest:#}"
    );

    let trace: Value = serde_json::from_str(&tickmark("trace", log, &["-o", "-"])?)?;
    let events = trace["traceEvents"].as_array().context("no traceEvents")?;
    let times = |phase: &'static str, name: &'static str| {
        let events = events
            .iter()
            .filter(move |event| event["ph"] == phase && event["name"] == name);
        events.filter_map(|event| event["ts"].as_f64())
    };
    let calls = Vec::from_iter(
        times("E", "physics")
            .zip(times("B", "physics"))
            .map(|pair| pair.0 - pair.1),
    );
    ensure!(
        times("B", "frame 119").count() == 1 && calls.len() == 120,
        "the trace lacks frames or calls: {}",
        trace["otherData"]
    );
    let times = calls[77] / calls[76];
    ensure!(
        (4.5..5.2).contains(&times),
        "the slow call is {times} times as long"
    );
    Ok(())
}

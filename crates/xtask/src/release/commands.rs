//! Checks that a release's `tickmark` command and today's give the same figures.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::Value;

use super::tree;
use crate::process::args;
use crate::{Task, cli, paths, process, tools};

/// Fields in words of ours, which may be reworded or added to, but not emptied.
const PROSE: [&str; 6] = [
    "caveats",
    "description",
    "message",
    "reason",
    "summary",
    "warnings",
];
/// Lists of names that may grow. So may any list of objects.
const GROWING: [&str; 2] = ["aliases", "modifiers"];

pub fn check(commit: &str) -> Result<Vec<String>> {
    let tree = tree::released(commit, "commands")?;
    let fixtures = paths::root().join("crates/xtask/release");
    let manifest = tree.join("crates/cli/Cargo.toml");
    let renamed = format!("name = \"tickmark-{commit}\"");
    tree::edit(&manifest, &[("name = \"tickmark\"", &renamed)])?;
    let (old, new) = (cli::build(&tree)?, cli::build(paths::root())?);

    let inputs = tree.join("tests/data");
    for log in paths::files(&fixtures, "log")? {
        fs::copy(&log, inputs.join(log.file_name().unwrap_or_default()))?;
    }
    let read = |log| fs::read(inputs.join(log));
    let boots = [read("v1.log")?, read("slower.log")?].concat();
    fs::write(inputs.join("boots.log"), boots)?;
    let mut gcc = tools::command("arm-none-eabi-gcc")?;
    gcc.args(args!(
        "-g -O1 -nostdlib -Wl,-Ttext=0x8000,--entry=frame -ogame.elf"
    ));
    process::output(gcc.arg(fixtures.join("game.c")).current_dir(&inputs))?;

    let script = fs::read_to_string(fixtures.join("commands.txt"))?;
    let lines = script
        .lines()
        .filter_map(|line| line.strip_prefix("tickmark "));
    let lines = Vec::from_iter(lines.flat_map(expand));
    ensure_all_flags_are_tried(&old, &lines)?;
    let mut breaks = Vec::new();
    for line in &lines {
        let (before, now) = (run(&old, line, &inputs)?, run(&new, line, &inputs)?);
        ensure!(
            before.status.success() || line.contains("# fails"),
            "the release refuses `{line}`"
        );
        let found = differences(line, &before, &now)?;
        breaks.extend(found.iter().map(|it| format!("tickmark {line}: {it}")));
    }
    for page in paths::files(&tree, "md")? {
        breaks.extend(unparsed_tasks(&fs::read_to_string(page)?));
    }
    breaks.extend(unparsed_tasks(&script));
    Ok(breaks)
}

/// Makes a line for each choice in `{this|that}`.
fn expand(line: &str) -> Vec<String> {
    let Some((head, (choices, tail))) = line
        .split_once('{')
        .and_then(|(head, it)| Some((head, it.split_once('}')?)))
    else {
        return vec![line.into()];
    };
    choices
        .split('|')
        .flat_map(|it| expand(&format!("{head}{it}{tail}")))
        .collect()
}

fn ensure_all_flags_are_tried(release: &Path, lines: &[String]) -> Result<()> {
    let help = |words: &[&str]| process::output(Command::new(release).args(words).arg("-h"));
    let overview = help(&[])?;
    let listed = overview.lines().skip_while(|it| *it != "Commands:").skip(1);
    for name in listed
        .map_while(|it| it.split_whitespace().next())
        .filter(|it| *it != "help")
    {
        let tried = lines.iter().filter(|line| line.starts_with(name));
        let tried = BTreeSet::from_iter(tried.flat_map(|line| line.split(' ')).chain(["--help"]));
        let help = help(&[name])?;
        let untried = help
            .split([' ', ',', '\n'])
            .find(|it| it.starts_with("--") && !tried.contains(it));
        ensure!(
            untried.is_none(),
            "commands.txt does not try {name} {untried:?}"
        );
    }
    Ok(())
}

fn run(program: &Path, line: &str, inputs: &Path) -> Result<Output> {
    let words = line.split_whitespace().take_while(|it| *it != "#");
    let mut command = Command::new(program);
    command.args(words).current_dir(inputs);
    let mut output = command.stdin(File::open(inputs.join("v1.log"))?).output()?;
    if let Ok(picture) = fs::read(inputs.join("out.svg")) {
        output.stdout = picture;
        fs::remove_file(inputs.join("out.svg"))?;
    }
    Ok(output)
}

pub fn differences(line: &str, release: &Output, today: &Output) -> Result<Vec<String>> {
    if release.status != today.status {
        return Ok(vec![format!("{}, not {}", today.status, release.status)]);
    }
    let before = figures(line, &release.stdout).context("in the release's output")?;
    Ok(match figures(line, &today.stdout) {
        Ok(now) => lost("", &before, &now),
        Err(error) => vec![error.to_string()],
    })
}

/// What users rely on in an output.
fn figures(line: &str, output: &[u8]) -> Result<Value> {
    let text = str::from_utf8(output)?;
    let row = |key: &str, value: Value| Value::from_iter([(key, value)]);
    Ok(if text.is_empty() {
        Value::Array(Vec::new())
    } else if line.contains("--format json") {
        serde_json::from_str(text)?
    } else if line.contains("--format csv") {
        let mut csv = csv::Reader::from_reader(output);
        let names = csv.headers()?.clone();
        // Scripts find a column by its name or by its place.
        let columns = names
            .iter()
            .enumerate()
            .map(|(at, name)| format!("{at} {name}"));
        let columns = Vec::from_iter(columns);
        let rows = csv
            .records()
            .map(|record| Ok(Value::from_iter(columns.iter().zip(&record?))));
        rows.collect::<Result<_>>()?
    } else if line.contains("--format folded") {
        text.lines().map(|it| row("stack", it.into())).collect()
    } else if line.starts_with("flame") {
        let boxes = text
            .split("<title>")
            .skip(1)
            .filter_map(|it| it.split_once("</title>"));
        boxes.map(|(title, _)| row("box", title.into())).collect()
    } else {
        // In a table only the numbers count, a line at a time.
        let lines = text.lines().map(|line| {
            let words = line
                .split_whitespace()
                .map(|it| it.trim_matches(['(', ')', ',', ':', '.']));
            let is_number = |it: &&str| {
                it.trim_start_matches(['+', '-'])
                    .starts_with(char::is_numeric)
            };
            words
                .filter(is_number)
                .map(|it| row("number", it.into()))
                .collect()
        });
        lines.map(|numbers| row("line", numbers)).collect()
    })
}

/// What `old` has and `new` lacks. Objects may gain fields, and lists may gain objects anywhere.
fn lost(key: &str, old: &Value, new: &Value) -> Vec<String> {
    let is_empty =
        |it: &Value| it.is_null() || it == "" || it.as_array().is_some_and(Vec::is_empty);
    let is_kept = match (old, new) {
        _ if PROSE.iter().any(|it| key.ends_with(it)) => is_empty(old) || !is_empty(new),
        (Value::Object(fields), Value::Object(_)) => {
            let each = fields.iter().map(|(key, old)| match new.get(key) {
                Some(new) => lost(key, old, new),
                None => vec![format!("{key} is gone")],
            });
            return each.flatten().collect();
        }
        (Value::Array(items), Value::Array(rest))
            if GROWING.contains(&key) || (items.iter().chain(rest)).all(Value::is_object) =>
        {
            let (mut rest, mut found) = (&rest[..], Vec::new());
            for item in items {
                match rest.iter().position(|it| lost("", item, it).is_empty()) {
                    Some(at) => rest = &rest[at + 1..],
                    None => found.extend(lost(
                        key,
                        item,
                        rest.split_off_first().unwrap_or(&Value::Null),
                    )),
                }
            }
            return found;
        }
        _ => old == new,
    };
    Vec::from_iter((!is_kept).then(|| format!("{key} is {new}, not {old}")))
}

/// The `cargo xtask` lines in a text that today's tasks refuse.
pub fn unparsed_tasks(text: &str) -> Vec<String> {
    let lines = text
        .split("cargo xtask ")
        .skip(1)
        .filter_map(|it| it.lines().next());
    let lines = lines.flat_map(expand).filter_map(|line| {
        let line = line.split(['`', '|', '#', ')']).next()?;
        let error =
            Task::try_parse_from(["xtask"].into_iter().chain(line.split_whitespace())).err()?;
        // A page may name a task without its arguments.
        (line.contains(' ') || error.kind() != clap::error::ErrorKind::MissingRequiredArgument)
            .then(|| format!("cargo xtask {line}: {}", error.kind()))
    });
    lines.collect()
}

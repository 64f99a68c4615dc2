//! Spells a log's packed numbers out, as docs/log-format.md describes both forms.

use std::iter::{Peekable, from_fn};
use std::vec;

use tickmark::report::log::unpack;

struct Numbers(Peekable<vec::IntoIter<u64>>);

impl Numbers {
    fn next(&mut self) -> u64 {
        self.0.next().unwrap()
    }

    fn list(&mut self, mut item: impl FnMut(&mut Self) -> String) -> String {
        Vec::from_iter(from_fn(|| self.0.peek().is_some().then(|| item(self)))).join(",")
    }

    fn amount(&mut self, usual: u64) -> (Option<u64>, u64) {
        if let value @ Some(_) = self.next().checked_sub(1) {
            return (value, usual);
        }
        let form = self.next();
        ((form % 2 == 1).then(|| self.next()), form / 2)
    }
}

fn shown((value, marks): (Option<u64>, u64)) -> String {
    let value = value.map_or(String::new(), |value| value.to_string());
    if marks == 0 {
        value
    } else {
        format!("{value}~{marks}")
    }
}

/// The log with each `p` field in the long form. Checksums stay as they were.
pub fn spelled_out(log: &str) -> String {
    let mut usual = Vec::new();
    let line = |line: &str| {
        let line = line.replace(" at=p p=", " p=");
        let Some((start, rest)) = line.split_once(" p=") else {
            return format!("{line}\n");
        };
        let (digits, end) = rest.split_at(rest.find(' ').unwrap_or(rest.len()));
        let numbers = Vec::from_iter(unpack(digits.as_bytes()).map(Option::unwrap));
        let numbers = &mut Numbers(numbers.into_iter().peekable());
        let is = |kind| start.split(' ').any(|word| word == kind);
        let fields = match () {
            () if is("samples") => samples(numbers),
            () if is("frame-calls") => calls(numbers, usual.len()),
            () if is("frame-costs") => costs(numbers.next(), numbers, &usual),
            () => {
                let sum = is("frame-sum")
                    .then(|| format!("frames={} span={} ", numbers.next(), numbers.next()));
                let more = start
                    .replace(" frame-sum ", " frame ")
                    .replace(" frame ", " frame-costs ");
                let number = numbers.next();
                let head = sum.unwrap_or_default() + &frame(number, numbers, &mut usual);
                format!("{head}{end}\n{more} {}", costs(number, numbers, &usual))
            }
        };
        format!("{start} {fields}{end}\n")
    };
    log.lines().map(line).collect()
}

fn frame(number: u64, numbers: &mut Numbers, usual: &mut Vec<u64>) -> String {
    let mut text = format!(
        "number={number} before={}",
        number.wrapping_sub(numbers.next())
    );
    let shape = numbers.next();
    if shape & 1 != 0 {
        text += &format!(" start={} ticks={}", numbers.next(), numbers.next());
    }
    if shape & 2 != 0 {
        text += " over=1";
    }
    let (mut totals, mut raw) = (Vec::new(), Vec::new());
    usual.clear();
    for _ in 0..shape / 8 {
        let total @ (value, marks) = numbers.amount(0);
        totals.push(shown(total));
        raw.extend(value.map(|value| (value + numbers.next()).to_string()));
        usual.extend(value.map(|_| marks));
    }
    text += &format!(
        " total={} raw={} regions={}",
        totals.join(","),
        raw.join(","),
        numbers.next()
    );
    if shape & 4 != 0 {
        text += &format!(" calls={} untraced={}", numbers.next(), numbers.next());
    }
    text
}

fn costs(frame: u64, numbers: &mut Numbers, usual: &[u64]) -> String {
    let regions = numbers.list(|numbers| {
        let start = format!("{}:{}", numbers.next(), numbers.next());
        (usual.iter()).fold(start, |text, marks| {
            text + ":" + &shown(numbers.amount(*marks))
        })
    });
    format!("frame={frame} at={regions}")
}

fn calls(numbers: &mut Numbers, columns: usize) -> String {
    let (frame, mut exits) = (numbers.next(), vec![0_u64; columns]);
    let calls = numbers.list(|numbers| {
        exits
            .iter_mut()
            .fold(numbers.next().to_string(), |text, exit| {
                *exit = exit.wrapping_add(numbers.next());
                let within = numbers.next();
                format!("{text}:{}:{within}", *exit - within)
            })
    });
    format!("frame={frame} at={calls}")
}

fn samples(numbers: &mut Numbers) -> String {
    let (mut address, mut words) = (0, Vec::new());
    let (mut threads, mut stacks) = (Vec::new(), Vec::new());
    let mut text = "at=".to_owned();
    text += &numbers.list(|numbers| {
        let head = numbers.next();
        address ^= numbers.next();
        threads.push(if head & 1 == 0 { 0 } else { numbers.next() }.to_string());
        stacks.push(if head & 2 == 0 {
            "-".into()
        } else {
            stack(numbers, address, &mut words)
        });
        match head / 4 {
            0 => format!("{address:x}"),
            region => format!("{address:x}:{region}"),
        }
    });
    for (key, items, usual) in [("threads", threads, "0"), ("stacks", stacks, "-")] {
        if items.iter().any(|item| item != usual) {
            text += &format!(" {key}={}", items.join(","));
        }
    }
    text
}

fn stack(numbers: &mut Numbers, address: u64, words: &mut Vec<u64>) -> String {
    let [kind, own, shared] = [(); 3].map(|()| numbers.next() as usize);
    let base = if kind % 4 == 3 { 0 } else { address };
    words.splice(
        ..words.len() - shared,
        (0..own).map(|_| numbers.next() ^ base),
    );
    let letters = format!(
        "{}{}",
        &"lbfcLbFC"[kind % 8..][..1],
        &"wdx"[kind / 8..][..1]
    );
    (words.iter()).fold(letters, |text, word| format!("{text}:{word:x}"))
}

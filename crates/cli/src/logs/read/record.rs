//! Finds the records in a line, and takes them apart.

use anyhow::{Context, Result, ensure};
use tickmark::report::log::{MARKER, VERSION, checksum, unescape};

use crate::logs::model::{Origin, Thread, Threads};
use crate::text::Text;

pub const CHECKSUM_DIGITS: usize = 8;

/// What was found at a record's marker.
#[derive(Clone, Copy)]
pub enum Found<'l> {
    /// The text between the version and the checksum, and the checksum, which holds.
    Sound(&'l str, u32),
    OtherVersion(&'l str),
    CutOff,
    /// With the checksum that it states, or 0 if that is no number.
    Damaged(u32),
}

/// Finds a line's records. It has several if a board reset in mid-record or line ends were lost.
pub fn find(line: &str) -> impl Iterator<Item = Found<'_>> {
    line.match_indices('@')
        .filter_map(|(start, _)| judge(&line[start..]))
}

/// What the text starts with, if that is a marker.
pub fn judge(text: &str) -> Option<Found<'_>> {
    let after_marker = text.strip_prefix(MARKER)?;
    let end = MARKER.len() + after_marker.find('@').unwrap_or(after_marker.len());
    let record = &text[..end];
    let version = record[MARKER.len()..].split(' ').next()?;
    // Such as `root@tmux`.
    if version.is_empty() || !version.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let Some((body, tail)) = record.split_once('*') else {
        return Some(Found::CutOff);
    };
    let Some(digits) = tail.get(..CHECKSUM_DIGITS) else {
        return Some(Found::CutOff);
    };
    let checksum = checksum(body.as_bytes());
    let stated = u32::from_str_radix(digits, 16);
    if stated != Ok(checksum) {
        return Some(Found::Damaged(stated.unwrap_or(0)));
    }
    Some(match version.parse() {
        Ok(VERSION) => Found::Sound(body[MARKER.len() + version.len()..].trim_ascii(), checksum),
        _ => Found::OtherVersion(version),
    })
}

pub struct Record<'l> {
    pub sequence: u64,
    pub kind: &'l str,
    fields: &'l str,
}

impl<'l> Record<'l> {
    pub fn parse(text: &'l str) -> Result<Self> {
        let mut parts = text.splitn(3, ' ');
        let sequence: Option<u64> = parts.next().and_then(|digits| digits.parse().ok());
        Ok(Self {
            sequence: sequence.context("it has no sequence number")?,
            kind: parts.next().context("it has no type")?,
            fields: parts.next().unwrap_or(""),
        })
    }

    pub fn origin(&self) -> Result<Origin> {
        // Most logs have neither, and this test is quicker than a look at each field.
        if !self.fields.contains("cpu=") && !self.fields.contains("run=") {
            return Ok(Origin::default());
        }
        Ok(Origin {
            cpu: self.optional_number("cpu")?,
            run: self.optional_number("run")?,
        })
    }

    pub fn thread(&self, threads: &Threads) -> Result<Option<Thread>> {
        let number = self.optional_number("thread")?;
        Ok(number.map(|number| threads.current(number)))
    }

    /// The numbering that the region ids of a table, or of some samples, belong to.
    pub fn tree(&self) -> Result<u64> {
        Ok(self.optional_number("tree")?.unwrap_or(0))
    }

    pub fn optional(&self, key: &str) -> Result<Option<&'l str>> {
        let fields = self.fields.split(' ');
        let mut values = fields.filter_map(|field| field.strip_prefix(key)?.strip_prefix('='));
        let value = values.next();
        ensure!(values.next().is_none(), "it has `{key}` twice");
        Ok(value)
    }

    pub fn optional_number(&self, key: &str) -> Result<Option<u64>> {
        let number = self.optional(key)?.map(str::parse).transpose();
        number.ok().with_context(|| format!("`{key}` is no number"))
    }

    pub fn optional_text(&self, key: &str) -> Result<Option<Text>> {
        let decode = |escaped: &str| -> Result<Text> {
            let bytes: Option<Vec<_>> = unescape(escaped.as_bytes()).collect();
            let bytes = bytes.with_context(|| format!("`{key}` has a bad escape"))?;
            Ok(Text::from_bytes(&bytes))
        };
        self.optional(key)?.map(decode).transpose()
    }

    pub fn number(&self, key: &str) -> Result<u64> {
        required(key, self.optional_number(key)?)
    }

    pub fn text(&self, key: &str) -> Result<Text> {
        required(key, self.optional_text(key)?)
    }

    /// The items of a list field, which has none if it is absent.
    pub fn list(&self, key: &str) -> Result<impl Iterator<Item = &'l str> + use<'l>> {
        Ok(self.optional(key)?.unwrap_or("").split_terminator(','))
    }
}

fn required<T>(key: &str, value: Option<T>) -> Result<T> {
    value.with_context(|| format!("it lacks `{key}`"))
}

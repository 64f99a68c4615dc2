//! Takes the numbers out of a record's packed field.

use std::vec;

use anyhow::{Context, Result};
use tickmark::report::log::unpack;

use super::record::Record;
use crate::logs::model::Amount;

pub struct Numbers(vec::IntoIter<u64>);

impl Numbers {
    /// `None` if the record spells its figures out, as the first release's do.
    pub fn of(record: &Record<'_>) -> Result<Option<Self>> {
        let unpacked = |text: &str| {
            let numbers: Option<Vec<_>> = unpack(text.as_bytes()).collect();
            Ok(Self(
                numbers.context("`p` is not packed numbers")?.into_iter(),
            ))
        };
        record.optional("p")?.map(unpacked).transpose()
    }

    pub fn is_empty(&self) -> bool {
        self.0.len() == 0
    }

    pub fn next(&mut self) -> Result<u64> {
        self.0.next().context("`p` ends too soon")
    }

    /// The next two, if they are `there`.
    pub fn pair_if(&mut self, there: bool) -> Result<Option<(u64, u64)>> {
        there.then(|| Ok((self.next()?, self.next()?))).transpose()
    }

    /// A count, which has the `usual` marks unless it gives others.
    pub fn amount(&mut self, usual: u16) -> Result<Amount> {
        if let value @ Some(_) = self.next()?.checked_sub(1) {
            return Ok(Amount {
                value,
                marks: usual,
            });
        }
        let form = self.next()?;
        let value = (form % 2 == 1).then(|| self.next()).transpose()?;
        let marks = u16::try_from(form / 2)
            .ok()
            .filter(|marks| value.is_some() || *marks != 0);
        Ok(Amount {
            value,
            marks: marks.context("`p` has a count with impossible marks")?,
        })
    }
}

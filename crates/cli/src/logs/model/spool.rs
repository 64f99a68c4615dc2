//! A list that is written once and read many times, and moves to a temporary file as it grows.

use std::cell::RefCell;
use std::io::{BufReader, BufWriter, Read, Seek, Write};
use std::marker::PhantomData;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::SpooledTempFile;

const MOST_IN_MEMORY: usize = 1 << 20;
const CHUNK: usize = 64 << 10;

#[derive(Debug)]
pub struct Spool<T> {
    /// Each item behind its length, or the first failure to write one.
    file: RefCell<Result<BufWriter<SpooledTempFile>, String>>,
    len: u64,
    items: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> Spool<T> {
    pub fn new() -> Self {
        let file = BufWriter::new(SpooledTempFile::new(MOST_IN_MEMORY));
        Self {
            file: RefCell::new(Ok(file)),
            len: 0,
            items: PhantomData,
        }
    }

    /// A failure waits for [`for_each`](Self::for_each).
    pub fn push(&mut self, item: &T) {
        let Ok(file) = self.file.get_mut() else {
            return;
        };
        let mut write = || -> Result<()> {
            let bytes = postcard::to_allocvec(item).map_err(anyhow::Error::msg)?;
            file.write_all(&bytes.len().to_ne_bytes())?;
            Ok(file.write_all(&bytes)?)
        };
        match write() {
            Ok(()) => self.len += 1,
            Err(error) => *self.file.get_mut() = Err(error.to_string()),
        }
    }

    pub fn for_each(&self, mut visit: impl FnMut(T) -> Result<()>) -> Result<()> {
        let trouble = "cannot keep the frames in a temporary file (see TMPDIR)";
        let mut file = self.file.borrow_mut();
        let file = file.as_mut().map_err(|it| anyhow::Error::msg(it.clone()));
        let file = file.context(trouble)?;
        file.rewind().context(trouble)?;
        let mut input = BufReader::with_capacity(CHUNK, file.get_mut());
        let (mut length, mut bytes) = (0_usize.to_ne_bytes(), Vec::new());
        let mut next = || -> Result<T> {
            input.read_exact(&mut length)?;
            bytes.resize(usize::from_ne_bytes(length), 0);
            input.read_exact(&mut bytes)?;
            postcard::from_bytes(&bytes).map_err(anyhow::Error::msg)
        };
        (0..self.len).try_for_each(|_| visit(next().context(trouble)?))
    }
}

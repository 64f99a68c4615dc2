//! A list that is written once and read many times, and moves to a temporary file as it grows.

use std::cell::RefCell;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::marker::PhantomData;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::SpooledTempFile;

const MOST_IN_MEMORY: usize = 1 << 20;
const CHUNK: usize = 64 << 10;

type File = BufWriter<SpooledTempFile>;

#[derive(Debug)]
pub struct Spool<T> {
    /// Each item behind its length, or the first failure to write one.
    file: RefCell<Result<File, String>>,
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

    /// A failure waits for [`iter`](Self::iter).
    pub fn push(&mut self, item: &T) {
        self.len += 1;
        let Ok(file) = self.file.get_mut() else {
            return;
        };
        let mut write = || -> Result<()> {
            let bytes = postcard::to_allocvec(item).map_err(anyhow::Error::msg)?;
            file.write_all(&bytes.len().to_ne_bytes())?;
            Ok(file.write_all(&bytes)?)
        };
        if let Err(error) = write() {
            *self.file.get_mut() = Err(error.to_string());
        }
    }

    /// Starts again from the first item, so only one pass can go on at a time.
    pub fn iter(&self) -> impl Iterator<Item = Result<T>> {
        let mut start = Some(self.with_file(|file| file.rewind()));
        let mut input = BufReader::with_capacity(CHUNK, self);
        let (mut length, mut bytes) = (0_usize.to_ne_bytes(), Vec::new());
        let mut next = move || -> Result<T> {
            start.take().transpose()?;
            input.read_exact(&mut length)?;
            bytes.resize(usize::from_ne_bytes(length), 0);
            input.read_exact(&mut bytes)?;
            postcard::from_bytes(&bytes).map_err(anyhow::Error::msg)
        };
        let trouble = "cannot keep the frames or stacks in a temporary file (see TMPDIR)";
        (0..self.len).map(move |_| next().context(trouble))
    }
}

impl<T> Spool<T> {
    fn with_file<R>(&self, act: impl FnOnce(&mut File) -> io::Result<R>) -> io::Result<R> {
        match &mut *self.file.borrow_mut() {
            Ok(file) => act(file),
            Err(failure) => Err(io::Error::other(failure.clone())),
        }
    }
}

impl<T> Read for &Spool<T> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.with_file(|file| file.get_mut().read(bytes))
    }
}

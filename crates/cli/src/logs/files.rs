//! Keeps the commands' output from destroying their input, or an earlier output.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use same_file::Handle;
use tempfile::NamedTempFile;

use super::dash::is_dash;
use super::interrupt::DeferredSignals;
use super::read::has_records;
use crate::text::Text;

/// Refuses an output that is one of the inputs under any name, or that holds a log or a program.
pub fn check_output<'p>(output: &Path, inputs: impl IntoIterator<Item = &'p Path>) -> Result<()> {
    let Some(target) = regular_file(output, Handle::stdout) else {
        return Ok(());
    };
    let name = match is_dash(output) {
        true => "standard output".into(),
        false => Text::of_path(output),
    };
    let mut inputs = inputs
        .into_iter()
        .filter_map(|input| regular_file(input, Handle::stdin));
    ensure!(
        inputs.all(|input| input != target),
        "{name} is an input, and would be overwritten"
    );
    if !is_dash(output) {
        // An input that comes through a pipe can be known only by what it holds.
        let mut old = BufReader::new(target.as_file());
        let is_program = old.fill_buf()?.starts_with(&object::elf::ELFMAG);
        ensure!(!is_program, "{name} is a program, and would be overwritten");
        ensure!(
            !has_records(old)?,
            "{name} is a log, and would be overwritten"
        );
    }
    Ok(())
}

/// Opens a regular file. Writing to a pipe or device destroys nothing, and opening one may block.
fn regular_file(path: &Path, stream: fn() -> std::io::Result<Handle>) -> Option<Handle> {
    let handle = match is_dash(path) {
        true => stream().ok()?,
        false => Handle::from_path(Some(path).filter(|path| path.is_file())?).ok()?,
    };
    handle
        .as_file()
        .metadata()
        .ok()?
        .is_file()
        .then_some(handle)
}

/// Writes a whole file, or leaves what was there.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_with(path, |out| Ok(out.write_all(bytes)?))
}

/// Writes a whole file as `fill` makes it, or leaves what was there.
pub fn replace_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let fill = |file: &mut dyn Write| -> Result<()> {
        let mut out = BufWriter::new(file);
        fill(&mut out)?;
        Ok(out.flush()?)
    };
    let is_new = !path.exists();
    let open = || File::options().append(true).create(true).open(path);
    let failure = || format!("cannot write {}", Text::of_path(path));
    if !is_new && !path.is_file() {
        // A pipe or device leaves nothing to clear away, and may block, so Ctrl-C acts at once.
        return fill(&mut open().with_context(failure)?).with_context(failure);
    }
    let signals = DeferredSignals::new().with_context(failure)?;
    let write = || -> Result<()> {
        // Opening it creates it with the usual permissions, or shows that it is read-only.
        let metadata = open()?.metadata()?;
        // A symbolic link stays one.
        let path = path.canonicalize()?;
        let new = NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        new.as_file().set_permissions(metadata.permissions())?;
        fill(&mut signals.watch(new.as_file()))?;
        new.as_file().sync_all()?;
        signals.check()?;
        new.persist(&path)?;
        Ok(())
    };
    let outcome = write();
    if outcome.is_err() && is_new {
        let _ = path.canonicalize().and_then(fs::remove_file);
    }
    outcome.with_context(failure)
}

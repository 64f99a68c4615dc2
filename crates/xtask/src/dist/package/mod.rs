//! Packs a platform's archive into a tarball that is laid out as an installation prefix.

mod checks;
mod licences;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;

use super::archive::ARCHIVE;
use super::{Header, Platform, example, glue, source};
use crate::board::Board;
use crate::paths;

pub use checks::check;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const EXAMPLE: &str = "share/tickmark/example";

/// Writes the tarball of the archive in `library` into `folder`, and returns its path.
pub fn write(
    platform: Platform,
    library: &Path,
    header: &Header,
    folder: &Path,
) -> Result<PathBuf> {
    let mut package = Package::new(platform)?;
    package.add("include/tickmark.h", header.text.clone().into());
    package.copy("lib", &library.join(ARCHIVE))?;
    package.fill_in("lib/pkgconfig", "tickmark.pc")?;
    package.fill_in("lib/cmake/tickmark", "tickmark-config.cmake")?;
    package.fill_in("lib/cmake/tickmark", "tickmark-config-version.cmake")?;
    package.fill_in("share/tickmark", "README.md")?;
    for file in glue(platform) {
        let place = if file.extension().is_some_and(|extension| extension == "h") {
            "include"
        } else {
            "share/tickmark"
        };
        package.copy(place, &file)?;
    }
    package.add_example()?;
    for page in paths::files(&paths::root().join("docs"), "md")? {
        package.copy("share/doc/tickmark", &page)?;
    }
    for (owner, file) in licences::files()? {
        package.copy(&format!("share/licenses/tickmark/{owner}"), &file)?;
    }
    let name = format!("tickmark-{VERSION}-{}", file_name(library)?);
    let tarball = folder.join(format!("{name}.tar.gz"));
    package.save(&name, &tarball).map(|()| tarball)
}

struct Package {
    platform: Platform,
    /// What stands for each `@NAME@` in a template.
    values: Vec<(&'static str, String)>,
    files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Package {
    fn new(platform: Platform) -> Result<Self> {
        let targets = include_str!("../../../../capi/package/devkitpro.mk");
        let mut values = vec![
            ("@DEVKITPRO_TARGETS@", targets.trim_end().into()),
            ("@VERSION@", VERSION.into()),
            ("@PLATFORM@", platform.to_string()),
            ("@TOOL_PREFIX@", platform.debian_prefix().into()),
            ("@ABI@", platform.abis()[0].into()),
        ];
        if let Some(board) = example_board(platform) {
            let (_, address) = example::support(board)?;
            values.push(("@BOARD@", board.to_string()));
            values.push(("@LOAD_ADDRESS@", format!("{address:#x}")));
        }
        let files = BTreeMap::new();
        Ok(Self {
            platform,
            values,
            files,
        })
    }

    fn add(&mut self, path: impl Into<PathBuf>, content: Vec<u8>) {
        self.files.insert(path.into(), content);
    }

    fn copy(&mut self, folder: &str, file: &Path) -> Result<()> {
        let content = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        self.add(Path::new(folder).join(file_name(file)?), content);
        Ok(())
    }

    /// Copies a template from `crates/capi/package`.
    fn fill_in(&mut self, folder: &str, template: &str) -> Result<()> {
        let text = paths::read(&format!("crates/capi/package/{template}"))?;
        let text = (self.values.iter()).fold(text, |text, (name, value)| text.replace(name, value));
        let name = file_name(Path::new(template))?;
        self.add(Path::new(folder).join(name), text.into());
        Ok(())
    }

    fn add_example(&mut self) -> Result<()> {
        if self.platform == Platform::Host {
            self.fill_in(EXAMPLE, "host/Makefile")?;
            return self.fill_in(&format!("{EXAMPLE}/source"), "host/main.c");
        }
        let Some(style) = self.platform.sdk_folder() else {
            return self.add_bare_metal_example();
        };
        for (program, code) in [("example", "game.c"), ("selftest", "selftest.c")] {
            let folder = format!("share/tickmark/{program}");
            self.values.push(("@PROGRAM@", program.into()));
            self.fill_in(&folder, &format!("{style}/Makefile"))?;
            self.values.pop();
            self.fill_in(&format!("{folder}/source"), &format!("{style}/console.h"))?;
            self.fill_in(&format!("{folder}/source"), code)?;
        }
        Ok(())
    }

    /// With no SDK to start the program, this is `c-stat` with its board's start-up code.
    fn add_bare_metal_example(&mut self) -> Result<()> {
        let board = example_board(self.platform).context("the host is no board")?;
        let architecture = self.platform.architecture();
        let firmware = paths::root().join("examples/firmware");
        let boards = format!("{EXAMPLE}/boards");
        self.fill_in(EXAMPLE, "bare-metal/Makefile")?;
        self.copy(EXAMPLE, &source("examples/stat.c"))?;
        self.copy(EXAMPLE, &firmware.join("link.x"))?;
        self.copy(&boards, &firmware.join(format!("start/{architecture}.S")))?;
        if matches!(board, Board::VirtA7 | Board::VirtA53) {
            self.copy(
                &boards,
                &firmware.join(format!("start/{architecture}_vectors.S")),
            )?;
        }
        let shared = source("examples/boards");
        let mut files = paths::files(&shared, "h")?;
        let (code, _) = example::support(board)?;
        files.extend(["common.c", code].map(|name| shared.join(name)));
        files.iter().try_for_each(|file| self.copy(&boards, file))
    }

    /// Owners and dates are fixed, so that the same files give the same tarball.
    fn save(&self, top_folder: &str, tarball: &Path) -> Result<()> {
        const NEW_YEAR_2026: u64 = 1_767_225_600;
        let mut tar = tar::Builder::new(GzEncoder::new(
            File::create(tarball)?,
            Compression::default(),
        ));
        for (path, content) in &self.files {
            let mut entry = tar::Header::new_gnu();
            entry.set_size(content.len() as u64);
            entry.set_mode(0o644);
            entry.set_uid(0);
            entry.set_gid(0);
            entry.set_mtime(NEW_YEAR_2026);
            tar.append_data(&mut entry, Path::new(top_folder).join(path), &content[..])?;
        }
        tar.into_inner()?.finish()?;
        Ok(())
    }
}

/// Users have a Pi 1, and few have the MPCore board that the other checks use.
fn example_board(platform: Platform) -> Option<Board> {
    match platform {
        Platform::Arm11 => Some(Board::Pi1),
        _ => platform.board(),
    }
}

fn file_name(path: &Path) -> Result<&str> {
    let name = path.file_name().and_then(|name| name.to_str());
    name.with_context(|| format!("{} has no name", path.display()))
}

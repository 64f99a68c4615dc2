//! Checks that the committed header is current, and that `TICKMARK_DISABLE` leaves nothing.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use object::{Object, ObjectSection, ObjectSymbol, SectionKind};

use super::{COMMITTED, Header};
use crate::dist::example::WARNINGS;
use crate::dist::{Platform, source};
use crate::process::args;
use crate::{paths, process};

const COMPILERS: [(Platform, &str, &str); 6] = [
    (Platform::Host, "gcc", "c99"),
    (Platform::Host, "g++", "c++98"),
    (Platform::Host, "g++", "c++20"),
    (Platform::Vita, "gcc", "c99"),
    (Platform::Gamecube, "gcc", "c99"),
    (Platform::Mips32, "gcc", "c99"),
];

/// It calls every function, and uses no result.
const EVERY_CALL: &str = "tests/every_call.c";

/// What an object adds to a program.
#[derive(Debug, PartialEq, Eq)]
struct Footprint {
    bytes: u64,
    imports: BTreeSet<String>,
}

pub fn check() -> Result<()> {
    let header = Header::generate()?;
    ensure!(
        paths::read(COMMITTED)? == header.text,
        "{COMMITTED} is stale: run `cargo xtask header`, and commit it"
    );
    let scratch = tempfile::tempdir()?;
    let [empty, built] = ["empty.c", "built"].map(|name| scratch.path().join(name));
    fs::write(&empty, "void run(void) {}\n")?;
    let (include, calls) = (source("include"), source(EVERY_CALL));

    let mut gcc = Platform::Host.compiler("gcc")?;
    process::output(gcc.args(args!("-I {include} -c {calls} -o {built}")))?;
    let called = footprint(&built)?.imports;
    let mut uncalled = header.functions(true);
    uncalled.retain(|function| !called.contains(*function));
    ensure!(
        uncalled.is_empty(),
        "{uncalled:?} need a call in {EVERY_CALL}, and a stand-in in header/disabled.h"
    );

    // A stand-in that is missing, or whose type is not its declaration's, fails to compile.
    for (platform, name, standard) in COMPILERS {
        let compile = |flags: &[&str], file: &Path| {
            let mut compiler = platform.compiler(name)?;
            compiler.args(args!("-std={standard} {WARNINGS...} -Wshadow"));
            compiler.args(args!(
                "-DTICKMARK_DISABLE -I {include} {flags...} {file} -o {built}"
            ));
            process::output(&mut compiler)
        };
        let footprint = |file: &Path| {
            compile(&["-ffreestanding", "-O2", "-c"], file).and_then(|_| footprint(&built))
        };
        let (left, least) = (footprint(&calls)?, footprint(&empty)?);
        ensure!(
            left == least,
            "TICKMARK_DISABLE leaves {left:?} on {platform} in {standard}, not {least:?}"
        );
        if platform == Platform::Host {
            for level in ["-O0", "-O2"] {
                compile(&[level, "-Wno-long-long"], &source("tests/disabled.c"))?;
                process::output(&mut Command::new(&built))?;
            }
        }
    }
    Ok(())
}

fn footprint(object: &Path) -> Result<Footprint> {
    use SectionKind::{Data, ReadOnlyData, ReadOnlyString, Text, UninitializedData};
    let bytes = fs::read(object)?;
    let file = object::File::parse(&*bytes)?;
    let kinds = [Text, Data, ReadOnlyData, ReadOnlyString, UninitializedData];
    let loaded = file
        .sections()
        .filter(|section| kinds.contains(&section.kind()));
    let imports = file.symbols().filter(ObjectSymbol::is_undefined);
    let imports = imports.map(|symbol| Ok(symbol.name()?.to_owned()));
    Ok(Footprint {
        bytes: loaded.map(|section| section.size()).sum(),
        imports: imports.collect::<Result<_>>()?,
    })
}

//! Checks that the committed header is current, and that `TICKMARK_DISABLE` leaves nothing.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use object::{Object, ObjectSection, ObjectSymbol, SectionKind};

use super::declarations::{Declarations, Variable};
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

pub fn check() -> Result<()> {
    let header = Header::generate()?;
    ensure!(
        paths::read(COMMITTED)? == header.shipped()?,
        "{COMMITTED} is stale: run `cargo xtask header`, and commit it"
    );
    let scratch = tempfile::tempdir()?;
    let [calls, empty, built] = ["calls.c", "empty.c", "built"].map(|it| scratch.path().join(it));
    fs::write(&calls, every_call(&Declarations::parse(&header.text)?))?;
    fs::write(&empty, "void run(void) {}\n")?;
    let (include, test) = (source("include"), source("tests/disabled.c"));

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
                compile(&[level, "-Wno-long-long"], &test)?;
                process::output(&mut Command::new(&built))?;
            }
        }
    }
    Ok(())
}

/// A function that makes every call and ignores what each gives, with static room for the library.
fn every_call(all: &Declarations<'_>) -> String {
    let mut c = String::from("#include \"tickmark.h\"\nvoid run(void) {\n");
    for function in &all.functions {
        c += "{\n";
        let mut argument = |parameter: &Variable<'_>| match parameter.target() {
            Some(kind) if kind != "void" => {
                let is_room = all.struct_named(kind).is_some_and(|it| it.is_opaque());
                let storage = if is_room { "static" } else { "" };
                c += &format!("{storage} {kind} {}[4];\n", parameter.name);
                parameter.name.to_owned()
            }
            _ if parameter.kind == "const char *" => "\"text\"".into(),
            _ if parameter.kind == "uint32_t" => "4".into(),
            _ => "0".into(),
        };
        let arguments = Vec::from_iter(function.parameters.iter().map(&mut argument));
        c += &format!("{}({});\n}}\n", function.result.name, arguments.join(", "));
    }
    c + "static tickmark_handle shared = TICKMARK_INIT;\nTICKMARK_REGION(&shared, \"text\");\n}\n"
}

/// An object's bytes of code and data, and its imports.
fn footprint(object: &Path) -> Result<(u64, Vec<String>)> {
    use SectionKind::{Data, ReadOnlyData, ReadOnlyString, Text, UninitializedData};
    let bytes = fs::read(object)?;
    let file = object::File::parse(&*bytes)?;
    let kinds = [Text, Data, ReadOnlyData, ReadOnlyString, UninitializedData];
    let loaded = file.sections().filter(|it| kinds.contains(&it.kind()));
    let imports = file.symbols().filter(|it| it.is_undefined());
    let imports = imports.map(|it| Ok(it.name()?.to_owned()));
    Ok((
        loaded.map(|it| it.size()).sum(),
        imports.collect::<Result<_>>()?,
    ))
}

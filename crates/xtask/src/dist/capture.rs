//! The headers that begin a capture on a console, and their tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::checks::expect_report;
use super::example::WARNINGS;
use super::{ARCHIVE, Platform, source};
use crate::process::{self, args};

/// The SDKs' headers that the glue includes. The tests' `sdk.h` stands in for them all.
const SDK_HEADERS: [&str; 14] = [
    "3ds.h",
    "sys/iosupport.h",
    "switch.h",
    "coreinit/core.h",
    "coreinit/thread.h",
    "coreinit/time.h",
    "psp2/kernel/modulemgr.h",
    "psp2/kernel/processmgr.h",
    "fat.h",
    "network.h",
    "ogc/exi.h",
    "ogc/libversion.h",
    "ogc/lwp_watchdog.h",
    "ogc/usbgecko.h",
];

/// Those that a platform's package has.
pub fn headers(platform: Platform) -> Vec<PathBuf> {
    let Some(sdk) = platform.sdk_folder() else {
        return Vec::new();
    };
    let own = format!("{sdk}/tickmark_console.h");
    let names = [
        "tickmark_capture.h",
        "tickmark_channel.h",
        "tickmark_socket.h",
        &own,
    ];
    names.map(|name| source("capture").join(name)).into()
}

/// Runs each console's glue on the host archive in `library`, over loopback and temporary files.
pub fn check(library: &Path) -> Result<()> {
    for &platform in Platform::all() {
        if platform.sdk_folder().is_some() {
            check_console(platform, library).with_context(|| format!("in {platform}'s glue"))?;
        }
    }
    Ok(())
}

fn check_console(platform: Platform, library: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let scratch = scratch.path();
    for file in super::glue(platform) {
        fs::copy(&file, scratch.join(file.file_name().unwrap_or_default()))?;
    }
    for name in SDK_HEADERS {
        let file = scratch.join(name);
        fs::create_dir_all(file.parent().unwrap_or(scratch))?;
        fs::write(file, "#include <sdk.h>\n")?;
    }
    let (tests, program) = (source("tests/glue"), scratch.join("test"));
    let console = platform.to_string().to_uppercase();
    let compile = |compiler: &str, more: Vec<_>| {
        let mut compiler = Platform::Host.compiler(compiler)?;
        compiler.args(args!(
            "-D_GNU_SOURCE {WARNINGS...} -DON_{console} -I{scratch} -I{tests} -I{library}"
        ));
        process::output(compiler.args(more))
    };
    for standard in ["c++11", "c++20"] {
        let both = args!("-std={standard} -fsyntax-only {tests}/channels.c {tests}/disabled.c");
        compile("g++", both)?;
    }
    let test = args!(
        "-std=c99 -g -fsanitize=address,undefined -fno-sanitize-recover=all -Wl,--gc-sections
        {tests}/channels.c {library}/{ARCHIVE} -o {program}"
    );
    compile("gcc", test)?;
    let log = process::output(Command::new(program).current_dir(scratch))?;
    expect_report(&log, &["update", "vsync"])
}

//! Builds the C library and its header for each platform.

mod aarch64;
#[cfg(test)]
mod any_core_tests;
mod archive;
mod capture;
mod checks;
mod example;
mod gnu;
pub mod header;
mod libperf;
mod package;
mod platform;
mod symbols;

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use self::example::Example;
use crate::board::Board;
use crate::paths;
use crate::toolchain::Toolchain;

pub use archive::ARCHIVE;
pub use checks::check;
pub use header::Header;
pub use platform::Platform;

#[derive(clap::Args)]
pub struct Args {
    /// Build only these
    platforms: Vec<Platform>,
    /// Build for this core alone, such as `cortex_a9`, into target/dist/PLATFORM-CORE
    #[arg(long, requires = "platforms")]
    core: Option<String>,
    /// Also write a tarball for users with no Rust, as target/dist/tickmark-VERSION-PLATFORM.tar.gz
    #[arg(long)]
    package: bool,
    /// Also check each archive, as CI does
    #[arg(long, conflicts_with_all = ["core", "package"])]
    check: bool,
}

pub fn run(args: Args) -> Result<()> {
    let platforms = match &args.platforms[..] {
        [] => Platform::all(),
        some => some,
    };
    if args.check {
        return checks::check_platforms(platforms);
    }
    let core = (args.core.as_deref()).map(|name| platforms[0].proper_name(name));
    if let Some(core) = core {
        for platform in platforms {
            let cores = platform.core_choices();
            ensure!(
                !cores.is_empty(),
                "{platform} has no choice of core to build"
            );
            ensure!(
                cores.contains(&core),
                "{platform} has no core `{core}`: it has {}",
                cores.join(", ")
            );
        }
    }
    require_tools(platforms, args.package)?;
    let header = Header::generate()?;
    for_each(platforms, |platform| {
        let folder = build(platform, core, &header)?;
        eprintln!("{}", folder.display());
        if args.package {
            let tarball = package::write(platform, &folder, &header, &paths::output("dist")?)?;
            eprintln!("{}", tarball.display());
        }
        Ok(())
    })
}

/// Names all that is missing at once, before the long build.
fn require_tools(platforms: &[Platform], is_packaging: bool) -> Result<()> {
    let lack = |platform: &Platform| {
        Some(format!(
            "for {platform}: {}",
            platform.missing_tools(&archive::TOOLS)?
        ))
    };
    let mut lacks = Vec::from_iter(platforms.iter().filter_map(lack));
    // A package has a licence from Rust's source, and a cross build compiles that source.
    let needs_source = is_packaging || platforms != [Platform::Host];
    if needs_source && Toolchain::current().library_source().is_err() {
        lacks.push("cannot find Rust's source: run `rustup component add rust-src`".into());
    }
    ensure!(lacks.is_empty(), "{}", lacks.join("\n"));
    Ok(())
}

/// Builds a C example, such as `c-stat`, and returns its ELF.
pub fn build_example(board: Board, name: &str) -> Result<PathBuf> {
    let platform = Platform::of(board)?;
    example::program(name, board)?;
    let elf = paths::output(format!("firmware/{board}"))?.join(format!("{name}.elf"));
    if name == example::INLINE {
        return example::link_inline(board, &elf).map(|()| elf);
    }
    let example = Example {
        name,
        platform,
        library: &build(platform, None, &Header::generate()?)?,
        abi: platform.abis()[0],
    };
    example.link_for(board, &[], &elf).map(|()| elf)
}

/// Builds one platform, and returns its folder.
pub fn build(platform: Platform, core: Option<&str>, header: &Header) -> Result<PathBuf> {
    let suffix = core.map(|core| format!("-{core}")).unwrap_or_default();
    let folder = paths::output(format!("dist/{platform}{suffix}"))?;
    // Builds for one platform share Rust's output file.
    let lock = fs::File::create(paths::output("cross")?.join(format!("{platform}.lock")))?;
    lock.lock()?;
    archive::build(platform, core, header, &folder)?;
    for file in glue(platform) {
        fs::copy(&file, folder.join(file.file_name().unwrap_or_default()))?;
    }
    Ok(folder)
}

/// The files that a platform's programs may compile for themselves.
fn glue(platform: Platform) -> Vec<PathBuf> {
    let stems = ["functions/tickmark_functions"].into_iter();
    let stems = stems.chain(platform.has_libogc().then_some("libogc/tickmark_ogc"));
    let pairs = stems.flat_map(|stem| ["h", "c"].map(|end| source(stem).with_extension(end)));
    pairs.chain(capture::headers(platform)).collect()
}

/// Works on as many platforms at once as there are processors. A failure stops no other.
fn for_each(platforms: &[Platform], work: impl Fn(Platform) -> Result<()> + Sync) -> Result<()> {
    let failure = |&platform| Some(format!("for {platform}: {:#}", work(platform).err()?));
    let failures: Vec<_> = platforms.iter().par_bridge().filter_map(failure).collect();
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

/// A path within the C library's package.
fn source(path: &str) -> PathBuf {
    paths::root().join("crates/capi").join(path)
}

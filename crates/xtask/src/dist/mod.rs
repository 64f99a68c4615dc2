//! Builds the C library and its header for each platform.

mod archive;
mod checks;
mod example;
pub mod header;
mod libperf;
mod platform;
mod symbols;

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use self::example::Example;
use crate::board::Board;
use crate::paths;

pub use checks::check;
pub use header::Header;
pub use platform::Platform;

#[derive(clap::Args)]
pub struct Args {
    /// Build only these
    platforms: Vec<Platform>,
    /// Leave out every core but this one, such as `cortex_a9`, into target/dist/PLATFORM-CORE
    #[arg(long, requires = "platforms")]
    core: Option<String>,
    /// Also check each archive, as CI does
    #[arg(long, conflicts_with = "core")]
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
    let core = args.core.as_deref();
    if let Some(core) = core {
        for platform in platforms {
            let cores = platform.cores();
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
    let header = Header::generate()?;
    for_each(platforms, |platform| {
        eprintln!("{}", build(platform, core, &header)?.display());
        Ok(())
    })
}

/// Builds a C example, such as `c-stat`, and returns its ELF.
pub fn build_example(board: Board, name: &str) -> Result<PathBuf> {
    example::program(name, board)?;
    let platform = Platform::of(board);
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
    archive::build(platform, core, header, &folder).map(|()| folder)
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

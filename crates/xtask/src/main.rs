//! Cross builds, emulator runs and checks. `cargo xtask --help` lists the commands.

mod board;
mod call;
mod ci;
mod cli;
mod cost;
mod cross;
mod dist;
mod emulator;
mod examples;
mod firmware;
mod frame_checks;
mod guest;
mod inline;
mod marking_checks;
mod model_runner;
mod page;
mod parse_cost;
mod paths;
mod process;
mod profile_checks;
mod raw_image;
mod scaffold;
mod setup;
mod stack_checks;
mod toolchain;
mod tools;

use std::process::ExitCode;

use clap::Parser;

/// Cross builds, emulator runs and checks for tickmark.
#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
enum Task {
    /// Install what cross builds and emulators need (Debian, as root or with sudo)
    Setup,
    /// Build an example for a board, and print the ELF's path
    Build(examples::BuildArgs),
    /// Build and run an example, and fail unless it ends with `verdict: pass`
    Run(examples::RunArgs),
    /// Run every cross check
    Ci(ci::Args),
    /// Count each operation's instructions and bytes beside hand-written C
    Cost(cost::Args),
    /// Build the C library and its header for each platform
    Dist(dist::Args),
    /// Rewrite crates/capi/include/tickmark.h from the C library's source
    Header,
    /// Count the instructions that parsing an event string takes
    ParseCost(parse_cost::Args),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Setup => setup::run(),
        Task::Build(args) => examples::build_command(&args),
        Task::Run(args) => examples::run_command(&args),
        Task::Ci(args) => ci::run(&args),
        Task::Cost(args) => cost::run(args),
        Task::Dist(args) => dist::run(args),
        Task::Header => dist::header::rewrite(),
        Task::ParseCost(args) => parse_cost::run(args),
    };
    if let Err(error) = outcome {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

//! Runs each family's machine code in Unicorn. Tasks reach it through `model_runner`.
//! An AArch64 image must lie below 4 GiB, as the others do.
//!
//! # `model run BOARD ELF`
//! Boots firmware on a board that no emulator counts on. Each access to the monitor is decoded
//! here and carried out by `tickmark::mock`, which is fed the events of the executed code. The run
//! fails on a coprocessor instruction that the board lacks, on a trap in the mock, and on counting
//! an event that nothing feeds.
//!
//! # `model trace PREFIX ELF`
//! Calls each function whose symbol starts with `PREFIX`, in the order of their names, and prints
//! what each call executed, callees and the return included:
//!
//! ```json
//! [{"name": "cost_read", "address": 32768, "size": 8, "stack": 0, "executed": [
//!   [32768, 4, 3995012924, "read"], ...]}]
//! ```
//!
//! `stack` is the most bytes of stack that the call took. A very long call has no `executed`.
//! Each instruction is its address, size, word and kind.
//! The kind is `read` or `write` for a coprocessor or special register, else `barrier`, `branch` or
//! `other`. A 32-bit Thumb instruction has its first halfword on top. The ELF must be statically
//! linked, and its start-up code is not run. Calls are privileged, and have a stack. The first two
//! arguments point at 64 KiB each of scratch memory, which starts zeroed and, like the program's
//! own data, is kept from call to call. Coprocessor writes are dropped, and reads give 0,
//! unless `--board` names a mock to serve them.
//!
//! # `model compare CORE ELF LIST...`
//! Calls `window_N(out)`, which counts a call of `work` with the header for the Nth list, and stores
//! `wrapped` and the values in 64 bits each. It fails unless the driver gives the same result, on the mock
//! of that core, in each of many situations. Where counters are stopped, it must make the same writes too.

#[path = "../board.rs"]
#[expect(dead_code, reason = "the tasks use the rest")]
mod board;
#[path = "../call.rs"]
mod call;
mod compare;
mod decode;
mod devices;
mod feed;
mod image;
mod machine;
mod monitor;
mod processor;
mod session;
mod situation;
mod system;
mod trace;
mod unfed;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use board::Board;
use image::Image;

#[derive(Parser)]
enum Task {
    /// Boot firmware, with the counters served by the mock
    Run { board: Board, elf: PathBuf },
    /// Call functions, and print their executed instructions as JSON
    Trace {
        prefix: String,
        elf: PathBuf,
        /// Have the mock of this board serve the registers and system calls
        #[arg(long)]
        board: Option<Board>,
    },
    /// Compare generated headers with the driver
    Compare(compare::Args),
}

fn perform(task: Task) -> Result<()> {
    match task {
        Task::Run { board, elf } => session::run(board, &Image::open(&elf)?),
        Task::Trace { prefix, elf, board } => trace::run(&Image::open(&elf)?, &prefix, board),
        Task::Compare(args) => compare::run(&args, &Image::open(&args.elf)?),
    }
}

fn main() -> ExitCode {
    if let Err(error) = perform(Task::parse()) {
        eprintln!("model: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

//! The checks that only the AArch64 archives need.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::archive::ARCHIVE;
use super::example::{APPLICATION, Example};
use super::platform::Platform;
use super::symbols;
use crate::board::Board;
use crate::emulator::Emulator;
use crate::firmware::boot;
use crate::process::{self, args};

pub fn check(platform: Platform, library: &Path, scratch: &Path) -> Result<()> {
    let (archive, elf) = (library.join(ARCHIVE), scratch.join("aarch64.elf"));
    let mut ld = platform.tool("ld")?;
    process::output(ld.args(args!(
        "-pie -z text --fatal-warnings -e tickmark_open --whole-archive {archive} -o {elf}"
    )))?;
    let instructions = symbols::instructions(platform, &archive)?;
    let is_unwanted = |name: &str| name == "x18" || name == "w18" || is_float(name);
    let unwanted = instructions
        .iter()
        .find(|instruction| operands(instruction).any(is_unwanted));
    ensure!(
        unwanted.is_none(),
        "the archive uses the FPU or the platform's register: {unwanted:?}"
    );

    check_no_address_is_cut(platform, library, scratch)?;

    let with_floats = platform.abis()[platform.abis().len() - 1];
    let link = |name, abi, flags: &[&str]| {
        let example = Example {
            name,
            platform,
            library,
            abi,
        };
        example.link_for(Board::VirtA72, flags, &elf)
    };
    let (core, refusal): (&[_], _) = match platform {
        Platform::Switch => (&["-DCORE=0"], "enable_user_pmu_access=1"),
        _ => (&[], "user mode"),
    };
    link(APPLICATION, with_floats, core)?;
    boot(Board::VirtA72, &elf)?;
    link(APPLICATION, with_floats, &[core, &["-DCLOSED"]].concat())?;
    let said = Emulator::Qemu.run(Board::VirtA72, &elf)?.output;
    ensure!(
        said.contains(refusal) && said.ends_with("verdict: fail\n"),
        "a closed monitor gives {said:?}"
    );

    if platform == Platform::Aarch64 {
        link("c-stat", platform.abis()[0], &[])?;
        for (cpu, core) in [
            ("cortex-a53", "cortex_a53_64"),
            ("cortex-a57", "cortex_a57"),
            ("cortex-a72", "cortex_a72"),
            ("cortex-a76", "cortex_a76"),
            ("max", "aarch64"),
        ] {
            let run = Emulator::Qemu.run_with(Board::VirtA72, &elf, Some(cpu));
            let (log, opened) = (run?.passed()?, format!("self-test, core {core}\n"));
            ensure!(log.contains(&opened), "{cpu} did not open {core}:\n{log}");
        }
        // A Pi 3's names stand for the A53 in the archive's own state.
        for name in ["cortex_a53", "PI3"] {
            link("c-stat", platform.abis()[0], &[&format!("-DCORE={name:?}")])?;
            boot(Board::VirtA53, &elf)?;
        }
    }
    Ok(())
}

/// No address that a handler gives is narrowed on its way to the library.
fn check_no_address_is_cut(platform: Platform, library: &Path, scratch: &Path) -> Result<()> {
    const HANDLER: &str = "#include <tickmark.h>
void handler(tickmark_handle *tm, uintptr_t pc) {
  tickmark_interrupted interrupted = {pc, pc, pc, pc, 0, 0, 0};
  tickmark_sample(tm, pc), tickmark_sample_overflow(tm, pc), tickmark_sample_from(tm, &interrupted);
}
";
    let source = scratch.join("handler.c");
    fs::write(&source, HANDLER)?;
    let mut gcc = platform.compiler("gcc")?;
    gcc.args(args!(
        "-ffreestanding -Wconversion -Werror -S -o- -I {library} {source}"
    ));
    process::output(&mut gcc).map(drop)
}

/// The words after the mnemonic. A branch has none, since its hex address could pass for a register.
fn operands(instruction: &str) -> impl Iterator<Item = &str> {
    let words = instruction.split(|letter: char| !letter.is_ascii_alphanumeric());
    words.skip(1).filter(|_| !instruction.contains('<'))
}

fn is_float(operand: &str) -> bool {
    let number = operand.strip_prefix(['b', 'h', 's', 'd', 'q', 'v']);
    number.is_some_and(|number| number.parse::<u8>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_seen_and_addresses_are_not() {
        let has_float = |text| operands(text).any(is_float);
        assert!(has_float("ldr\tq0, [x1]") && has_float("movi\tv0.2d, #0x0"));
        assert!(!has_float("b.ne\td0 <f+0xd0>") && !has_float("mov\tw1, #0xd0"));
    }
}

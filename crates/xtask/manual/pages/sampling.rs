#![allow(non_upper_case_globals, reason = "a handler's bounds are globals")]

use crate::reader::*;

const bottom: usize = 0;
const top: usize = 0x1000;

fn stacks(mut log: UartLog, mut table: Sampling) -> Outcome {
    // example: log.stacks
    Ok(())
}

fn naming(mut log: UartLog) -> Outcome {
    // example: log.thread
    // example: log.program
    Ok(())
}

fn over_defmt(profile: &Profile<Monitor>) -> Outcome {
    // example: OverDefmt
    Ok(log.profile("", profile)?)
}

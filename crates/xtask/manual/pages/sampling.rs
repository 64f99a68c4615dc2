#![allow(non_upper_case_globals, reason = "a handler's bounds are globals")]

use crate::reader::*;

const bottom: usize = 0;
const top: usize = 0x1000;

fn sampling(mut pmu: Monitor, mut log: UartLog) -> Outcome {
    // example: SAMPLER.start
}

fn stacks(mut log: UartLog, mut table: Sampling) -> Outcome {
    // example: log.stacks
    Ok(())
}

fn identifying(mut log: UartLog) -> Outcome {
    // example: log.program
    Ok(())
}

fn overflow_interrupt() {
    static SAMPLER: OverflowSampler<Monitor, 1024> = Sampler::new();
    const GICC_CTLR: Register = Register;
    const GICC_EOIR: Register = Register;
    const GICC_IAR: Register = Register;
    const GICC_PMR: Register = Register;
    const GICD_CTLR: Register = Register;
    const GICD_ISENABLER0: Register = Register;
    // example: GICC_IAR
}

fn timer_interrupt(mut log: UartLog) -> Outcome {
    const C1: Register = Register;
    const CLO: Register = Register;
    const CS: Register = Register;
    const ENABLE_IRQS_1: Register = Register;
    // example: timer_sampling
    Ok(())
}

use crate::reader::*;

fn regions(mut uart: Uart) -> Outcome {
    // example: static PROFILER
    Ok(())
}

struct ScriptFunction(String);

impl ScriptFunction {
    fn name(&self) -> &str {
        &self.0
    }
}

fn run_time_name(mut names: Names<'static>, function: &ScriptFunction) {
    // example: names.keep
}

fn sampling(mut pmu: Monitor, mut log: UartLog) -> Outcome {
    // example: SAMPLER.start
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

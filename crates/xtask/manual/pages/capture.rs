use tickmark::capture::Capture;

use crate::reader::*;

static CAPTURE: Capture<Monitor, Uart, 64, 2> = Capture::new();
static SAMPLER: TimerStackSampler<64> = StackSampler::new();

fn wait_for_retrace() {}

fn capturing(uart: Uart) -> Outcome {
    // example: Capture::new
}

fn extras(slots: &'static mut [CallSlot<Arm1176>]) -> Outcome {
    // example: send_samples
    Ok(())
}

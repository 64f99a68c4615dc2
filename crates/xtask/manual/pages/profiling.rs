use tickmark::capture::Capture;
use tickmark::mock::Cpu;

use crate::reader::*;

static CAPTURE: Capture<Monitor, Uart, 64, 2> = Capture::new();
static SAMPLER: TimerStackSampler<64> = StackSampler::new();
static THREADS: Threads<Monitor, 64, 2> = Threads::new();

fn capturing(uart: Uart) -> Outcome {
    // example: Capture::new
}

fn extras(slots: &'static mut [CallSlot<Arm1176>]) -> Outcome {
    // example: send_samples
    Ok(())
}

fn regions(mut uart: Uart) -> Outcome {
    // example: fn physics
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

fn application() -> Outcome {
    // example: StaticProfiler<Monitor<Arm1176>, 64>;
    Ok(())
}

fn host_test(cpu: &'static Cpu<Arm1176>, mix: fn()) -> Outcome {
    let mut nodes = Node::array::<8>();
    // example: PerTest
    Ok(())
}

async fn read_sensor() {}

async fn waiting() {
    // example: in_region
}

fn over_defmt(profile: &Profile<Monitor>) -> Outcome {
    // example: OverDefmt
    Ok(log.profile("", profile)?)
}

fn keeping(mut log: UartLog) -> Outcome {
    // example: history_words
}

fn freezing(mut history: History<Monitor>, mut log: UartLog, mut table: FrameTable) -> Outcome {
    // example: freeze_over
}

fn overlay(history: History<Monitor>, mut screen: Uart) -> Outcome {
    // example: history.last()
    Ok(())
}

fn tracing() -> Outcome {
    // example: CallSlot
    Ok(())
}

fn installing() -> Outcome {
    // example: for each of two threads
    Ok(())
}

fn logging(mut log: UartLog) -> Outcome {
    // example: log.thread
    Ok(())
}

fn switching() -> Outcome {
    // example: follow_switches
    Ok(())
}

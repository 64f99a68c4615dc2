use crate::reader::*;

fn origin(mut uart: Uart, boots: u32, profile: &Profile<Monitor>) -> Outcome {
    // example: begin_from
    Ok(log.profile("", profile)?)
}

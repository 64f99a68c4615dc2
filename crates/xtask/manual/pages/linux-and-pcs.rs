use crate::reader::*;

fn capture() -> std::io::Result<()> {
    // example: Capture::to_file
    Ok(())
}

fn layer() {
    // example: Layer::new
}

fn counting(numbers: &mut [u32]) -> Result<(), Box<dyn std::error::Error>> {
    // example: sort_unstable
    Ok(())
}

//! Runs machine code in Unicorn, with the counters served by tickmark's mock.

fn main() -> anyhow::Result<()> {
    anyhow::bail!("the runner is not written yet")
}

//! Cross builds, emulator runs and checks.

fn main() {}

// error: cannot be sent between threads safely
use tickmark::armv6::{Arm1176, Monitor};

fn send<T: Send>() {}

fn main() {
    send::<Monitor<Arm1176>>();
}

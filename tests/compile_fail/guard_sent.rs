// error: cannot be sent between threads safely
use tickmark::profile::{Chosen, Region};

fn send<T: Send>() {}

fn main() {
    send::<Region<'static, Chosen>>();
}

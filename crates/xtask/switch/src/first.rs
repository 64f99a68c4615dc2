//! The page's first program, with a stand-in for the reader's own code.

fn step_world() {
    std::thread::sleep(std::time::Duration::from_micros(10));
}

include!(concat!(env!("RECIPES"), "/first.rs"));

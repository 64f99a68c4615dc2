//! A system that is not Linux.

use std::convert::Infallible;

use crate::kernel::{Failure, Kernel, Request};

/// The system that the program runs on.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Native;

impl Kernel for Native {
    type File = Infallible;

    fn open(&self, _: Request, _: Option<&Infallible>) -> Result<Infallible, Failure> {
        Err(Failure::NotLinux)
    }

    fn enable(&self, leader: &Infallible) -> Result<(), Failure> {
        match *leader {}
    }

    fn disable(&self, event: &Infallible) -> Result<(), Failure> {
        match *event {}
    }

    fn read(&self, leader: &Infallible, _: &mut [u64]) -> Result<(), Failure> {
        match *leader {}
    }

    fn generation(&self) -> u32 {
        0
    }

    fn text(&self, _: &str) -> Option<String> {
        None
    }

    fn names(&self, _: &str) -> Vec<String> {
        Vec::new()
    }

    fn spin(&self, turns: u32) {
        crate::spin::spin(turns);
    }
}

//! What lies under the firmware: bare metal, or a console's system. Each serves the counter calls
//! through its mock, and one call each to print and to exit.

use anyhow::{Context, Result, bail};
use tickmark::armv6::Arm11MpCore;
use tickmark::armv7::CortexA9;
use tickmark::mock::Cpu;
use tickmark::powerpc::Espresso;

use crate::devices;
use crate::machine::Flow;
use crate::monitor::Monitor;
use crate::processor::Processor;

pub trait System: 'static {
    type Core: Monitor;

    fn cpu(&self) -> &Cpu<'static, Self::Core>;

    /// Carries out `svc number`.
    fn call(&self, _core: &mut Processor<'_, '_>, number: u32) -> Result<Flow> {
        no_such_call(number)
    }

    /// Carries out the imported function whose stub is about to return.
    fn import(&self, _core: &mut Processor<'_, '_>, name: &str) -> Result<Flow> {
        no_such_import(name)
    }
}

fn no_such_call(number: u32) -> Result<Flow> {
    bail!("nothing serves svc {number:#x}")
}

fn no_such_import(name: &str) -> Result<Flow> {
    bail!("nothing serves {name}")
}

fn print(core: &Processor<'_, '_>, text: u32, length: u32) -> Result<()> {
    devices::print(&core.read(text, length)?);
    Ok(())
}

impl<C: Monitor + 'static> System for Cpu<'static, C> {
    type Core = C;

    fn cpu(&self) -> &Self {
        self
    }

    fn call(&self, core: &mut Processor<'_, '_>, number: u32) -> Result<Flow> {
        const SEMIHOSTING: u32 = 0x12_3456;
        const SYS_EXIT: u32 = 0x18;
        match (number, core.arguments()?) {
            (SEMIHOSTING, [SYS_EXIT]) => Ok(Flow::Exit),
            _ => no_such_call(number),
        }
    }
}

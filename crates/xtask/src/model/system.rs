//! Serves the system calls and imports of bare metal and of each console: the counter calls,
//! through the mock, and one call each to print and to exit.

use anyhow::{Context, Result, bail};
use tickmark::armv6::Arm11MpCore;
use tickmark::armv7::CortexA9;
use tickmark::mock::{Cpu, N3ds, Vita, WiiU};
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

impl System for N3ds<'static> {
    type Core = Arm11MpCore;

    fn cpu(&self) -> &Cpu<'static, Self::Core> {
        self.cpu()
    }

    fn call(&self, core: &mut Processor<'_, '_>, number: u32) -> Result<Flow> {
        const EXIT_PROCESS: u32 = 0x03;
        const GET_PROCESSOR_ID: u32 = 0x11;
        const OUTPUT_DEBUG_STRING: u32 = 0x3D;
        const CONTROL_PERFORMANCE_COUNTER: u32 = 0x3E;
        let arguments = core.arguments()?;
        let results = match number {
            EXIT_PROCESS => return Ok(Flow::Exit),
            GET_PROCESSOR_ID => [0; 3],
            OUTPUT_DEBUG_STRING => print(core, arguments[0], arguments[1]).map(|()| [0; 3])?,
            CONTROL_PERFORMANCE_COUNTER => self.svc(arguments),
            _ => return no_such_call(number),
        };
        core.finish_call(&results)?;
        Ok(Flow::Skip)
    }
}

impl System for Vita<'static> {
    type Core = CortexA9;

    fn cpu(&self) -> &Cpu<'static, Self::Core> {
        self.cpu()
    }

    fn import(&self, core: &mut Processor<'_, '_>, name: &str) -> Result<Flow> {
        let arguments = core.arguments()?;
        let result: u64 = match name {
            "sceKernelExitProcess" => return Ok(Flow::Exit),
            "sceIoWrite" => {
                print(core, arguments[1], arguments[2]).map(|()| arguments[2].into())?
            }
            _ => {
                let reply = self.call(name, arguments);
                let reply = reply.with_context(|| format!("ScePerf has no {name}"))?;
                if let Some(output) = reply.output {
                    core.write(arguments[2], &output.to_le_bytes())?;
                }
                reply.result
            }
        };
        core.finish_call(&[result as u32, (result >> 32) as u32])?;
        Ok(Flow::Execute)
    }
}

impl System for WiiU<'static> {
    type Core = Espresso;

    fn cpu(&self) -> &Cpu<'static, Self::Core> {
        self.cpu()
    }

    fn import(&self, core: &mut Processor<'_, '_>, name: &str) -> Result<Flow> {
        const MAIN_THREAD: u32 = 0x1000_0000;
        const MAIN_CORE: u32 = 1;
        let arguments = core.arguments()?;
        let results: &[u32] = match name {
            "_Exit" => return Ok(Flow::Exit),
            "OSConsoleWrite" => print(core, arguments[0], arguments[1]).map(|()| &[])?,
            "OSGetCoreId" => &[MAIN_CORE],
            "OSGetCurrentThread" => &[MAIN_THREAD],
            "OSSetPerformanceMonitor" => {
                self.os_set_performance_monitor(arguments);
                &[]
            }
            _ => return no_such_import(name),
        };
        core.finish_call(results)?;
        Ok(Flow::Execute)
    }
}

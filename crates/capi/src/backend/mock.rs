//! The host's model of a core, which lives in the handle.

use core::cell::Cell;
use core::ffi::c_void;
use core::ptr;

use tickmark::Event;
use tickmark::mock::{Cpu, Model};

use super::families::Connect;
use crate::failure::Outcome;
use crate::status::TICKMARK_ERROR_NOT_ON_PLATFORM;
use crate::types::WorkFn;

/// A function of the C program's, and its context.
#[derive(Clone, Copy, Default)]
pub(crate) struct Callback(pub(crate) WorkFn, pub(crate) *mut c_void);

impl Callback {
    fn call(self) {
        if let Self(Some(function), context) = self {
            // SAFETY: the program gave the two together.
            unsafe { function(context) }
        }
    }
}

/// A model, with the C program's callbacks for it.
#[repr(C)]
pub(crate) struct Mock<C: 'static> {
    /// First, so that the model's callbacks can find the rest.
    pub(crate) cpu: Cpu<'static, C>,
    on_overflow: Cell<Callback>,
    on_access: Cell<Callback>,
}

impl<C: Model> Default for Mock<C> {
    fn default() -> Self {
        Self {
            cpu: Cpu::new(),
            on_overflow: Cell::default(),
            on_access: Cell::default(),
        }
    }
}

/// What the `tickmark_mock_` calls do. A handle that has no model refuses them.
pub(crate) trait Controls {
    fn emit(&self, _event: &str, _times: u64) -> Outcome {
        Err(TICKMARK_ERROR_NOT_ON_PLATFORM.into())
    }

    fn silence(&self, _event: &str) -> Outcome {
        Err(TICKMARK_ERROR_NOT_ON_PLATFORM.into())
    }

    fn set_on_overflow(&self, _callback: Callback) -> Outcome {
        Err(TICKMARK_ERROR_NOT_ON_PLATFORM.into())
    }

    fn set_on_access(&self, _callback: Callback) -> Outcome {
        Err(TICKMARK_ERROR_NOT_ON_PLATFORM.into())
    }
}

impl<C: Model> Controls for Mock<C> {
    fn emit(&self, event: &str, times: u64) -> Outcome {
        self.cpu.emit(Event::parse(event)?, times);
        Ok(())
    }

    fn silence(&self, event: &str) -> Outcome {
        self.cpu.silence(Event::parse(event)?);
        Ok(())
    }

    fn set_on_overflow(&self, callback: Callback) -> Outcome {
        self.expose();
        self.on_overflow.set(callback);
        match callback.0 {
            Some(_) => self.cpu.set_handler(&Self::overflow),
            None => self.cpu.clear_handler(),
        }
        Ok(())
    }

    fn set_on_access(&self, callback: Callback) -> Outcome {
        self.expose();
        self.on_access.set(callback);
        self.cpu.set_hook(&Self::access);
        Ok(())
    }
}

impl<C: Model> Mock<C> {
    fn overflow(cpu: &Cpu<'static, C>) {
        Self::around(cpu).on_overflow.get().call();
    }

    fn access(cpu: &Cpu<'static, C>) {
        if !cpu.is_masked() {
            cpu.interrupt(|| Self::around(cpu).on_access.get().call());
        }
    }

    fn expose(&self) {
        ptr::from_ref(self).expose_provenance();
    }

    fn around<'a>(cpu: &'a Cpu<'static, C>) -> &'a Self {
        // SAFETY: only a `Mock`, once exposed, gives its model these callbacks.
        unsafe { &*ptr::with_exposed_provenance(ptr::from_ref(cpu).addr()) }
    }
}

impl<C: Model> Connect for &'static Cpu<'static, C> {
    type Machine = Mock<C>;

    unsafe fn reach(machine: &'static Mock<C>) -> Self {
        &machine.cpu
    }
}

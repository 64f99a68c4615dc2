//! The host's model of a core, which lives in the handle.

use core::cell::Cell;
use core::ffi::c_void;
use core::ptr;

use tickmark::mock::{Cpu, Model};

use super::families::Connect;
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

impl<C: Model> Mock<C> {
    pub(crate) fn set_on_overflow(&self, callback: Callback) {
        self.expose();
        self.on_overflow.set(callback);
        match callback.0 {
            Some(_) => self.cpu.set_handler(&Self::overflow),
            None => self.cpu.clear_handler(),
        }
    }

    pub(crate) fn set_on_access(&self, callback: Callback) {
        self.expose();
        self.on_access.set(callback);
        self.cpu.set_hook(&Self::access);
    }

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

//! Which core and which run a log comes from.

/// The core and the run that write a [`Log`](super::Log). Each of its records then names both, so
/// that logs which share a serial line or a file can be told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub(super) cpu: u32,
    pub(super) run: u32,
}

impl Origin {
    /// The origin of the core with this number, in run 0. Threads that each keep a log can use
    /// their own numbers.
    pub const fn cpu(cpu: u32) -> Self {
        Self { cpu, run: 0 }
    }

    /// Sets the run: a number that all cores share and that changes at each reset, such as a boot
    /// count or the time of day at start-up.
    #[must_use]
    pub const fn with_run(self, run: u32) -> Self {
        Self { run, ..self }
    }
}

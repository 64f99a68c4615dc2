//! The Vita's ScePerf module, as the monitor uses it.

/// Reaches ScePerf: the real module, or a model. A negative result is a failure.
pub trait System: Copy {
    /// PMUSERENR, read without calling the module.
    fn pmuserenr(self) -> u32;

    /// The calling thread's PMCR and PMCNTENSET, read without calling the module. With them and
    /// [`event_type`](Self::event_type), a monitor notices other code.
    fn enables(self) -> Option<[u32; 2]> {
        None
    }

    /// The calling thread's PMXEVTYPER for an event counter, read in the same way.
    fn event_type(self, _counter: u32) -> Option<u32> {
        None
    }

    /// `scePerfArmPmonReset`.
    fn reset(self, thread: i32) -> i32;

    /// `scePerfArmPmonSelectEvent`.
    fn select_event(self, thread: i32, counter: u32, event: u8) -> i32;

    /// `scePerfArmPmonStart`.
    fn start(self, thread: i32) -> i32;

    /// `scePerfArmPmonStop`.
    fn stop(self, thread: i32) -> i32;

    /// `scePerfArmPmonGetCounterValue`.
    fn get_counter_value(self, thread: i32, counter: u32, value: &mut u32) -> i32;

    /// `scePerfArmPmonSetCounterValue`.
    fn set_counter_value(self, thread: i32, counter: u32, value: u32) -> i32;

    /// `scePerfArmPmonSoftwareIncrement`.
    fn software_increment(self, mask: u32) -> i32;

    /// `scePerfGetTimebaseValue`.
    fn time_base_value(self) -> u64;

    /// `scePerfGetTimebaseFrequency`.
    fn time_base_frequency(self) -> u32;

    /// Runs `turns` turns of a load, a subtraction and a branch.
    fn spin(self, turns: u32);
}

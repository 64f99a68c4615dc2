//! Turns a model into another part, a broken one or an emulator.

use super::chip::Thread;
use super::model::Signal;
use super::{Cpu, Fault, Model};
use crate::{CounterId, Event};

/// A way in which a whole monitor departs from its manual. Other families ignore one family's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quirk {
    /// The registers hold values and nothing counts, as on QEMU's Cortex-A9.
    Dead,
    /// The monitor's registers read 0 whatever is written, as on QEMU's ARM11.
    ReadsZero,
    /// The event counters stand still, as where debug is barred. ARM's cycle counter runs on,
    /// unless ARMv7's PMCR.DP is set.
    EventsStandStill,
    /// ARMv7: event counters wrap without a flag or an interrupt. The Cortex-A9 starts with it.
    LosesFlags,
    /// PowerPC: MMCR0's DIS does nothing, as on Dolphin.
    IgnoresDis,
    /// PowerPC: the user mirrors read 0, as on Dolphin and Cemu.
    MirrorsReadZero,
    /// MIPS: core-wide events, cycles among them, ignore the mode bits. The 24K starts with it.
    IgnoresModes,
    /// MIPS: the event field has 6 bits.
    NarrowEventField,
    /// MIPS: the core is multithreaded, whatever its type, as an interAptiv is.
    Multithreaded,
    /// ARMv7: the event field has 16 bits, as from PMUv3.1.
    WideEventField,
    /// ARM: user mode reads a privileged mode from the CPSR, which the architecture allows.
    UserModeLooksPrivileged,
}

/// Each of these takes effect at once, so a test can break a monitor that is in use.
///
/// ```
/// use tickmark::mock::{Cpu, Quirk};
/// use tickmark::powerpc::{self, Gekko};
/// use tickmark::{Event, Marks, Pmu, plan};
///
/// // Dolphin, more or less.
/// let cpu = Cpu::<Gekko>::new();
/// cpu.set_quirk(Quirk::IgnoresDis, true);
/// cpu.silence(Event::INSTRUCTIONS);
///
/// let mut pmu = powerpc::Monitor::<Gekko, _>::new(&cpu)?;
/// let plan = plan![Event::CYCLES, Event::INSTRUCTIONS];
/// let ((), counts) = pmu.measure(&plan, || cpu.spin(10))?;
/// assert_eq!(counts.get(Event::CYCLES).value(), Some(30));
/// assert_eq!(counts.get(Event::INSTRUCTIONS).marks(), Marks::NOT_COUNTING);
/// # Ok::<(), tickmark::Error>(())
/// ```
impl<C: Model> Cpu<'_, C> {
    /// Switches a quirk on or off.
    pub fn set_quirk(&self, quirk: Quirk, on: bool) {
        self.update(|chip| chip.set(quirk, on));
    }

    /// Breaks one counter, or with `None` mends it.
    pub fn set_fault(&self, id: CounterId, fault: impl Into<Option<Fault>>) {
        let lane: usize = self.lane_of(id);
        self.update(|chip| {
            if let Some(lane) = chip.lanes.get_mut(lane) {
                lane.fault = fault.into();
            }
        });
    }

    /// Makes `event` never count, as most events do not on an emulator.
    pub fn silence(&self, event: Event<C>) {
        if event.is_supported() {
            self.silence_signal(C::SPEC.signal(event));
        }
    }

    pub(super) fn silence_signal(&self, signal: Signal) {
        if let Some(lanes) = self.silenced.get(usize::from(signal.code)) {
            lanes.set(lanes.get() | signal.lanes);
        }
    }

    /// Sets what MIDR, PVR or PRId reads as. The monitor stays that of `C`.
    pub fn set_id(&self, id: u32) {
        self.update(|chip| chip.id = id);
    }

    /// ARMv7 and MIPS: sets how many event counters there are, from 0.
    pub fn set_counters(&self, count: u8) {
        self.update(|chip| chip.counters = count);
    }

    /// Makes each register access take time, which is counted before the access takes effect.
    pub fn set_access_cost(&self, cycles: u32, instructions: u32) {
        self.access_cost.set((cycles, instructions));
    }

    /// ARM1176 and ARMv7: opens or closes the monitor to user mode.
    pub fn set_user_access(&self, open: bool) {
        self.update(|chip| chip.bank.user_access = open);
    }

    /// PowerPC and MIPS: sets the time base or Count.
    pub fn set_clock(&self, ticks: u64) {
        self.update(|chip| {
            let now: u64 = chip.ticks() as u64;
            chip.epoch = chip.epoch.wrapping_add(ticks.wrapping_sub(now));
        });
    }

    /// PowerPC: sets the MSR's PM bit, which marks a process for DMS and DMR.
    pub fn set_marked(&self, marked: bool) {
        self.update(|chip| chip.marked = marked);
    }

    /// MIPS: sets Status.ERL, under which nothing counts.
    pub fn set_error_level(&self, set: bool) {
        self.update(|chip| chip.error_level = set);
    }

    /// Multithreaded MIPS: runs the caller on this VPE, in the thread context of the same number.
    ///
    /// With `shared`, Config7 bit 19 is clear and the VPEs share four pairs. VPE 1 then owns pairs
    /// 2 and 3, which [`value`](Self::value) and its like call counters 0 and 1, as a driver does.
    pub fn set_vpe(&self, vpe: u8, shared: bool) {
        self.update(|chip| {
            chip.thread = Thread { vpe, tc: vpe };
            chip.shares_counters = shared;
        });
    }
}

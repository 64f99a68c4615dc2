//! Tables for people, and the log for the `tickmark` command.

use core::ffi::{c_char, c_void};

use tickmark::capture::Drain;
use tickmark::profile::Sampler;
use tickmark::report::log::{Log, Origin};
use tickmark::{Core, Error};

use super::threads::tickmark_log_regions_of;
use crate::backend::Backend;
use crate::failure::{Outcome, require};
use crate::pointers::text;
use crate::ring::{Ring, SamplerOf};
use crate::session::{Call, State};
use crate::status::*;
use crate::types::*;
use crate::writer::Writer;

/// Sets the core's cycles in a second, so that tables and the log can show times.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_set_clock(tm: *mut Handle, hz: u64) -> Status {
    // SAFETY: the header requires `tm` to be a handle.
    unsafe { locked!(tm, |call| call.set_clock(hz)) }
}

/// Accumulates, and prints the totals as a table with their marks and metrics.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_report_counts(
    tm: *mut Handle,
    write: WriteFn,
    context: *mut c_void,
) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and `write` to return.
    unsafe {
        locked!(tm, |call| call.uncounted(
            |call| call.report_counts(Writer::new(write, context)?)
        ))
    }
}

/// Prints the regions as a table for each event. No region is charged for the printing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_report_regions(
    tm: *mut Handle,
    write: WriteFn,
    context: *mut c_void,
) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and `write` to return.
    unsafe {
        locked!(tm, |call| Writer::new(write, context)?
            .line(&call.profiler()?.profile()?))
    }
}

/// Begins a log for `tickmark report`. The callback is kept until `tickmark_log_end`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_log_begin(
    tm: *mut Handle,
    write: WriteFn,
    context: *mut c_void,
) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and `write` to return.
    unsafe {
        locked!(tm, |call| call
            .begin_log(Writer::new(write, context)?, None))
    }
}

/// Begins a log whose records all name their core and run, so that several logs can share a line.
///
/// Give each core its own `cpu`. Give all cores the same `run`, and change it at each reset. The
/// callback gets each line of up to 768 bytes in one call, and must keep it apart from other cores'.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_log_begin_from(
    tm: *mut Handle,
    write: WriteFn,
    context: *mut c_void,
    cpu: u32,
    run: u32,
) -> Status {
    let origin = Some(Origin::cpu(cpu).with_run(run));
    // SAFETY: the header requires `tm` to be a handle, and `write` to return.
    unsafe {
        locked!(tm, |call| call
            .begin_log(Writer::new(write, context)?, origin))
    }
}

/// Accumulates, and logs the totals under this label.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_log_counts(tm: *mut Handle, label: *const c_char) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and `label` to end in a NUL.
    unsafe {
        locked!(tm, |call| call
            .uncounted(|call| call.log_counts(text(label)?)))
    }
}

/// Logs the regions under this label, in place of any logged under it before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_log_regions(tm: *mut Handle, label: *const c_char) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and `label` to end in a NUL.
    unsafe { tickmark_log_regions_of(tm, tm, label) }
}

/// Drains the waiting samples into the log. Call it as often as the ring needs.
///
/// No total or region is charged for this, and the samples that land in it are left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_log_samples(tm: *mut Handle) -> Status {
    // SAFETY: the header requires `tm` to be a handle.
    unsafe {
        locked!(tm, |call| call
            .without_timer(|call| call.uncounted(Call::log_samples)))
    }
}

/// Ends the log, with a record that marks it as complete. The log is over even if the callback
/// gives up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_log_end(tm: *mut Handle) -> Status {
    // SAFETY: the header requires `tm` to be a handle.
    unsafe { locked!(tm, |call| call.end_log()) }
}

impl<C: Core> State<C> {
    #[inline(never)]
    fn begin_log(&mut self, writer: Writer, origin: Option<Origin>, member: u8) -> Outcome {
        require(self.log.is_none(), Error::OutOfOrder)?;
        Log::begin_in(&mut self.log, writer, origin, member)?;
        self.table = None;
        if let Some((log, hz)) = self.log.as_mut().zip(self.clock_hz) {
            log.clock(hz).inspect_err(|_| self.log = None)?;
        }
        Ok(())
    }

    pub(super) fn log(&mut self) -> Outcome<&mut Log<C, Writer>> {
        Ok(self.log.as_mut().ok_or(TICKMARK_ERROR_NO_LOG)?)
    }
}

impl<B: Backend> Call<B> {
    fn begin_log(&mut self, writer: Writer, origin: Option<Origin>) -> Outcome {
        self.uncounted(|call| call.state.begin_log(writer, origin, call.session.member))
    }

    fn set_clock(&mut self, hz: u64) -> Outcome {
        require(hz != 0, Error::OutOfRange)?;
        if let Some(capture) = self.capture() {
            capture.link.set_clock(hz)?;
        } else if let Some(log) = &mut self.state.log {
            log.clock(hz)?;
        }
        self.state.clock_hz = Some(hz);
        Ok(())
    }

    fn end_log(&mut self) -> Outcome {
        if self.capture().is_some() {
            return self.end_capture();
        }
        if let Ok((Some(kept), _)) = self.kept_and_state() {
            kept.table = None;
        }
        self.state.log()?;
        Ok(Log::end_in(&mut self.state.log)?)
    }

    #[inline(never)]
    fn report_counts(&mut self, writer: Writer) -> Outcome {
        self.accumulate()?;
        let clock_hz = self.state.clock_hz;
        let table = self.state.tally()?.0.table();
        writer.line(&clock_hz.map_or(table, |hz| table.with_clock(hz)))
    }

    #[inline(never)]
    fn log_counts(&mut self, label: &str) -> Outcome {
        self.accumulate()?;
        let (tally, log) = self.state.tally()?;
        Ok(log.ok_or(TICKMARK_ERROR_NO_LOG)?.counts(label, tally)?)
    }

    /// Ignores the timer's samples during `body`. The log drops only those that arrive once it has
    /// begun to drain the ring, which is after it has opened a new table.
    fn without_timer(&mut self, body: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        // Samples with stacks may be other threads', which must not go missing.
        let was_on =
            self.session.timer.get().is_some() && matches!(self.ring(), Ok(Ring::Plain(_)));
        if was_on {
            self.session.timer.withdraw();
        }
        let outcome = body(self);
        if was_on {
            // SAFETY: only `tickmark_sample` keeps a reference, and no handler logs samples.
            unsafe { self.session.timer.publish(()) };
        }
        outcome
    }

    fn log_samples(&mut self) -> Outcome {
        let ring = self.ring()?;
        let log = self.state.log.as_mut().ok_or(TICKMARK_ERROR_NO_LOG)?;
        let is_new = self.state.table.is_none();
        let table = match (self.state.table.take(), self.state.source) {
            (_, None) => return Err(Error::OutOfOrder.into()),
            (Some(table), _) => table,
            (None, Some(source)) => log.open_sampling(source)?,
        };
        let table = self.state.table.insert(table);
        if is_new {
            // Each start counts its losses from 0. Draining an empty sampler says so in the log.
            let empty: SamplerOf<B> = Sampler::with_slots(&mut []);
            log.samples(table, &empty)?;
        }
        Ok(ring.drain_into(log, table)?)
    }
}

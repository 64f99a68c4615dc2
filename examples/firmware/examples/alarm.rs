//! Has each event counter in turn interrupt once in 10,000 instructions, and checks that every
//! interrupt comes, and on time.

#![no_std]
#![no_main]

use board::{Monitor, Outcome, ensure, fail, println, work};
use tickmark::driver::Selection;
use tickmark::{Alarm, Counter, CounterId, Error, Event, Interrupts, Pmu, Shared};

board::entry!(main);

const PERIOD: u32 = 10_000;
const INTERRUPTS: u32 = 20;
/// The most instructions from an overflow until the handler has stopped the monitor.
const LATEST: u32 = 100;

struct Ringing {
    pmu: Monitor,
    trial: Option<Trial>,
}

struct Trial {
    id: CounterId,
    alarm: <Monitor as Interrupts>::Alarm,
    served: u32,
    latest: u32,
}

static RINGING: Shared<Ringing, <Monitor as Interrupts>::Mask> = Shared::new();

fn main() -> Outcome {
    let pmu = board::monitor()?;
    let ids = pmu.counters().ids().filter(|id| !id.is_cycles());
    let mask = pmu.mask();
    // SAFETY: one core runs, and the cell is filled before its handler is installed.
    unsafe {
        RINGING.install(Ringing { pmu, trial: None }, mask)?;
        board::interrupt::install(|_| assert_eq!(RINGING.with(serve), Ok(Ok(()))));
    }
    for id in ids {
        RINGING.with(|ringing| begin(ringing, id))??;
        // The loop takes four instructions a turn. All else adds less than a period.
        work::spin(INTERRUPTS * PERIOD / 4);
        let Some(Trial { served, latest, .. }) = RINGING.with(cancel)? else {
            fail!("{id} has no alarm");
        };
        println!("{id}: {served} interrupts, served within {latest} instructions");
        ensure!(served == INTERRUPTS, "there should be {INTERRUPTS}");
        ensure!(latest <= LATEST, "that is late");
        // The handler fails on an interrupt from a cancelled alarm.
        RINGING.with(|ringing| overflow_soon(&mut ringing.pmu, id))??;
        work::spin(PERIOD);
    }
    Ok(())
}

fn begin(ringing: &mut Ringing, id: CounterId) -> Result<(), Error> {
    let pmu = &mut ringing.pmu;
    pmu.select(&Selection::EMPTY)?;
    pmu.counter(id)?.select(Event::INSTRUCTIONS)?;
    ringing.trial = Some(Trial {
        id,
        alarm: pmu.alarm(id, PERIOD)?,
        served: 0,
        latest: 0,
    });
    resume(pmu, id)
}

fn serve(Ringing { pmu, trial }: &mut Ringing) -> Result<(), Error> {
    pmu.stop()?;
    let trial = trial.as_mut().ok_or(Error::OutOfOrder)?;
    trial.latest = trial.latest.max(pmu.counter(trial.id)?.read()? as u32);
    trial.served += u32::from(trial.alarm.service());
    resume(pmu, trial.id)
}

fn cancel(ringing: &mut Ringing) -> Option<Trial> {
    ringing.trial.take().inspect(|trial| trial.alarm.cancel())
}

fn overflow_soon(pmu: &mut Monitor, id: CounterId) -> Result<(), Error> {
    pmu.stop()?;
    pmu.counter(id)?.write(PERIOD.wrapping_neg().into())?;
    resume(pmu, id)
}

fn resume(pmu: &mut Monitor, id: CounterId) -> Result<(), Error> {
    board::interrupt::hasten(pmu, id)?;
    pmu.resume()
}

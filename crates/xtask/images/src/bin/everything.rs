//! Uses the whole library, mock included, on arguments that the compiler cannot see.

#![no_std]
#![no_main]

use core::fmt::{self, Display, Write};
use core::hint::black_box as any;

use tickmark::catalog::{CoreInfo, Encoding, Id};
use tickmark::console::{n3ds, vita, wiiu};
use tickmark::measure::{Benchmark, Calibration, Context, Passes, Rotation, SelfTest, Totals};
use tickmark::mock::{self, Cpu, Model};
use tickmark::profile::{Clock, Interrupted, Profiler, Sampler, Slot, StackSampler};
use tickmark::report::log::{Log, Program};
use tickmark::{
    Alarm, Core, Counter, CounterId, Error, Event, Interrupts, Plan, Pmu, aarch64, armv6, armv7,
    mips, powerpc, region,
};

images::entry!(main);

const N: usize = 4;

struct Sink;

impl Write for Sink {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        any((text, Ok(()))).1
    }
}

fn show(item: impl Display) {
    any(write!(Sink, "{item}")).ok();
}

fn shown<T>(outcome: Result<T, impl Display>) -> Option<T> {
    outcome.map_err(show).ok()
}

fn work() {
    any(());
}

/// The search for panics must find this one.
#[inline(never)]
fn control(index: usize) -> u8 {
    [1, 2, 3][index]
}

fn main() {
    any(control(any(0)));
    any(catalog(any("")));
    any(families()).ok();
    any(consoles()).ok();
}

fn catalog(text: &str) -> Option<()> {
    any(CoreInfo::from_id(any(Id::Midr(0))));
    any(CoreInfo::from_cpuinfo(text));
    let core = CoreInfo::named(text)?;
    any(core.presets().last());
    any(tickmark::catalog::validate::<mips::Mips74k>()).ok();
    for parsed in shown(Encoding::parse_list(text, Some(core)))? {
        match parsed {
            Ok(encoding) => show(any((encoding, encoding.perf(), encoding.event())).0),
            Err(error) => show(error.underline(text)),
        }
    }
    Some(())
}

fn cpu<C: Model>() -> Cpu<'static, C> {
    let cpu = Cpu::<C>::with_seed(any(0));
    cpu.emit(any(Event::CYCLES), any(0));
    cpu.set_fault(any(CounterId::CYCLES), any(mock::Fault::Junk));
    any((cpu.log().last(), cpu.counted(any(CounterId::CYCLES))));
    any(cpu)
}

/// The generic methods differ only by the width of the words, so one monitor of each goes through them all.
fn families() -> Result<(), Error> {
    let cpu = self::cpu::<armv6::Arm1176>();
    let mut pmu = armv6::Monitor::<armv6::Arm1176, _>::new(&cpu)?.tunable();
    any((pmu.set_divider(any(true)), pmu.set_export(any(true))?));
    any((controls(&mut pmu), interrupts(&mut pmu)));

    let cpu = self::cpu::<powerpc::Gekko>();
    let mut pmu = powerpc::Monitor::<powerpc::Gekko, _>::new(&cpu)?.tunable();
    any((pmu.set_threshold(any(0))?, pmu.set_trigger(any(true))?));
    any((controls(&mut pmu), interrupts(&mut pmu), pmu.time_base()));

    let cpu = self::cpu::<mips::Mips34k>();
    let mut pmu = mips::Monitor::<mips::Mips34k, _>::new(&cpu)?.tunable();
    pmu.set_thread_filter(any(mips::ThreadFilter::Vpe(0)))?;
    any((controls(&mut pmu), interrupts(&mut pmu)));

    let cpu = self::cpu::<armv7::CortexA9>();
    let mut pmu = armv7::Monitor::<armv7::CortexA9, _>::new(&cpu)?.tunable();
    any((controls(&mut pmu), interrupts(&mut pmu), methods(&mut pmu)));
    any(profile(pmu));

    let cpu: Cpu<'_, aarch64::Aarch64> = self::cpu();
    any(aarch64::Monitor::<aarch64::Aarch64, _>::user_mode(&cpu).is_ok());
    let mut pmu = aarch64::Monitor::<aarch64::Aarch64, _>::new(&cpu)?;
    any((pmu.open_to_el1()?, pmu.set_user_access(any(true))?));
    any((controls(&mut pmu), interrupts(&mut pmu), methods(&mut pmu)));
    any(profile(pmu));
    Ok(())
}

fn consoles() -> Result<(), Error> {
    any(controls(&mut n3ds::Monitor::new(any(&mock::N3ds::new()))?));
    let module = vita::Module::started(any(0), any(0))?;
    any(controls(&mut vita::Monitor::new(
        any(&mock::Vita::new()),
        module,
    )?));
    any(controls(&mut wiiu::Monitor::new(any(&mock::WiiU::new()))?));
    Ok(())
}

fn plan<C: Core>() -> Option<Plan<C, N>> {
    shown(Plan::parse(any("")))
}

fn controls<P: Pmu>(pmu: &mut P) -> Option<()> {
    let plan = plan()?;
    show(shown(pmu.measure(&plan, work))?.1);
    any(pmu
        .start(&plan)
        .ok()?
        .stop()
        .resume()
        .counts()
        .ok()?
        .tally());
    let state = any(pmu.save().ok()?);
    any((pmu.restore(&state).ok()?, pmu.reset().ok()?));
    let id = any(CounterId::CYCLES);
    let mut counter = pmu.counter(id).ok()?;
    counter.select(Event::raw_on(id, any(0)).ok()?).ok()?;
    any((
        counter.write(any(0)).ok()?,
        counter.read().ok()?,
        counter.overflowed().ok()?,
    ));
    Some(())
}

fn interrupts<P: Interrupts>(pmu: &mut P) -> Option<()> {
    let alarm = pmu.alarm(any(CounterId::CYCLES), any(0)).ok()?;
    any((alarm.service(), alarm.cancel()));
    let mut totals = any(Totals::new(&plan()?));
    totals.start(pmu).ok()?;
    totals.enable_interrupts(pmu).ok()?;
    any(totals.on_interrupt(pmu).ok()?);
    any(totals.longest_poll_interval(any(0)).ok()?);
    any(Context::save(pmu, &totals).ok()?).restore(pmu).ok()?;
    any(totals.stop(pmu).ok()?);
    Some(())
}

fn methods<P: Pmu>(pmu: &mut P) -> Option<()> {
    let events: &[Event<P::Core>] = any(&[]);
    let mut log = Log::begin(Sink).ok()?;
    show(any(SelfTest::run(pmu).ok()?));

    let calibration = Calibration::new(pmu, &plan()?).ok()?;
    let tally = any(calibration.measure(pmu, work).ok()?.1);
    show(tally.table().with_clock(any(0)));
    log.counts(any(""), &tally).ok()?;

    let passes = any(shown(Passes::<_, N>::new(events))?);
    any(passes.run(pmu, work).ok()?);
    let benchmark = any(Benchmark::run(pmu, &passes, any(0), any(&mut []), work).ok()?);
    show(benchmark);
    log.benchmark(any(""), &benchmark).ok()?;

    let mut rotation = any(Rotation::<_, N, _>::by_cycles(pmu, events).ok()?);
    any((rotation.next_frame(pmu).ok()?, rotation.stop(pmu).ok()?));
    let mut rotation = any(Rotation::<_, N, _>::by_clock(pmu, events, || any(0)).ok()?);
    any((rotation.next_frame(pmu).ok()?, rotation.stop(pmu).ok()?));
    log.end().ok().map(drop)
}

fn profile<P: Interrupts>(mut pmu: P) -> Option<()> {
    let events: &[Event<P::Core>] = any(&[]);
    let sampler: Sampler<&[Slot], P::Alarm> = Sampler::with_slots(any(&mut []));
    any(&sampler)
        .start(&mut pmu, any(Event::CYCLES), any(0))
        .ok()?;

    let profiler = Profiler::<_, 2>::new(pmu, any(&mut []), events).ok()?;
    {
        region!(profiler, any(""));
        any(sampler.on_overflow(any(0), profiler.current()));
    }
    any(&profiler).frame().ok()?;

    let mut log = Log::begin(Sink).ok()?;
    show(profiler.profile().ok()?);
    log.profile(any(""), &profiler.profile().ok()?).ok()?;
    let mut sampling = log.sampling(any(Event::CYCLES), any(0)).ok()?;
    log.samples(&mut sampling, &sampler).ok()?;
    any(frames(&profiler, &mut log));

    let stacks: StackSampler<&[Slot], P::Alarm> = StackSampler::with_slots(any(&mut []));
    any(any(&stacks).on_overflow(&any(Interrupted::at(0))));
    any(any(&stacks).drain().last());
    log.stacks(&mut sampling, any(&stacks)).ok()?;
    log.thread(any(0), any("")).ok()?;
    // SAFETY: this is never run.
    log.program(any(unsafe { Program::linked() })).ok()?;
    profiler.reset().ok()
}

fn frames<P: Pmu>(profiler: &Profiler<'_, P, 2>, log: &mut Log<P::Core, Sink>) -> Option<()> {
    profiler.trace(any(&mut [])).ok()?;
    let mut history = any(profiler.history(any(&mut [])).ok()?);
    history.use_clock(any(Clock::new(|| 0, 0))).ok()?;
    history
        .freeze_over(any(Event::CYCLES), any(0), any(0))
        .ok()?;
    history.freeze_over_ticks(any(0), any(0)).ok()?;
    drop(profiler.region(any("")));
    history.frame().ok()?;
    let last = history.last()?;
    show(last.table(any(Event::CYCLES)));
    any(last.find(any(&[]))?.own(any(Event::CYCLES)));
    let mut table = log.history(any(""), &history).ok()?;
    log.frames(&mut table, &mut history).ok()
}

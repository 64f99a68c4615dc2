//! Turns traces of built programs into each operation's cost.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, mem};

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection, SectionKind};

use super::family::Family;
use crate::model_runner::{self, Call, Executed, Kind};

#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub instructions: u64,
    pub bytes: u64,
}

impl Cost {
    /// Each instruction counts as often as it ran, and its bytes once.
    fn of(executed: &[Executed]) -> Self {
        let sizes: BTreeMap<u32, u64> = executed
            .iter()
            .map(|one| (one.address, one.size.into()))
            .collect();
        Self {
            instructions: executed.len() as u64,
            bytes: sizes.values().sum(),
        }
    }

    fn less(self, other: Self) -> Self {
        Self {
            instructions: self.instructions.saturating_sub(other.instructions),
            bytes: self.bytes.saturating_sub(other.bytes),
        }
    }
}

struct Trace(Vec<Call>);

impl Trace {
    /// What stands in the delay slot of a MIPS return is either the function's own, or nothing.
    fn new(mut calls: Vec<Call>) -> Self {
        const JR_RA: u32 = 0x03E0_0008;
        const NOP: u32 = 0;
        for Call { executed, .. } in &mut calls {
            match &mut executed[..] {
                [.., jump, slot] if (jump.word, slot.word) == (JR_RA, NOP) => drop(executed.pop()),
                [.., jump, slot] if jump.word == JR_RA => mem::swap(jump, slot),
                _ => {}
            }
        }
        Self(calls)
    }

    fn of(&self, function: &str) -> Result<&[Executed]> {
        let call: Option<&Call> = self.0.iter().find(|call| call.name == function);
        Ok(&call
            .with_context(|| format!("{function} was not traced"))?
            .executed)
    }

    /// What a function costs beyond an empty one.
    fn net(&self, executed: &[Executed]) -> Result<Cost> {
        Ok(Cost::of(executed).less(Cost::of(self.of("cost_empty")?)))
    }

    /// What a function runs before the mark, and after it.
    fn halves(&self, function: &str, family: &Family) -> Result<(Cost, Cost)> {
        let executed: &[Executed] = self.of(function)?;
        let mark: Option<usize> = executed.iter().position(|one| one.word == family.mark);
        let mark: usize = mark.with_context(|| format!("{function} did not reach its mark"))?;
        Ok((Cost::of(&executed[..mark]), Cost::of(&executed[mark + 1..])))
    }

    /// What runs between the first write that starts a counter and the last that stops one.
    fn window(&self, family: &Family) -> Result<Cost> {
        let executed: &[Executed] = self.of("cost_window")?;
        let writes: Vec<usize> = (0..executed.len())
            .filter(|at| executed[*at].kind == Kind::Write)
            .collect();
        let first: usize = writes
            .len()
            .checked_sub(2 * family.switches)
            .context("the window has too few writes")?;
        let inside: &[Executed] = &executed[writes[first] + 1..writes[writes.len() - 1]];
        ensure!(
            inside
                .iter()
                .all(|one| matches!(one.kind, Kind::Write | Kind::Barrier)),
            "{}: the window holds more than barriers and switches",
            family.name
        );
        Ok(Cost::of(inside))
    }

    /// The operations that have a C twin.
    fn twinned(&self, family: &Family) -> Result<Vec<(&'static str, Cost)>> {
        let (start, stop) = self.halves("cost_span", family)?;
        let (entry, exit) = self.halves("cost_mark", family)?;
        Ok(vec![
            ("read", self.net(self.of("cost_read")?)?),
            ("start", start.less(entry)),
            ("stop", stop.less(exit)),
            ("window", self.window(family)?),
            ("measure", self.net(self.of("cost_measure")?)?),
        ])
    }
}

pub fn twinned(family: &Family, elf: &Path) -> Result<Vec<(&'static str, Cost)>> {
    Trace::new(model_runner::trace(elf, "cost_")?).twinned(family)
}

pub fn ours(family: &Family, opt_level: &str) -> Result<Vec<(&'static str, Cost)>> {
    let elf = family.build("traced", opt_level)?;
    let trace: Trace = Trace::new(model_runner::trace(&elf, "cost_")?);
    let sampling = Trace::new(model_runner::trace_on(family.board, &elf, "sampling_")?);
    let profile = Trace::new(model_runner::trace_on(family.board, &elf, "profile_")?);

    // An early return would be cheap, and no measurement.
    let (region, sample) = (
        profile.of("profile_region")?,
        sampling.of("sampling_sample")?,
    );
    let times =
        |executed: &[Executed], kind: Kind| executed.iter().filter(|one| one.kind == kind).count();
    ensure!(
        times(region, Kind::Read) >= 6,
        "the region did not read three counters twice"
    );
    ensure!(
        times(sample, Kind::Write) > 0,
        "the sample did not load its counter"
    );

    let mut costs: Vec<(&str, Cost)> = trace.twinned(family)?;
    costs.extend([
        ("firmware", firmware(family, opt_level)?),
        ("region", trace.net(region)?),
        ("region-off", trace.net(trace.of("cost_region_off")?)?),
        ("sample", trace.net(sample)?),
    ]);
    Ok(costs)
}

/// What a const plan and one `measure` add to an image that opens the monitor anyway.
fn firmware(family: &Family, opt_level: &str) -> Result<Cost> {
    let weigh = |program: &str| -> Result<(Cost, u64)> {
        let elf = family.build(program, opt_level)?;
        let trace: Trace = Trace::new(model_runner::trace(&elf, "cost_")?);
        let bytes: Vec<u8> = fs::read(&elf)?;
        let file: object::File<'_> = object::File::parse(&*bytes)?;
        let size = |kinds: &[SectionKind]| -> u64 {
            file.sections()
                .filter(|section| kinds.contains(&section.kind()))
                .map(|section| section.size())
                .sum()
        };
        let cost: Cost = Cost {
            instructions: trace.of("cost_firmware")?.len() as u64,
            bytes: size(&[
                SectionKind::Text,
                SectionKind::ReadOnlyData,
                SectionKind::ReadOnlyString,
            ]),
        };
        Ok((
            cost,
            size(&[SectionKind::Data, SectionKind::UninitializedData]),
        ))
    };
    let ((with, ram), (without, ram_without)) = (weigh("with_measure")?, weigh("without_measure")?);
    ensure!(
        ram <= ram_without,
        "{}: a measurement takes static RAM",
        family.name
    );
    Ok(with.less(without))
}

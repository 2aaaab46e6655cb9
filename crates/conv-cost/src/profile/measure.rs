//! Adding a pass's steps up by stage.
//!
//! Sums are kept in 128 bits, which no profile that fits in memory can overflow, and are checked
//! once, when they become costs.

use core::num::NonZeroU64;

use super::{Attribution, Charge, Profile, Rules, TileCycles};
use crate::prelude::*;
use crate::stage::{TOTAL, UNKNOWN};
use crate::{Breakdown, Bytes, Cost, Cycles, Error, Pass, PerStage, Scope, Stage};

/// Stages whose memory stays in use while the others run.
const HELD: [Stage; 3] = [
    Stage::Broadcast,
    Stage::Rearrangement,
    Stage::TileLevelTransform,
];

/// Stages that take turns with their memory, so that only the largest counts.
const TRANSIENT: [Stage; 6] = [
    Stage::Compute,
    Stage::Exchange,
    Stage::Transform,
    Stage::Reduction,
    Stage::DynamicSlice,
    Stage::DynamicUpdate,
];

/// What a profile shows of one pass.
pub(crate) struct Measured {
    pub(crate) costs: Breakdown,
    pub(crate) worklists: Bytes,
    /// The programs that ran, in the order of their first steps.
    pub(crate) programs: Vec<Attribution>,
}

pub(crate) fn measure(
    profile: &Profile,
    pass: Pass,
    rules: &Rules,
    scope: Scope,
    serial_split: NonZeroU64,
) -> Result<Measured, Error> {
    let mut programs = Vec::new();
    let mut tallies = Tallies::default();
    // A program is looked at once, however often it runs.
    let mut footprints = vec![None; profile.programs.len()];
    for (index, cycles) in &profile.steps {
        let footprint = footprints[*index].get_or_insert_with(|| {
            let (program, in_loop) = (&profile.programs[*index], profile.in_loop[*index]);
            let attribution = Attribution::of(program, in_loop, pass, rules)?;
            let footprint = Footprint::of(&attribution);
            programs.push(attribution);
            Some(footprint)
        });
        if let Some(footprint) = footprint {
            tallies.add(footprint, cycles, scope);
        }
    }

    let worklists = tallies.all().map(|tally| tally.worklists).sum();
    Ok(Measured {
        costs: tallies.costs(scope, serial_split)?,
        worklists: Bytes(narrow(worklists, "work-list", "memory")?),
        programs,
    })
}

/// A program's bytes over all tiles, by what they count for.
#[derive(Clone)]
struct Footprint {
    stage: Option<Stage>,
    in_loop: bool,
    bytes: Vec<(Charge, u128)>,
}

impl Footprint {
    fn of(program: &Attribution) -> Self {
        let mut bytes: Vec<(Charge, u128)> = Vec::new();
        for (variable, charge) in &program.variables {
            let size = u128::from(variable.bytes.0);
            match bytes.iter_mut().find(|(other, _)| other == charge) {
                Some((_, sum)) => *sum += size,
                None => bytes.push((*charge, size)),
            }
        }
        Self {
            stage: program.stage,
            in_loop: program.in_loop,
            bytes,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Tally {
    cycles: u128,
    memory: u128,
    worklists: u128,
}

#[derive(Default)]
struct Tallies {
    stages: PerStage<Tally>,
    unknown: Tally,
}

impl Tallies {
    fn of(&mut self, stage: Option<Stage>) -> &mut Tally {
        stage.map_or(&mut self.unknown, |stage| &mut self.stages[stage])
    }

    fn all(&self) -> impl Iterator<Item = &Tally> {
        let stages = self.stages.iter().map(|(_, tally)| tally);
        stages.chain([&self.unknown])
    }

    fn add(&mut self, program: &Footprint, step: &TileCycles, scope: Scope) {
        let (cycles, sharers) = if scope.all_tiles {
            (step.sum, 1)
        } else {
            (step.slowest.into(), step.active_tiles.into())
        };
        self.of(program.stage).cycles += cycles;

        for &(charge, bytes) in &program.bytes {
            // Each iteration of the loop uses the same memory again.
            let (tally, reused) = match charge {
                Charge::Stage(stage) => (&mut self.stages[stage].memory, program.in_loop),
                Charge::Peak(stage) => (&mut self.stages[stage].memory, true),
                Charge::Unknown => (&mut self.unknown.memory, program.in_loop),
                Charge::WorkList => (&mut self.of(program.stage).worklists, program.in_loop),
                Charge::Nothing => continue,
            };
            let bytes = bytes.checked_div(sharers).unwrap_or(0);
            *tally = if reused {
                bytes.max(*tally)
            } else {
                bytes + *tally
            };
        }
    }

    fn costs(&self, scope: Scope, serial_split: NonZeroU64) -> Result<Breakdown, Error> {
        let stages = PerStage::try_from_fn(|stage| {
            let Tally {
                mut cycles, memory, ..
            } = self.stages[stage];
            if stage.in_serial_loop() && !scope.all_splits {
                cycles /= u128::from(serial_split.get());
            }
            cost(stage.name(), cycles, memory)
        })?;

        let memory = |stage| self.stages[stage].memory;
        let held: u128 = HELD.into_iter().map(memory).sum();
        let transient = TRANSIENT
            .into_iter()
            .map(memory)
            .fold(self.unknown.memory, u128::max);
        let cycles = self.all().map(|tally| tally.cycles).sum();
        Ok(Breakdown {
            stages,
            unknown: cost(UNKNOWN, self.unknown.cycles, self.unknown.memory)?,
            total: cost(TOTAL, cycles, held + transient)?,
        })
    }
}

fn cost(row: &str, cycles: u128, memory: u128) -> Result<Cost, Error> {
    Ok(Cost::new(
        Cycles(narrow(cycles, row, "cycles")?),
        Bytes(narrow(memory, row, "memory")?),
    ))
}

fn narrow(sum: u128, row: &str, half: &str) -> Result<u64, Error> {
    u64::try_from(sum).map_err(|_| Error::overflow(format_args!("the measured {row} {half}")))
}

//! A planner's estimates beside what a profile measured.

#[cfg(feature = "serde")]
mod json;
mod text;

use alloc::collections::BTreeSet;

use crate::prelude::*;
use crate::profile::measure;
use crate::stage::{TOTAL, UNKNOWN};
use crate::{
    Attribution, Breakdown, Bytes, Cost, Cycles, Error, Pass, PerStage, PlanEstimates, Profile,
    Rules, Scope, Warning,
};

/// One pass's estimated and measured costs, brought to the same [`Scope`].
///
/// With the `serde` feature it serializes as `conv-cost compare --format json` does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// The pass that was compared.
    pub pass: Pass,
    /// What the figures cover.
    pub scope: Scope,
    /// The number of tiles that the plan uses.
    pub parallel_split: u64,
    /// The number of iterations of the plan's serial loop.
    pub serial_split: u64,
    /// What the profile shows. Every figure is known.
    pub measured: Breakdown,
    /// What the planner expected.
    pub estimate: Breakdown,
    /// The memory of the vertices' work-lists, which is in no total.
    pub worklists: Bytes,
    /// How each program that ran was counted, in the order of their first steps.
    pub programs: Vec<Attribution>,
    /// Reasons to doubt the figures.
    pub warnings: Vec<Warning>,
}

/// One half of a [`Cost`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    /// Time, in cycles.
    Cycles,
    /// Temporary memory, in bytes.
    Memory,
}

/// A row of a [`Comparison`]'s table for one [`Quantity`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// A stage's name, `unknown` or `total`.
    pub name: &'static str,
    /// The measured figure.
    pub measured: Option<u64>,
    /// The estimated figure, if the planner has one.
    pub estimate: Option<u64>,
    /// Estimate minus measured, as a percentage of the gap between the totals. It is 0 where both
    /// figures are, and otherwise `None` if a figure is unknown or the totals are equal.
    pub impact_percent: Option<f64>,
}

impl Comparison {
    /// Attributes the steps of `pass` in `profile` to stages, and scales both sides to `scope`.
    ///
    /// # Errors
    /// If a figure does not fit in 64 bits.
    pub fn new(
        profile: &Profile,
        estimates: &PlanEstimates,
        pass: Pass,
        rules: &Rules,
        scope: Scope,
    ) -> Result<Self, Error> {
        let measured = measure(profile, pass, rules, scope, estimates.serial_split)?;
        Ok(Self {
            pass,
            scope,
            parallel_split: estimates.parallel_split.get(),
            serial_split: estimates.serial_split.get(),
            estimate: scale(estimates, scope)?,
            warnings: doubts(profile, estimates, pass, &measured.programs),
            measured: measured.costs,
            worklists: measured.worklists,
            programs: measured.programs,
        })
    }

    /// The total estimate's error as a percentage of the measured total, unless the first is
    /// unknown or the second is 0.
    pub fn difference_percent(&self, quantity: Quantity) -> Option<f64> {
        let (measured, estimate) = self.totals(quantity);
        percent(excess(estimate, measured)?, measured?.into())
    }

    /// The twelve stages, then `unknown`, then `total`.
    pub fn rows(&self, quantity: Quantity) -> impl Iterator<Item = Row> {
        let (measured, estimate) = self.totals(quantity);
        let gap = excess(estimate, measured).map(i128::abs);
        let sides = self.measured.rows().zip(self.estimate.rows());
        sides.map(move |((name, measured), (_, estimate))| {
            let (measured, estimate) = (quantity.of(measured), quantity.of(estimate));
            let impact_percent = match (excess(estimate, measured), gap) {
                (Some(0), _) if measured == Some(0) => Some(0.0),
                (Some(excess), Some(gap)) => percent(excess, gap),
                _ => None,
            };
            Row {
                name,
                measured,
                estimate,
                impact_percent,
            }
        })
    }

    /// The measured total and the estimated one.
    fn totals(&self, quantity: Quantity) -> (Option<u64>, Option<u64>) {
        (
            quantity.of(self.measured.total),
            quantity.of(self.estimate.total),
        )
    }
}

impl Breakdown {
    fn rows(&self) -> impl Iterator<Item = (&'static str, Cost)> {
        let stages = self
            .stages
            .iter()
            .map(|(stage, cost)| (stage.name(), *cost));
        stages.chain([(UNKNOWN, self.unknown), (TOTAL, self.total)])
    }
}

impl Quantity {
    fn of(self, cost: Cost) -> Option<u64> {
        match self {
            Self::Cycles => cost.cycles.map(|cycles| cycles.0),
            Self::Memory => cost.memory.map(|bytes| bytes.0),
        }
    }
}

/// Brings the planner's figures, which are for one tile and one iteration, to `scope`.
fn scale(estimates: &PlanEstimates, scope: Scope) -> Result<Breakdown, Error> {
    let factor = |wanted, split: core::num::NonZeroU64| if wanted { split.get() } else { 1 };
    let tiles = factor(scope.all_tiles, estimates.parallel_split);
    let scale_row = |row: &str, cost: Cost, in_loop: bool| {
        let times = |figure: u64, splits| {
            let product = figure
                .checked_mul(tiles)
                .and_then(|all| all.checked_mul(splits));
            product.ok_or_else(|| Error::overflow(format_args!("the scaled {row} estimate")))
        };
        let splits = factor(scope.all_splits && in_loop, estimates.serial_split);
        let cycles = cost
            .cycles
            .map(|cycles| times(cycles.0, splits).map(Cycles));
        let memory = cost.memory.map(|bytes| times(bytes.0, 1).map(Bytes));
        Ok(Cost {
            cycles: cycles.transpose()?,
            memory: memory.transpose()?,
        })
    };
    Ok(Breakdown {
        stages: PerStage::try_from_fn(|stage| {
            scale_row(
                stage.name(),
                estimates.stages[stage],
                stage.in_serial_loop(),
            )
        })?,
        unknown: Cost::default(),
        total: scale_row(TOTAL, estimates.total, false)?,
    })
}

fn doubts(
    profile: &Profile,
    estimates: &PlanEstimates,
    pass: Pass,
    programs: &[Attribution],
) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let (planned, profiled) = (estimates.parallel_split.get(), profile.tiles());
    if planned > profiled {
        warnings.push(Warning::TooFewTiles { planned, profiled });
    }
    if programs.is_empty() {
        warnings.push(Warning::NoSteps(pass));
    }
    let names = |is_doubtful: fn(&Attribution) -> bool| {
        let doubtful = programs.iter().filter(|program| is_doubtful(program));
        BTreeSet::from_iter(doubtful.map(|program| program.name.clone())).into_iter()
    };
    warnings.extend(names(|program| program.stage.is_none()).map(Warning::UnknownProgram));
    warnings.extend(names(Attribution::has_unmeasured_memory).map(Warning::UnmeasuredMemory));
    warnings
}

fn excess(estimate: Option<u64>, measured: Option<u64>) -> Option<i128> {
    Some(i128::from(estimate?) - i128::from(measured?))
}

fn percent(part: i128, whole: i128) -> Option<f64> {
    (whole != 0).then(|| 100.0 * part as f64 / whole as f64)
}

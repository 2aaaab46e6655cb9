//! An IPU with its settings, and the questions that it answers.

use super::chip::Types;
use super::objective::{Fastest, ParetoFront, Point, Smallest};
use super::problem::Problem;
use super::search::search;
use super::shape::Shape;
use super::{Calibration, Chip, Constraints, CostedPlan, Plan, Search, Stop, Violation, check};
use crate::prelude::*;
use crate::{Bytes, DataType, Error, ErrorKind, Layer, Pass};

/// PopLibs' default for `availableMemoryProportion`.
const MEMORY_PROPORTION: f64 = 0.6;

/// An IPU, with the settings under which layers are planned for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Ipu {
    pub(super) chip: Chip,
    pub(super) tiles: u32,
    pub(super) partials: DataType,
    /// `None` asks for the least memory instead of the fewest cycles.
    pub(super) memory_limit: Option<Bytes>,
    budget: u64,
    pub(super) calibration: Calibration,
}

impl Ipu {
    /// The steps that a search may take unless told otherwise, which is about a second's worth.
    pub const DEFAULT_BUDGET: u64 = 20_000_000;

    /// A whole chip with PopLibs' defaults: float partials, and 0.6 of a tile as temporary memory.
    pub fn new(chip: Chip) -> Self {
        Self {
            chip,
            tiles: chip.tiles(),
            partials: DataType::Float,
            memory_limit: Some(part_of_tile(chip, MEMORY_PROPORTION)),
            budget: Self::DEFAULT_BUDGET,
            calibration: Calibration::default(),
        }
    }

    /// Uses only so many of the chip's tiles.
    pub fn with_tiles(mut self, tiles: u32) -> Result<Self, Error> {
        if !(1..=self.chip.tiles()).contains(&tiles) {
            let expected = format_args!("1 to {} tiles on {}", self.chip.tiles(), self.chip);
            return Err(Error::expected(expected, tiles));
        }
        self.tiles = tiles;
        Ok(self)
    }

    /// Sums half data in half or in float. Float data is always summed in float, and quarter data
    /// in half.
    pub fn with_partials(mut self, partials: DataType) -> Result<Self, Error> {
        if !matches!(partials, DataType::Half | DataType::Float) {
            return Err(Error::expected("half or float partials", partials));
        }
        self.partials = partials;
        Ok(self)
    }

    /// Limits a tile's temporary memory to a share of the tile, from 0 to 1. As in PopLibs, 0 asks
    /// for the plan with the least memory.
    pub fn with_memory_proportion(mut self, proportion: f64) -> Result<Self, Error> {
        if !(0.0..=1.0).contains(&proportion) {
            return Err(Error::expected(
                "a memory proportion from 0 to 1",
                proportion,
            ));
        }
        self.memory_limit = (proportion > 0.0).then(|| part_of_tile(self.chip, proportion));
        Ok(self)
    }

    /// Limits a tile's temporary memory to so many bytes, or to the tile's if that is less.
    #[must_use]
    pub fn with_memory_limit(mut self, limit: Bytes) -> Self {
        self.memory_limit = Some(limit.min(self.chip.tile_memory()));
        self
    }

    /// Ends each search after so many [steps](Search::steps).
    #[must_use]
    pub const fn with_budget(mut self, steps: u64) -> Self {
        self.budget = steps;
        self
    }

    /// Replaces the fitted constants.
    #[must_use]
    pub const fn with_calibration(mut self, calibration: Calibration) -> Self {
        self.calibration = calibration;
        self
    }

    /// The fastest plan that meets `constraints` and the limit on memory. The limit is never
    /// relaxed: if no plan meets it, the error is [`ErrorKind::DoesNotFit`]. Like every plan that
    /// is returned, it has passed the [checker](Self::check).
    pub fn plan(
        &self,
        layer: &Layer,
        pass: Pass,
        constraints: &Constraints,
    ) -> Result<Search<CostedPlan>, Error> {
        let problem = self.problem(layer, pass)?;
        let found = if self.memory_limit.is_some() {
            let objective = Fastest {
                limit: self.allowed().0 as f64,
                best: None,
            };
            search(&problem, constraints, self.budget, objective).map(|objective| objective.best)
        } else {
            search(&problem, constraints, self.budget, Smallest(None)).map(|objective| objective.0)
        };
        match found
            .best
            .filter(|best| best.memory <= self.allowed().0 as f64)
        {
            Some(best) => {
                let costed = self.cost(layer, pass, &best.plan)?;
                Ok(found.map(|_| costed))
            }
            None => Err(self.why_no_plan(&problem, constraints, found.stop)),
        }
    }

    /// The plans within the limit on memory that no other beats in both cycles and memory, from the
    /// fastest to the smallest.
    pub fn front(
        &self,
        layer: &Layer,
        pass: Pass,
        constraints: &Constraints,
    ) -> Result<Search<Vec<CostedPlan>>, Error> {
        let problem = self.problem(layer, pass)?;
        let objective = ParetoFront {
            limit: self.allowed().0 as f64,
            points: Vec::new(),
        };
        let found = search(&problem, constraints, self.budget, objective);
        if found.best.points.is_empty() {
            return Err(self.why_no_plan(&problem, constraints, found.stop));
        }
        let cost = |point: &Point| self.cost(layer, pass, &point.plan);
        let costed: Result<_, _> = found.best.points.iter().map(cost).collect();
        costed.map(|costed| found.map(|_| costed))
    }

    /// What a pinned plan costs. It must be valid, but may exceed the limit on memory.
    pub fn cost(&self, layer: &Layer, pass: Pass, plan: &Plan) -> Result<CostedPlan, Error> {
        let problem = self.problem(layer, pass)?;
        match check::violations(layer, pass, problem.types, self.tiles, plan).first() {
            Some(violation) => Err(ErrorKind::InvalidPlan(violation.to_string()).into()),
            None => Ok(CostedPlan::new(&problem, *plan)),
        }
    }

    /// The rules that `plan` breaks, which for a valid plan are none. The error is for a layer that
    /// no plan could run.
    pub fn check(&self, layer: &Layer, pass: Pass, plan: &Plan) -> Result<Vec<Violation>, Error> {
        let problem = self.problem(layer, pass)?;
        let mut violations = check::violations(layer, pass, problem.types, self.tiles, plan);
        if violations.is_empty() {
            let (needed, allowed) = (CostedPlan::new(&problem, *plan).memory(), self.allowed());
            if needed > allowed {
                let expected = format_args!("at most {} bytes of temporary memory", allowed.0);
                violations.push(Violation::new("memory", expected, needed.0));
            }
        }
        Ok(violations)
    }

    pub(super) fn types(&self, layer: &Layer) -> Result<Types, Error> {
        Types::new(
            self.chip,
            [layer.input_type(), self.partials, layer.output_type()],
        )
    }

    fn problem(&self, layer: &Layer, pass: Pass) -> Result<Problem<'_>, Error> {
        let types = self.types(layer)?;
        // The limit on temporary memory leaves the tensors out, but the tiles still hold them.
        let (needed, allowed) = (
            Bytes(layer.tensor_bytes().div_ceil(self.tiles.into())),
            self.chip.tile_memory(),
        );
        if needed > allowed {
            return Err(ErrorKind::DoesNotFit { needed, allowed }.into());
        }
        Ok(Problem {
            pass,
            shape: Shape::new(layer, pass),
            types,
            tiles: self.tiles,
            calibration: &self.calibration,
        })
    }

    fn allowed(&self) -> Bytes {
        self.memory_limit.unwrap_or(self.chip.tile_memory())
    }

    fn why_no_plan(&self, problem: &Problem<'_>, constraints: &Constraints, stop: Stop) -> Error {
        if stop == Stop::Budget {
            return ErrorKind::OutOfBudget.into();
        }
        let smallest = search(problem, constraints, self.budget, Smallest(None));
        match (smallest.best.0, smallest.stop) {
            (Some(smallest), _) => {
                let (needed, allowed) = (Bytes(smallest.memory as u64), self.allowed());
                ErrorKind::DoesNotFit { needed, allowed }.into()
            }
            (None, Stop::Budget) => ErrorKind::OutOfBudget.into(),
            (None, Stop::Complete) => ErrorKind::Overconstrained.into(),
        }
    }
}

fn part_of_tile(chip: Chip, proportion: f64) -> Bytes {
    Bytes((chip.tile_memory().0 as f64 * proportion) as u64)
}

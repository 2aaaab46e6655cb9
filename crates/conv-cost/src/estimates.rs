//! What a planner expects a convolution to cost, and the file that carries it.

use core::fmt::{self, Display};
use core::num::NonZeroU64;
use core::str::{FromStr, SplitWhitespace};

use plain_text::excerpt;

use crate::stage::TOTAL;
use crate::{Bytes, Cost, Cycles, Error, PerStage};

/// How the file spells an unknown figure.
const UNKNOWN: u64 = u64::MAX;

/// A planner's costs for the busiest tile.
///
/// `Display` writes PopLibs' `<pass>-plan-estimates.txt` and `FromStr` reads it: the two splits,
/// then cycles and memory for each stage and for the total. In that file 2<sup>64</sup> - 1 means
/// unknown.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlanEstimates {
    /// The number of tiles that the plan uses.
    pub parallel_split: NonZeroU64,
    /// The number of iterations of the serial loop.
    pub serial_split: NonZeroU64,
    /// Each stage's cost: for one iteration, if it is in the loop.
    pub stages: PerStage<Cost>,
    /// The cost of the whole, over all iterations.
    pub total: Cost,
}

impl PlanEstimates {
    /// Estimates with the given fields.
    pub const fn new(
        parallel_split: NonZeroU64,
        serial_split: NonZeroU64,
        stages: PerStage<Cost>,
        total: Cost,
    ) -> Self {
        Self {
            parallel_split,
            serial_split,
            stages,
            total,
        }
    }
}

impl Display for PlanEstimates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} {}", self.parallel_split, self.serial_split)?;
        let stages = self.stages.iter().map(|(_, cost)| cost);
        for cost in stages.chain([&self.total]) {
            let cycles = cost.cycles.map_or(UNKNOWN, |cycles| cycles.0);
            let memory = cost.memory.map_or(UNKNOWN, |bytes| bytes.0);
            writeln!(f, "{cycles} {memory}")?;
        }
        Ok(())
    }
}

impl FromStr for PlanEstimates {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut numbers = Numbers {
            text,
            words: text.split_whitespace(),
        };
        let estimates = Self {
            parallel_split: numbers.next("parallelSplit as a whole number above 0")?,
            serial_split: numbers.next("serialSplit as a whole number above 0")?,
            stages: PerStage::try_from_fn(|stage| numbers.cost(stage.name()))?,
            total: numbers.cost(TOTAL)?,
        };
        match numbers.words.next() {
            Some(word) => Err(numbers.error("the file to end after 14 pairs of numbers", word)),
            None => Ok(estimates),
        }
    }
}

struct Numbers<'a> {
    text: &'a str,
    words: SplitWhitespace<'a>,
}

impl Numbers<'_> {
    fn cost(&mut self, row: &str) -> Result<Cost, Error> {
        let mut figure = |half| {
            let figure = self.next(format_args!("{row} {half} as a whole number below 2^64"));
            figure.map(|figure: u64| (figure != UNKNOWN).then_some(figure))
        };
        Ok(Cost {
            cycles: figure("cycles")?.map(Cycles),
            memory: figure("memory")?.map(Bytes),
        })
    }

    fn next<T: FromStr>(&mut self, expected: impl Display) -> Result<T, Error> {
        let Some(word) = self.words.next() else {
            let end = self.text.trim_end().len();
            let error = Error::expected(expected, "the end of the file");
            return Err(error.at(&self.text[end..end], self.text));
        };
        word.parse().map_err(|_| self.error(expected, word))
    }

    fn error(&self, expected: impl Display, word: &str) -> Error {
        Error::expected(expected, excerpt(word)).at(word, self.text)
    }
}

//! The twelve stages of a convolution on the IPU.

use core::ops::{Index, IndexMut};

use strum::{Display, EnumString, VariantNames};

use crate::{Cost, Error};

/// A stage of a convolution on the IPU. The estimates file fixes the list and its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[derive(Display, EnumString, strum::VariantArray, VariantNames)]
#[strum(ascii_case_insensitive, serialize_all = "camelCase")]
#[strum(parse_err_ty = Error, parse_err_fn = Error::unknown::<Stage>)]
pub enum Stage {
    /// Sending inputs to their tiles once, ahead of the serial loop.
    Broadcast,
    /// Laying weights out so that they can be sliced.
    Rearrangement,
    /// Picking this iteration's slice.
    DynamicSlice,
    /// Changing the layout of inputs, weights and outputs.
    Transform,
    /// Moving inputs, weights and partials between tiles.
    Exchange,
    /// Adding the zero padding that the vertex needs.
    TileLevelTransform,
    /// Casting inputs to the vertex's type.
    InputsCast,
    /// Multiplying and accumulating.
    Compute,
    /// Summing the partials of several tiles.
    Reduction,
    /// Writing this iteration's slice of the output.
    DynamicUpdate,
    /// Accumulating over serial splits of the input channels.
    AddInPlace,
    /// Casting the partials to the output's type, after the serial loop.
    OutputCast,
}

impl Stage {
    /// The stages, in the order of the estimates file and the tables.
    pub const ALL: [Self; 12] = *<Self as strum::VariantArray>::VARIANTS
        .as_array()
        .expect("there are twelve stages");

    /// The stage's name in tables, rules and JSON.
    pub const fn name(self) -> &'static str {
        Self::VARIANTS[self as usize]
    }

    /// Whether the stage runs once for each serial split.
    pub(crate) const fn in_serial_loop(self) -> bool {
        !matches!(
            self,
            Self::Broadcast | Self::Rearrangement | Self::OutputCast
        )
    }
}

/// What reports call work that belongs to no stage.
pub(crate) const UNKNOWN: &str = "unknown";

/// What reports call the whole.
pub(crate) const TOTAL: &str = "total";

/// One side of a [`Comparison`](crate::Comparison).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Breakdown {
    /// Each stage's cost.
    pub stages: PerStage<Cost>,
    /// The cost of programs that no rule matches. An estimate has no figures here.
    pub unknown: Cost,
    /// The cost of the whole, which always covers every serial split.
    pub total: Cost,
}

/// One value for each [`Stage`], which indexes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PerStage<T>([T; Stage::ALL.len()]);

impl<T> PerStage<T> {
    /// Asks `value` for each stage in turn.
    pub fn from_fn(value: impl FnMut(Stage) -> T) -> Self {
        Self(Stage::ALL.map(value))
    }

    /// The stages in order, each with its value.
    pub fn iter(&self) -> impl Iterator<Item = (Stage, &T)> {
        Stage::ALL.into_iter().zip(&self.0)
    }

    pub(crate) fn try_from_fn(
        mut value: impl FnMut(Stage) -> Result<T, Error>,
    ) -> Result<Self, Error>
    where
        T: Default,
    {
        let mut values = Self::default();
        for stage in Stage::ALL {
            values[stage] = value(stage)?;
        }
        Ok(values)
    }
}

impl<T> Index<Stage> for PerStage<T> {
    type Output = T;

    fn index(&self, stage: Stage) -> &T {
        &self.0[stage as usize]
    }
}

impl<T> IndexMut<Stage> for PerStage<T> {
    fn index_mut(&mut self, stage: Stage) -> &mut T {
        &mut self.0[stage as usize]
    }
}

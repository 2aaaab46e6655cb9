//! The three convolutions of a training step.

use strum::{Display, EnumString, VariantNames};

use crate::Error;

/// One of the convolutions that training a layer takes.
#[derive(Display, EnumString, VariantNames)]
#[strum(ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = Error::unknown::<Pass>)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pass {
    /// `fwd`: the layer's output.
    #[strum(serialize = "fwd")]
    Forward,
    /// `bwd`: the gradient of its input.
    #[strum(serialize = "bwd")]
    Backward,
    /// `wu`: the gradient of its weights.
    #[strum(serialize = "wu")]
    WeightUpdate,
}

impl Pass {
    /// The passes, in the order that they run.
    pub const ALL: [Self; 3] = [Self::Forward, Self::Backward, Self::WeightUpdate];

    /// What PopLibs calls the pass in the names of programs and files.
    pub const fn name(self) -> &'static str {
        Self::VARIANTS[self as usize]
    }
}

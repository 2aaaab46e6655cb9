//! The three convolutions of a training step.

use core::fmt;
use core::str::FromStr;

use crate::{Error, name};

/// One of the convolutions that training a layer takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pass {
    /// `fwd`: the layer's output.
    Forward,
    /// `bwd`: the gradient of its input.
    Backward,
    /// `wu`: the gradient of its weights.
    WeightUpdate,
}

impl Pass {
    /// The passes, in the order that they run.
    pub const ALL: [Self; 3] = [Self::Forward, Self::Backward, Self::WeightUpdate];

    /// What PopLibs calls the pass in the names of programs and files.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Forward => "fwd",
            Self::Backward => "bwd",
            Self::WeightUpdate => "wu",
        }
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Pass {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        name::parse(text, Self::ALL, Self::name)
    }
}

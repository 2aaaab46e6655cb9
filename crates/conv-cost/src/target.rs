//! The names of all the hardware that has a model.

use core::fmt;
use core::str::FromStr;

#[cfg(feature = "ethos-u")]
use npu_config::{Accelerator, Options, Profile, Setup};

use crate::ipu::{Chip, Ipu};
use crate::prelude::*;
use crate::{CostModel, Error};

/// A piece of hardware, by name.
///
/// ```
/// use conv_cost::{DataType, Layer, Target};
///
/// let model = "IPU2".parse::<Target>()?.model()?;
/// let estimate = model.estimate(&Layer::matmul(DataType::Half, 64, 64, 64).build()?)?;
/// assert!(estimate.cycles.0 > 0);
/// # Ok::<(), conv_cost::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// `ethos-u55-128` and the like, or a short name such as `H128`.
    #[cfg(feature = "ethos-u")]
    EthosU(Accelerator),
    /// `ipu1`, `ipu2` or `ipu21`.
    Ipu(Chip),
    /// `roofline`: hardware that users describe themselves.
    Roofline,
}

impl Target {
    /// Every target that the crate's features include.
    pub fn all() -> impl Iterator<Item = Self> {
        let others = [Chip::Mk1, Chip::Mk2, Chip::Mk2Fp8]
            .map(Self::Ipu)
            .into_iter()
            .chain([Self::Roofline]);
        #[cfg(feature = "ethos-u")]
        let others = Accelerator::ALL
            .iter()
            .copied()
            .map(Self::EthosU)
            .chain(others);
        others
    }

    /// Its name in flags and files.
    pub fn name(self) -> &'static str {
        match self {
            #[cfg(feature = "ethos-u")]
            Self::EthosU(accelerator) => accelerator.name(),
            Self::Ipu(chip) => chip.name(),
            Self::Roofline => "roofline",
        }
    }

    /// Its model, with the defaults of the vendor's compiler.
    ///
    /// # Errors
    /// For the [`Roofline`](crate::Roofline), which has no default rates.
    pub fn model(self) -> Result<Box<dyn CostModel + Send + Sync>, Error> {
        match self {
            #[cfg(feature = "ethos-u")]
            Self::EthosU(accelerator) => {
                let mut options = Options::default();
                options.accelerator = Some(accelerator.name().into());
                let setup = Setup::new(Profile::Vela, &options).map_err(Error::unsupported)?;
                Ok(Box::new(crate::ethos_u::EthosU::as_given(&setup)))
            }
            Self::Ipu(chip) => Ok(Box::new(Ipu::new(chip))),
            Self::Roofline => Err(Error::expected(
                "the two rates of a roofline",
                "only its name",
            )),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        #[cfg(feature = "ethos-u")]
        if let Ok(accelerator) = text.parse() {
            return Ok(Self::EthosU(accelerator));
        }
        let named = Self::all().find(|target| target.name().eq_ignore_ascii_case(text.trim()));
        named.ok_or_else(|| Error::not_among(&Vec::from_iter(Self::all().map(Self::name)), text))
    }
}

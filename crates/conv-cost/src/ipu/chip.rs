//! The three generations of IPU. The figures are those of PopLibs' planner, SDK 3.4.

use strum::{Display, EnumString, VariantNames};

use crate::{Bytes, DataType, Error};

/// A tile's workers take turns, so an instruction of one costs this many cycles.
pub(super) const WORKERS: f64 = 6.0;

/// A generation of IPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[derive(Display, EnumString, VariantNames)]
#[strum(ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = Error::unknown::<Chip>)]
pub enum Chip {
    /// `ipu1`: Mk1.
    #[strum(serialize = "ipu1")]
    Mk1,
    /// `ipu2`: Mk2, and Bow.
    #[strum(serialize = "ipu2")]
    Mk2,
    /// `ipu21`: Mk2 with 8-bit floats, as on the C600.
    #[strum(serialize = "ipu21")]
    Mk2Fp8,
}

impl Chip {
    /// PopLibs' name for the chip.
    pub const fn name(self) -> &'static str {
        Self::VARIANTS[self as usize]
    }

    /// The number of tiles.
    pub const fn tiles(self) -> u32 {
        match self {
            Self::Mk1 => 1216,
            Self::Mk2 | Self::Mk2Fp8 => 1472,
        }
    }

    /// The memory of one tile.
    pub const fn tile_memory(self) -> Bytes {
        match self {
            Self::Mk1 => Bytes(256 << 10),
            Self::Mk2 | Self::Mk2Fp8 => Bytes(624 << 10),
        }
    }
}

/// The types of one pass, and what a chip's arithmetic unit makes of them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Types {
    pub(super) input: DataType,
    pub(super) partials: DataType,
    pub(super) output: DataType,
    /// The most AMP engines that can work at once. Each makes one output channel.
    pub(super) engines: u32,
}

impl Types {
    /// `partials` is a wish: float data is always summed in float, and quarter data in half.
    pub(super) fn new(chip: Chip, [input, partials, output]: [DataType; 3]) -> Result<Self, Error> {
        use DataType::{Float, Half, Quarter};
        let partials = match (input, output) {
            (Half, Half | Float) => partials,
            (Float, Half | Float) => Float,
            (Quarter, Half) if chip == Chip::Mk2Fp8 => Half,
            _ => {
                return Err(Error::unsupported(format_args!(
                    "{input} to {output} on {chip}; expected half or float, or quarter to half on ipu21"
                )));
            }
        };
        let is_narrow = chip == Chip::Mk1 || (input, partials) == (Half, Float);
        Ok(Self {
            input,
            partials,
            output,
            engines: if is_narrow { 8 } else { 16 },
        })
    }

    /// The input channels that an AMP engine takes in one step: 32 bytes of them.
    pub(super) const fn amp_depth(self) -> u32 {
        32 / self.input.bytes() as u32
    }

    /// The cycles of that step.
    pub(super) fn amp_step_cycles(self) -> u32 {
        if self.input == DataType::Float { 8 } else { 4 }
    }

    pub(super) fn peak_macs_per_tile(self) -> u32 {
        self.engines * self.amp_depth() / self.amp_step_cycles()
    }
}

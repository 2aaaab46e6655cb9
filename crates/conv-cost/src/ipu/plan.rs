//! How one pass is laid out on the tiles.

use core::fmt;

use crate::layer::MAX_RANK;

/// How one pass is laid out on the tiles. The default runs AMP on half data on a single tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Plan {
    /// How the convolution is rewritten first.
    pub transform: Transform,
    /// The vertex that multiplies.
    pub method: Method,
    /// The channels that it takes at once.
    pub grouping: Grouping,
    /// How the rewritten convolution is cut up.
    pub partition: Partition,
}

/// Rewritings of a convolution that keep its result, applied in the order of the fields.
///
/// Two more are made wherever they apply. A dimension whose kernel is 1 has its input dilation put
/// off until after the sum. The batch and all such dimensions are then flattened into the
/// innermost of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Transform {
    /// The weights play the input's part, and the input the weights'.
    pub swap_operands: bool,
    /// For each dimension, whether its kernel becomes input channels (im2col).
    pub expand: [bool; MAX_RANK],
    /// For each dimension, whether its output becomes output channels.
    pub flatten: [bool; MAX_RANK],
    /// How many groups become one group, padded with zero weights: 1, 2, 4, 8 or 16.
    pub combine_groups: u32,
}

/// The vertex that multiplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// The matrix unit, for dense layers.
    Amp {
        /// The engines in use: 8 or 16.
        engines: u32,
    },
    /// The matrix unit as a sliding window of 4, for depthwise layers and few channels.
    Slic {
        /// The chains of engines in use: 2 or 4.
        chains: u32,
    },
    /// Dot products along the input channels, for very few output channels.
    Hmac,
    /// Vectors across the groups, for depthwise layers with large kernels.
    Vmac,
    /// Plain products, for one input channel and a kernel of 1.
    OuterProduct,
}

/// The channels that a vertex takes at once. Counts are padded to these, and split in whole units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Grouping {
    /// Convolution groups.
    pub groups: u32,
    /// Input channels.
    pub in_channels: u32,
    /// Output channels.
    pub out_channels: u32,
}

/// Into how many parts each dimension is cut. The busiest tile gets the rounded-up share of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Partition {
    /// Parts of the groups, on different tiles.
    pub groups: u32,
    /// Parts of the input channels, on different tiles, whose results must then be summed.
    pub in_channels: u32,
    /// Parts of each dimension of the kernel, on different tiles, summed likewise.
    pub kernel: [u32; MAX_RANK],
    /// Parts of the output channels, on different tiles.
    pub out_channels: u32,
    /// Parts of the batch, on different tiles.
    pub batch: u32,
    /// Parts of each dimension of the output, on different tiles.
    pub field: [u32; MAX_RANK],
    /// Parts of a tile's input channels, one after another.
    pub serial_in_channels: u32,
    /// Parts of a tile's output channels, one after another. Only one serial split can exceed 1.
    pub serial_out_channels: u32,
}

/// One value for each dimension that tiles can share, indexed by the constants below.
pub(super) type PerDimension<T> = [T; FIELD + MAX_RANK];
pub(super) const GROUPS: usize = 0;
pub(super) const IN_CHANNELS: usize = 1;
pub(super) const KERNEL: usize = 2;
pub(super) const OUT_CHANNELS: usize = KERNEL + MAX_RANK;
pub(super) const BATCH: usize = OUT_CHANNELS + 1;
pub(super) const FIELD: usize = BATCH + 1;

pub(super) fn per_dimension<T>(
    groups: T,
    in_channels: T,
    [k0, k1, k2]: [T; MAX_RANK],
    out_channels: T,
    batch: T,
    [f0, f1, f2]: [T; MAX_RANK],
) -> PerDimension<T> {
    [
        groups,
        in_channels,
        k0,
        k1,
        k2,
        out_channels,
        batch,
        f0,
        f1,
        f2,
    ]
}

/// The parallel splits of a [`Partition`], or of constraints on one, whose fields are named alike.
macro_rules! parallel_splits {
    ($of:expr) => {{
        let (groups, inputs, outputs) = ($of.groups, $of.in_channels, $of.out_channels);
        super::plan::per_dimension(groups, inputs, $of.kernel, outputs, $of.batch, $of.field)
    }};
}
pub(super) use parallel_splits;

impl Partition {
    /// The number of tiles in use.
    pub fn tiles(&self) -> u64 {
        let splits = self.parallel().map(u64::from);
        splits.into_iter().fold(1, u64::saturating_mul)
    }

    /// The number of iterations of the serial loop.
    pub fn iterations(&self) -> u64 {
        u64::from(self.serial_in_channels) * u64::from(self.serial_out_channels)
    }

    pub(super) fn parallel(&self) -> PerDimension<u32> {
        parallel_splits!(self)
    }

    pub(super) const fn new(parallel: PerDimension<u32>, serial: [u32; 2]) -> Self {
        Self {
            groups: parallel[GROUPS],
            in_channels: parallel[IN_CHANNELS],
            kernel: [parallel[KERNEL], parallel[KERNEL + 1], parallel[KERNEL + 2]],
            out_channels: parallel[OUT_CHANNELS],
            batch: parallel[BATCH],
            field: [parallel[FIELD], parallel[FIELD + 1], parallel[FIELD + 2]],
            serial_in_channels: serial[0],
            serial_out_channels: serial[1],
        }
    }
}

impl Grouping {
    /// So many groups, input channels and output channels.
    pub const fn new(groups: u32, in_channels: u32, out_channels: u32) -> Self {
        Self {
            groups,
            in_channels,
            out_channels,
        }
    }
}

impl Method {
    /// PopLibs' name for the method.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Amp { .. } => "AMP",
            Self::Slic { .. } => "SLIC",
            Self::Hmac => "HMAC",
            Self::Vmac => "VMAC",
            Self::OuterProduct => "OUTER_PRODUCT",
        }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self {
            swap_operands: false,
            expand: [false; MAX_RANK],
            flatten: [false; MAX_RANK],
            combine_groups: 1,
        }
    }
}

impl Default for Method {
    fn default() -> Self {
        Self::Amp { engines: 8 }
    }
}

impl Default for Grouping {
    fn default() -> Self {
        Self::new(1, 16, 8)
    }
}

impl Default for Partition {
    fn default() -> Self {
        Self::new([1; _], [1; 2])
    }
}

/// What messages call each dimension.
pub(super) const DIMENSION_NAMES: PerDimension<&str> = [
    "groups",
    "input channels",
    "kernel dimension 0",
    "kernel dimension 1",
    "kernel dimension 2",
    "output channels",
    "batch",
    "field dimension 0",
    "field dimension 1",
    "field dimension 2",
];

/// One line for the method, and one for each transform and each split above 1.
impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (transform, grouping, partition) = (self.transform, self.grouping, self.partition);
        let (groups, inputs, outputs) =
            (grouping.groups, grouping.in_channels, grouping.out_channels);
        let method = self.method.name();
        write!(f, "{method} on {groups} x {inputs} x {outputs} ")?;
        writeln!(f, "(groups x input channels x output channels)")?;
        if transform.swap_operands {
            writeln!(f, "swap the operands")?;
        }
        for dimension in 0..MAX_RANK {
            if transform.expand[dimension] {
                writeln!(f, "expand dimension {dimension} into the input channels")?;
            }
            if transform.flatten[dimension] {
                writeln!(f, "flatten dimension {dimension} into the output channels")?;
            }
        }
        if transform.combine_groups > 1 {
            writeln!(f, "combine the groups by {}", transform.combine_groups)?;
        }
        for (name, parts) in DIMENSION_NAMES.iter().zip(partition.parallel()) {
            if parts > 1 {
                writeln!(f, "split {name} {parts} ways")?;
            }
        }
        for (dimension, parts) in [
            (IN_CHANNELS, partition.serial_in_channels),
            (OUT_CHANNELS, partition.serial_out_channels),
        ] {
            if parts > 1 {
                writeln!(
                    f,
                    "loop over {} in {parts} steps",
                    DIMENSION_NAMES[dimension]
                )?;
            }
        }
        Ok(())
    }
}

//! A convolution or a matrix product, checked once so that no model has to.

mod axis;
mod data_type;
mod flags;
#[cfg(feature = "serde")]
mod json;

pub use axis::Axis;
pub use data_type::DataType;

use crate::Error;

/// The most spatial dimensions that a layer has.
pub(crate) const MAX_RANK: usize = 3;

/// No count reaches 2 to this power, so each is exact as an `f64` and can be scaled in a `u64`.
const COUNT_BITS: u32 = 52;

/// A valid convolution of one to three spatial dimensions, or a matrix product.
///
/// Channels are counted per group. No size is 0, the kernel fits in the padded input, and the MACs
/// and the elements of each padded tensor number fewer than 2<sup>52</sup>.
///
/// ```
/// use conv_cost::{Axis, DataType, Layer};
///
/// let axis = Axis::new(56, 3).with_same_padding();
/// let layer = Layer::convolution(DataType::Int8, 64, 128, &[axis, axis]).build()?;
/// assert_eq!(layer.macs(), 56 * 56 * 3 * 3 * 64 * 128);
/// # Ok::<(), conv_cost::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Layer {
    input_type: DataType,
    output_type: DataType,
    batch: u32,
    groups: u32,
    in_channels: u32,
    out_channels: u32,
    rank: usize,
    axes: [Axis; MAX_RANK],
}

/// A [`Layer`] that is not yet checked. Its batch and its groups start at 1.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct LayerBuilder(Layer);

impl Layer {
    /// Starts a convolution. `axes` go from the outermost dimension in: height, then width.
    pub fn convolution(
        data_type: DataType,
        in_channels: u32,
        out_channels: u32,
        axes: &[Axis],
    ) -> LayerBuilder {
        let axis = |index| axes.get(index).copied().unwrap_or(Axis::new(1, 1));
        LayerBuilder(Self {
            input_type: data_type,
            // Products of 8-bit floats are summed, and left, in 16 bits.
            output_type: match data_type {
                DataType::Quarter => DataType::Half,
                same => same,
            },
            batch: 1,
            groups: 1,
            in_channels,
            out_channels,
            rank: axes.len(),
            axes: core::array::from_fn(axis),
        })
    }

    /// Starts a depthwise convolution: one group for each channel.
    pub fn depthwise(data_type: DataType, channels: u32, axes: &[Axis]) -> LayerBuilder {
        Self::convolution(data_type, 1, 1, axes).groups(channels)
    }

    /// Starts the product of an `m` by `k` input and `k` by `n` weights, which is a convolution of
    /// a batch of `m` over one position.
    pub fn matmul(data_type: DataType, m: u32, k: u32, n: u32) -> LayerBuilder {
        Self::convolution(data_type, k, n, &[Axis::new(1, 1)]).batch(m)
    }

    /// The type of the input and the weights.
    pub const fn input_type(&self) -> DataType {
        self.input_type
    }

    /// The type of the output.
    pub const fn output_type(&self) -> DataType {
        self.output_type
    }

    /// The number of samples.
    pub const fn batch(&self) -> u32 {
        self.batch
    }

    /// The number of groups, which share no channel.
    pub const fn groups(&self) -> u32 {
        self.groups
    }

    /// The input channels of one group.
    pub const fn in_channels(&self) -> u32 {
        self.in_channels
    }

    /// The output channels of one group.
    pub const fn out_channels(&self) -> u32 {
        self.out_channels
    }

    /// The spatial dimensions, outermost first.
    pub fn axes(&self) -> &[Axis] {
        &self.axes[..self.rank]
    }

    /// The multiply-accumulates of the forward pass, with those that meet the input's padding.
    pub fn macs(&self) -> u64 {
        let sizes = [self.batch, self.in_channels, self.out_channels];
        self.count(&sizes, |axis| {
            axis.computed_output().saturating_mul(axis.taps())
        })
    }

    /// The elements of the input, without padding.
    pub fn input_elements(&self) -> u64 {
        self.count(&[self.batch, self.in_channels], |axis| axis.field.into())
    }

    /// The elements of the weights.
    pub fn weight_elements(&self) -> u64 {
        let channels = [self.in_channels, self.out_channels];
        self.count(&channels, |axis| axis.kernel.into())
    }

    /// The elements of the output.
    pub fn output_elements(&self) -> u64 {
        self.count(&[self.batch, self.out_channels], Axis::output)
    }

    /// The bytes of the input, the weights and the output together.
    pub(crate) fn tensor_bytes(&self) -> u64 {
        let read = (self.input_elements() + self.weight_elements()) * self.input_type.bytes();
        read + self.output_elements() * self.output_type.bytes()
    }

    /// The product of the groups, `sizes` and each axis's `extent`.
    fn count(&self, sizes: &[u32], extent: impl Fn(&Axis) -> u64) -> u64 {
        let sizes = sizes.iter().map(|&size| u64::from(size));
        let extents = self.axes().iter().map(extent);
        sizes
            .chain(extents)
            .fold(self.groups.into(), u64::saturating_mul)
    }
}

impl LayerBuilder {
    /// Sets the number of samples.
    pub const fn batch(mut self, batch: u32) -> Self {
        self.0.batch = batch;
        self
    }

    /// Sets the number of groups. Each has all the channels that the layer was started with.
    pub const fn groups(mut self, groups: u32) -> Self {
        self.0.groups = groups;
        self
    }

    /// Sets the output's type, which starts as the input's, or as half for a quarter input.
    pub const fn output_type(mut self, output_type: DataType) -> Self {
        self.0.output_type = output_type;
        self
    }

    /// Checks the layer.
    pub fn build(self) -> Result<Layer, Error> {
        let layer = self.0;
        if !(1..=MAX_RANK).contains(&layer.rank) {
            return Err(Error::expected("1 to 3 spatial dimensions", layer.rank));
        }
        for (what, size) in [
            ("a batch of at least 1", layer.batch),
            ("at least 1 group", layer.groups),
            ("at least 1 input channel", layer.in_channels),
            ("at least 1 output channel", layer.out_channels),
        ] {
            if size == 0 {
                return Err(Error::expected(what, 0));
            }
        }
        for (dimension, axis) in layer.axes().iter().enumerate() {
            axis.validate(dimension)?;
        }
        let padded_input = layer.count(&[layer.batch, layer.in_channels], Axis::input_span);
        for (what, count) in [
            ("input elements", layer.input_elements().max(padded_input)),
            ("weights", layer.weight_elements()),
            ("output elements", layer.output_elements()),
            ("MACs", layer.macs()),
        ] {
            if count >> COUNT_BITS != 0 {
                let expected = format_args!("fewer than 2^{COUNT_BITS} {what}");
                return Err(Error::expected(expected, "more"));
            }
        }
        Ok(layer)
    }
}

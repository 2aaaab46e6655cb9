//! The size of compressed weights, from the statistics of their values.

use libm::{exp2, floor, log2};
use nn_graph::Statistics;
use npu_config::{Area, Optimise};

use super::block::{BlockConfig, Traversal, traversal};
use super::hardware::Hardware;
use super::memory::Channel;
use super::npu::EthosU;
use super::operation::{Kind, Operation};
use super::shape::Window;
use crate::Error;

/// A weight that is not zero takes one bit, and this many for each bit of its entropy. Fitted, as
/// are the headers, to the sizes that Vela reports for composed and trained layers.
const BITS_PER_ENTROPY_BIT: f64 = 0.915;
/// What each stream of weights starts and ends with, besides its palette.
const HEADER_BYTES: f64 = 15.0;
const HEADER_BYTES_ON_U85: f64 = 23.0;
const MAX_PALETTE_BYTES: f64 = 32.0;
/// U85's fast decoder reads a byte for each weight, after a header.
const FAST_HEADER_BYTES: f64 = 32.0;
/// The weights that it decodes in a cycle.
const FAST_RATE: f64 = 32.0;
/// The most that a usual decoder does, on zeros. Vela rounds 32 down, so the fast one stays ahead.
const MAX_RATE: f64 = 31.0;
/// The bias and the scale of an output channel.
pub(super) const BIAS_BYTES: u64 = 10;

/// What the compression of a layer's weights depends on.
///
/// The default is typical of trained 8-bit layers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights {
    /// The share that is not zero.
    density: f64,
    /// The entropy of those, in bits.
    entropy: f64,
    /// Whether at most two in each four input channels are not zero, if the values were seen.
    two_of_four: Option<bool>,
    /// Whether the layer before or after has the same.
    pub(super) are_reused: bool,
}

impl core::hash::Hash for Weights {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        // Adding zero gives both zeros the same bits.
        [self.density, self.entropy]
            .map(|it| (it + 0.0).to_bits())
            .hash(state);
    }
}

impl Default for Weights {
    fn default() -> Self {
        Self::from_statistics(Self::TYPICAL_ENTROPY_BITS, Self::TYPICAL_ZERO_SHARE)
    }
}

impl From<Statistics> for Weights {
    fn from(statistics: Statistics) -> Self {
        Self {
            two_of_four: statistics.two_of_four(),
            ..Self::from_statistics(statistics.entropy_bits(), statistics.zero_share())
        }
    }
}

impl Weights {
    /// The entropy of the default.
    pub const TYPICAL_ENTROPY_BITS: f64 = 7.0;
    /// The default's share of zeros.
    pub const TYPICAL_ZERO_SHARE: f64 = 0.01;

    /// Weights that are all 1.
    pub(super) const ONES: Self = Self {
        density: 1.0,
        entropy: 0.0,
        two_of_four: Some(false),
        are_reused: false,
    };

    /// Weights whose bytes have this entropy, from 0 to 8 bits, and this share of zeros.
    pub fn new(entropy_bits: f64, zero_share: f64) -> Result<Self, Error> {
        let statistics = Statistics::new(entropy_bits, zero_share)?;
        Ok(Self::from(statistics))
    }

    /// Measures `values`, in which `zero` stands for 0 and input channels come in runs of `depth`.
    pub fn measure(values: &[u8], zero: u8, depth: usize) -> Self {
        Statistics::measure(values, true, zero, depth).into()
    }

    pub(super) fn statistics(&self) -> Option<Statistics> {
        let entropy_bits = mask_entropy(self.density) + self.density * self.entropy;
        Statistics::new(entropy_bits.min(8.0), 1.0 - self.density).ok()
    }

    fn from_statistics(entropy_bits: f64, zero_share: f64) -> Self {
        let density = 1.0 - zero_share;
        let of_values = (entropy_bits - mask_entropy(density)) / density.max(f64::EPSILON);
        Self {
            density,
            entropy: of_values.clamp(0.0, 8.0),
            two_of_four: None,
            are_reused: false,
        }
    }

    /// These weights of `kernel`, with the zeros that `operation` has between them instead of a
    /// dilation that the hardware lacks.
    pub(super) fn dilated(self, kernel: Window, operation: &Operation) -> Self {
        let density = self.density * kernel.area() as f64 / operation.window.area() as f64;
        Self { density, ..self }
    }

    /// Whether `operation` can use U85's 2:4 sparsity. Of weights that were not seen: whether
    /// that is likelier than not, with their zeros at random.
    pub(super) fn are_sparse(&self, operation: &Operation) -> bool {
        let (depth, dense) = (operation.input.depth, self.density);
        let by_chance = || {
            let fours = operation.weights_per_channel() * operation.output.depth as f64 / 4.0;
            let three_or_more = dense * dense * dense * (4.0 - 3.0 * dense);
            fours * three_or_more < core::f64::consts::LN_2
        };
        operation.kind == Kind::Convolution
            && (depth <= 2 || self.two_of_four.unwrap_or_else(by_chance))
    }

    pub(super) fn encode(
        &self,
        npu: &EthosU,
        operation: &Operation,
        blocking: &BlockConfig,
    ) -> EncodedWeights {
        let hardware = &npu.hardware;
        let depth = operation.output.depth;
        let values = self.density * operation.weights_per_channel() * depth as f64;
        let padded = padded_count(hardware, operation, blocking);
        // A decoder's stream that is all padding has no runs of zeros, and takes a bit for each.
        let busy = busy_share(hardware, operation, blocking);
        let bits = values * (1.0 + BITS_PER_ENTROPY_BIT * self.entropy)
            + busy * padded * mask_entropy(values / (busy * padded))
            + (1.0 - busy) * padded;

        let streams = (hardware.decoders * hardware.cores()) as f64;
        let palette = exp2(self.entropy)
            .min(MAX_PALETTE_BYTES)
            .min(values / (busy * streams));
        let (header, bias_group) = match hardware.is_u85() {
            true => (HEADER_BYTES_ON_U85, blocking.micro.depth.max(16)),
            false => (HEADER_BYTES, 1),
        };
        let compressed = EncodedWeights {
            body: bits / 8.0,
            header: streams * (header + busy * palette),
            depth,
            bias_group,
        };
        if !hardware.is_u85()
            || operation.kind != Kind::Convolution
            || npu.optimise == Optimise::Size
        {
            return compressed;
        }
        // The format that is sooner read and decoded wins. Zeros speed the usual decoder up.
        let fast = EncodedWeights {
            body: padded,
            header: FAST_HEADER_BYTES,
            ..compressed
        };
        let zeros = (1.0 - values / padded).max(0.5);
        let rate = floor(8.0 + 60.0 * (zeros - 0.5)).min(MAX_RATE) * hardware.decoders as f64;
        let cycles = |encoded: &EncodedWeights, rate: f64| {
            let reading =
                npu.bus
                    .read_cycles(Area::Constants, Channel::Weights, encoded.weights(1));
            reading.max(padded / rate)
        };
        match cycles(&fast, FAST_RATE) < cycles(&compressed, rate) {
            true => fast,
            false => compressed,
        }
    }
}

impl EthosU {
    /// `operation` in the format that this setup gives its weights. `Size` does without sparsity where
    /// that pads the kernel more.
    pub(super) fn formatted(&self, operation: Operation) -> Operation {
        let pads_more = || {
            traversal(&self.hardware, &operation) == Traversal::PartKernel
                && padded_positions(&operation, 10) > padded_positions(&operation, 5)
        };
        let sparse = operation.sparse && !(self.optimise == Optimise::Size && pads_more());
        Operation {
            sparse,
            ..operation
        }
    }
}

/// The bytes of an operation's constants.
#[derive(Clone, Copy, Debug)]
pub(super) struct EncodedWeights {
    body: f64,
    /// Each slice of the output channels starts with a header of this size.
    header: f64,
    depth: u64,
    /// Each slice has biases for a multiple of this many channels.
    bias_group: u64,
}

impl Default for EncodedWeights {
    fn default() -> Self {
        Self {
            body: 0.0,
            header: 0.0,
            depth: 0,
            bias_group: 1,
        }
    }
}

impl EncodedWeights {
    pub(super) const fn depth(&self) -> u64 {
        self.depth
    }

    /// The bytes of the weights alone, when they are cut into `slices`.
    pub(super) fn weights(&self, slices: u64) -> f64 {
        self.body + self.header * slices as f64
    }

    /// The bytes of the biases of one slice of the output channels.
    pub(super) fn biases(&self, channels: u64) -> f64 {
        (BIAS_BYTES * channels.next_multiple_of(self.bias_group)).next_multiple_of(16) as f64
    }

    /// The bytes of one slice of the output channels, with its biases.
    pub(super) fn slice(&self, channels: u64) -> f64 {
        self.body * channels as f64 / self.depth as f64 + self.header + self.biases(channels)
    }

    /// The bytes of all weights and biases, as one slice.
    pub(super) fn total(&self) -> f64 {
        self.weights(1) + self.biases(self.depth)
    }
}

/// The weights in the stream, with the zeros that fill up micro-blocks and groups.
fn padded_count(hardware: &Hardware, operation: &Operation, blocking: &BlockConfig) -> f64 {
    let (channel_group, position_group) = match (blocking.traversal, hardware.is_u85()) {
        (Traversal::DepthFirst, false) => (32, 1),
        (Traversal::DepthFirst, true) => (64, 1),
        (_, false) => (8, 4),
        (_, true) if operation.sparse => (16, 10),
        (_, true) => (16, 5),
    };
    let inputs = match blocking.traversal {
        Traversal::PerChannel => 1,
        _ => operation.input.depth.next_multiple_of(channel_group),
    };
    let positions = padded_positions(operation, position_group);
    let outputs = operation
        .output
        .depth
        .next_multiple_of(blocking.micro.depth);
    inputs as f64 * positions as f64 * outputs as f64
}

/// The positions of the kernel, with each sub-kernel padded to a multiple of `group`.
fn padded_positions(operation: &Operation, group: u64) -> u64 {
    let sub_kernels = operation.window.sub_kernels();
    let padded = sub_kernels.map(|(area, count)| area.next_multiple_of(group) * count);
    padded.sum()
}

/// The share of the decoders that get any weights. They take turns at the output channels of a
/// micro-block, so a layer with few leaves some with nothing but padding.
fn busy_share(hardware: &Hardware, operation: &Operation, blocking: &BlockConfig) -> f64 {
    let (decoders, micro) = (hardware.decoders, blocking.micro.depth);
    let turn = match blocking.traversal {
        Traversal::DepthFirst => (micro / 16).max(2),
        Traversal::PartKernel if operation.window.area() == 1 => micro.div_ceil(decoders),
        _ => return 1.0,
    };
    operation.output.depth.div_ceil(turn).clamp(1, decoders) as f64 / decoders as f64
}

/// The bits that it takes to say whether a weight is zero.
fn mask_entropy(density: f64) -> f64 {
    surprise(density) + surprise(1.0 - density)
}

fn surprise(probability: f64) -> f64 {
    if probability > 0.0 {
        -probability * log2(probability)
    } else {
        0.0
    }
}

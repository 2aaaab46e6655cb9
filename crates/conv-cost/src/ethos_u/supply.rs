//! How an operation gets its weights.

use npu_config::Area;

use super::memory::{Bus, Traffic};
use super::npu::Cost;
use super::weights::Encoded;

/// For now, weights are always read where they are stored.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Supply {
    encoded: Encoded,
}

impl Supply {
    pub(super) const fn new(encoded: Encoded) -> Self {
        Self { encoded }
    }

    /// The area from which the NPU reads the weights.
    pub(super) const fn source(&self) -> Area {
        Area::Constants
    }

    pub(super) fn weight_bytes(&self) -> f64 {
        self.encoded.weights(1)
    }

    pub(super) fn bias_bytes(&self) -> f64 {
        self.encoded.biases(self.encoded.depth())
    }

    /// Adds what it takes to bring the weights to their source.
    pub(super) const fn add_transfer(&self, _: &Bus, _: &mut Cost, _: &mut Traffic<'_>) {}
}

//! How far Vela's figures may lie from an estimate.
//!
//! Each spread is the least and the greatest ratio of Vela's figure to ours that runs of its kind
//! showed, apart from their rarest. `benches/published_accuracy.py` counts how often they hold.

use alloc::vec::Vec;

use nn_graph::{Graph, Op};
use npu_config::{Area, Optimise};

use super::npu::EthosU;
use super::schedule::Costed;
use super::weights::BIAS_BYTES;
use crate::{Bytes, Cycles, Estimate, NetworkEstimate};

type Spread = [f64; 2];

const EXACT: Spread = [1.0, 1.0];
/// On top of a layer's own, if a limit on SRAM changed how it runs, or else `Size` did.
const SQUEEZED: Spread = [0.88, 1.35];
const SHRUNK: Spread = [0.95, 1.05];
/// In place of that if its weights are buffered in a cascade, where Vela's may not be.
const MAYBE_UNBUFFERED: Spread = [0.95, 1.35];
/// On top of that with a dedicated cache, where one map more or less in it changes much.
const CACHED: Spread = [0.92, 1.14];
/// A layer alone has no others to even its error out.
const ALONE: Spread = [0.95, 1.08];
/// The peak in a shared arena and in a dedicated cache, each with room to spare and without.
const ROOMY_ARENA: Spread = [0.94, 1.14];
const TIGHT_ARENA: Spread = [0.95, 1.15];
const ROOMY_CACHE: Spread = [0.7, 1.5];
const TIGHT_CACHE: Spread = [0.86, 1.4];
/// The peak in an arena once its close calls are known, which leaves the size of the weights.
const WEIGHT_SIZE: Spread = [0.98, 1.05];
/// What a buffer for the smallest weights adds to a cache.
const SLACK_BYTES: f64 = 128.0;

/// By the kind of layer.
const fn spread(op: &Op) -> Spread {
    match op {
        Op::Conv { .. } | Op::Depthwise { .. } | Op::FullyConnected { .. } => [0.94, 1.08],
        Op::Binary(_) | Op::Unary(_) | Op::Rescale(_) => [0.95, 1.08],
        Op::AveragePool { .. } | Op::MaxPool { .. } => [0.93, 1.08],
        _ => [0.9, 1.15],
    }
}

fn scaled(value: f64, spreads: &[Spread]) -> [f64; 2] {
    [0, 1].map(|end| {
        spreads
            .iter()
            .fold(value, |value, spread| value * spread[end])
    })
}

/// The bytes of the weights that several layers read, and of their biases.
fn shared_weight_bytes(graph: &Graph) -> u64 {
    let layers = graph.nodes().iter().filter(|node| node.op.has_weights());
    let mut read = Vec::from_iter(layers.map(|node| node.inputs[1]));
    read.sort_unstable();
    let shared = read
        .chunk_by(PartialEq::eq)
        .filter(|same| same.len() > 1)
        .map(|same| &graph[same[0]]);
    let bytes = shared.map(|weights| weights.bytes() + BIAS_BYTES * u64::from(weights.shape[0]));
    bytes.fold(0, u64::saturating_add)
}

/// Whole numbers that include `estimate`.
fn around(estimate: u64, [low, high]: [f64; 2]) -> [u64; 2] {
    [
        estimate.min(low as u64),
        estimate.max(libm::ceil(high) as u64),
    ]
}

impl EthosU {
    /// Sets the ranges of `estimate`, which is that of `graph` with `schedule`.
    pub(super) fn add_ranges(
        &self,
        graph: &Graph,
        schedule: &Costed,
        estimate: &mut NetworkEstimate<'_>,
    ) {
        if estimate.cycles.0 == 0 {
            (estimate.cycles_range, estimate.sram_range) = ([Cycles(0); 2], [Bytes(0); 2]);
            return;
        }
        let (mut cycles, mut sram) = ([0.0; 2], [0; 2]);
        for step in &schedule.outcomes {
            let squeezed = match (step.is_squeezed, self.optimise) {
                (false, _) => EXACT,
                (true, Optimise::Size) if step.has_striped_buffer => MAYBE_UNBUFFERED,
                (true, Optimise::Size) => SHRUNK,
                (true, _) => SQUEEZED,
            };
            let spreads = [
                spread(&graph.nodes()[step.layer].op),
                squeezed,
                self.cached(),
            ];
            let own = scaled(step.cost.total, &spreads);
            cycles = [0, 1].map(|end| cycles[end] + own[end]);
            sram = [0, 1].map(|end| sram[end].max(step.sram_bounds[end]));
        }
        // Vela may keep one buffer of such weights for all their layers, which no schedule here does.
        let shared = if self.bus.shares(Area::Constants, Area::Cache) {
            0
        } else {
            shared_weight_bytes(graph)
        };
        sram = [
            sram[0].saturating_sub(shared),
            sram[1].saturating_add(shared),
        ];
        estimate.cycles_range = around(estimate.cycles.0, cycles).map(Cycles);
        estimate.sram_range = self.sram_range(estimate.sram, sram, schedule.is_tight);
    }

    /// Sets the ranges of the `estimate` of one convolution.
    pub(super) fn add_layer_ranges(&self, estimate: &mut Estimate) {
        let is_tight = estimate.unvalidated.is_some();
        let spreads = [
            spread(&Op::FullyConnected { keep_dims: false }),
            ALONE,
            self.cached(),
        ];
        let cycles = scaled(estimate.cycles.0 as f64, &spreads);
        estimate.cycles_range = Some(around(estimate.cycles.0, cycles).map(Cycles));
        estimate.sram_range =
            Some(self.sram_range(estimate.memory, [estimate.memory.0; 2], is_tight));
    }

    fn cached(&self) -> Spread {
        if self.is_dedicated() { CACHED } else { EXACT }
    }

    /// `bounds` are the peaks without and with what was a close call. A cache is never overfull.
    fn sram_range(&self, peak: Bytes, bounds: [u64; 2], is_tight: bool) -> [Bytes; 2] {
        let (spread, slack, most) = match (self.is_dedicated(), is_tight) {
            (false, false) => (ROOMY_ARENA, 0.0, u64::MAX),
            (false, true) => (TIGHT_ARENA, 0.0, u64::MAX),
            (true, false) => (ROOMY_CACHE, SLACK_BYTES, self.sram_limit),
            (true, true) => (TIGHT_CACHE, SLACK_BYTES, self.sram_limit),
        };
        let [low, high] = match self.is_dedicated() {
            true => [0, 1].map(|end| bounds[end] as f64 * spread[end]),
            // In an arena, a wrong close call and another error seldom come together.
            false => {
                let [low, high] = scaled(peak.0 as f64, &[spread]);
                let [least, most] = [0, 1].map(|end| bounds[end] as f64 * WEIGHT_SIZE[end]);
                [low.min(least), high.max(most)]
            }
        };
        around(peak.0, [low - slack, (high + slack).min(most as f64)]).map(Bytes)
    }
}

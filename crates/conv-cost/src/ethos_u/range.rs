//! How far Vela's figures may lie from an estimate.
//!
//! Each pair is the least and the greatest ratio of Vela's figure to ours that runs of its kind
//! showed, apart from their rarest. On top come the setbacks of the schedule: what it would take
//! if a doubtful choice went the other way. `benches/published_accuracy.py` counts how often
//! they hold.

use nn_graph::{Graph, Op};
use npu_config::{Area, Optimise};

use super::npu::EthosU;
use super::schedule::ScheduleCost;
use super::weights::BIAS_BYTES;
use crate::prelude::*;
use crate::{Bytes, Cycles, Estimate, NetworkEstimate};

type ErrorRatios = [f64; 2];

const EXACT: ErrorRatios = [1.0, 1.0];
/// These multiply a layer's own ratios if a limit on SRAM, or else `Size`, changed how it runs.
const UNDER_LIMIT: ErrorRatios = [0.88, 1.1];
const UNDER_SIZE: ErrorRatios = [1.0, 1.05];
/// This multiplies them again with a dedicated cache, where one map more or less changes much.
const CACHED: ErrorRatios = [0.92, 1.1];
/// A layer alone has no others to even its error out.
const ALONE: ErrorRatios = [0.95, 1.08];
/// These apply to the peak of SRAM in a shared arena or a dedicated cache, with room to spare or
/// without.
const ROOMY_ARENA: ErrorRatios = [0.94, 1.14];
const TIGHT_ARENA: ErrorRatios = [0.95, 1.15];
const ROOMY_CACHE: ErrorRatios = [0.7, 1.12];
const TIGHT_CACHE: ErrorRatios = [0.86, 1.2];
/// Once it is known which buffers an arena has, the error in its peak is that of the weights' size.
const WEIGHT_SIZE: ErrorRatios = [0.98, 1.05];
/// Vela leaves gaps between the maps in DRAM.
const DRAM_ARENA: ErrorRatios = [0.85, 1.15];
/// What a buffer for the smallest weights adds to a cache.
const SLACK_BYTES: f64 = 128.0;

/// The ratios of a layer's cycles, which depend on its kind.
const fn ratios(op: &Op) -> ErrorRatios {
    match op {
        Op::Conv { .. } | Op::Depthwise { .. } | Op::FullyConnected { .. } => [0.94, 1.08],
        Op::Binary(_) | Op::Unary(_) | Op::Rescale(_) => [0.95, 1.08],
        Op::AveragePool { .. } | Op::MaxPool { .. } => [0.93, 1.08],
        Op::Lstm { .. } => [0.93, 1.15],
        _ => [0.9, 1.15],
    }
}

fn scaled(value: f64, sources: &[ErrorRatios]) -> [f64; 2] {
    [0, 1].map(|end| {
        sources
            .iter()
            .fold(value, |value, ratios| value * ratios[end])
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
        schedule: &ScheduleCost,
        estimate: &mut NetworkEstimate<'_>,
    ) {
        if estimate.cycles.0 == 0 {
            (estimate.cycles_range, estimate.sram_range) = ([Cycles(0); 2], [Bytes(0); 2]);
            return;
        }
        let (mut cycles, mut sram) = ([0.0; 2], [0; 2]);
        for step in &schedule.steps {
            let constrained = match (step.is_constrained, self.optimise) {
                (false, _) => EXACT,
                (true, Optimise::Size) => UNDER_SIZE,
                (true, _) => UNDER_LIMIT,
            };
            let sources = [
                ratios(&graph.nodes()[step.layer].op),
                constrained,
                self.cached(),
            ];
            let own = scaled(step.cost.total, &sources);
            cycles = [0, 1].map(|end| cycles[end] + own[end]);
            sram = [0, 1].map(|end| sram[end].max(step.sram_bounds[end]));
        }
        cycles[1] += schedule.setback;
        // Vela may keep one buffer of shared weights for all their layers, while a schedule here
        // does so only for neighbours.
        let shared = if self.bus.shares(Area::Constants, Area::Cache) {
            0
        } else {
            shared_weight_bytes(graph)
        };
        sram = [
            sram[0].saturating_sub(shared),
            sram[1].saturating_add(shared),
        ];
        let dram = [0, 1].map(|end| schedule.dram_bytes[end] as f64 * DRAM_ARENA[end]);
        estimate.dram_range = around(estimate.dram.0, dram).map(Bytes);
        estimate.cycles_range = around(estimate.cycles.0, cycles).map(Cycles);
        estimate.sram_range = self.sram_range(estimate.sram, sram, schedule.is_tight);
    }

    /// Sets the ranges of the `estimate` of one convolution.
    pub(super) fn add_layer_ranges(&self, estimate: &mut Estimate) {
        let is_tight = estimate.unvalidated.is_some();
        let sources = [
            ratios(&Op::FullyConnected { keep_dims: false }),
            ALONE,
            self.cached(),
        ];
        let cycles = scaled(estimate.cycles.0 as f64, &sources);
        estimate.cycles_range = Some(around(estimate.cycles.0, cycles).map(Cycles));
        estimate.sram_range =
            Some(self.sram_range(estimate.memory, [estimate.memory.0; 2], is_tight));
    }

    fn cached(&self) -> ErrorRatios {
        if self.is_dedicated() { CACHED } else { EXACT }
    }

    /// `bounds` are the peaks without and with the uncertain buffers. A cache is never overfull.
    fn sram_range(&self, peak: Bytes, bounds: [u64; 2], is_tight: bool) -> [Bytes; 2] {
        let (ratios, slack, most) = match (self.is_dedicated(), is_tight) {
            (false, false) => (ROOMY_ARENA, 0.0, u64::MAX),
            (false, true) => (TIGHT_ARENA, 0.0, u64::MAX),
            (true, false) => (ROOMY_CACHE, SLACK_BYTES, self.sram_limit),
            (true, true) => (TIGHT_CACHE, SLACK_BYTES, self.sram_limit),
        };
        let [low, high] = match self.is_dedicated() {
            true => [0, 1].map(|end| bounds[end] as f64 * ratios[end]),
            // In an arena, a wrong guess at a buffer and another error seldom come together.
            false => {
                let [low, high] = scaled(peak.0 as f64, &[ratios]);
                let [least, most] = [0, 1].map(|end| bounds[end] as f64 * WEIGHT_SIZE[end]);
                [low.min(least), high.max(most)]
            }
        };
        around(peak.0, [low - slack, (high + slack).min(most as f64)]).map(Bytes)
    }
}

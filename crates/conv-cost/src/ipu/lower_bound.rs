//! Lower bounds on cost, by which the search passes over most partitions unseen.
//!
//! Once a tile's [`DepthCost`] is fixed, its cycles are at least `a + b·o + c·p + d·o·p` for `o` units
//! of output channels and `p` output positions. The tiles that remain put a floor under `o·p`. A
//! serial split only adds cycles, so the same bound holds with one.

use super::candidate::Candidate;
use super::chip::WORKERS;
use super::plan::{BATCH, FIELD, IN_CHANNELS, OUT_CHANNELS, PerDimension};
use super::stages::{DepthCost, input_byte_cycles};

/// The bound for one depth.
pub(super) struct LowerBound {
    fixed: f64,
    per_channel: f64,
    per_output: f64,
    /// The least input bytes for each output position.
    input: f64,
    weights: f64,
    partials: f64,
    in_channels: f64,
}

/// The least that a tile can be left with.
#[derive(Clone, Copy)]
pub(super) struct MinShare {
    pub(super) channels: f64,
    pub(super) positions: f64,
    /// The least product of channels and positions.
    pub(super) outputs: f64,
    /// The fewest cycles for each byte of input.
    pub(super) input_byte: f64,
}

impl MinShare {
    /// The least share when `tiles` are still to be dealt among the dimensions from `next` on.
    pub(super) fn new(
        candidate: &Candidate<'_>,
        share: &PerDimension<f64>,
        splits: &PerDimension<u32>,
        next: usize,
        tiles: u32,
    ) -> Self {
        let cut = |open: f64| (open / f64::from(tiles)).max(1.0);
        let first_open = next.max(BATCH);
        let settled: f64 = share[BATCH..first_open].iter().product();
        let open: f64 = share[first_open..].iter().product();
        let (channels, positions) = (share[OUT_CHANNELS], settled * cut(open));
        if next > OUT_CHANNELS {
            let input_byte = input_byte_cycles(candidate, splits[OUT_CHANNELS]);
            return Self {
                channels,
                positions,
                outputs: channels * positions,
                input_byte,
            };
        }
        Self {
            channels: cut(channels),
            positions,
            outputs: cut(channels * open),
            input_byte: input_byte_cycles(candidate, 2),
        }
    }
}

impl LowerBound {
    pub(super) fn new(
        candidate: &Candidate<'_>,
        depth: &DepthCost,
        share: &PerDimension<f64>,
    ) -> Self {
        let (constants, layout) = (candidate.problem.calibration, candidate.layout);
        let DepthCost {
            vertex, reduction, ..
        } = depth;
        // Inputs for each output are fewest with one output on the tile, or with all.
        let mut input = depth.input;
        for (index, dimension) in candidate.shape.dimensions[..candidate.shape.rank]
            .iter()
            .enumerate()
        {
            let per_output = |outputs| dimension.inputs_for(outputs, depth.taps[index]) / outputs;
            input *= per_output(1.0).min(per_output(candidate.sizes[FIELD + index] as f64));
        }
        let in_place = (layout.spread[0] + layout.spread[1]) * constants.exchange_byte;
        let starts = constants.sync + vertex.start + reduction.exchange[0] + reduction.on_tile[0];
        Self {
            fixed: layout.start + layout.cycles + starts - in_place,
            per_channel: vertex.fixed + vertex.row + depth.weights * constants.exchange_byte,
            per_output: vertex.position * candidate.density.iter().product::<f64>() / WORKERS
                + depth.partials * (reduction.exchange[1] + reduction.on_tile[1]),
            input,
            weights: depth.weights,
            partials: depth.partials,
            in_channels: share[IN_CHANNELS],
        }
    }

    /// The least cycles and memory of any plan with this depth.
    pub(super) fn at(&self, least: MinShare) -> (f64, f64) {
        let MinShare {
            channels,
            positions,
            outputs,
            input_byte,
        } = least;
        let per_position = self.input * input_byte;
        let apart = self.per_channel * channels + per_position * positions;
        let balanced = 2.0 * libm::sqrt(self.per_channel * per_position * outputs);
        let cycles = self.fixed + apart.max(balanced) + self.per_output * outputs;

        // A serial split leaves at least one unit of input channels or of output channels.
        let input = self.input * positions;
        let by_outputs = input + self.weights + self.partials * positions;
        let by_inputs =
            (input + self.weights * channels) / self.in_channels + self.partials * outputs;
        (cycles, by_outputs.min(by_inputs))
    }

    /// The least cycles while the depth itself is still to be cut among `tiles`: at best, they
    /// share evenly the weights and the work of one tile that holds all the rest.
    pub(super) fn before_depth(&self, share: &PerDimension<f64>, tiles: u32) -> f64 {
        let positions: f64 = share[BATCH..].iter().product();
        let work = share[OUT_CHANNELS] * (self.per_channel + self.per_output * positions);
        self.fixed + work / f64::from(tiles)
    }
}

//! What each of the twelve stages costs on the busiest tile.
//!
//! Costs are those of the busiest tile, which has the rounded-up share of every dimension. Names in
//! `code` are fitted constants. Each copy, cast, add or reduction also pays one `launch`, and each
//! exchange one `sync`.
//!
//! | Stage | Cycles |
//! |---|---|
//! | transform | For tensors that must be regrouped (bwd: weights; wu: all three) or that grow by expansion, a tile's even share times `regroup_element` or `expand_element`, and its exchange |
//! | exchange | Input with halo, and weights, less a tile's even share, times `exchange_byte`. Input costs `paired_exchange_byte` when the output channels split evenly. A reduction over *d* tiles adds 1 - 1/*d* of the partials |
//! | tileLevelTransform | Zeros for channel padding, and for a dilated input under SLIC, times `zero_byte` |
//! | inputsCast | 8-bit floats for HMAC, VMAC or outer product, times `cast_element` |
//! | compute, AMP 1x1 | `amp_start`, then for each pair of channel groups 138, 4 for each engine's weights, and 24 (float: 48) for every six positions |
//! | compute, AMP | `vertex_start` and zeroing the partials, then the same for each kernel position, with `amp_tap` in place of 138 and `amp_row` for every six rows |
//! | compute, SLIC | Likewise for each 1x4 block: `slic_block`, `slic_row`, and a cycle a position, doubled at stride 2 and with two chains |
//! | compute, others | 8 bytes of products a cycle, plus `hmac_dot` or `vmac_row` for every six dot products |
//! | reduction | Partials times `reduce_byte`, in one round below 16 tiles, two below 125, else three. On one tile, only a cast |
//! | broadcast, rearrangement, dynamicSlice, dynamicUpdate, addInPlace, outputCast | Only with a serial split: `slice_byte` for what is sliced, `add_byte` for what is accumulated |
//!
//! Padding and the zeros of a dilated input are neither sent nor multiplied. A training step and a
//! GEMM add a scaled add, at `add_byte`.

use core::num::NonZeroU64;

use super::Partition;
use super::candidate::Candidate;
use super::plan::{BATCH, FIELD, GROUPS, IN_CHANNELS, KERNEL, OUT_CHANNELS, PerDimension};
use super::vertex::{Vertex, ceil};
use crate::layer::MAX_RANK;
use crate::{Bytes, Cost, Cycles, PerStage, PlanEstimates, Stage};

/// What follows from a tile's groups, input channels and kernel positions. Its output channels and
/// positions are still open, and each size here is for one unit of those.
#[derive(Clone, Copy, Debug)]
pub(super) struct DepthCost {
    pub(super) vertex: Vertex,
    pub(super) taps: [f64; MAX_RANK],
    /// Bytes for each input position.
    pub(super) input: f64,
    /// Bytes for each unit of output channels.
    pub(super) weights: f64,
    /// Bytes for each unit of output channels at each output position.
    pub(super) partials: f64,
    pub(super) reduction: Reduction,
}

/// The work after the vertex, which sums several tiles' partials or casts one tile's.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reduction {
    /// Whether more than one tile has partials of the same outputs.
    sums: bool,
    /// The cycles of exchange: a fixed part, and a part for each byte of partials.
    pub(super) exchange: [f64; 2],
    /// The cycles on the tile, in the same two parts.
    pub(super) on_tile: [f64; 2],
}

impl DepthCost {
    /// `share` is the busiest tile's part of each dimension, and `splits` the number of parts.
    pub(super) fn new(
        candidate: &Candidate<'_>,
        share: &PerDimension<f64>,
        splits: &PerDimension<u32>,
    ) -> Self {
        let taps = core::array::from_fn(|dimension| share[KERNEL + dimension]);
        let groups = share[GROUPS] * f64::from(candidate.grouping.groups);
        let in_channels = share[IN_CHANNELS] * f64::from(candidate.grouping.in_channels);
        let out_channels = f64::from(candidate.grouping.out_channels);
        let input = groups * in_channels * candidate.problem.types.input.bytes() as f64;
        Self {
            vertex: Vertex::new(candidate, share[GROUPS], share[IN_CHANNELS], taps),
            taps,
            input,
            weights: input * out_channels * taps.iter().product::<f64>(),
            partials: groups * out_channels * candidate.problem.types.partials.bytes() as f64,
            reduction: Reduction::new(
                candidate,
                splits[IN_CHANNELS..OUT_CHANNELS].iter().product(),
            ),
        }
    }
}

impl Reduction {
    fn new(candidate: &Candidate<'_>, tiles: u32) -> Self {
        let (constants, types) = (candidate.problem.calibration, candidate.problem.types);
        let cast = constants.cast_element / types.partials.bytes() as f64;
        let rounds = match tiles {
            1 if types.partials == types.output => return Self::default(),
            1 => {
                return Self {
                    on_tile: [constants.launch, cast],
                    ..Self::default()
                };
            }
            2..16 => 1.0,
            16..125 => 2.0,
            _ => 3.0,
        };
        // Each tile sums one slice of the group's partials, and has its own part of that already.
        let received = 1.0 - 1.0 / f64::from(tiles);
        Self {
            sums: true,
            exchange: [rounds * constants.sync, received * constants.exchange_byte],
            on_tile: [rounds * constants.launch, constants.reduce_byte],
        }
    }
}

/// Cycles and bytes of each stage, before rounding. Those in the loop are for one iteration.
pub(super) struct Stages {
    cycles: PerStage<f64>,
    memory: PerStage<f64>,
    pub(super) partition: Partition,
}

/// The bytes on the busiest tile in one iteration.
struct TileBytes {
    input: f64,
    weights: f64,
    partials: f64,
}

impl Stages {
    pub(super) fn new(candidate: &Candidate<'_>, partition: Partition) -> Self {
        let splits = partition.parallel();
        let mut share = core::array::from_fn(|index| {
            candidate.sizes[index].div_ceil(splits[index].into()) as f64
        });
        share[IN_CHANNELS] = ceil(share[IN_CHANNELS] / f64::from(partition.serial_in_channels));
        share[OUT_CHANNELS] = ceil(share[OUT_CHANNELS] / f64::from(partition.serial_out_channels));
        Self::with_depth(
            candidate,
            &DepthCost::new(candidate, &share, &splits),
            &share,
            partition,
        )
    }

    /// `depth` and `share` are those of one iteration of `partition`.
    pub(super) fn with_depth(
        candidate: &Candidate<'_>,
        depth: &DepthCost,
        share: &PerDimension<f64>,
        partition: Partition,
    ) -> Self {
        let [mut inputs, mut outputs, mut worked] = [share[BATCH]; 3];
        let mut rows = 0.0;
        for (index, dimension) in candidate.shape.dimensions[..candidate.shape.rank]
            .iter()
            .enumerate()
        {
            let field = share[FIELD + index];
            inputs *= dimension.inputs_for(field, depth.taps[index]);
            outputs *= field;
            rows = worked;
            worked *= field * candidate.density[index];
        }
        let out_channels = share[OUT_CHANNELS];
        let tile = TileBytes {
            input: depth.input * inputs,
            weights: depth.weights * out_channels,
            partials: depth.partials * out_channels * outputs,
        };

        let mut stages = Self {
            cycles: PerStage::default(),
            memory: PerStage::default(),
            partition,
        };
        stages.fetch(candidate, &tile);
        stages.prepare(candidate, &tile);
        let zeroing = if candidate.shape.is_pointwise() {
            0.0
        } else {
            candidate.problem.calibration.zero_byte
        };
        stages.cycles[Stage::Compute] =
            depth.vertex.cycles(out_channels, worked, rows) + zeroing * tile.partials;
        stages.memory[Stage::Compute] =
            tile.input + tile.weights + tile.partials - stages.memory[Stage::Broadcast];
        stages.reduce(&depth.reduction, &tile);
        if partition.iterations() > 1 {
            stages.iterate(candidate, &depth.reduction, &tile);
        }
        stages
    }

    /// Lays the operands out and sends them to the tile.
    fn fetch(&mut self, candidate: &Candidate<'_>, tile: &TileBytes) {
        let (constants, layout) = (candidate.problem.calibration, candidate.layout);
        let per_iteration = 1.0 / self.partition.iterations() as f64;
        let input_part = 1.0 / f64::from(self.partition.serial_in_channels);
        self.cycles[Stage::Transform] = layout.start + layout.cycles * per_iteration;
        let largest_slice = |dimension: usize, serial: u32| {
            let share =
                candidate.sizes[dimension].div_ceil(self.partition.parallel()[dimension].into());
            share.div_ceil(serial.into()) as f64 / share as f64
        };
        let copies = match (
            self.partition.serial_in_channels,
            self.partition.serial_out_channels,
        ) {
            (1, 1) => layout.copied[0] + layout.copied[1],
            (1, serial) => {
                layout.copied[0] + layout.copied[1] * largest_slice(OUT_CHANNELS, serial)
            }
            (serial, _) => {
                (layout.copied[0] + layout.copied[1]) * largest_slice(IN_CHANNELS, serial)
            }
        };
        self.memory[Stage::Transform] = 2.0 * copies;

        let input = (tile.input - layout.spread[0] * input_part).max(0.0);
        let input = input * input_byte_cycles(candidate, self.partition.out_channels);
        let weights = (tile.weights - layout.spread[1] * per_iteration).max(0.0);
        self.cycles[Stage::Exchange] = constants.sync + weights * constants.exchange_byte;
        if self.partition.serial_out_channels > 1 {
            // Every iteration takes the same input, so it is sent once.
            self.cycles[Stage::Broadcast] = constants.sync + input;
            self.memory[Stage::Broadcast] = tile.input;
        } else {
            self.cycles[Stage::Exchange] += input;
        }
    }

    /// Pads the operands, and casts them to the vertex's type.
    fn prepare(&mut self, candidate: &Candidate<'_>, tile: &TileBytes) {
        let constants = candidate.problem.calibration;
        let operands = tile.input + tile.weights;
        if candidate.zeros > 0.0 {
            let zeros = candidate.zeros * operands;
            self.cycles[Stage::TileLevelTransform] = constants.launch + zeros * constants.zero_byte;
            self.memory[Stage::TileLevelTransform] = zeros;
        }
        if candidate.vertex_type != candidate.problem.types.input {
            // The operands are 8-bit floats, so their bytes are their elements.
            self.cycles[Stage::InputsCast] = constants.launch + operands * constants.cast_element;
        }
    }

    fn reduce(&mut self, reduction: &Reduction, tile: &TileBytes) {
        let cycles = |[start, byte]: [f64; 2]| start + byte * tile.partials;
        self.cycles[Stage::Exchange] += cycles(reduction.exchange);
        self.cycles[Stage::Reduction] = cycles(reduction.on_tile);
        if reduction.sums {
            self.memory[Stage::Reduction] = 2.0 * tile.partials;
        }
    }

    /// Slices the operands and gathers the results.
    fn iterate(&mut self, candidate: &Candidate<'_>, reduction: &Reduction, tile: &TileBytes) {
        let (constants, types) = (candidate.problem.calibration, candidate.problem.types);
        let [input, weights, output] = candidate.layout.spread;
        let iterations = self.partition.iterations() as f64;
        let slice = |bytes: f64| constants.launch + bytes / iterations * constants.slice_byte;

        let moving = weights * (constants.exchange_byte + constants.slice_byte);
        self.cycles[Stage::Rearrangement] = constants.sync + constants.launch + moving;
        self.memory[Stage::Rearrangement] = weights;
        if self.partition.serial_out_channels > 1 {
            self.cycles[Stage::DynamicSlice] = slice(weights);
            self.cycles[Stage::DynamicUpdate] = slice(output);
            return;
        }
        self.cycles[Stage::DynamicSlice] = slice(input + weights);
        // The sum stays in the partials' type until after the loop. A reduction leaves it spread
        // over all tiles; without one it stays where it was made.
        let partial = types.partials.bytes() as f64;
        let result = if reduction.sums {
            output / types.output.bytes() as f64 * partial
        } else {
            self.cycles[Stage::Reduction] = 0.0;
            tile.partials
        };
        self.cycles[Stage::AddInPlace] = constants.launch + result * constants.add_byte;
        self.memory[Stage::AddInPlace] = result;
        if types.partials != types.output {
            let elements = result / partial;
            self.cycles[Stage::OutputCast] = constants.launch + elements * constants.cast_element;
        }
    }

    /// The cycles of the whole pass, and its peak of temporary memory.
    pub(super) fn total(&self) -> (f64, f64) {
        let mut sums = [0.0; 2];
        for (stage, cycles) in self.cycles.iter() {
            sums[usize::from(stage.in_serial_loop())] += cycles;
        }
        let memory = |stage| self.memory[stage];
        let kept =
            memory(Stage::Broadcast) + memory(Stage::Rearrangement) + memory(Stage::AddInPlace);
        let peak = (memory(Stage::TileLevelTransform) + memory(Stage::Compute))
            .max(memory(Stage::Transform))
            .max(memory(Stage::Reduction));
        (
            sums[0] + sums[1] * self.partition.iterations() as f64,
            kept + peak,
        )
    }

    /// Rounds each stage up, so that the totals are those of the rounded figures.
    pub(super) fn rounded(&self) -> Self {
        Self {
            cycles: PerStage::from_fn(|stage| ceil(self.cycles[stage])),
            memory: PerStage::from_fn(|stage| ceil(self.memory[stage])),
            partition: self.partition,
        }
    }

    /// The rounded figures, with memory unknown where PopLibs' file leaves it so.
    pub(super) fn estimates(&self) -> PlanEstimates {
        let rounded = self.rounded();
        let cost =
            |(cycles, memory): (f64, f64)| Cost::new(Cycles(cycles as u64), Bytes(memory as u64));
        let stages = PerStage::from_fn(|stage| {
            let cost = cost((rounded.cycles[stage], rounded.memory[stage]));
            match stage {
                Stage::DynamicSlice | Stage::Exchange | Stage::DynamicUpdate => Cost {
                    memory: None,
                    ..cost
                },
                _ => cost,
            }
        });
        let count = |count| NonZeroU64::new(count).unwrap_or(NonZeroU64::MIN);
        let (tiles, iterations) = (self.partition.tiles(), self.partition.iterations());
        PlanEstimates::new(
            count(tiles),
            count(iterations),
            stages,
            cost(rounded.total()),
        )
    }
}

/// With an even split of the output channels, neighbouring tiles take the same input together.
pub(super) fn input_byte_cycles(candidate: &Candidate<'_>, out_channel_split: u32) -> f64 {
    let constants = candidate.problem.calibration;
    match out_channel_split % 2 {
        0 => constants.paired_exchange_byte.min(constants.exchange_byte),
        _ => constants.exchange_byte,
    }
}

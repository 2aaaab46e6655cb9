//! Several passes, and the work between them, as one estimate.

use nn_graph::Graph;

use super::chip::Types;
use super::{Chip, Constraints, CostedPlan, Ipu, Stop};
use crate::network::{LayerCache, estimate_by_layer};
use crate::prelude::*;
use crate::reason::first_reason;
use crate::{
    Bytes, Cache, CostModel, Cycles, DataType, Error, Estimate, Layer, NetworkEstimate, Part, Pass,
    Stage, Timing,
};

/// What is run on a layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Workload {
    /// One pass.
    Pass(Pass),
    /// All three passes, and the scaled add that updates the weights.
    TrainingStep,
    /// The forward pass, and a scaled add of its result to another tensor, as in a GEMM.
    Accumulate,
}

impl Workload {
    /// The passes that it runs, in order.
    pub const fn passes(&self) -> &[Pass] {
        match self {
            Self::Pass(pass) => core::slice::from_ref(pass),
            Self::TrainingStep => &Pass::ALL,
            Self::Accumulate => &[Pass::Forward],
        }
    }
}

impl CostModel for Ipu {
    fn estimate(&self, layer: &Layer) -> Result<Estimate, Error> {
        self.estimate_workload(layer, Workload::Pass(Pass::Forward))
    }

    fn estimate_graph<'a>(
        &self,
        graph: &'a Graph,
        cache: &mut Cache,
    ) -> Result<NetworkEstimate<'a>, Error> {
        let known = cache.ipu.iter().position(|(ipu, _)| ipu == self);
        let index = known.unwrap_or_else(|| {
            cache.ipu.push((self.clone(), LayerCache::new()));
            cache.ipu.len() - 1
        });
        estimate_by_layer(graph, &mut cache.ipu[index].1, |layer| self.estimate(layer))
    }
}

impl Ipu {
    /// Plans each pass of `workload` without constraints, and [combines](Self::combine) them.
    pub fn estimate_workload(&self, layer: &Layer, workload: Workload) -> Result<Estimate, Error> {
        let mut plans = Vec::new();
        let mut is_cut_short = false;
        for &pass in workload.passes() {
            let search = self.plan(layer, pass, &Constraints::default())?;
            is_cut_short |= search.stop == Stop::Budget;
            plans.push(search.best);
        }
        let mut estimate = self.combine(layer, workload, &plans)?;
        if is_cut_short {
            estimate.unvalidated = Some("the search ran out of budget");
        }
        Ok(estimate)
    }

    /// The estimate for `workload`, given one plan for each of its [passes](Workload::passes).
    /// Its parts are the stages that take any time, and its memory is that of one tile.
    pub fn combine(
        &self,
        layer: &Layer,
        workload: Workload,
        plans: &[CostedPlan],
    ) -> Result<Estimate, Error> {
        let passes = workload.passes().len();
        if plans.len() != passes {
            return Err(Error::expected(format_args!("{passes} plans"), plans.len()));
        }
        let types = self.types(layer)?;
        let total = |stage| {
            let cycles = plans.iter().map(|plan| plan.stage_cycles(stage).0);
            Part::new(
                Stage::name(stage),
                Cycles(cycles.fold(0, u64::saturating_add)),
            )
        };
        let added = match workload {
            Workload::Pass(_) => 0,
            Workload::TrainingStep => layer.weight_elements(),
            Workload::Accumulate => layer.output_elements(),
        };
        let add = Part::new("scaledAdd", self.scaled_add(added * types.output.bytes()));
        let parts = Stage::ALL.into_iter().map(total).chain([add]);
        let parts = Vec::from_iter(parts.filter(|part| part.cycles.0 > 0));

        let peak = u64::from(self.tiles) * u64::from(types.peak_macs_per_tile());
        let mut estimate = Estimate::new(
            layer.macs() * passes as u64,
            peak,
            Timing::Sequential,
            parts,
        );
        estimate.memory = plans
            .iter()
            .map(CostedPlan::memory)
            .fold(Bytes(0), Bytes::max);
        estimate.unvalidated = self.unvalidated(layer, workload, types);
        Ok(estimate)
    }

    fn scaled_add(&self, bytes: u64) -> Cycles {
        if bytes == 0 {
            return Cycles(0);
        }
        let per_tile = bytes as f64 / f64::from(self.tiles);
        Cycles((self.calibration.launch + per_tile * self.calibration.add_byte) as u64)
    }

    /// The first way in which the question differs from all of the reference figures.
    fn unvalidated(&self, layer: &Layer, workload: Workload, types: Types) -> Option<&'static str> {
        let axes = layer.axes();
        let is_matmul = axes.iter().all(|axis| axis.input_span() == 1);
        let is_dilated = axes
            .iter()
            .any(|axis| axis.kernel_dilation > 1 || axis.input_dilation > 1);
        let is_training = workload == Workload::TrainingStep;
        let is_depthwise = layer.in_channels() == 1 && layer.out_channels() == 1;
        let stock = Self::new(self.chip);
        first_reason! {
            self.chip == Chip::Mk2Fp8 => "no reference figure is for ipu21",
            types.partials != DataType::Float => "no reference figure has half partials",
            self.tiles != stock.tiles => "the reference figures use every tile",
            self.memory_limit != stock.memory_limit
                => "the reference figures have a memory proportion of 0.6",
            types.input == DataType::Float && !is_matmul
                => "no reference figure is for a float convolution",
            is_dilated => "no reference figure has dilation",
            axes.len() == 3 => "no reference figure has three dimensions",
            layer.groups() > 1 && !is_depthwise && !is_matmul
                => "no reference figure is for a grouped convolution that is not depthwise",
            !is_training && !is_matmul
                => "the reference figures for convolutions are whole training steps",
            layer.batch() != 4 && !is_matmul
                => "nearly all reference convolutions have a batch of 4",
            !is_training && workload != Workload::Accumulate
                => "no reference figure is for a single pass",
            layer.macs() < 5_000 => "every reference layer has at least 5,000 MACs",
        }
    }
}

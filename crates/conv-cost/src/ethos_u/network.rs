//! Whole networks: analysed once, and costed on any setup.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::cache::BlockCache;
use super::graph::{Graph, ListedLayer};
use super::npu::{Cost, EthosU};
use super::program::Program;
use super::schedule::{Costed, schedule};
use crate::{Bytes, Cycles, Error, Estimate};

/// A network as the operations that Vela would make of it, with the statistics of its weights.
///
/// Nothing in it depends on a setup, so a search analyses a model once.
#[derive(Clone, Debug)]
pub struct Network {
    names: Vec<String>,
    /// For U55 and U65, and for U85.
    programs: [Program; 2],
}

/// What a network costs on one setup.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NetworkEstimate<'a> {
    /// The sum of the layers on the NPU. What stays on the CPU comes on top.
    pub cycles: Cycles,
    /// The peak of feature maps and weight buffers in SRAM. Like Vela's figure it leaves out the
    /// constants, which in an SRAM-only mode need SRAM as well.
    pub sram: Bytes,
    /// The index of the first layer during which that peak is reached.
    pub peak_layer: usize,
    /// The peak of feature maps in DRAM, which only a dedicated mode has.
    pub dram: Bytes,
    /// Whether the SRAM is so short that layers are cascaded, or go without buffers. Such
    /// estimates are less sure: a few bytes can tip Vela to another schedule.
    pub is_tight: bool,
    /// The compressed weights, biases and tables: as a rule, the flash. Like Vela's figure it
    /// leaves out the command stream.
    pub constants: Bytes,
    /// One for each operator, in the order of the model.
    pub layers: Vec<LayerEstimate<'a>>,
    /// Why the setup or a layer lies outside what was validated, if one does.
    pub unvalidated: Option<&'static str>,
}

/// What one operator of a network costs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LayerEstimate<'a> {
    /// TensorFlow Lite's name for the operator, or a custom operator's own.
    pub op: &'a str,
    /// Its cost on the NPU, or why it stays on the CPU. One that is fused into another, or that
    /// only renames memory, takes 0 cycles. The memory is all the SRAM in use while it runs.
    pub on_npu: Result<Estimate, &'static str>,
}

impl Network {
    /// Analyses the main subgraph of `model`, which has at most 100,000 operators, with 500,000
    /// inputs and outputs in all.
    ///
    /// # Errors
    /// If the model is already compiled, or has an impossible operator.
    pub fn from_tflite(model: &tflite_graph::Model<'_>) -> Result<Self, Error> {
        Graph::from_tflite(model).map(Self::new)
    }

    /// Analyses a list of layers. It does not say how they connect, so each is taken to read the
    /// latest tensor of its input's shape, which is exact for a chain.
    ///
    /// # Errors
    /// If a layer is impossible. The error's [`line`](Error::line) is its position, from 1.
    pub fn from_listing(layers: &[ListedLayer]) -> Result<Self, Error> {
        Graph::from_listing(layers).map(Self::new)
    }

    fn new(graph: Graph) -> Self {
        Self {
            programs: [false, true].map(|u85| Program::new(&graph, u85)),
            names: graph.nodes.into_iter().map(|node| node.name).collect(),
        }
    }
}

/// The steps of one layer, together.
#[derive(Clone, Copy, Default)]
struct Total {
    cost: Cost,
    sram: u64,
}

impl EthosU {
    /// What `network` costs on this setup.
    pub fn estimate_network<'a>(
        &self,
        network: &'a Network,
        cache: &mut BlockCache,
    ) -> NetworkEstimate<'a> {
        self.summarise(network, &schedule(self, self.program(network), cache))
    }

    /// The operations that this NPU makes of `network`.
    pub(super) fn program<'a>(&self, network: &'a Network) -> &'a Program {
        &network.programs[usize::from(self.hardware.is_u85())]
    }

    /// Sums the steps of `schedule` by layer.
    pub(super) fn summarise<'a>(
        &self,
        network: &'a Network,
        schedule: &Costed,
    ) -> NetworkEstimate<'a> {
        let program = self.program(network);
        let mut totals = vec![Total::default(); program.layers.len()];
        let mut constants = program.constant_bytes();
        for outcome in &schedule.outcomes {
            let total = &mut totals[outcome.layer];
            total.cost.add(&outcome.cost, 1);
            total.sram = total.sram.max(outcome.sram_bytes);
            constants = constants.saturating_add(outcome.constant_bytes);
        }

        let described = network.names.iter().zip(&program.layers).zip(&totals);
        let layers: Vec<_> = described
            .map(|((op, summary), total)| {
                let estimate = || Estimate {
                    memory: Bytes(total.sram),
                    unvalidated: summary.unvalidated,
                    ..self.report(&total.cost, summary.macs)
                };
                LayerEstimate {
                    op,
                    on_npu: summary.on_cpu.map_or_else(|| Ok(estimate()), Err),
                }
            })
            .collect();
        let on_npu = || layers.iter().filter_map(|layer| layer.on_npu.as_ref().ok());
        let peak = totals
            .iter()
            .map(|total| total.sram)
            .enumerate()
            .rev()
            .max_by_key(|&(_, sram)| sram);
        let (peak_layer, sram) = peak.unwrap_or_default();
        NetworkEstimate {
            cycles: Cycles(
                on_npu()
                    .map(|layer| layer.cycles.0)
                    .fold(0, u64::saturating_add),
            ),
            sram: Bytes(sram),
            peak_layer,
            dram: Bytes(schedule.dram_bytes),
            is_tight: schedule.is_tight,
            constants: Bytes(constants),
            unvalidated: on_npu().find_map(|layer| layer.unvalidated),
            layers,
        }
    }
}

//! Whole networks: analysed once, and costed on any setup.

use alloc::vec;
use alloc::vec::Vec;

use nn_graph::Graph;

use super::cache::BlockCache;
use super::graph::Placed;
use super::listing::ListedLayer;
use super::npu::{Cost, EthosU};
use super::program::Program;
use super::schedule::{Costed, schedule};
use crate::{Bytes, Cycles, Error, Estimate};

/// A network as the operations that Vela would make of it, with the statistics of its weights.
///
/// Nothing in it depends on a setup, so a search analyses a model once.
#[derive(Clone, Debug)]
pub struct Network {
    graph: Graph,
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
    /// Analyses `graph`.
    ///
    /// # Errors
    /// If the NPU would run an operator that has no model here.
    pub fn new(graph: Graph) -> Result<Self, Error> {
        let [older, u85] = [false, true].map(|u85| Program::new(&Placed::new(&graph, u85)));
        let programs = [older, u85];
        for (node, summary) in programs
            .iter()
            .flat_map(|program| graph.nodes().iter().zip(&program.layers))
        {
            if summary.has_no_model {
                return Err(Error::unsupported(format_args!(
                    "there is no model of {} on Ethos-U",
                    node.op_name
                )));
            }
        }
        Ok(Self { graph, programs })
    }

    /// Analyses all subgraphs of `model`.
    ///
    /// # Errors
    /// If the model is already compiled, or has an impossible operator.
    pub fn from_tflite(model: &tflite_graph::Model<'_>) -> Result<Self, Error> {
        let mut operators = model.graphs().iter().flat_map(|graph| &graph.operators);
        if operators.any(|operator| operator.custom_name() == Some("ethos-u")) {
            let found = "one that Vela has compiled; give the file that Vela was given";
            return Err(Error::expected("a model that is not compiled", found));
        }
        if model.main().operators.is_empty() {
            return Err(Error::expected("a model with operators", "none"));
        }
        Self::new(model.to_graph()?)
    }

    /// Analyses the [graph of a list of layers](ListedLayer::graph).
    pub fn from_listing(layers: &[ListedLayer]) -> Result<Self, Error> {
        Self::new(ListedLayer::graph(layers)?)
    }

    /// What was analysed.
    pub const fn graph(&self) -> &Graph {
        &self.graph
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

        let described = network
            .graph
            .nodes()
            .iter()
            .zip(&program.layers)
            .zip(&totals);
        let layers: Vec<_> = described
            .map(|((node, summary), total)| {
                let estimate = || Estimate {
                    memory: Bytes(total.sram),
                    unvalidated: summary.unvalidated,
                    ..self.report(&total.cost, network.graph.macs(node))
                };
                LayerEstimate {
                    op: &node.op_name,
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

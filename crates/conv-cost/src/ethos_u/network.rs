//! Whole networks: analysed once, and costed on any setup.

use alloc::vec;

use nn_graph::{Dialect, Graph, Op};

use super::cache::BlockCache;
use super::graph::{Placed, is_fatal};
use super::listing::ListedLayer;
use super::model_file::tflite_to_graph;
use super::npu::{Cost, EthosU};
use super::program::Program;
use super::schedule::{Costed, schedule};
pub(super) use crate::NetworkEstimate;
use crate::{Bytes, Error, Estimate, LayerEstimate};

/// A network as the operations that Vela would make of it, with the statistics of its weights.
///
/// Nothing in it depends on a setup, so a search analyses a model once.
#[derive(Clone, Debug)]
pub struct Network {
    graph: Graph,
    /// For U55 and U65, and for U85.
    programs: [Program; 2],
}

impl Network {
    /// Analyses `graph`.
    ///
    /// # Errors
    /// If it has no operators, or one that the NPU would run but that has no model here.
    pub fn new(graph: Graph) -> Result<Self, Error> {
        let programs = [lower(&graph, false)?, lower(&graph, true)?];
        Ok(Self { graph, programs })
    }

    /// Analyses all subgraphs of `model`.
    ///
    /// # Errors
    /// If the model is already compiled, or has an impossible operator.
    pub fn from_tflite(model: &tflite_graph::Model<'_>) -> Result<Self, Error> {
        Self::new(tflite_to_graph(model)?)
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

fn lower(graph: &Graph, u85: bool) -> Result<Program, Error> {
    if graph.nodes().is_empty() && !graph.is_fragment() {
        return Err(Error::expected("a model with operators", "none"));
    }
    let program = Program::new(&Placed::new(graph, u85));
    for (index, (node, summary)) in graph.nodes().iter().zip(&program.layers).enumerate() {
        let is_unknown =
            graph.dialect() == Dialect::Tosa && matches!(node.op, Op::Opaque(_) | Op::Call { .. });
        if summary.has_no_model || is_unknown {
            return Err(
                Error::unsupported("there is no model of it on Ethos-U").in_node(index, node)
            );
        }
    }
    Ok(program)
}

/// TOSA has no CPU to fall back on, and some operators make Vela fail.
fn check_fallback(graph: &Graph, program: &Program) -> Result<(), Error> {
    for (index, (node, summary)) in graph.nodes().iter().zip(&program.layers).enumerate() {
        let error = match summary.on_cpu {
            Some(why) if is_fatal(why) => Error::unsupported(why),
            Some(why) if graph.dialect() == Dialect::Tosa => Error::unsupported(format_args!(
                "{why}, and Vela leaves nothing of a TOSA graph to the CPU"
            )),
            _ => continue,
        };
        return Err(error.in_node(index, node));
    }
    Ok(())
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

    /// Whether Vela would compile `network` for this NPU. It fails on a few operators that
    /// [`estimate_network`](Self::estimate_network) puts on the CPU, and in TOSA on all of those.
    pub fn accepts(&self, network: &Network) -> Result<(), Error> {
        check_fallback(&network.graph, self.program(network))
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
        self.total(&network.graph, self.program(network), schedule)
    }

    pub(super) fn estimate_whole<'a>(
        &self,
        graph: &'a Graph,
        cache: &mut BlockCache,
    ) -> Result<NetworkEstimate<'a>, Error> {
        let program = lower(graph, self.hardware.is_u85())?;
        check_fallback(graph, &program)?;
        Ok(self.total(graph, &program, &schedule(self, &program, cache)))
    }

    fn total<'a>(
        &self,
        graph: &'a Graph,
        program: &Program,
        schedule: &Costed,
    ) -> NetworkEstimate<'a> {
        let mut totals = vec![Total::default(); program.layers.len()];
        let mut constants = program.constant_bytes();
        for outcome in &schedule.outcomes {
            let total = &mut totals[outcome.layer];
            total.cost.add(&outcome.cost, 1);
            total.sram = total.sram.max(outcome.sram_bytes);
            constants = constants.saturating_add(outcome.constant_bytes);
        }

        let described = graph.nodes().iter().zip(&program.layers).zip(&totals);
        let layers = described.map(|((node, summary), total)| {
            let estimate = || Estimate {
                memory: Bytes(total.sram),
                unvalidated: summary.unvalidated,
                ..self.report(&total.cost, graph.macs(node))
            };
            LayerEstimate::new(
                graph,
                node,
                summary.on_cpu.map_or_else(|| Ok(estimate()), Err),
            )
        });
        let mut estimate = NetworkEstimate::new(layers.collect());
        // The peak may come while the CPU works.
        let peaks = totals.iter().map(|total| Bytes(total.sram)).enumerate();
        if let Some(peak) = peaks.rev().max_by_key(|peak| peak.1) {
            (estimate.peak_layer, estimate.sram) = peak;
        }
        // Vela lays out no arena for a network that leaves the NPU idle.
        if estimate.cycles.0 == 0 {
            estimate.sram = Bytes(0);
        }
        (estimate.dram, estimate.constants) = (Bytes(schedule.dram_bytes), Bytes(constants));
        estimate.is_tight = schedule.is_tight;
        self.add_ranges(graph, schedule, &mut estimate);
        estimate
    }
}

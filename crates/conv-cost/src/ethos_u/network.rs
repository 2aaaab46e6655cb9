//! Whole networks: analysed once, and costed on any setup.

use nn_graph::{Dialect, Graph, Op};
use npu_config::Family;

use super::cache::BlockCache;
use super::graph::{Fallback, PlacedGraph};
use super::listing::ListedLayer;
use super::model_file::tflite_to_graph;
use super::npu::{Cost, EthosU};
use super::output_file::FileEstimate;
use super::program::Program;
use super::schedule::{self, Schedule, ScheduleCost, Search, Violation, pin};
use crate::prelude::*;
use crate::{Bytes, Error, ErrorKind, Estimate, LayerEstimate, NetworkEstimate};

/// A network as the operations that Vela would make of it, with the statistics of its weights.
///
/// Nothing in it depends on a setup, so a search analyses a model once.
#[derive(Clone, Debug)]
pub struct Network {
    graph: Graph,
    /// U55 and U65 share the first program. U85 has other operations, and takes the second.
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

    /// For each node, whether an NPU of `family` leaves it to the CPU.
    pub fn on_cpu(&self, family: Family) -> Vec<bool> {
        let layers = &self.programs[usize::from(family == Family::U85)].layers;
        layers.iter().map(|it| it.on_cpu.is_some()).collect()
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
    let program = Program::new(&PlacedGraph::new(graph, u85));
    for (index, (node, status)) in graph.nodes().iter().zip(&program.layers).enumerate() {
        let is_unknown =
            graph.dialect() == Dialect::Tosa && matches!(node.op, Op::Opaque(_) | Op::Call { .. });
        if status.has_no_model || is_unknown {
            return Err(
                Error::unsupported("there is no model of it on Ethos-U").in_node(index, node)
            );
        }
    }
    Ok(program)
}

/// TOSA has no CPU to fall back on, and some operators make Vela fail.
fn check_fallback(graph: &Graph, program: &Program) -> Result<(), Error> {
    for (index, (node, status)) in graph.nodes().iter().zip(&program.layers).enumerate() {
        let Some(Fallback { reason, is_fatal }) = status.on_cpu else {
            continue;
        };
        let error = match graph.dialect() {
            _ if is_fatal => Error::unsupported(reason),
            Dialect::Tosa => Error::unsupported(format_args!(
                "{reason}, and Vela leaves nothing of a TOSA graph to the CPU"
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
        self.estimate_with_schedule(network, cache).0
    }

    /// The same, and the size of the file that Vela would write.
    pub fn estimate_compiled<'a>(
        &self,
        network: &'a Network,
        cache: &mut BlockCache,
    ) -> (NetworkEstimate<'a>, FileEstimate) {
        let (graph, program) = (&network.graph, self.program(network));
        let (search, costed) = schedule::find(self, program, cache);
        let file = FileEstimate::new(
            graph,
            program,
            &search.best,
            &costed,
            self.hardware.is_u85(),
        );
        (self.total(graph, program, &costed), file)
    }

    /// The best schedule that the search finds for `network` on this setup.
    pub fn schedule(&self, network: &Network, cache: &mut BlockCache) -> Search<Schedule> {
        schedule::find(self, self.program(network), cache).0
    }

    /// What [`estimate_network`](Self::estimate_network) and [`schedule`](Self::schedule) give, from
    /// one search.
    pub(super) fn estimate_with_schedule<'a>(
        &self,
        network: &'a Network,
        cache: &mut BlockCache,
    ) -> (NetworkEstimate<'a>, Schedule) {
        let program = self.program(network);
        let (search, costed) = schedule::find(self, program, cache);
        (self.total(&network.graph, program, &costed), search.best)
    }

    /// What `network` costs with `schedule`, which is not searched for again.
    ///
    /// # Errors
    /// If the schedule [breaks a rule](Self::check_schedule). The error names the first.
    pub fn estimate_scheduled<'a>(
        &self,
        network: &'a Network,
        schedule: &Schedule,
        cache: &mut BlockCache,
    ) -> Result<NetworkEstimate<'a>, Error> {
        match pin(self, self.program(network), schedule, cache) {
            Ok(costed) => Ok(self.total(&network.graph, self.program(network), &costed)),
            Err(violations) => Err(ErrorKind::InvalidPlan(violations[0].to_string()).into()),
        }
    }

    /// The rules that `schedule` breaks for `network` on this setup. Its memory is judged only if
    /// the rest is sound.
    pub fn check_schedule(
        &self,
        network: &Network,
        schedule: &Schedule,
        cache: &mut BlockCache,
    ) -> Vec<Violation> {
        pin(self, self.program(network), schedule, cache)
            .err()
            .unwrap_or_default()
    }

    /// Whether Vela would compile `network` for this NPU. It fails on a few operators that
    /// [`estimate_network`](Self::estimate_network) puts on the CPU, and in TOSA on all of those.
    pub fn accepts(&self, network: &Network) -> Result<(), Error> {
        check_fallback(&network.graph, self.program(network))
    }

    /// The operations that this NPU makes of `network`.
    fn program<'a>(&self, network: &'a Network) -> &'a Program {
        &network.programs[usize::from(self.hardware.is_u85())]
    }

    pub(super) fn estimate_whole<'a>(
        &self,
        graph: &'a Graph,
        cache: &mut BlockCache,
    ) -> Result<NetworkEstimate<'a>, Error> {
        let program = lower(graph, self.hardware.is_u85())?;
        check_fallback(graph, &program)?;
        Ok(self.total(graph, &program, &schedule::find(self, &program, cache).1))
    }

    /// Sums the steps of `schedule` by layer.
    fn total<'a>(
        &self,
        graph: &'a Graph,
        program: &Program,
        schedule: &ScheduleCost,
    ) -> NetworkEstimate<'a> {
        let mut totals = vec![Total::default(); program.layers.len()];
        let mut constants = program.constant_bytes();
        for step in &schedule.steps {
            let total = &mut totals[step.layer];
            total.cost.add(&step.cost, 1);
            total.sram = total.sram.max(step.sram_bytes);
            constants = constants.saturating_add(step.constant_bytes);
        }

        let described = graph.nodes().iter().zip(&program.layers).zip(&totals);
        let layers = described.map(|((node, status), total)| {
            let estimate = || Estimate {
                memory: Bytes(total.sram),
                unvalidated: status.unvalidated,
                ..self.report(&total.cost, graph.macs(node))
            };
            let on_npu = status
                .on_cpu
                .map_or_else(|| Ok(estimate()), |it| Err(it.reason.into()));
            LayerEstimate::new(graph, node, on_npu)
        });
        // The peak may come while the CPU works, so its layers count too.
        let sram = |index: usize, _: &_| Some(Bytes(totals[index].sram));
        let mut estimate = NetworkEstimate::with_memory(layers.collect(), sram);
        // Vela lays out no arena for a network that leaves the NPU idle.
        if estimate.cycles.0 == 0 {
            estimate.sram = Bytes(0);
        }
        (estimate.dram, estimate.constants) = (Bytes(schedule.dram_bytes[0]), Bytes(constants));
        estimate.is_tight = schedule.is_tight;
        self.add_ranges(graph, schedule, &mut estimate);
        estimate
    }
}

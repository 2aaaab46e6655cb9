//! The layers that a report names. Vela lists only those of a model's last subgraph, and its legacy
//! core none on the CPU, so the others are found elsewhere.

use conv_cost::ethos_u::{BlockCache, EthosU, Network, read_graph};
use npu_config::LayerReport;
use tflite_graph::Model;

use crate::{Compiled, Job};

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub(crate) struct Layer {
    pub(crate) op: String,
    pub(crate) name: String,
}

impl From<&LayerReport> for Layer {
    fn from(row: &LayerReport) -> Self {
        Self::new(&row.operator, &row.name)
    }
}

impl Layer {
    fn new(op: &str, name: &str) -> Self {
        let (op, name) = (op.into(), name.into());
        Self { op, name }
    }

    /// Where the most SRAM is in use: by Vela, or with several subgraphs by the cost model.
    pub(crate) fn peak(job: &Job, compiled: &Compiled) -> Option<Self> {
        if Model::parse(compiled.model()).ok()?.graphs().len() == 1 {
            return compiled.peak_layer().map(Self::from);
        }
        let network = read_graph(job.model).and_then(Network::new).ok()?;
        let npu = EthosU::new(job.setup);
        let estimate = npu.estimate_network(&network, &mut BlockCache::default());
        let layer = estimate.layers.get(estimate.peak_layer)?;
        Some(Self::new(layer.op, layer.name))
    }

    /// Vela's rows if they are all there, and otherwise the compiled model's operators.
    pub(crate) fn on_cpu(compiled: &Compiled) -> Vec<Self> {
        let rows = compiled.layers.iter().filter(|it| it.on_cpu);
        let model = match Model::parse(compiled.model()) {
            Ok(model) if rows.clone().count() != compiled.cpu_operator_count => model,
            _ => return rows.map(Self::from).collect(),
        };
        let layers = model.graphs().iter().flat_map(|graph| {
            graph.operators.iter().filter_map(|operator| {
                let op = operator.custom_name().unwrap_or(operator.name());
                let name = operator.outputs.first().map(|&it| graph.tensors[it].name);
                (op != "ethos-u").then(|| Self::new(op, name.unwrap_or_default()))
            })
        });
        layers.collect()
    }
}

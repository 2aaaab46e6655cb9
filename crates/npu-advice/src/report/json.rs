//! The report, for programs.

use nn_graph::Graph;
use npu_config::Setup;
use serde::{Serialize, Serializer};

use super::Report;
use crate::{Advice, Change, Code, Figures, Needs};

#[derive(Serialize)]
struct Document<'a> {
    model: Option<&'a str>,
    #[serde(flatten)]
    setup: &'a Setup,
    #[serde(flatten)]
    now: Figures,
    narrow_port_latency_s: Option<f64>,
    peak: Option<JsonPeak<'a>>,
    refusal: Option<&'a str>,
    untried: usize,
    advice: Vec<JsonAdvice<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    graph: Option<&'a Graph>,
}

#[derive(Serialize)]
struct JsonPeak<'a> {
    layer: usize,
    tensor: &'a str,
    shape: &'a [u32],
    bytes: u64,
}

#[derive(Serialize)]
struct JsonAdvice<'a> {
    code: Code,
    layers: &'a [usize],
    message: &'a str,
    needs: Needs,
    is_costed: bool,
    saves_cycles: i64,
    cycles_error: u64,
    saves_latency_s: f64,
    saves_sram_bytes: i64,
    saves_cpu_operators: i64,
    setup: Option<&'a Setup>,
    #[serde(skip_serializing_if = "Option::is_none")]
    graph: Option<&'a Graph>,
}

impl Serialize for Report<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let peak = self.peak.map(|peak| {
            let tensor = &self.graph[peak.tensor];
            JsonPeak {
                layer: peak.layer,
                tensor: &tensor.name,
                shape: &tensor.shape,
                bytes: tensor.bytes(),
            }
        });
        let document = Document {
            model: self.model.as_deref(),
            setup: self.setup,
            now: self.now,
            narrow_port_latency_s: self.narrow_latency_s,
            peak,
            refusal: self.refusal.as_deref(),
            untried: self.untried,
            advice: self
                .advice
                .iter()
                .map(|it| advice(it, self.shows_graphs))
                .collect(),
            graph: self.shows_graphs.then_some(self.graph),
        };
        document.serialize(to)
    }
}

fn advice(advice: &Advice, shows_graph: bool) -> JsonAdvice<'_> {
    let (graph, setup) = match &advice.change {
        Some(Change::Model(graph)) => (shows_graph.then_some(graph), None),
        Some(Change::Setup(setup)) => (None, Some(&**setup)),
        None => (None, None),
    };
    JsonAdvice {
        code: advice.code,
        layers: &advice.layers,
        message: &advice.message,
        needs: advice.needs,
        is_costed: advice.change.is_some(),
        saves_cycles: advice.saves.cycles,
        cycles_error: advice.saves.cycles_error,
        saves_latency_s: advice.saves.latency_s,
        saves_sram_bytes: advice.saves.sram_bytes,
        saves_cpu_operators: advice.saves.cpu_operators,
        setup,
        graph,
    }
}

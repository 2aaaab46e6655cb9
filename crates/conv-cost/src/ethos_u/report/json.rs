//! A network's report, for programs.

use npu_config::SetupNames;
use serde::{Serialize, Serializer};

use super::NetworkReport;
use crate::ethos_u::schedule::Schedule;
use crate::prelude::*;
use crate::{Bytes, Cycles, Estimate, LayerEstimate, OperatorTotal};

#[derive(Serialize)]
struct Document<'a> {
    model: Option<&'a str>,
    #[serde(flatten)]
    setup: SetupNames<'a>,
    total_cycles: Cycles,
    cycles_range: [Cycles; 2],
    latency_s: f64,
    narrow_port_latency_s: Option<f64>,
    sram_bytes: Bytes,
    sram_range: [Bytes; 2],
    peak_layer: usize,
    flash_bytes: Bytes,
    is_tight: bool,
    unvalidated: Option<&'static str>,
    operators: Vec<OperatorTotal<'a>>,
    layers: Vec<JsonLayer<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    schedule: Option<&'a Schedule>,
}

#[derive(Serialize)]
struct JsonLayer<'a> {
    index: usize,
    op: &'a str,
    name: &'a str,
    input_shape: Option<&'a [u32]>,
    output_shape: Option<&'a [u32]>,
    on_cpu: Option<&'static str>,
    #[serde(flatten)]
    cost: JsonCost<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum JsonCost<'a> {
    Known(&'a Estimate),
    Unknown { cycles: () },
}

impl Serialize for NetworkReport<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let network = &self.estimate;
        let document = Document {
            model: self.model.as_deref(),
            setup: self.setup.names(),
            total_cycles: network.cycles,
            cycles_range: network.cycles_range,
            latency_s: self.latency_s(),
            narrow_port_latency_s: self.narrow_port_latency_s(),
            sram_bytes: network.sram,
            sram_range: network.sram_range,
            peak_layer: network.peak_layer,
            flash_bytes: network.constants,
            is_tight: network.is_tight,
            unvalidated: network.unvalidated,
            operators: network.by_operator(),
            layers: network.layers.iter().enumerate().map(layer).collect(),
            schedule: self.shows_schedule.then_some(&self.schedule),
        };
        document.serialize(to)
    }
}

fn layer<'a>((index, layer): (usize, &'a LayerEstimate<'a>)) -> JsonLayer<'a> {
    let on_npu = layer.on_npu.as_ref();
    JsonLayer {
        index,
        op: layer.op,
        name: layer.name,
        input_shape: layer.input_shape,
        output_shape: layer.output_shape,
        on_cpu: on_npu.err().copied(),
        cost: on_npu.map_or(JsonCost::Unknown { cycles: () }, JsonCost::Known),
    }
}

//! What `model` prints for programs.

use std::borrow::Cow;
use std::path::Path;

use accelkit::input;
use accelkit::setup::Names;
use conv_cost::Estimate;
use conv_cost::ethos_u::NetworkEstimate;
use conv_cost::ethos_u::schedule::Schedule;
use npu_config::Setup;
use serde::Serialize;

use super::seconds;

pub(super) fn report<'a>(
    file: &'a Path,
    setup: &'a Setup,
    network: &'a NetworkEstimate<'a>,
    schedule: Option<&'a Schedule>,
) -> impl Serialize + use<'a> {
    #[derive(Serialize)]
    struct Json<'a> {
        /// The file's name without its extension, as Vela's summary has it.
        model: Option<Cow<'a, str>>,
        #[serde(flatten)]
        names: Names<'a>,
        total_cycles: u64,
        cycles_range: [u64; 2],
        latency_s: f64,
        sram_bytes: u64,
        sram_range: [u64; 2],
        peak_layer: usize,
        flash_bytes: u64,
        is_tight: bool,
        unvalidated: Option<&'static str>,
        layers: Vec<Layer<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        schedule: Option<&'a Schedule>,
    }
    #[derive(Serialize)]
    struct Layer<'a> {
        index: usize,
        op: &'a str,
        name: &'a str,
        input_shape: Option<&'a [u32]>,
        output_shape: Option<&'a [u32]>,
        on_cpu: Option<&'static str>,
        #[serde(flatten)]
        cost: Cost<'a>,
    }
    #[derive(Serialize)]
    #[serde(untagged)]
    enum Cost<'a> {
        Known(&'a Estimate),
        Unknown { cycles: () },
    }

    let layers = network
        .layers
        .iter()
        .enumerate()
        .map(|(index, layer)| Layer {
            index,
            op: layer.op,
            name: layer.name,
            input_shape: layer.input_shape,
            output_shape: layer.output_shape,
            on_cpu: layer.on_npu.as_ref().err().copied(),
            cost: match &layer.on_npu {
                Ok(estimate) => Cost::Known(estimate),
                Err(_) => Cost::Unknown { cycles: () },
            },
        });
    let stem = file.file_stem().filter(|_| !input::is_stdin(file));
    Json {
        model: stem.map(|stem| stem.to_string_lossy()),
        names: setup.into(),
        total_cycles: network.cycles.0,
        cycles_range: network.cycles_range.map(|end| end.0),
        latency_s: seconds(setup, network),
        sram_bytes: network.sram.0,
        sram_range: network.sram_range.map(|end| end.0),
        peak_layer: network.peak_layer,
        flash_bytes: network.constants.0,
        is_tight: network.is_tight,
        unvalidated: network.unvalidated,
        layers: layers.collect(),
        schedule,
    }
}

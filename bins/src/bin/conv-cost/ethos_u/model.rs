//! `model`

use std::borrow::Cow;
use std::cmp::Reverse;
use std::path::Path;

use accelkit::output::{self, Format};
use accelkit::{input, model};
use anyhow::{Context, Result};
use conv_cost::Estimate;
use conv_cost::ethos_u::{BlockCache, EthosU, Network, NetworkEstimate};
use npu_config::{Layout, Setup};
use serde::Serialize;

use super::{DISCLAIMER, Names, chart};
use crate::args;
use crate::explain::{self, EstimateJson, kibibytes, percent, share};

/// A layer that takes time on the NPU.
pub(super) struct Ranked<'a> {
    pub(super) index: usize,
    pub(super) op: &'a str,
    pub(super) estimate: &'a Estimate,
}

pub(crate) fn model(args: args::Model, format: Format) -> Result<()> {
    let setup = super::load_with_warnings(&args.setup.load()?)?;
    let network = read(&args.file)?;
    let estimate = EthosU::as_given(&setup).estimate_network(&network, &mut BlockCache::default());

    let ranked = rank(&estimate);
    let shown = ranked
        .get(..args.top)
        .filter(|top| !top.is_empty())
        .unwrap_or(&ranked);
    let svg = || chart::svg(&Names::from(&setup).to_string(), &estimate, shown);
    let picture = output::save_picture(args.svg.as_deref(), svg)?;
    explain::warn_if_unvalidated(estimate.unvalidated);
    if estimate.is_tight {
        output::warn("SRAM is tight for the network, so its estimates are less sure");
    }
    let on_cpu = on_cpu(&estimate).count();
    if on_cpu > 0 {
        let all = estimate.layers.len();
        output::warn(format_args!(
            "{on_cpu} of {all} operators would stay on the CPU, and their time is not counted"
        ));
    }
    match format {
        _ if let Some(svg) = picture => output::print(svg),
        Format::Json => output::print_json(&json(&args.file, &setup, &estimate)),
        Format::Text => {
            let (totals, layers) = (
                totals(&setup, &estimate),
                layers(&estimate, shown, ranked.len()),
            );
            output::print(format_args!(
                "{totals}\n{layers}{}{DISCLAIMER}",
                cpu_table(&estimate)
            ))
        }
    }
}

fn read(path: &Path) -> Result<Network> {
    let bytes = model::read(path)?;
    Network::from_tflite(&model::parse(path, &bytes)?).context(input::name(path))
}

/// Costliest first.
fn rank<'a>(network: &'a NetworkEstimate<'_>) -> Vec<Ranked<'a>> {
    let layers = network
        .layers
        .iter()
        .enumerate()
        .filter_map(|(index, layer)| {
            let estimate = layer
                .on_npu
                .as_ref()
                .ok()
                .filter(|estimate| estimate.cycles.0 > 0)?;
            Some(Ranked {
                index,
                op: layer.op,
                estimate,
            })
        });
    let mut ranked: Vec<_> = layers.collect();
    ranked.sort_by_key(|layer| Reverse(layer.estimate.cycles));
    ranked
}

/// The index and name of each operator on the CPU, and why it is there.
fn on_cpu<'a>(
    network: &NetworkEstimate<'a>,
) -> impl Iterator<Item = (usize, &'a str, &'static str)> {
    let layers = network.layers.iter().enumerate();
    layers.filter_map(|(index, layer)| Some((index, layer.op, *layer.on_npu.as_ref().err()?)))
}

fn seconds(setup: &Setup, network: &NetworkEstimate<'_>) -> f64 {
    network.cycles.0 as f64 / setup.system_config().core_clock_hz
}

fn totals(setup: &Setup, network: &NetworkEstimate<'_>) -> String {
    let milliseconds = 1e3 * seconds(setup, network);
    let megahertz = setup.system_config().core_clock_hz / 1e6;
    let stored = match setup.layout() {
        Layout::SramOnly => ", which need SRAM as well",
        _ => "",
    };
    format!(
        "{}\n\ncycles     {} ({milliseconds:.3} ms at {megahertz} MHz)\npeak SRAM  {}, at layer {} ({})\nconstants  {}{stored}\n",
        Names::from(setup),
        network.cycles.0,
        kibibytes(network.sram),
        network.peak_layer,
        network.layers[network.peak_layer].op,
        kibibytes(network.constants),
    )
}

/// The table of `shown`, which are the first of `ranked` layers.
fn layers(network: &NetworkEstimate<'_>, shown: &[Ranked<'_>], ranked: usize) -> String {
    if shown.is_empty() {
        return String::new();
    }
    let rows = shown.iter().map(
        |&Ranked {
             index,
             op,
             estimate,
         }| {
            vec![
                index.to_string(),
                op.into(),
                estimate.cycles.0.to_string(),
                percent(share(estimate.cycles.0, network.cycles.0)),
                if estimate.macs > 0 {
                    percent(estimate.utilisation())
                } else {
                    String::new()
                },
                kibibytes(estimate.memory),
                explain::bottleneck(estimate).unwrap_or_default().into(),
            ]
        },
    );
    let header = [
        "layer",
        "op",
        "cycles",
        "share",
        "utilisation",
        "SRAM",
        "bottleneck",
    ];
    let table = output::table(&header, &[0, 2, 3, 4, 5], rows);
    let rest = network.cycles.0
        - shown
            .iter()
            .map(|layer| layer.estimate.cycles.0)
            .fold(0, u64::saturating_add);
    match ranked - shown.len() {
        0 => table + "\n",
        more => format!(
            "{table}and {more} more, with {} of the cycles; --top 0 shows all\n\n",
            percent(share(rest, network.cycles.0))
        ),
    }
}

fn cpu_table(network: &NetworkEstimate<'_>) -> String {
    let rows =
        on_cpu(network).map(|(index, op, why)| vec![index.to_string(), op.into(), why.into()]);
    let rows: Vec<_> = rows.collect();
    match rows.is_empty() {
        true => String::new(),
        false => output::table(&["layer", "on the CPU, not counted", "because"], &[0], rows) + "\n",
    }
}

fn json<'a>(
    file: &'a Path,
    setup: &'a Setup,
    network: &NetworkEstimate<'a>,
) -> impl Serialize + use<'a> {
    #[derive(Serialize)]
    struct Json<'a> {
        /// The file's name without its extension, as Vela's summary has it.
        model: Option<Cow<'a, str>>,
        #[serde(flatten)]
        names: Names<'a>,
        total_cycles: u64,
        latency_s: f64,
        sram_bytes: u64,
        peak_layer: usize,
        flash_bytes: u64,
        is_tight: bool,
        unvalidated: Option<&'static str>,
        layers: Vec<Layer<'a>>,
    }
    #[derive(Serialize)]
    struct Layer<'a> {
        index: usize,
        op: &'a str,
        on_cpu: Option<&'static str>,
        #[serde(flatten)]
        cost: Cost,
    }
    #[derive(Serialize)]
    #[serde(untagged)]
    enum Cost {
        Known(EstimateJson),
        Unknown { cycles: () },
    }

    let layers = network
        .layers
        .iter()
        .enumerate()
        .map(|(index, layer)| Layer {
            index,
            op: layer.op,
            on_cpu: layer.on_npu.as_ref().err().copied(),
            cost: match &layer.on_npu {
                Ok(estimate) => Cost::Known(estimate.into()),
                Err(_) => Cost::Unknown { cycles: () },
            },
        });
    let stem = file.file_stem().filter(|_| !input::is_stdin(file));
    Json {
        model: stem.map(|stem| stem.to_string_lossy()),
        names: setup.into(),
        total_cycles: network.cycles.0,
        latency_s: seconds(setup, network),
        sram_bytes: network.sram.0,
        peak_layer: network.peak_layer,
        flash_bytes: network.constants.0,
        is_tight: network.is_tight,
        unvalidated: network.unvalidated,
        layers: layers.collect(),
    }
}

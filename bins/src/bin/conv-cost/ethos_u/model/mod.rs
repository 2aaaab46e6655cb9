//! `model`

mod json;
mod text;

use accelkit::output::{self, Format};
use accelkit::setup::{Names, keep_inputs};
use accelkit::{input, model};
use anyhow::{Context, Result};
use conv_cost::ethos_u::{BlockCache, EthosU, NetworkEstimate};
use npu_config::Setup;

use crate::{args, explain};

pub(crate) fn model(args: args::Model, format: Format) -> Result<()> {
    let options = args.setup.load()?;
    keep_inputs(args.svg.as_deref(), Some(&args.file), &options)?;
    let setup = super::load(&options)?;
    let network = model::network(&args.file)?;
    let npu = EthosU::as_given(&setup);
    npu.accepts(&network).context(input::name(&args.file))?;
    let estimate = npu.estimate_network(&network, &mut BlockCache::default());

    let most = if args.top == 0 { usize::MAX } else { args.top };
    let svg = || estimate.svg(&Names::from(&setup).to_string(), most);
    let picture = output::save_picture(args.svg.as_deref(), format, svg)?;
    warn(&estimate);
    match format {
        _ if let Some(svg) = picture => output::print(svg),
        Format::Json => output::print_json(&json::report(&args.file, &setup, &estimate)),
        Format::Text => output::print(text::report(&setup, &estimate, most)),
    }
}

fn warn(estimate: &NetworkEstimate<'_>) {
    explain::warn_if_unvalidated(estimate.unvalidated);
    if estimate.is_tight {
        output::warn("SRAM is tight for the network, so its estimates are less sure");
    }
    let on_cpu = estimate.on_cpu().count();
    if on_cpu > 0 {
        let all = estimate.layers.len();
        output::warn(format_args!(
            "{on_cpu} of {all} operators would stay on the CPU, and their time is not counted"
        ));
    }
}

fn seconds(setup: &Setup, network: &NetworkEstimate<'_>) -> f64 {
    network.cycles.0 as f64 / setup.system_config().core_clock_hz
}

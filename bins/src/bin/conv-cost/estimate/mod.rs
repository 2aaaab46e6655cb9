//! `estimate`

mod ethos_u;
mod ipu;
mod layer;

use accelkit::Answer;
use accelkit::output::{self, Format};
use accelkit::setup::{self, SetupArgs};
use anyhow::{Context, Result, ensure};
use clap::Args;
use conv_cost::ethos_u::LayerReport;
use conv_cost::{CostModel, DataType, Roofline, Target};
use npu_config::Profile;

#[derive(Args)]
#[command(mut_arg("accelerator_config", |arg| arg.hide(true).conflicts_with("target")))]
pub(crate) struct EstimateArgs {
    /// The hardware: ipu1, ipu2, ipu21, roofline, or an Ethos-U such as ethos-u55-128
    #[arg(long, value_name = "NAME")]
    target: String,
    #[command(flatten)]
    layer: layer::LayerFlags,
    #[command(flatten)]
    context: ethos_u::ContextFlags,
    #[command(flatten)]
    setup: SetupArgs,
    #[command(flatten)]
    ipu: ipu::IpuFlags,
    #[command(flatten)]
    roofline: RooflineFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Roofline")]
struct RooflineFlags {
    /// Your hardware's peak rate
    #[arg(long, value_name = "N", required_if_eq("target", "roofline"))]
    macs_per_cycle: Option<u64>,
    /// Its memory's bandwidth
    #[arg(long, value_name = "X", required_if_eq("target", "roofline"))]
    bytes_per_cycle: Option<f64>,
}

pub(crate) fn run(args: EstimateArgs, format: Format) -> Result<Answer> {
    let target = args.target.parse::<Target>().context("--target")?;
    let is_ethos_u = matches!(target, Target::EthosU(_));
    for (group, heading, applies) in [
        ("IpuFlags", "IPU", matches!(target, Target::Ipu(_))),
        ("RooflineFlags", "Roofline", target == Target::Roofline),
        ("ContextFlags", "Ethos-U", is_ethos_u),
        ("SetupArgs", "Setup", is_ethos_u),
    ] {
        ensure!(
            applies || !args.layer.comes_with(group),
            "the flags under \"{heading}\" in --help do not apply to the target {target}"
        );
    }
    match target {
        Target::Ipu(chip) => {
            return args
                .ipu
                .run(chip, &args.layer.layer(DataType::Half)?, format);
        }
        Target::Roofline => on_roofline(&args, format)?,
        _ => on_ethos_u(args, format)?,
    }
    Ok(Answer::Yes)
}

fn on_roofline(args: &EstimateArgs, format: Format) -> Result<()> {
    let model = Roofline::new(
        args.roofline.macs_per_cycle.unwrap_or_default(),
        args.roofline.bytes_per_cycle.unwrap_or_default(),
    )?;
    let estimate = model.estimate(&args.layer.layer(DataType::Int8)?)?;
    estimate.warning().iter().for_each(output::warn);
    match format {
        Format::Json => output::print_json(&estimate),
        Format::Text => output::print(estimate.text("of tensors")),
    }
}

fn on_ethos_u(args: EstimateArgs, format: Format) -> Result<()> {
    let mut options = args.setup.load()?;
    options.accelerator = Some(args.target);
    let setup = setup::new(Profile::Vela, &options)?;
    let (layer, context) = (args.layer.layer(DataType::Int8)?, args.context.context()?);
    let report = LayerReport::new(&setup, &layer, &context)?;
    report.estimate.warning().iter().for_each(output::warn);
    accelkit::report::print(&report, format)
}
